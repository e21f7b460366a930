"""Technical text that looks like PII and is none, from the pack in `fixtures/common/stress`."""

from functools import cache
from random import Random

from ...shipped import PACKS
from ..pack_parts import Entry, Pack
from ..packs import load_pack
from ..writer import Writer
from .cutting import sentences_of
from .excerpt import Piece, Pieces
from .material import Draw, Ring, joined


@cache
def technical_pack() -> Pack:
    return load_pack(PACKS / "common" / "stress")


def lookalikes(topic: str, draw: Draw) -> Pieces:
    """A sentence of the language, then every line of the topic."""
    opening = draw.material.sentences.pick(draw.key)
    lines: list[Pieces] = [(Piece(opening),)] if opening else []
    for entry in technical_pack().topics[topic].sentences:
        lines += sentences_of(_written(entry, draw.key).document())
    return joined(lines)


def drawn_from(list_name: str, draw: Draw) -> str:
    entries = Ring({repr(entry.pattern): entry for entry in technical_pack().lists[list_name]})
    return _written(next(entries.walk(draw.key)), draw.key).text


def _written(entry: Entry, key: str) -> Writer:
    writer = Writer(technical_pack(), Random(f"{key}/{entry.pattern}"))
    writer.write(entry)
    return writer
