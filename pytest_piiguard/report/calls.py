"""Defines one call to a guard as people see it, and the two things that a report makes of such calls.

A `Finding` is something that `piiguard check` found. A `Reproduction` is the shortest input for a fault of
a red gate. The package `diagnosis` makes both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..model import Place
from ..text.printing import printable

Kind = Literal["leak", "false alarm", "failure"]

_WIDTH = 100
_AROUND_A_GAP = 36


@dataclass(frozen=True, kw_only=True)
class ShownCall:
    """Holds what a guard was given and what it returned. `docs/reference/check.md` describes the fields."""

    entity: str
    language: str
    text: str
    value: str
    input: Any
    output: Any
    sent: str
    returned: str
    route: str = ""
    is_stream: bool = False
    python: str = ""

    def lines(self, title: str = "input") -> Iterator[tuple[str, str]]:
        """Yields the route, the input and the output, each with its title and cut to fit a line."""
        if self.route:
            yield "route", printable(self.route)
        yield title, shortened(self.sent, self.value)
        yield "output", shortened(self.returned, self.value)


@dataclass(frozen=True)
class Instance:
    """Is one more input that shows the same finding."""

    entity: str
    language: str
    text: str
    value: str
    route: str = ""


@dataclass(frozen=True, kw_only=True)
class Finding(ShownCall):
    """Is one cause of leaks, false alarms or failures, with the call that shows it best."""

    kind: Kind
    summary: str
    entities: Sequence[str]
    nearest: str | None
    others: Sequence[Instance]

    def lines(self, title: str = "input") -> Iterator[tuple[str, str]]:
        """Yields the lines of its call, and then the nearest input that is masked."""
        yield from super().lines(title)
        if self.nearest:
            yield "masks" if self.kind == "leak" else "works", shortened(self.nearest, self.value)


@dataclass(frozen=True, kw_only=True)
class Checked:
    """Holds all that `piiguard check` found in one guard."""

    detector: str
    versions: dict[str, str]
    languages: Sequence[str]
    attempted: Sequence[str]
    never_attempted: Sequence[str]
    left_out: Sequence[str]
    calls: int
    untried: int
    unconfirmed: int
    findings: Sequence[Finding]

    @property
    def is_clean(self) -> bool:
        """Tells whether no trial went wrong, not even once."""
        return not (self.findings or self.unconfirmed)


@dataclass(frozen=True, kw_only=True)
class Reproduction(ShownCall):
    """Is the shortest call that still shows one fault of a red item."""

    item: str
    where: Place


def shortened(text: str, value: str, width: int = _WIDTH) -> str:
    """Cuts a text to the stretch around a value, or to its two ends if the value is not in it.

    >>> shortened("the address of Ann is not far", "Ann", 13)
    '…s of Ann is n…'
    """
    text = printable(text)
    if len(text) <= width:
        return text
    value = printable(value)[:width]
    if (at := text.rfind(value)) < 0 or not value:
        return f"{text[: width - _AROUND_A_GAP]} … {text[-_AROUND_A_GAP:]}"
    start = max(min(at - (width - len(value)) // 2, len(text) - width), 0)
    return "…" * (start > 0) + text[start : start + width] + "…" * (start + width < len(text))
