"""Rare but valid values: a pack's `stress` forms, each in sentences that its grammar fits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from ..pack_parts import Entry, Form, Pack
from ..patterns import Slot, parts_of
from ..writer import Writer
from .cutting import excerpts_of, has_suffix, sentences_of
from .excerpt import Excerpt, Piece
from .material import Draw, Ring, digest

_TRIES = 8


def rare_forms(pack: Pack, entity: str) -> dict[str, Form]:
    """By a name that does not depend on the form's place in its file."""
    return {_name(form): form for form in pack.forms.get(entity, ()) if form.table.stress}


class Sentences:
    """A pack's sentences, by the entities that they hold."""

    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._entries: list[Entry] = []
        for entries in pack.lists.values():
            self._entries += entries
        for topic in pack.topics.values():
            self._entries += topic.sentences
        self._rings = {entity: self._ring_of(entity) for entity in pack.entities}

    def _ring_of(self, entity: str) -> Ring[Entry]:
        return Ring({repr(entry.pattern): entry for entry in self._entries if _slots(entry, entity)})

    def holding(self, entity: str, form: Form, draw: Draw) -> list[Excerpt]:
        """A few excerpts, each with a new value of the form."""
        offering = _Offering(**vars(self._pack), entity=entity, form=form)
        key = draw.key
        excerpts: list[Excerpt] = []
        for entry in self._rings[entity].walk(key):
            if any(map(offering.fits, _slots(entry, entity))):
                written = _written(offering, entry, Random(f"{key}/{entry.pattern}"))
                excerpts += (excerpt for excerpt in written if draw.material.may_use(excerpt.pieces))
            if len(excerpts) >= _TRIES:
                break
        if excerpts:
            return excerpts
        title, text, tags = Writer(self._pack, Random(key)).value(form)
        value = Piece(text, entity, tags=tags).tagged(range="rare", context="key")
        return [Excerpt((Piece(f"{entity.lower()}: {title}"),), value, ())]


@dataclass(kw_only=True)
class _Offering(Pack):
    """A pack that fills every slot that it can with one rare form."""

    entity: str
    form: Form

    def fits(self, slot: Slot) -> bool:
        if slot.name != self.entity:
            return False
        # No sentence asks for a rare value of a tag, such as form=middle_initial, so any will do.
        usual = set(self.usual_tags(slot.name))
        rare = {tag for tag, value in self.form.table.tags.items() if (tag, value) not in usual}
        wanted = tuple((tag, values) for tag, values in slot.wanted if tag not in rare)
        if self.form not in super().forms_for(slot._replace(wanted=wanted), stress=True):
            return False
        return slot.case in ("", *self.cases[:1]) or self._inflects(slot.case)

    def forms_for(self, slot: Slot, *, stress: bool = False) -> list[Form]:
        if not self.fits(slot):
            return super().forms_for(slot, stress=stress)
        table = replace(self.form.table, tags={**self.form.table.tags, "range": "rare"})
        return [self.form._replace(table=table)]

    def _inflects(self, case: str) -> bool:
        return len({Writer(self, Random(0)).value(self.form, one).text for one in ("", case)}) > 1


def _written(pack: Pack, entry: Entry, rng: Random) -> Iterator[Excerpt]:
    writer = Writer(pack, rng)
    writer.write(entry)
    for sentence in sentences_of(writer.document()):
        yield from (one for one in excerpts_of(sentence) if "range" in one.value.tags and not has_suffix(one))


def _slots(entry: Entry, entity: str) -> list[Slot]:
    return [part for part in parts_of(entry.pattern) if isinstance(part, Slot) and part.name == entity]


def _name(form: Form) -> str:
    table = form.table
    return "rare_" + digest(f"{table.pattern}/{table.layout}/{table.digits}/{table.title}").hex()[:6]
