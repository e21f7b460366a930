"""The round trip's items: which there are, and how each is judged."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..config.floors import Floor, Tag
from ..config.settings import Config
from ..corpus.base import Corpus
from ..corpus.store import frozen_versions, open_frozen
from ..errors import BaselineError, DetectorError
from ..gate.baseline import FAILED, Fault, Record, tidied
from ..gate.checks import Judged, judge
from ..gate.plan import Narrowing, Plan
from ..gate.verdict import Policy
from ..model import ROUND_TRIP, ROUND_TRIP_CHECKS, ItemKey, language_code
from ..scoring.outcomes import RoundTrips
from .running import Run
from .trip import applies


class _Checks(Corpus):
    def items(self, languages: Sequence[str] | None = None) -> list[ItemKey]:
        chosen = (one for one in self.entities if languages is None or one in languages)
        return [ItemKey(self.name, language, check) for language in chosen for check in ROUND_TRIP_CHECKS]


def languages_among(wanted: Sequence[str]) -> tuple[str, ...]:
    known = open_frozen(frozen_versions()[ROUND_TRIP][-1]).entities
    return tuple(one for one in wanted if language_code(one) in known)


class RoundTripPlan(Plan):
    """Languages that the corpus lacks are the detector's. Only if none is left is that an error."""

    def __init__(
        self, config: Config, narrowing: Narrowing, pinned: Callable[[str], str | None] = lambda name: None
    ) -> None:
        languages = config.settings.languages
        settings = replace(
            config.settings, corpora=(ROUND_TRIP,), languages=languages_among(languages or ()) or languages
        )
        # Under floors.roundtrip, a recall would check nothing unless the detector runs on that corpus.
        is_ours = ROUND_TRIP not in config.settings.corpora and ROUND_TRIP not in narrowing.corpora
        floors = (
            one
            for one in config.floors
            if one.is_round_trip or (is_ours and one.pattern.corpus == ROUND_TRIP)
        )
        narrowing = replace(
            narrowing, corpora=(), languages=languages_among(narrowing.languages) or narrowing.languages
        )
        super().__init__(replace(config, settings=settings, floors=tuple(floors)), narrowing, pinned)

    def corpus(self, name: str) -> Corpus:
        return _Checks(**vars(super().corpus(name)))

    @property
    def floors(self) -> Sequence[Floor]:
        return self.config.floors

    def _tags(self, floor: Floor, key: ItemKey, shown: bool = False) -> Iterator[Tag]:
        documents = self.documents(key.corpus, key.language)
        return (pair for one in documents if applies(key.entity, one) for pair in one.tags.items())


@dataclass(frozen=True)
class RoundTripCheck(Judged):
    result: RoundTrips


def check_round_trip(
    key: ItemKey, plan: Plan, run: Run, old: Record | BaselineError | None, policy: Policy
) -> RoundTripCheck:
    result = run.results[key.entity]
    if isinstance(result, DetectorError):
        raise result
    faults = sorted(
        Fault(document.id, flaw.start, flaw.end, flaw.visible, alarm="" if flaw.visible else FAILED)
        for document, flaws in result.attempts
        for flaw in flaws
    )
    # Where the spans came from takes the place of `match`: a run on gold spans cannot stand in for another.
    new = Record(
        plan.corpus(key.corpus).version, run.spans, tidied(run.versions), result.counts, tuple(faults), {}
    )
    return RoundTripCheck(**vars(judge(key, plan, result, old, new, policy)), result=result)
