"""One item, checked: its scores, its floors and its baseline together."""

from dataclasses import dataclass, replace

from ..config.floors import floors_for
from ..errors import BaselineError
from ..model import FALSE_ALARMS, ItemKey
from ..scoring.outcomes import NEED_LABELS, Cell, FalseAlarms, Result, Scores
from .baseline import Record, record_of
from .plan import Plan
from .runner import Run
from .verdict import Breach, Policy, Verdict, check_baseline, check_floors


@dataclass(frozen=True)
class Judged:
    """What every kind of item has."""

    key: ItemKey
    old: Record | BaselineError | None
    new: Record
    bound: str
    breaches: list[Breach]
    verdict: Verdict


@dataclass(frozen=True)
class Check(Judged):
    scores: Scores
    result: Cell | FalseAlarms
    labelled: bool = True


def check_item(
    key: ItemKey, plan: Plan, run: Run, old: Record | BaselineError | None, policy: Policy
) -> Check:
    settings, scores = plan.config.settings, run.scores
    result = scores.false_alarms if key.entity == FALSE_ALARMS else scores.cells[key.entity]
    new = record_of(
        result, scores.documents, plan.corpus(key.corpus).version, settings.match, run.setup.versions
    )
    labelled = run.setup.labelled
    if not labelled:
        if settings.match in NEED_LABELS:
            raise (plan.config.place / "match").error("needs labels, and this detector gives none")
        new = replace(
            new, counts={name: count for name, count in new.counts.items() if name not in NEED_LABELS}
        )
    judged = judge(key, plan, result, old, new, policy, labelled)
    return Check(**vars(judged), scores=scores, result=result, labelled=labelled)


def holds_on_former_version(key: ItemKey, plan: Plan, run: Run, old: Record) -> bool:
    """Whether a run on the corpus version of the baseline would be recorded without --piiguard-accept."""
    scores = run.scores
    result = scores.false_alarms if key.entity == FALSE_ALARMS else scores.cells[key.entity]
    new = record_of(result, scores.documents, old.corpus, plan.config.settings.match, {})
    verdict = check_baseline(new, old, Policy(alpha=plan.alpha(key.corpus)))
    return verdict.standing != "regressed" and len(verdict.changes.worse) <= len(verdict.changes.better)


def judge(
    key: ItemKey,
    plan: Plan,
    result: Result,
    old: Record | BaselineError | None,
    new: Record,
    policy: Policy,
    labelled: bool = True,
) -> Judged:
    settings = plan.config.settings
    new = replace(new, configured_in=plan.config_name if plan.is_configured(key) else "")
    breaches = check_floors(result, floors_for(key, plan.floors), settings.match, settings.bound, labelled)
    verdict = Verdict("off") if settings.baseline is False else check_baseline(new, old, policy)
    return Judged(key, old, new, settings.bound, breaches, verdict)
