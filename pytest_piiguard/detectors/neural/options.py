"""What the config can set for `opf` and `hf`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ...config.tables import Place
from ...errors import suggest
from ..base import Spec

BIASES = (
    "background_stay",
    "background_to_start",
    "inside_to_continue",
    "inside_to_end",
    "end_to_background",
    "end_to_start",
)


@dataclass(frozen=True)
class Options:
    revision: str | None = None
    dtype: Literal["float32", "bfloat16"] = "float32"
    decode: Literal["viterbi", "argmax"] | None = None
    """Viterbi by default, where the tags mark the ends of spans."""
    biases: Mapping[str, float] = field(default_factory=dict)
    subwords: Literal["first", "each"] | None = None
    """Whether a word takes the tag of its first subword. By default it does, except in Privacy Filter."""
    batch_tokens: int | None = None


def read_options(spec: Spec) -> Options:
    options = spec.read_options(Options)
    check_biases(options.biases, spec.place / "biases")
    if options.batch_tokens is not None and options.batch_tokens < 1:
        raise (spec.place / "batch_tokens").error("must be at least 1")
    return options


def check_biases(biases: Mapping[str, float], place: Place) -> None:
    for name, value in biases.items():
        if name not in BIASES:
            raise (place / name).error(f"unknown bias; {suggest(name, BIASES)}")
        if not math.isfinite(value):
            raise (place / name).error("must be a finite number")
