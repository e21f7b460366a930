"""Turns logits into spans of the text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from tokenizers import Encoding

from ...model import Prediction
from .tags import Floats, Ints, Scheme
from .viterbi import Viterbi
from .words import join_subwords

Places = Callable[[int], Any]
"""From the index of a token or a word to its start and end in the text."""


@dataclass(frozen=True)
class Decoder:
    scheme: Scheme
    viterbi: Viterbi | None
    """Without it, each token takes its likeliest tag."""
    by_word: bool
    scored: bool

    def __call__(
        self, texts: Sequence[str], encodings: Sequence[Encoding], log_probs: Sequence[Floats]
    ) -> list[list[Prediction]]:
        emissions = list(log_probs)
        # Most tokens lie in no span, so their offsets are never looked up.
        places: list[Places] = [encoding.token_to_chars for encoding in encodings]
        if self.by_word:
            for index, (text, encoding) in enumerate(zip(texts, encodings, strict=True)):
                words = join_subwords(text, encoding.offsets, encoding.word_ids)
                places[index] = [(word.start, word.end) for word in words].__getitem__
                emissions[index] = emissions[index][[word.token for word in words]]
        paths = self.viterbi(emissions) if self.viterbi else [one.argmax(1) for one in emissions]
        return list(map(self._spans, texts, places, emissions, paths))

    def _spans(self, text: str, places: Places, emissions: Floats, path: Ints) -> list[Prediction]:
        """A span's score is the mean probability of its tokens' tags."""
        chosen = np.exp(emissions[np.arange(len(path)), path]) if self.scored else None
        spans = []
        for first, last, label in self.scheme.runs(path):
            (start, _), (_, end) = places(first), places(last)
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
