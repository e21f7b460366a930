"""Groups a run's losses by their likely cause, and names each group for --piiguard-cause.

One edit to a detector often breaks many items. `causes_of` finds the few groups behind them, so that a user
can look at each group and accept it by itself.

A `Selector` is the name of a group. `NIP,PESEL:context=bare@3f9a2c1e` means the losses in NIP and PESEL that
have the tag context=bare. Further rules after a `/` take losses out again, and `all` stands for every loss.
After the `@` comes a digest of the losses that were shown, so the same words never accept another set.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..errors import ConfigError
from ..gate.checks.base import Scored
from ..gate.items import FaultEntry
from ..gate.verdict import Verdict
from ..model import ItemKey, Tags
from ..text.printing import counted, listed
from .excerpts import Example
from .explain import EXAMPLES, Explanation, losses_of
from .separation import Observation, Rule, rules_for
from .wording import wording_of

_ALL = "all"


class Selector(NamedTuple):
    """Names the losses of one cause and no others. Its text is the value of --piiguard-cause."""

    rule: Rule | None = None
    """This picks the losses. None picks every loss."""
    but: tuple[Rule, ...] = ()
    """These take losses out again, because they belong to other causes."""
    digest: str = ""

    def picks(self, entity: str, tags: Tags) -> bool:
        if self.rule is None:
            return True
        return self.rule.picks(entity, tags) and not any(one.picks(entity, tags) for one in self.but)

    def __str__(self) -> str:
        if self.rule is None:
            return f"{_ALL}@{self.digest}"
        excluded = [one._replace(entities=one.entities & self.rule.entities) for one in self.but]
        return "/".join(map(_rule_text, [self.rule, *excluded])) + f"@{self.digest}"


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
    exposed: int
    """This counts the values like these that could have got worse, including those that did."""
    selector: Selector
    """This names exactly these losses to --piiguard-cause."""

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
        held = self.exposed - len(self.losses)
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
        """Returns a few examples, taking one from each entity in turn.

        Within an entity, new leaks come first, and among them those that are wholly visible.
        """
        by_entity: dict[str, list[Loss]] = {item.entity: [] for item in self.items}
        for loss in sorted(self.losses, key=_rank_as_example, reverse=True):
            by_entity[loss.item.entity].append(loss)
        turns = zip_longest(*(losses[:EXAMPLES] for losses in by_entity.values()))
        chosen = [loss for turn in turns for loss in turn if loss][:EXAMPLES]
        return [(loss.item, loss.explanation.example(loss.fault)) for loss in chosen]

    @property
    def _match(self) -> str:
        return self.losses[0].explanation.rules.match


def causes_of(explanations: Iterable[Explanation]) -> list[Cause]:
    """Returns the causes behind the items that regressed, the largest first.

    Items of different checks never share a cause.
    """
    by_kind: dict[str, list[Explanation]] = {}
    for one in explanations:
        if can_be_accepted_by_cause(one.item):
            by_kind.setdefault(one.item.section, []).append(one)
    causes = [cause for own in by_kind.values() for cause in _causes(own, is_only_kind=len(by_kind) == 1)]
    return sorted(causes, key=lambda cause: -len(cause.losses))


def together(causes: Sequence[Cause]) -> Cause:
    """Joins all of a run's causes into one, whose selector picks every loss."""
    losses = [loss for cause in causes for loss in cause.losses]
    everything = Rule(frozenset(loss.item.entity for loss in losses))
    selector = Selector(digest=digest_of_losses((loss.item.key, loss.fault) for loss in losses))
    return Cause(everything, losses, sum(cause.exposed for cause in causes), selector)


def can_be_accepted_by_cause(item: Scored) -> bool:
    """Tells whether an item has regressed, is not yet recorded, and has nothing else to accept.

    An item that has also lost evidence, or has a looser policy, must be looked at by itself.
    """
    baseline = item.baseline
    return baseline.standing is Verdict.REGRESSED and not (
        baseline.recorded or baseline.gone or baseline.obstacle
    )


def selected_faults(selector: Selector, explanation: Explanation) -> list[FaultEntry]:
    """Returns those losses of one item that the selector picks."""
    item = explanation.item
    return [one for one in item.baseline.worse if selector.picks(item.entity, explanation.tags_of(one))]


def _causes(explanations: Sequence[Explanation], is_only_kind: bool) -> list[Cause]:
    """Finds the causes among the items of one check. `is_only_kind` says that no other check has any."""
    losses, held = [], []
    for one in explanations:
        worse = one.item.baseline.worse
        losses += [Loss(one, fault, one.tags_of(fault)) for fault in worse]
        held += [
            Observation(one.item.entity, one.with_unit(tags), broke=False) for tags in one.held_beside(worse)
        ]
    rules = rules_for([*held, *(Observation(one.item.entity, one.tags, broke=True) for one in losses)])
    causes = []
    for number, rule in enumerate(rules):
        selector = Selector(rule, but=tuple(one for one in rules[:number] if one.entities & rule.entities))
        own = [loss for loss in losses if selector.picks(loss.item.entity, loss.tags)]
        exposed = len(own) + sum(selector.picks(case.entity, case.tags) for case in held)
        if len(rules) == 1 and is_only_kind:
            selector = Selector()
        if own:
            digest = digest_of_losses((loss.item.key, loss.fault) for loss in own)
            causes.append(Cause(rule, own, exposed, selector._replace(digest=digest)))
    return causes


def _rank_as_example(loss: Loss) -> tuple[bool, bool]:
    """Ranks a loss as an example. A value that was masked and is now wholly visible shows a cause best."""
    fault = loss.fault
    return fault.loss == "new leak", list(fault.visible) == [(fault.start, fault.end)]


def read_selector(text: str) -> Selector:
    """Parses the value of --piiguard-cause."""
    rules, _, digest = text.rpartition("@")
    if not rules or not digest:
        raise ConfigError("--piiguard-cause takes what a failure prints, such as PESEL:context=bare@3f9a2c1e")
    if rules == _ALL:
        return Selector(digest=digest)
    rule, *but = map(_parse_rule, rules.split("/"))
    return Selector(rule, tuple(but), digest)


def digest_of_losses(losses: Iterable[tuple[ItemKey, FaultEntry]]) -> str:
    """Returns a short digest of a set of losses.

    It depends on places alone, as a baseline does, so it gives nothing of a value away.
    """
    rows = sorted(ascii((*key, *one.where, *one.visible, one.missed, one.alarm)) for key, one in losses)
    return sha256("\n".join(rows).encode()).hexdigest()[:8]


def _rule_text(rule: Rule) -> str:
    tag = f":{_escaped([rule.tag])}={_escaped(rule.values)}" if rule.tag else ""
    return _escaped(rule.entities) + tag


def _parse_rule(text: str) -> Rule:
    entities, _, tag = text.partition(":")
    name, _, values = tag.partition("=")
    return Rule(_unescaped(entities), unquote(name, errors="surrogatepass"), _unescaped(values))


def _escaped(names: Iterable[str]) -> str:
    return ",".join(quote(name, safe="", errors="surrogatepass") for name in sorted(names))


def _unescaped(text: str) -> frozenset[str]:
    return frozenset(unquote(name, errors="surrogatepass") for name in text.split(","))
