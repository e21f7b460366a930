"""Gathers the items' results in the controlling process, which explains failures and writes all files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from importlib import metadata

import pytest

from ..baseline.acceptances import Acceptance
from ..baseline.git import changes_in, commit_of
from ..baseline.lines import place_text
from ..collector import collector_paused
from ..detectors.libraries import digest_of, source_files
from ..detectors.registry import USER_CODE
from ..diagnosis.scope import Attempt, Scope
from ..entities import IDENTIFIER, group_of
from ..errors import BaselineError, PiiguardError
from ..gate.checks.base import Scored
from ..gate.evidence import NO_EVIDENCE, Evidence
from ..gate.items import Item, RunEntry, Unscored
from ..gate.refusal import why_refused
from ..model import ItemKey, Unit
from ..report.calls import Reproduction
from ..report.causes import digest_of_losses
from ..report.explain import Explanation, explain
from ..report.failure import failure_message
from ..report.files import rendered, write_report, write_text
from ..report.findings import Findings
from ..report.schema import (
    QUICK,
    SELECTED,
    SHARDED,
    UPDATE,
    WHOLE,
    Accepted,
    FloorEntry,
    Provenance,
    Report,
    build_report,
)
from ..report.summary import summary
from ..text.printing import counted, listed, printable
from .afterwards import Afterwards, Explained
from .items import ItemResult
from .options import Options
from .parts import Part, notes_on, part_for
from .snapshots import Recorder

_EVERYWHERE = ("BANK_ACCOUNT", "CREDIT_CARD", "PASSPORT")


class Results:
    """Takes each item's result as it arrives, and at the end has the run's report."""

    def __init__(self, options: Options, parts: Sequence[Part]) -> None:
        self._options, self._parts = options, parts
        self._keys = [key for part in parts for key in part.plan.items]
        self._items: dict[ItemKey, Item] = {}
        self._runs: dict[Unit, RunEntry] = {}
        self._evidence: dict[Unit, Evidence] = {}
        self._explanations: dict[ItemKey, Explanation] = {}
        self._by_unit: dict[Unit, list[ItemKey]] = {}
        for key in self._keys:
            self._by_unit.setdefault(key.unit, []).append(key)
        self._recorders: list[Recorder] = []
        """These belong to the parts that this run records."""
        self._protects: dict[str, bool] = {}
        """This tells, by a part's name, whether any of its values is masked.

        A part with no value is not here.
        """
        self._is_interrupted = False
        self._unwritten: set[str] = set()
        self._problems: list[str] = []
        self._attempts: list[Attempt] = []
        self._still_red: set[ItemKey] = set()
        self._red: dict[ItemKey, tuple[pytest.TestReport, str]] = {}
        """This has pytest's report of each red item, and the remark that follows its message."""
        self.explained: list[Explained] = []

    def begin(self) -> None:
        """Writes into each manifest what a recording is going to gate."""
        for part in self._parts if self._options.flags.records else ():
            if part.recorder and (self._options.accept or not part.orphans):
                self._recorders.append(part.recorder)
                with self._writing(part.recorder, ()):
                    part.recorder.begin(part.plan.as_manifest())

    def expect(self, keys: Iterable[ItemKey]) -> None:
        """Marks each selected item that has not reported, as after -x or a killed worker, as "not run"."""
        for key in keys:
            if key not in self._items and key not in self._still_red:
                self._items[key], self._is_interrupted = Unscored.of(key, "not run"), True

    @property
    def lacks_verdicts(self) -> bool:
        return any(item.status == "not run" for item in self._items.values())

    @property
    def ids_with_findings(self) -> set[str]:
        """Gives the ids of the failed items of which the overview says all that their own messages do."""
        return {str(key) for key, item in self._items.items() if item.status == "failed"} - self._unwritten

    @collector_paused()
    def add(self, report: pytest.TestReport, result: ItemResult) -> None:
        """Takes an item's result, explains it if it is red, and writes its file once that is complete."""
        item, key = result.item, result.item.key
        if result.is_left_out:
            self._still_red.add(key)
            return
        part = part_for(key, self._parts)
        if result.run:
            self._runs[key.unit] = result.run
        if result.protects is not None:
            self._protects[part.name] = result.protects or self._protects.get(part.name, False)
        if result.evidence:
            self._evidence[key.unit] = result.evidence
        if isinstance(item, Scored) and item.status == "failed" and isinstance(report.longrepr, str):
            self._explanations[key] = explain(
                item, self._evidence.get(key.unit, NO_EVIDENCE), self._options.rules
            )
            self._red[key] = report, result.remark
            self._write_failure(key)
        self._attempts += result.attempts
        # An item reports twice under --dist each, or when a plugin reruns it. A red verdict stands.
        if key not in self._items or self._items[key].status == "passed":
            self._items[key] = item
        if part.recorder and result.update is not None:
            part.recorder.waiting[key] = result.update or None
        # With --piiguard-cause, nothing is written until all items have shown that it fits them.
        unit = self._by_unit[key.unit]
        is_held_back = self._options.cause or self._protects_nothing(part)
        if part.recorder and not is_held_back and all(one in self._items for one in unit):
            try:
                part.recorder.write(unit)
            except BaselineError as error:
                report.outcome, report.longrepr = "failed", printable(str(error))
                self._not_recorded(part.recorder, unit)
                self._unwritten.add(str(key))
                self._red.pop(key, None)

    def _protects_nothing(self, part: Part) -> bool:
        """Tells whether a part has no baseline yet, and its detector has so far masked none of its values."""
        is_first = not part.runner.baseline.keys and not self._options.accept
        return is_first and not self._protects.get(part.name, True)

    def _write_failure(self, key: ItemKey, reproductions: Sequence[Reproduction] = ()) -> None:
        """Puts the message of a red item into pytest's report of it."""
        (report, remark), explanation, options = self._red[key], self._explanations[key], self._options
        failed = [(one.metric, one.tag) for one in explanation.item.floors_failed]
        floors = part_for(key, self._parts).plan.floors_for(key)
        place = next(
            (str(one.place) for one in floors if (one.metric, one.tag and "=".join(one.tag)) in failed), ""
        )
        message = failure_message(
            explanation, options.command(str(key)), place, options.verbose, reproductions
        )
        report.longrepr = "\n".join(filter(None, [message, remark]))

    @contextmanager
    def _writing(self, recorder: Recorder, keys: Iterable[ItemKey]) -> Iterator[None]:
        """Turns a failure to write into a red run, in which those of the items that still wait have
        failed.
        """
        try:
            yield
        except BaselineError as error:
            self._problems.append(printable(str(error)))
            self._not_recorded(recorder, keys)

    def _not_recorded(self, recorder: Recorder, keys: Iterable[ItemKey]) -> None:
        for key in [key for key in keys if key in recorder.waiting]:
            del recorder.waiting[key]
            item = self._items[key]
            if isinstance(item, Scored):
                item = replace(item, baseline=replace(item.baseline, recorded=False, accepted=()))
            self._items[key] = replace(item, status="failed")

    @cached_property
    def findings(self) -> Findings:
        """Explains the run, once for all outputs."""
        return Findings(self._first_report(), self._explanations)

    @property
    def report(self) -> Report:
        return self.findings.report

    def _first_report(self) -> Report:
        """Builds the report, without what the detector is asked afterwards."""
        options = self._options
        notes = [note for part in self._parts for note in part.plan.notes()]
        if unselected := len(self._keys) - len(self._items):
            notes.append(f"left out by selection: {unselected} of {counted(len(self._keys), 'item')}")
        if self._still_red:
            notes.append(
                f"still red for other causes: {listed(sorted(key.id for key in self._still_red), 4)}"
            )
        notes += notes_on(self._parts, self._options)
        left_out = [id for part in self._parts for id in part.plan.left_out(self._items)]
        runs = [replace(run, evidence=self._evidence.get(unit)) for unit, run in self._runs.items()]
        items, command = self._items.values(), options.command()
        scope = Scope(self._attempts)
        notes += self._newly_left_out(scope)
        report = build_report(
            options.name,
            options.rules,
            items,
            runs,
            notes,
            left_out,
            command,
            unselected > 0,
            options.selection if unselected else None,
        )
        attempted = dict.fromkeys(sorted(scope.possible), False) | dict.fromkeys(scope.certain, True)
        return replace(
            report, provenance=self._provenance(unselected, len(left_out)), attempted=attempted or None
        )

    def _newly_left_out(self, scope: Scope) -> list[str]:
        """Names the national identifiers that a new language brings, the detector masks and no item gates."""
        part = self._parts[0]
        gated = {key.entity for key in part.plan.items}
        names = [
            one
            for one in scope.named
            if one not in gated and group_of(one) == IDENTIFIER and one not in _EVERYWHERE
        ]
        if not (names and part.runner.baseline.keys):
            return []
        return [f"the detector also masks {listed(names)}, which `entities` leaves out of the gate"]

    def _explain(self, afterwards: Afterwards | None) -> None:
        """Adds what further calls to the detector show to the report, and to the messages of red items."""
        findings = self.findings
        if afterwards and not self.explained:  # else the workers have made the calls
            self.explained.append(afterwards.explain(list(findings.explanations.values()), findings.causes))
        reproductions = sorted(
            (one for own in self.explained for one in own.reproductions),
            key=lambda one: (one.item, one.where),
        )
        checked = next((one.checked for one in self.explained if one.checked), None)
        notes = [*findings.report.notes, *dict.fromkeys(one.note for one in self.explained if one.note)]
        findings.report = replace(
            findings.report, reproductions=tuple(reproductions), checked=checked, notes=notes
        )
        for key in self._red:
            if any(one.item == key.id for one in reproductions):
                explanation = self._explanations[key]
                faults = ((explanation.item, fault) for fault in explanation.failing_faults.faults)
                self._write_failure(key, findings.reproductions_of(faults))

    def _provenance(self, unselected: int, left_out: int) -> Provenance:
        """Says where the report comes from. Git and the acceptances are read only if it will be written."""
        options, extent = self._options, []
        accepted: list[Accepted] = []
        if options.quick:
            extent.append(QUICK)
        if left_out > unselected:
            extent.append(SHARDED)
        if unselected:
            extent.append(SELECTED)
        for part in self._parts:
            if part.recorder and options.detailed:
                try:
                    accepted += _in_force(part.recorder, self._items_of(part))
                except BaselineError as error:
                    self._problems.append(printable(str(error)))
        return Provenance(
            piiguard=metadata.version("pytest-piiguard") if options.detailed else "",
            commit=commit_of(options.config.folder) if options.detailed else None,
            extent=extent or [WHOLE],
            entities=options.config.settings.entities,
            floors=list(map(str, options.config.floors)),
            limits=tuple(
                FloorEntry(one.pattern, one.tag, one.metric, one.limit) for one in options.config.floors
            ),
            accepted=accepted,
            changes=self._changes() if options.detailed else None,
            source=self._source() if options.detailed else None,
        )

    def _changes(self) -> str | None:
        """Gives a digest of the uncommitted changes. Each shard writes baselines and reports, so those do
        not count.
        """
        config = self._options.config
        written = [*self._options.reports, *filter(None, [config.baseline_folder])]
        changes = changes_in(config.folder, apart_from=written)
        return None if changes is None else digest_of(changes.splitlines())

    def _source(self) -> str | None:
        """Gives a digest of the module that the user named, if the thing under test is their own code."""
        options = self._options
        spec = options.detector.spec if options.gates_detector else None
        named = spec.argument if spec and spec.kind == USER_CODE else options.round_trip or ""
        files = source_files(named.partition(":")[0], options.folder) if ":" in named else []
        return digest_of([file.read_bytes().splitlines() for file in files]) if files else None

    def _items_of(self, part: Part) -> list[Item]:
        return [item for key, item in self._items.items() if part_for(key, self._parts) is part]

    def _finish_recording(self) -> None:
        options = self._options
        for part in self._parts:
            if part.recorder and part.recorder in self._recorders:
                if part.recorder.waiting and self._protects_nothing(part):
                    lines = why_refused(part.plan, self._items_of(part), options.command("piiguard"))
                    self._problems += map(printable, lines)
                    self._not_recorded(part.recorder, self._keys)
                with self._writing(part.recorder, self._keys):
                    if options.cause:
                        _check_cause(options.cause, list(self._items.values()))
                    part.recorder.finish(self._is_interrupted)
                    if options.reason and (kept := _acceptance_of(options.reason, self._items_of(part))):
                        part.recorder.keep(kept)

    def finish(self, afterwards: Afterwards | None) -> bool:
        """Writes the baselines and the reports, and tells whether the gate has passed, whatever marks say."""
        self._finish_recording()
        self._explain(afterwards)
        for path in self._options.reports:
            try:
                write_report(self.findings, path)
            except PiiguardError as error:
                self._problems.append(printable(str(error)))
        written = not self._problems
        if step_summary := self._options.step_summary:
            try:
                write_text(step_summary, "\n" + rendered(self.findings, ".md"), "a")
            except PiiguardError as error:  # nobody asked for it, so it cannot turn a run red
                self._problems.append(printable(f"GITHUB_STEP_SUMMARY: {error}"))
        return written and all(item.status == "passed" for item in self._items.values())

    def lines(self) -> list[str]:
        """Gives the lines of the terminal's summary."""
        update = f"{self._options.command('piiguard')} {UPDATE}"
        return [
            *summary(self.report, update, self._options.verbose, self._options.check_command),
            *dict.fromkeys(self._problems),
        ]


