"""Reads and checks a language pack, a folder of TOML files that `docs/reference/packs.md` describes.

`load_pack` loads the user's pack, and `shipped_pack` a built-in one. Both take these steps:

1. Each file is read into dataclasses that mirror its tables, such as `FormTable`.
2. The files are merged into one `Pack`, on top of the pack that it extends, and their patterns are parsed.
3. `check_pack` looks at every pattern, so a mistake is found even in an entry that a given seed would never
   draw.

`writer` then makes text from the `Pack`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...config.tables import ConfigPlace, load_toml, read_table
from ...errors import CorpusError, suggest
from ...model import language_code
from ..store import PACKS
from . import patterns
from .patterns import CONTEXTS, FILTERS, Ending, ListEntry, Pattern, SchemeValue, Slot, parts_of
from .schemes import Scheme, all_schemes

BODY = "body"
GIVEN, FAMILY = "given", "family"
"""In a form of `[people]`, these stand for the parts of the person's name."""


@dataclass(frozen=True)
class FormTable:
    """Holds the keys of one form, as a pack's file has them."""

    pattern: str
    layout: str = ""
    digits: str = ""
    title: str = ""
    ascii: float = 0.0
    weight: float = 1.0
    stress: bool = False
    tags: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class KindTable:
    """Holds one entry of `[people.kinds]`: the patterns for one kind of names, such as foreign ones."""

    female: str
    male: str
    family: str
    female_family: str = ""
    weight: float = 1.0


@dataclass(frozen=True)
class PeopleTable:
    """Holds the `[people]` table, as a pack's file has it."""

    kinds: Mapping[str, KindTable]
    forms: tuple[FormTable, ...]
    mentions: tuple[str, ...]
    one_word: float = 0.5
    lower_case: float = 0.0
    upper_case: float = 0.0
    tag_patterns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


class Entry(NamedTuple):
    """Holds a parsed pattern, and where it was written."""

    pattern: Pattern
    place: ConfigPlace


class Form(NamedTuple):
    """Describes one way to write a value or a hard negative."""

    entry: Entry
    title: Entry
    table: FormTable


class Paradigm(NamedTuple):
    """Holds the endings with which one class of words declines."""

    endings: tuple[str, ...]
    """There is one ending for each grammatical case."""
    place: ConfigPlace


class Frame(NamedTuple):
    """Holds the pattern of a whole document, which has `{body}` once, and the tags of such a document."""

    entry: Entry
    tags: Mapping[str, str]


class Topic(NamedTuple):
    """Says how many documents to make, from which sentences and in which frames."""

    documents: int
    sentences: tuple[Entry, ...]
    frames: tuple[str, ...]
    place: ConfigPlace


class NameSource(NamedTuple):
    """Says where the names of one kind and gender come from, such as those of foreign women."""

    kind: str
    gender: str
    weight: float
    given: Entry
    family: Entry


class People(NamedTuple):
    """Holds a parsed `[people]` table, by which a pack's names and e-mail addresses belong to persons.

    `documents.write_with_owner` writes them.
    """

    sources: tuple[NameSource, ...]
    forms: tuple[Form, ...]
    mentions: tuple[Entry, ...]
    table: PeopleTable


