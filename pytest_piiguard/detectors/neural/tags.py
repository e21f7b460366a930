"""Tag schemes: IO, IOB1, IOB2, BIOES, BILOU and BMES, read from a model's class names."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

_TAG = re.compile(r"(?P<role>[BIESLUM])[-_](?P<label>.+)")
_ROLE_OF = {"L": "E", "U": "S", "M": "I"}


class Scheme:
    """Gives each class a label and a role: O, B (begin), I (inside), E (end) or S (single)."""

    def __init__(self, names: Sequence[str]) -> None:
        tags = [_TAG.fullmatch(name) for name in names]
        prefixed = any(tag and tag["role"] in "BI" for tag in tags)  # else E_MAIL is a label, not an end
        roles, self.labels = [], []
        for name, tag in zip(names, tags, strict=True):
            if tag and prefixed:
                roles.append(_ROLE_OF.get(tag["role"], tag["role"]))
                self.labels.append(tag["label"])
            else:
                roles.append("O" if name == "O" else "I")
                self.labels.append(name)
        self._roles = np.array(roles)
        self._outside = self._has_role("O")
        self.can_start = self._has_role("OBS")
        self.can_end = self._has_role("OES")
        same_label = np.equal.outer(np.array(self.labels), np.array(self.labels))
        self._continues = np.outer(self._has_role("BI"), self._has_role("IE")) & same_label

    @property
    def marks_ends(self) -> bool:
        """Whether every span has a first and a last tag, which is what Viterbi enforces."""
        begun, inside, ended = (set(compress(self.labels, self._has_role(role))) for role in "BIE")
        return bool(ended) and inside <= begun == ended

    def transitions(self, biases: Mapping[str, float]) -> Floats:
        """The score of each step, as [from, to]. A step that is not allowed scores minus infinity."""
        ends, starts = self._has_role("ES"), self._has_role("BS")
        steps = {
            "background_stay": np.outer(self._outside, self._outside),
            "background_to_start": np.outer(self._outside, starts),
            "inside_to_continue": self._continues & self._has_role("I"),
            "inside_to_end": self._continues & self._has_role("E"),
            "end_to_background": np.outer(ends, self._outside),
            "end_to_start": np.outer(ends, starts),
        }
        scores = np.full(self._continues.shape, -np.inf, np.float32)
        for name, allowed in steps.items():
            scores[allowed] = biases.get(name, 0.0)
        return scores

    def runs(self, path: Ints) -> list[tuple[int, int, str]]:
        """The first index, last index and label of each span. A tag that continues no span starts one."""
        tagged = ~self._outside[path]
        breaks = np.ones(len(path) + 1, bool)
        breaks[1:-1] = ~self._continues[path[:-1], path[1:]]
        firsts = np.flatnonzero(tagged & breaks[:-1]).tolist()
        lasts = np.flatnonzero(tagged & breaks[1:]).tolist()
        return [(first, last, self.labels[path[first]]) for first, last in zip(firsts, lasts, strict=True)]

    def _has_role(self, roles: str) -> NDArray[np.bool_]:
        return np.isin(self._roles, list(roles))
