"""Fills a pack's patterns to write one document, and notes where each value lands."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import NamedTuple

from ...model import NO_TAGS, Document, Negative, Span, Tags
from ...text.folding import compact, unaccented
from .pack_parts import BODY, Entry, Form, Pack
from .patterns import (
    CONTEXTS,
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
from .spelling import FILTERS, lay_out, with_digits

_MAX_DEPTH = 30
_REDRAWS = 40


class Value(NamedTuple):
    title: str
    """Stands before the value and is no part of it."""
    text: str
    tags: dict[str, str]


class Writer:
    """Grows `text` with each `write`, and keeps the gold values and hard negatives in it."""

    def __init__(
        self, pack: Pack, rng: Random, *, case: str = "", depth: int = 0, fixed: Mapping[str, str] = NO_TAGS
    ) -> None:
        """`fixed` gives the text of lists that are not to be drawn from, as in {"mail_last": "nowak"}."""
        self.text = ""
        self.spans: list[Span] = []
        self.negatives: list[Negative] = []
        self._pack, self._rng, self._case, self._depth = pack, rng, case, depth
        self._fixed = fixed
        self._used: set[int] = set()

    def write(self, entry: Entry, body: Entry | None = None) -> None:
        if self._depth > _MAX_DEPTH:
            raise entry.place.error("a list or a value refers to itself")
        self._depth += 1
        self._write(entry.pattern, entry, body)
        self._depth -= 1

    def document(self, id: str = "", tags: Tags = NO_TAGS) -> Document:
        return Document(id, self._pack.language, self.text, tuple(self.spans), tuple(self.negatives), tags)

    def value(self, form: Form, case: str = "") -> Value:
        """Draws one value of a form, without writing it."""
        table, tags = form.table, dict(form.table.tags)
        text = self._plain(form.entry, case)
        if table.ascii:
            text, tags["diacritics"] = self._perhaps_folded(text, form, case)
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
        return self._rng.choices(forms, [form.table.weight for form in forms])[0]

    def _perhaps_folded(self, text: str, form: Form, case: str) -> tuple[str, str]:
        """The text, and what became of its diacritics."""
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
        """A document does not say the same thing twice, while the list has something else."""
        entries = self._pack.lists[name]
        entry = self._rng.choice([one for one in entries if id(one) not in self._used] or entries)
        self._used.add(id(entry))
        return entry

    def _plain(self, entry: Entry, case: str) -> str:
        inner = Writer(self._pack, self._rng, case=case, depth=self._depth, fixed=self._fixed)
        inner.write(entry)
        if inner.spans or inner.negatives:
            raise entry.place.error("a value or a filtered list cannot hold another value")
        return inner.text

    def _value_for(self, slot: Slot) -> Value:
        return self.value(self.pick(self._pack.forms_for(slot)), slot.case)

    def _fill(self, slot: Slot) -> None:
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
    """The entities whose checksum a hard negative passes by chance."""
    value = compact(text)
    if not value.isascii():
        return ""
    passed = set()
    for entity in pack.entities:
        if any(scheme.passes and scheme.passes(value) for scheme in schemes_of(pack, entity)):
            passed.add(entity)
    return "+".join(sorted(passed))


def schemes_of(pack: Pack, entity: str) -> Iterator[Scheme]:
    for form in pack.forms[entity]:
        for part in parts_of(form.entry.pattern):
            if isinstance(part, SchemeValue):
                yield pack.schemes[part.name]
