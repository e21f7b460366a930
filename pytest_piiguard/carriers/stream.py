"""Provides `takes = "stream"`, which sends the text in chunks, as a model's reply arrives.

A guard of streams can miss a value that is cut in two, and can mishandle what it still holds when the stream
ends. So the layout varies where the cuts fall, and some streams end early, right after a value.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import pairwise
from types import MappingProxyType
from typing import Any

from ..entities import REDACTED
from ..errors import DetectorError
from ..model import Document, Returned, Tags
from .base import Carrier, Shipment, pick, wrong_type

CHUNKS = ("1", "2", "4", "7", "16", "64", "words", "mid_word", "two", "with_empty")
"""These are the ways to cut a text. A number is the size of each chunk, in characters."""

AT = "at_"
"""This and an offset, such as "at_17", is the way with one cut there."""

_BEFORE_A_WORD = re.compile(r"(?<=\S)\s")
_WORD = re.compile(r"\S{2,}")
_CLOSING = " \t\r\n.,;:!?)\"'”»。，！？।؟"
_SIZE_BETWEEN_EMPTY = 5
_SENTENCE_END = re.compile(r"(?:\s[^\W\d_]+[.!?]|[。！？।؟])$")
_LONGEST_WORD = 40
_NO_PLACEHOLDER = 8
"""A reply that ends with so many characters of the text does not end with a placeholder."""


class Chunks:
    """Iterates over the chunks of a text, with `for` and `async for` alike."""

    def __init__(self, chunks: Iterable[str], takes_turns: bool = False) -> None:
        """With `takes_turns`, other tasks run before each chunk, so that several streams overlap."""
        self._chunks, self._takes_turns = iter(chunks), takes_turns

    def __iter__(self) -> "Chunks":
        return self

    def __next__(self) -> str:
        return next(self._chunks)

    def __aiter__(self) -> "Chunks":
        return self

    async def __anext__(self) -> str:
        if self._takes_turns:
            import asyncio

            await asyncio.sleep(0)
        for chunk in self._chunks:
            return chunk
        raise StopAsyncIteration


class StreamCarrier(Carrier):
    """Sends a text as an iterator of chunks, and joins the chunks that come back."""

    name = "stream"
    tag_names = ("cut", "place", "chunks", "ending")
    plainest = MappingProxyType({"chunks": "whole", "ending": "kept"})
    plainest_is = "as one chunk"
    has_routes = True

    def choose_layout(self, document: Document) -> Tags:
        id = document.id
        return {"chunks": pick(id, "chunks", CHUNKS), "ending": pick(id, "ending", ("kept", "kept", "early"))}

    def pack(self, document: Document, layout: Tags) -> Shipment:
        """Packs all of the text as one stream, whatever the layout says of its ending."""
        return Shipment(_chunks(document.text, layout), lambda result: Returned([joined(result)]))

    def exchange(self, document: Document, layout: Tags, send: Callable[[Any], Any]) -> Returned:
        """Takes a document through a guard, and joins the replies.

        What follows an early ending is sent as a stream of its own, unless it is only closing punctuation.
        """
        text, end = document.text, _end_of_stream(document, layout)
        returned, reply = Returned(), ""
        for part in (text[:end], text[end:]):
            if reply and not part.strip(_CLOSING):
                reply += part
                continue
            streamed = joined(send(_chunks(part, layout)))
            if _lost_its_ending(part, streamed):
                returned.fail("lost_ending")
            reply += streamed
        returned.texts.append(reply)
        return returned

    def streams(self) -> list[Tags]:
        return [self.plainest]

    def tagged(self, document: Document) -> Document:
        """Returns the document with its layout among its tags, and with more tags on each value.

        Those say whether a cut falls inside the value, and whether a stream ends with it.
        """
        layout, text = self.layout(document), document.text
        end = _end_of_stream(document, layout)
        cuts = _cuts(text[:end], layout["chunks"])
        cuts += [end + at for at in _cuts(text[end:], layout["chunks"])]
        spans = []
        for span in document.spans:
            following = bisect_right(cuts, span.start)
            is_cut = following < len(cuts) and cuts[following] < span.end
            tags = {**span.tags, "cut": "inside_value" if is_cut else "outside_value"}
            if span.end in (end, len(text)):
                tags["place"] = "end_of_stream"
            spans.append(span._replace(tags=tags))
        return document._replace(spans=tuple(spans), tags={**document.tags, **layout})


def _end_of_stream(document: Document, layout: Tags) -> int:
    """Returns the offset at which a document's first stream ends.

    An early ending makes a value the very last thing in a stream. It falls after a gold value that closes a
    clause, so that no value is parted from its context. A text that has no such value, or no labels, ends
    before its closing punctuation.
    """
    text = document.text
    if layout["ending"] == "kept":
        return len(text)
    # Pinned text has what was masked before as its spans, and must travel as it did before it had any.
    values = [span for span in document.spans if span.entity != REDACTED]
    ends = [span.end for span in values if text[span.end : span.end + 1] in _CLOSING.lstrip(" ")]
    end = pick(document.id, "value", ends) if ends else len(text.rstrip(_CLOSING))
    is_inside_a_mark = any(low < end < high for low, high, _, _ in (*values, *document.negatives))
    return len(text) if is_inside_a_mark or not end else end


def _lost_its_ending(text: str, reply: str) -> bool:
    """Tells whether a reply stops before the end of the text's last sentence.

    That happens when a guard never sends what it held back. A deleted value would have left the full stop.
    """
    ending = _SENTENCE_END.search(text.rstrip()[-_LONGEST_WORD:])
    last = reply.rstrip()[-_NO_PLACEHOLDER:]
    return ending is not None and not last.endswith(ending[0][-1]) and last in text


def _chunks(text: str, layout: Tags) -> Chunks:
    return Chunks(cut(text, layout["chunks"]))


def cut(text: str, chunks: str) -> list[str]:
    """Cuts a text in one of the ways of the tag `chunks`: `cut("abcde", "2")` is `['ab', 'cd', 'e']`."""
    edges = [0, *_cuts(text, chunks), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def _cuts(text: str, chunks: str) -> list[int]:
    """Returns the offsets at which one chunk ends and the next begins. A repeat makes an empty chunk."""
    if chunks.isdigit():
        return list(range(int(chunks), len(text), int(chunks)))
    if chunks.startswith(AT):
        return [min(int(chunks.removeprefix(AT)), len(text))]
    if chunks == "words":
        return [space.start() for space in _BEFORE_A_WORD.finditer(text)]
    if chunks == "mid_word":
        return [_middle(word) for word in _WORD.finditer(text)]
    if chunks == "two":  # the longest word is most often a value
        longest = max(_WORD.finditer(text), key=lambda word: len(word[0]), default=None)
        return [_middle(longest)] if longest else []
    if chunks == "with_empty":
        return sorted(2 * list(range(0, len(text), _SIZE_BETWEEN_EMPTY)))
    return []


def _middle(word: re.Match[str]) -> int:
    return (word.start() + word.end()) // 2


def joined(result: Any) -> str:
    """Joins the chunks that a guard returned, and raises unless they are strings."""
    if isinstance(result, bytes) or not isinstance(result, Iterable):
        raise wrong_type(result, "an iterator of strings")
    chunks = list(result)
    for kind in set(map(type, chunks)):
        if not issubclass(kind, str):
            raise DetectorError(f"it yielded a {kind.__name__}, not a string")
    return "".join(chunks)
