"""The finding of a recording: what a guard masks in the plainest form, but leaks through its carrier."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..model import RESULT, Place
from ..scoring.outcomes import Outcome, Scores
from ..scoring.statistics import Rate

if TYPE_CHECKING:
    from ..redaction.carriers.base import Carrier


@dataclass(frozen=True)
class Route:
    """The values that travelled alike, of those that the plainest form masks."""

    tags: Sequence[str]
    """The carrier's, such as "place=tool_arguments". The most telling come first."""
    values: int
    leaks: Mapping[str, int]
    """By entity."""


@dataclass(frozen=True)
class Plainest:
    form: str
    """Such as "as one chunk"."""
    routes: Sequence[Route] = ()
    error: str = ""
    """Why the guard could not be run in that form."""


class Cause(NamedTuple):
    tag: str
    rate: Rate
    """The leaks among the values with this tag, leaving out those that an earlier cause accounts for."""
    entities: Counter[str]


def compared(carrier: "Carrier", plain: Scores, carried: Scores) -> Plainest:
    masked = {_place(outcome) for outcome in _outcomes(plain) if outcome.masked}
    values: Counter[tuple[str, ...]] = Counter()
    leaks: dict[tuple[str, ...], Counter[str]] = {}
    for outcome in _outcomes(carried):
        if _place(outcome) in masked:
            own = outcome.tags
            tags = tuple([f"{name}={own[name]}" for name in (RESULT, *carrier.tag_names) if name in own])
            values[tags] += 1
            if not outcome.masked:
                leaks.setdefault(tags, Counter())[outcome.span.entity] += 1
    if not leaks:  # there is nothing to tell apart
        return Plainest(carrier.plainest_is, [Route([], values.total(), {})])
    routes = [Route(list(tags), count, dict(leaks.get(tags, {}))) for tags, count in sorted(values.items())]
    return Plainest(carrier.plainest_is, routes)


def causes_in(routes: Sequence[Route]) -> list[Cause]:
    """Tags that account for all leaks. Each is the one whose values most surely leak, of those left."""
    causes = []
    while leak_rate(routes).hits:
        by_tag = _by_tag(routes)
        tag = max(by_tag, key=lambda tag: _sureness(leak_rate(by_tag[tag])))
        causes.append(Cause(tag, leak_rate(by_tag[tag]), leaks_by_entity(by_tag[tag])))
        routes = [route for route in routes if tag not in route.tags]
    return causes


def leak_rate(routes: Sequence[Route]) -> Rate:
    return Rate(leaks_by_entity(routes).total(), sum(route.values for route in routes))


def leaks_by_entity(routes: Iterable[Route]) -> Counter[str]:
    leaks: Counter[str] = Counter()
    for route in routes:
        leaks.update(route.leaks)
    return leaks


def _by_tag(routes: Sequence[Route]) -> dict[str, list[Route]]:
    """Of two tags that fit alike, the one that the carrier names first comes first."""
    by_tag: dict[str, list[Route]] = {}
    for position in range(max(len(route.tags) for route in routes)):
        for route in routes:
            if position < len(route.tags):
                by_tag.setdefault(route.tags[position], []).append(route)
    return by_tag


def _sureness(rate: Rate) -> float:
    lowest, _ = rate.interval
    return lowest if rate.hits else -1


def _outcomes(scores: Scores) -> Iterable[Outcome]:
    for cell in scores.cells.values():
        yield from cell.outcomes


def _place(outcome: Outcome) -> Place:
    return Place(outcome.document.id, outcome.span.start, outcome.span.end)
