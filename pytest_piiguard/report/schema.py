"""Defines the `Report` of a run, from which every output is made, and builds it.

Beside the items, a report holds its `Provenance`, which says what code it is of and how much of the gate ran,
and its `Commands`, which reproduce, accept and record the results. `docs/reference/reports.md` describes the
fields. The functions at the end add up the figures of several items or runs.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from ..config.floors import Floor, Tag
from ..gate.checks import CHECKS
from ..gate.checks.base import Scored
from ..gate.checks.cells import CellItem
from ..gate.evidence import NO_EVIDENCE, Evidence
from ..gate.items import Comparison, Item, RateEntry, Rules, RunEntry, Unscored
from ..gate.verdict import Remedy, Verdict
from ..model import ItemKey, Unit
from ..scoring.statistics import Rate
from ..text.printing import command_line, command_words
from .calls import Checked, Reproduction
from .wording import Listing, wording_for

T = TypeVar("T")

WHOLE, QUICK, SHARDED, SELECTED = "whole", "quick", "sharded", "selected"
"""These say how much of the gate a run covered. See `Provenance.extent`."""

UPDATE = "--snapshot-update"
ACCEPT = "--snapshot-update --piiguard-accept"
_LONGEST_IDS = 70

I = TypeVar("I", bound=Item)  # noqa: E741


@dataclass(frozen=True)
class Accepted:
    """Holds a reason that was given for accepting losses, with the items that it covers."""

    reason: str
    items: Mapping[str, int]
    """This counts the faults that it still excuses in each item. That is 0 if it gave up evidence instead."""


@dataclass(frozen=True)
class FloorEntry:
    """Holds one floor or ceiling of the config."""

    pattern: ItemKey
    tag: Tag | None
    metric: str
    limit: float

    @property
    def floor(self) -> Floor:
        return Floor(self.pattern, self.tag, self.metric, self.limit)


@dataclass(frozen=True)
class Provenance:
    """Says what a report stands for: which code, floors and accepted leaks, and how much of the gate."""

    piiguard: str
    commit: str | None
    """This ends in "+changes" if tracked files differed from it. It is None outside a git repository."""
    extent: Sequence[str]
    """This holds WHOLE, or one or more of QUICK, SHARDED and SELECTED."""
    entities: Sequence[str] | None
    floors: Sequence[str]
    """These are the floors in words. `limits` has them as data."""
    accepted: Sequence[Accepted]
    changes: str | None = None
    """This is a digest of what is not committed, apart from baselines and reports.

    It is None outside a git repository.
    """
    source: str | None = None
    """This is a digest of the source files of the user's own detector."""
    limits: tuple[FloorEntry, ...] = ()

    def other_code_than(self, other: "Provenance") -> str:
        """Says how the code of two runs is known to differ. It is empty if they may have run the same."""
        ours, theirs = self.commit, other.commit
        if self.changes and other.changes and ours and theirs:  # which tell more than "+changes" does
            ours, theirs = ours.partition("+")[0], theirs.partition("+")[0]
        if ours and theirs and ours != theirs:
            return f"different commits, {_short(ours)} and {_short(theirs)}"
        if self.changes and other.changes and self.changes != other.changes:
            return "different uncommitted changes"
        if self.source and other.source and self.source != other.source:
            return "different source code of the detector"
        return ""


@dataclass(frozen=True)
class Commands:
    """Holds the commands that a report offers. Each is None if it is not needed or not known."""

    run: str | None
    reproduce: str | None
    accept: str | None
    record: str | None
    selection: str | None = None
    """If the user selected some of the items, these words do so again."""

    @property
    def by_purpose(self) -> dict[str, str]:
        titled = {
            "To reproduce": self.reproduce,
            "To accept": self.accept,
            "To record the baseline": self.record,
        }
        return {title: command for title, command in titled.items() if command}


class Versions(NamedTuple):
    """Holds the versions of the detector's libraries, model and settings in one language."""

    language: str
    by_name: Mapping[str, str]


