"""Divides broken values into the few groups that explain them, by their entity and one of their tags.

A tag explains a group if, within each of its entities, the values that have the tag broke far more often
than those that lack it. The tag that does so best is taken first, and the search goes on among the rest.
"""

from collections import Counter
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from ..config.floors import Tag
from ..gate.pinned.replay import LABEL, PATTERN
from ..model import Tags
from ..text.printing import clipped

_MOST_TAGS = 12
_LONGEST_VALUE = 70
_LEAST_SCORE = 20
"""A group needs at least this G statistic. One tag in 100,000 reaches it by chance."""
_MOST_NAMED = 3
"""Up to this many entities that broke whatever their tags get a group each. More likely share a cause."""


class Observation(NamedTuple):
    """Holds a value that could have got worse, and says whether it did."""

    entity: str
    tags: Tags
    broke: bool


class Rule(NamedTuple):
    """Picks the values of some entities: all of them, or those with one of some values of a tag."""

    entities: frozenset[str]
    tag: str = ""
    values: frozenset[str] = frozenset()

    @property
    def condition(self) -> str:
        """Returns the rule's tag in words, such as "form=dashed or dotted"."""
        return f"{self.tag}={' or '.join(clipped(one, _LONGEST_VALUE) for one in sorted(self.values))}"

    def picks(self, entity: str, tags: Tags) -> bool:
        return entity in self.entities and (not self.tag or tags.get(self.tag) in self.values)


def rules_for(cases: Sequence[Observation]) -> list[Rule]:
    """Returns the rules that explain the broken values. Each belongs to the first rule that picks it."""
    rules: list[Rule] = []
    named: set[str] = set()
    unsearched = cases
    for _ in range(_MOST_TAGS):
        rule = _best_rule(unsearched)
        if rule is None:
            break
        picked = [case.broke for case in unsearched if rule.picks(case.entity, case.tags)]
        unsearched = [case for case in unsearched if not rule.picks(case.entity, case.tags)]
        # One change seldom keeps to one tag. A weak tag among what it left over is no new cause.
        if named.isdisjoint(rule.entities) or picked.count(True) > picked.count(False):
            _add(rule, rules)
            named |= rule.entities
    return rules + _by_entity(cases, rules, named)


def _by_entity(cases: Sequence[Observation], rules: Sequence[Rule], named: set[str]) -> list[Rule]:
    """Returns rules for what no tag explains. `named` holds the entities that tags explain in part."""
    broken: Counter[str] = Counter()
    sound: Counter[str] = Counter()
    for case in cases:
        if not any(rule.picks(case.entity, case.tags) for rule in rules):
            (broken if case.broke else sound)[case.entity] += 1
    apart = broken.keys() - named
    if len(broken.keys() & named) > _MOST_NAMED:  # a change that wide also grazes further entities
        apart = {entity for entity in apart if broken[entity] > sound[entity]}
    if len(apart) > _MOST_NAMED:
        apart = set()
    groups = [*({entity} for entity in sorted(apart)), broken.keys() - apart]
    return [Rule(frozenset(group)) for group in groups if group]


def _add(rule: Rule, rules: list[Rule]) -> None:
    """Adds a rule, or merges it into an earlier one with the same tag.

    Another value of a tag, in entities that the tag already explains, is the same cause. But the patterns of
    a detector are edited one by one, so the first few of those stay apart.
    """
    alike = [earlier for earlier in rules if earlier.tag == rule.tag]
    if rule.tag in (PATTERN, LABEL) and len(alike) <= _MOST_NAMED:
        rules.append(rule)
        return
    for at, earlier in reversed(list(enumerate(rules))):
        if earlier.tag == rule.tag and rule.entities <= earlier.entities:
            rules[at] = earlier._replace(values=earlier.values | rule.values)
            return
    rules.append(rule)


def _best_rule(cases: Sequence[Observation]) -> Rule | None:
    """Returns the rule for the tag with the highest score over all entities, or None if it may be chance."""
    counts: dict[str, _Counts] = {}
    for case in cases:
        counts.setdefault(case.entity, _Counts()).add(case)
    scores: dict[Tag, dict[str, float]] = {}
    for entity, own in counts.items():
        for tag in own.broken_with:
            if (score := own.separation(tag)) is not None:
                scores.setdefault(tag, {})[entity] = score
    best = max(sorted(scores), key=lambda tag: sum(scores[tag].values()), default=None)
    if best is None or sum(scores[best].values()) < _LEAST_SCORE:
        return None
    name, value = best
    return Rule(frozenset(scores[best]), name, frozenset([value]))


class _Counts:
    """Counts the values of one entity, and those of them that broke, in all and by tag."""

    def __init__(self) -> None:
        self.total = self.broken = 0
        self.total_with: Counter[Tag] = Counter()
        self.broken_with: Counter[Tag] = Counter()

    def add(self, case: Observation) -> None:
        self.total += 1
        self.total_with.update(case.tags.items())
        if case.broke:
            self.broken += 1
            self.broken_with.update(case.tags.items())

    def separation(self, tag: Tag) -> float | None:
        """Returns the G statistic of the tag against breaking, or None if it does not explain this entity.

        Values with the tag must break over twice as often as the others. If the score is low, they must also
        be most of those that broke.
        """
        broken, total = self.broken_with[tag], self.total_with[tag]
        other_broken, others = self.broken - broken, self.total - total
        if not others or broken / total <= 2 * other_broken / others:
            return None
        score = 2 * (
            _log_likelihood(broken, total)
            + _log_likelihood(other_broken, others)
            - _log_likelihood(self.broken, self.total)
        )
        return score if score >= _LEAST_SCORE or broken > other_broken else None


def _log_likelihood(hits: int, total: int) -> float:
    """Returns the log-likelihood of these counts under their own rate."""
    return sum(count * log(count / total) for count in (hits, total - hits) if count)
