"""Compares a run with its record, value by value.

`compare` does that for labelled text, from the faults on both sides. Pinned text has no faults of its own: a
pin that is no longer masked is one. So `follow_pins` gives each text its recorded pins, and `compare_pins`
finds those that are lost. Both ways end in `Changes`.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import compress, count
from operator import attrgetter, eq, ne
from typing import Literal, NamedTuple, Protocol, TypeVar

from ..collector import collector_paused
from ..model import ROUTES, Document, Place, Range
from ..scoring.scorer import visible_runs
from ..text.characters import character_map
from .pairing import Candidate, pair_documents
from .pins import Pin, Pins, joined_pins
from .record import OVERMASKED, Fault, Numbered, Record, Seen

Loss = Literal["new leak", "larger leak", "lost match"]


class Placed(Protocol):
    """Is a fault, whether of a record or of a report."""

    @property
    def where(self) -> Place: ...


P = TypeVar("P", bound=Placed)


class Gone(NamedTuple):
    """Says what the baseline knew and the corpus has lost: deleted, relabelled, or under another id."""

    documents: Sequence[str] = ()
    """These are the ids of the documents that are gone or have lost a value, as far as they may be shown."""
    size: int = 0
    counted_in: Literal["value", "document", "route"] = "value"


class Changes(NamedTuple):
    """Says how a run differs from its record."""

    worse: Sequence[Fault] = ()
    """These faults of the run are new, or larger than they were."""
    better: Sequence[Fault] = ()
    """These faults of the record are gone, or smaller."""
    unrecorded: Sequence[Fault] = ()
    """These faults lie in documents that the record has not seen."""
    gone: Gone = Gone()
    before: Sequence[Fault] = ()
    """These are the faults of the record, with the ids and offsets that they would have in the run."""


class PinnedText(NamedTuple):
    """Is one text without labels, with what was masked in it and what is."""

    document: Document
    before: Pins | None
    """This is None if the record has not seen the text."""
    now: Pins
    is_doubtful: bool = False
    """The text may be new, and `before` may then belong to its twin."""

    def keeping(self, unaccepted: Container[Place]) -> Pins:
        """Gives what is masked now, together with the lost pins at these places, which stay pinned."""
        if self.before == self.now:
            return self.now
        id = self.document.id
        kept = [pin for pin in self.before or () if Place(id, pin.start, pin.end) in unaccepted]
        return joined_pins([*kept, *self.now]) if kept else self.now


@dataclass(frozen=True)
class PinnedTexts(Sequence[PinnedText]):
    """Holds many pinned texts as columns, so that a long log takes no objects for each of its lines."""

    documents: Sequence[Document] = field(repr=False)
    before: Sequence[Pins | None]
    now: Sequence[Pins]
    doubtful: Container[int] = ()
    """These are the numbers of the texts that are doubtful."""

    @classmethod
    def of(cls, texts: Sequence[PinnedText]) -> "PinnedTexts":
        documents, before, now, doubts = zip(*texts, strict=True) if texts else ((), (), (), ())
        return cls(documents, before, now, {number for number, one in enumerate(doubts) if one})

    def __len__(self) -> int:
        return len(self.now)

    def __getitem__(self, number: int) -> PinnedText:  # type: ignore[override]
        return PinnedText(
            self.documents[number], self.before[number], self.now[number], number in self.doubtful
        )

    @cached_property
    def changed(self) -> dict[int, PinnedText]:
        """Gives the recorded texts in which something else is masked now, by their numbers."""
        differing = compress(count(), map(ne, self.before, self.now))
        return {number: self[number] for number in differing if self.before[number] is not None}


class _FoundAgain(NamedTuple):
    """Is a labelled document that is both in the record and in the run."""

    old_id: str
    new_id: str
    old_faults: Sequence[Fault]
    """These have the id and the offsets that they would have in the run."""
    lost_values: int = 0


@collector_paused()
def compare(old: Record, new: Record, documents: Iterable[Document] = ()) -> Changes:
    """Says what is worse and what is better in a record of labelled text than in an earlier one.

    `documents` are those of the new record, if they are at hand. They know the ids that format 1 stored.
    """
    if (old.counts, old.faults, old.seen, old.match) == (new.counts, new.faults, new.seen, new.match):
        return Changes()
    after = _by_document(new.faults)
    found = _find_again(old, new, {one.id: one for one in documents if one.hidden_id})
    same_match = old.match == new.match
    worse: list[Fault] = []
    better: list[Fault] = []
    for one in found:
        faults = after.get(one.new_id, [])
        if faults == one.old_faults:
            continue
        worse += _beyond(faults, one.old_faults, same_match)
        better += _beyond(one.old_faults, faults, same_match)
    known = {one.new_id for one in found}
    unrecorded = [fault for fault in new.faults if fault.document not in known]
    before = [fault for one in found for fault in one.old_faults]
    return Changes(sorted(worse), sorted(better), unrecorded, _gone(old, new, found), before)


@collector_paused()
def follow_pins(
    old: Mapping[str, Seen],
    documents: Sequence[Document],
    now: Sequence[Pins],
    new: Mapping[str, Seen] | None = None,
) -> tuple[PinnedTexts, Gone]:
    """Gives each unlabelled text the pins that the record has for it.

    `now` holds what is masked in each. `new` describes them as a record would, if that is at hand.
    """
    if new is None:
        pairs = zip(documents, now, strict=True)
        new = Numbered(Seen.pinned(one.fingerprint, len(one.text), pins) for one, pins in pairs)
    before: list[Pins | None] = [None] * len(now)
    fingerprints = (map(attrgetter("fingerprint"), side.values()) for side in (old, new))
    if len(old) <= len(new) and all(map(eq, *fingerprints)):  # the file is as it was, or has been appended to
        before[: len(old)] = map(cache(attrgetter("pins")), old.values())
        return PinnedTexts(documents, before, now), Gone()
    numbers = {id: number for number, id in enumerate(new)}
    paired = pair_documents(_pinned_candidates(old), _pinned_candidates(new))
    for old_id, new_id in paired.items():
        before[numbers[new_id]] = old[old_id].pins
    # A text that passes for new may be a recorded one that now leaks, if it stands where that one stood.
    doubtful = set()
    for id in old.keys() & new.keys():
        number = numbers[id]
        if before[number] is None and uncovered(documents[number], old[id].pins, now[number]):
            before[number] = old[id].pins
            doubtful.add(number)
    gone = Gone(size=sum(len(seen.places or ()) for id, seen in old.items() if id not in paired))
    return PinnedTexts(documents, before, now, doubtful), gone


@collector_paused()
def compare_pins(texts: Iterable[PinnedText], gone: Gone) -> Changes:
    """Says which pins are lost, and what is newly masked. A loss in a doubtful text is only unrecorded."""
    worse: list[Fault] = []
    better: list[Fault] = []
    unrecorded: list[Fault] = []
    for document, before, now, is_doubtful in texts:
        if before is not None and before != now:
            (unrecorded if is_doubtful else worse).extend(uncovered(document, before, now))
            better += [] if is_doubtful else uncovered(document, now, before)
    return Changes(worse, better, unrecorded, gone)


def uncovered(document: Document, pins: Pins, masks: Pins) -> list[Fault]:
    """Finds the pins of which the masks leave a letter or a digit visible, by the scorer's rule."""
    doubtful = [pin for pin in pins if not _lies_in_one(pin, masks)]
    if not doubtful:
        return []
    faults, characters = [], character_map(document.text)
    for start, end, _ in doubtful:
        first = bisect_right(masks, start, key=attrgetter("end"))
        touching = masks[first : bisect_left(masks, end, key=attrgetter("start"))]
        if visible := visible_runs(characters[start:end], start, touching):
            faults.append(Fault(document.id, start, end, visible))
    return faults


