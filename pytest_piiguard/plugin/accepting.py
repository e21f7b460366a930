"""What a run with --piiguard-accept does beyond writing baselines: it checks a cause, and keeps a reason."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..errors import BaselineError
from ..gate.acceptances import Acceptance, place_text
from ..gate.baseline import Record
from ..gate.changes import without_losses
from ..gate.checks import Baseline, Check
from ..gate.entries import Item, Unscored
from ..gate.kinds.base import Scored
from ..gate.verdict import Policy
from ..model import PINNED
from ..report.causes import can_be_accepted_by_cause, selected_faults
from ..report.explain import Explanation
from ..report.provenance import Accepted
from ..report.selectors import Selector, digest_of
from .snapshots import Snapshots


def accept_cause(
    selector: Selector,
    check_against: Callable[[Baseline, Policy], Check],
    old: Baseline,
    alpha: float | None,
    explain: Callable[[Scored], Explanation],
) -> tuple[Check, Record | None]:
    """Checks one item and accepts its losses of one cause. Also gives its new baseline, if it has any."""
    check = check_against(old, Policy(alpha=alpha))
    chosen = selected_faults(selector, explain(check.item)) if can_be_accepted_by_cause(check.item) else []
    if not chosen:
        return check, None
    places = {(fault.where, fault.alarm) for fault in chosen}
    others = [fault for fault in check.changes.worse if (fault.where, fault.alarm) not in places]
    assert isinstance(old, Record)
    # With other losses left, it keeps the old versions, so that their failure still says what changed.
    if others and check.record.pins_keeping:
        pins = check.record.pins_keeping({fault.where for fault in others})
        record = replace(check.record, pins=pins, versions=old.versions)
        left = [fault for fault in check.item.baseline.worse if (fault.where, fault.alarm) not in places]
        check = check._replace(item=replace(check.item, baseline=replace(check.item.baseline, worse=left)))
    elif others:
        faults = without_losses(check.record, others, check.changes.before)
        record = replace(check.record, faults=faults, versions=old.versions)
        record = replace(record, counts={**record.counts, **check.item.implied_counts(record)})
        check = check_against(record, Policy(alpha=alpha))
    else:
        check = check_against(old, Policy(update=True, accept=True, alpha=alpha))
        record = check.record
    comparison = replace(check.item.baseline, accepted=tuple(chosen))
    return check._replace(item=replace(check.item, baseline=comparison)), record


def check_cause(selector: Selector, items: Sequence[Item]) -> None:
    """Refuses unless the items have accepted exactly the losses that the failure showed."""
    losses = []
    for item in items:
        if isinstance(item, Scored):
            losses += [(item.key, fault) for fault in item.baseline.accepted]
    if digest_of(losses) != selector.digest:
        raise BaselineError(
            "nothing was accepted: --piiguard-cause names other losses than this run has. "
            "Run the gate again, and use the command that it prints"
        )


def acceptance_of(reason: str, items: Sequence[Item]) -> Acceptance | None:
    """None if this run has weakened no baseline."""
    places: dict[str, str] = {}
    changes: set[str] = set()
    for item in sorted(items, key=lambda item: item.key):
        if isinstance(item, Unscored) and item.vanished and item.status == "passed":
            places[item.id] = ""
        elif isinstance(item, Scored) and item.baseline.weakened:
            faults = item.baseline.accepted or item.baseline.worse
            if item.entity == PINNED:  # a lost pin leaves no fault behind: it is evidence given up
                faults = ()
            places[item.id] = " ".join(place_text(fault.where) for fault in faults)
            changes.update(item.baseline.versions_changed)
    return Acceptance(reason, sorted(changes), places) if places else None


def in_force(snapshots: Snapshots, items: Sequence[Item]) -> Iterator[Accepted]:
    """The acceptances that still excuse a fault of these items, or that gave evidence up."""
    faults = {}
    for item in items:
        if isinstance(item, Scored):
            faults[item.id] = {place_text(fault.where) for fault in item.faults or ()}
    for acceptance in snapshots.acceptances():
        standing = {}
        for id, places in acceptance.items.items():
            count = len(faults.get(id, set()).intersection(places.split()))
            if count or not places:
                standing[id] = count
        if standing:
            yield Accepted(acceptance.reason, standing)
