"""Fills a pack's patterns to write one document, and notes where each value lands.

`Writer` does the filling. The functions after it respell a value, with a layout or another script's digits,
and make hard negatives that differ from a valid identifier only in their check digit.
"""

import re
from collections.abc import Iterator, Mapping
from random import Random
from typing import NamedTuple

from ...errors import CorpusError
from ...model import NO_TAGS, Document, Negative, Span, Tags
from ...text.folding import compact, unaccented
from .packs import BODY, Entry, Form, Pack
from .patterns import (
    CONTEXTS,
    FILTERS,
    Characters,
    Choice,
    Ending,
    ListEntry,
    Number,
    Pattern,
    SchemeValue,
    Slot,
    parts_of,
)
from .schemes import Scheme

_MAX_DEPTH = 30
_REDRAWS = 40


WRONG_CHECK_DIGIT = "wrong_check_digit"
"""This is the kind of the hard negatives with a wrong check digit that a pack brings itself.

Their tag `of` names the entity that they resemble.
"""

_DRAWS = 100
_LAST_DIGIT = re.compile(r"[0-9](?=\D*$)")


class Value(NamedTuple):
    """Holds one drawn value or hard negative, before it is written into a text."""

    title: str
    """The title, such as "Mr ", stands before the value and is no part of it."""
    text: str
    tags: dict[str, str]


class Writer:
    """Writes patterns into one growing text, and keeps the gold values and hard negatives in it.

    Each call of `write` adds to `text`, `spans` and `negatives`, and `document` gives the result. All chance
    comes from `rng`, so the same stream writes the same text.
    """

    def __init__(
        self, pack: Pack, rng: Random, *, case: str = "", depth: int = 0, fixed: Mapping[str, str] = NO_TAGS
    ) -> None:
        """Starts an empty text, whose endings are those of the grammatical `case`.

        `fixed` gives the text of lists that are not to be drawn from, as in {"mail_last": "nowak"}. `depth`
        counts the patterns that this writer is nested in, to catch one that refers to itself.
        """
        self.text = ""
        self.spans: list[Span] = []
        self.negatives: list[Negative] = []
        self._pack, self._rng, self._case, self._depth = pack, rng, case, depth
        self._fixed = fixed
        self._used: set[int] = set()

    def write(self, entry: Entry, body: Entry | None = None) -> None:
        """Fills an entry's pattern and adds it to the text.

        If the entry is a frame, `body` fills its `{body}`.
        """
        if self._depth > _MAX_DEPTH:
            raise entry.place.error("a list or a value refers to itself")
        self._depth += 1
        self._write(entry.pattern, entry, body)
        self._depth -= 1

    def document(self, id: str = "", tags: Tags = NO_TAGS) -> Document:
        """Returns what has been written so far as a document."""
        return Document(id, self._pack.language, self.text, tuple(self.spans), tuple(self.negatives), tags)

    def value(self, form: Form, case: str = "") -> Value:
        """Draws one value of a form, without writing it."""
        table, tags = form.table, dict(form.table.tags)
        text = self._plain(form.entry, case)
        if table.ascii:
            text, tags["diacritics"] = self._perhaps_unaccented(text, form, case)
        if table.layout:
            try:
                text = lay_out(text, table.layout)
            except ValueError as error:
                raise form.entry.place.error(str(error)) from None
        if not compact(text):
            raise form.entry.place.error("makes a value with no letter or digit")
        if table.digits:
            text = with_digits(text, table.digits)
        if case:
            tags["case"] = case
        return Value(self._plain(form.title, case), text, tags)

    def pick(self, forms: list[Form]) -> Form:
        """Draws one of the forms, by their weights."""
        return self._rng.choices(forms, [form.table.weight for form in forms])[0]

    def _perhaps_unaccented(self, text: str, form: Form, case: str) -> tuple[str, str]:
        """Drops a value's diacritics as often as its form asks.

        It returns the text, and the tag `diacritics` that says what became of them.
        """
        if self._rng.random() >= form.table.ascii:
            return text, "none" if unaccented(text) == text else "kept"
        for _ in range(_REDRAWS):  # a name without diacritics cannot lose them
            if unaccented(text) != text:
                break
            text = self._plain(form.entry, case)
        return unaccented(text), "none" if unaccented(text) == text else "folded"

    def _write(self, pattern: Pattern, entry: Entry, body: Entry | None) -> None:
        rng = self._rng
        for part in pattern:
            match part:
                case str():
                    self.text += part
                case Choice(options):
                    self._write(rng.choice(options), entry, body)
                case Number(low, high, width):
                    self.text += str(rng.randint(low, high)).zfill(width)
                case Characters(alphabet, least, most):
                    self.text += "".join(rng.choices(alphabet, k=rng.randint(least, most)))
                case Ending(paradigm):
                    column = self._pack.cases.index(self._case) if self._case else 0
                    self.text += self._pack.endings[paradigm].endings[column]
                case SchemeValue(name):
                    self.text += self._pack.schemes[name].make(rng)
                case ListEntry(name, _) if name == BODY and body:
                    self.write(body)
                case ListEntry(name, ()) if name not in self._fixed:
                    self.write(self._unused(name))
                case ListEntry(name, filters):
                    text = self._fixed.get(name) or self._plain(self._unused(name), self._case)
                    for filter_name in filters:
                        text = FILTERS[filter_name](text)
                    self.text += text
                case Slot():
                    self._fill(part)

    def _unused(self, name: str) -> Entry:
        """Draws an entry of a list, avoiding those that the document has used while others are left."""
        entries = self._pack.lists[name]
        entry = self._rng.choice([one for one in entries if id(one) not in self._used] or entries)
        self._used.add(id(entry))
        return entry

    def _plain(self, entry: Entry, case: str) -> str:
        """Returns the text of an entry without writing it. The entry must hold no value of its own."""
        inner = Writer(self._pack, self._rng, case=case, depth=self._depth, fixed=self._fixed)
        inner.write(entry)
        if inner.spans or inner.negatives:
            raise entry.place.error("a value or a filtered list cannot hold another value")
        return inner.text

    def _value_for(self, slot: Slot) -> Value:
        """Draws the value for a slot. A subclass may choose it in another way."""
        return self.value(self.pick(self._pack.forms_for(slot)), slot.case)

    def _fill(self, slot: Slot) -> None:
        """Writes a slot's title and value, and records the value as a span or a hard negative."""
        title, text, tags = self._value_for(slot)
        tags.update(("context", word) for word in slot.words if word in CONTEXTS)
        opens_sentence = not self.text or self.text.endswith(("\n", ". ", "! ", "? "))
        self.text += FILTERS["capital"](title) if opens_sentence else title
        start = len(self.text)
        self.text += text
        if slot.name.startswith("!"):
            if passed := _checksums_passed(self._pack, text):
                tags["checksum"] = passed
            self.negatives.append(Negative(start, len(self.text), slot.name[1:], tags))
        else:
            self.spans.append(Span(start, len(self.text), slot.name, tags))


