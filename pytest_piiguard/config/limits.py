"""The key `limits` of a detector's table, which sizes the corpus of that name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..model import language_code
from .tables import Place, read_table

_LEAST_SIZE, _MOST_SIZE = 1_000, 10_000_000


@dataclass(frozen=True)
class Limits:
    """The defaults are those for patterns and the user's own code."""

    top_size: int = 1_000_000
    """In characters."""
    timeout: float = 60.0
    """The seconds after which a text counts as a hang."""
    language: str = ""
    """What the detector is told. `speaking` chooses one if the user has not."""
    in_process: bool = True
    """False for a service, whose CPU time cannot be seen, and which has a time-out of its own."""

    def speaking(self, languages: Sequence[str] | None) -> "Limits":
        """The texts are the same in any language, so they run in one: English, if the project has it."""
        if self.language:
            return self
        return replace(self, language=languages[0] if languages and "en" not in languages else "en")


FOR_CODE = Limits()
FOR_MODELS = Limits(top_size=20_000, timeout=300.0)
FOR_SERVICES = Limits(top_size=100_000, in_process=False)
FOR_HOSTED_MODELS = Limits(top_size=20_000, in_process=False)


@dataclass(frozen=True)
class _Table:
    top_size: int | None = None
    timeout: float | None = None
    language: str = ""


def take_limits(options: dict[str, Any], defaults: Limits, place: Place) -> Limits:
    """Reads the key, and removes it from a detector's options."""
    place = place / "limits"
    table = read_table(_Table, options.pop("limits", {}), place)
    if table.top_size is not None and not _LEAST_SIZE <= table.top_size <= _MOST_SIZE:
        raise (place / "top_size").error(f"must be between {_LEAST_SIZE:,} and {_MOST_SIZE:,} characters")
    if table.timeout is not None and not defaults.in_process:
        raise (place / "timeout").error("is for detectors in this process; a service has the option timeout")
    if table.timeout is not None and not 0 < table.timeout < math.inf:
        raise (place / "timeout").error("must be a number of seconds above 0")
    return replace(
        defaults,
        top_size=table.top_size or defaults.top_size,
        timeout=table.timeout or defaults.timeout,
        language=language_code(table.language),
    )
