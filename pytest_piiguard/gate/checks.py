"""Judges one item of any kind: measures it, and holds that against its floors and its baseline."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..config.floors import Floor
from ..errors import BaselineError
from ..model import ItemKey, Place
from ..text.printing import counted, listed
from .baseline import Fault, HalfMerged, Record, loads, not_whole
from .changes import Changes, Loss, losses_in, version_changes
from .entries import Comparison, FailedFloor, FaultEntry, Status
from .kinds.base import Kind, Scored, Terms
from .loosening import loosened
from .plan import Plan
from .verdict import Breach, Policy, Verdict, check_baseline, check_floors, check_must_pass

Baseline = Record | BaselineError | None
"""An item's baseline as it was found: whole, damaged or missing."""


class Check(NamedTuple):
    item: Scored
    record: Record
    """What replaces the baseline, if `item.baseline.recorded`."""
    changes: Changes
    failed_floor: Floor | None
    """The first of them, which knows its place in the config."""


def read_baseline(kind: Kind, text: str, path: str) -> Record | BaselineError:
    try:
        record = loads(text, path)
    except BaselineError as error:
        return error
    return record if kind.adds_up(record) else not_whole(path)


def check_item(key: ItemKey, plan: Plan, run: object, terms: Terms, old: Baseline, policy: Policy) -> Check:
    kind, settings = plan.kind_of(key), plan.config.settings
    measured = kind.measure(key, run, terms)
    new = replace(measured.record, configured_in=plan.config_name if plan.is_configured(key) else "")
    if isinstance(old, Record):
        old = plan.baseline_for(key, old, new)
        policy = replace(policy, loosened=loosened(key.entity, old, new))
    elif isinstance(old, HalfMerged):
        policy = replace(policy, loosened=max(loosened(key.entity, side, new) for side in old.sides))
    breaches = check_floors(plan.floors_for(key), measured.rate_for, settings.bound)
    if settings.baseline is False:
        policy = Policy()
    if plan.must_pass(key.corpus):
        verdict = check_must_pass(new, old, policy)
    else:
        verdict = Verdict("off") if settings.baseline is False else check_baseline(new, old, policy)
    comparison = _comparison(verdict, old, new, measured.remarks)
    if policy.loosened and verdict.standing == "not comparable":
        comparison = replace(comparison, cause=f"the baseline was recorded without this {policy.loosened}")
    status = _status(comparison, floors_hold=not breaches)
    item = kind(
        **key._asdict(),
        **measured.figures,
        status=status,
        baseline=comparison,
        floors_failed=[_failed_floor(breach) for breach in breaches],
        faults=_entries(new.faults, measured.remarks) if terms.detailed or status == "failed" else None,
    )
    return Check(item, new, verdict.changes, breaches[0].floor if breaches else None)


def _status(comparison: Comparison, floors_hold: bool) -> Status:
    if floors_hold and comparison.passed:
        return "passed"
    if floors_hold and comparison.standing == "missing":
        return "no baseline"
    return "failed"


def _comparison(verdict: Verdict, old: Baseline, new: Record, remarks: Mapping[Place, str]) -> Comparison:
    changes = verdict.changes
    return Comparison(
        standing=verdict.standing,
        recorded=verdict.write,
        counts=old.counts if isinstance(old, Record) else None,
        versions_changed=version_changes(old.versions, new.versions) if isinstance(old, Record) else [],
        worse=_entries(changes.worse, remarks, losses_in(changes)),
        better=_entries(changes.better, {}),
        unrecorded=_entries(changes.unrecorded, remarks),
        gone=changes.gone.size,
        cause=_cause(verdict, old, new),
        obstacle=verdict.obstacle,
        p_value=verdict.p_value,
    )


def _cause(verdict: Verdict, old: Baseline, new: Record) -> str:
    if verdict.standing == "must pass":
        return "this corpus must pass: no baseline and no acceptance excuses a fault in it"
    if not isinstance(old, Record):
        return "" if verdict.standing == "held" else str(old or "")
    if old.takes != new.takes:
        return f"not comparable: the baseline is for takes={old.takes}, this run is takes={new.takes}"
    if old.corpus != new.corpus:
        return f"not comparable: the baseline is for {old.corpus}, this run is {new.corpus}"
    if verdict.standing == "not comparable":
        return f"not comparable: the baseline is for match={old.match}, this run is match={new.match}"
    gone = verdict.changes.gone
    if not gone.size:
        return ""
    what = counted(gone.size, f"recorded {new.evidence} is", f"recorded {new.evidence}s are")
    where = f" ({listed(gone.documents)})" if gone.documents else ""
    return f"{what} gone from the corpus: deleted, relabelled or under another id{where}"


def _entries(
    faults: Iterable[Fault], remarks: Mapping[Place, str], losses: Mapping[Fault, Loss] = {}
) -> list[FaultEntry]:
    return [FaultEntry(*fault, losses.get(fault), remarks.get(fault.where, "")) for fault in faults]


def _failed_floor(breach: Breach) -> FailedFloor:
    floor, rate = breach.floor, breach.rate
    tag = "=".join(floor.tag) if floor.tag else None
    return FailedFloor(floor.metric, tag, floor.limit, breach.cause, rate.hits, rate.total)