@dataclass(frozen=True)
class Tested:
    """Names the detector under test, with its versions."""

    name: str
    versions: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Report:
    """Holds all the results of one run, or of several merged shards."""

    detector: Tested
    passed: bool
    settings: Rules
    provenance: Provenance | None = None
    """This is None in a report that does not say what it stands for."""
    commands: Commands
    items: Sequence[Item]
    """These are sorted by check, with the unscored last. The JSON file has a list for each check."""
    left_out: Sequence[str]
    runs: Sequence[RunEntry]
    notes: Sequence[str]
    reproductions: tuple[Reproduction, ...] = ()
    """These are the shortest inputs for the first examples of a red run."""
    attempted: Mapping[str, bool] | None = None
    """After a first recording, these are the entities that the detector may attempt. True means surely."""
    checked: Checked | None = None
    """This is what `piiguard check` found after a first recording."""

    def of(self, kind: type[I], unit: Unit | None = None) -> list[I]:
        """Returns the items of one class, in one corpus and language or in all."""
        items = self._by_unit.get(unit, ()) if unit else self.items
        return [item for item in items if isinstance(item, kind)]

    @cached_property
    def _by_unit(self) -> dict[Unit, list[Item]]:
        grouped: dict[Unit, list[Item]] = {}
        for item in self.items:
            grouped.setdefault(item.unit, []).append(item)
        return grouped

    @property
    def scored(self) -> list[Scored]:
        return [item for item in self.items if isinstance(item, Scored)]

    @property
    def listings(self) -> list[Listing]:
        """Returns the tables of those checks that have one of their own."""
        listings = [wording_for(check).listing(items) for check in CHECKS if (items := self.of(check))]
        return [listing for listing in listings if listing]

    def evidence(self, unit: Unit) -> Evidence:
        """Returns the documents of one corpus and language, which are none if the report lacks them."""
        return next((run.evidence for run in self.runs if run.unit == unit and run.evidence), NO_EVIDENCE)


def build_report(
    detector: str,
    settings: Rules,
    items: Iterable[Item],
    runs: Iterable[RunEntry],
    notes: Iterable[str],
    left_out: Iterable[str] = (),
    command: str = "",
    partial: bool = False,
    selection: str | None = None,
) -> Report:
    """Builds the report of a run.

    It sorts the items and the runs, so that neither their order nor the workers show in a report. `command`
    starts the gate, and `partial` says that it would run more than these items.
    """
    items = sorted(items, key=lambda item: item.key)
    runs = sorted(runs, key=lambda run: run.unit)
    notes = list(notes)
    for run in runs:
        notes += run.notes
    for check in CHECKS:
        notes += wording_for(check).notes_on([item for item in items if isinstance(item, check)])
    return Report(
        detector=Tested(detector, _joined(versions_in(runs, items))),
        passed=bool(items) and all(item.status == "passed" for item in items),
        settings=settings,
        commands=commands_for(command, items, partial, selection),
        items=sorted(items, key=_section_number),
        left_out=sorted(left_out),
        runs=runs,
        notes=list(dict.fromkeys(notes)),
    )


def _section_number(item: Item) -> int:
    return CHECKS.index(type(item)) if isinstance(item, Scored) else len(CHECKS)


def versions_in(runs: Iterable[RunEntry], items: Iterable[Item]) -> list[Versions]:
    """Lists what the detector ran with, for each run and for each item that has versions of its own."""
    found = [Versions(run.language, run.versions) for run in runs]
    for item in items:
        if isinstance(item, Scored) and item.own_versions:
            found.append(Versions(item.language, item.own_versions))
    return found


def _joined(found: Sequence[Versions]) -> dict[str, str]:
    """Merges versions by name. One that differs between languages, as a model may, lists all its values."""
    values: dict[str, list[str]] = {}
    for one in found:
        for name, value in one.by_name.items():
            values.setdefault(name, []).append(value)
    return {name: ", ".join(dict.fromkeys(own)) for name, own in values.items()}


def _short(commit: str) -> str:
    name, plus, changes = commit.partition("+")
    return name[:12] + plus + changes


def joined_provenance(parts: Sequence[Provenance], is_complete: bool) -> Provenance:
    """Returns the provenance of merged shards. `is_complete` says that together they left no item out."""
    extent = _distinct(one for part in parts for one in part.extent if one != WHOLE)
    if is_complete:
        extent = [one for one in extent if one == QUICK]
    accepted: dict[str, dict[str, int]] = {}
    for part in parts:
        for one in part.accepted:
            accepted.setdefault(one.reason, {}).update(one.items)
    return Provenance(
        piiguard=", ".join(_distinct(part.piiguard for part in parts)),
        commit=", ".join(_distinct(part.commit for part in parts if part.commit)) or None,
        extent=extent or [WHOLE],
        entities=parts[0].entities,
        floors=_distinct(floor for part in parts for floor in part.floors),
        limits=tuple(_distinct(limit for part in parts for limit in part.limits)),
        accepted=[Accepted(reason, dict(sorted(items.items()))) for reason, items in accepted.items()],
        changes=next((part.changes for part in parts if part.changes), None),
        source=next((part.source for part in parts if part.source), None),
    )


