"""The best allowed path through each document's tags, for many documents at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from .tags import Floats, Ints, Scheme

_STEP_SCORES = 1 << 18
"""How many candidates one step weighs at most, so that they stay in the processor's cache."""


class Viterbi:
    def __init__(self, scheme: Scheme, biases: Mapping[str, float]) -> None:
        self._transitions = scheme.transitions(biases)
        self._start = np.where(scheme.can_start, 0, -np.inf).astype(np.float32)
        self._end = np.where(scheme.can_end, 0, -np.inf).astype(np.float32)

    def __call__(self, emissions: Sequence[Floats]) -> list[Ints]:
        """Takes [tokens, classes] for each document. Sums are float32, and ties go to the lowest class."""
        paths = [np.empty(0, np.intp)] * len(emissions)
        order = [index for index, one in enumerate(emissions) if len(one)]
        order.sort(key=lambda index: -len(emissions[index]))
        lanes = max(1, _STEP_SCORES // self._transitions.size)
        for first in range(0, len(order), lanes):
            group = order[first : first + lanes]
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
        steps = list(zip(starts[:-1].tolist(), starts[1:].tolist(), alive[1:].tolist(), strict=True))

        scores[: len(lengths)] += self._start
        by_source = self._transitions[:, :, None]
        for before, here, count in steps:
            previous = scores[before : before + count].T.copy()
            scores[here : here + count] += np.maximum.reduce(by_source + previous[:, None]).T

        # Finding each predecessor again on the way back costs one row a token, not one a class.
        path = np.empty(len(scores), np.intp)
        last = starts[lengths - 1] + np.arange(len(lengths))
        path[last] = (scores[last] + self._end).argmax(1)
        by_target = self._transitions.T.copy()
        for before, here, count in reversed(steps):
            candidates = by_target.take(path[here : here + count], 0) + scores[before : before + count]
            path[before : before + count] = candidates.argmax(1)
        return [path[one] for one in rows]
