"""Makes the stress documents of one language.

`stress_cases` lists the cases that every entity goes through. A *round* makes one document for each entity
and case, and adds those with rare forms, the long texts and the lookalikes. `assemble` turns the pieces of
each into a document, and reads off its text the tags that describe a value's surroundings.

A document's draws depend on the seed, the language, its entity, its case and its round, and on nothing else.
So a new transformation, or a larger size, adds documents and changes none.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice, takewhile
from typing import NamedTuple

from ....model import Document, Negative, Span, Tags
from ....text.characters import is_letter, is_punctuation, is_unspaced, name_of
from ..documents import DEFAULT_SEED, generate
from ..packs import Pack
from .material import (
    LONGEST_WORD,
    Draw,
    Material,
    Pieces,
    Recipe,
    Step,
    TextPiece,
    ValueExcerpt,
    apply_recipe,
    digest,
    join_lines,
    text_of,
)
from .surroundings import (
    LENGTHS,
    LETTER_CASES,
    NEIGHBOURS,
    OFFSETS,
    PUNCTUATION,
    beside,
    between,
    long_text,
    lookalikes,
    technical_pack,
    then_word,
)
from .values import CONTAINERS, SPELLINGS, RareFormSentences, is_number, numerals_of, rare_forms

_CANDIDATES = 7
"""Of this many excerpts that a recipe applies to, the best is taken."""
_MOST_TRIED = 1_000
"""A recipe is tried on at most this many ordinary excerpts."""

GROUPINGS = ("plain", "grouped", "dashed")
CROSSED_SPELLINGS = (*GROUPINGS, "lower_case", "upper_case")
CROSSED_NEIGHBOURS: Mapping[str, Step] = {
    "word": then_word(4, "lower"),
    "number": NEIGHBOURS["digits"]["2"],
    "unspaced_letter": NEIGHBOURS["letters"]["hiragana"],
    "punctuation": between("."),
    "value": NEIGHBOURS["same_entity"]["space"],
    "end": NEIGHBOURS["end"]["end"],
}
"""This has one neighbour of each class, by the class. Each is tried with each of CROSSED_SPELLINGS."""

_NEARBY_CHARACTERS = 40


def stress_pack(pack: Pack, seed: int = DEFAULT_SEED, size: int | None = None) -> list[Document]:
    """Returns the stress documents for the documents that a pack generates, with the pack's rare forms."""
    return stress(generate(pack, seed), seed, size, pack)


def stress(
    documents: Sequence[Document], seed: int = DEFAULT_SEED, size: int | None = None, pack: Pack | None = None
) -> list[Document]:
    """Returns stress documents, sorted by id, that are made from documents of one language.

    Without a size it makes one whole round, and with one as many rounds as that takes. The pack gives the
    rare forms. No value of the dev split is used.
    """
    dev = [one for one in documents if one.tags.get("split") == "dev"]
    withheld = {one.text[span.start : span.end] for one in dev for span in one.spans}
    material = Material([one for one in documents if one.tags.get("split") != "dev"], withheld)
    maker = _StressMaker(documents[0].language, seed, material, pack)
    rounds = map(maker.round, count(1) if size else [1])
    shuffled = (one for made in rounds for one in sorted(made, key=lambda one: digest(one.id)))
    return sorted(islice(shuffled, size), key=lambda one: one.id)


class StressCase(NamedTuple):
    """Describes one document that is made for each entity, with a line for each recipe that applies."""

    family: str
    name: str
    recipes: Sequence[Recipe]


