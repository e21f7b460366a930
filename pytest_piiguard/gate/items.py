"""Defines the results of a run, as frozen values. `docs/reference/reports.md` describes their fields.

They are the JSON report, and they are how a result travels from an xdist worker. A field that has a default
is written only where it differs from it. Each check adds its own figures to `checks.base.Scored`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..baseline.changes import Loss, fixes_among
from ..config.floors import CEILINGS
from ..entities import GROUP_OF
from ..model import ItemKey, Match, Place, Range, Unit
from ..scoring.exact import ExactMatch
from ..scoring.statistics import Interval, Rate
from .evidence import Evidence
from .verdict import Remedy, Verdict

Status = Literal["passed", "failed", "no baseline", "error", "not run"]
Shortfall = Literal["beyond", "nothing to count", "too few", "no labels"]
"""These are the reasons for which a floor can fail."""


@dataclass(frozen=True)
class Rules:
    """Holds the settings that decide what the figures of a run mean."""

    match: Match
    bound: str
    regression: str


@dataclass(frozen=True)
class RateEntry:
    """Is a rate with its value and its 95% interval spelt out, for other programs that read a report."""

    hits: int
    total: int
    value: float | None
    interval: Interval

    @classmethod
    def of(cls, rate: Rate) -> "RateEntry":
        return cls(rate.hits, rate.total, rate.value, rate.interval)

    @property
    def rate(self) -> Rate:
        return Rate(self.hits, self.total)


@dataclass(frozen=True)
class FaultEntry:
    """Is a baseline's `Fault`, with what is known of it only during a run."""

    document: str
    start: int
    end: int
    visible: Sequence[Range]
    missed: bool
    alarm: str
    loss: Loss | None = None
    remark: str = ""
    """This says what went wrong, where the document alone does not show it."""

    @property
    def where(self) -> Place:
        return Place(self.document, self.start, self.end)


@dataclass(frozen=True)
class Comparison:
    """Says how an item stands to the baseline that was there before the run."""

    standing: Verdict
    recorded: bool
    """This run's record has replaced the baseline's."""
    counts: Mapping[str, int] | None
    """These are the baseline's."""
    versions_changed: Sequence[str]
    worse: Sequence[FaultEntry]
    better: Sequence[FaultEntry]
    unrecorded: Sequence[FaultEntry]
    gone: int = 0
    cause: str = ""
    """This says why the baseline is damaged or not comparable, or what is gone from the corpus."""
    obstacle: str = ""
    """This says why a plain update is not enough, where the verdict alone would allow one."""
    p_value: float | None = None
    accepted: tuple[FaultEntry, ...] = ()
    """--piiguard-cause has accepted these losses in this run."""

    @property
    def passed(self) -> bool:
        return self.recorded or self.standing.passes

    @property
    def fixes(self) -> list[FaultEntry]:
        return fixes_among(self.better, self.worse)

    @property
    def remedy(self) -> Remedy:
        """Says what recording this run takes.

        That is more than the verdict says if something else is lost.
        """
        is_weaker = self.obstacle or len(self.worse) > len(self.better)
        return (
            Remedy.ACCEPT if is_weaker and self.standing.remedy is not Remedy.MEND else self.standing.remedy
        )

    @property
    def needs_accept(self) -> bool:
        return not self.passed and self.remedy is Remedy.ACCEPT

    @property
    def weakened(self) -> bool:
        """Tells whether this run has used --piiguard-accept on the item."""
        return bool(self.accepted) or (self.recorded and self.remedy is Remedy.ACCEPT)


@dataclass(frozen=True)
class FailedFloor:
    """Is a floor or a ceiling that does not hold, with the counts that it was held against."""

    metric: str
    tag: str | None
    limit: float
    cause: Shortfall
    hits: int
    total: int

    @property
    def is_ceiling(self) -> bool:
        return self.metric in CEILINGS


@dataclass(frozen=True, kw_only=True)
class Item:
    """Is the result of one test item. `checks.base.Scored` adds the figures."""

    corpus: str
    language: str
    entity: str
    """This is the last part of the id: an entity for a cell, and otherwise the name of what is checked."""
    status: Status

    @property
    def key(self) -> ItemKey:
        return ItemKey(self.corpus, self.language, self.entity)

    @property
    def unit(self) -> Unit:
        return self.key.unit

    @property
    def id(self) -> str:
        return self.key.id


@dataclass(frozen=True, kw_only=True)
class Unscored(Item):
    """Is an item with no figures: it met an error, did not run, or has nothing left to check."""

    error: str = ""
    vanished: bool = False

    @classmethod
    def of(cls, key: ItemKey, status: Status, error: str = "", vanished: bool = False) -> "Unscored":
        return cls(**key._asdict(), status=status, error=error, vanished=vanished)


@dataclass(frozen=True, kw_only=True)
class RunEntry:
    """Holds what is true of all of the detector's items in one corpus and language."""

    corpus: str
    language: str
    corpus_version: str | None
    corpus_digest: str = ""
    documents: int
    characters: int
    seconds: float
    cached: int
    labelled: bool
    versions: Mapping[str, str]
    notes: Sequence[str]
    unmapped_predictions: Mapping[str, int]
    group_precision: Mapping[str, RateEntry]
    """This has the predictions that several cells share, because their label is a group."""
    unmapped_gold: Sequence[str]
    groups: Mapping[str, str] = field(default_factory=dict)
    """These are the entities that the corpus brings, each with its group."""
    exact_match: ExactMatch | None = None
    evidence: Evidence | None = None
    dev: Evidence | None = None

    def group_of(self, entity: str) -> str:
        return GROUP_OF.get(entity) or self.groups.get(entity, entity)

    @property
    def unit(self) -> Unit:
        return Unit(self.corpus, self.language)
