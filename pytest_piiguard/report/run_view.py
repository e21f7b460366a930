"""Gathers what the HTML page of a run lays out."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..corpus.base import corpus_title
from ..gate.entries import Item
from ..gate.evidence import Evidence
from ..gate.kinds.base import Listing, Scored
from ..gate.kinds.cell import CellItem
from ..gate.kinds.pinned import PinnedItem
from ..gate.kinds.valid_results import ValidResultsItem
from ..model import Unit
from . import breakdowns
from .breakdowns import Confusion, Means, NegativeKind, Slices, TagRate
from .causes import Cause
from .excerpts import Example
from .findings import findings_of
from .first_recording import still_leaking
from .glossary import OF_CARRIERS, Glossary
from .heatmap import Heatmap, heatmap, is_on_map
from .item_views import item_views
from .kinds import KINDS
from .payload import Contents
from .schema import Report

_CHIEF_TAGS = 3


class Group(NamedTuple):
    """A cause, with what the page says of it."""

    cause: Cause
    examples: Sequence[tuple[Scored, Example]]
    meanings: dict[str, list[str]]
    """Each with those of its tags that mean it."""
    languages: Sequence[str]
    command: str | None


class CorpusView(NamedTuple):
    name: str
    title: str
    map: Heatmap
    glossary: Glossary
    chief_tags: Sequence[TagRate]
    """Those that most surely go with a miss, one of each name."""
    tags: dict[str, list[TagRate]]
    carrier_tags: dict[str, list[TagRate]]
    negatives: Sequence[NegativeKind]
    confusion: Sequence[Confusion] | None
    """None if the detector gives no labels."""


class KindView(NamedTuple):
    """The items of a kind that is not on the map."""

    listing: Listing
    by_row: dict[str, Scored]
    """The item that a row of the listing is about, by the row's name."""
    others: Sequence[Scored]
    """Those that have no row of their own."""
    is_carrier: bool


def _kind_view(listing: Listing, items: Sequence[Scored]) -> KindView:
    by_name = {}
    for item in items:
        for name in (str(item.unit), "::".join(item.unit), f"{item.language}::{item.entity}"):
            by_name[name] = item
    by_row = {name: by_name[name.strip()] for name, *_ in listing.rows if name.strip() in by_name}
    with_a_row = {item.key for item in by_row.values()}
    others = [item for item in items if item.key not in with_a_row]
    return KindView(listing, by_row, others, is_carrier=isinstance(items[0], ValidResultsItem))


