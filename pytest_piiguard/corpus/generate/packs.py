"""Loads a language pack: a folder of TOML files that `docs/packs.md` describes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...config.tables import Place, load_toml, read_table
from ...errors import CorpusError, suggest
from ..shipped import PACKS
from . import patterns
from .patterns import CONTEXTS, Ending, ListEntry, Pattern, SchemeValue, Slot, parts_of
from .schemes import Scheme, all_schemes
from .spelling import FILTERS

BODY = "body"


@dataclass(frozen=True)
class FormTable:
    pattern: str
    layout: str = ""
    digits: str = ""
    title: str = ""
    ascii: float = 0.0
    weight: float = 1.0
    stress: bool = False
    tags: Mapping[str, str] = field(default_factory=dict)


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
    cases: tuple[str, ...] = ()
    endings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    values: Mapping[str, tuple[FormTable, ...]] = field(default_factory=dict)
    negatives: Mapping[str, tuple[FormTable, ...]] = field(default_factory=dict)
    frames: Mapping[str, _FrameTable] = field(default_factory=dict)
    topics: Mapping[str, _TopicTable] = field(default_factory=dict)


class Entry(NamedTuple):
    """A pattern, and where it was written."""

    pattern: Pattern
    place: Place


class Form(NamedTuple):
    """One way to write a value or a hard negative."""

    entry: Entry
    title: Entry
    table: FormTable


class Paradigm(NamedTuple):
    endings: tuple[str, ...]
    """One for each grammatical case."""
    place: Place


class Frame(NamedTuple):
    entry: Entry
    tags: Mapping[str, str]


class Topic(NamedTuple):
    documents: int
    sentences: tuple[Entry, ...]
    frames: tuple[str, ...]
    place: Place


@dataclass
class Pack:
    """All that is needed to write values and documents in one language."""

    language: str = ""
    region: str = ""
    code_pages: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    endings: dict[str, Paradigm] = field(default_factory=dict)
    lists: dict[str, tuple[Entry, ...]] = field(default_factory=dict)
    forms: dict[str, tuple[Form, ...]] = field(default_factory=dict)
    """By entity, or by "!" and the kind of negative."""
    frames: dict[str, Frame] = field(default_factory=dict)
    topics: dict[str, Topic] = field(default_factory=dict)
    schemes: dict[str, Scheme] = field(default_factory=all_schemes)

    @property
    def entities(self) -> list[str]:
        return [name for name in self.forms if not name.startswith("!")]

    def forms_for(self, slot: Slot, *, stress: bool = False) -> list[Form]:
        """The ordinary forms that can fill a slot, or else the rare ones."""
        fitting = []
        for form in self.forms[slot.name]:
            has_tags = all(form.table.tags.get(tag) in values.split(",") for tag, values in slot.wanted)
            if has_tags and form.table.stress == stress:
                fitting.append(form)
        return fitting

    def forms_with(self, name: str, tags: Mapping[str, str]) -> list[Form]:
        return self.forms_for(Slot(name, wanted=tuple(tags.items())))

    def usual_tags(self, name: str) -> Iterator[tuple[str, str]]:
        for form in self.forms[name]:
            if not form.table.stress:
                yield from form.table.tags.items()


def shipped_languages() -> list[str]:
    return sorted(path.parent.name for path in PACKS.glob("*/pack.toml") if path.parent.name != "common")


@cache
def shipped_pack(language: str) -> Pack:
    if language not in shipped_languages():
        raise CorpusError(f"there is no language pack {language!r}; {suggest(language, shipped_languages())}")
    return load_pack(PACKS / language)


def load_pack(folder: Path) -> Pack:
    pack = _read_folder(folder)
    if not pack.language:
        raise CorpusError(f'{folder / "pack.toml"}:1: needs a language, as in language = "pl"')
    if not pack.topics:
        raise CorpusError(f"{folder / 'pack.toml'}:1: the pack has no [topics], so it makes no documents")
    _check(pack)
    return pack


def _read_folder(folder: Path) -> Pack:
    paths = [folder / "pack.toml", *sorted(set(folder.glob("*.toml")) - {folder / "pack.toml"})]
    files = {}
    for path in paths:
        table, place = load_toml(path, CorpusError)
        files[path.name] = read_table(_File, table, place), place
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
    if file.extends not in (known := ["common", *shipped_languages()]):
        raise (place / "extends").error(f"no such pack; {suggest(file.extends, known)}")
    pack = _read_folder(PACKS / file.extends)
    pack.topics.clear()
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


def _check(pack: Pack) -> None:
    """Finds mistakes at once, also in entries that a given seed would never draw."""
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


def _mistake(pack: Pack, part: patterns.Part) -> str | None:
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