def _distinct(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))


def commands_for(run: str, items: Sequence[Item], partial: bool, selection: str | None = None) -> Commands:
    """Returns the commands that reproduce, accept and record the results of these items.

    `run` starts the gate and names no item. `partial` says that it would run more than these items.
    """
    if not run:
        return Commands(None, None, None, None)
    red = [item for item in items if item.status != "passed"]
    scored = [item for item in items if isinstance(item, Scored)]
    weakened: list[Item] = [item for item in scored if item.baseline.needs_accept]
    weakened += [item for item in red if isinstance(item, Unscored) and item.vanished]
    can_record = any(_can_be_recorded(item.baseline, with_fixes=not weakened) for item in scored)
    # A shorter id would also accept regressions in items that nobody has looked at.
    selection = selection if len(scored) == len(items) else None
    some_are_unseen = partial or len(scored) < len(items)
    return Commands(
        run=run,
        reproduce=f"{run} {ids_of(red)}" if red else None,
        accept=f"{run} {ids_of(weakened, some_are_unseen, selection)} {ACCEPT}" if weakened else None,
        # Without --piiguard-accept nothing gets worse, so this one can name the whole gate.
        record=f"{run} piiguard {UPDATE}" if can_record else None,
        selection=selection,
    )


def _can_be_recorded(baseline: Comparison, with_fixes: bool) -> bool:
    """Tells whether a plain update would change this baseline. Mere fixes count only `with_fixes`."""
    if baseline.recorded or baseline.needs_accept:
        return False
    if baseline.standing is Verdict.HELD:
        return with_fixes and bool(baseline.better)
    return baseline.remedy is Remedy.RECORD


def shared_command(commands: Iterable[str | None]) -> str:
    """Returns the words that all shards' commands have, which drops the flags that made them shards."""
    first, *others = (command_words(command or "") for command in commands)
    return command_line(word for word in first if all(word in other for other in others))


def ids_of(items: Sequence[Item], exact: bool = False, selection: str | None = None) -> str:
    """Returns the items' ids for a command line.

    If they would not fit a line, it gives the ids of their languages or corpora instead. With `exact` that is
    not allowed, and it gives the `selection` of the run, if that is known.
    """
    for depth in (3, 2, 1):
        ids = command_line(dict.fromkeys(item.key.prefix(depth) for item in items))
        if exact or len(ids) <= _LONGEST_IDS:
            break
    return selection if exact and selection and len(ids) > _LONGEST_IDS else ids


def shared_id(items: Sequence[Item]) -> str:
    """Returns the narrowest one id that takes in all of some items."""
    ids = ({item.key.prefix(depth) for item in items} for depth in (3, 2, 1, 0))
    return command_line(next(one for one in ids if len(one) == 1))


def pooled(rates: Iterable[RateEntry | Rate]) -> Rate:
    """Adds up the hits and the totals of several rates."""
    rates = list(rates)
    return Rate(sum(rate.hits for rate in rates), sum(rate.total for rate in rates))


def pooled_precision(run: RunEntry, cells: Sequence[CellItem]) -> Rate:
    """Returns the precision of some cells of one run, taken together.

    A prediction whose label is a group is held by each cell of that group, but counts only once here.
    """
    hits, total = pooled(cell.precision for cell in cells if cell.precision)
    for group, count in Counter(run.group_of(cell.entity) for cell in cells if cell.precision).items():
        if count > 1 and (repeated := run.group_precision.get(group)):
            hits -= (count - 1) * repeated.hits
            total -= (count - 1) * repeated.total
    return Rate(hits, total)


def speed(*runs: RunEntry) -> str:
    """Returns the milliseconds that the detector takes for 1,000 characters, as text."""
    milliseconds = 1e6 * sum(run.seconds for run in runs) / max(sum(run.characters for run in runs), 1)
    if milliseconds >= 10:
        return f"{milliseconds:.0f}"
    return f"{milliseconds:.1f}" if milliseconds >= 0.1 else f"{milliseconds:.3f}"