def _check_cause(name: str, items: Sequence[Item]) -> None:
    """Refuses unless the items have accepted exactly the losses that the failure showed."""
    losses = []
    for item in items:
        if isinstance(item, Scored):
            losses += [(item.key, fault) for fault in item.baseline.accepted]
    if digest_of_losses(losses) != name:
        raise BaselineError(
            "nothing was accepted: --piiguard-cause names other losses than this run has. "
            "Run the gate again, and use the command that it prints"
        )


def _acceptance_of(reason: str, items: Sequence[Item]) -> Acceptance | None:
    """Describes what this run has accepted, or gives None if it has weakened no baseline."""
    places: dict[str, str] = {}
    changes: set[str] = set()
    for item in sorted(items, key=lambda item: item.key):
        if isinstance(item, Unscored) and item.vanished and item.status == "passed":
            places[item.id] = ""
        elif isinstance(item, Scored) and item.baseline.weakened:
            faults = item.baseline.accepted or item.baseline.worse
            # A loss that leaves no fault behind, as that of a pin, is evidence given up.
            places[item.id] = " ".join(place_text(fault.where) for fault in faults if item.keeps_faults)
            changes.update(item.baseline.versions_changed)
    return Acceptance(reason, sorted(changes), places) if places else None


def _in_force(recorder: Recorder, items: Sequence[Item]) -> Iterator[Accepted]:
    """Finds the acceptances that still excuse a fault of these items, or that gave evidence up."""
    faults = {}
    for item in items:
        if isinstance(item, Scored):
            faults[item.id] = {place_text(fault.where) for fault in item.faults or ()}
    for acceptance in recorder.acceptances():
        standing = {}
        for id, places in acceptance.items.items():
            count = len(faults.get(id, set()).intersection(places.split()))
            if count or not places:
                standing[id] = count
        if standing:
            yield Accepted(acceptance.reason, standing)
