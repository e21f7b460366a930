"""Defines what a check provides, what it is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from ...baseline.changes import Changes, compare, without_losses
from ...baseline.lines import on_one_line
from ...baseline.record import OWN, Fault, Record
from ...config.floors import Floor
from ...config.settings import Config
from ...corpus.base import Corpus
from ...detectors.base import Setup
from ...model import Document, ItemKey, Place, Tags, Unit
from ...scoring.scorer import NEED_LABELS
from ...scoring.statistics import Rate
from ..detection import Run
from ..items import Comparison, FailedFloor, FaultEntry, Item

if TYPE_CHECKING:
    from ...carriers.base import Carrier
    from ..routes.results import RouteResult

Role = Literal["detector", "pseudonymiser"]
"""A check tests one of these."""


class Context(NamedTuple):
    """Holds what a check may need, besides the run, to measure an item."""

    config: Config
    corpus_version: str
    detailed: bool = False
    """A report will be written, so figures that take time are wanted too."""
    carrier: "Carrier | None" = None
    run_plainest: Callable[[Sequence[Document]], Run] | None = None
    """This sends documents again in the carrier's plainest form. Only a recording has it."""
    try_routes: Callable[[Unit, Any], "Sequence[RouteResult]"] | None = None
    """This sends values of a unit, whose run it is given, along every route of the carrier."""
    may_know_private_text: bool = False

    def record(self, setup: Setup, counts: Mapping[str, int], faults: Iterable[Fault] = ()) -> Record:
        """Makes the record of an item, as it will read when its baseline is opened again."""
        return Record(
            corpus=self.corpus_version or OWN,
            match=self.config.settings.match,
            versions={on_one_line(name): on_one_line(value) for name, value in setup.versions.items()},
            counts=counts,
            faults=tuple(sorted(faults)),
            policies=tuple(sorted({one._replace(value=on_one_line(one.value)) for one in setup.policies})),
        )


@dataclass(frozen=True)
class Measurement:
    """Is one item's result in this run, before the floors and the baseline are held against it."""

    record: Record
    """This is what its baseline would hold."""
    figures: Mapping[str, Any]
    """These are the values of the fields that its check adds to `Scored`."""
    rate_for: Callable[[Floor], Rate | None] = lambda floor: None
    """This gives the rate that a floor limits, or None if that needs labels and the detector gives none."""
    remarks: Mapping[Place, str] = field(default_factory=dict)
    """These say what went wrong at each fault, where the document alone does not show it."""
    documents: Sequence[Document] = field(default=(), repr=False)
    excused: Sequence[Fault] = ()
    """These faults count as recorded already, since they are in texts that this run has only just made."""
    protects: bool | None = None
    """The detector masks some of the item's values, at least in part. This is None if it has no values."""

    def changes_since(self, old: Record) -> Changes:
        """Says what is worse and what is better than in a record of the same corpus."""
        if self.excused:
            old = replace(old, faults=tuple(sorted({*old.faults, *self.excused})))
        return compare(old, self.record, self.documents)

    def without(self, losses: Sequence[Fault], changes: Changes) -> Record:
        """Gives the record that accepts all of this run but some of its losses."""
        return replace(self.record, faults=without_losses(self.record, losses, changes.before))


@dataclass(frozen=True, kw_only=True)
class Scored(Item, ABC):
    """Is the result of an item that was measured and judged.

    Each subclass is a check. Its fields are the item's figures in the report, and its class methods list and
    measure such items.
    """

    baseline: Comparison
    floors_failed: Sequence[FailedFloor]
    faults: Sequence[FaultEntry] | None = None
    """These are all of them, excused or not. They are kept only for a report, or to explain a red item."""

    section: ClassVar[str]
    """This names the list of the JSON report that holds such items."""
    total: ClassVar[str]
    """This names the count of all that the item tests."""
    position: ClassVar[int] = 100
    """Checks come in this order."""
    metrics: ClassVar[tuple[str, ...]] = ()
    """These floors and ceilings apply to it."""
    role: ClassVar[Role] = "detector"
    needs_carrier: ClassVar[bool] = False
    takes_a_replay: ClassVar[bool] = False
    """It measures the `Replay` of a corpus that `is_pinned`.

    Any other gets the run of its labelled values.
    """
    keeps_faults: ClassVar[bool] = True
    """An accepted loss stays in its record as a fault."""
    is_a_sample: ClassVar[bool] = True
    """It counts documents, which stand for more. If not, no quick part, paired test or interval applies."""
    is_for_an_entity: ClassVar[bool] = False
    """Its items are named after entities, so the `entities` setting chooses among them."""

    @classmethod
    @abstractmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        """Gives the last part of the id of each such item in one corpus and language."""

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        """Tells whether an item is this check's. As a rule, its one item is named after its section."""
        return key.entity == cls.section

    @classmethod
    @abstractmethod
    def measure(cls, key: ItemKey, run: Any, context: Context) -> Measurement:
        """Takes one item's result out of the run of its corpus and language.

        That is a `detection.Run`, unless the check `takes_a_replay` and the corpus `is_pinned`.
        """

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        """Gives the tags of each thing that the item counts in a document. A floor may name one of them."""
        return [document.tags]

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        """Gives the counts that follow from a record's faults. One that has stored others is damaged."""
        return {}

    @classmethod
    def compare_records(cls, key: ItemKey, old: Record, new: Record) -> tuple[Changes, Sequence[Document]]:
        """Compares two stored records, for `piiguard diff`. It also gives the texts that they hold."""
        return compare(old, new), ()

    @property
    def own_versions(self) -> Mapping[str, str]:
        """Gives the detector's versions, if no entry among a report's `runs` has them for this item."""
        return {}


Check = type[Scored]


def counts_for(run: Run, counts: Mapping[str, int], context: Context) -> Mapping[str, int]:
    """Leaves out the counts that need labels if the detector gives none."""
    if run.labelled:
        return counts
    if context.config.settings.match in NEED_LABELS:
        raise (context.config.place / "match").error("needs labels, and this detector gives none")
    return {name: count for name, count in counts.items() if name not in NEED_LABELS}
