"""Turns the scores that a model gives each token into spans of the text.

`Decoder` takes these steps:

1. `join_subwords` joins subwords into words, for a model that was trained to tag only a word's first subword.
2. `Viterbi` finds the best allowed path through each document's tags, for many documents at once. Without it,
   each token takes its likeliest tag.
3. `TagScheme` reads the spans off that path. It knows IO, IOB1, IOB2, BIOES, BILOU and BMES from the model's
   class names.
4. `tidy` trims the spans and drops those that overlap.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from ...model import Prediction, Range
from ...text.characters import is_mark, is_telling

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

_TAG = re.compile(r"(?P<role>[BIESLUM])[-_](?P<label>.+)")
_ROLE_OF = {"L": "E", "U": "S", "M": "I"}

_LANES = 512
"""This many documents are decoded side by side, so that one step's candidates stay in the processor's cache.
"""

_UNSPACED = (
    "CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR",
    "TIBETAN",
)  # fmt: skip


class TagScheme:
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
        """Tells whether every span has a first and a last tag, which is what Viterbi enforces."""
        begun, inside, ended = (set(compress(self.labels, self._has_role(role))) for role in "BIE")
        return bool(ended) and inside <= begun == ended

    def transitions(self, biases: Mapping[str, float]) -> Floats:
        """Returns the score of each step, as [from, to]. A step that is not allowed scores minus infinity."""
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
        """Returns the first index, the last index and the label of each span on a path of classes.

        A tag that continues no span starts one.
        """
        tagged = ~self._outside[path]
        breaks = np.ones(len(path) + 1, bool)
        breaks[1:-1] = ~self._continues[path[:-1], path[1:]]
        firsts = np.flatnonzero(tagged & breaks[:-1]).tolist()
        lasts = np.flatnonzero(tagged & breaks[1:]).tolist()
        return [(first, last, self.labels[path[first]]) for first, last in zip(firsts, lasts, strict=True)]

    def _has_role(self, roles: str) -> NDArray[np.bool_]:
        """Returns, for each class, whether its role is one of these letters."""
        return np.isin(self._roles, list(roles))


class Viterbi:
    """Finds the best path of tags that the scheme allows, for many documents at once."""

    def __init__(self, scheme: TagScheme, biases: Mapping[str, float]) -> None:
        self._transitions = scheme.transitions(biases)
        self._start = np.where(scheme.can_start, 0, -np.inf).astype(np.float32)
        self._end = np.where(scheme.can_end, 0, -np.inf).astype(np.float32)
        self._step = _SharedStep(self._transitions)

    def __call__(self, emissions: Sequence[Floats]) -> list[Ints]:
        """Returns the class of each token, given scores as [tokens, classes] for each document.

        Sums are float32, and ties go to the lowest class.
        """
        paths = [np.empty(0, np.intp)] * len(emissions)
        order = [index for index, one in enumerate(emissions) if len(one)]
        order.sort(key=lambda index: -len(emissions[index]))
        for first in range(0, len(order), _LANES):
            group = order[first : first + _LANES]
            for index, path in zip(group, self._decode([emissions[i] for i in group]), strict=True):
                paths[index] = path
        return paths

    def _decode(self, longest_first: list[Floats]) -> list[Ints]:
        """Returns the paths of one group of documents, which are decoded side by side."""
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
        """Makes the forward pass over the rows of a single document, in place."""
        candidates = np.empty_like(self._transitions)
        for before, here in zip(scores[:-1, :, None], scores[1:], strict=True):
            np.add(before, self._transitions, candidates)
            here += np.maximum.reduce(candidates)


class _SharedStep:
    """Finds the score of the best way into each class, for many documents at once.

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
        """Makes one step. It takes and returns scores as [documents, classes]."""
        by_group = np.maximum.reduce(previous.T.copy().take(self._members, 0))
        best: Floats = np.maximum.reduce(self._transitions + by_group[:, None])
        return best.take(self._column_of, 0).T


