"""Turns the entries of `world` into language packs, from which documents, fakes and canaries are made."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from random import Random

from ....config.tables import load_toml, read_table
from ....errors import CorpusError, suggest
from ..checksums import draw_until
from ..pack_parts import Entry, Form, FormTable, Pack, Topic
from ..patterns import parse
from ..schemes import Scheme
from ..spoiling import WRONG_CHECK_DIGIT
from ..writer import Writer
from .entries import ANYWHERE, FOLDER, WorldEntity, world_entities

_VALUES = 30  # of each entity in each of its languages, in both splits together
_NEGATIVES = 8
_CUED_FOR_EACH_BARE = 4
_CASE_MATTERS = ("key", "crypto")
_SPELLINGS = {"/": "slash", ".": "dotted", ":": "colons", "(": "brackets", "-": "dashed", " ": "grouped"}


@dataclass(frozen=True)
class _Sentences:
    cued: tuple[str, ...]
    bare: tuple[str, ...]
    other: tuple[str, ...]


@dataclass(frozen=True)
class _Text:
    lists: Mapping[str, tuple[str, ...]]
    languages: Mapping[str, _Sentences]


def world_languages() -> list[str]:
    return sorted({entity.language for entity in world_entities().values()})


@cache
def world_pack(language: str) -> Pack:
    """The entities of the countries that write this language. The English pack has every entity."""
    if language not in world_languages():
        raise CorpusError(f"world has no language {language!r}; {suggest(language, world_languages())}")
    table, place = load_toml(FOLDER / "sentences.toml", CorpusError)
    text = read_table(_Text, table, place)
    pack = Pack(language)
    for name, patterns in text.lists.items():
        pack.lists[name] = tuple(Entry(parse(pattern), place / "lists" / name) for pattern in patterns)
    for entity in world_entities().values():
        if language in ("en", entity.language):
            _add_values(pack, entity)
            _add_sentences(pack, entity, text.languages[language])
    return pack


class _Numbers:
    """Draws one entity's values, without their separators."""

    def __init__(self, pack: Pack, entity: WorldEntity) -> None:
        self._pack, self._format = pack, entity.format
        self._entry = Entry(parse(entity.format.pattern), entity.place)

    def valid(self, rng: Random) -> str:
        return draw_until(self._format.accepts, lambda: self._any(rng))

    def in_lower_case(self, rng: Random) -> str:
        return draw_until(lambda value: value != value.lower(), lambda: self.valid(rng)).lower()

    def with_wrong_check_digit(self, rng: Random) -> str:
        """A valid value with the check digit of another."""
        at = self._format.check_at
        while True:
            characters = list(self.valid(rng))
            characters[at] = self.valid(rng)[at]
            if not self._format.accepts(value := "".join(characters)):
                return value

    def _any(self, rng: Random) -> str:
        writer = Writer(self._pack, rng)
        writer.write(self._entry)
        return writer.text


def _add_values(pack: Pack, entity: WorldEntity) -> None:
    name, format, numbers = entity.name, entity.format, _Numbers(pack, entity)
    pack.schemes[name] = Scheme(numbers.valid)
    pack.schemes[f"{name}.lower"] = Scheme(numbers.in_lower_case)
    pack.schemes[f"{name}.wrong"] = Scheme(numbers.with_wrong_check_digit)
    layouts = ("", *format.layouts) if format.plain else format.layouts
    forms = [_form(entity, name, layout, spelling=_spelling_of(layout)) for layout in layouts]
    if format.plain and format.category not in _CASE_MATTERS and re.search("[A-Z]", format.pattern):
        forms.append(_form(entity, f"{name}.lower", "", weight=0.3, spelling="lower_case"))
    pack.forms[name] = tuple(forms)
    if format.has_check_digit:
        whole = [layout for layout in layouts if "_" not in layout]  # the others drop the check digit
        wrong = [_form(entity, f"{name}.wrong", one, spelling=_spelling_of(one), of=name) for one in whole]
        pack.forms[f"!{WRONG_CHECK_DIGIT}"] = (*pack.forms.get(f"!{WRONG_CHECK_DIGIT}", ()), *wrong)


def _form(entity: WorldEntity, scheme: str, layout: str, weight: float = 1.0, **tags: str) -> Form:
    tags["category"] = entity.format.category
    if "of" not in tags:
        tags["group"] = entity.format.group
    if entity.country != ANYWHERE:
        tags["country"] = entity.country
    table = FormTable(f"{{@{scheme}}}", layout, weight=weight, tags=tags)
    return Form(Entry(parse(table.pattern), entity.place), Entry((), entity.place), table)


def _spelling_of(layout: str) -> str:
    if "_" in layout:
        return "short"
    for separator, spelling in _SPELLINGS.items():
        if separator in layout:
            return spelling
    return "country_prefix" if layout else "plain"


def _add_sentences(pack: Pack, entity: WorldEntity, sentences: _Sentences) -> None:
    """Only a value that can be told by itself also stands without its cue."""
    name, format = entity.name, entity.format
    cue = format.english if pack.language == "en" else format.native

    def filled(templates: tuple[str, ...], slot: str) -> tuple[Entry, ...]:
        patterns = [template.replace("VALUE", f"{{{slot}}}").replace("CUE", cue) for template in templates]
        return tuple(Entry(parse(pattern), entity.place) for pattern in patterns)

    entries = filled(sentences.cued, f"{name} cue")
    if format.has_check_digit or format.category == "key":
        bare = filled(sentences.bare, f"{name} bare")
        entries = entries * (len(bare) * _CUED_FOR_EACH_BARE) + bare * len(entries)
    pack.topics[name] = Topic(_VALUES, entries, (), entity.place)
    if format.has_check_digit:
        negatives = filled(sentences.other, f"!{WRONG_CHECK_DIGIT} of={name}")
        pack.topics[f"not {name}"] = Topic(_NEGATIVES, negatives, (), entity.place)
