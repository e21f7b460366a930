"""Runs the items: in the one pytest process, or in each xdist worker."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

import pytest

from ..entities import Labels
from ..errors import BaselineError, PiiguardError
from ..gate import baseline, runner
from ..gate.checks import Judged, check_item, holds_on_former_version
from ..gate.plan import Plan
from ..gate.verdict import Policy
from ..model import ItemKey
from ..report.entries import item_entry, run_entry
from ..report.evidence import evidence_entry
from ..report.failure import failure_message
from ..scoring import exact as protocol
from ..scoring.statistics import paired_p_value
from ..text.printing import counted, listed, printable, printable_lines
from .items import GateFailure, GateItem
from .options import Options
from .progress import ProgressBar
from .snapshots import Snapshots

Unit = tuple[str, str]
"""A corpus and a language: the detector runs once for all of its items."""


R = TypeVar("R")
"""What is made once for each unit."""


class Checked(NamedTuple):
    check: Judged
    result: dict[str, Any]
    """What travels to the controller."""
    message: Callable[[str, bool], str]
    """Given the command that runs the item, and whether to be verbose."""


class Execution(ABC, Generic[R]):
    """What the detector's items and those of the round trip have in common."""

    _what: str

    def __init__(
        self, options: Options, plan: Plan, snapshots: Snapshots | None, progress: ProgressBar
    ) -> None:
        self._options, self._plan, self._snapshots, self._progress = options, plan, snapshots, progress
        self._labels = Labels(plan.config.settings.labels_with_own_entities)
        self._runs: dict[Unit, R] = {}
        self._waiting: dict[Unit, set[ItemKey]] = {}
        self._errors: dict[Unit | None, tuple[ItemKey, str]] = {}
        """The item that met an error, and its message. Under None, a detector that failed to load."""
        self._unrecorded: list[ItemKey] = []
        self._expected: Sequence[ItemKey] = ()
        self._refusal = ""
        self._sent: set[Unit] = set()

    def refuse(self, message: str) -> None:
        self._refusal = message

    def expect(self, keys: Sequence[ItemKey]) -> None:
        """Every worker sees all selected items, so all agree on which one reports missing baselines."""
        self._expected = keys
        for key in keys:
            self._waiting.setdefault(key[:2], set()).add(key)
        if self._snapshots:
            self._unrecorded = [key for key in keys if not self._snapshots.has(key)]

    def run(self, item: GateItem) -> None:
        key, options = item.key, self._options
        item.result = {"item": {**key._asdict(), "status": "error"}}
        if key in self._plan.vanished:
            self._run_vanished(key, item.result)
            return
        run = self._run_for(key, item.result["item"])
        try:
            text = self._snapshots.read(key) if self._snapshots else None
            update = options.update or (options.update_new_only and text is None)
            policy = Policy(update, options.accept, self._plan.alpha(key.corpus))
            check, item.result, message = self._check(key, run, self._parse(key, text), policy)
        except PiiguardError as error:
            item.result["item"]["error"] = str(error)
            _fail(str(error))
        entry = item.result["item"]
        if check.verdict.write:  # the controller writes it, as a worker may be on another disk
            item.result["write"] = {"replaces": text, "text": baseline.dumps(check.new)}
        missing = check.verdict.standing == "missing" and not check.verdict.write
        messages = []
        if check.breaches or not (check.verdict.passed or missing):
            messages.append(message(options.command(str(key)), options.verbose))
        entry["status"] = "failed" if messages else "no baseline" if missing else "passed"
        if missing and key not in self._unrecorded[1:]:
            messages.append(self._no_baseline(key))
        if messages:
            raise GateFailure("\n".join(messages))
        if missing:
            pytest.skip(f"no baseline; see {self._unrecorded[0]}")

    def _run_vanished(self, key: ItemKey, result: dict[str, Any]) -> None:
        """Accepting it deletes its baseline."""
        assert self._snapshots
        if self._options.accept:
            result["item"].update(status="passed", vanished=True)
            result["write"] = {"replaces": self._snapshots.read(key), "text": None}
            return
        reason = f"what was recorded is gone: {self._plan.vanished[key]}"
        result["item"].update(status="failed", vanished=True, error=reason)
        _fail(f"{reason}\nto accept: {self._options.command(str(key))} --snapshot-update --piiguard-accept")

    def done(self, key: ItemKey) -> None:
        """Lets go of a language's documents after its last item."""
        waiting = self._waiting.get(key[:2], set())
        waiting.discard(key)
        if not waiting:
            self._runs.pop(key[:2], None)

    @abstractmethod
    def _load(self) -> None: ...

    @abstractmethod
    def _produce(self, unit: Unit, progress: runner.Progress) -> R: ...

    @abstractmethod
    def _check(
        self, key: ItemKey, run: R, old: baseline.Record | BaselineError | None, policy: Policy
    ) -> Checked: ...

    @property
    def _languages(self) -> list[str]:
        return sorted({key.language for key in self._expected if key not in self._plan.vanished})

    def _run_for(self, key: ItemKey, entry: dict[str, Any]) -> R:
        if self._refusal:
            _fail(self._refusal)
        unit = key[:2]
        if unit not in self._runs and not self._errors.keys() & {unit, None}:
            self._attempt(key)
        if unit in self._runs:
            return self._runs[unit]
        first, message = self._errors.get(unit) or self._errors[None]
        if first == key:
            entry["error"] = message
            _fail(message)
        entry["status"] = "not run"
        if unit in self._errors:
            _fail(f"not run: {message.splitlines()[0]}")
        pytest.skip(f"the {self._what} could not be loaded; see {first}")

    def _attempt(self, key: ItemKey) -> None:
        scope: Unit | None = None
        label = printable(f"{key.corpus} {key.language}")
        try:
            self._progress.say(f"loading the {self._what}")
            self._load()
            scope = key[:2]
            self._runs[scope] = self._produce(scope, partial(self._progress.show, label))
        except PiiguardError as error:
            self._errors[scope] = (key, str(error))
        finally:
            self._progress.clear()

    def _parse(self, key: ItemKey, text: str | None) -> baseline.Record | BaselineError | None:
        if text is None or self._snapshots is None:
            return None
        try:
            return baseline.loads(text, os.path.relpath(self._snapshots.path(key), self._options.folder))
        except BaselineError as error:
            return error

    def _no_baseline(self, key: ItemKey) -> str:
        assert self._snapshots
        keys = self._unrecorded or [key]
        folder = os.path.relpath(self._snapshots.folder, self._options.folder)
        which = f": {', '.join(map(str, keys))}" if len(keys) <= 3 else ""
        return printable_lines(
            f"no baseline for {counted(len(keys), 'item')} in {folder}{which}\n"
            f"to record: {self._options.command('piiguard')} --snapshot-update"
        )


