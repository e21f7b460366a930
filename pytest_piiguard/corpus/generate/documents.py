"""Makes the documents of a language pack.

Each document has its own random stream, seeded by the seed, the language, its topic and its number in that
topic. So a new topic, or a larger size, adds documents and changes none.

If the pack has a `[people]` table, each document is about one person, its *owner*. The first name in it that
can be the owner's is, and every e-mail address and user name is made from that name. Other names belong to
other persons. A line of its own may mention the owner by one word.
"""

import re
from hashlib import sha256
from random import Random
from typing import NamedTuple

from ...model import Document, Tags
from .packs import FAMILY, GIVEN, Entry, Form, NameSource, Pack, People
from .patterns import FILTERS, Slot
from .writer import Value, Writer

DEFAULT_SEED = 1
_DEV_SHARE = 5  # one document in five
_REDRAWS = 20

_ONE_WORD = ("first", "last")
_MENTION_SHARE = 0.3
"""This share of the documents that name their owner in full get a line that mentions the owner."""
_TRIES = 200


def generate(pack: Pack, seed: int = DEFAULT_SEED, size: int | None = None) -> list[Document]:
    """Returns the documents of both splits, sorted by id.

    `size` defaults to the sum of the topics' `documents`. A text that its topic already has is drawn again, a
    limited number of times.
    """
    documents: list[Document] = []
    for topic, count in _shares(pack, size).items():
        texts: set[str] = set()
        for number in range(count):
            digest = sha256(f"{seed}/{pack.language}/{topic}/{number}".encode()).hexdigest()
            rng = Random(digest)
            for _ in range(_REDRAWS):
                document = _document(pack, topic, digest, rng)
                if document.text not in texts:
                    break
            texts.add(document.text)
            documents.append(document)
    return sorted(documents, key=lambda document: document.id)


