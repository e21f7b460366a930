"""A suite is one thing under test together with its items. It does all of their work without pytest."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from ..detectors.base import Detector
from ..entities import Labels, listed_entity
from ..errors import PiiguardError
from ..model import Document, ItemKey, Unit
from ..scoring.exact import exact_match
from ..scoring.outcomes import Cell
from ..scoring.statistics import paired_p_value
from ..text.printing import listed
from . import policies, runner
from .baseline import OWN, Record
from .checks import Baseline, Check, check_item
from .entries import RateEntry, RunEntry
from .evidence import NO_EVIDENCE, Evidence, evidence_of, group_rates
from .kinds.base import Terms
from .limits.running import run_limits
from .plan import Plan
from .verdict import Policy, check_baseline

if TYPE_CHECKING:
    from .cache import Cache

R = TypeVar("R")
"""What a suite makes of one corpus and language. Its kinds of item measure that."""


class Suite(ABC, Generic[R]):
    subject: ClassVar[str]
    """What messages call the thing under test."""
    title: ClassVar[str]
    """What they call its items together."""

    def __init__(self, plan: Plan, detailed: bool) -> None:
        """`detailed` says that a report will be written."""
        self.plan, self.detailed = plan, detailed
        self.labels = Labels(plan.config.settings.labels_with_own_entities)
        self._former_runs: dict[tuple[Unit, str], R | None] = {}

    @abstractmethod
    def load(self, languages: Sequence[str]) -> None:
        """Gets the thing under test ready. An error here stops all of its items."""

    @abstractmethod
    def run(self, documents: Sequence[Document], progress: runner.Progress) -> R:
        """Takes the documents of one corpus and language through the thing under test."""

    def run_unit(self, unit: Unit, progress: runner.Progress) -> R:
        """Runs all that the plan has of one corpus and language."""
        return self.run(self.plan.documents(*unit), progress)

    def entry(self, unit: Unit, run: R) -> RunEntry | None:
        """What the report says of a run as a whole, without its evidence."""
        return None

    def evidence(self, run: R) -> Evidence:
        """The documents, for explaining a red item and for the report."""
        return NO_EVIDENCE

    def check(self, key: ItemKey, run: R, old: Baseline, policy: Policy) -> Check:
        version = self.plan.corpus(key.corpus).version
        is_moving = isinstance(old, Record) and old.corpus != (version or OWN)
        if is_moving and policy.update and not policy.accept:
            assert isinstance(old, Record)
            policy = replace(policy, obstacle=self._obstacle_to_leaving(key, old))
        terms = Terms(self.plan.config, self.labels, version, self.detailed)
        return check_item(key, self.plan, run, terms, old, policy)

    def _obstacle_to_leaving(self, key: ItemKey, old: Record) -> str:
        """Runs the corpus version that was recorded, so that a move to another hides no loss."""
        which = (key.unit, old.corpus)
        if which not in self._former_runs:
            documents = self.plan.former_documents(key.unit, old.corpus)
            self._former_runs = {which: self.run(documents, runner.no_progress) if documents else None}
        run = self._former_runs[which]
        if run is None:
            return f"{old.corpus} cannot be had, so nothing shows that the {self.subject} still holds on it"
        new = (
            self.plan.kind_of(key).measure(key, run, Terms(self.plan.config, self.labels, old.corpus)).record
        )
        verdict = check_baseline(new, old, Policy(alpha=self.plan.alpha(key.corpus)))
        if verdict.standing == "regressed" or len(verdict.changes.worse) > len(verdict.changes.better):
            return f"the {self.subject} got worse on {old.corpus}: run that version to see how"
        return ""


@dataclass(frozen=True)
class Detection:
    """The run's one detector, which is loaded when it is first needed, and the cache of its predictions."""

    name: str
    load: Callable[[Sequence[str]], Detector]
    """Takes the languages that will be asked for."""
    cache: "Cache | None"

    def run(self, documents: Sequence[Document], labels: Labels, progress: runner.Progress) -> runner.Run:
        return policies.run(self.load(()), documents, labels, progress, self.cache)


