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
    changes: str | None = None
    """A digest of what is not committed, apart from baselines and reports. None outside a git repository."""
    source: str | None = None
    """A digest of the source files of the user's own detector."""

    def other_code_than(self, other: "Provenance") -> str:
        """Says how the code of two runs is known to differ. It is empty if they may have run the same."""
        ours, theirs = self.commit, other.commit
        if self.changes and other.changes and ours and theirs:  # which tell more than "+changes" does
            ours, theirs = ours.partition("+")[0], theirs.partition("+")[0]
        if ours and theirs and ours != theirs:
            return f"different commits, {_short(ours)} and {_short(theirs)}"
        if self.changes and other.changes and self.changes != other.changes:
            return "different uncommitted changes"
        if self.source and other.source and self.source != other.source:
            return "different source code of the detector"
        return ""


def _short(commit: str) -> str:
    name, plus, changes = commit.partition("+")
    return name[:12] + plus + changes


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
        changes=next((part.changes for part in parts if part.changes), None),
        source=next((part.source for part in parts if part.source), None),
    )


def _distinct(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))
