"""Runs the items of one suite: in the one pytest process, or in each xdist worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, NoReturn

import pytest

from ..errors import PiiguardError
from ..gate import baseline
from ..gate.checks import Baseline, Check, read_baseline
from ..gate.entries import RunEntry, Unscored
from ..gate.evidence import Evidence
from ..gate.kinds.base import Scored
from ..gate.suite import Suite
from ..gate.verdict import Policy
from ..model import ItemKey, Unit
from ..report.commands import ACCEPT, UPDATE
from ..report.explain import EXAMPLES, Explanation, explain
from ..report.failure import failure_message
from ..text.printing import counted, printable, printable_lines
from ..text.shell import relative
from .accepting import accept_cause
from .items import GateFailure, GateItem
from .options import Options
from .parcels import Parcel, Write
from .progress import ProgressBar
from .snapshots import Snapshots


@dataclass
class _Done:
    """What a suite made of one corpus and language. It is kept until the last item of those has run."""

    suite: Suite[Any]
    run: object

    @cached_property
    def evidence(self) -> Evidence:
        return self.suite.evidence(self.run)


class _Error(NamedTuple):
    """Only the item that meets an error reports it. Those that it stops point there."""

    met_by: ItemKey
    message: str


class Execution:
    def __init__(
        self, suite: Suite[Any], options: Options, snapshots: Snapshots | None, progress: ProgressBar
    ) -> None:
        self._suite, self._plan = suite, suite.plan
        self._options, self._snapshots, self._progress = options, snapshots, progress
        self._done: dict[Unit, _Done] = {}
        self._waiting: dict[Unit, set[ItemKey]] = {}
        self._described: set[Unit] = set()
        self._evidenced: set[Unit] = set()
        self._errors: dict[Unit, _Error] = {}
        self._load_error: _Error | None = None
        self._languages: list[str] = []
        self._unrecorded: list[ItemKey] = []
        self._refusal = ""

    def refuse(self, message: str) -> None:
        """Makes every item fail with this message."""
        self._refusal = message

    def expect(self, keys: Sequence[ItemKey]) -> None:
        """Takes the selected items. All workers see them, so they agree on which tells of no baseline."""
        units = {key.unit for key in keys if key not in self._plan.vanished}
        self._languages = sorted({self._plan.corpus(one.corpus).for_detectors(one.language) for one in units})
        for key in keys:
            self._waiting.setdefault(key.unit, set()).add(key)
        if self._snapshots:
            self._unrecorded = [
                key for key in keys if not self._snapshots.has(key) and not self._plan.must_pass(key.corpus)
            ]

    def run(self, node: GateItem) -> None:
        """Leaves the item's result in `node.parcel`, and raises if the item is not green."""
        key = node.key
        node.parcel = Parcel(Unscored.of(key, "error"))
        if self._refusal:
            _fail(self._refusal)
        if key in self._plan.vanished:
            self._run_vanished(node)
            return
        done = self._done_for(node)
        try:
            text = self._snapshots.read(key) if self._snapshots else None
            check, record = self._check(key, done, text)
        except PiiguardError as error:
            node.parcel = Parcel(Unscored.of(key, "error", str(error)))
            _fail(str(error))
        write = Write(text, baseline.dumps(record)) if record else None
        node.parcel = Parcel(
            check.item, self._description(key.unit, done), write, self._evidence(check, done)
        )
        self._conclude(check, done)

    def done(self, key: ItemKey) -> None:
        """Lets go of a language's documents after its last item."""
        waiting = self._waiting.get(key.unit, set())
        waiting.discard(key)
        if not waiting:
            self._done.pop(key.unit, None)

    def _run_vanished(self, node: GateItem) -> None:
        """An item with a baseline and nothing left to check. Accepting it deletes the baseline."""
        assert self._snapshots
        key = node.key
        if self._options.accept and not self._options.cause:
            deletion = Write(self._snapshots.read(key), None)
            node.parcel = Parcel(Unscored.of(key, "passed", vanished=True), write=deletion)
            return
        reason = f"what was recorded is gone: {self._plan.vanished[key]}"
        node.parcel = Parcel(Unscored.of(key, "failed", reason, vanished=True))
        _fail(f"{reason}\nto accept: {self._options.command(str(key))} {ACCEPT}")

    def _done_for(self, node: GateItem) -> _Done:
        key, unit = node.key, node.key.unit
        if unit not in self._done and unit not in self._errors and not self._load_error:
            self._attempt(key)
        if unit in self._done:
            return self._done[unit]
        error = self._errors.get(unit) or self._load_error
        assert error
        if error.met_by == key:
            node.parcel = Parcel(Unscored.of(key, "error", error.message))
            _fail(error.message)
        node.parcel = Parcel(Unscored.of(key, "not run"))
        if unit in self._errors:
            _fail(f"not run: {error.message.splitlines()[0]}")
        pytest.skip(f"the {self._suite.subject} could not be loaded; see {error.met_by}")

    def _attempt(self, key: ItemKey) -> None:
        """Runs the item's corpus and language, and keeps the result or the error."""
        unit, loaded = key.unit, False
        try:
            self._progress.say(f"loading the {self._suite.subject}")
            self._suite.load(self._languages)
            loaded = True
            progress = partial(self._progress.show, printable(str(unit)))
            self._done[unit] = _Done(self._suite, self._suite.run_unit(unit, progress))
        except PiiguardError as error:
            if loaded:
                self._errors[unit] = _Error(key, str(error))
            else:
                self._load_error = _Error(key, str(error))
        finally:
            self._progress.clear()

    def _baseline(self, key: ItemKey, text: str | None) -> Baseline:
        if text is None or self._snapshots is None:
            return None
        path = relative(self._snapshots.path(key), self._options.folder)
        return read_baseline(self._plan.kind_of(key), text, path)

    def _check(self, key: ItemKey, done: _Done, text: str | None) -> tuple[Check, baseline.Record | None]:
        """The item's result, and what is to replace the text of its baseline."""
        options, old, alpha = self._options, self._baseline(key, text), self._plan.alpha(key.corpus)
        if options.cause:
            check_against = partial(self._suite.check, key, done.run)
            return accept_cause(options.cause, check_against, old, alpha, partial(self._explain, done))
        update = options.update or (options.update_new_only and text is None)
        check = self._suite.check(key, done.run, old, Policy(update, options.accept, alpha))
        return check, check.record if check.item.baseline.recorded else None

    def _explain(self, done: _Done, item: Scored) -> Explanation:
        return explain(item, done.evidence, self._options.rules, None if self._options.verbose else EXAMPLES)

    def _description(self, unit: Unit, done: _Done) -> RunEntry | None:
        """It travels with the first item of its corpus and language."""
        if unit in self._described:
            return None
        self._described.add(unit)
        return self._suite.entry(unit, done.run)

    def _evidence(self, check: Check, done: _Done) -> Evidence | None:
        unit = check.item.unit
        if unit in self._evidenced or not (self._suite.detailed or check.item.status == "failed"):
            return None
        self._evidenced.add(unit)
        return done.evidence

    def _conclude(self, check: Check, done: _Done) -> None:
        """Tells pytest the verdict. Of the items with no baseline, one fails for all and the rest skip."""
        item, options = check.item, self._options
        messages = []
        if item.status == "failed":
            explanation = self._explain(done, item)
            floors_are_in = str(check.failed_floor.place) if check.failed_floor else ""
            messages.append(failure_message(explanation, options.command(str(item.key)), floors_are_in))
        is_missing = item.baseline.standing == "missing" and not item.baseline.recorded
        if is_missing and item.key not in self._unrecorded[1:]:
            messages.append(self._no_baseline(item.key))
        if messages:
            raise GateFailure("\n".join(messages))
        if is_missing:
            pytest.skip(f"no baseline; see {self._unrecorded[0]}")

    def _no_baseline(self, key: ItemKey) -> str:
        assert self._snapshots
        keys = self._unrecorded or [key]
        folder = relative(self._snapshots.folder, self._options.folder)
        which = f": {', '.join(map(str, keys))}" if len(keys) <= 3 else ""
        return printable_lines(
            f"no baseline for {counted(len(keys), 'item')} in {folder}{which}\n"
            f"to record: {self._options.command('piiguard')} {UPDATE}"
        )


def _fail(message: str) -> NoReturn:
    raise GateFailure(printable_lines(message)) from None