def _lies_in_one(pin: Pin, masks: Pins) -> bool:
    after = bisect_right(masks, pin.start, key=lambda mask: mask.start)
    return after > 0 and pin.end <= masks[after - 1].end


def losses_in(changes: Changes) -> dict[Fault, Loss]:
    """Says how each value got worse."""
    before = {fault.where: fault.visible for fault in changes.before}
    losses: dict[Fault, Loss] = {}
    for fault in changes.worse:
        if fault.alarm:
            continue
        was_visible = before.get(fault.where, ())
        if all(_is_within(run, was_visible) for run in fault.visible):
            losses[fault] = "lost match"
        else:
            losses[fault] = "larger leak" if was_visible else "new leak"
    return losses


def fixes_among(better: Iterable[P], worse: Iterable[P]) -> list[P]:
    """Picks what got better. A value that shows some characters less and others more got worse instead."""
    worse_places = {fault.where for fault in worse}
    return [fault for fault in better if fault.where not in worse_places]


def version_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """Lists what the detector runs with that has changed, as in `presidio-analyzer 2.2.360 -> 2.2.361`."""
    lines = []
    for name in sorted({*old, *new}):
        was, now = old.get(name), new.get(name)
        if was != now:
            unset = "false" if "true" in (was, now) else "(none)"  # a switch is recorded only when it is on
            lines.append(f"{name} {unset if was is None else was} -> {unset if now is None else now}")
    return lines


