"""Makes the stress documents of one language.

A document's draws depend on the seed, the language, its entity, its case and its round, and on nothing else.
So a new transformation, or a larger size, adds documents and changes none.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

from ....model import Document
from ..documents import DEFAULT_SEED, generate
from ..pack_parts import Pack
from .assembly import assemble
from .crossing import Case, cases
from .excerpt import Excerpt, Pieces, text_of
from .length import LENGTHS, long_text
from .lookalikes import lookalikes, technical_pack
from .material import Draw, Material, Recipe, apply, digest, joined
from .neighbours import beside
from .ranges import Sentences, rare_forms

_CANDIDATES = 7
"""Of this many excerpts that a recipe applies to, the best is taken."""
_SEARCH = 1_000


def stress_pack(pack: Pack, seed: int = DEFAULT_SEED, size: int | None = None) -> list[Document]:
    return stress(generate(pack, seed), seed, size, pack)


def stress(
    documents: Sequence[Document], seed: int = DEFAULT_SEED, size: int | None = None, pack: Pack | None = None
) -> list[Document]:
    """From documents of one language, sorted by id. Without a size: the whole crossing, once.

    The pack gives the rare forms. No value of the dev split is used.
    """
    dev = [one for one in documents if one.tags.get("split") == "dev"]
    withheld = {one.text[span.start : span.end] for one in dev for span in one.spans}
    material = Material([one for one in documents if one.tags.get("split") != "dev"], withheld)
    maker = _Maker(documents[0].language, seed, material, pack)
    rounds = map(maker.round, count(1) if size else [1])
    shuffled = (one for made in rounds for one in sorted(made, key=lambda one: digest(one.id)))
    return sorted(islice(shuffled, size), key=lambda one: one.id)


class _Maker:
    def __init__(self, language: str, seed: int, material: Material, pack: Pack | None) -> None:
        self._language, self._seed, self._material, self._pack = language, seed, material, pack
        self._cases = list(cases(material.marks))

    def round(self, number: int) -> Iterator[Document]:
        for name, family, pieces in self._contents(f"{self._seed}/{self._language}/{number}"):
            if pieces:
                id = f"{self._language}-{name}-{number}"
                yield assemble(id, self._language, pieces, {"family": family, "split": "test"})

    def _contents(self, key: str) -> Iterator[tuple[str, str, Pieces]]:
        def draw(name: str) -> Draw:
            return Draw(self._material, f"{key}/{name}")

        rare: dict[str, list[Excerpt]] = {}
        if self._pack:
            sentences = Sentences(self._pack)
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


def _lines(case: Case, entity: str, rare: Sequence[Excerpt], draw: Draw) -> Pieces:
    """A rare value serves where no ordinary one can: an English name with a diacritic to lose, say."""
    lines = []
    for number, recipe in enumerate(case.recipes):
        own = draw._replace(key=f"{draw.key}/{number}")
        ordinary = islice(draw.material.excerpts[entity].walk(own.key), _SEARCH)
        # An odd spelling is plainly personal only where its sentence says what it is.
        wants_cue = case.family == "spelling"
        if excerpt := _best(recipe, ordinary, own, wants_cue) or _best(recipe, rare, own, wants_cue):
            lines.append(excerpt.pieces)
    return joined(lines)


def _rare_lines(excerpts: Sequence[Excerpt], draw: Draw) -> Pieces:
    """The form twice, the second time beside an ordinary value, which it must not hide."""
    partner = beside("EMAIL" if excerpts[0].value.entity == "PHONE" else "PHONE", ", ")
    first, second = _best([], excerpts[::2], draw, True), _best([partner], excerpts[1::2], draw, False)
    return joined([excerpt.pieces for excerpt in (first, second) if excerpt])


def _best(recipe: Recipe, excerpts: Iterable[Excerpt], draw: Draw, wants_cue: bool) -> Excerpt | None:
    """The shortest that has words around its value and has lost no cue."""

    def cost(excerpt: Excerpt) -> tuple[bool, bool, bool, int]:
        context, around = excerpt.value.tags.get("context"), text_of(excerpt.before + excerpt.after)
        return wants_cue and context != "cue", not any(map(str.isalpha, around)), not context, len(around)

    applicable = (excerpt for excerpt in excerpts if apply(recipe, excerpt, draw))
    best = min(islice(applicable, _CANDIDATES), key=cost, default=None)
    return best and apply(recipe, best, draw)
