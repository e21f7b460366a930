"""What a run found, as frozen values. Their fields are those of the JSON report, `docs/reference/reports.md`.

A field that has a default is written to a report only where it differs from it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..config.floors import CEILINGS
from ..entities import GROUP_OF
from ..model import ItemKey, Match, Place, Range, Unit
from ..scoring.exact import ExactMatch
from ..scoring.statistics import Interval, Rate
from .changes import Loss, fixes_among
from .evidence import Evidence
from .verdict import Cause, Standing

Status = Literal["passed", "failed", "no baseline", "error", "not run"]


@dataclass(frozen=True)
class Rules:
    """The settings that decide what the figures of a run mean."""

    match: Match
    bound: str
    regression: str


@dataclass(frozen=True)
class RateEntry:
    """A rate with its value and its 95% interval spelt out, for other programs that read a report."""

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
    """A baseline's `Fault`, with what is known of it only during a run."""

    document: str
    start: int
    end: int
    visible: Sequence[Range]
    missed: bool
    alarm: str
    loss: Loss | None = None
    remark: str = ""
    """What went wrong, where the document alone does not show it."""

    @property
    def where(self) -> Place:
        return Place(self.document, self.start, self.end)


@dataclass(frozen=True)
class Comparison:
    """How an item stands to the baseline that was there before the run."""

    standing: Standing
    recorded: bool
    counts: Mapping[str, int] | None
    versions_changed: Sequence[str]
    worse: Sequence[FaultEntry]
    better: Sequence[FaultEntry]
    unrecorded: Sequence[FaultEntry]
    gone: int = 0
    cause: str = ""
    """Why the baseline is damaged or not comparable, or what is gone from the corpus."""
    obstacle: str = ""
    """Why a plain update may not move it to another version of the corpus."""
    p_value: float | None = None
    accepted: tuple[FaultEntry, ...] = ()
    """The losses that --piiguard-cause has accepted in this run."""

    @property
    def passed(self) -> bool:
        return self.recorded or self.standing in ("off", "held")

    @property
    def fixes(self) -> list[FaultEntry]:
        return fixes_among(self.better, self.worse)

    @property
    def needs_accept(self) -> bool:
        return not self.passed and self._would_weaken

    @property
    def weakened(self) -> bool:
        """Whether this run has used --piiguard-accept on the item."""
        return bool(self.accepted) or (self.recorded and self._would_weaken)

    @property
    def _would_weaken(self) -> bool:
        if self.standing == "must pass":  # nothing can
            return False
        if self.standing in ("regressed", "damaged", "evidence gone"):
            return True
        return bool(self.obstacle) or len(self.worse) > len(self.better)


@dataclass(frozen=True)
class FailedFloor:
    metric: str
    tag: str | None
    limit: float
    cause: Cause
    hits: int
    total: int

    @property
    def is_ceiling(self) -> bool:
        return self.metric in CEILINGS


@dataclass(frozen=True, kw_only=True)
class Item:
    """The result of one test item. `kinds.base.Scored` adds the figures."""

    corpus: str
    language: str
    entity: str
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

    @property
    def flag(self) -> str:
        """What stands beside it in a table."""
        return "FAILED" if self.status == "failed" else ""


@dataclass(frozen=True, kw_only=True)
class Unscored(Item):
    """An item with no figures: it met an error, did not run, or has nothing left to check."""

    error: str = ""
    vanished: bool = False

    @classmethod
    def of(cls, key: ItemKey, status: Status, error: str = "", vanished: bool = False) -> "Unscored":
        return cls(**key._asdict(), status=status, error=error, vanished=vanished)


@dataclass(frozen=True, kw_only=True)
class RunEntry:
    """What holds for all of the detector's items in one corpus and language."""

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
    group_precision: Mapping[str, RateEntry] | None = None
    """None in a report of release 0.1.0."""
    unmapped_gold: Sequence[str]
    groups: Mapping[str, str] = field(default_factory=dict)
    """The entities that the corpus brings, each with its group."""
    exact_match: ExactMatch | None = None
    evidence: Evidence | None = None
    dev: Evidence | None = None

    def group_of(self, entity: str) -> str:
        return GROUP_OF.get(entity) or self.groups.get(entity, entity)

    @property
    def unit(self) -> Unit:
        return Unit(self.corpus, self.language)