def without_losses(new: Record, losses: Sequence[Fault], before: Sequence[Fault]) -> tuple[Fault, ...]:
    """Gives the faults of a run, with some losses put back to what the record had in their place."""
    faults, earlier = set(new.faults).difference(losses), _by_document(before)
    for loss in losses:
        for was in earlier.get(loss.document, ()):
            overlaps = was.start < loss.end and loss.start < was.end
            if was.place == loss.place or (overlaps and was.alarm == loss.alarm == OVERMASKED):
                faults.add(was)
    return tuple(sorted(faults))


def _find_again(old: Record, new: Record, renamed: Mapping[str, Document]) -> list[_FoundAgain]:
    """Pairs the labelled documents of two records, and moves the old faults along with any edit."""
    before, after = _by_document(old.faults), _by_document(new.faults)
    if not new.seen:  # a frozen corpus has the same documents on both sides
        return [_FoundAgain(id, id, before.get(id, ())) for id in before | after]
    found = []
    pairs = pair_documents(_labelled_candidates(old, before, {}), _labelled_candidates(new, after, renamed))
    for old_id, new_id in pairs.items():
        was, now, faults = old.seen[old_id], new.seen[new_id], before.get(old_id, [])
        if old_id != new_id:
            faults = [fault._replace(document=new_id) for fault in faults]
        former = renamed[new_id].hidden_fingerprint if new_id in renamed else ""
        if was.fingerprint in (now.fingerprint, former):
            found.append(_FoundAgain(old_id, new_id, faults))
        else:
            found.append(_FoundAgain(old_id, new_id, *_follow_edit(was, now, faults, after.get(new_id, ()))))
    return found


def _labelled_candidates(
    record: Record, faults: Mapping[str, Sequence[Fault]], renamed: Mapping[str, Document]
) -> list[Candidate]:
    """Lists a record's documents by fingerprint and number. No reordering of the file changes that order."""
    candidates = []
    for id, seen in record.seen.items():
        result = tuple([fault[1:] for fault in faults.get(id, ())])
        candidates.append(
            Candidate(id, seen, result, bool(result), renamed[id].hidden_id if id in renamed else "")
        )
    return sorted(candidates, key=lambda one: (one.seen.fingerprint, len(one.id), one.id))


def _pinned_candidates(texts: Mapping[str, Seen]) -> list[Candidate]:
    return [
        Candidate(id, seen, seen.places, weight=sum(end - start for start, end in seen.places or ()))
        for id, seen in texts.items()
    ]


def _by_document(faults: Iterable[Fault]) -> dict[str, list[Fault]]:
    grouped: dict[str, list[Fault]] = {}
    for fault in faults:
        grouped.setdefault(fault.document, []).append(fault)
    return grouped


