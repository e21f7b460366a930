"""The best allowed path through each document's tags, for many documents at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from .tags import Floats, Ints, Scheme

_LANES = 512
"""Documents that are decoded side by side. The candidates of one step then stay in the processor's cache."""


class Viterbi:
    def __init__(self, scheme: Scheme, biases: Mapping[str, float]) -> None:
        self._transitions = scheme.transitions(biases)
        self._start = np.where(scheme.can_start, 0, -np.inf).astype(np.float32)
        self._end = np.where(scheme.can_end, 0, -np.inf).astype(np.float32)
        self._step = _SharedStep(self._transitions)

    def __call__(self, emissions: Sequence[Floats]) -> list[Ints]:
        """Takes [tokens, classes] for each document. Sums are float32, and ties go to the lowest class."""
        paths = [np.empty(0, np.intp)] * len(emissions)
        order = [index for index, one in enumerate(emissions) if len(one)]
        order.sort(key=lambda index: -len(emissions[index]))
        for first in range(0, len(order), _LANES):
            group = order[first : first + _LANES]
            for index, path in zip(group, self._decode([emissions[i] for i in group]), strict=True):
                paths[index] = path
        return paths

    def _decode(self, longest_first: list[Floats]) -> list[Ints]:
        # No padding: step t holds one row for each document that is longer than t.
        lengths = np.array([len(one) for one in longest_first])
        alive = np.searchsorted(-lengths, -np.arange(lengths[0]))
        starts = np.cumsum(alive) - alive
        rows = [starts[:length] + lane for lane, length in enumerate(lengths)]
        scores = np.empty((lengths.sum(), len(self._start)), np.float32)
        scores[np.concatenate(rows)] = np.concatenate(longest_first)
        # Where the longest document goes on alone, its rows adjoin, and each step needs fewer calls.
        shared = int(lengths[1]) if len(lengths) > 1 else 0
        alone = slice(int(starts[shared]) if shared < lengths[0] else len(scores), len(scores))
        befores, heres, counts = (one[:shared].tolist() for one in (starts[:-1], starts[1:], alive[1:]))
        steps = list(zip(befores, heres, counts, strict=True))

        scores[: len(lengths)] += self._start
        for before, here, count in steps:
            scores[here : here + count] += self._step(scores[before : before + count])
        self._forward_alone(scores[alone])

        # Finding each predecessor again on the way back costs one row a token, not one a class.
        path = np.empty(len(scores), np.intp)
        last = starts[lengths - 1] + np.arange(len(lengths))
        path[last] = (scores[last] + self._end).argmax(1)
        by_target = self._transitions.T.copy()
        for row in reversed(range(alone.start, alone.stop - 1)):
            path[row] = (by_target[path[row + 1]] + scores[row]).argmax()
        for before, here, count in reversed(steps):
            candidates = by_target.take(path[here : here + count], 0) + scores[before : before + count]
            path[before : before + count] = candidates.argmax(1)
        return [path[one] for one in rows]

    def _forward_alone(self, scores: Floats) -> None:
        candidates = np.empty_like(self._transitions)
        for before, here in zip(scores[:-1, :, None], scores[1:], strict=True):
            np.add(before, self._transitions, candidates)
            here += np.maximum.reduce(candidates)


class _SharedStep:
    """The best way into each class, for many documents at once.

    Most classes step alike: what may follow an E or an S is the same for every label. So only the best of
    each such group is carried forward. Rounding never reverses an order, so no bit of the result changes.
    """

    def __init__(self, transitions: Floats) -> None:
        by_group, group_of = np.unique(transitions, axis=0, return_inverse=True)
        groups = [np.flatnonzero(group_of == number) for number in range(len(by_group))]
        widest = max(map(len, groups))
        self._members = np.stack([np.resize(group, widest) for group in groups], 1)
        distinct, column_of = np.unique(by_group, axis=1, return_inverse=True)
        self._transitions, self._column_of = distinct[:, :, None], column_of.ravel()

    def __call__(self, previous: Floats) -> Floats:
        """From [documents, classes] to the same."""
        by_group = np.maximum.reduce(previous.T.copy().take(self._members, 0))
        best: Floats = np.maximum.reduce(self._transitions + by_group[:, None])
        return best.take(self._column_of, 0).T
