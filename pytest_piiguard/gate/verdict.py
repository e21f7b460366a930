"""Holds an item's measurement against its baseline. A decision is a value; nothing here prints or writes.

The gate is a ratchet. A run may do better than its baseline, and `--snapshot-update` records that. Whatever
would weaken the gate is recorded only with `--piiguard-accept` too.
"""

from collections import Counter
from collections.abc import Callable
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from ..baseline.changes import Changes, Gone
from ..baseline.record import OWN, Record, Recorded, Unsettled
from ..errors import BaselineError
from ..model import ItemKey
from ..scoring.statistics import grouped_p_value, paired_p_value
from ..text.printing import counted, listed

if TYPE_CHECKING:
    from .checks.base import Measurement

ALPHA = 0.05
"""Under `regression = "significant"`, an unchanged but noisy detector fails this share of runs at most."""
_WEAKENS = "a new policy weakens the gate"


class Remedy(Enum):
    """Says what makes an item with some verdict green."""

    NOTHING = auto()
    RECORD = auto()
    """`--snapshot-update` is enough, since nothing gets weaker."""
    ACCEPT = auto()
    """Mend the detector, or give up some of the gate with `--piiguard-accept`."""
    MEND = auto()
    """Only mending the detector helps."""


class Verdict(StrEnum):
    """Says how a run stands to the baseline that was there before it.

    The values are those of a JSON report.
    """

    OFF = "off"
    """No baseline is kept for the item."""
    HELD = "held"
    """Nothing got worse or, under `regression = "significant"`, the loss is within the noise."""
    MISSING = "missing"
    """The item has not been recorded."""
    NOT_YET_RECORDED = "not yet recorded"
    """It has faults, but only in documents that the baseline has not seen."""
    NOT_COMPARABLE = "not comparable"
    """The baseline is for another corpus version, match, carrier or policy."""
    IN_CONFLICT = "in conflict"
    """The baseline has merge conflict markers, and the run holds against what both branches recorded."""
    REGRESSED = "regressed"
    """It has a fault that the baseline does not excuse."""
    EVIDENCE_GONE = "evidence gone"
    """A recorded value or document is no longer in the corpus."""
    DAMAGED = "damaged"
    """The baseline is unreadable or deleted, or in a merge that this run cannot settle."""
    MUST_PASS = "must pass"
    """It has a fault, in a corpus where nothing excuses one."""

    @property
    def remedy(self) -> Remedy:
        if self in (Verdict.OFF, Verdict.HELD):
            return Remedy.NOTHING
        if self in (Verdict.REGRESSED, Verdict.EVIDENCE_GONE, Verdict.DAMAGED):
            return Remedy.ACCEPT
        return Remedy.MEND if self is Verdict.MUST_PASS else Remedy.RECORD

    @property
    def passes(self) -> bool:
        return self.remedy is Remedy.NOTHING

    @property
    def was_compared(self) -> bool:
        """Tells whether the run was held against a record. A fault that is not new is then a known one."""
        return self in (Verdict.HELD, Verdict.NOT_YET_RECORDED, Verdict.REGRESSED, Verdict.EVIDENCE_GONE)


class Consent(NamedTuple):
    """Says what the user allows this run to do to a baseline."""

    update: bool = False
    accept: bool = False


class Decision(NamedTuple):
    """Is a verdict, with what led to it and what follows from it."""

    verdict: Verdict
    write: bool = False
    """This run's record is to replace the baseline's."""
    changes: Changes = Changes()
    cause: str = ""
    """This says why the baseline is damaged or not comparable, or what is gone from the corpus."""
    obstacle: str = ""
    """This says why a plain update is not enough, where the verdict alone would allow one."""
    p_value: float | None = None


