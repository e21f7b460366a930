"""Works out which entities a guard attempts, from what it masked and what it called that.

A pattern for phone numbers also masks some passport numbers, and that is no attempt at passports. A label
or a placeholder such as `[PHONE]` shows such an accident. With `[REDACTED]` only the shapes can: the masked
passports are all written like the masked values of another entity.

`piiguard check` leaves out both sorts of accident. A gate leaves out only the first, since an entity that it
does not watch can start to leak unseen.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..entities import GROUP_OF, GROUPS, IDENTIFIER, IGNORE, REDACTED, Labels
from ..gate.detection import Run
from ..gate.pinned.replay import Replay
from ..model import Answer, Document, Range
from ..text.characters import character_map, shape_of

_NAME = re.compile(r"[^\W\d]+(?:[ -][^\W\d]+)*")
_FILLER = re.compile(r"(?i)redacted|masked|hidden|removed|filtered|pii|\bx+\b")
_TAG = re.compile(r"[\[<{(*%].*[\]>})*%]|[A-Z_\d]+")
_ABBREVIATIONS = {
    "CARD": "CREDIT_CARD",
    "CC": "CREDIT_CARD",
    "MAIL": "EMAIL",
    "TEL": "PHONE",
    "IPV": "IP_ADDRESS",
}
"""Placeholders have these too. As labels they are in no table, since a user may mean something else."""
_RARELY, _MOSTLY = 0.1, 0.5


class Masked(NamedTuple):
    """Says how much of a value a guard hid, and as what."""

    share: float = 0.0
    called: str = ""
    """This is the entity or group that its label or placeholder names, or else that name itself."""
    hidden: Range = (0, 0)
    """This is the widest stretch of the text that was hidden there."""
    name: str = ""
    """This is the label, or the word in the placeholder, as the guard wrote it."""
    placeholder: str = ""
    disguise: str = ""
    """If the guard changed the value and it can be read all the same, this says how, such as "as Base64"."""


class Attempt(NamedTuple):
    """Counts the values of one entity that a guard treated alike."""

    entity: str
    group: str
    called: str
    shape: str
    """This is the shape of what was hidden, if that is a number."""
    is_touched: bool
    is_whole: bool
    values: int = 1


def masked_in(text: str, place: Range, answer: Answer, labels: Labels) -> Masked:
    """Says how much of a stretch an answer hides, and what the guard called it."""
    start, end = place
    near = [one for one in answer.predictions if one.start < end and start < one.end]
    near = [one for one in near if labels[one.label] != IGNORE]
    disguise = next((one.how for one in answer.copies if one.start < end and start < one.end), "")
    if not near:
        is_changed = any(edit.start < end and start < edit.end for edit in answer.edits)
        return Masked(hidden=place, disguise=disguise) if is_changed and disguise else Masked()
    left = character_map(text[start:end])
    size = left.count(1)
    for one in near:
        low, high = max(one.start, start) - start, min(one.end, end) - start
        left[low:high] = bytes(high - low)
    widest = max(near, key=lambda one: (min(one.end, end) - max(one.start, start), one.score or 0))
    names = [one.label for one in near if one[:2] == widest[:2] and one.label != REDACTED]
    placeholder = "".join(edit.text for edit in answer.edits if edit.start < end and start < edit.end)
    if _TAG.fullmatch(placeholder.strip()):  # a fake value or a hash names nothing
        names += [_FILLER.sub("", name).strip("_ -") for name in _NAME.findall(placeholder)]
    entities = [_entity_for(name, labels) for name in names if name]
    known = [one for one in entities if one in labels.groups]
    called = min(known or entities, key=lambda one: one == IDENTIFIER, default="")
    return Masked(
        1 - left.count(1) / size if size else 1.0,
        called,
        widest[:2],
        next(filter(None, names), ""),
        placeholder,
        disguise,
    )


def _entity_for(name: str, labels: Labels) -> str:
    """Returns the entity that a label or a placeholder names, also if that is in the plural."""
    entities = [
        _ABBREVIATIONS.get(labels[one], labels[one]) for one in (name, name.upper().removesuffix("S"))
    ]
    return next((one for one in entities if one in labels.groups), entities[0])


def attempt_at(entity: str, text: str, place: Range, masked: Masked, labels: Labels) -> Attempt:
    """Describes what became of one value, with nothing left of it but the shape of a number."""
    hidden = text[slice(*(place if masked.share == 1 else masked.hidden))]
    is_number = 2 * sum(map(str.isdecimal, hidden)) > len(hidden)
    called = entity if masked.called == labels.scored_as(entity) else masked.called
    return Attempt(
        entity,
        labels.group_of(labels.scored_as(entity)),
        called if called in labels.groups or called == entity else "",
        shape_of(hidden) if is_number else "",
        is_touched=bool(masked.share or masked.disguise),
        is_whole=masked.share == 1,
    )


def attempts_in(run: object) -> list[Attempt]:
    """Counts what became of all values of a run. Of pinned text, only the labels are known."""
    if isinstance(run, Replay):
        named = sorted({pin.label for pins in set(run.texts.now) for pin in pins} & GROUP_OF.keys())
        return [Attempt(one, GROUP_OF[one], one, "", True, True) for one in named] + attempts_in(run.labelled)
    if not isinstance(run, Run):
        return []
    labels = run.scores.mapping

    def attempts(document: Document, answer: Answer) -> Iterator[Attempt]:
        for start, end, entity, _ in document.spans:
            masked = masked_in(document.text, (start, end), answer, labels)
            yield attempt_at(entity, document.text, (start, end), masked, labels)

    counts = Counter(one for pair in zip(run.documents, run.answers, strict=True) for one in attempts(*pair))
    return [one._replace(values=count) for one, count in counts.items()]


class Scope:
    """Sorts entities by whether a guard attempts them."""

    def __init__(self, attempts: Iterable[Attempt]) -> None:
        self._by_entity: dict[str, list[Attempt]] = {}
        for one in attempts:
            self._by_entity.setdefault(one.entity, []).append(one)
        self.named = [entity for entity in self._by_entity if self._by_name(entity)]
        """The guard calls some values of these by their own name."""
        self._names = {one.called for entity in self.named for one in self._by_name(entity)} - {IDENTIFIER}
        # Nothing speaks against a label whose own entity was not tried, as with PESEL on English text.
        self._names |= GROUP_OF.keys() - GROUPS.keys() - self._by_entity.keys()

    @property
    def possible(self) -> list[str]:
        """Lists the entities that the guard may attempt: all but those that it names as something else."""
        return [entity for entity in self._by_entity if entity in self.named or self._unnamed(entity)]

    @property
    def certain(self) -> list[str]:
        """Lists the entities that the guard attempts beyond doubt. A stray value or two do not count."""
        certain = []
        for entity in self.named:
            if _size(self._by_name(entity)) > 1 or self._rate(entity, self._by_name(entity)) >= _RARELY:
                certain.append(entity)
        rest = [entity for entity in self.possible if entity not in certain]
        for entity in sorted(rest, key=lambda entity: -self._rate(entity, _whole(self._unnamed(entity)))):
            taken = {one.shape for other in certain for one in self._by_entity[other]} - {""}
            if (
                self._rate(entity, (one for one in self._unnamed(entity) if one.shape not in taken))
                >= _RARELY
            ):
                certain.append(entity)
        return [entity for entity in self._by_entity if entity in certain]

    def _by_name(self, entity: str) -> list[Attempt]:
        return [one for one in self._by_entity[entity] if is_own_name(one.called, entity)]

    def _unnamed(self, entity: str) -> list[Attempt]:
        """Gives the values that are hidden, at least in part, and not by a rule for another entity.

        Numbers look alike, but other values do not. So a label that hides nearly all of those is meant to,
        as is one for URLs that hides IP addresses.
        """
        hidden = [one for one in self._by_entity[entity] if one.is_touched]
        unlike = [
            one
            for one in _whole(hidden)
            if not one.shape or IDENTIFIER != one.group == GROUP_OF.get(one.called)
        ]
        is_meant = self._rate(entity, unlike) >= _MOSTLY
        return [one for one in hidden if is_meant or one.called not in self._names]

    def _rate(self, entity: str, some: Iterable[Attempt]) -> float:
        return _size(some) / _size(self._by_entity[entity])


def is_own_name(called: str, entity: str) -> bool:
    """Tells whether a label is an entity's own, or that of a group which has no other member."""
    return called == entity or GROUPS.get(called) == (entity,)


def _whole(attempts: Iterable[Attempt]) -> list[Attempt]:
    return [one for one in attempts if one.is_whole]


def _size(attempts: Iterable[Attempt]) -> int:
    return sum(one.values for one in attempts)