class Word(NamedTuple):
    """Holds the range of a word in the text, and the subword whose tag it takes."""

    token: int
    """This is the index of the first subword."""
    start: int
    end: int


def join_subwords(
    text: str, offsets: Sequence[tuple[int, int]], word_ids: Sequence[int | None]
) -> list[Word]:
    """Joins a text's subwords into words, which end at punctuation and in scripts without spaces.

    A tokenizer's own words can be too long: SentencePiece's hold a name's comma, or a Chinese sentence.
    """
    words: list[Word] = []
    for token, (start, end) in enumerate(offsets):
        while end < len(text) and is_mark(text[end]):  # a tokenizer that strips accents leaves them out
            end += 1
        overlaps = words and start < words[-1].end
        shares_a_word = words and word_ids[token] == word_ids[token - 1]
        if overlaps or (shares_a_word and _is_unfinished(text, words[-1], start)):
            words[-1] = words[-1]._replace(end=max(end, words[-1].end))
        else:
            words.append(Word(token, start, end))
    return words


def _is_unfinished(text: str, word: Word, following: int) -> bool:
    """Tells whether the subword that starts at the offset `following` continues a word."""
    only_a_space_marker = not text[word.start : word.end].strip()
    return only_a_space_marker or all(map(_is_in_spaced_word, text[word.end - 1 : following + 1]))


@cache
def _is_in_spaced_word(character: str) -> bool:
    """Tells whether a character can be part of a word in a script that has spaces between words."""
    spelled = is_telling(character) or unicodedata.category(character) == "Cf"
    return spelled and not unicodedata.name(character, "").startswith(_UNSPACED)


@dataclass(frozen=True)
class Decoder:
    """Turns the log probabilities of a batch's tokens into predictions."""

    scheme: TagScheme
    viterbi: Viterbi | None
    """Without it, each token takes its likeliest tag."""
    by_word: bool
    """If true, a whole word takes the tag of its first subword."""
    scored: bool
    """If true, each prediction gets a score."""

    def __call__(
        self, texts: Sequence[str], encodings: Sequence[Encoding], log_probs: Sequence[Floats]
    ) -> list[list[Prediction]]:
        offsets = [encoding.offsets for encoding in encodings]
        emissions = list(log_probs)
        if self.by_word:
            for index, (text, encoding) in enumerate(zip(texts, encodings, strict=True)):
                words = join_subwords(text, offsets[index], encoding.word_ids)
                offsets[index] = [(word.start, word.end) for word in words]
                emissions[index] = emissions[index][[word.token for word in words]]
        paths = self.viterbi(emissions) if self.viterbi else [one.argmax(1) for one in emissions]
        return list(map(self._spans, texts, offsets, emissions, paths))

    def _spans(self, text: str, offsets: Sequence[Range], emissions: Floats, path: Ints) -> list[Prediction]:
        """Returns the predictions on one path. A span's score is the mean probability of its tokens' tags."""
        chosen = np.exp(emissions[np.arange(len(path)), path]) if self.scored else None
        spans = []
        for first, last, label in self.scheme.runs(path):
            (start, _), (_, end) = offsets[first], offsets[last]
            score = None if chosen is None else float(chosen[first : last + 1].mean())
            spans.append(Prediction(start, end, label, score))
        return tidy(text, spans)


def tidy(text: str, spans: Iterable[Prediction]) -> list[Prediction]:
    """Trims whitespace, then drops each span that is empty or starts inside the one before it.

    Spans overlap only where a character is split over tokens with different tags.
    """
    trimmed = []
    for start, end, label, score in spans:
        surface = text[start:end].lstrip()
        if surface:
            start = end - len(surface)
            trimmed.append(Prediction(start, start + len(surface.rstrip()), label, score))
    kept: list[Prediction] = []
    for span in sorted(trimmed, key=lambda span: (span.start, -span.end, span.label)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return kept
