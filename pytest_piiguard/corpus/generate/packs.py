"""Loads a language pack: a folder of TOML files that `docs/reference/packs.md` describes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...config.tables import Place, load_toml, read_table
from ...errors import CorpusError, suggest
from ...model import language_code
from ..shipped import PACKS
from . import patterns
from .pack_checks import check_pack
from .pack_parts import Entry, Form, FormTable, Frame, NameSource, Pack, Paradigm, People, PeopleTable, Topic

_SECOND = "@2"


@dataclass(frozen=True)
class _FrameTable:
    pattern: str
    tags: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _TopicTable:
    documents: int
    sentences: tuple[str, ...]
    frames: tuple[str, ...] = ()


@dataclass(frozen=True)
class _File:
    language: str = ""
    region: str = ""
    code_pages: tuple[str, ...] = ()
    extends: str = ""
    without: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    endings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    values: Mapping[str, tuple[FormTable, ...]] = field(default_factory=dict)
    negatives: Mapping[str, tuple[FormTable, ...]] = field(default_factory=dict)
    frames: Mapping[str, _FrameTable] = field(default_factory=dict)
    topics: Mapping[str, _TopicTable] = field(default_factory=dict)
    people: PeopleTable | None = None


def shipped_languages() -> list[str]:
    return sorted(path.parent.name for path in PACKS.glob("*/pack.toml") if path.parent.name != "common")


def regional_languages() -> list[str]:
    """Such as "en-GB", whose pack lies in `en/GB/`."""
    return sorted("-".join(path.parent.parts[-2:]) for path in PACKS.glob("*/[A-Z][A-Z]/pack.toml"))


def pack_names(edition: int) -> list[str]:
    """The packs from which that version of `core` and `stress` is made."""
    if edition == 1:
        return shipped_languages()
    return sorted([language + _SECOND for language in shipped_languages()] + regional_languages())


@cache
def shipped_pack(name: str) -> Pack:
    """By a name such as "pl", "pl@2" or "en-GB"."""
    if name not in (*pack_names(1), *pack_names(2)):
        known = shipped_languages() + regional_languages()
        raise CorpusError(f"there is no language pack {name!r}; {suggest(name, known)}")
    pack = _read_shipped(name)
    check_pack(pack)
    return pack


def load_pack(folder: Path) -> Pack:
    pack = _read_folder(folder)
    if not pack.language:
        raise CorpusError(f'{folder / "pack.toml"}:1: needs a language, as in language = "pl"')
    if not pack.topics:
        raise CorpusError(f"{folder / 'pack.toml'}:1: the pack has no [topics], so it makes no documents")
    check_pack(pack)
    return pack


def _read_shipped(name: str) -> Pack:
    """The second edition of a pack is the first, with the files of `common/v2/` and its own `v2/` added."""
    language = name.removesuffix(_SECOND)
    pack = _read_folder(PACKS.joinpath(*language.split("-")))
    if name.endswith(_SECOND):
        for folder in ("common", language):
            for path in sorted((PACKS / folder / "v2").glob("*.toml")):
                _add(pack, *_read_file(path))
    return pack


def _read_file(path: Path) -> tuple[_File, Place]:
    table, place = load_toml(path, CorpusError)
    return read_table(_File, table, place), place


def _read_folder(folder: Path) -> Pack:
    paths = [folder / "pack.toml", *sorted(set(folder.glob("*.toml")) - {folder / "pack.toml"})]
    files = {path.name: _read_file(path) for path in paths}
    pack = _inherited(*files["pack.toml"])
    seen: dict[tuple[str, str], Place] = {}
    for file, place in files.values():
        for section in ("endings", "lists", "values", "negatives", "frames", "topics"):
            for name in getattr(file, section):
                if earlier := seen.get((section, name)):
                    raise (place / section / name).error(f"is defined in {earlier.path} too")
                seen[section, name] = place
        _add(pack, file, place)
    return pack


def _inherited(file: _File, place: Place) -> Pack:
    if not file.extends:
        return Pack()
    if file.extends not in (known := ["common", *pack_names(1), *pack_names(2)]):
        raise (place / "extends").error(f"no such pack; {suggest(file.extends, known)}")
    pack = _read_shipped(file.extends)
    pack.language = language_code(pack.language)  # what a detector is told, so not "en-GB"
    pack.topics.clear()
    for name in file.without:
        if name not in pack.forms:
            raise (place / "without").error(f"no value or negative {name!r}; {suggest(name, pack.forms)}")
        del pack.forms[name]
    return pack


def _add(pack: Pack, file: _File, place: Place) -> None:
    pack.language = file.language or pack.language
    pack.region = file.region or pack.region
    pack.code_pages = file.code_pages or pack.code_pages
    pack.cases = file.cases or pack.cases
    for name, endings in file.endings.items():
        pack.endings[name] = Paradigm(endings, place / "endings" / name)
    for name, texts in file.lists.items():
        pack.lists[name] = _entries(texts, place / "lists" / name)
    for section, mark in (("values", ""), ("negatives", "!")):
        for name, tables in getattr(file, section).items():
            forms = tuple(_form(table, place / section / name / index) for index, table in enumerate(tables))
            pack.forms[mark + name] = pack.forms.get(mark + name, ()) + forms
    for name, frame in file.frames.items():
        pack.frames[name] = Frame(_entry(frame.pattern, place / "frames" / name / "pattern"), frame.tags)
    for name, topic in file.topics.items():
        here = place / "topics" / name
        if topic.documents < 1:
            raise (here / "documents").error("must be 1 or more")
        pack.topics[name] = Topic(
            topic.documents, _entries(topic.sentences, here / "sentences"), topic.frames, here
        )
    if file.people:
        pack.people = _people(file.people, place / "people")


def _people(table: PeopleTable, place: Place) -> People:
    sources = []
    for name, kind in table.kinds.items():
        here = place / "kinds" / name
        if not kind.weight > 0:
            raise (here / "weight").error("must be above 0")
        for gender, given, family in (("f", kind.female, kind.female_family), ("m", kind.male, "")):
            parts = _entry(given, here), _entry(family or kind.family, here)
            sources.append(NameSource(name, gender, kind.weight, *parts))
    if not sources:
        raise (place / "kinds").error("is empty")
    for tag, expressions in table.tag_patterns.items():
        for expression in expressions.values():
            try:
                re.compile(expression)
            except re.error as error:
                raise (place / "tag_patterns" / tag).error(f"not a regular expression: {error}") from None
    forms = tuple(_form(form, place / "forms" / index) for index, form in enumerate(table.forms))
    return People(tuple(sources), forms, _entries(table.mentions, place / "mentions"), table)


def _entry(text: str, place: Place) -> Entry:
    try:
        return Entry(patterns.parse(text), place)
    except ValueError as error:
        raise place.error(str(error)) from None


def _entries(texts: tuple[str, ...], place: Place) -> tuple[Entry, ...]:
    if not texts:
        raise place.error("is empty")
    return tuple(_entry(text, place / index) for index, text in enumerate(texts))


def _form(table: FormTable, place: Place) -> Form:
    if table.digits and len(table.digits) != 10:
        raise (place / "digits").error("must be the ten digits, from zero to nine")
    if not table.weight > 0:
        raise (place / "weight").error("must be above 0")
    return Form(_entry(table.pattern, place / "pattern"), _entry(table.title, place / "title"), table)
