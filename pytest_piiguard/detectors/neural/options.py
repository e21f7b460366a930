"""Reads what the config can set for `opf` and `hf`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ...config.tables import ConfigPlace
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
"""These are the kinds of step between tags that can have a bias."""


@dataclass(frozen=True)
class NeuralOptions:
    """Holds what the config can set for `opf` and `hf`."""

    revision: str | None = None
    dtype: Literal["float32", "bfloat16"] = "float32"
    decode: Literal["viterbi", "argmax"] | None = None
    """The default is Viterbi where the tags mark the ends of spans, and else argmax."""
    biases: Mapping[str, float] = field(default_factory=dict)
    subwords: Literal["first", "each"] | None = None
    """This says whether a word takes its first subword's tag. By default it does, except in Privacy Filter.
    """
    batch_tokens: int | None = None
    """This is the number of tokens in one forward pass. The default depends on the model and the device."""


def read_options(spec: Spec) -> NeuralOptions:
    """Reads and checks the options, without importing torch."""
    options = spec.read_options(NeuralOptions)
    check_biases(options.biases, spec.place / "biases")
    if options.batch_tokens is not None and options.batch_tokens < 1:
        raise (spec.place / "batch_tokens").error("must be at least 1")
    return options


def check_biases(biases: Mapping[str, float], place: ConfigPlace) -> None:
    """Raises unless each bias has a known name and a finite value."""
    for name, value in biases.items():
        if name not in BIASES:
            raise (place / name).error(f"unknown bias; {suggest(name, BIASES)}")
        if not math.isfinite(value):
            raise (place / name).error("must be a finite number")
