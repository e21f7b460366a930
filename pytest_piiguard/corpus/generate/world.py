"""Builds language packs for the identifiers of many countries, from which `world`, fakes and canaries are
made.

1. `world_entities` reads `fixtures/world/entities.toml`, in which each entity is one line.
2. `world_pack` turns the entities of a language into a pack, with the sentences of `sentences.toml`.

An entity's pattern does not compute a check digit. Values are drawn from it until the entity's check holds.
That check is a weighted sum, a module of python-stdnum, or one of the functions at the end of this file. Each
of those takes a value in the shape of its entity's pattern.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from random import Random
from string import ascii_uppercase
from typing import NamedTuple

from stdnum import luhn, verhoeff
from stdnum.mx import rfc

from ...config.tables import ConfigPlace, load_toml, read_table
from ...entities import IDENTIFIER
from ...errors import CorpusError, suggest
from ..store import PACKS
from .packs import Entry, Form, FormTable, Pack, Topic
from .patterns import parse
from .schemes import Scheme, draw_until, weighted
from .schemes.crypto import passes_base58_check
from .writer import WRONG_CHECK_DIGIT, Writer

FOLDER = PACKS / "world"
ANYWHERE = "anywhere"
_GROUPS = {"key": "SECRET", "secret": "SECRET", "place": "PLACE", "network": "NETWORK"}

Check = Callable[[str], bool]

_VALUES = 30  # of each entity in each of its languages, in both splits together
_NEGATIVES = 8
_CUED_FOR_EACH_BARE = 4
_CASE_MATTERS = ("key", "crypto")
_SPELLINGS = {"/": "slash", ".": "dotted", ":": "colons", "(": "brackets", "-": "dashed", " ": "grouped"}


@dataclass(frozen=True)
class EntityFormat:
    """Says how an entity is written, and what people call it.

    `docs/reference/world.md` describes the keys.
    """

    category: str
    english: str
    pattern: str
    native: str = ""
    layouts: tuple[str, ...] = ()
    plain: bool = True
    shape: str = ""
    check: str = ""
    weights: tuple[int, ...] = ()
    modulus: int = 0
    remainder: int = 0
    check_at: int = -1

    @property
    def group(self) -> str:
        """Gives the group of entities that its category belongs to, such as SECRET for a key."""
        return _GROUPS.get(self.category, IDENTIFIER)

    @property
    def has_check_digit(self) -> bool:
        """Tells whether a value has a check digit, which a hard negative can get wrong."""
        return bool(self.check or self.weights)

    def accepts(self, value: str) -> bool:
        """Tells whether a value that the pattern made could have been issued."""
        if self.weights:
            return weighted(value, self.weights) % self.modulus == self.remainder
        name = self.check or self.shape
        return not name or named_check(name)(value)


class WorldEntity(NamedTuple):
    """Holds one line of `entities.toml`, with its country, its language and its place in the file."""

    name: str
    country: str
    """This is an ISO 3166 code, or ANYWHERE."""
    language: str
    format: EntityFormat
    place: ConfigPlace


@dataclass(frozen=True)
class _SentenceTemplates:
    """Holds one language's sentences, in which VALUE stands for a value and CUE for its entity's name."""

    cued: tuple[str, ...]
    bare: tuple[str, ...]
    other: tuple[str, ...]
    """These sentences are about something else, and hold the hard negatives."""


@dataclass(frozen=True)
class _SentencesFile:
    """Holds the content of `sentences.toml`."""

    lists: Mapping[str, tuple[str, ...]]
    languages: Mapping[str, _SentenceTemplates]


@cache
def world_entities() -> dict[str, WorldEntity]:
    """Returns every entity of `entities.toml`, by its name."""
    countries, file = load_toml(FOLDER / "entities.toml", CorpusError)
    entities = {}
    for country, entries in countries.items():
        language = entries.pop("language")
        for name, entry in entries.items():
            place = file / country / name
            entities[name] = WorldEntity(
                name, country, language, read_table(EntityFormat, entry, place), place
            )
    return entities


def world_languages() -> list[str]:
    """Returns the languages of all the countries, sorted."""
    return sorted({entity.language for entity in world_entities().values()})


@cache
def world_pack(language: str) -> Pack:
    """Returns a pack with the entities of the countries that write this language.

    The English pack has every entity.
    """
    if language not in world_languages():
        raise CorpusError(f"world has no language {language!r}; {suggest(language, world_languages())}")
    table, place = load_toml(FOLDER / "sentences.toml", CorpusError)
    text = read_table(_SentencesFile, table, place)
    pack = Pack(language)
    for name, patterns in text.lists.items():
        pack.lists[name] = tuple(Entry(parse(pattern), place / "lists" / name) for pattern in patterns)
    for entity in world_entities().values():
        if language in ("en", entity.language):
            _add_values(pack, entity)
            _add_sentences(pack, entity, text.languages[language])
    return pack


class _ValueMaker:
    """Draws one entity's values, without their separators."""

    def __init__(self, pack: Pack, entity: WorldEntity) -> None:
        self._pack, self._format = pack, entity.format
        self._entry = Entry(parse(entity.format.pattern), entity.place)

    def valid(self, rng: Random) -> str:
        """Draws a value that passes the entity's check."""
        return draw_until(self._format.accepts, lambda: self._any(rng))

    def in_lower_case(self, rng: Random) -> str:
        """Draws a valid value that has a capital letter, and puts it into lower case."""
        return draw_until(lambda value: value != value.lower(), lambda: self.valid(rng)).lower()

    def with_wrong_check_digit(self, rng: Random) -> str:
        """Draws a valid value and gives it the check digit of another, so that its check fails."""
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
    """Adds an entity's forms to the pack, and those of its hard negatives if it has a check digit."""
    name, format, numbers = entity.name, entity.format, _ValueMaker(pack, entity)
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
    """Makes a form that writes a scheme's values in a layout. The tag `of` marks it as a hard negative's."""
    tags["category"] = entity.format.category
    if "of" not in tags:
        tags["group"] = entity.format.group
    if entity.country != ANYWHERE:
        tags["country"] = entity.country
    table = FormTable(f"{{@{scheme}}}", layout, weight=weight, tags=tags)
    return Form(Entry(parse(table.pattern), entity.place), Entry((), entity.place), table)


