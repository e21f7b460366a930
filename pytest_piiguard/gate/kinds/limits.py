"""The two items that only `limits` has: which texts the guard refuses, and how its time grows."""

from abc import ABC
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ...corpus.base import Corpus
from ...corpus.limits import recipe_of
from ...model import GROWTH, LIMITS, REFUSALS, ItemKey, Match, Place, Tags
from ...text.printing import listed
from ..baseline import FAILED, Fault, Record, tidied
from ..entries import FaultEntry
from ..evidence import NO_EVIDENCE, Evidence, Sample
from ..limits.growth import PIECES, Growth
from .base import Change, Listing, Measurement, Scored, Terms, Tracked

if TYPE_CHECKING:
    from ..limits.running import LimitsRun


@dataclass(frozen=True, kw_only=True)
class _LimitsItem(Scored, ABC):
    """Each input passes or fails as a whole, and is shown by its recipe, since it may be very long."""

    inputs: int
    passed: int

    passing_is: ClassVar[str]

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [name for name in corpus.checks if name == cls.section]

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        return key.corpus == LIMITS and key.entity == cls.section

    @classmethod
    def _measurement(
        cls, inputs: int, failures: Mapping[str, str], run: "LimitsRun", terms: Terms, **figures: object
    ) -> Measurement:
        """`failures` has a remark for the id of each input that failed."""
        record = Record(
            corpus=terms.corpus_version,
            match=terms.config.settings.match,
            versions=tidied(run.setup.versions),
            counts={"inputs": inputs, "passed": inputs - len(failures)},
            faults=tuple(Fault(id, 0, 0, alarm=FAILED) for id in sorted(failures)),
            seen={},
        )
        remarks = {Place(id, 0, 0): remark for id, remark in failures.items()}
        return Measurement({**record.counts, **figures}, record, lambda floor: None, remarks)

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        return {"passed": record.counts.get("inputs", -1) - len(record.faults)}

    def tracked(self, match: Match) -> Sequence[Tracked]:
        return [Tracked(self.passing_is, hits="passed", total="inputs")]

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        return f"{self.passing_is} again" if fixed else fault.remark

    def change_in(self, fault: FaultEntry) -> Change:
        return self.changes[0]

    def evidence_beside(self, evidence: Evidence) -> Evidence:
        return NO_EVIDENCE

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        return {}


@dataclass(frozen=True, kw_only=True)
class RefusalsItem(_LimitsItem):
    shortest_refused: int | None
    """In characters."""

    section = REFUSALS
    passing_is = "answered"
    changes = (
        Change(
            "New refusals",
            ("new refusal", "new refusals"),
            ("text is newly refused", "texts are newly refused"),
        ),
    )

    @classmethod
    def measure(cls, key: ItemKey, run: "LimitsRun", terms: Terms) -> Measurement:
        refused = [document for document in run.scores.documents if document.id in run.refused]
        failures = {document.id: f"refused as too long: {recipe_of(document)}" for document in refused}
        shortest = min((len(document.text) for document in refused), default=None)
        return cls._measurement(len(run.scores.documents), failures, run, terms, shortest_refused=shortest)

    @classmethod
    def listing(cls, items: Sequence["RefusalsItem"]) -> Listing:
        rows = [["refusals", "texts answered", "shortest refused", ""]]
        for item in items:
            shortest = "-" if item.shortest_refused is None else f"{item.shortest_refused:,} characters"
            rows.append([f"  {item.unit}", f"{item.passed}/{item.inputs}", shortest, item.flag])
        return Listing("Refusals", rows)


@dataclass(frozen=True, kw_only=True)
class GrowthItem(_LimitsItem):
    timings: Sequence[Growth]

    section = GROWTH
    passing_is = "linear"
    changes = (
        Change(
            "Quadratic time",
            ("input that newly takes quadratic time", "inputs that newly take quadratic time"),
            ("input newly takes quadratic time", "inputs newly take quadratic time"),
        ),
    )

    @classmethod
    def measure(cls, key: ItemKey, run: "LimitsRun", terms: Terms) -> Measurement:
        timings, failures = run.measure_growth(), {}
        for one in timings:
            if one.quadratic:
                failures[f"run-{one.run}"] = (
                    f"{one.recipe}: {one.seconds:.2f} s of CPU time, "
                    f"but {one.seconds_in_pieces:.3f} s cut into {PIECES} texts"
                )
        return cls._measurement(len(timings), failures, run, terms, timings=timings)

    @property
    def details(self) -> Sequence[Listing]:
        rows = [["input", "seconds", f"cut into {PIECES} texts", "growth"]]
        for one in sorted(self.timings, key=lambda one: -one.seconds):
            growth = "quadratic" if one.quadratic else "linear"
            rows.append([one.recipe, f"{one.seconds:.3f}", f"{one.seconds_in_pieces:.3f}", growth])
        return [Listing("CPU time", rows)]

    @classmethod
    def listing(cls, items: Sequence["GrowthItem"]) -> Listing:
        rows = [["growth", "runs in linear time", "quadratic on", ""]]
        for item in items:
            quadratic = listed((one.run for one in item.timings if one.quadratic), 4) or "-"
            rows.append([f"  {item.unit}", f"{item.passed}/{item.inputs}", quadratic, item.flag])
        return Listing("Growth", rows)
