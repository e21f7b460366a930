"""Reads the `[tool.piiguard.floors]` table, and decides which limit applies to which item.

A floor is written `corpus.language.ENTITY = { recall = 0.9 }`, where any of the three parts may be "*". A key
of the form "name=value" inside it holds limits for only what has that tag.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import suggest
from ..model import FALSE_ALARMS, VALID_RESULTS, ItemKey
from .tables import ConfigPlace, read_value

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
"""This metric is the share of documents that pass a check of the round trip."""
VALID = "valid"
"""This metric is the share of documents for which a guard that takes a carrier returns a valid result."""
MASKED, RESTORED = "masked", "restored"
"""These are the shares of routes on which nothing leaks, and on which a gateway restores as it must."""

Tag = tuple[str, str]


class Floor(NamedTuple):
    """Holds one limit: a floor under a rate such as recall, or a ceiling over a rate of false alarms."""

    pattern: ItemKey
    tag: Tag | None
    metric: str
    limit: float
    place: ConfigPlace = ConfigPlace()

    @property
    def is_ceiling(self) -> bool:
        return self.metric in CEILINGS

    def __str__(self) -> str:
        tag = f" at {'='.join(self.tag)}" if self.tag else ""
        return (
            f"{'.'.join(self.pattern)} {self.metric}{tag} {'<=' if self.is_ceiling else '>='} {self.limit:g}"
        )

    def matches(self, key: ItemKey) -> bool:
        """Tells whether an item fits this floor's pattern, in which "*" stands for anything."""
        return all(wanted in ("*", part) for wanted, part in zip(self.pattern, key, strict=True))


def ruling(floors: Iterable[Floor]) -> list[Floor]:
    """Picks the floors that count for an item, out of those that match it.

    Of floors with the same metric and tag, the one with the fewest "*" counts. On a tie, the stricter does.
    """

    def precedence(floor: Floor) -> tuple[int, float]:
        return -floor.pattern.count("*"), -floor.limit if floor.is_ceiling else floor.limit

    return list({(floor.metric, floor.tag): floor for floor in sorted(floors, key=precedence)}.values())


def read_floors(table: object, place: ConfigPlace, parts: tuple[str, ...] = ()) -> Iterator[Floor]:
    """Yields every floor in the table. `parts` are the keys that led to it, starting with the corpus."""
    if len(parts) == len(ItemKey._fields):
        yield from _limits(ItemKey(*parts), None, table, place)
        return
    for part, inner in _filled_table(table, place).items():
        if not isinstance(inner, dict):
            raise (place / part).error("a floor is written corpus.language.ENTITY = { recall = 0.9 }")
        yield from read_floors(inner, place / part, (*parts, part))


def _limits(pattern: ItemKey, tag: Tag | None, table: object, place: ConfigPlace) -> Iterator[Floor]:
    """Yields the floors of one pattern, and raises for a metric that such an item cannot have."""
    allowed = {"*": FLOORS + CEILINGS, FALSE_ALARMS: CEILINGS, VALID_RESULTS: (VALID,)}.get(
        pattern.entity, FLOORS
    )
    if pattern.corpus in (ROUND_TRIP, "*") and pattern.entity in ROUND_TRIP_CHECKS:
        allowed = (RATE,)
    elif pattern.corpus == ROUND_TRIP or pattern.entity in ROUND_TRIP_CHECKS:
        allowed = (*allowed, RATE)
    # The gate knows the metrics of any further check, and refuses a wrong one.
    is_another_check = pattern.entity.islower() and pattern.entity not in (
        FALSE_ALARMS,
        VALID_RESULTS,
        *ROUND_TRIP_CHECKS,
    )
    if tag:  # predictions and clean text have no tags
        allowed = tuple(metric for metric in allowed if metric in ("recall", "negatives", RATE, VALID))
    for key, value in _filled_table(table, place).items():
        name, equals, wanted = key.partition("=")
        if equals and not tag:
            yield from _limits(pattern, (name.strip(), wanted.strip()), value, place / key)
        elif key not in allowed and not is_another_check:
            raise (place / key).error(f"unknown key; {suggest(key, allowed)}")
        elif not 0 <= read_value(float, value, place / key) <= 1:
            raise (place / key).error("must be between 0 and 1")
        else:
            yield Floor(pattern, tag, key, float(value), place)


def _filled_table(table: object, place: ConfigPlace) -> dict[str, Any]:
    """Returns a value that must be a table. Below the level of a corpus, an empty one is an error too."""
    filled: dict[str, Any] = read_value(dict[str, Any], table, place)
    if not filled and len(place.keys) > len(("tool", "piiguard", "floors", "corpus")):
        raise place.error("sets no limit")
    return filled