def _spelling_of(layout: str) -> str:
    """Returns the tag `spelling` for a layout, such as "dashed" for "###-###"."""
    if "_" in layout:
        return "short"
    for separator, spelling in _SPELLINGS.items():
        if separator in layout:
            return spelling
    return "country_prefix" if layout else "plain"


def _add_sentences(pack: Pack, entity: WorldEntity, sentences: _SentenceTemplates) -> None:
    """Adds a topic for an entity's values, and one for its hard negatives if it has a check digit.

    Only a value that can be told by itself, a key or one with a check digit, also stands without its cue.
    """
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


def named_check(name: str) -> Check:
    """Returns the check with this name: one of ours, or a module of python-stdnum such as "br.cpf"."""
    check: Check = _OWN_CHECKS.get(name) or import_module(f"stdnum.{name}").is_valid
    return check


def _american_provider(value: str) -> bool:
    return luhn.is_valid("80840" + value)  # the prefix of American health cards


def _sum_of_product_digits(characters: str, weights: tuple[int, ...]) -> int:
    """Multiplies each digit by its weight, and adds up the digits of the products.

    A letter stands for its place in the alphabet, in two digits.
    """
    digits = "".join(one if one.isdigit() else f"{ascii_uppercase.index(one) + 1:02}" for one in characters)
    return sum(sum(divmod(int(digit) * weight, 10)) for digit, weight in zip(digits, weights, strict=True))


def _german_pension(value: str) -> bool:
    return _sum_of_product_digits(value[:-1], (2, 1, 2, 5, 7, 1, 2, 1, 2, 1, 2, 1)) % 10 == int(value[-1])


def _german_health(value: str) -> bool:
    return _sum_of_product_digits(value[:-1], (1, 2) * 5) % 10 == int(value[-1])


def _korean_business(value: str) -> bool:
    return (weighted(value, (1, 3, 7, 1, 3, 7, 1, 3, 5, 1)) + int(value[8]) * 5 // 10) % 10 == 0


def _luxembourg(value: str) -> bool:
    body, first, second = value[:11], value[11], value[12]
    return luhn.is_valid(body + first) and verhoeff.is_valid(body + second)


def _new_zealand_health(value: str) -> bool:
    """Checks an NHI number. Its letters leave out I and O, and a remainder of 0 is never issued."""
    numbers = ["ABCDEFGHJKLMNPQRSTUVWXYZ".index(letter) + 1 for letter in value[:3]]
    numbers += map(int, value[3:6])
    remainder = sum(number * weight for number, weight in zip(numbers, range(7, 1, -1), strict=True)) % 11
    return remainder != 0 and (11 - remainder) % 10 == int(value[6])


def _russian_insurance(value: str) -> bool:
    return weighted(value[:9], range(9, 0, -1)) % 101 % 100 == int(value[9:])


def _singapore(value: str) -> bool:
    """Checks the last letter of an NRIC.

    S and T are for citizens, F and G for foreigners; T and G are those issued since 2000.
    """
    total = weighted(value[1:8], (2, 7, 6, 5, 4, 3, 2)) + (4 if value[0] in "TG" else 0)
    letters = "JZIHGFEDCBA" if value[0] in "ST" else "XWUTRQPNMLK"
    return letters[total % 11] == value[8]


def _taiwan(value: str) -> bool:
    county = "ABCDEFGHJKLMNPQRSTUVXYWZIO".index(value[0]) + 10
    return weighted(f"{county}{value[1:]}", (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1)) % 10 == 0


def _vehicle(value: str) -> bool:
    """Checks the ninth character of a VIN, as North America requires it (49 CFR 565)."""
    digits = value.translate(str.maketrans("ABCDEFGHJKLMNPRSTUVWXYZ", "12345678123457923456789"))
    total = weighted(digits, (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2))
    return "0123456789X"[total % 11] == value[8]


_OWN_CHECKS: Mapping[str, Check] = {
    "american_provider": _american_provider,
    "base58": passes_base58_check,
    "german_health": _german_health,
    "german_pension": _german_pension,
    "korean_business": _korean_business,
    "luxembourg": _luxembourg,
    "mexican_tax": lambda value: rfc.is_valid(value, validate_check_digits=True),
    "new_zealand_health": _new_zealand_health,
    "russian_insurance": _russian_insurance,
    "singapore": _singapore,
    "spanish_social_security": lambda value: int(value[:10]) % 97 == int(value[10:]),
    "taiwan": _taiwan,
    "vehicle": _vehicle,
}
"""These are the checks that python-stdnum lacks by default, and that are no plain weighted sum."""
