"""Finds each recorded document again, in a corpus that the user may have edited since.

A baseline holds no text, so it knows a document only by its id, its fingerprint and the places in it. A
document that has no id is named after its fingerprint, and *twins*, which share one, are numbered. Labelled
and pinned text are paired in the same three rounds, the surest first:

1. Documents with an id of their own are paired by that.
2. Twins are paired by their position if none came or went, and else by how the detector did on them.
3. An edit changes the fingerprint. What is left is paired if its length and all of its places are the same.

A recorded document that finds no partner is gone, and a new one without a partner is not yet recorded.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from .record import Seen


class Candidate(NamedTuple):
    """Is a document on one side, with all that can tell it from others."""

    id: str
    seen: Seen
    result: Hashable
    """This is what the detector did on it: its faults, or its pins."""
    weight: int
    """Among twins that nothing else tells apart, the heaviest are paired first."""
    former_id: str = ""
    """An earlier release stored this id, which gives a value away and is no longer used."""

    @property
    def has_own_id(self) -> bool:
        return not (self.former_id or self.id).startswith(self.seen.fingerprint)


def pair_documents(old: Sequence[Candidate], new: Sequence[Candidate]) -> dict[str, str]:
    """Gives the new id of each recorded document that is found again.

    Pinned texts come in the corpus's order. Labelled documents come sorted by fingerprint, and then by
    number.
    """
    recorded = {one.id for one in old}
    pairs = {id: one.id for one in new if one.has_own_id and (id := one.former_id or one.id) in recorded}

    old, new = _unpaired(old, new, pairs)
    new_twins, in_place = _grouped(new, _fingerprint), _in_place(old, new)
    for fingerprint, twins in _grouped(old, _fingerprint).items():
        others = new_twins.get(fingerprint, [])
        if fingerprint in in_place:
            pairs |= {was.id: now.id for was, now in zip(twins, others, strict=True)}
        else:
            pairs |= _by_result(twins, others)

    known = set(map(_fingerprint, old))
    old, new = _unpaired(old, new, pairs)
    new_alike = _grouped(filter(_has_only_a_layout, new), _layout)
    for layout, alike in _grouped(filter(_has_only_a_layout, old), _layout).items():
        others = new_alike.get(layout, [])
        if len(others) != len(alike):  # then a twin of a recorded text is more likely new than edited
            others = [one for one in others if one.seen.fingerprint not in known]
        pairs |= _by_result(alike, others)
    return pairs


def _by_result(old: Sequence[Candidate], new: Sequence[Candidate]) -> dict[str, str]:
    """Pairs those with equal results first. The rest go by weight, so that the least is left over."""
    waiting = {result: deque(alike) for result, alike in _grouped(new, lambda one: one.result).items()}
    pairs = {one.id: waiting[one.result].popleft().id for one in old if waiting.get(one.result)}
    old, new = (sorted(side, key=lambda one: -one.weight) for side in _unpaired(old, new, pairs))
    return pairs | {was.id: now.id for was, now in zip(old, new, strict=False)}


def _in_place(old: Sequence[Candidate], new: Sequence[Candidate]) -> set[str]:
    """Gives the fingerprints of which no twin came or went. It gives none if the order has changed."""
    before, after = Counter(map(_fingerprint, old)), Counter(map(_fingerprint, new))
    rest = map(_fingerprint, new)
    for fingerprint in map(_fingerprint, old):
        # Each search goes on from the last one that was found.
        if after[fingerprint] >= before[fingerprint] and fingerprint not in rest:
            return set()
    return {fingerprint for fingerprint, size in before.items() if after[fingerprint] == size}


def _unpaired(
    old: Sequence[Candidate], new: Sequence[Candidate], pairs: Mapping[str, str]
) -> tuple[list[Candidate], list[Candidate]]:
    taken = set(pairs.values())
    return [one for one in old if one.id not in pairs], [one for one in new if one.id not in taken]


def _grouped(
    candidates: Iterable[Candidate], key: Callable[[Candidate], Hashable]
) -> dict[Hashable, list[Candidate]]:
    groups: dict[Hashable, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(key(candidate), []).append(candidate)
    return groups


def _fingerprint(candidate: Candidate) -> str:
    return candidate.seen.fingerprint


def _layout(candidate: Candidate) -> Hashable:
    return candidate.seen.length, candidate.seen.places


def _has_only_a_layout(candidate: Candidate) -> bool:
    return candidate.id.startswith(candidate.seen.fingerprint) and candidate.seen.places is not None