@dataclass
class Pack:
    """Holds all that is needed to write values and documents in one language."""

    language: str = ""
    region: str = ""
    code_pages: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    endings: dict[str, Paradigm] = field(default_factory=dict)
    lists: dict[str, tuple[Entry, ...]] = field(default_factory=dict)
    forms: dict[str, tuple[Form, ...]] = field(default_factory=dict)
    """The key is an entity, or "!" and the kind of a hard negative."""
    frames: dict[str, Frame] = field(default_factory=dict)
    topics: dict[str, Topic] = field(default_factory=dict)
    people: People | None = None
    schemes: dict[str, Scheme] = field(default_factory=all_schemes)

    @property
    def entities(self) -> list[str]:
        """Returns the entities for which the pack has forms."""
        return [name for name in self.forms if not name.startswith("!")]

    def forms_for(self, slot: Slot, *, stress: bool = False) -> list[Form]:
        """Returns the ordinary forms that can fill a slot, or with `stress` only the rare ones."""
        fitting = []
        for form in self.forms[slot.name]:
            has_tags = all(form.table.tags.get(tag) in values.split(",") for tag, values in slot.wanted)
            if has_tags and form.table.stress == stress:
                fitting.append(form)
        return fitting

    def forms_with(self, name: str, tags: Mapping[str, str]) -> list[Form]:
        """Returns the ordinary forms of an entity or a negative that have these tags."""
        return self.forms_for(Slot(name, wanted=tuple(tags.items())))

    def usual_tags(self, name: str) -> Iterator[tuple[str, str]]:
        """Yields the name and value of each tag on the ordinary forms of an entity or a negative."""
        for form in self.forms[name]:
            if not form.table.stress:
                yield from form.table.tags.items()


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
    """Holds the keys of one TOML file of a pack."""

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
    """Lists the languages that have a built-in pack, such as "pl"."""
    return sorted(path.parent.name for path in PACKS.glob("*/pack.toml") if path.parent.name != "common")


def regional_languages() -> list[str]:
    """Lists the built-in packs for a region, such as "en-GB", whose pack lies in `en/GB/`."""
    return sorted("-".join(path.parent.parts[-2:]) for path in PACKS.glob("*/[A-Z][A-Z]/pack.toml"))


def pack_names() -> list[str]:
    """Lists the packs from which `core` and `stress` are made."""
    return sorted([*shipped_languages(), *regional_languages()])


@cache
def shipped_pack(name: str) -> Pack:
    """Loads a built-in pack by its name, such as "pl" or "en-GB"."""
    if name not in (known := pack_names()):
        raise CorpusError(f"there is no language pack {name!r}; {suggest(name, known)}")
    pack = _read_shipped(name)
    check_pack(pack)
    return pack


def load_pack(folder: Path) -> Pack:
    """Loads and checks the pack in a folder, which must have a language and topics."""
    pack = _read_folder(folder)
    if not pack.language:
        raise CorpusError(f'{folder / "pack.toml"}:1: needs a language, as in language = "pl"')
    if not pack.topics:
        raise CorpusError(f"{folder / 'pack.toml'}:1: the pack has no [topics], so it makes no documents")
    check_pack(pack)
    return pack


def _read_shipped(name: str) -> Pack:
    return _read_folder(PACKS.joinpath(*name.split("-")))


def _read_file(path: Path) -> tuple[_File, ConfigPlace]:
    table, place = load_toml(path, CorpusError)
    return read_table(_File, table, place), place


def _read_folder(folder: Path) -> Pack:
    """Merges the files of a folder into one pack. A name that two of them define is an error."""
    paths = [folder / "pack.toml", *sorted(set(folder.glob("*.toml")) - {folder / "pack.toml"})]
    files = {path.name: _read_file(path) for path in paths}
    pack = _inherited(*files["pack.toml"])
    seen: dict[tuple[str, str], ConfigPlace] = {}
    for file, place in files.values():
        for section in ("endings", "lists", "values", "negatives", "frames", "topics"):
            for name in getattr(file, section):
                if earlier := seen.get((section, name)):
                    raise (place / section / name).error(f"is defined in {earlier.path} too")
                seen[section, name] = place
        _add(pack, file, place)
    return pack


def _inherited(file: _File, place: ConfigPlace) -> Pack:
    """Returns the pack to start from, which is empty unless the file `extends` another.

    The other's topics are left out, and so are the forms that `without` names.
    """
    if not file.extends:
        return Pack()
    if file.extends not in (known := ["common", *pack_names()]):
        raise (place / "extends").error(f"no such pack; {suggest(file.extends, known)}")
    pack = _read_shipped(file.extends)
    pack.language = language_code(pack.language)  # what a detector is told, so not "en-GB"
    pack.topics.clear()
    for name in file.without:
        if name not in pack.forms:
            raise (place / "without").error(f"no value or negative {name!r}; {suggest(name, pack.forms)}")
        del pack.forms[name]
    return pack


def _add(pack: Pack, file: _File, place: ConfigPlace) -> None:
    """Adds one file to a pack. Its forms join those that are there, and all else replaces what is there."""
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


