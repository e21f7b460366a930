"""Divides broken values into the few groups that explain them, by their entity and one of their tags.

A tag explains a group if, within each of its entities, the values that have the tag broke far more often
than those that lack it. The tag that does so best is taken first, and the search goes on among the rest.
"""

from collections import Counter
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from ..config.floors import Tag
from ..gate.kinds.pinned import LABEL, PATTERN
from ..model import Tags

_MOST_TAGS = 12
_TELLING = 20
"""The least G statistic of a group. One tag in 100,000 reaches it by chance."""
_MOST_NAMED = 3
"""So many entities that broke whatever their tags are a group each. More are likely to share a cause."""


class Case(NamedTuple):
    """A value that could have got worse."""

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
        """Its tag in words, such as "form=dashed or dotted"."""
        return f"{self.tag}={' or '.join(sorted(self.values))}"

    def picks(self, entity: str, tags: Tags) -> bool:
        return entity in self.entities and (not self.tag or tags.get(self.tag) in self.values)


def rules_for(cases: Sequence[Case]) -> list[Rule]:
    """Each broken case belongs to the first of these rules that picks it."""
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


def _by_entity(cases: Sequence[Case], rules: Sequence[Rule], named: set[str]) -> list[Rule]:
    """Rules for what no tag explains. `named` holds the entities that tags explain in part."""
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
    """Another value of the same tag, in entities that it already explains, is the same cause.

    The patterns of a detector are edited one by one, so the first few of those stay apart.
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


def _best_rule(cases: Sequence[Case]) -> Rule | None:
    counts: dict[str, _Counts] = {}
    for case in cases:
        counts.setdefault(case.entity, _Counts()).add(case)
    scores: dict[Tag, dict[str, float]] = {}
    for entity, own in counts.items():
        for tag in own.broken_with:
            if (score := own.separation(tag)) is not None:
                scores.setdefault(tag, {})[entity] = score
    best = max(sorted(scores), key=lambda tag: sum(scores[tag].values()), default=None)
    if best is None or sum(scores[best].values()) < _TELLING:
        return None
    name, value = best
    return Rule(frozenset(scores[best]), name, frozenset([value]))


class _Counts:
    """The cases of one entity, and those of them that broke, in all and by tag."""

    def __init__(self) -> None:
        self.total = self.broken = 0
        self.total_with: Counter[Tag] = Counter()
        self.broken_with: Counter[Tag] = Counter()

    def add(self, case: Case) -> None:
        self.total += 1
        self.total_with.update(case.tags.items())
        if case.broke:
            self.broken += 1
            self.broken_with.update(case.tags.items())

    def separation(self, tag: Tag) -> float | None:
        """The G statistic of the tag against breaking. None if the tag does not explain this entity."""
        broken, total = self.broken_with[tag], self.total_with[tag]
        other_broken, others = self.broken - broken, self.total - total
        if not others or broken / total <= 2 * other_broken / others:
            return None
        score = 2 * (_fit(broken, total) + _fit(other_broken, others) - _fit(self.broken, self.total))
        return score if score >= _TELLING or broken > other_broken else None


def _fit(hits: int, total: int) -> float:
    """The log-likelihood of these counts under their own rate."""
    return sum(count * log(count / total) for count in (hits, total - hits) if count)
