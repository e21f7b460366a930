"""SPY, whose rows are tokens with placeholders such as <NAME>. One value of each kind fills a document."""

import re
from collections.abc import Sequence
from random import Random
from typing import Any

from ...model import Range
from ..generate.packs import shipped_pack
from ..generate.patterns import Slot
from ..generate.writer import Writer
from ..readers.conll import TAG
from ..readers.records import Draft, Fields
from ..readers.tokens import marks_of
from ..readers.values import BadRow

_PLACEHOLDER = re.compile("<[A-Z_]+>")
_FULL_NAME = (("form", "full"), ("title", "no"))
_SLOTS = {
    "NAME": [Slot("PERSON", (), _FULL_NAME)],
    "EMAIL": [Slot("EMAIL", (), ())],
    "PHONE_NUM": [Slot("PHONE", (), ())],
    "ADDRESS": [Slot("ADDRESS", (), ())],
    "URL": [Slot("URL", (), ())],
    "USERNAME": [Slot("EMAIL", (), (("spelling", "initial,numbered"),))],
    "ID_NUM": [Slot(entity, (), ()) for entity in ("US_SSN", "PASSPORT", "BANK_ACCOUNT", "CREDIT_CARD")],
}


def value_for(label: str, seed: str) -> str:
    """Each document and label has its own random stream, so the cap and other rows change no value."""
    pack, rng = shipped_pack("en"), Random(f"{seed}/{label}")
    writer = Writer(pack, rng)
    value = writer.value(writer.pick(pack.forms_for(rng.choice(_SLOTS[label])))).text
    return value.partition("@")[0] if label == "USERNAME" else value


def draft_of(row: dict[str, Any], seed: str) -> Draft:
    fields = Fields(row)
    tokens, tags = fields.listed("tokens"), fields.listed("ent_tags", "labels")
    if len(tokens) != len(tags) or not all(isinstance(one, str) for one in (*tokens, *tags)):
        raise BadRow('"tokens" and "ent_tags" must be lists of strings, of the same length')
    if not all(map(TAG.fullmatch, tags)):
        raise BadRow("a tag is not one such as O or B-NAME")
    flags = fields.listed("trailing_whitespaces", "trailing_whitespace")
    notes = []
    if len(flags) != len(tokens):
        notes.append("with more or fewer whitespace flags than tokens, which were not used")
        flags = [not any(token != token.strip() for token in tokens)] * len(tokens)
    # The older release is already filled, and has its tags in "labels".
    text, ranges, faults = _written(tokens, tags, flags, seed if "ent_tags" in fields else None)
    return Draft(text, marks_of(tags, ranges), notes=[*notes, *faults])


def _written(
    tokens: Sequence[str], tags: Sequence[str], flags: Sequence[Any], seed: str | None
) -> tuple[str, list[Range], list[str]]:
    text, ranges = "", []
    faults: dict[str, None] = {}
    is_spaced = after_value = False

    def write(piece: str, is_value: bool = False) -> None:
        nonlocal text, is_spaced, after_value
        if not piece:
            return
        if is_spaced and not (text[-1:].isspace() or piece[0].isspace()):
            text += " "
        elif (after_value and piece[0].isalnum()) or (is_value and text[-1:].isalnum()):
            faults["with a placeholder glued to a word, from which a space now parts it"] = None
            text += " "
        text += piece
        is_spaced, after_value = False, is_value

    for token, tag, flag in zip(tokens, tags, flags, strict=True):
        placeholder = _PLACEHOLDER.search(token)
        if seed is not None and tag != "O":
            if not placeholder or tag[2:] not in _SLOTS:
                raise BadRow("a tagged token is no placeholder of a known kind")
            write(token[: placeholder.start()])
            write(value := value_for(tag[2:], seed), is_value=True)
            ranges.append((len(text) - len(value), len(text)))
            write(token[placeholder.end() :])
        else:
            if placeholder and placeholder[0][1:-1] in _SLOTS:
                faults["with a placeholder that has no tag, and was left as it is"] = None
            write(token)
            start = len(text) - len(token.lstrip())
            ranges.append((start, start + len(token.strip())))
        is_spaced = is_spaced or bool(flag)
    return text, ranges, list(faults)
