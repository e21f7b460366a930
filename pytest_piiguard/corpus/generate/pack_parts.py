"""What a language pack is made of, once it is read. `packs` reads it, and `writer` makes text of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...config.tables import Place
from .patterns import Pattern, Slot
from .schemes import Scheme, all_schemes

BODY = "body"
GIVEN, FAMILY = "given", "family"
"""In a form of `[people]`, the parts of the person's name."""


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
class KindTable:
    female: str
    male: str
    family: str
    female_family: str = ""
    weight: float = 1.0


@dataclass(frozen=True)
class PeopleTable:
    kinds: Mapping[str, KindTable]
    forms: tuple[FormTable, ...]
    mentions: tuple[str, ...]
    one_word: float = 0.5
    lower_case: float = 0.0
    upper_case: float = 0.0
    tag_patterns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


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


class NameSource(NamedTuple):
    """Where the names of one kind and gender come from, such as those of foreign women."""

    kind: str
    gender: str
    weight: float
    given: Entry
    family: Entry


class People(NamedTuple):
    """With this, a pack's names and e-mail addresses belong to persons. `cast` writes them."""

    sources: tuple[NameSource, ...]
    forms: tuple[Form, ...]
    mentions: tuple[Entry, ...]
    table: PeopleTable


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
    people: People | None = None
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
