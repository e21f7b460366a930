"""Gathers the items' results in the controlling process, which alone writes baselines and reports."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import metadata

import pytest

from ..detectors.digests import digest_of
from ..detectors.libraries import source_files
from ..detectors.registry import USER_CODE
from ..errors import BaselineError, PiiguardError
from ..gate.entries import Item, RunEntry, Unscored
from ..gate.evidence import Evidence
from ..gate.git import changes_in, commit_of
from ..gate.kinds.base import Scored
from ..model import ItemKey, Unit
from ..report.commands import UPDATE
from ..report.files import rendered, write_report, write_text
from ..report.provenance import QUICK, SELECTED, SHARDED, WHOLE, Accepted, Provenance
from ..report.schema import Report, build_report
from ..report.summary import summary
from ..text.printing import counted, printable
from .accepting import acceptance_of, check_cause, in_force
from .options import Options
from .parcels import Parcel, Write
from .parts import Part, notes_on, part_for


class Results:
    def __init__(self, options: Options, parts: Sequence[Part]) -> None:
        self._options, self._parts = options, parts
        self._keys = [key for part in parts for key in part.plan.items]
        self._items: dict[ItemKey, Item] = {}
        self._runs: dict[Unit, RunEntry] = {}
        self._evidence: dict[Unit, Evidence] = {}
        self._held_back: dict[ItemKey, Write] = {}
        """The baselines that wait until all items have shown that --piiguard-cause fits them."""
        self._unwritten: set[str] = set()
        self._problems: list[str] = []

    def expect(self, keys: Iterable[ItemKey]) -> None:
        """An item that is selected and has not reported, as after -x or a killed worker, is "not run"."""
        for key in keys:
            self._items.setdefault(key, Unscored.of(key, "not run"))

    @property
    def lacks_verdicts(self) -> bool:
        return any(item.status == "not run" for item in self._items.values())

    @property
    def ids_with_findings(self) -> set[str]:
        """Those of the failed items of which the report says all that their own messages do."""
        return {str(key) for key, item in self._items.items() if item.status == "failed"} - self._unwritten

    def add(self, report: pytest.TestReport, parcel: Parcel) -> None:
        """Takes an item's result, and writes its baseline. If that fails, so does pytest's report of it."""
        item = parcel.item
        if parcel.run:
            self._runs[item.unit] = parcel.run
        if parcel.evidence:
            self._evidence[item.unit] = parcel.evidence
        try:
            if parcel.write and self._options.cause:
                self._held_back[item.key] = parcel.write
            elif parcel.write:
                self._write(item.key, parcel.write)
        except BaselineError as error:
            report.outcome, report.longrepr = "failed", printable(str(error))
            item = _not_recorded(item)
            self._unwritten.add(str(item.key))
        # An item reports twice under --dist each, or when a plugin reruns it. A red verdict stands.
        if item.key not in self._items or self._items[item.key].status == "passed":
            self._items[item.key] = item

    @cached_property
    def report(self) -> Report:
        options = self._options
        notes = [note for part in self._parts for note in part.plan.notes()]
        if unselected := len(self._keys) - len(self._items):
            notes.append(f"left out by selection: {unselected} of {counted(len(self._keys), 'item')}")
        notes += notes_on(self._parts, self._options)
        left_out = [id for part in self._parts for id in part.plan.left_out(self._items)]
        runs = [replace(run, evidence=self._evidence.get(unit)) for unit, run in self._runs.items()]
        items, command = self._items.values(), options.command()
        report = build_report(
            options.name, options.rules, items, runs, notes, left_out, command, unselected > 0
        )
        return replace(report, provenance=self._provenance(unselected, len(left_out)))

    def _provenance(self, unselected: int, left_out: int) -> Provenance:
        """The commit and the acceptances are looked up only for a report that will be written."""
        options, extent = self._options, []
        accepted: list[Accepted] = []
        if options.quick:
            extent.append(QUICK)
        if left_out > unselected:
            extent.append(SHARDED)
        if unselected:
            extent.append(SELECTED)
        for part in self._parts:
            if part.snapshots and options.detailed:
                try:
                    accepted += in_force(part.snapshots, self._items_of(part))
                except BaselineError as error:
                    self._problems.append(printable(str(error)))
        return Provenance(
            piiguard=metadata.version("pytest-piiguard") if options.detailed else "",
            commit=commit_of(options.config.folder) if options.detailed else None,
            extent=extent or [WHOLE],
            entities=options.config.settings.entities,
            floors=list(map(str, options.config.floors)),
            accepted=accepted,
            changes=self._changes() if options.detailed else None,
            source=self._source() if options.detailed else None,
        )

    def _changes(self) -> str | None:
        """Each shard writes its own baselines and reports, so those do not count."""
        config = self._options.config
        written = [*self._options.reports, *filter(None, [config.baseline_folder])]
        changes = changes_in(config.folder, apart_from=written)
        return None if changes is None else digest_of(changes.splitlines())

    def _source(self) -> str | None:
        options = self._options
        spec = options.detector.spec if options.gates_detector else None
        named = spec.argument if spec and spec.kind == USER_CODE else options.round_trip or ""
        files = source_files(named.partition(":")[0], options.folder) if ":" in named else []
        return digest_of([file.read_bytes().splitlines() for file in files]) if files else None

    def _items_of(self, part: Part) -> list[Item]:
        return [item for key, item in self._items.items() if part_for(key, self._parts) is part]

    def _finish_accepting(self) -> None:
        options = self._options
        if options.cause:
            try:
                check_cause(options.cause, list(self._items.values()))
            except BaselineError:
                self._items |= {key: _not_recorded(self._items[key]) for key in self._held_back}
                raise
            for key, write in self._held_back.items():
                self._write(key, write)
        for part in self._parts:
            if (
                options.reason
                and part.snapshots
                and (kept := acceptance_of(options.reason, self._items_of(part)))
            ):
                part.snapshots.keep(kept)

    def finish(self) -> bool:
        """Writes the reports. False if the run must be red, whatever marks made of the items."""
        if self._options.update or self._options.update_new_only:
            for key in self._items:
                if snapshots := part_for(key, self._parts).snapshots:
                    snapshots.remove_unfinished(key)
        try:
            self._finish_accepting()
        except BaselineError as error:
            self._problems.append(printable(str(error)))
        for path in self._options.reports:
            try:
                write_report(self.report, path)
            except PiiguardError as error:
                self._problems.append(printable(str(error)))
        written = not self._problems
        if step_summary := self._options.step_summary:
            try:
                write_text(step_summary, "\n" + rendered(self.report, ".md"), "a")
            except PiiguardError as error:  # nobody asked for it, so it cannot turn a run red
                self._problems.append(printable(f"GITHUB_STEP_SUMMARY: {error}"))
        return written and all(item.status == "passed" for item in self._items.values())

    def lines(self) -> list[str]:
        """The terminal's summary."""
        update = f"{self._options.command('piiguard')} {UPDATE}"
        return [*summary(self.report, update, self._options.verbose), *self._problems]

    def _write(self, key: ItemKey, write: Write) -> None:
        replaces, text = write
        snapshots = part_for(key, self._parts).snapshots
        assert snapshots
        present = snapshots.read(key)
        if present == text:  # another worker has recorded the same
            return
        if present != replaces:
            raise BaselineError(
                f"{snapshots.path(key)}: not updated, because the run was compared with another file. "
                "It changed meanwhile."
            )
        if text is None:
            snapshots.delete(key)
        else:
            snapshots.write(key, text)


def _not_recorded(item: Item) -> Item:
    """An item whose baseline could not be written after all."""
    if isinstance(item, Scored):
        item = replace(item, baseline=replace(item.baseline, recorded=False, accepted=()))
    return replace(item, status="failed")