def _people(table: PeopleTable, place: ConfigPlace) -> People:
    """Checks and parses a `[people]` table."""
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


def _entry(text: str, place: ConfigPlace) -> Entry:
    """Parses a pattern. The error for a mistake in it names its place."""
    try:
        return Entry(patterns.parse(text), place)
    except ValueError as error:
        raise place.error(str(error)) from None


def _entries(texts: tuple[str, ...], place: ConfigPlace) -> tuple[Entry, ...]:
    if not texts:
        raise place.error("is empty")
    return tuple(_entry(text, place / index) for index, text in enumerate(texts))


def _form(table: FormTable, place: ConfigPlace) -> Form:
    if table.digits and len(table.digits) != 10:
        raise (place / "digits").error("must be the ten digits, from zero to nine")
    if not table.weight > 0:
        raise (place / "weight").error("must be above 0")
    return Form(_entry(table.pattern, place / "pattern"), _entry(table.title, place / "title"), table)


def check_pack(pack: Pack) -> None:
    """Raises an error that names the file and line of the first mistake."""
    for endings, place in pack.endings.values():
        if len(endings) != len(pack.cases):
            raise place.error(f"has {len(endings)} endings for {len(pack.cases)} cases")
    for topic in pack.topics.values():
        for name in topic.frames:
            if name not in pack.frames:
                raise (topic.place / "frames").error(f"no frame {name!r}; {suggest(name, pack.frames)}")
    for frame in pack.frames.values():
        if frame.entry.pattern.count(ListEntry(BODY, ())) != 1:
            raise frame.entry.place.error("must hold {body} once")
    for entry in _every_entry(pack):
        for part in parts_of(entry.pattern):
            if mistake := _mistake(pack, part):
                raise entry.place.error(mistake)


def _every_entry(pack: Pack) -> Iterator[Entry]:
    """Yields each pattern of a pack, without the `{body}` of a frame and the name in a person's form."""
    for entries in pack.lists.values():
        yield from entries
    for forms in pack.forms.values():
        for form in forms:
            yield from (form.entry, form.title)
    for topic in pack.topics.values():
        yield from topic.sentences
    for frame in pack.frames.values():
        around = tuple(part for part in frame.entry.pattern if part != ListEntry(BODY, ()))
        yield Entry(around, frame.entry.place)
    if pack.people:
        yield from pack.people.mentions
        for source in pack.people.sources:
            yield from (source.given, source.family)
        for form in pack.people.forms:
            yield from (_without_name(form.entry), form.title)


def _without_name(entry: Entry) -> Entry:
    """Returns the parts of a person's form that the pack must define, which the name itself is not."""
    parts = []
    for part in parts_of(entry.pattern):
        is_name = isinstance(part, ListEntry) and part.name in (GIVEN, FAMILY)
        if not (is_name or isinstance(part, patterns.Choice)):
            parts.append(part)
    return Entry(tuple(parts), entry.place)


def _mistake(pack: Pack, part: patterns.Part) -> str | None:
    """Says what is wrong with one part of a pattern, or returns None if the pack can fill it."""
    match part:
        case ListEntry(name, _) if name not in pack.lists:
            return f"no list {name!r}; {suggest(name, pack.lists)}"
        case ListEntry(_, filters) if unknown := [name for name in filters if name not in FILTERS]:
            return f"no filter {unknown[0]!r}; {suggest(unknown[0], FILTERS)}"
        case Ending(name) if name not in pack.endings:
            return f"no endings {name!r}; {suggest(name, pack.endings)}"
        case SchemeValue(name) if name not in pack.schemes:
            return f"no scheme {name!r}; {suggest(name, pack.schemes)}"
        case Slot(name, _, _) if name not in pack.forms:
            return f"no value or negative {name!r}; {suggest(name, pack.forms)}"
        case Slot(_, words, _) if unknown := [one for one in words if one not in CONTEXTS + pack.cases]:
            return f"{unknown[0]!r} is no context or case; {suggest(unknown[0], CONTEXTS + pack.cases)}"
        case Slot(name, _, wanted) if not pack.forms_for(part):
            return f"no form of {name} has {' '.join(map('='.join, wanted)) or 'stress = false'}"
    return None
