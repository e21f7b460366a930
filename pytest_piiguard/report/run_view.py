"""Works out the sections of a run's HTML page, so that the templates only have to lay them out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..corpus.base import corpus_title
from ..gate.checks import CHECKS
from ..gate.checks.base import Scored
from ..gate.checks.cells import CellItem
from ..gate.checks.pinned import PinnedItem
from ..gate.checks.valid_results import ValidResultsItem
from ..gate.evidence import Evidence
from ..gate.items import Item
from ..model import Unit
from ..text.printing import counted
from . import breakdowns
from .breakdowns import Confusion, Means, NegativeKind, Slices, TagRate
from .causes import Cause
from .excerpts import Example
from .findings import Findings
from .fitting import still_leaking
from .glossary import OF_CARRIERS, Glossary
from .item_views import Heatmap, PageContents, heatmap, is_on_map, item_views
from .schema import SELECTED
from .wording import Listing, flag, wording_for, wording_of

_CHIEF_TAGS = 3
_NO_BASELINE = "no baseline"
_UNDECIDED = {
    "error": "an error in {}",
    _NO_BASELINE: "no baseline for {}",
    "not run": "no result for {}",
}
"""These words are for the statuses that make a run red although no item has failed."""


class Group(NamedTuple):
    """Holds a cause, with what the page says of it."""

    cause: Cause
    examples: Sequence[tuple[Scored, Example]]
    meanings: dict[str, list[str]]
    """This maps each meaning to those of the cause's tags that have it."""
    languages: Sequence[str]
    command: str | None


class CorpusView(NamedTuple):
    """Holds the heat map and the breakdowns of one corpus."""

    name: str
    title: str
    map: Heatmap
    glossary: Glossary
    chief_tags: Sequence[TagRate]
    """These are the few tags that most surely go with a miss, at most one of each name."""
    tags: dict[str, list[TagRate]]
    carrier_tags: dict[str, list[TagRate]]
    negatives: Sequence[NegativeKind]
    confusion: Sequence[Confusion] | None
    """This is None if the detector gives no labels."""


class CheckView(NamedTuple):
    """Holds the table of a check that is not on the heat map, with the check's items."""

    listing: Listing
    by_row: dict[str, Scored]
    """This maps the name of a row in the table to the item that the row is about."""
    others: Sequence[Scored]
    """These are the items that have no row of their own."""
    is_carrier: bool


def _check_view(listing: Listing, items: Sequence[Scored]) -> CheckView:
    """Matches the rows of a check's table to its items, by the name in each row's first column."""
    by_name = {}
    for item in items:
        for name in (str(item.unit), "::".join(item.unit), f"{item.language}::{item.entity}"):
            by_name[name] = item
    by_row = {name: by_name[name.strip()] for name, *_ in listing.rows if name.strip() in by_name}
    with_a_row = {item.key for item in by_row.values()}
    others = sorted((item for item in items if item.key not in with_a_row), key=flag, reverse=True)
    return CheckView(listing, by_row, others, is_carrier=isinstance(items[0], ValidResultsItem))


class RunView:
    """Gives the templates the parts of the page. Most are worked out only when a template asks for them."""

    def __init__(self, findings: Findings) -> None:
        self.report = report = findings.report
        self.match = report.settings.match
        self.findings = findings
        self.languages = sorted({item.language for item in report.items})
        self._items: dict[Unit, list[Item]] = {}
        for item in report.items:
            self._items.setdefault(item.unit, []).append(item)
        self._is_carried = bool(report.of(ValidResultsItem))
        self._gated = {run.unit: self._gated_evidence(run.unit) for run in report.runs}
        self._slices = {unit: breakdowns.recall_by_tag(own, self.match) for unit, own in self._gated.items()}

    @property
    def lead(self) -> list[str]:
        """Returns the lines under the verdict. What makes the run red comes before any leak that does not."""
        items = self.report.items
        statuses = Counter[str](item.status for item in items)
        lines = [self.findings.in_all] if statuses["failed"] else []
        for status, words in _UNDECIDED.items():
            if statuses[status]:
                lines.append(words.format(f"{statuses[status]} of {counted(len(items), 'item')}"))
        return lines or [self._leaks] * bool(self._leaks)

    @property
    def lacks_a_baseline(self) -> bool:
        return any(item.status == _NO_BASELINE for item in self.report.items)

    @cached_property
    def _leaks(self) -> str:
        """Says how many values leak, which they may do in a green run too. It is empty if none does."""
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
        """Returns what the map shows at first: the change if anything got worse, and otherwise recall."""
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
    def kinds(self) -> list[CheckView]:
        views = []
        for check in CHECKS:
            items = self.report.of(check)
            if items and (listing := wording_for(check).listing(items)):
                views.append(_check_view(listing, items))
        return views

    @property
    def means(self) -> dict[str, list[Means]]:
        return breakdowns.means(self._gated, self.match)

    @cached_property
    def contents(self) -> dict[Unit, PageContents]:
        """Returns, for each corpus and language, the data that the page's scripts open on demand."""
        views = item_views(self.findings)
        linked: dict[Unit, set[str]] = {unit: set() for unit in self._items}
        for item, example in self._examples():
            linked[item.unit].add(example.place.document)
        contents = {}
        for unit, items in self._items.items():
            slices = self._slices.get(unit, {})
            rates = {entity: breakdowns.most_telling_first([own]) for entity, own in slices.items()}
            rates[""] = breakdowns.most_telling_first(slices.values())
            contents[unit] = PageContents(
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
        """Yields every example that the page shows."""
        for group in self.groups:
            yield from group.examples
        for found in self.findings.changes.values():
            for changed in found:
                yield from ((changed.item, example) for example in changed.examples)

    def _documents(self, unit: Unit) -> Evidence:
        """Returns the documents of the run, or else those that an item brings, as pinned text does."""
        evidence = self.report.evidence(unit)
        for item in self._items[unit]:
            if isinstance(item, Scored) and not evidence.documents:
                evidence = wording_of(item).evidence_beside(evidence)
        return evidence

    def _gated_evidence(self, unit: Unit) -> Evidence:
        """Returns a unit's documents, without the entities that the config or a selection leaves out."""
        evidence, provenance = self.report.evidence(unit), self.report.provenance
        if provenance is None or (provenance.entities is None and SELECTED not in provenance.extent):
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
