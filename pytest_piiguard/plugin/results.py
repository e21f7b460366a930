"""Gathers the items' results in the controlling process, which alone writes baselines and reports."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import pytest

from ..errors import BaselineError, PiiguardError
from ..model import ItemKey
from ..report.entries import Entry, build_report
from ..report.files import rendered, write_report, write_text
from ..report.summary import summary
from ..report.tables import round_trip_table, table
from ..text.printing import counted, printable
from .options import Options
from .parts import Part, notes_on, part_for


class Results:
    def __init__(self, options: Options, parts: Sequence[Part]) -> None:
        self._options, self._parts = options, parts
        self._keys = [key for part in parts for key in part.plan.items]
        self._items: dict[ItemKey, Entry] = {}
        self._runs: dict[tuple[str, str], Entry] = {}
        self._problems: list[str] = []

    def expect(self, keys: Iterable[ItemKey]) -> None:
        """An item that is selected and has not reported, as after -x or a killed worker, is "not run"."""
        for key in keys:
            self._items.setdefault(key, {**key._asdict(), "status": "not run"})

    @property
    def lacks_verdicts(self) -> bool:
        return any(item["status"] == "not run" for item in self._items.values())

    def add(self, report: pytest.TestReport, result: dict[str, Any]) -> None:
        entry = result["item"]
        key = ItemKey(entry["corpus"], entry["language"], entry["entity"])
        # An item reports twice under --dist each, or when a plugin reruns it. A red verdict stands.
        if key not in self._items or self._items[key]["status"] == "passed":
            self._items[key] = entry
        if "run" in result:
            self._runs[key[:2]] = json.loads(result["run"])
        if "write" in result:
            try:
                self._write(key, **result["write"])
            except BaselineError as error:
                entry["status"] = "failed"
                entry.get("baseline", {})["recorded"] = False
                report.outcome, report.longrepr = "failed", printable(str(error))

    @cached_property
    def report(self) -> Entry:
        settings = self._options.config.settings
        notes = [note for part in self._parts for note in part.plan.notes()]
        if unselected := len(self._keys) - len(self._items):
            notes.append(f"left out by selection: {unselected} of {counted(len(self._keys), 'item')}")
        notes += notes_on(self._parts, self._options)
        rules = {"match": settings.match, "bound": settings.bound, "regression": settings.regression}
        name = self._options.name
        left_out = [id for part in self._parts for id in part.plan.left_out(self._items)]
        items, runs = self._items.values(), self._runs.values()
        return build_report(
            name, rules, items, runs, notes, left_out, self._options.command(), unselected > 0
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
        return written and all(item["status"] == "passed" for item in self._items.values())

    def lines(self) -> list[str]:
        options = self._options
        update = f"{options.command('piiguard')} --snapshot-update"
        return [
            *table(self.report, options.verbose),
            *round_trip_table(self.report),
            *summary(self.report, update, options.verbose),
            *self._problems,
        ]

    def _write(self, key: ItemKey, replaces: str | None, text: str | None) -> None:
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