def _shares(pack: Pack, size: int | None) -> dict[str, int]:
    """Returns how many documents each topic gets, dividing `size` among them by the largest remainder."""
    weights = {name: topic.documents for name, topic in sorted(pack.topics.items())}
    if size is None:
        return weights
    total = sum(weights.values())
    shares = {name: size * weight // total for name, weight in weights.items()}
    by_remainder = sorted(weights, key=lambda name: size * weights[name] % total, reverse=True)
    for name in by_remainder[: size - sum(shares.values())]:
        shares[name] += 1
    return shares


def _document(pack: Pack, topic_name: str, digest: str, rng: Random) -> Document:
    """Writes one document of a topic. Its digest decides its id and its split."""
    topic = pack.topics[topic_name]
    entry, body = rng.choice(topic.sentences), None
    tags = {"split": "dev" if int(digest[-8:], 16) % _DEV_SHARE == 0 else "test"}
    if topic.frames:
        frame = pack.frames[rng.choice(topic.frames)]
        tags.update(frame.tags)
        entry, body = frame.entry, entry
    if pack.people:
        writer = write_with_owner(pack, pack.people, rng, entry, body)
    else:
        writer = Writer(pack, rng)
        writer.write(entry, body)
    return writer.document(f"{pack.language}-{digest[:10]}", tags)


class Person(NamedTuple):
    """Stands for one person, whose name can be written as often as it is needed."""

    source: NameSource
    seed: float
    """This draws the same name again in every grammatical case."""

    def name_parts(self, pack: Pack, case: str = "") -> dict[str, str]:
        """Returns the text of each list that stands for a part of this person's name, in a grammatical case.

        The lists are `given` and `family`, and for addresses `mail_first` and `mail_last`. An entry such as
        "王/wang" gives both spellings.
        """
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


def write_with_owner(pack: Pack, people: People, rng: Random, entry: Entry, body: Entry | None) -> Writer:
    """Writes a document about one person, and returns the writer that holds it."""
    for _ in range(_TRIES):  # a sentence may ask for a woman, and the owner be a man
        writer = _OwnerWriter(pack, people, rng)
        writer.write(entry, body)
        if writer.is_about_its_owner():
            break
    if writer.owner_form not in ("", *_ONE_WORD) and rng.random() < _MENTION_SHARE:
        writer.add_mention()
    return writer


class _OwnerWriter(Writer):
    """Writes a document whose first fitting name, and whose e-mail addresses, are those of its owner."""

    def __init__(self, pack: Pack, people: People, rng: Random, owner: Person | None = None) -> None:
        self._people = people
        self._owner = owner or _new_person(people, rng)
        self.owner_form = ""
        """This is the form in which the owner was named, once that has happened."""
        super().__init__(pack, rng, fixed=self._owner.name_parts(pack))

    def is_about_its_owner(self) -> bool:
        """Tells whether the text names the owner if it names anyone, and repeats no e-mail address."""
        emails = [self.text[span.start : span.end].lower() for span in self.spans if span.entity == "EMAIL"]
        names_anyone = any(span.entity == "PERSON" for span in self.spans)
        return len(set(emails)) == len(emails) and (bool(self.owner_form) or not names_anyone)

    def add_mention(self) -> None:
        """Adds a line that mentions the owner, unless the line that is drawn does not fit the owner.

        It becomes the first line, where the full name is not yet known, or the last.
        """
        line = _OwnerWriter(self._pack, self._people, self._rng, self._owner)
        line.write(self._rng.choice(self._people.mentions))
        if not line.is_about_its_owner():
            return
        place = self._rng.choice(["before", "after"])
        line.spans = [span._replace(tags={**span.tags, "mention": place}) for span in line.spans]
        first, second = (line, self) if place == "before" else (self, line)
        self._set_lines(first.document(), second.document())

    def _set_lines(self, first: Document, second: Document) -> None:
        """Replaces all that was written by two documents, one below the other."""
        self.text = f"{first.text}\n{second.text}"
        self.spans, self.negatives = list(first.spans), list(first.negatives)
        shift = len(first.text) + 1
        for span in second.spans:
            self.spans.append(span._replace(start=span.start + shift, end=span.end + shift))
        for negative in second.negatives:
            self.negatives.append(negative._replace(start=negative.start + shift, end=negative.end + shift))

    def _value_for(self, slot: Slot) -> Value:
        """Fills a PERSON slot with the owner's name if that is unused and fits, or else another's."""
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
        """Decides whether a slot's name is to be one word, and returns the values that each tag may have."""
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
        """Writes a person's name with the wanted tags, or returns None if it cannot have them."""
        own = {"gender": person.source.gender, "name_kind": person.source.kind}
        by_form = {tag: one for tag, one in wanted.items() if tag not in self._people.table.tag_patterns}
        forms = []
        for form in self._people.forms:
            if _is_for(form, own) and _has_wanted_tags({**form.table.tags, **own}, by_form):
                forms.append(form)
        if not forms:
            return None
        writer = Writer(self._pack, self._rng, fixed=person.name_parts(self._pack, case))
        title, text, tags = writer.value(self.pick(forms), case)
        tags |= own | self._tags_by_pattern(text)
        return self._recased(Value(title, text, tags)) if _has_wanted_tags(tags, wanted) else None

    def _tags_by_pattern(self, name: str) -> dict[str, str]:
        """Returns the tags that the pack's `tag_patterns` give to a name, such as `onset=vowel`."""
        tags = {}
        for tag, expressions in self._people.table.tag_patterns.items():
            for value, expression in expressions.items():
                if re.search(expression, name):
                    tags[tag] = value
        return tags

    def _recased(self, value: Value) -> Value:
        """Puts a name into lower or upper case, as often as the pack asks for that."""
        table, toss = self._people.table, self._rng.random()
        if toss >= table.lower_case + table.upper_case:
            return value
        letter_case = "lower" if toss < table.lower_case else "upper"
        return Value(value.title, FILTERS[letter_case](value.text), value.tags | {"letter_case": letter_case})


def _new_person(people: People, rng: Random) -> Person:
    [source] = rng.choices(people.sources, [source.weight for source in people.sources])
    return Person(source, rng.random())


def _is_for(form: Form, person_tags: Tags) -> bool:
    """Tells whether a form suits a person.

    One tagged with a gender or kinds of name is only for such persons.
    """
    return all(value in form.table.tags.get(tag, value).split(",") for tag, value in person_tags.items())


def _has_wanted_tags(tags: Tags, wanted: dict[str, list[str]]) -> bool:
    return all(tags.get(tag) in values for tag, values in wanted.items())
