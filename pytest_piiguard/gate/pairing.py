"""Finds each document of a baseline again in a corpus that may have been edited since."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..model import Range
from .baseline import OVERMASKED, Fault, Record, Seen


class Pair(NamedTuple):
    """One document, in the baseline and in this run."""

    old_id: str
    new_id: str
    old_faults: Sequence[Fault]
    """With the id and the offsets that they would have in this run."""
    lost_values: int = 0


def by_document(faults: Iterable[Fault]) -> dict[str, list[Fault]]:
    grouped: dict[str, list[Fault]] = {}
    for fault in faults:
        grouped.setdefault(fault.document, []).append(fault)
    return grouped


def pair_documents(old: Record, new: Record) -> list[Pair]:
    before, after = by_document(old.faults), by_document(new.faults)
    if not new.seen:  # a frozen corpus has the same documents on both sides
        return [Pair(id, id, before.get(id, ())) for id in before | after]
    pairs = []
    for old_id, new_id in _Matching(old, new).ids.items():
        was, now = old.seen[old_id], new.seen[new_id]
        faults = [fault._replace(document=new_id) for fault in before.get(old_id, ())]
        if was.fingerprint in (now.fingerprint, now.hidden_fingerprint):
            pairs.append(Pair(old_id, new_id, faults))
        else:
            moved, lost = _follow_edit(was, now, faults, after.get(new_id, ()))
            pairs.append(Pair(old_id, new_id, moved, lost))
    return pairs


class _Matching:
    """Pairs ids in three rounds, the surest first. `ids` has the new id of each old one that was found."""

    def __init__(self, old: Record, new: Record) -> None:
        self._old, self._new = dict(old.seen), dict(new.seen)
        self._before, self._after = by_document(old.faults), by_document(new.faults)
        self.ids: dict[str, str] = {}
        self._by_given_id()
        self._by_fingerprint()
        self._by_layout()

    def _pair(self, old_id: str, new_id: str) -> None:
        self.ids[old_id] = new_id
        del self._old[old_id], self._new[new_id]

    def _by_given_id(self) -> None:
        for new_id, seen in list(self._new.items()):
            given = seen.hidden_id or new_id
            if given in self._old and not given.startswith(seen.fingerprint):
                self._pair(given, new_id)

    def _by_fingerprint(self) -> None:
        """Documents with no id are named by their fingerprint, and those of one shape are numbered."""
        new_twins = _grouped({id: seen.fingerprint for id, seen in self._new.items()})
        old_twins = _grouped({id: seen.fingerprint for id, seen in self._old.items()})
        for fingerprint, old_ids in old_twins.items():
            self._pair_twins(old_ids, new_twins.get(fingerprint, []))

    def _by_layout(self) -> None:
        """An edit renames a document with no id. It is still the same if nothing in it has moved."""
        old_twins, new_twins = _grouped(_layouts(self._old)), _grouped(_layouts(self._new))
        for layout, old_ids in old_twins.items():
            if len(new_twins.get(layout, ())) == len(old_ids):
                self._pair_by_faults(old_ids, new_twins[layout])

    def _pair_twins(self, old_ids: Sequence[str], new_ids: Sequence[str]) -> None:
        if len(old_ids) == len(new_ids):
            for old_id, new_id in zip(old_ids, new_ids, strict=True):
                self._pair(old_id, new_id)
        else:  # one more or fewer shifts the numbers
            self._pair_by_faults(old_ids, new_ids)

    def _pair_by_faults(self, old_ids: Sequence[str], new_ids: Sequence[str]) -> None:
        """Those with equal faults first. Of the others, a faulty one is taken to have been recorded."""
        waiting: defaultdict[object, list[str]] = defaultdict(list)
        for old_id in old_ids:
            waiting[_nameless(self._before.get(old_id, ()))].append(old_id)
        for new_id in new_ids:
            if alike := waiting[_nameless(self._after.get(new_id, ()))]:
                self._pair(alike.pop(), new_id)
        old_left = [id for id in old_ids if id in self._old]
        new_left = sorted((id for id in new_ids if id in self._new), key=lambda id: id not in self._after)
        for old_id, new_id in zip(old_left, new_left, strict=False):
            self._pair(old_id, new_id)


def _grouped(keys: Mapping[str, object]) -> dict[object, list[str]]:
    """The ids that have each key, in the order of their numbers."""
    groups: dict[object, list[str]] = {}
    for id in sorted(keys, key=lambda id: (len(id), id)):
        groups.setdefault(keys[id], []).append(id)
    return groups


def _layouts(documents: Mapping[str, Seen]) -> dict[str, object]:
    unnamed = {id: seen for id, seen in documents.items() if id.startswith(seen.fingerprint)}
    return {id: (seen.length, seen.places) for id, seen in unnamed.items() if seen.places is not None}


def _nameless(faults: Iterable[Fault]) -> tuple[Fault, ...]:
    return tuple(fault._replace(document="") for fault in faults)


def _follow_edit(
    was: Seen, now: Seen, old_faults: Sequence[Fault], new_faults: Sequence[Fault]
) -> tuple[list[Fault], int]:
    """The old faults of an edited document at their new offsets, and how many of its values are lost."""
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
