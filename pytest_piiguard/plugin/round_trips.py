"""Runs the items of --piiguard-roundtrip."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from ..errors import BaselineError
from ..gate import runner
from ..gate.baseline import Record
from ..gate.verdict import Policy
from ..model import Document, ItemKey
from ..report.round_trips import round_trip_entry, round_trip_failure
from ..roundtrip import running
from ..roundtrip.gating import check_round_trip
from ..roundtrip.subject import Subject, load_subject
from .execution import Checked, Execution, Unit


class RoundTripExecution(Execution[running.Run]):
    _what = "pseudonymiser"

    @cached_property
    def _subject(self) -> Subject:
        load = partial(load_subject, self._options.round_trip or "", self._options.folder)
        return runner.guarded(load, "the pseudonymiser could not be loaded", private=False)

    def _load(self) -> None:
        if self._subject.takes_spans and self._options.gates_detector:
            self._options.detector.load(self._languages)

    def _produce(self, unit: Unit, progress: runner.Progress) -> running.Run:
        def detected(documents: Sequence[Document]) -> running.Spans:
            detector = self._options.detector
            run = runner.run(detector.load(), documents, self._labels, progress, self._options.cache)
            return running.detected_spans(detector.name, run, self._labels)

        find = detected if self._options.gates_detector else running.gold_spans
        return running.run(self._subject, self._plan.documents(*unit), find, progress)

    def _check(
        self, key: ItemKey, run: running.Run, old: Record | BaselineError | None, policy: Policy
    ) -> Checked:
        options = self._options
        check = check_round_trip(key, self._plan, run, old, policy)
        result: dict[str, Any] = {
            "item": round_trip_entry(check, options.round_trip_name, detailed=options.detailed)
        }
        return Checked(check, result, partial(round_trip_failure, check))
