"""Joins the failures that have one cause, says in words what each group is, and puts the commonest first."""

import re
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..report.calls import Kind
from ..text.printing import clipped, listed
from . import reasons
from .reasons import Failure, Reason
from .samples import grouped

_PLURALS = {"it is": "they are", "it has": "they have", "its": "their", "it": "them"}
_MOST_DETAILS = 5
_MOST_MARKS = 20
"""A pattern that fails beside so many marks wants white space, so a letter that touches is the same cause."""


class InLanguage(NamedTuple):
    """Holds a failure with the language in which the guard was asked."""

    language: str
    failure: Failure


class Group(NamedTuple):
    """Holds failures with one cause. The one that shows it best comes first."""

    members: Sequence[InLanguage]

    @property
    def kind(self) -> Kind:
        return kind_of(self.members[0].failure)

    @property
    def entities(self) -> list[str]:
        """Lists the entities that leak, or else what the guard took the harmless text for."""
        failures = [one.failure for one in self.members]
        return list(
            dict.fromkeys(filter(None, (one.trial.entity or one.outcome.masked.called for one in failures)))
        )

    @property
    def summary(self) -> str:
        """Says what goes wrong, as in "EMAIL leaks in lower case"."""
        first, entities = self.members[0].failure, self.entities
        own = [one.failure for one in self.members if one.failure.reason is first.reason]
        details = list(dict.fromkeys(filter(None, (one.detail for one in own))))
        if self.kind == "failure":
            where = (
                ""
                if first.reason is reasons.PROBLEM
                else f" {first.reason.words.format(_joined(first, details))}"
            )
            return f"the guard gives no valid result{where}: {clipped(first.outcome.problem, 80)}"
        if first.reason is reasons.FALSE_ALARM:
            label = f" as {entities[0]}" if entities else ""
            return f"harmless text is masked{label}: {listed(details, _MOST_DETAILS)}"
        words = first.reason.words.format(_joined(first, details)).removesuffix(": ")
        if self.kind == "false alarm":
            return words
        part = "partly " if first.outcome.masked.share else ""
        if entities[1:]:
            return f"{listed(entities, 4)} {part}leak {_in_plural(words)}"
        return f"{entities[0]} {part}leaks {words}"


def kind_of(failure: Failure) -> Kind:
    """Tells a leak from a false alarm, and from a failure to give any valid result."""
    if not failure.outcome.is_wrong:
        return "failure"
    return "leak" if failure.trial.entity else "false alarm"


def groups_of(failures: Sequence[InLanguage]) -> list[Group]:
    """Groups failures by their cause. The commonest in real text comes first."""
    anchored = {(one.trial.entity, one.reason) for _, one in failures}
    failures = [one for one in failures if (one.failure.trial.entity, _side_of(one.failure)) not in anchored]
    marks = _marks_by_entity(failures)
    groups = grouped(failures, lambda one: _cause_of(one.failure, marks)).values()
    return [
        Group(sorted(own, key=_rank_as_example)) for own in sorted(groups, key=_share_of_all, reverse=True)
    ]


def _side_of(failure: Failure) -> Reason | None:
    """Gives the wider reason that would explain a failure too: any text before the value, or any after it."""
    if failure.reason not in (reasons.SURROUNDINGS, reasons.PUNCTUATION, reasons.TOUCHED, reasons.WORD_AFTER):
        return None
    return reasons.TEXT_BEFORE if failure.trial.before else reasons.TEXT_AFTER


def _share_of_all(group: Sequence[InLanguage]) -> float:
    """Estimates how often real text meets a cause. Several failures that show the same count once."""
    failures = sorted((one.failure for one in group), key=_share)
    measured = [one for one in failures if one.reason in reasons.MEASURED]
    others = {(one.trial.entity, one.detail): one for one in failures if one.reason not in reasons.MEASURED}
    by_entity = grouped(others.values(), lambda one: one.trial.entity).values()
    # However many marks or places fail, no more values leak than meet the reason.
    capped = (min(sum(map(_share, own)), 2 * _share(max(own, key=_share))) for own in by_entity)
    return sum(map(_share, measured)) + sum(capped)


