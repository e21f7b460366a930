"""Gathers the items' results in the controlling process, which alone writes baselines and reports."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import pytest

from ..errors import BaselineError, PiiguardError
from ..gate.entries import Item, RunEntry, Unscored
from ..gate.kinds.base import Scored
from ..model import ItemKey, Unit
from ..report.commands import UPDATE
from ..report.files import rendered, write_report, write_text
from ..report.schema import Report, build_report
from ..report.summary import summary
from ..text.printing import counted, printable
from .options import Options
from .parcels import Parcel, Write
from .parts import Part, notes_on, part_for


class Results:
    def __init__(self, options: Options, parts: Sequence[Part]) -> None:
        self._options, self._parts = options, parts
        self._keys = [key for part in parts for key in part.plan.items]
        self._items: dict[ItemKey, Item] = {}
        self._runs: dict[Unit, RunEntry] = {}
        self._problems: list[str] = []

    def expect(self, keys: Iterable[ItemKey]) -> None:
        """An item that is selected and has not reported, as after -x or a killed worker, is "not run"."""
        for key in keys:
            self._items.setdefault(key, Unscored.of(key, "not run"))

    @property
    def lacks_verdicts(self) -> bool:
        return any(item.status == "not run" for item in self._items.values())

    def add(self, report: pytest.TestReport, parcel: Parcel) -> None:
        """Takes an item's result, and writes its baseline. If that fails, so does pytest's report of it."""
        item = parcel.item
        if parcel.run:
            self._runs[item.unit] = parcel.run
        try:
            if parcel.write:
                self._write(item.key, parcel.write)
        except BaselineError as error:
            report.outcome, report.longrepr = "failed", printable(str(error))
            item = replace(item, status="failed")
            if isinstance(item, Scored):
                item = replace(item, baseline=replace(item.baseline, recorded=False))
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
        return build_report(
            options.name,
            options.rules,
            self._items.values(),
            self._runs.values(),
            notes,
            left_out=[id for part in self._parts for id in part.plan.left_out(self._items)],
            command=options.command(),
            partial=unselected > 0,
        )

    def finish(self) -> bool:
        """Writes the reports. False if the run must be red, whatever marks made of the items."""
        if self._options.update or self._options.update_new_only:
            for key in self._items:
                if snapshots := part_for(key, self._parts).snapshots:
                    snapshots.remove_unfinished(key)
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
