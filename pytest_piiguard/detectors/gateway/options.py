"""The options of a gateway."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..base import Spec

Side = Literal["request", "reply"]
SIDES: tuple[Side, ...] = ("request", "reply")


@dataclass(frozen=True)
class Options:
    model: str = "piiguard"
    """The name that the gateway routes to our upstream."""
    upstream_port: int = 8765
    sides: tuple[Side, ...] = SIDES
    """What the gateway is meant to guard."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 60.0
    version: str = ""


def options_of(spec: Spec) -> Options:
    options = spec.read_options(Options)
    if not 0 < options.upstream_port < 2**16:
        raise (spec.place / "upstream_port").error("must be between 1 and 65535")
    if not options.sides:
        raise (spec.place / "sides").error("is empty; leave the key out for its default")
    return options