class DetectorSuite(Suite[runner.Run]):
    subject = "detector"
    title = "this gate"

    def __init__(self, plan: Plan, detailed: bool, detection: Detection, with_dev_split: bool) -> None:
        super().__init__(plan, detailed)
        self._detection, self._with_dev_split = detection, with_dev_split

    def load(self, languages: Sequence[str]) -> None:
        self._detection.load(languages)

    def run(self, documents: Sequence[Document], progress: runner.Progress) -> runner.Run:
        return self._detection.run(documents, self.labels, progress)

    def run_unit(self, unit: Unit, progress: runner.Progress) -> runner.Run:
        if not self.plan.corpus(unit.corpus).checks:
            return super().run_unit(unit, progress)
        detector, documents = self._detection.load(()), self.plan.documents(*unit)
        return run_limits(detector, documents, self.labels, self.plan.limits, progress)

    def _obstacle_to_leaving(self, key: ItemKey, old: Record) -> str:
        if self.plan.corpus(key.corpus).checks:
            return "another top size tests other texts"
        return super()._obstacle_to_leaving(key, old)

    def evidence(self, run: runner.Run) -> Evidence:
        return evidence_of(run)

    def entry(self, unit: Unit, run: runner.Run) -> RunEntry | None:
        corpus, scores, labels = self.plan.corpus(unit.corpus), run.scores, run.scores.mapping
        notes = []
        exact = exact_match(scores.documents, run.predictions, labels) if corpus.is_benchmark else None
        if exact:
            notes.append(str(exact))
        if few := self._too_small_to_fail(unit, run):
            notes.append(
                f"too few values for any loss to be significant, so only a floor can fail {listed(few)}"
            )
        try:
            dev = self._dev_evidence(unit)
        except PiiguardError as error:  # the dev split takes no part in a verdict
            dev = None
            notes.append(f"no dev split: {str(error).splitlines()[0]}")
        unknown = [label for label in scores.labels if not (labels.knows(label) or listed_entity(label))]
        unmapped = {label: scores.labels[label] for label in unknown}
        return RunEntry(
            corpus=unit.corpus,
            language=unit.language,
            corpus_version=corpus.version or None,
            corpus_digest=_digest(scores.documents) if self.detailed else "",
            documents=len(scores.documents),
            characters=sum(len(document.text) for document in scores.documents),
            seconds=run.seconds,
            cached=run.cached,
            labelled=run.setup.labelled,
            versions={name: str(value) for name, value in run.setup.versions.items()},
            notes=[*run.setup.notes, *(f"{unit}: {note}" for note in notes)],
            unmapped_predictions=unmapped if run.setup.labelled else {},
            group_precision={group: RateEntry.of(rate) for group, rate in group_rates(run).items()},
            unmapped_gold=[entity for entity in self._gated(unit, run) if not labels.knows(entity)],
            groups=labels.declared,
            exact_match=exact,
            dev=dev,
        )

    def _gated(self, unit: Unit, run: runner.Run) -> dict[str, Cell]:
        """The cells that `entities` leaves in."""
        keys = set(self.plan.items)
        return {name: cell for name, cell in run.scores.cells.items() if ItemKey(*unit, name) in keys}

    def _too_small_to_fail(self, unit: Unit, run: runner.Run) -> list[str]:
        """The cells in which even the loss of every value would not be significant."""
        alpha = self.plan.alpha(unit.corpus)
        if alpha is None or self.plan.config.settings.baseline is False:
            return []
        return [
            name
            for name, cell in self._gated(unit, run).items()
            if paired_p_value(len(cell.outcomes), 0) > alpha
        ]

    def _dev_evidence(self, unit: Unit) -> Evidence | None:
        documents = self.plan.dev_documents(unit) if self._with_dev_split else ()
        return self.evidence(self.run(documents, runner.no_progress)) if documents else None


def _digest(documents: Sequence[Document]) -> str:
    """Of the documents that ran. The user's own count by their fingerprints, which give no value away."""
    rows = sorted(ascii((one.id, one.fingerprint or one.text)) for one in documents)
    return sha256("\n".join(rows).encode()).hexdigest()[:12]
