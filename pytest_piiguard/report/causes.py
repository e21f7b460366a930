"""Finds the few causes behind a run's regressions, across its items."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from ..gate.entries import FaultEntry
from ..gate.kinds.base import Scored
from ..model import Tags
from ..text.printing import counted, listed
from .excerpts import Example
from .explain import EXAMPLES, Explanation, losses_of
from .selectors import Selector, digest_of
from .separation import Case, Rule, rules_for


class Loss(NamedTuple):
    """One fault that is worse than the baseline."""

    explanation: Explanation
    fault: FaultEntry
    tags: Tags

    @property
    def item(self) -> Scored:
        return self.explanation.item


@dataclass(frozen=True)
class Cause:
    """Losses that have an entity or a tag in common, and so most likely one cause."""

    rule: Rule
    losses: Sequence[Loss]
    exposed: int
    """How many values like these could have got worse."""
    selector: Selector
    """Names exactly these losses to --piiguard-cause."""

    @cached_property
    def items(self) -> list[Scored]:
        """Those with the most losses first."""
        items = {loss.item.key: loss.item for loss in self.losses}
        return [items[key] for key, _ in Counter(loss.item.key for loss in self.losses).most_common()]

    @property
    def headline(self) -> str:
        """Such as "12 values newly leak; all have context=bare, as do 3 that held"."""
        what = losses_of([(loss.item, loss.fault) for loss in self.losses], self._match)
        held = self.exposed - len(self.losses)
        if self.rule.tag:
            also = f", as {'does' if held == 1 else 'do'} {held} that held" if held else ""
            return f"{what}; all have {self.rule.condition}{also}"
        if self.losses[0].fault.alarm:
            return what
        return f"{what}; no tag sets them apart from the {held} that held" if held else f"{what}; none held"

    @property
    def extent(self) -> str:
        """Such as "in PESEL (9), NIP (3); pl; 2 items"."""
        sizes = Counter(loss.item.entity for loss in self.losses).most_common()
        entities = listed([f"{entity} ({size})" for entity, size in sizes], 6)
        languages = listed(sorted({loss.item.language for loss in self.losses}), 8)
        return f"in {entities}; {languages}; {counted(len(self.items), 'item')}"

    @property
    def advice(self) -> str | None:
        return next((item.advice for item in self.items if item.advice), None)

    @property
    def examples(self) -> list[tuple[Scored, Example]]:
        """One of each entity in turn. Within an entity, what leaks the most characters comes first."""
        by_entity: dict[str, list[Loss]] = {item.entity: [] for item in self.items}
        for loss in sorted(self.losses, key=_plainness, reverse=True):
            by_entity[loss.item.entity].append(loss)
        turns = zip_longest(*(losses[:EXAMPLES] for losses in by_entity.values()))
        chosen = [loss for turn in turns for loss in turn if loss][:EXAMPLES]
        return [(loss.item, loss.explanation.example(loss.fault)) for loss in chosen]

    @property
    def _match(self) -> str:
        return self.losses[0].explanation.rules.match


def causes_of(explanations: Iterable[Explanation]) -> list[Cause]:
    """Of the items that regressed, the largest first. Items of different kinds share no cause."""
    by_kind: dict[str, list[Explanation]] = {}
    for one in explanations:
        if can_be_accepted_by_cause(one.item):
            by_kind.setdefault(one.item.section, []).append(one)
    causes = [cause for own in by_kind.values() for cause in _causes(own, is_only_kind=len(by_kind) == 1)]
    return sorted(causes, key=lambda cause: -len(cause.losses))


def together(causes: Sequence[Cause]) -> Cause:
    losses = [loss for cause in causes for loss in cause.losses]
    everything = Rule(frozenset(loss.item.entity for loss in losses))
    selector = Selector(digest=digest_of((loss.item.key, loss.fault) for loss in losses))
    return Cause(everything, losses, sum(cause.exposed for cause in causes), selector)


def can_be_accepted_by_cause(item: Scored) -> bool:
    """An item that has also lost evidence, or has a looser policy, is looked at by itself."""
    baseline = item.baseline
    return baseline.standing == "regressed" and not (baseline.recorded or baseline.gone or baseline.obstacle)


def _causes(explanations: Sequence[Explanation], is_only_kind: bool) -> list[Cause]:
    losses, held = [], []
    for one in explanations:
        worse = one.item.baseline.worse
        losses += [Loss(one, fault, one.tags_of(fault)) for fault in worse]
        held += [Case(one.item.entity, one.with_unit(tags), broke=False) for tags in one.held_beside(worse)]
    rules = rules_for([*held, *(Case(one.item.entity, one.tags, broke=True) for one in losses)])
    causes = []
    for number, rule in enumerate(rules):
        selector = Selector(rule, but=tuple(one for one in rules[:number] if one.entities & rule.entities))
        own = [loss for loss in losses if selector.picks(loss.item.entity, loss.tags)]
        exposed = len(own) + sum(selector.picks(case.entity, case.tags) for case in held)
        if len(rules) == 1 and is_only_kind:
            selector = Selector()
        if own:
            digest = digest_of((loss.item.key, loss.fault) for loss in own)
            causes.append(Cause(rule, own, exposed, selector._replace(digest=digest)))
    return causes


def _plainness(loss: Loss) -> tuple[bool, bool]:
    """A value that was masked and is now wholly visible shows a cause best."""
    fault = loss.fault
    return fault.loss == "new leak", list(fault.visible) == [(fault.start, fault.end)]


def selected_faults(selector: Selector, explanation: Explanation) -> list[FaultEntry]:
    """Those losses of one item that belong to a cause."""
    item = explanation.item
    return [one for one in item.baseline.worse if selector.picks(item.entity, explanation.tags_of(one))]
