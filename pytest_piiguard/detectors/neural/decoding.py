"""Turns logits into spans of the text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Encoding

from ...model import Prediction, Range
from .tags import Floats, Ints, Scheme
from .viterbi import Viterbi
from .words import join_subwords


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
        """A span's score is the mean probability of its tokens' tags."""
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
