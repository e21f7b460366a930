"""Long texts: values throughout, across the offsets where chunks tend to end, and at the very end."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import NamedTuple

from .excerpt import Excerpt, Piece, Pieces, text_of
from .material import Draw
from .neighbours import at_end


class Length(NamedTuple):
    characters: int
    """After this many comes one more value of every entity."""
    chunk: int
    """Until then, a value lies across every multiple of this."""
    line_break: str


LENGTHS: Mapping[str, Length] = {
    "long_line": Length(6_000, 512, " "),
    "long_text": Length(30_000, 1_000, "\n"),
}

_DEPTHS = (0, 500, 1_000, 2_000, 4_000, 8_000, 16_000, 30_000)


def long_text(length: Length, draw: Draw) -> Pieces:
    entities = list(draw.material.excerpts)
    first = draw.number(len(entities))
    entities = entities[first:] + entities[:first]
    ring = draw.material.sentences if draw.material.sentences.members else draw.material.vocabulary
    filler = cycle(list(ring.walk(draw.key)) or ["-"])
    pieces: list[Piece] = []
    for edge, entity in zip(range(length.chunk, length.characters, length.chunk), cycle(entities)):
        excerpt = _excerpt(draw, entity, str(edge)).tagged(position="chunk_edge")
        room = edge - len(text_of((*pieces, *excerpt.before))) - len(excerpt.value.text) // 2
        if room >= 0:
            pieces += (Piece(_filled(room, filler)), *excerpt.pieces, Piece("\n"))
    pieces.append(Piece(_filled(max(length.characters - len(text_of(pieces)), 0), filler)))
    for entity in entities[1:]:
        pieces += (*_excerpt(draw, entity, "tail").pieces, Piece("\n"))
    pieces += at_end(_excerpt(draw, entities[0], "tail"), draw).tagged(position="very_end").pieces
    return tuple(_finished(pieces, length.line_break))


def _excerpt(draw: Draw, entity: str, name: str) -> Excerpt:
    return next(draw.material.excerpts[entity].walk(f"{draw.key}/{name}"))


def _filled(room: int, filler: Iterator[str]) -> str:
    """Exactly that many characters: whole sentences, then a rule of dashes."""
    text = ""
    while len(text) + len(sentence := next(filler)) < room:
        text += sentence + " "
    return (text + "-" * room)[: room - 1] + " " if room else ""


def _finished(pieces: list[Piece], line_break: str) -> Iterator[Piece]:
    offset = 0
    for piece in pieces:
        if piece.entity:
            yield piece.tagged(length="long", past=str(max(depth for depth in _DEPTHS if depth <= offset)))
        else:
            yield piece._replace(text=piece.text.replace("\n", line_break))
        offset += len(piece.text)