def _checksums_passed(pack: Pack, text: str) -> str:
    """Names the entities whose checksum a hard negative passes by chance, joined by "+"."""
    value = compact(text)
    if not value.isascii():
        return ""
    passed = set()
    for entity in pack.entities:
        if any(scheme.passes and scheme.passes(value) for scheme in schemes_of(pack, entity)):
            passed.add(entity)
    return "+".join(sorted(passed))


def schemes_of(pack: Pack, entity: str) -> Iterator[Scheme]:
    """Yields the schemes that the patterns of an entity's forms name."""
    for form in pack.forms[entity]:
        for part in parts_of(form.entry.pattern):
            if isinstance(part, SchemeValue):
                yield pack.schemes[part.name]


def with_digits(text: str, digits: str) -> str:
    """Writes a text's digits in another script: `with_digits("12", "٠١٢٣٤٥٦٧٨٩")` is `"١٢"`."""
    return text.translate(str.maketrans("0123456789", digits))


def lay_out(value: str, layout: str) -> str:
    """Regroups a value by a layout: `lay_out("12345", "##-##_")` is `"12-34"`.

    Each # takes the next character of the value, each _ drops it, and anything else is inserted.
    """
    if (places := layout.count("#") + layout.count("_")) != len(value):
        raise ValueError(f"the layout has {places} places, for a value of {len(value)} characters")
    characters = iter(value)
    taken = (next(characters) if mark in "#_" else mark for mark in layout)
    return "".join(character for mark, character in zip(layout, taken, strict=True) if mark != "_")


def with_wrong_check_digit(pack: Pack, entity: str, tags: Tags, rng: Random) -> str:
    """Returns a hard negative that looks like a value of the entity with these tags, but fails its check.

    If the pack has a form for that, it is used. Otherwise the last digit of a valid value is changed. This
    raises CorpusError if the entity has no check digit.
    """
    writer, ready = Writer(pack, rng), f"!{WRONG_CHECK_DIGIT}"
    if ready in pack.forms and (forms := pack.forms_with(ready, {**tags, "of": entity})):
        return writer.value(writer.pick(forms)).text
    checks = [scheme.passes for scheme in schemes_of(pack, entity) if scheme.passes]

    def passes(text: str) -> bool:
        return compact(text).isascii() and any(check(compact(text)) for check in checks)

    for _ in range(_DRAWS):
        valid = writer.value(writer.pick(pack.forms_with(entity, tags))).text
        spoilt = _LAST_DIGIT.sub(str(rng.randrange(10)), valid)
        if passes(valid) and not passes(spoilt):
            return spoilt
    raise CorpusError(f"{entity} has no check digit{' in that form' if tags else ''} to get wrong")