def stress_cases(own_marks: Sequence[str]) -> Iterator[StressCase]:
    """Yields the cases that every entity goes through. `own_marks` is the language's own punctuation."""
    for family, steps in (("spelling", SPELLINGS), ("container", CONTAINERS), ("offset", OFFSETS)):
        yield from (StressCase(family, name, [[step]]) for name, step in steps.items())
    for name, members in NEIGHBOURS.items():
        yield StressCase("neighbour", name, [[step] for step in members.values()])
    for mark in own_marks:
        if mark not in "".join(PUNCTUATION.values()):
            yield StressCase("neighbour", f"between_{name_of(mark)}", [[between(mark)]])
    # A Latin square: each length meets each letter case and each grouping, and those meet each other.
    for length in range(1, LONGEST_WORD + 1):
        recipes = [
            [
                _if_number(SPELLINGS[GROUPINGS[(length + turn) % len(GROUPINGS)]]),
                then_word(length, letter_case),
            ]
            for turn, letter_case in enumerate(LETTER_CASES)
        ]
        yield StressCase("neighbour", f"word_of_{length}", recipes)
    for name in CROSSED_SPELLINGS:
        recipes = [[SPELLINGS[name], neighbour] for neighbour in CROSSED_NEIGHBOURS.values()]
        yield StressCase("neighbour", f"{name}_with_neighbours", recipes)


