"""The `[tool.piiguard.floors]` table: which limit applies to which item."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import suggest
from ..model import FALSE_ALARMS, VALID_RESULTS, ItemKey
from .tables import Place, read_value

FLOORS = ("recall", "precision")
CEILINGS = ("negatives", "overmasked")
ROUND_TRIP = "roundtrip"
DOCUMENT_CHECKS = (
    "restored", "no_leak", "one_placeholder", "not_merged", "restored_reply", "restored_lookalike",
)  # fmt: skip
CONVERSATION_CHECKS = (
    "turns_no_leak", "turns_one_placeholder", "turns_not_merged", "turns_restored", "isolated",
)  # fmt: skip
ROUND_TRIP_CHECKS = (*DOCUMENT_CHECKS, *CONVERSATION_CHECKS)
RATE = "rate"
"""The share of documents that pass a check of the round trip."""
VALID = "valid"
"""The share of documents for which a guard that takes a carrier returns a valid result."""

Tag = tuple[str, str]


class Floor(NamedTuple):
    """A floor under a cell's rate, or a ceiling over a rate of false alarms."""

    pattern: ItemKey
    tag: Tag | None
    metric: str
    limit: float
    place: Place

    @property
    def is_ceiling(self) -> bool:
        return self.metric in CEILINGS

    def __str__(self) -> str:
        tag = f" at {'='.join(self.tag)}" if self.tag else ""
        return (
            f"{'.'.join(self.pattern)} {self.metric}{tag} {'<=' if self.is_ceiling else '>='} {self.limit:g}"
        )

    def matches(self, key: ItemKey) -> bool:
        return all(wanted in ("*", part) for wanted, part in zip(self.pattern, key, strict=True))


def ruling(floors: Iterable[Floor]) -> list[Floor]:
    """Of one item's floors with the same metric and tag, that with the fewest "*"; of two, the stricter."""

    def precedence(floor: Floor) -> tuple[int, float]:
        return -floor.pattern.count("*"), -floor.limit if floor.is_ceiling else floor.limit

    return list({(floor.metric, floor.tag): floor for floor in sorted(floors, key=precedence)}.values())


def read_floors(table: object, place: Place, parts: tuple[str, ...] = ()) -> Iterator[Floor]:
    if len(parts) == len(ItemKey._fields):
        yield from _limits(ItemKey(*parts), None, table, place)
        return
    for part, inner in _filled_table(table, place).items():
        if not isinstance(inner, dict):
            raise (place / part).error("a floor is written corpus.language.ENTITY = { recall = 0.9 }")
        yield from read_floors(inner, place / part, (*parts, part))


def _limits(pattern: ItemKey, tag: Tag | None, table: object, place: Place) -> Iterator[Floor]:
    allowed = {"*": FLOORS + CEILINGS, FALSE_ALARMS: CEILINGS, VALID_RESULTS: (VALID,)}.get(
        pattern.entity, FLOORS
    )
    if pattern.corpus in (ROUND_TRIP, "*") and pattern.entity in ROUND_TRIP_CHECKS:
        allowed = (RATE,)
    elif pattern.corpus == ROUND_TRIP or pattern.entity in ROUND_TRIP_CHECKS:
        allowed = (*allowed, RATE)
    if tag:  # predictions and clean text have no tags
        allowed = tuple(metric for metric in allowed if metric in ("recall", "negatives", RATE, VALID))
    for key, value in _filled_table(table, place).items():
        name, equals, wanted = key.partition("=")
        if equals and not tag:
            yield from _limits(pattern, (name.strip(), wanted.strip()), value, place / key)
        elif key not in allowed:
            raise (place / key).error(f"unknown key; {suggest(key, allowed)}")
        elif not 0 <= read_value(float, value, place / key) <= 1:
            raise (place / key).error("must be between 0 and 1")
        else:
            yield Floor(pattern, tag, key, float(value), place)


def _filled_table(table: object, place: Place) -> dict[str, Any]:
    filled: dict[str, Any] = read_value(dict[str, Any], table, place)
    if not filled and len(place.keys) > len(("tool", "piiguard", "floors", "corpus")):
        raise place.error("sets no limit")
    return filled