def decide(
    key: ItemKey,
    measured: "Measurement",
    old: Recorded,
    consent: Consent,
    alpha: float | None = None,
    why_moving_needs_accept: Callable[[Record], str] = lambda old: "",
) -> Decision:
    """Decides an item by its baseline.

    `alpha` is the level of the paired test, or None if any loss fails. `why_moving_needs_accept` is asked
    before a plain update moves a record to another version of its corpus.
    """
    new = measured.record
    if old is None:
        return Decision(Verdict.MISSING, consent.update)
    if isinstance(old, BaselineError):
        return Decision(Verdict.DAMAGED, consent.accept, cause=str(old))
    if isinstance(old, Unsettled):
        return _after_a_merge(key, measured, old, consent)
    loosened = _new_policies(key, old, new)
    if old.takes != new.takes:  # its faults were made in another shape, so they excuse nothing here
        cause = _other(f"takes={old.takes}", f"takes={new.takes}", loosened)
        return Decision(
            Verdict.NOT_COMPARABLE, consent.accept, cause=cause, obstacle="the carrier has changed"
        )
    if old.corpus != new.corpus:
        obstacle = why_moving_needs_accept(old) if consent.update and not consent.accept else ""
        obstacle = obstacle or (_WEAKENS if loosened else "")
        write = consent.accept or (consent.update and not obstacle)
        return Decision(
            Verdict.NOT_COMPARABLE, write, cause=_other(old.corpus, new.corpus, loosened), obstacle=obstacle
        )

    changes = measured.changes_since(old)
    lost, gained, gone = len(changes.worse), len(changes.better), _what_is_gone(changes.gone)
    p_value = _p_value(changes, measured) if alpha and lost > gained else None
    if lost and (alpha is None or (p_value is not None and p_value <= alpha)):
        return Decision(
            Verdict.REGRESSED, consent.accept, changes, gone, _WEAKENS if loosened else "", p_value
        )
    if loosened:
        return Decision(Verdict.NOT_COMPARABLE, consent.accept, changes, loosened, _WEAKENS)
    if gone:
        return Decision(Verdict.EVIDENCE_GONE, consent.accept, changes, gone, p_value=p_value)
    # Recording a net loss that is too small to fail would let the baseline sink step by step.
    may_write = consent.accept or (consent.update and lost <= gained)
    if old.match != new.match:
        return Decision(
            Verdict.NOT_COMPARABLE, may_write, changes, _other(f"match={old.match}", f"match={new.match}")
        )
    verdict = Verdict.NOT_YET_RECORDED if changes.unrecorded else Verdict.HELD
    is_news = old != new or bool(new.configured_in and not old.configured_in)
    return Decision(verdict, may_write and is_news, changes, p_value=p_value)


def decide_must_pass(
    key: ItemKey,
    measured: "Measurement",
    old: Recorded,
    consent: Consent,
    why_moving_needs_accept: Callable[[Record], str],
) -> Decision:
    """Decides an item in which nothing excuses a fault. Its baseline serves only to notice lost documents."""
    if measured.record.faults:
        cause = "this corpus must pass: no baseline and no acceptance excuses a fault in it"
        return Decision(Verdict.MUST_PASS, changes=Changes(measured.record.faults), cause=cause)
    return (
        Decision(Verdict.OFF, consent.update)
        if old is None
        else decide(key, measured, old, consent, None, why_moving_needs_accept)
    )


def _after_a_merge(key: ItemKey, measured: "Measurement", old: Unsettled, consent: Consent) -> Decision:
    """Lets a plain update settle a merge, but only if the run has no fault that a side would have refused."""
    new = measured.record
    for side in old.sides:
        is_alike = (side.corpus, side.match, side.takes) == (new.corpus, new.match, new.takes)
        if not is_alike or _new_policies(key, side, new):
            return Decision(Verdict.DAMAGED, consent.accept, cause=old.message)
    changes = [measured.changes_since(side) for side in old.sides]
    unseen = set(changes[0].unrecorded).intersection(changes[-1].unrecorded)
    refused = unseen.union(*(one.worse for one in changes))
    # A record of the user's own documents that knows of none has been cut, and would excuse their loss.
    is_cut = any(new.seen and not side.seen for side in old.sides)
    if refused or is_cut or any(one.gone.size for one in changes):
        excused = set(changes[0].before).intersection(changes[-1].before)
        return Decision(
            Verdict.DAMAGED, consent.accept, Changes(sorted(refused), before=sorted(excused)), old.message
        )
    if old.has_markers:
        return Decision(Verdict.IN_CONFLICT, consent.update, cause=old.message)
    return Decision(Verdict.HELD, consent.update)


def _new_policies(key: ItemKey, old: Record, new: Record) -> str:
    """Names the policies that make the item easier to pass than its baseline was.

    It is empty if none does.
    """
    titles = [one.title for one in new.policies if one not in old.policies and one.entity in ("", key.entity)]
    return f"the baseline was recorded without this {' and '.join(titles)}" if titles else ""


def _other(was: str, now: str, loosened: str = "") -> str:
    return loosened or f"not comparable: the baseline is for {was}, this run is {now}"


def _what_is_gone(gone: Gone) -> str:
    if not gone.size:
        return ""
    what = counted(gone.size, f"recorded {gone.counted_in} is", f"recorded {gone.counted_in}s are")
    where = f" ({listed(gone.documents)})" if gone.documents else ""
    if gone.counted_in == "route":
        return f"{what} no longer tried{where}"
    return f"{what} gone from the corpus: deleted, relabelled or under another id{where}"


def _p_value(changes: Changes, measured: "Measurement") -> float:
    """Gives the chance that noise alone would lose as much.

    A noisy detector errs on a whole document, or on a value wherever it recurs, so in our corpora those
    count once. A user's corpus may be a few long documents, so there each value counts.
    """
    if measured.record.corpus == OWN:
        return paired_p_value(len(changes.worse), len(changes.better))
    texts = {document.id: document.text for document in measured.documents}
    by_document: Counter[str] = Counter()
    by_value: Counter[str] = Counter()
    for faults, loss in ((changes.worse, 1), (changes.better, -1)):
        for fault in faults:
            text = texts.get(fault.document)
            by_document[fault.document] += loss
            by_value[fault.document if text is None else text[fault.start : fault.end]] += loss
    return max(grouped_p_value(losses.values()) for losses in (by_document, by_value))