def _if_number(step: Step) -> Step:
    """Returns a step that applies `step` to a number, and leaves any other value as it is."""

    def optional(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        return step(excerpt, draw) if is_number(excerpt.value) else excerpt

    return optional


class _StressMaker:
    """Makes the rounds of one language's stress documents."""

    def __init__(self, language: str, seed: int, material: Material, pack: Pack | None) -> None:
        self._language, self._seed, self._material, self._pack = language, seed, material, pack
        self._cases = list(stress_cases(material.marks))

    def round(self, number: int) -> Iterator[Document]:
        """Yields the documents of one round. A case that does not apply to an entity gives none."""
        for name, family, pieces in self._contents(f"{self._seed}/{self._language}/{number}"):
            if pieces:
                id = f"{self._language}-{name}-{number}"
                yield assemble(id, self._language, pieces, {"family": family, "split": "test"})

    def _contents(self, key: str) -> Iterator[tuple[str, str, Pieces]]:
        """Yields the name, the family and the pieces of each document of the round that `key` names."""

        def draw(name: str) -> Draw:
            return Draw(self._material, f"{key}/{name}")

        rare: dict[str, list[ValueExcerpt]] = {}
        if self._pack:
            sentences = RareFormSentences(self._pack)
            for entity in self._material.excerpts:
                for form_name, form in rare_forms(self._pack, entity).items():
                    name = f"{entity}-{form_name}"
                    excerpts = sentences.holding(entity, form, draw(name))
                    rare.setdefault(entity, []).extend(excerpts)
                    yield name, "range", _rare_lines(excerpts, draw(name))
        for entity in self._material.excerpts:
            for case in self._cases:
                name = f"{entity}-{case.name}"
                yield name, case.family, _lines(case, entity, rare.get(entity, []), draw(name))
        for name, length in LENGTHS.items() if self._material.excerpts else ():
            yield name, "length", long_text(length, draw(name))
        for name in technical_pack().topics:
            yield name, "lookalike", lookalikes(name, draw(name))


def _lines(case: StressCase, entity: str, rare: Sequence[ValueExcerpt], draw: Draw) -> Pieces:
    """Returns the lines of one case for one entity.

    A rare value serves where no ordinary one can: an English name with a diacritic to lose, say.
    """
    lines = []
    for number, recipe in enumerate(case.recipes):
        own = draw._replace(key=f"{draw.key}/{number}")
        ordinary = islice(draw.material.excerpts[entity].walk(own.key), _MOST_TRIED)
        # An odd spelling is plainly personal only where its sentence says what it is.
        wants_cue = case.family == "spelling"
        if excerpt := _best(recipe, ordinary, own, wants_cue) or _best(recipe, rare, own, wants_cue):
            lines.append(excerpt.pieces)
    return join_lines(lines)


def _rare_lines(excerpts: Sequence[ValueExcerpt], draw: Draw) -> Pieces:
    """Returns two lines with a rare form, in the second beside an ordinary value, which it must not hide."""
    partner = beside("EMAIL" if excerpts[0].value.entity == "PHONE" else "PHONE", ", ")
    first, second = _best([], excerpts[::2], draw, True), _best([partner], excerpts[1::2], draw, False)
    return join_lines([excerpt.pieces for excerpt in (first, second) if excerpt])


def _best(
    recipe: Recipe, excerpts: Iterable[ValueExcerpt], draw: Draw, wants_cue: bool
) -> ValueExcerpt | None:
    """Applies a recipe to the best of the first excerpts that it fits, or returns None if it fits none.

    The best is the shortest that has words around its value and has lost no cue.
    """

    def cost(excerpt: ValueExcerpt) -> tuple[bool, bool, bool, int]:
        context, around = excerpt.value.tags.get("context"), text_of(excerpt.before + excerpt.after)
        return wants_cue and context != "cue", not any(map(str.isalpha, around)), not context, len(around)

    applicable = (excerpt for excerpt in excerpts if apply_recipe(recipe, excerpt, draw))
    best = min(islice(applicable, _CANDIDATES), key=cost, default=None)
    return best and apply_recipe(recipe, best, draw)


class _PlacedValue(NamedTuple):
    start: int
    end: int
    piece: TextPiece


def assemble(id: str, language: str, pieces: Pieces, tags: Tags) -> Document:
    """Joins pieces into a document, and tags each value with its spelling and with what stands next to it."""
    text = text_of(pieces)
    values, negatives = [], []
    end = 0
    for piece in pieces:
        start, end = end, end + len(piece.text)
        if piece.entity:
            values.append(_PlacedValue(start, end, piece))
        elif piece.kind:
            negatives.append(Negative(start, end, piece.kind, piece.tags))
    spans = []
    for index, (start, end, piece) in enumerate(values):
        gap_before = start - values[index - 1].end if index else _NEARBY_CHARACTERS
        gap_after = values[index + 1].start - end if index + 1 < len(values) else _NEARBY_CHARACTERS
        seen = {
            **_spelling_tags(piece),
            **_side_tags("before", text[max(start - _NEARBY_CHARACTERS, 0) : start][::-1], gap_before),
            **_side_tags("after", text[end : end + _NEARBY_CHARACTERS], gap_after),
        }
        spans.append(Span(start, end, piece.entity, piece.tagged(**seen).tags))
    return Document(id, language, text, tuple(spans), tuple(negatives), tags)


def _spelling_tags(value: TextPiece) -> dict[str, str]:
    """Returns the tags that say with which digits and separators a value is written.

    Packs have many names for a number's spelling. Here the separators decide, and a pack's own name becomes
    the tag `style`.
    """
    tags = {}
    if digit := re.search(r"(?![0-9])\d", value.text):
        tags["numerals"] = numerals_of(digit[0])
    if is_number(value) and value.tags.get("unusual") != "escaped":
        text = unicodedata.normalize("NFKC", value.text)
        separators = {"grouped": " ", "dashed": "[-\u2010-\u2015]", "dotted": r"\.", "slash": "/"}
        tags["spelling"] = next((name for name, one in separators.items() if re.search(one, text)), "plain")
        if (style := value.tags.get("spelling", "")) != tags["spelling"]:
            tags["style"] = style
    return tags


def _side_tags(side: str, outward: str, gap: int) -> dict[str, str]:
    """Returns the tags that say what stands on one side of a value, "before" or "after".

    `outward` is the text as read away from the value, and `gap` the distance to the next value.
    """
    if not outward:
        return {side: "start" if side == "before" else "end"}
    nearest = outward[0]
    if nearest in "\r\n":
        return {side: "line_break"}
    if gap <= 1:
        return {side: "value"}
    if nearest == " ":
        if word := "".join(takewhile(is_letter, outward[1:])):
            return {side: "word", **(_word_tags(word) if side == "after" else {})}
        return {side: "number" if outward[1:2].isdigit() else "space"}
    if is_letter(nearest):
        return {side: "unspaced_letter" if is_unspaced(nearest) else "letter"}
    if nearest.isdigit():
        return {side: "digit"}
    kind = "punctuation" if is_punctuation(nearest) else "space" if nearest.isspace() else "symbol"
    return {side: kind, f"{side}_mark": "tab" if nearest == "\t" else name_of(nearest)}


def _word_tags(word: str) -> dict[str, str]:
    """Returns the tags for the length and the letter case of the word after a value."""
    tags = {"after_length": str(len(word))}
    if word[0].isupper() or word.isupper():
        tags["after_case"] = "upper" if word.isupper() else "capital"
    else:
        tags["after_case"] = "lower" if word.islower() else ""
    return tags