class DetectorExecution(Execution[runner.Run]):
    _what = "detector"
    _former: tuple[tuple[str, str, str], runner.Run | None] | None = None

    def _load(self) -> None:
        self._options.detector.load(self._languages)

    def _produce(self, unit: Unit, progress: runner.Progress) -> runner.Run:
        detector, documents = self._options.detector.load(), self._plan.documents(*unit)
        return runner.run(detector, documents, self._labels, progress, self._options.cache)

    def _check(
        self, key: ItemKey, run: runner.Run, old: baseline.Record | BaselineError | None, policy: Policy
    ) -> Checked:
        options, match = self._options, self._plan.config.settings.match
        if isinstance(old, baseline.Record) and old.corpus != (
            self._plan.corpus(key.corpus).version or baseline.OWN
        ):
            policy = replace(
                policy,
                obstacle=self._obstacle_to_leaving(key, old) if policy.update and not policy.accept else "",
            )
        check = check_item(key, self._plan, run, old, policy)
        result: dict[str, Any] = {"item": item_entry(check, match, self._labels, detailed=options.detailed)}
        if key[:2] not in self._sent:  # as one string, which xdist carries far faster than nested lists
            result["run"] = json.dumps(self._run_entry(key, run))
            self._sent.add(key[:2])
        return Checked(check, result, partial(failure_message, check, self._labels))

    def _obstacle_to_leaving(self, key: ItemKey, old: baseline.Record) -> str:
        """Runs the detector on the version that was recorded, so that a move to another hides no loss."""
        which = (key.corpus, key.language, old.corpus)
        if self._former is None or self._former[0] != which:
            documents = self._plan.former_documents(*which)
            detector, cache = self._options.detector.load(), self._options.cache
            self._former = (
                which,
                runner.run(detector, documents, self._labels, cache=cache) if documents else None,
            )
        _, run = self._former
        if run is None:
            return f"{old.corpus} cannot be had, so nothing shows that the detector still holds on it"
        if not holds_on_former_version(key, self._plan, run, old):
            return f"the detector got worse on {old.corpus}: run that version to see how"
        return ""

    def _run_entry(self, key: ItemKey, run: runner.Run) -> dict[str, Any]:
        corpus, options = self._plan.corpus(key.corpus), self._options
        entry = run_entry(key, corpus.version, run, self._labels)
        if corpus.is_benchmark:
            entry["exact_match"] = protocol.exact_match(run.scores.documents, run.predictions, self._labels)
            entry["notes"].append(f"{key.corpus} {key.language}: {protocol.describe(entry['exact_match'])}")
        if self._snapshots and (alpha := self._plan.alpha(key.corpus)):
            cells = run.scores.cells
            if few := [name for name in cells if paired_p_value(len(cells[name].outcomes), 0) > alpha]:
                entry["notes"].append(
                    f"{key.corpus} {key.language}: too few values for any loss to be significant, "
                    f"so only a floor can fail {listed(few)}"
                )
        if options.detailed:
            entry["evidence"] = evidence_entry(run, self._labels)
        try:
            if options.thresholds and (documents := self._plan.dev_documents(*key[:2])):
                dev = runner.run(options.detector.load(), documents, self._labels, cache=options.cache)
                entry["dev"] = evidence_entry(dev, self._labels)
        except PiiguardError as error:  # the dev split takes no part in a verdict
            entry["notes"].append(f"{key.corpus} {key.language}: no dev split: {str(error).splitlines()[0]}")
        return entry


def _fail(message: str) -> NoReturn:
    raise GateFailure(printable_lines(message)) from None
