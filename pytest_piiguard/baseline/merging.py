"""Reads a baseline file in which git has left conflict markers.

Such a file has two *sides*, ours and theirs. If the *base* from which both grew is known too, each side's own
changes can be told apart, and one record takes them all. A leak that either branch accepted then stays
accepted, and a leak that either branch fixed is not excused again. Without the base that cannot be told, so
a run must hold against both sides.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import TypeVar

from ..probes.loaded.references import Reference, WordCheck
from .lines import Unreadable
from .pins import joined_pins
from .probes import Probes, StoredProbe
from .record import Record, Seen

T = TypeVar("T", bound=Hashable)
MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
HAS_MARKERS = "the baseline has merge conflict markers"
_NEEDS_THE_BASE = (
    f"{HAS_MARKERS}, and its sides load different words; "
    "bring the conflict back with `git checkout --merge`, so that git knows their base"
)


def sides_of(text: str) -> list[list[str]]:
    """Splits a file into its lines: one list if it is whole, and else ours, theirs and perhaps the base.

    Markers that are not in git's order raise `Unreadable`.
    """
    lines = list(map(str.strip, text.removeprefix("\ufeff").split("\n")))
    distinct = dict(zip(lines, lines, strict=True))
    lines = list(map(distinct.__getitem__, lines))  # a log's lines repeat, and are then held once
    markers = [line for line in lines if line.startswith(MARKERS)]
    if not markers:
        return [lines]
    order = "".join(marker[0] for marker in markers)
    if not re.fullmatch(r"(<\|?=>)+", order):
        raise Unreadable(HAS_MARKERS, markers[0])
    sides: dict[str, list[str]] = {"<": [], "=": [], "|": []}
    inside = ">"
    for line in lines:
        if line.startswith(MARKERS):
            inside = line[0]
        else:
            for side in sides.values() if inside == ">" else [sides[inside]]:
                side.append(line)
    return list(sides.values())[: 3 if order.count("|") == order.count("<") else 2]


def with_markers(ours: str, theirs: str, base: str | None = None) -> str:
    """Writes whole versions of a file as one conflict, which `sides_of` takes apart again."""
    parts = [f"{MARKERS[0]} ours", ours, *([] if base is None else [f"{MARKERS[1]} base", base])]
    return (
        "\n".join(part.rstrip("\n") for part in [*parts, MARKERS[2], theirs, f"{MARKERS[3]} theirs"]) + "\n"
    )


def records_to_hold(ours: Record | None, theirs: Record | None, base: Record | None) -> list[Record]:
    """Gives the records that a run must hold against, from those of an item on each side of a conflict.

    Loaded words are known only by their number, so two lists cannot be joined without the base. That raises
    `Unreadable`.
    """
    if ours is None or theirs is None:
        return [side for side in (ours, theirs) if side]
    if base in (ours, theirs):
        return [theirs if base == ours else ours]
    if len({(side.corpus, side.match, side.takes) for side in (ours, theirs, base or ours)}) > 1:
        return [ours, theirs]
    if base is None and not ours.is_pinned:
        return [ours, theirs]
    if base is None and ours.probes and theirs.probes and ours.probes.check != theirs.probes.check:
        raise Unreadable(_NEEDS_THE_BASE, MARKERS[0])
    # More pins only ask for more, so without a base those of both sides are kept.
    base = base or Record(ours.corpus, ours.match)
    counts = {
        name: count + theirs.counts.get(name, 0) - base.counts.get(name, 0)
        for name, count in ours.counts.items()
    }
    merged = replace(
        ours,
        counts=counts,
        faults=tuple(sorted(_merged(ours.faults, theirs.faults, base.faults))),
        seen=_merged_documents(ours, theirs, base),
        policies=tuple(sorted(_merged(ours.policies, theirs.policies, base.policies))),
    )
    if ours.probes is None or theirs.probes is None:
        return [merged]
    return [replace(merged, probes=_merged_probes(ours.probes, theirs.probes, base.probes or Probes()))]


def _merged(ours: Iterable[T], theirs: Iterable[T], base: Iterable[T]) -> list[T]:
    """Keeps what both sides have, and what either has added. What either has removed stays out."""
    left, right, old = dict.fromkeys(ours), dict.fromkeys(theirs), set(base)
    return [one for one in left | right if one not in old or (one in left and one in right)]


def _changed(ours: T, theirs: T, base: T | None, otherwise: T) -> T:
    """Takes the value of the side that changed it, or `otherwise` if both did in different ways."""
    if ours == theirs or theirs == base:
        return ours
    return theirs if ours == base else otherwise


def _merged_documents(ours: Record, theirs: Record, base: Record) -> dict[str, Seen]:
    documents = {}
    for id in _merged(ours.seen, theirs.seen, base.seen):
        left = ours.seen.get(id) or theirs.seen[id]
        right, old = theirs.seen.get(id, left), base.seen.get(id)
        both = left
        if ours.is_pinned:
            pins = joined_pins(_merged(left.pins, right.pins, old.pins if old else ()))
            both = Seen.pinned(left.fingerprint, left.length or 0, pins)
        documents[id] = _changed(left, right, old, both)
    return documents


def _merged_probes(ours: Probes, theirs: Probes, base: Probes) -> Probes:
    left, right = _still_current(ours, theirs, base), _still_current(theirs, ours, base)
    old = {probe.text: probe for probe in base.probes}
    probes = []
    for text in _merged(left, right, old):
        probe = left.get(text) or right[text]
        pins = _merged(probe.pins, right.get(text, probe).pins, old[text].pins if text in old else ())
        probes.append(probe._replace(pins=joined_pins(pins)))
    return Probes(
        probes,
        frozenset(_merged(ours.searched, theirs.searched, base.searched)),
        max(ours.calls, theirs.calls),
        _merged(ours.word_lists, theirs.word_lists, base.word_lists),
        _merged(ours.findings, theirs.findings, base.findings),
        _merged_references(ours, theirs, base),
        ours.check if ours.check == theirs.check else WordCheck.merged(ours.check, theirs.check, base.check),
        _merged(ours.exclusions, theirs.exclusions, base.exclusions),
        min(ours.search, theirs.search),
    )


def _still_current(side: Probes, other: Probes, base: Probes) -> dict[str, StoredProbe]:
    """Gives a side's probes by their texts, without those that it made from a pattern that is now gone.

    A search for one pattern also adds probes to its neighbours. If only the other side has changed such a
    neighbour, those probes pin what it masked before that change, and the other side never saw them.
    """
    replaced = {one.name for one in (base.searched & side.searched) - other.searched}
    known = {probe.text for probe in (*base.probes, *other.probes)}
    return {one.text: one for one in side.probes if one.text in known or one.origin.name not in replaced}


def _merged_references(ours: Probes, theirs: Probes, base: Probes) -> list[Reference]:
    """Adds up how each side has changed the count of each reference, unless both load the same words."""
    left, right, old = (
        Counter({one.text: one.masked_texts for one in side.references}) for side in (ours, theirs, base)
    )
    references = []
    for text, reference in {one.text: one for one in (*theirs.references, *ours.references)}.items():
        count = left[text] + right[text] - old[text]
        if ours.check == theirs.check or len(reference.values) > 1:  # the latter counts only as 0 or 1
            count = _changed(left[text], right[text], old[text], max(left[text], right[text]))
        if count > 0:
            references.append(reference._replace(masked_texts=count))
    return references
