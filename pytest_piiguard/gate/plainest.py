"""The finding of a recording: what a guard masks in the plainest form, but leaks through its carrier."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
    """Tags that account for all leaks.

    It takes the name that best tells leaks from masked values, such as `role`, and those of its tags under
    which most values leak. What they leave is then explained afresh, since a guard may have several faults.
    """
    causes: list[Cause] = []
    while leak_rate(routes).hits:
        by_tag = min(_groupings(routes), key=_mixedness)
        leaking = [Cause(tag, leak_rate(own), leaks_by_entity(own)) for tag, own in by_tag.items() if tag]
        leaking = [cause for cause in leaking if cause.rate.hits]
        chosen = [cause for cause in leaking if 2 * cause.rate.hits >= cause.rate.total] or leaking
        causes += sorted(chosen, key=lambda cause: (-cause.rate.hits, cause.tag))
        explained = {cause.tag for cause in chosen}
        routes = [route for route in routes if explained.isdisjoint(route.tags)]
    return causes


def leak_rate(routes: Sequence[Route]) -> Rate:
    return Rate(leaks_by_entity(routes).total(), sum(route.values for route in routes))


def leaks_by_entity(routes: Iterable[Route]) -> Counter[str]:
    leaks: Counter[str] = Counter()
    for route in routes:
        leaks.update(route.leaks)
    return leaks


def _groupings(routes: Sequence[Route]) -> Iterator[dict[str, list[Route]]]:
    """For each name that a leak has, the routes by their tag of that name, and under "" those with none."""
    names: dict[str, int] = {}
    for route in routes:
        for position, tag in enumerate(route.tags if route.leaks else ()):
            names.setdefault(tag.partition("=")[0], position)
    for name in sorted(names, key=lambda name: (names[name], name)):
        by_tag: dict[str, list[Route]] = {}
        for route in routes:
            tag = next((tag for tag in route.tags if tag.startswith(f"{name}=")), "")
            by_tag.setdefault(tag, []).append(route)
        yield by_tag


def _mixedness(by_tag: Mapping[str, Sequence[Route]]) -> float:
    """Gini's impurity: 0 if under each tag all values leak, or none."""
    rates = map(leak_rate, by_tag.values())
    return sum(rate.hits * (rate.total - rate.hits) / rate.total for rate in rates if rate.total)


def _outcomes(scores: Scores) -> Iterable[Outcome]:
    for cell in scores.cells.values():
        yield from cell.outcomes


def _place(outcome: Outcome) -> Place:
    return Place(outcome.document.id, outcome.span.start, outcome.span.end)