class RunView:
    """The parts of the page. Each is worked out when a template first asks for it."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.match = report.settings.match
        self.findings = findings_of(report)
        self.languages = sorted({item.language for item in report.items})
        self._items: dict[Unit, list[Item]] = {}
        for item in report.items:
            self._items.setdefault(item.unit, []).append(item)
        self._is_carried = bool(report.of(ValidResultsItem))
        self._gated = {run.unit: self._gated_evidence(run.unit) for run in report.runs}
        self._slices = {unit: breakdowns.recall_by_tag(own, self.match) for unit, own in self._gated.items()}

    @cached_property
    def leaks(self) -> str:
        """What a green run leaves visible all the same."""
        if first := still_leaking(self.report):
            return first
        cells = self.report.of(CellItem)
        values, masked = sum(cell.gold for cell in cells), sum(cell.masked for cell in cells)
        return f"{values - masked} of {values} values leak in all" if masked < values else ""

    @property
    def verdict(self) -> str:
        if not self.report.passed:
            return "Failed"
        return "Recorded, with leaks" if still_leaking(self.report) else "Passed"

    @property
    def mode(self) -> str:
        """What the map shows at first: what got worse, if anything did."""
        on_map = [item for item in self.report.scored if is_on_map(item, self.match)]
        return "change" if any(item.baseline.worse and item.baseline.counts for item in on_map) else "recall"

    @cached_property
    def groups(self) -> list[Group]:
        groups = []
        for cause in self.findings.causes:
            items, name = cause.items, cause.rule.tag
            glossary = self._glossary(items[0].corpus)
            meanings: dict[str, list[str]] = {}
            for value in sorted(cause.rule.values):
                if meaning := glossary.of_tag((name, value)):
                    meanings.setdefault(meaning, []).append(f"{name}={value}")
            groups.append(
                Group(
                    cause,
                    cause.examples,
                    meanings,
                    sorted({item.language for item in items}),
                    self.findings.command_to_accept(cause),
                )
            )
        return groups

    @cached_property
    def corpora(self) -> list[CorpusView]:
        items = [item for item in self.report.items if is_on_map(item, self.match)]
        names = sorted({item.corpus for item in items})
        return [self._corpus(name, [item for item in items if item.corpus == name]) for name in names]

    @cached_property
    def kinds(self) -> list[KindView]:
        views = []
        for kind in KINDS:
            items = self.report.of(kind)
            if items and (listing := kind.listing(items)):
                views.append(_kind_view(listing, items))
        return views

    @property
    def means(self) -> dict[str, list[Means]]:
        return breakdowns.means(self._gated, self.match)

    @cached_property
    def contents(self) -> dict[Unit, Contents]:
        views = item_views(self.findings)
        linked: dict[Unit, set[str]] = {unit: set() for unit in self._items}
        for item, example in self._examples():
            linked[item.unit].add(example.place.document)
        contents = {}
        for unit, items in self._items.items():
            slices = self._slices.get(unit, {})
            rates = {entity: breakdowns.most_telling_first([own]) for entity, own in slices.items()}
            rates[""] = breakdowns.most_telling_first(slices.values())
            contents[unit] = Contents(
                self._documents(unit),
                {item.entity: views[item.key] for item in items},
                rates,
                self._glossary(unit.corpus),
                linked[unit],
            )
        return contents

    @property
    def is_private(self) -> bool:
        return any(sample.private for own in self.contents.values() for sample in own.evidence.documents)

    def _examples(self) -> Iterator[tuple[Scored, Example]]:
        for group in self.groups:
            yield from group.examples
        for found in self.findings.changes.values():
            for changed in found:
                yield from ((changed.item, example) for example in changed.examples)

    def _documents(self, unit: Unit) -> Evidence:
        """Those of the run, or those that an item brings, as pinned text does."""
        evidence = self.report.evidence(unit)
        for item in self._items[unit]:
            if isinstance(item, Scored) and not evidence.documents:
                evidence = item.evidence_beside(evidence)
        return evidence

    def _gated_evidence(self, unit: Unit) -> Evidence:
        evidence, provenance = self.report.evidence(unit), self.report.provenance
        if provenance is None or provenance.entities is None:
            return evidence
        return breakdowns.gated_only(evidence, {item.entity for item in self._items.get(unit, ())})

    def _glossary(self, corpus: str) -> Glossary:
        is_built_in = any(run.corpus_version for run in self.report.runs if run.corpus == corpus)
        is_pinned = any(item.corpus == corpus for item in self.report.of(PinnedItem))
        return Glossary(is_built_in, self._is_carried, is_pinned)

    def _corpus(self, name: str, items: Sequence[Item]) -> CorpusView:
        runs = [run for run in self.report.runs if run.corpus == name]
        samples = [sample for run in runs for sample in self._gated[run.unit].documents]
        cells: list[Slices] = [cell for run in runs for cell in self._slices[run.unit].values()]
        tags = breakdowns.by_name(breakdowns.most_telling_first(cells))
        chief = [first for first, *_ in tags.values() if first.is_telling]
        carried = [name for name in tags if self._is_carried and name in OF_CARRIERS]
        carrier_tags = {name: tags.pop(name) for name in carried}
        return CorpusView(
            name=name,
            title=corpus_title(name, runs[0].corpus_version if runs else None),
            map=heatmap(items, self.match),
            glossary=self._glossary(name),
            chief_tags=chief[:_CHIEF_TAGS],
            tags=tags,
            carrier_tags=carrier_tags,
            negatives=breakdowns.negatives_by_kind(samples),
            confusion=breakdowns.confusion(samples) if all(run.labelled for run in runs) else None,
        )
