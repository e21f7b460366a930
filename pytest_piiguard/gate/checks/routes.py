"""Checks each route through a guard: every place of an API, every cut of a stream, and streams that overlap.

`gate/routes/` tries them. A run has one such item, in the corpus and language that the plan chooses. Its
record lists every route, so one that is no longer tried needs an acceptance, like a deleted document.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from ...baseline.record import FAILED, Fault, Seen
from ...config.floors import MASKED, RESTORED, VALID, Floor
from ...corpus.base import Corpus
from ...model import ROUTES, Document, ItemKey, Tags
from ...scoring.statistics import Rate
from .base import Context, Measurement, Scored


@dataclass(frozen=True, kw_only=True)
class RoutesItem(Scored):
    """Counts the routes on which a value leaks. `docs/reference/routes.md` defines the fields."""

    routes: int
    masked: int
    valid: int
    route_tags: Mapping[str, Tags]
    leaks: Mapping[str, str]
    problems: Mapping[str, str]
    not_restored: Sequence[str]

    section = ROUTES
    total = ROUTES
    position = 6
    metrics = (MASKED, VALID, RESTORED)
    needs_carrier = True
    takes_a_replay = True
    is_a_sample = False

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [ROUTES]

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        return []

    @classmethod
    def measure(cls, key: ItemKey, run: Any, context: Context) -> Measurement:
        assert context.try_routes
        results = {one.id: one for one in context.try_routes(key.unit, run)}
        # A route stands for a document of one character. A leak leaves that visible, and sorts first.
        remarks = {
            Fault(id, 0, 1, ((0, 1),)): one.outcome.leak for id, one in results.items() if one.outcome.leak
        }
        remarks |= {
            Fault(id, 1, 1, alarm=FAILED): one.outcome.problem
            for id, one in results.items()
            if one.outcome.problem
        }
        counted = {id: one for id, one in results.items() if one.outcome.is_counted}
        leaks = {id: one.outcome.leak for id, one in counted.items() if one.outcome.leak}
        problems = {id: one.outcome.problem for id, one in counted.items() if one.outcome.problem}
        restoring = [id for id, one in counted.items() if one.must_restore]
        not_restored = [id for id in restoring if id in leaks or id in problems]
        counts = {
            ROUTES: len(counted),
            MASKED: len(counted) - len(leaks),
            VALID: len(counted) - len(problems),
        }

        def rate_for(floor: Floor) -> Rate:
            if floor.metric == RESTORED:
                return Rate(len(restoring) - len(not_restored), len(restoring))
            return Rate(counts[floor.metric], len(counted))

        seen = {id: Seen(sha256(id.encode()).hexdigest()[:8], 1, ()) for id in sorted(results)}
        figures = {
            **counts,
            "route_tags": {id: dict(one.tags) for id, one in counted.items()},
            "leaks": leaks,
            "problems": problems,
            "not_restored": not_restored,
        }
        record = replace(context.record(run.setup, counts, remarks), match=ROUTES, seen=seen)
        return Measurement(
            record, figures, rate_for, {fault.where: remark for fault, remark in remarks.items()}
        )
