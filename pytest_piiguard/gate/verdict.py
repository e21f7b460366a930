"""Decides an item: its floors, then its baseline. A verdict is a value; nothing here prints or writes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..config.floors import Floor
from ..errors import BaselineError
from ..scoring.statistics import Rate, grouped_p_value, paired_p_value
from .baseline import OWN, HalfMerged, Record
from .changes import Changes, compare

ALPHA = 0.05
_WEAKENS = "a new policy weakens the gate"

Standing = Literal[
    "off", "missing", "damaged", "not comparable", "regressed", "evidence gone", "not yet recorded", "held",
    "must pass", "in conflict",
]  # fmt: skip
Cause = Literal["beyond", "nothing to count", "too few", "no labels"]


class Breach(NamedTuple):
    """A floor that does not hold."""

    floor: Floor
    rate: Rate
    cause: Cause


@dataclass(frozen=True)
class Policy:
    """What the user allows this run to do to a baseline."""

    update: bool = False
    accept: bool = False
    alpha: float | None = None
    """The level of the paired test under `significant`; None under `any`."""
    obstacle: str = ""
    """Why the corpus version of the baseline may not be left for another without --piiguard-accept."""
    loosened: str = ""
    """The guard's policies that the baseline was recorded without."""


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    """How the run stands to the baseline that was there before it."""
    changes: Changes = Changes()  # noqa: RUF009
    write: bool = False
    """The baseline is to be replaced by this run."""
    p_value: float | None = None
    obstacle: str = ""

    @property
    def passed(self) -> bool:
        return self.write or self.standing in ("off", "held")


def check_floors(
    floors: Iterable[Floor], rate_for: Callable[[Floor], Rate | None], bound: str
) -> list[Breach]:
    breaches = []
    for floor in floors:
        rate = rate_for(floor)
        if rate is None:
            breaches.append(Breach(floor, Rate(0, 0), "no labels"))
        elif not rate.total:
            # A tag under a "*" need not occur in every cell. The plan has checked that it occurs in some.
            if not floor.tag:
                breaches.append(Breach(floor, rate, "nothing to count"))
        elif not _holds(floor, rate, bound):
            best = Rate(0 if floor.is_ceiling else rate.total, rate.total)
            breaches.append(Breach(floor, rate, "beyond" if _holds(floor, best, bound) else "too few"))
    return breaches


def _holds(floor: Floor, rate: Rate, bound: str) -> bool:
    low = high = rate.hits / rate.total
    if bound == "lower":
        low, high = rate.interval
    return high <= floor.limit if floor.is_ceiling else low >= floor.limit


def check_baseline(new: Record, old: Record | BaselineError | None, policy: Policy) -> Verdict:
    """The ratchet: a run may do better than its baseline, and only --piiguard-accept lets it do worse."""
    if old is None:
        return Verdict("missing", write=policy.update)
    if isinstance(old, HalfMerged):
        return _check_half_merged(new, old.sides, policy)
    if isinstance(old, BaselineError):  # what it excused is unknown, so replacing it may accept a leak
        return Verdict("damaged", write=policy.accept)
    if old.takes != new.takes:  # its faults were made in another shape, so they excuse nothing here
        return Verdict("not comparable", write=policy.accept, obstacle="the carrier has changed")
    if old.corpus != new.corpus:
        return Verdict(
            "not comparable",
            write=policy.accept or (policy.update and not policy.obstacle and not policy.loosened),
            obstacle=policy.obstacle or (_WEAKENS if policy.loosened else ""),
        )
    changes = compare(old, new)
    lost, gained = len(changes.worse), len(changes.better)
    p_value = _p_value(changes, new) if policy.alpha and lost > gained else None
    if lost and (policy.alpha is None or (p_value is not None and p_value <= policy.alpha)):
        return Verdict("regressed", changes, policy.accept, p_value, _WEAKENS if policy.loosened else "")
    if policy.loosened:
        return Verdict("not comparable", changes, policy.accept, obstacle=_WEAKENS)
    if changes.gone.size:
        return Verdict("evidence gone", changes, policy.accept, p_value)
    # Recording a net loss that is too small to fail would let the baseline sink step by step.
    may_write = policy.accept or (policy.update and lost <= gained)
    if old.match != new.match:
        return Verdict("not comparable", changes, may_write)
    return Verdict(
        "not yet recorded" if changes.unrecorded else "held", changes, may_write and old != new, p_value
    )


def _check_half_merged(new: Record, sides: Sequence[Record], policy: Policy) -> Verdict:
    """A plain update settles a merge only if the run has no fault that either side would have refused."""
    is_pinned = new.changes is not None  # so it was compared with no side
    is_alike = all((one.corpus, one.match, one.takes) == (new.corpus, new.match, new.takes) for one in sides)
    if is_pinned or policy.loosened or not is_alike:
        return Verdict("damaged", write=policy.accept)
    changes = [compare(side, new) for side in sides]
    unseen = set(new.faults).intersection(*(one.unrecorded for one in changes))
    refused = unseen.union(*(one.worse for one in changes))
    # A file of the user's own documents that knows of none has been cut, and would excuse their loss.
    is_cut = any(new.seen and not side.seen for side in sides)
    if refused or is_cut or any(one.gone.size for one in changes):
        excused = set(changes[0].before).intersection(changes[-1].before)
        return Verdict("damaged", Changes(sorted(refused), before=sorted(excused)), policy.accept)
    return Verdict("held" if len(sides) == 1 else "in conflict", write=policy.update)


def check_must_pass(new: Record, old: Record | BaselineError | None, policy: Policy) -> Verdict:
    """Nothing excuses a fault here. A baseline is not needed, and serves only to notice lost documents."""
    if new.faults:
        return Verdict("must pass", Changes(worse=new.faults))
    return Verdict("off", write=policy.update) if old is None else check_baseline(new, old, policy)


def _p_value(changes: Changes, record: Record) -> float:
    """The chance that noise alone would lose as much.

    A noisy detector errs on a whole document, or on a value wherever it recurs, so in our corpora those
    count once. A user's corpus may be a few long documents, so there each value counts.
    """
    if record.corpus == OWN:
        return paired_p_value(len(changes.worse), len(changes.better))
    texts = {document.id: document.text for document in record.documents}
    by_document: Counter[str] = Counter()
    by_value: Counter[str] = Counter()
    for faults, loss in ((changes.worse, 1), (changes.better, -1)):
        for fault in faults:
            text = texts.get(fault.document)
            by_document[fault.document] += loss
            by_value[fault.document if text is None else text[fault.start : fault.end]] += loss
    return max(grouped_p_value(losses.values()) for losses in (by_document, by_value))


def alpha_for(items: Sequence[object]) -> float:
    """Bonferroni's correction: an unchanged but noisy detector fails one run in twenty, not one item."""
    return ALPHA / len(items)
