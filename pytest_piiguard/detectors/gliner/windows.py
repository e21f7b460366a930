"""Cuts a text so that GLiNER reads all of it. It drops what lies past a word limit or a subword limit."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...errors import DetectorError

_MARGIN = 16
"""Words on each side of a cut that both windows read: more than the 12 of the longest span."""
_LEAST_ROOM = 32


class Window(NamedTuple):
    start: int
    end: int
    own_start: int
    own_end: int
    """A span that does not reach into its own part is left to the neighbour, which sees its context."""


class _Unit(NamedTuple):
    start: int
    end: int


class Windows:
    def __init__(self, model: Any, prompts: Sequence[str]) -> None:
        self._processor, self._prompts = model.data_processor, list(prompts)
        self._is_unread = lru_cache(1 << 16)(self._has_no_subword)
        self._words = model.config.max_len
        self._subwords = self._processor.transformer_tokenizer.model_max_length
        positions = getattr(model.config.encoder_config, "max_position_embeddings", None)
        if positions and positions < self._subwords:  # the tokenizer declares no limit of its own
            self._subwords = positions - 2  # RoBERTa's positions start at 2
        self._room = self._subwords - self._count(["a"])
        if self._room < _LEAST_ROOM:
            raise DetectorError(
                f"the label prompts leave too few of the model's {self._subwords} subwords for the text; "
                "set fewer or shorter labels"
            )

    def __call__(self, text: str) -> Iterator[Window]:
        if self._fits(text):
            yield Window(0, len(text), 0, len(text))
            return
        units: list[_Unit] = []
        for _, start, end in self._split(text):
            units += self._units(text, start, end)
        first = owned = 0
        while (last := self._last(text, units, first)) < len(units):
            margin = min(_MARGIN, (last - first) // 4)
            middle = units[last - margin].start
            yield Window(units[first].start, units[last - 1].end, owned, middle)
            first, owned = last - 2 * margin, middle
        yield Window(units[first].start, units[-1].end, owned, len(text))

    def without_unread_words(self, text: str) -> str:
        """Spaces for the words that make no subword, such as a zero-width joiner.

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

    def _last(self, text: str, units: list[_Unit], first: int) -> int:
        """The end of the longest window that starts at this unit."""
        ends = range(first + 2, min(first + self._words, len(units)) + 1)
        too_long = bisect_left(
            ends, True, key=lambda end: not self._fits(text[units[first].start : units[end - 1].end])
        )
        return first + 1 + too_long

    def _units(self, text: str, start: int, end: int) -> Iterator[_Unit]:
        """A word, or parts of one that would fill a window: a key, or a sentence of Chinese."""
        most = self._room // 4
        short = (end - start) * 4 <= most  # a character has at most four bytes
        if short or self._count([text[start:end]]) - (self._subwords - self._room) <= most:
            yield _Unit(start, end)
        else:
            yield from self._units(text, start, (start + end) // 2)
            yield from self._units(text, (start + end) // 2, end)

    def _split(self, text: str) -> list[tuple[str, int, int]]:
        return list(self._processor.words_splitter(text))

    def _fits(self, text: str) -> bool:
        words = [word for word, _, _ in self._split(text)]
        return not words or (len(words) <= self._words and self._count(words) <= self._subwords)

    def _count(self, words: list[str]) -> int:
        """Subwords, with the prompts, unless the model reads those with an encoder of their own."""
        if not getattr(self._processor, "labels_tokenizer", None):
            words = self._processor.prepare_inputs([words], self._prompts)[0][0]
        return len(
            self._processor.transformer_tokenizer(words, is_split_into_words=True, verbose=False).input_ids
        )
