"""Cuts a text into windows, so that GLiNER reads all of it.

By itself, the library drops what lies past its limit of words or its limit of subwords.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...errors import DetectorError

_MARGIN = 16
"""Both windows read this many words on each side of a cut, which is more than the 12 of the longest span."""
_LEAST_ROOM = 32


class TextWindow(NamedTuple):
    """Holds a range of the text that the model reads at once, and the part that this window answers for."""

    start: int
    end: int
    own_start: int
    own_end: int
    """A span that does not reach into its own part is left to the neighbour, which sees its context."""


class _WordRange(NamedTuple):
    """Holds the range of a word, or of a part of a very long one. Windows are cut between these."""

    start: int
    end: int


class Windows:
    """Cuts texts into windows that fit one model, with room left for its prompts."""

    def __init__(self, model: Any, prompts: Sequence[str]) -> None:
        self._processor, self._prompts = model.data_processor, list(prompts)
        self._is_unread = lru_cache(1 << 16)(self._has_no_subword)
        self._words = model.config.max_len
        self._subwords = self._processor.transformer_tokenizer.model_max_length
        positions = getattr(model.config.encoder_config, "max_position_embeddings", None)
        if positions and positions < self._subwords:  # the tokenizer declares no limit of its own
            self._subwords = positions - 2  # RoBERTa's positions start at 2
        self._room = self._subwords - self._count_subwords(["a"])
        if self._room < _LEAST_ROOM:
            raise DetectorError(
                f"the label prompts leave too few of the model's {self._subwords} subwords for the text; "
                "set fewer or shorter labels"
            )

    def __call__(self, text: str) -> Iterator[TextWindow]:
        """Yields the windows of a text. Their own parts cover it with no gap."""
        if self._fits(text):
            yield TextWindow(0, len(text), 0, len(text))
            return
        words: list[_WordRange] = []
        for _, start, end in self._split(text):
            words += self._word_ranges(text, start, end)
        first = owned = 0
        while (last := self._window_end(text, words, first)) < len(words):
            margin = min(_MARGIN, (last - first) // 4)
            middle = words[last - margin].start
            yield TextWindow(words[first].start, words[last - 1].end, owned, middle)
            first, owned = last - 2 * margin, middle
        yield TextWindow(words[first].start, words[-1].end, owned, len(text))

    def without_unread_words(self, text: str) -> str:
        """Returns the text with spaces for the words that make no subword, such as a zero-width joiner.

        The library does not count them, so every later span would come back one word too early.
        """
        characters = list(text)
        for word, start, end in self._split(text):
            if not (word.isascii() and word.isprintable()) and self._is_unread(word):
                characters[start:end] = " " * (end - start)
        return "".join(characters)

    def _has_no_subword(self, word: str) -> bool:
        tokenizer = self._processor.transformer_tokenizer
        return not tokenizer(
            [word], is_split_into_words=True, add_special_tokens=False, verbose=False
        ).input_ids

    def _window_end(self, text: str, words: list[_WordRange], first: int) -> int:
        """Returns the index just past the longest window that starts at the word `first`."""
        ends = range(first + 2, min(first + self._words, len(words)) + 1)
        too_long = bisect_left(
            ends, True, key=lambda end: not self._fits(text[words[first].start : words[end - 1].end])
        )
        return first + 1 + too_long

    def _word_ranges(self, text: str, start: int, end: int) -> Iterator[_WordRange]:
        """Yields a word, or parts of one that would fill a window, such as a key or a sentence of Chinese."""
        most = self._room // 4
        short = (end - start) * 4 <= most  # a character has at most four bytes
        if short or self._count_subwords([text[start:end]]) - (self._subwords - self._room) <= most:
            yield _WordRange(start, end)
        else:
            yield from self._word_ranges(text, start, (start + end) // 2)
            yield from self._word_ranges(text, (start + end) // 2, end)

    def _split(self, text: str) -> list[tuple[str, int, int]]:
        """Returns the words of a text as the model splits it, each with its start and end."""
        return list(self._processor.words_splitter(text))

    def _fits(self, text: str) -> bool:
        """Tells whether a text is within both of the model's limits."""
        words = [word for word, _, _ in self._split(text)]
        return not words or (len(words) <= self._words and self._count_subwords(words) <= self._subwords)

    def _count_subwords(self, words: list[str]) -> int:
        """Counts the subwords of an input, with the prompts unless those have an encoder of their own."""
        if not getattr(self._processor, "labels_tokenizer", None):
            words = self._processor.prepare_inputs([words], self._prompts)[0][0]
        return len(
            self._processor.transformer_tokenizer(words, is_split_into_words=True, verbose=False).input_ids
        )