def _follow_edit(
    was: Seen, now: Seen, old_faults: Sequence[Fault], new_faults: Sequence[Fault]
) -> tuple[list[Fault], int]:
    """Moves the old faults of an edited document to their new offsets, and counts its lost values."""
    old_strays = [fault for fault in old_faults if fault.alarm == OVERMASKED]
    old_values = [fault for fault in old_faults if fault.alarm != OVERMASKED]
    new_strays = [fault.place for fault in new_faults if fault.alarm == OVERMASKED]
    new_values = [fault.place for fault in new_faults if fault.alarm != OVERMASKED]
    if was.places is None:  # format 1 has only the places of faults
        value_moves = _moves([fault.place for fault in old_values], new_values)
    elif was.length == now.length:  # the text may be the same, and a label elsewhere is then another value
        value_moves = {place: place for place in set(was.places).intersection(now.places or ())}
    else:
        value_moves = _moves(was.places, now.places or ())
    stray_moves = _moves([fault.place for fault in old_strays], new_strays)
    moved = [*_moved(old_values, value_moves), *_moved(old_strays, stray_moves)]
    return moved, len(set(was.places or ()) - value_moves.keys())


def _moves(old: Sequence[Range], new: Sequence[Range]) -> dict[Range, Range]:
    """Takes the n-th place of each length to be the n-th of that length still."""
    by_length: defaultdict[int, deque[Range]] = defaultdict(deque)
    for start, end in new:
        by_length[end - start].append((start, end))
    moves = {}
    for start, end in old:
        if alike := by_length[end - start]:
            moves[start, end] = alike.popleft()
    return moves


def _moved(faults: Iterable[Fault], moves: Mapping[Range, Range]) -> Iterator[Fault]:
    for fault in faults:
        if fault.place in moves:
            start, end = moves[fault.place]
            shift = start - fault.start
            visible = tuple((low + shift, high + shift) for low, high in fault.visible)
            yield fault._replace(start=start, end=end, visible=visible)


def _gone(old: Record, new: Record, pairs: Sequence[_FoundAgain]) -> Gone:
    """Counts the lost values of a cell, or the lost documents of the false alarms."""
    if not old.seen:  # a frozen corpus
        return Gone()
    deleted = old.seen.keys() - {pair.old_id for pair in pairs}
    reduced = [pair for pair in pairs if pair.lost_values]
    # Format 1 may hold an id that gives a value away, and without its document that cannot be told.
    shown = [id for id in deleted if old.seen[id].places is not None] + [pair.new_id for pair in reduced]
    # Format 1 has no places, so there only the totals show a loss.
    places_left = sum(len(new.seen[pair.new_id].places or ()) for pair in pairs)
    if "gold" not in old.counts:
        count = len(deleted) + len(reduced)
        if not count and places_left < old.counts.get("negatives", 0):
            count = 1
        return Gone(sorted(shown), count, "route" if ROUTES in old.counts else "document")
    count = sum(len(old.seen[id].places or ()) or 1 for id in deleted)
    count += sum(pair.lost_values for pair in reduced)
    return Gone(sorted(shown), max(count, old.counts.get("gold", 0) - places_left))


def _beyond(faults: Iterable[Fault], allowed: Sequence[Fault], same_match: bool) -> Iterator[Fault]:
    """Finds those faults of one document that the allowed ones do not cover."""
    overmasked = sorted(one.place for one in allowed if one.alarm == OVERMASKED)
    values = {one.place: one for one in allowed if one.alarm != OVERMASKED}
    for fault in faults:
        was = values.get(fault.place)
        if fault.alarm == OVERMASKED:
            is_new = not _is_within(fault.place, overmasked)
        elif fault.alarm:
            is_new = was is None
        else:
            shows_more = not all(_is_within(run, was.visible if was else ()) for run in fault.visible)
            is_new = shows_more or (same_match and fault.missed and not (was and was.missed))
        if is_new:
            yield fault


def _is_within(inner: Range, outer: Sequence[Range]) -> bool:
    """Tells whether a range lies in one of some others, which are in order and do not overlap."""
    start, end = inner
    after = bisect_right(outer, start, key=lambda one: one[0])
    return after > 0 and end <= outer[after - 1][1]
