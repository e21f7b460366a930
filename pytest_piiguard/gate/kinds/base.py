"""The protocol for kinds of item. Outside its own file, a kind is known only through `Scored`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from ...config.floors import Floor
from ...config.settings import Config
from ...corpus.base import Corpus
from ...entities import Labels
from ...model import Document, ItemKey, Match, Place, Tags
from ...scoring.outcomes import NEED_LABELS
from ...scoring.statistics import Rate
from ..baseline import Record
from ..entries import Comparison, FailedFloor, FaultEntry, Item, RateEntry
from ..evidence import Evidence, Sample
from ..runner import Run


class Terms(NamedTuple):
    """What a kind may need, besides the run, to measure an item."""

    config: Config
    labels: Labels
    corpus_version: str
    detailed: bool = False
    """A report will be written, so figures that take time are wanted too."""


class Measurement(NamedTuple):
    """One item's result, before floors and the baseline are held against it."""

    figures: Mapping[str, Any]
    """The values of the fields that the kind adds to `Scored`."""
    record: Record
    """What its baseline would hold."""
    rate_for: Callable[[Floor], Rate | None]
    """The rate that a floor limits. None if that needs labels and the detector gives none."""
    remarks: Mapping[Place, str] = {}
    """What went wrong at each fault, where the document alone does not show it."""


class Change(NamedTuple):
    """A way in which an item can differ from its baseline, and the words for one and for many."""

    title: str
    noun: tuple[str, str]
    """For the headline of a run: "2 new leaks"."""
    clause: tuple[str, str] | None = None
    """For the headline of an item, if it is not the noun: "2 values newly leak"."""


LOSSES = {
    "new leak": Change("New leaks", ("new leak", "new leaks"), ("value newly leaks", "values newly leak")),
    "larger leak": Change(
        "Larger leaks", ("larger leak", "larger leaks"), ("value leaks more", "values leak more")
    ),
    "lost match": Change(
        "Lost matches",
        ("value no longer matched", "values no longer matched"),
        ("value is no longer {match}", "values are no longer {match}"),
    ),
}


class Tracked(NamedTuple):
    """A rate that is shown moving from the baseline, with the names of the two counts that make it."""

    name: str
    hits: str
    total: str


class Gauge(NamedTuple):
    """A rate that the heat map can show."""

    name: str
    rate: RateEntry | None
    low_is_good: bool = False


class Listing(NamedTuple):
    """A table that a kind has to itself. Its first row is the heading."""

    title: str
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Scored(Item, ABC):
    """An item that was measured and judged. Each subclass is a kind of item, and adds its own figures."""

    baseline: Comparison
    floors_failed: Sequence[FailedFloor]
    faults: Sequence[FaultEntry] | None = None
    """All of them, excused or not. They are kept only for a report, or to explain a red item."""

    section: ClassVar[str]
    """The list of the JSON report that holds such items."""
    metrics: ClassVar[tuple[str, ...]] = ()
    """The floors and ceilings that apply to it. `config/floors.py` must allow them too."""
    changes: ClassVar[tuple[Change, ...]] = tuple(LOSSES.values())
    """All that `change_in` may answer, the gravest first."""
    is_for_an_entity: ClassVar[bool] = False
    """Its items are named after entities, so the `entities` setting chooses among them."""
    cases_are: ClassVar[str] = "values"
    """What `cases` holds."""

    # How it is planned.

    @classmethod
    @abstractmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        """The last part of the id of each such item in one corpus and language, pinned text included."""

    @classmethod
    @abstractmethod
    def claims(cls, key: ItemKey) -> bool:
        """Whether an item is of this kind. Of several kinds that say so, the one listed last has it."""

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        """The tags of each thing that the item counts in a document. A floor may name one of them."""
        return ()

    # How it is judged and stored.

    @classmethod
    @abstractmethod
    def measure(cls, key: ItemKey, run: Any, terms: Terms) -> Measurement:
        """Takes one item's result out of what its `Suite` made of a corpus and language."""

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        """Those counts of a baseline that follow from its faults and its other counts."""
        return {}

    @classmethod
    def adds_up(cls, record: Record) -> bool:
        """Whether the counts of a baseline file agree with its faults. If not, the file is damaged."""
        return cls.implied_counts(record).items() <= record.counts.items()

    @classmethod
    def counts_of_part(cls, part: Record, new: Record) -> Mapping[str, int]:
        """The counts that follow from the faults of a baseline cut down to the documents of a quick run."""
        return {}

    # How it is explained.

    @abstractmethod
    def tracked(self, match: Match) -> Sequence[Tracked]:
        """The rates whose movement tells how far the item is from its baseline."""

    @abstractmethod
    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        """A few words on one fault, or, if it is `fixed`, on what it was."""

    def change_in(self, fault: FaultEntry) -> Change:
        """How a fault is worse than the baseline. To a report of release 0.1.0, every leak is new."""
        return LOSSES[fault.loss or ("new leak" if fault.visible else "lost match")]

    def evidence_beside(self, evidence: Evidence) -> Evidence:
        """The documents that its faults lie in: those of its corpus and language, unless it has its own."""
        return evidence

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        """The tags of everything that the item counts, by what `case_of` gives for a fault in it."""
        return {}

    def case_of(self, fault: FaultEntry) -> Hashable:
        return fault.where

    def faults_behind(self, floor: FailedFloor, match: Match) -> Sequence[FaultEntry]:
        """Those that count against a floor, whatever their tags."""
        return self.faults or ()

    @property
    def own_versions(self) -> Mapping[str, str]:
        """The detector's, if no entry among a report's `runs` has them for this item."""
        return {}

    @property
    def advice(self) -> str | None:
        """A guess at the cause of a bad result."""
        return None

    @classmethod
    def notes_on(cls, items: Sequence[Any]) -> Iterable[str]:
        """What a report should say of all of a run's items of this kind, whatever their verdicts."""
        return ()

    def gauges(self, match: Match) -> tuple[Gauge, Gauge] | None:
        """What the heat map shows under recall and under precision. None keeps the item off the map."""
        return None

    @property
    def details(self) -> Sequence[Listing]:
        """Tables of this one item, which only the HTML page has room for."""
        return ()

    @classmethod
    def listing(cls, items: Sequence[Any]) -> Listing | None:
        """A table of all of a run's items of this kind, if it has one of its own."""
        return None


Kind = type[Scored]


def fitted(record: Record, run: Run, terms: Terms) -> Record:
    """A detector's record, without the counts that need labels if the detector gives none."""
    if run.setup.labelled:
        return record
    if record.match in NEED_LABELS:
        raise (terms.config.place / "match").error("needs labels, and this detector gives none")
    return replace(
        record, counts={name: count for name, count in record.counts.items() if name not in NEED_LABELS}
    )


def kind_among(kinds: Sequence[Kind], key: ItemKey) -> Kind:
    return next(kind for kind in reversed(kinds) if kind.claims(key))