def _share(failure: Failure) -> float:
    """Estimates how often real text has what makes this trial fail."""
    entity = reasons.ENTITY_SHARES.get(failure.trial.entity, reasons.OTHER_SHARE)
    return failure.reason.share * failure.weight * entity


def _rank_as_example(one: InLanguage) -> tuple[float, bool, int]:
    """Ranks a failure by how well it shows its cause: a common one that leaks whole, in a short text."""
    failure = one.failure
    worth = _share(failure) * (1 if failure.nearest else 0.1) * (1 if failure.detail else 0.3)
    if failure.reason is reasons.WORDING and failure.nearest:  # a small change that shows it all tells most
        likeness = SequenceMatcher(None, failure.trial.text, failure.nearest.text).ratio()
        worth = round(likeness * (1 - failure.outcome.masked.share), 1)
    if failure.reason is reasons.NEVER_WHOLE:  # one that the guard has changed shows what it does
        worth = float(bool(failure.outcome.masked.share or failure.outcome.masked.disguise))
    return -round(worth, 6), failure.outcome.masked.share > 0, len(failure.trial.text)


def _marks_by_entity(failures: Sequence[InLanguage]) -> dict[str, frozenset[str]]:
    """Gives the marks beside which each entity leaks. Entities with much the same marks get the same set."""
    own = [one for _, one in failures if one.reason is reasons.PUNCTUATION]
    marks: dict[str, frozenset[str]] = {}
    for entity, alike in grouped(own, lambda one: one.trial.entity).items():
        ours = frozenset(one.detail for one in alike)
        similar = (theirs for theirs in marks.values() if 2 * len(ours & theirs) > len(ours | theirs))
        marks[entity] = next(similar, ours)
    return marks


def _cause_of(failure: Failure, marks: dict[str, frozenset[str]]) -> Hashable:
    reason, entity = failure.reason, failure.trial.entity
    if kind_of(failure) == "failure":
        return failure.outcome.problem.partition(":")[0]  # of an exception, that is its type
    if reason is reasons.FALSE_ALARM:
        return reason, failure.outcome.masked.called
    if reason is reasons.PUNCTUATION or (
        reason is reasons.TOUCHED and len(marks.get(entity, ())) >= _MOST_MARKS
    ):
        return reasons.PUNCTUATION, marks[entity]
    if reason is reasons.LAYOUT:  # several values of one tag, such as the places of one API
        return reason, failure.detail.partition("=")[0]
    return reason, "" if reason.is_shared else entity


def _joined(failure: Failure, details: Sequence[str]) -> str:
    """Joins the details of a group into the words of its reason."""
    if failure.reason is reasons.LONG:
        return failure.detail
    if failure.reason is reasons.LAYOUT:
        name = failure.detail.partition("=")[0]
        return (
            f"{name}={listed([one.removeprefix(f'{name}=') for one in details], _MOST_DETAILS)}"
            if name
            else "some places"
        )
    if failure.reason is reasons.PUNCTUATION:
        sides = grouped(details, lambda one: one.rpartition(" ")[2]).items()
        return "; ".join(
            f"{listed([one.rpartition(' ')[0] for one in own], 4)} {side} it" for side, own in sides
        )
    if ":" in failure.reason.words or len(details) > 3:
        return listed(details, _MOST_DETAILS)
    return " or ".join(filter(None, [", ".join(details[:-1]), *details[-1:]]))


def _in_plural(words: str) -> str:
    """Rewrites the words of a reason for several entities: "when it has" becomes "when they have"."""
    for one, many in _PLURALS.items():
        words = re.sub(rf"\b{one}\b", many, words)
    return words
