"""The report of a run, from which every output is made. `docs/reference/reports.md` describes its fields."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ..gate.entries import Item, Rules, RunEntry
from ..gate.evidence import NO_EVIDENCE, Evidence
from ..gate.kinds.base import Listing, Scored
from ..model import Unit
from .commands import Commands, commands_for
from .kinds import KINDS
from .provenance import Provenance

I = TypeVar("I", bound=Item)  # noqa: E741


class Versions(NamedTuple):
    """Those of the detector's libraries, model and settings in one language."""

    language: str
    by_name: Mapping[str, str]


@dataclass(frozen=True)
class Tested:
    name: str
    versions: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Report:
    detector: Tested
    passed: bool
    settings: Rules
    provenance: Provenance | None = None
    """None in a report of release 0.1.0."""
    commands: Commands
    items: Sequence[Item]
    """By kind, and the unscored last. The JSON file has a list for each kind."""
    left_out: Sequence[str]
    runs: Sequence[RunEntry]
    notes: Sequence[str]

    def of(self, kind: type[I], unit: Unit | None = None) -> list[I]:
        """The items of one kind, in one corpus and language or in all."""
        own = [item for item in self.items if isinstance(item, kind)]
        return [item for item in own if item.unit == unit] if unit else own

    @property
    def scored(self) -> list[Scored]:
        return [item for item in self.items if isinstance(item, Scored)]

    @property
    def listings(self) -> list[Listing]:
        """The tables that kinds have to themselves."""
        listings = [kind.listing(items) for kind in KINDS if (items := self.of(kind))]
        return [listing for listing in listings if listing]

    def evidence(self, unit: Unit) -> Evidence:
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
) -> Report:
    """Sorts it all, so that neither the order of the items nor the workers show in a report.

    `command` starts the gate. `partial` says that it would run more than these items.
    """
    items = sorted(items, key=lambda item: item.key)
    runs = sorted(runs, key=lambda run: run.unit)
    notes = list(notes)
    for run in runs:
        notes += run.notes
    for kind in KINDS:
        notes += kind.notes_on([item for item in items if isinstance(item, kind)])
    return Report(
        detector=Tested(detector, _joined(versions_in(runs, items))),
        passed=bool(items) and all(item.status == "passed" for item in items),
        settings=settings,
        commands=commands_for(command, items, partial),
        items=sorted(items, key=_section_number),
        left_out=sorted(left_out),
        runs=runs,
        notes=list(dict.fromkeys(notes)),
    )


def _section_number(item: Item) -> int:
    return KINDS.index(type(item)) if isinstance(item, Scored) else len(KINDS)


def versions_in(runs: Iterable[RunEntry], items: Iterable[Item]) -> list[Versions]:
    """What the detector ran with, once for each corpus and language."""
    found = [Versions(run.language, run.versions) for run in runs]
    for item in items:
        if isinstance(item, Scored) and item.own_versions:
            found.append(Versions(item.language, item.own_versions))
    return found


def _joined(found: Sequence[Versions]) -> dict[str, str]:
    """A version that differs between languages, as a model may, lists all of its values."""
    values: dict[str, list[str]] = {}
    for one in found:
        for name, value in one.by_name.items():
            values.setdefault(name, []).append(value)
    return {name: ", ".join(dict.fromkeys(own)) for name, own in values.items()}
