"""Groups a run's losses by their likely cause, and names each group for --piiguard-cause.

One edit to a detector often breaks many items. `causes_of` finds the few groups behind them, so that a user
can look at each group and accept it by itself.

A group's name is a digest of its losses, such as `3f9a2c1e`. The command that accepts it runs the items again
and groups their losses in the same way, so the same name never accepts any other losses.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import zip_longest
from typing import NamedTuple

from ..gate.checks.base import Scored
from ..gate.items import FaultEntry
from ..gate.verdict import Verdict
from ..model import ItemKey, Tags
from ..text.printing import counted, listed
from .excerpts import Example
from .explain import EXAMPLES, Explanation, losses_of
from .separation import Observation, Rule, rules_for
from .wording import wording_of

_RELEASE = re.compile(r"(version|model|revision) .*|.* -> \d+(\.\d+){2}.*")
"""This matches a change of a library or a model, which may bring several unrelated regressions."""


class Loss(NamedTuple):
    """Holds one fault that is worse than the baseline, with its tags and its item's explanation."""

    explanation: Explanation
    fault: FaultEntry
    tags: Tags

    @property
    def item(self) -> Scored:
        return self.explanation.item


@dataclass(frozen=True)
class Cause:
    """Holds losses that have an entity or a tag in common, and so most likely have one cause."""

    rule: Rule
    losses: Sequence[Loss]
    held: int
    """This counts the values that the rule picks, and that did not get worse."""
    joined: int = 0
    """So many of the losses, at the end, are from smaller causes that were joined to it."""

    @cached_property
    def name(self) -> str:
        """Names exactly these losses to --piiguard-cause."""
        return digest_of_losses((loss.item.key, loss.fault) for loss in self.losses)

    @cached_property
    def items(self) -> list[Scored]:
        """Returns the items that the losses are in, starting with the one that has the most."""
        items = {loss.item.key: loss.item for loss in self.losses}
        return [items[key] for key, _ in Counter(loss.item.key for loss in self.losses).most_common()]

    @property
    def headline(self) -> str:
        """Says what got worse, and what sets it apart.

        An example is "12 values newly leak; all have context=bare, as do 3 that held".
        """
        what = losses_of([(loss.item, loss.fault) for loss in self.losses], self._match)
        held = self.held
        if self.joined:
            size = len(self.losses) - self.joined
            return f"{what}; {size} of them have {self.rule.condition}" if self.rule.tag else what
        if self.rule.tag:
            also = f", as {'does' if held == 1 else 'do'} {held} that held" if held else ""
            return f"{what}; all have {self.rule.condition}{also}"
        if self.losses[0].fault.alarm:
            return what
        return f"{what}; no tag sets them apart from the {held} that held" if held else f"{what}; none held"

    @property
    def extent(self) -> str:
        """Says where the losses are, as in "in PESEL (9), NIP (3); pl; 2 items"."""
        sizes = Counter(loss.item.entity for loss in self.losses).most_common()
        entities = listed([f"{entity} ({size})" for entity, size in sizes], 6)
        languages = listed(sorted({loss.item.language for loss in self.losses}), 8)
        return f"in {entities}; {languages}; {counted(len(self.items), 'item')}"

    @property
    def advice(self) -> str | None:
        """Returns the first hint that any of the items has."""
        return next(filter(None, (wording_of(item).advice for item in self.items)), None)

    @property
    def examples(self) -> list[tuple[Scored, Example]]:
        return [(loss.item, loss.explanation.example(loss.fault)) for loss in self.first_losses]

    @cached_property
    def first_losses(self) -> list[Loss]:
        """Returns a few losses to show, taking one from each entity in turn.

        Within an entity, new leaks come first, and among them those that are wholly visible.
        """
        by_entity: dict[str, list[Loss]] = {item.entity: [] for item in self.items}
        for loss in sorted(self.losses, key=_rank_as_example, reverse=True):
            by_entity[loss.item.entity].append(loss)
        turns = zip_longest(*(losses[:EXAMPLES] for losses in by_entity.values()))
        return [loss for turn in turns for loss in turn if loss][:EXAMPLES]

    @property
    def _match(self) -> str:
        return self.losses[0].explanation.rules.match


def causes_of(explanations: Iterable[Explanation]) -> list[Cause]:
    """Returns the causes behind the items that regressed, the largest first.

    Items of different checks share a cause only if one setting of the detector is all that has changed.
    """
    by_kind: dict[str, list[Explanation]] = {}
    for one in explanations:
        if can_be_accepted_by_cause(one.item):
            by_kind.setdefault(one.item.section, []).append(one)
    causes = [cause for own in by_kind.values() for cause in _causes(own)]
    causes.sort(key=lambda cause: -len(cause.losses))
    changes = {
        change for cause in causes for item in cause.items for change in item.baseline.versions_changed
    }
    is_one_setting = len(changes) == 1 and not _RELEASE.fullmatch(min(changes))
    return [together(causes)] if is_one_setting else causes


def together(causes: Sequence[Cause]) -> Cause:
    """Joins some causes into one, which keeps the rule of the first."""
    first = causes[0]
    return replace(
        first,
        losses=[loss for cause in causes for loss in cause.losses],
        joined=sum(len(one.losses) for one in causes[1:]),
    )


def can_be_accepted_by_cause(item: Scored) -> bool:
    """Tells whether an item has regressed, is not yet recorded, and has nothing else to accept.

    An item that has also lost evidence, or has a looser policy, must be looked at by itself.
    """
    baseline = item.baseline
    return baseline.standing is Verdict.REGRESSED and not (
        baseline.recorded or baseline.gone or baseline.obstacle
    )


def losses_named(name: str, explanations: Iterable[Explanation]) -> Sequence[Loss]:
    """Returns the losses of the cause with this name, or of all causes together. There may be none."""
    causes = causes_of(explanations)
    named = [one for one in (*causes, together(causes)) if one.name == name] if causes else []
    return named[0].losses if named else ()


def _causes(explanations: Sequence[Explanation]) -> list[Cause]:
    """Finds the causes among the items of one check. A value belongs to the first rule that picks it."""
    losses, held = [], []
    for one in explanations:
        worse = one.item.baseline.worse
        losses += [Loss(one, fault, one.tags_of(fault)) for fault in worse]
        held += [
            Observation(one.item.entity, one.with_unit(tags), broke=False) for tags in one.held_beside(worse)
        ]
    causes = []
    for rule in rules_for([*held, *(Observation(one.item.entity, one.tags, broke=True) for one in losses)]):
        own = [loss for loss in losses if rule.picks(loss.item.entity, loss.tags)]
        losses = [loss for loss in losses if not rule.picks(loss.item.entity, loss.tags)]
        others = [case for case in held if not rule.picks(case.entity, case.tags)]
        if own:
            causes.append(Cause(rule, own, len(held) - len(others)))
        held = others
    return causes


def _rank_as_example(loss: Loss) -> tuple[bool, bool]:
    """Ranks a loss as an example. A value that was masked and is now wholly visible shows a cause best."""
    fault = loss.fault
    return fault.loss == "new leak", list(fault.visible) == [(fault.start, fault.end)]


def digest_of_losses(losses: Iterable[tuple[ItemKey, FaultEntry]]) -> str:
    """Returns a short digest of a set of losses.

    It depends on places alone, as a baseline does, so it gives nothing of a value away.
    """
    rows = sorted(ascii((*key, *one.where, *one.visible, one.missed, one.alarm)) for key, one in losses)
    return sha256("\n".join(rows).encode()).hexdigest()[:8]
