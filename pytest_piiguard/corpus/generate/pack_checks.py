"""Finds the mistakes in a pack at once, also in entries that a given seed would never draw."""

from collections.abc import Iterator

from ...errors import suggest
from . import patterns
from .pack_parts import BODY, FAMILY, GIVEN, Entry, Pack
from .patterns import CONTEXTS, Ending, ListEntry, SchemeValue, Slot, parts_of
from .spelling import FILTERS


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
    """The parts that the pack must define, which the person's own name is not."""
    parts = []
    for part in parts_of(entry.pattern):
        is_name = isinstance(part, ListEntry) and part.name in (GIVEN, FAMILY)
        if not (is_name or isinstance(part, patterns.Choice)):
            parts.append(part)
    return Entry(tuple(parts), entry.place)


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
