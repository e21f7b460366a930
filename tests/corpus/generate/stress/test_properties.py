"""Offsets stay on their values, whatever is cut and however transformations are composed."""

import html
import json
import unicodedata
from functools import cache
from urllib.parse import unquote

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_piiguard.corpus.generate.stress.generation import assemble, stress
from pytest_piiguard.corpus.generate.stress.material import Draw, Material, excerpts_of, sentences_of
from pytest_piiguard.corpus.generate.stress.surroundings import NEIGHBOURS, OFFSETS, then_word
from pytest_piiguard.corpus.generate.stress.values import CONTAINERS, SPELLINGS
from pytest_piiguard.model import Document, Negative, Span
from pytest_piiguard.text.folding import compact, unaccented

from .support import core, values

STEPS = {
    **{name: step for name, step in SPELLINGS.items() if name != "middle_initial"},
    **CONTAINERS,
    **{f"{name} {member}": step for name, members in NEIGHBOURS.items() for member, step in members.items()},
    **{name: step for name, step in OFFSETS.items() if "_word" not in name and name != "inside_value"},
    "word": then_word(4, "upper"),
}
"""All but those that add to a name or go on with a part of it."""


@cache
def material(language):
    return Material(core(language))


def essence(text):
    """What no spelling changes."""
    return compact(unaccented(unicodedata.normalize("NFKC", text).lower()))


def readings(text, depth):
    """The text with up to `depth` layers of escapes undone."""
    found = {text}
    for _ in range(depth):
        for one in list(found):
            found |= {unquote(one), html.unescape(one)}
            if "\\" in one:
                found.add(one.replace("\\|", "|"))
                try:
                    found.add(json.loads(f'"{one}"', strict=False))
                except ValueError:
                    continue
    return found


@settings(max_examples=1500)
@given(
    language=st.sampled_from(["pl", "zh", "bn", "fa"]),
    names=st.lists(st.sampled_from(sorted(STEPS)), min_size=1, max_size=5),
    key=st.integers().map(str),
)
def test_a_span_holds_its_whole_value_after_any_composition(language, names, key):
    draw = Draw(material(language), key)
    rings = list(draw.material.excerpts.values())
    excerpt = original = rings[draw.number(len(rings))].pick(key)
    for name in names:
        excerpt = STEPS[name](excerpt, draw) or excerpt
    document = assemble("id", language, excerpt.pieces, {})

    start = sum(len(piece.text) for piece in excerpt.before)
    (span,) = [span for span in document.spans if span.start == start]
    assert span.entity == original.value.entity
    assert essence(original.value.text) in map(essence, readings(document.text[start : span.end], len(names)))
    marks = sorted(mark[:2] for mark in document.spans + document.negatives)
    edges = [edge for mark in marks for edge in mark]
    assert edges == sorted(edges)
    assert all(low < high <= len(document.text) for low, high in marks)


@st.composite
def labelled(draw):
    """A document whose values and negatives are made of characters that its clean text never has."""
    clean = st.text("abc АБ字 .!?。:\n\r\t'-é\u0301😀", max_size=130)
    text, spans, negatives = draw(clean), [], []
    for number in range(draw(st.integers(1, 5))):
        value = f"Q{number}{draw(st.text('XY. 7', max_size=120))}Z"
        if draw(st.booleans()):
            spans.append(Span(len(text), len(text) + len(value), "CODE", {"context": "cue"}))
        else:
            negatives.append(Negative(len(text), len(text) + len(value), "other"))
        text += value + draw(clean)
    return Document("id", "xx", text, tuple(spans), tuple(negatives))


@given(labelled())
def test_cutting_keeps_every_value_whole_and_labelled(document):
    marks = {document.text[one.start : one.end]: one for one in document.spans + document.negatives}
    excerpts = [excerpt for sentence in sentences_of(document) for excerpt in excerpts_of(sentence)]
    assert [one.value.text for one in excerpts] == [value for _, value, _, _ in values([document])]
    for excerpt in excerpts:
        assert "".join(piece.text for piece in excerpt.pieces) in document.text
        for piece in excerpt.pieces:
            if piece.is_clean:
                assert not set(piece.text) & set("QXYZ7")
            else:
                assert marks[piece.text][2] == (piece.entity or piece.kind)


@settings(max_examples=15)
@given(labelled())
def test_no_part_of_a_value_is_left_unlabelled_in_any_document(document):
    for one in stress([document]):
        text = list(one.text)
        for start, end, *_ in one.spans + one.negatives:
            text[start:end] = " " * (end - start)
        assert not any(f"{letter}{number}" in "".join(text) for letter in "Qq" for number in range(5)), one
