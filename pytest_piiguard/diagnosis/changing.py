"""Makes each of the `changes` to the bases, and finds out which make a value leak.

The changes that are commonest in real text are tried first, so a small budget is spent on those.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import reasons
from .bases import Target
from .changes import Change, beside, company, long_texts, neighbours, respellings
from .reasons import Failure, Reason
from .samples import Samples
from .shrinking import shrunk
from .trials import Asker, Trial

_OF_THE_REST = 0.8
_IN_LONG_TEXTS = 4
"""So many entities are tried in long texts, unless a model finds them."""
_WEAK = 0.3
"""A model that masks fewer of an entity's values than this loses one at any change."""
_EXPLAINED_BY = {
    reasons.REPEATED: reasons.SECOND,
    reasons.MANY: reasons.SECOND,
    reasons.ADJACENT: reasons.SECOND,
    reasons.OTHER_ENTITY: reasons.SECOND,
    reasons.CONTAINER: reasons.LINES,
    reasons.LONG: reasons.LONG,
}
"""A failure for the first reason says nothing new of an entity that has one for the second."""


class _Planned(NamedTuple):
    """Is a change to one base of a target. `rank` is 0 for the first base."""

    target: Target
    rank: int
    change: Change

    @property
    def priority(self) -> float:
        """Says how soon to try it. A model is asked about more values, and patterns about more changes."""
        repeats: int = (2 if self.target.keeps_sentence else 1_000) ** self.rank
        return self.change.reason.share * self.change.weight * self.target.commonness / repeats


def leaks_after_a_change(
    asker: Asker, samples: Samples, targets: Sequence[Target], longest: int
) -> Iterator[Failure]:
    """Yields a failure for each change that makes a base leak. No text is longer than `longest`."""
    targets = [one for one in targets if one.bases and (one.recall >= _WEAK or not one.keeps_sentence)]
    targets.sort(key=lambda one: -one.commonness)
    planned: list[_Planned] = []
    for target in targets:
        for rank, base in enumerate(target.bases):
            anchored = _leaks_beside_any_text(asker, base, samples.words[:2])
            yield from anchored.values()
            changes = [*respellings(asker, base, target), *neighbours(base, target, samples)]
            if rank == 0:
                changes += company(asker, base, target, targets, samples)
                if target in targets[: 1 if target.keeps_sentence else _IN_LONG_TEXTS]:
                    changes += long_texts(base, samples, longest)
            # Where any text on one side makes it leak, other text there can show nothing more.
            changes = [one for one in changes if not any(getattr(one.trial, side) for side in anchored)]
            planned += [_Planned(target, rank, one) for one in changes]
    planned.sort(key=lambda one: -one.priority)
    asker.outcomes([trial for *_, one in planned for trial in (one.start, one.trial) if trial], _OF_THE_REST)
    yield from _failures(asker, planned)


def _failures(asker: Asker, planned: Sequence[_Planned]) -> Iterator[Failure]:
    """Yields a failure for each change that made a masked value leak, unless an earlier one explains it."""
    found: set[tuple[str, Reason | None]] = set()
    for target, rank, (trial, reason, detail, weight, start) in planned:
        base, outcome = target.bases[rank], asker.known(trial)
        if not (outcome and outcome.is_wrong and asker.was_right(start or base)):
            continue
        if (target.entity, _EXPLAINED_BY.get(reason)) not in found:
            found.add((target.entity, reason))
            failure = Failure(trial, outcome, reason, start or base, detail, weight)
            failure = _looked_into(asker, failure) if base.is_alone else failure
            by_chance = reasons.BY_CHANCE if target.keeps_sentence else 1
            yield failure._replace(weight=failure.weight * target.recall * target.weight * by_chance)


def _leaks_beside_any_text(asker: Asker, base: Trial, words: Sequence[str]) -> dict[str, Failure]:
    """Gives a failure for each side, "before" or "after", on which any word makes a lone value leak."""
    if not base.is_alone:
        return {}
    texts, failures = [*words, "and then", "7 of"], {}
    for side, reason, trials in (
        ("before", reasons.TEXT_BEFORE, [base.within(f"{one} ") for one in texts]),
        ("after", reasons.TEXT_AFTER, [base.within("", f" {one}") for one in texts]),
    ):
        if all(map(asker.is_wrong, trials)) and (outcome := asker.known(trials[0])):
            failures[side] = Failure(trials[0], outcome, reason, base)
    return failures


def _looked_into(asker: Asker, failure: Failure) -> Failure:
    """Shrinks a failure whose change added much text, which may show a simpler reason."""
    trial = failure.trial
    if failure.reason is reasons.LONG:
        trial = shrunk(trial, asker.is_wrong)
        return failure._replace(trial=trial, detail=f", as at {len(trial.text):,} characters")
    if failure.reason is not reasons.CONTAINER:
        return failure
    if failure.nearest and trial.value.text != failure.nearest.value.text and asker.is_wrong(trial.between()):
        return failure._replace(reason=reasons.ESCAPED, trial=trial.between())
    return failure_around(asker, failure)


def failure_around(asker: Asker, failure: Failure) -> Failure:
    """Shrinks a leak whose value is masked alone. If one character is left beside it, that is the reason."""
    trial = shrunk(failure.trial, asker.is_wrong)
    failure = failure._replace(trial=trial, outcome=asker.known(trial) or failure.outcome)
    side, text = ("before", trial.before) if trial.before else ("after", trial.after)
    if trial.before and trial.after:
        return failure
    if len(text) == 1 or text.isalpha():
        _, reason, detail, weight, _ = beside(trial, side, text[-1] if side == "before" else text[0])
        return failure._replace(reason=reason, detail=detail, weight=weight)
    if side == "after" and re.fullmatch(r" [^\W\d_]{1,6}", text):
        return failure._replace(reason=reasons.WORD_AFTER, detail="")
    return failure
