"""Writes documents about persons, for packs that have a `[people]` table.

A document has one *owner*. The first name that can be the owner's is, and every e-mail address and user name
is made from it. Other names belong to other persons. A line of its own may mention the owner by one word.
"""

import re
from random import Random
from typing import NamedTuple

from ...model import Document, Tags
from .pack_parts import FAMILY, GIVEN, Entry, Form, NameSource, Pack, People
from .patterns import Slot
from .spelling import FILTERS
from .writer import Value, Writer

_ONE_WORD = ("first", "last")
_MENTION_SHARE = 0.3
"""Of the documents that name their owner in full."""
_TRIES = 200


class Person(NamedTuple):
    source: NameSource
    seed: float
    """Draws the same name again in every grammatical case."""

    def name_parts(self, pack: Pack, case: str = "") -> dict[str, str]:
        """What the lists that hold a name stand for. An entry such as "王/wang" gives both spellings."""
        parts = {}
        for part, latin_part, entry in (
            (GIVEN, "mail_first", self.source.given),
            (FAMILY, "mail_last", self.source.family),
        ):
            writer = Writer(pack, Random(f"{self.seed}/{part}"), case=case)
            writer.write(entry)
            parts[part], _, latin = writer.text.partition("/")
            parts[latin_part] = FILTERS["slug"](latin or parts[part])
        return parts


def cast_document(pack: Pack, people: People, rng: Random, entry: Entry, body: Entry | None) -> Writer:
    """The writer of one finished document."""
    for _ in range(_TRIES):  # a sentence may ask for a woman, and the owner be a man
        writer = _CastWriter(pack, people, rng)
        writer.write(entry, body)
        if writer.is_about_its_owner():
            break
    if writer.owner_form not in ("", *_ONE_WORD) and rng.random() < _MENTION_SHARE:
        writer.add_mention()
    return writer


class _CastWriter(Writer):
    def __init__(self, pack: Pack, people: People, rng: Random, owner: Person | None = None) -> None:
        self._people = people
        self._owner = owner or _new_person(people, rng)
        self.owner_form = ""
        """The form in which the owner was named, once that has happened."""
        super().__init__(pack, rng, fixed=self._owner.name_parts(pack))

    def is_about_its_owner(self) -> bool:
        """It names the owner if it names anyone, and no two e-mail addresses came out the same."""
        emails = [self.text[span.start : span.end].lower() for span in self.spans if span.entity == "EMAIL"]
        names_anyone = any(span.entity == "PERSON" for span in self.spans)
        return len(set(emails)) == len(emails) and (bool(self.owner_form) or not names_anyone)

    def add_mention(self) -> None:
        """As the first line, before the full name is known, or as the last."""
        line = _CastWriter(self._pack, self._people, self._rng, self._owner)
        line.write(self._rng.choice(self._people.mentions))
        if not line.is_about_its_owner():
            return
        place = self._rng.choice(["before", "after"])
        line.spans = [span._replace(tags={**span.tags, "mention": place}) for span in line.spans]
        first, second = (line, self) if place == "before" else (self, line)
        self._set_lines(first.document(), second.document())

    def _set_lines(self, first: Document, second: Document) -> None:
        self.text = f"{first.text}\n{second.text}"
        self.spans, self.negatives = list(first.spans), list(first.negatives)
        shift = len(first.text) + 1
        for span in second.spans:
            self.spans.append(span._replace(start=span.start + shift, end=span.end + shift))
        for negative in second.negatives:
            self.negatives.append(negative._replace(start=negative.start + shift, end=negative.end + shift))

    def _value_for(self, slot: Slot) -> Value:
        if slot.name != "PERSON":
            return super()._value_for(slot)
        wanted = self._wanted(slot)
        if not self.owner_form and (value := self._name(self._owner, wanted, slot.case)):
            self.owner_form = value.tags.get("form", "full")
            return value
        for _ in range(_TRIES):
            if value := self._name(_new_person(self._people, self._rng), wanted, slot.case):
                return value
        return super()._value_for(slot)  # it asks for a form that only [values] has

    def _wanted(self, slot: Slot) -> dict[str, list[str]]:
        """The tags that the name may have, once it is settled whether it is one word."""
        wanted = {tag: values.split(",") for tag, values in slot.wanted}
        forms = [form.table.tags.get("form", "full") for form in self._people.forms]
        forms = [form for form in forms if form in wanted.get("form", forms)]
        short = [form for form in forms if form in _ONE_WORD]
        long = [form for form in forms if form not in _ONE_WORD]
        if self._rng.random() >= self._people.table.one_word:
            return wanted | {"form": long or short}
        if not short and "full" in long and "cue" not in slot.words:
            # Only a sentence that announces a name needs all of it. A title may not fit its grammar.
            return {"title": ["no"]} | wanted | {"form": list(_ONE_WORD)}
        return wanted | {"form": short or long}

    def _name(self, person: Person, wanted: dict[str, list[str]], case: str) -> Value | None:
        """None if this person's name cannot stand there."""
        own = {"gender": person.source.gender, "name_kind": person.source.kind}
        by_form = {tag: one for tag, one in wanted.items() if tag not in self._people.table.tag_patterns}
        forms = []
        for form in self._people.forms:
            if _is_for(form, own) and _has({**form.table.tags, **own}, by_form):
                forms.append(form)
        if not forms:
            return None
        writer = Writer(self._pack, self._rng, fixed=person.name_parts(self._pack, case))
        title, text, tags = writer.value(self.pick(forms), case)
        tags |= own | self._tags_by_pattern(text)
        return self._recased(Value(title, text, tags)) if _has(tags, wanted) else None

    def _tags_by_pattern(self, name: str) -> dict[str, str]:
        tags = {}
        for tag, expressions in self._people.table.tag_patterns.items():
            for value, expression in expressions.items():
                if re.search(expression, name):
                    tags[tag] = value
        return tags

    def _recased(self, value: Value) -> Value:
        table, toss = self._people.table, self._rng.random()
        if toss >= table.lower_case + table.upper_case:
            return value
        letter_case = "lower" if toss < table.lower_case else "upper"
        return Value(value.title, FILTERS[letter_case](value.text), value.tags | {"letter_case": letter_case})


def _new_person(people: People, rng: Random) -> Person:
    [source] = rng.choices(people.sources, [source.weight for source in people.sources])
    return Person(source, rng.random())


def _is_for(form: Form, person_tags: Tags) -> bool:
    """A form that is tagged with a gender or with kinds of name is only for such persons."""
    return all(value in form.table.tags.get(tag, value).split(",") for tag, value in person_tags.items())


def _has(tags: Tags, wanted: dict[str, list[str]]) -> bool:
    return all(tags.get(tag) in values for tag, values in wanted.items())
