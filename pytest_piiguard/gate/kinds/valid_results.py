"""Whether a guard that takes more than text returns something that its caller can still use."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...config.floors import RATE
from ...corpus.base import Corpus
from ...model import VALID_RESULTS, Document, ItemKey, Match, Tags
from ...scoring.statistics import Rate
from ..baseline import FAILED, OWN, Fault, Record, seen_documents, tidied
from ..entries import FaultEntry, RateEntry
from ..evidence import Evidence, Sample
from ..runner import Run
from .base import Change, Measurement, Scored, Terms, Tracked

BROKEN = Change(
    "Results no longer valid",
    ("result no longer valid", "results no longer valid"),
    ("result is no longer valid", "results are no longer valid"),
)
PROBLEMS = {
    "broken_json": "came back as broken JSON",
    "broken_format": "the record's arguments no longer fit its message",
    "lost_message": "a message was lost",
    "lost_record": "the record was dropped",
    "lost_field": "a field was lost",
    "lost_item": "an item of a list was lost",
    "lost_text": "the text came back empty, cut off or as something else",
    "changed_field": "a role, a type, a tool's name or a call's id was changed",
    "changed_type": "a field came back as another type",
}


@dataclass(frozen=True, kw_only=True)
class ValidResultsItem(Scored):
    documents: int
    valid: int
    rate: RateEntry
    problems: Mapping[str, int]
    """How many documents met each of `PROBLEMS`."""

    section = VALID_RESULTS
    metrics = (RATE,)
    changes = (BROKEN,)
    cases_are = "documents"

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [] if corpus.is_pinned else [VALID_RESULTS]

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        return key.entity == VALID_RESULTS

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        return [document.tags]

    @classmethod
    def measure(cls, key: ItemKey, run: Run, terms: Terms) -> Measurement:
        documents = run.scores.documents
        faults, remarks = [], {}
        problems: dict[str, int] = {}
        for document in documents:
            if problem := run.invalid.get(document.id):
                fault = Fault(document.id, 0, len(document.text), alarm=FAILED)
                faults.append(fault)
                remarks[fault.where] = PROBLEMS.get(problem, problem)
                problems[problem] = problems.get(problem, 0) + 1
        counts = {"documents": len(documents), "valid": len(documents) - len(faults)}
        record = Record(
            corpus=terms.corpus_version or OWN,
            match=terms.config.settings.match,
            versions=tidied(run.setup.versions),
            counts=counts,
            faults=tuple(sorted(faults)),
            seen=seen_documents(documents, {one.id: [(0, len(one.text))] for one in documents}),
            documents=documents,
            evidence="document",
        )

        def rate_at(tag: tuple[str, str] | None) -> Rate:
            ids = [one.id for one in documents if tag is None or tag in one.tags.items()]
            return Rate(len([id for id in ids if id not in run.invalid]), len(ids))

        figures = {**counts, "rate": RateEntry.of(rate_at(None)), "problems": problems}
        return Measurement(figures, record, lambda floor: rate_at(floor.tag), remarks)

    @classmethod
    def adds_up(cls, record: Record) -> bool:
        return record.counts.get("documents", -1) - record.counts.get("valid", 0) == len(record.faults)

    @classmethod
    def counts_of_part(cls, part: Record, new: Record) -> Mapping[str, int]:
        documents = new.counts["documents"]
        return {"documents": documents, "valid": documents - len(part.faults)}

    def tracked(self, match: Match) -> Sequence[Tracked]:
        return [Tracked("valid", hits="valid", total="documents")]

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        return "valid again" if fixed else fault.remark

    def change_in(self, fault: FaultEntry) -> Change:
        return BROKEN

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        return {sample.id: evidence.tags_of(sample) for sample in evidence.documents}

    def case_of(self, fault: FaultEntry) -> Hashable:
        return fault.document
