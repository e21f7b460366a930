"""Checks what only the corpus `limits` shows: which texts the guard refuses, and how its time grows."""

from abc import ABC
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...baseline.record import FAILED, Fault, Record
from ...corpus.base import Corpus
from ...corpus.limits import recipe_of
from ...model import GROWTH, LIMITS, REFUSALS, ItemKey, Place
from ..detection import Run
from ..limits import PIECES, Growth, LimitsRun
from .base import Context, Measurement, Scored


@dataclass(frozen=True, kw_only=True)
class LimitsItem(Scored, ABC):
    """Counts inputs that pass or fail as a whole. Each is shown by its recipe, since it may be very long."""

    inputs: int
    passed: int

    total = "inputs"

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [name for name in corpus.limit_items if name == cls.section]

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        return key.corpus == LIMITS and key.entity == cls.section

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        return {"passed": record.counts.get("inputs", -1) - len(record.faults)}

    @classmethod
    def _measurement(
        cls, inputs: int, failures: Mapping[str, str], run: Run, context: Context, **figures: object
    ) -> Measurement:
        """Makes the measurement from `failures`, which has a remark for the id of each input that failed."""
        counts = {"inputs": inputs, "passed": inputs - len(failures)}
        record = context.record(run.setup, counts, [Fault(id, 0, 0, alarm=FAILED) for id in failures])
        remarks = {Place(id, 0, 0): remark for id, remark in failures.items()}
        return Measurement(record, {**counts, **figures}, remarks=remarks)


@dataclass(frozen=True, kw_only=True)
class RefusalsItem(LimitsItem):
    """Counts the texts that the guard answers, and does not refuse as too long."""

    shortest_refused: int | None
    """This is in characters."""

    section = REFUSALS
    position = 3

    @classmethod
    def measure(cls, key: ItemKey, run: Run, context: Context) -> Measurement:
        refused = [document for document in run.documents if document.id in run.refused]
        failures = {document.id: f"refused as too long: {recipe_of(document)}" for document in refused}
        shortest = min((len(document.text) for document in refused), default=None)
        return cls._measurement(len(run.documents), failures, run, context, shortest_refused=shortest)


@dataclass(frozen=True, kw_only=True)
class GrowthItem(LimitsItem):
    """Counts the long runs of characters on which the guard's time grows no faster than their length."""

    timings: Sequence[Growth]

    section = GROWTH
    position = 4

    @classmethod
    def measure(cls, key: ItemKey, run: LimitsRun, context: Context) -> Measurement:
        timings, failures = run.measure_growth(), {}
        for one in timings:
            if one.quadratic:
                failures[f"run-{one.run}"] = (
                    f"{one.recipe}: {one.seconds:.2f} s of CPU time, "
                    f"but {one.seconds_in_pieces:.3f} s cut into {PIECES} texts"
                )
        return cls._measurement(len(timings), failures, run, context, timings=timings)
