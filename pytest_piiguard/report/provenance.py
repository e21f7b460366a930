"""What a report stands for: which code, floors and accepted leaks, and how much of the gate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

WHOLE, QUICK, SHARDED, SELECTED = "whole", "quick", "sharded", "selected"


@dataclass(frozen=True)
class Accepted:
    reason: str
    items: Mapping[str, int]
    """How many faults it still excuses in each item. None are, where it gave up evidence instead."""


@dataclass(frozen=True)
class Provenance:
    piiguard: str
    commit: str | None
    """With "+changes" if tracked files differed from it. None outside a git repository."""
    extent: Sequence[str]
    """WHOLE, or one or more of QUICK, SHARDED and SELECTED."""
    entities: Sequence[str] | None
    floors: Sequence[str]
    accepted: Sequence[Accepted]


def joined(parts: Sequence[Provenance], is_complete: bool) -> Provenance:
    """That of merged shards. `is_complete` says that together they left no item out."""
    extent = _distinct(one for part in parts for one in part.extent if one != WHOLE)
    if is_complete:
        extent = [one for one in extent if one == QUICK]
    accepted: dict[str, dict[str, int]] = {}
    for part in parts:
        for one in part.accepted:
            accepted.setdefault(one.reason, {}).update(one.items)
    return Provenance(
        piiguard=", ".join(_distinct(part.piiguard for part in parts)),
        commit=", ".join(_distinct(part.commit for part in parts if part.commit)) or None,
        extent=extent or [WHOLE],
        entities=parts[0].entities,
        floors=_distinct(floor for part in parts for floor in part.floors),
        accepted=[Accepted(reason, dict(sorted(items.items()))) for reason, items in accepted.items()],
    )


def _distinct(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))
