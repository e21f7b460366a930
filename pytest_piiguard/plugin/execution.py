"""Runs the items of one plan: in the one pytest process, or in each xdist worker.

The first item of a corpus and language runs the detector for all of them. Each item leaves an `ItemResult` on
its node, and tells pytest only whether it passed. `results.py` does the rest in the controlling process.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import pytest

from ..baseline.lines import paragraphs_of
from ..detectors.calling import silenced
from ..detectors.registry import TAKING_CARRIERS
from ..diagnosis.scope import attempts_in
from ..errors import PiiguardError
from ..gate.asking import prepare
from ..gate.evidence import NO_EVIDENCE, Evidence, evidence_of
from ..gate.items import Unscored
from ..gate.runner import Judged, Runner, UnitRun, labelled_part
from ..gate.verdict import Verdict
from ..model import ItemKey, Unit
from ..report.causes import Loss
from ..report.explain import Explanation, explain
from ..report.schema import ACCEPT
from ..text.printing import counted, printable, printable_lines
from ..text.progress import ProgressBar
from .afterwards import Afterwards
from .items import GateFailure, GateItem, ItemResult
from .options import Options

if TYPE_CHECKING:
    from .sharing import Sharing


@dataclass
class _UnitDone:
    """Keeps the run of one corpus and language until the last item of those has been judged."""

    run: UnitRun
    may_know_private_text: bool
    is_described: bool = False
    has_sent_evidence: bool = False
    has_sent_attempts: bool = False

    @cached_property
    def evidence(self) -> Evidence:
        return (
            evidence_of(run, self.may_know_private_text) if (run := labelled_part(self.run)) else NO_EVIDENCE
        )


class _Error(NamedTuple):
    """Is an error that stops several items.

    Only the one that meets it reports it, and the others point there.
    """

    met_by: ItemKey
    message: str


class Execution:
    """Judges each item of a plan when pytest runs it."""

    def __init__(self, runner: Runner, options: Options, progress: ProgressBar, how_to_record: str) -> None:
        """Sets the items up to run. `how_to_record` ends the failure for items that have no baseline."""
        self._runner, self._plan = runner, runner.plan
        self._options, self._progress, self._how_to_record = options, progress, how_to_record
        self._done: dict[Unit, _UnitDone] = {}
        self._waiting: dict[Unit, set[ItemKey]] = {}
        self._errors: dict[Unit, _Error] = {}
        self._load_error: _Error | None = None
        self._languages: list[str] = []
        self._unrecorded: list[ItemKey] = []
        self.refusal = ""
        """If this is set, every item fails with it."""
        self.losses_to_accept: Callable[[], Sequence[Loss]] | None = None
        """With --piiguard-cause, this gives the losses that it names."""
        self.afterwards = Afterwards(runner, options)
        self._sharing: Sharing | None = None
        self._selected: Sequence[ItemKey] = ()
        self._red: set[ItemKey] = set()

    def expect(self, keys: Sequence[ItemKey]) -> None:
        """Takes the selected items. All workers see them, so they agree on which one tells of no baseline."""
        plan, self._selected = self._plan, keys
        units = {key.unit for key in keys if key not in plan.vanished}
        self._languages = sorted({plan.corpora.open(one.corpus).for_detectors(one.language) for one in units})
        for key in keys:
            self._waiting.setdefault(key.unit, set()).add(key)
        self._unrecorded = [
            key for key in keys if not (self._runner.baseline.has(key) or plan.corpora.must_pass(key.corpus))
        ]

    def run(self, node: GateItem) -> None:
        """Leaves the item's result in `node.result`, and raises if the item is not green."""
        key = node.key
        node.result = ItemResult(Unscored.of(key, "error"))
        if self.refusal:
            _fail(self.refusal)
        if key in self._plan.vanished:
            return self._run_vanished(node)
        losses = self.losses_to_accept() if self.losses_to_accept else ()
        if losses and key in self._red and not any(loss.item.key == key for loss in losses):
            node.result = node.result._replace(is_left_out=True)
            pytest.skip("it is red for another cause")
        done = self._unit_of(key) or self._stop(node)
        try:
            item, record, has_nothing_to_record, protects = self._judge(key, done)
        except PiiguardError as error:
            node.result = ItemResult(Unscored.of(key, "error", str(error)))
            _fail(str(error))
        entry = evidence = None
        if not done.is_described and (run := labelled_part(done.run)):
            entry, done.is_described = self._runner.entry(key.unit, run, self._options.thresholds), True
        if not done.has_sent_evidence and (self._runner.detailed or item.status == "failed"):
            evidence, done.has_sent_evidence = done.evidence, True
        update = paragraphs_of(key, record) if record else [] if has_nothing_to_record else None
        # Of the items that have no baseline, one fails for all and the rest skip.
        is_first = item.baseline.standing is Verdict.MISSING
        is_missing = is_first and not item.baseline.recorded
        remark = self._no_baseline(key) if is_missing and key not in self._unrecorded[1:] else ""
        attempts = []
        if is_first and item.baseline.recorded and not done.has_sent_attempts:
            attempts, done.has_sent_attempts = attempts_in(done.run), True
        node.result = ItemResult(item, entry, evidence, update, remark, protects, attempts)
        self.afterwards.note(item, done.run, done.evidence if item.status == "failed" else None)
        if item.status == "failed" or remark:
            _fail(remark or f"{key} is red")
        if is_missing:
            pytest.skip(f"no baseline; see {self._unrecorded[0]}")
        return None

    def done(self, key: ItemKey) -> None:
        """Lets go of a language's documents after its last item."""
        waiting = self._waiting.get(key.unit, set())
        waiting.discard(key)
        if not waiting:
            self._done.pop(key.unit, None)

    def _judge(self, key: ItemKey, done: _UnitDone) -> Judged:
        if self.losses_to_accept is None:
            return self._runner.judge(key, done.run)
        chosen = [loss.fault for loss in self.losses_to_accept() if loss.item.key == key]
        return self._runner.accept_some(key, done.run, chosen)

    def explain_all(self) -> Iterator[Explanation]:
        """Runs every selected item ahead of its turn, records nothing, and explains those that are red."""
        for key in self._selected:
            if key not in self._plan.vanished and (done := self._unit_of(key)):
                with suppress(PiiguardError):  # the item reports it in its turn
                    item = self._runner.accept_some(key, done.run, ()).item
                    if item.status == "failed":
                        self._red.add(key)
                        yield explain(item, done.evidence, self._options.rules)

    def _unit_of(self, key: ItemKey) -> _UnitDone | None:
        """Gives the run of an item's corpus and language, which is made once. An error leaves none."""
        if key.unit not in self._done and key.unit not in self._errors and not self._load_error:
            self._run_unit(key)
        return self._done.get(key.unit)

    def _run_vanished(self, node: GateItem) -> None:
        """Fails an item that has a record and nothing left to check. Accepting it deletes the record."""
        key = node.key
        if self._options.accept and not self._options.cause:
            node.result = ItemResult(Unscored.of(key, "passed", vanished=True), update=[])
            return
        reason = f"what was recorded is gone: {self._plan.vanished[key]}"
        node.result = ItemResult(Unscored.of(key, "failed", reason, vanished=True))
        _fail(f"{reason}\nto accept: {self._options.command(str(key))} {ACCEPT}")

    def _run_unit(self, key: ItemKey) -> None:
        """Runs the item's corpus and language, and keeps the result or the error."""
        unit, loaded = key.unit, False
        try:
            self._progress.say(f"loading the {self._plan.tested.role}")
            with self._offering(unit):
                self._runner.load(self._languages)
                loaded = True
                run = self._runner.run(unit, partial(self._progress.show, printable(str(unit))))
            self._done[unit] = _UnitDone(run, self._runner.may_know_private_text)
        except PiiguardError as error:
            if loaded:
                self._errors[unit] = _Error(key, str(error))
            else:
                self._load_error = _Error(key, str(error))
        finally:
            self._progress.clear()

    def share_through(self, sharing: "Sharing") -> None:
        """Lets other workers take parts of the corpora that this one runs."""
        self._sharing = self._runner.helpers = sharing

    def _offering(self, unit: Unit) -> AbstractContextManager[None]:
        with suppress(PiiguardError):  # a corpus that cannot be read fails when it is run
            if self._sharing and self._runner.has_parts(unit):
                language = self._plan.corpora.open(unit.corpus).for_detectors(unit.language)
                is_users_code = self._options.detector.spec.kind in TAKING_CARRIERS
                return self._sharing.offering(language, at_once=not is_users_code)
        return nullcontext()

    def help_others(self) -> str:
        """Does parts of other workers' corpora, until all are done. It says why it cannot, if it cannot."""

        def get_ready(language: str) -> None:
            self._runner.load(self._languages)
            prepare(self._runner.loaded, language)

        if self._sharing and not (self.refusal or self._load_error):
            try:
                with silenced():  # pytest captures nothing after the last item
                    self._sharing.help(get_ready, self._runner.do)
            except PiiguardError as error:
                return f"a worker could not help the others: {str(error).splitlines()[0]}"
        return ""

    def _stop(self, node: GateItem) -> NoReturn:
        """Ends an item whose corpus and language could not be run."""
        key = node.key
        error = self._errors.get(key.unit) or self._load_error
        assert error
        if error.met_by == key:
            node.result = ItemResult(Unscored.of(key, "error", error.message))
            _fail(error.message)
        node.result = ItemResult(Unscored.of(key, "not run"))
        if key.unit in self._errors:
            _fail(f"not run: {error.message.splitlines()[0]}")
        pytest.skip(f"the {self._plan.tested.role} could not be loaded; see {error.met_by}")

    def _no_baseline(self, key: ItemKey) -> str:
        keys = self._unrecorded or [key]
        which = f": {', '.join(map(str, keys))}" if len(keys) <= 3 else ""
        folder = self._runner.baseline.path("")
        return printable_lines(
            f"no baseline for {counted(len(keys), 'item')} in {folder}{which}\n{self._how_to_record}"
        )


def _fail(message: str) -> NoReturn:
    raise GateFailure(printable_lines(message)) from None
