"""Whether a guard that takes more than text returns something that its caller can still use."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...config.floors import VALID, Floor
from ...corpus.base import Corpus
from ...detectors.base import TAKES
from ...entities import REDACTED
from ...model import RESULT, VALID_RESULTS, Document, ItemKey, Match, Tags
from ...scoring.statistics import Rate
from ...text.printing import listed
from ..baseline import FAILED, OWN, Fault, Record, tidied
from ..entries import FaultEntry, RateEntry
from ..evidence import Evidence, Sample
from ..plainest import Plainest, Route, causes_in, leak_rate, leaks_by_entity
from .base import Change, Listing, Measurement, Scored, Terms, Tracked

BROKEN = Change(
    "Results no longer valid",
    ("result no longer valid", "results no longer valid"),
    ("result is no longer valid", "results are no longer valid"),
)
PROBLEMS = {
    "broken_json": "came back as broken JSON",
    "broken_format": "the record's arguments no longer fit its message",
    "lost_message": "a message was lost",
    "lost_ending": "the end of the stream never came out",
    "lost_record": "the record was dropped",
    "lost_field": "a field was lost",
    "lost_item": "an item of a list was lost",
    "lost_text": "the text came back empty, cut off or as something else",
    "changed_field": "a role, a type, a tool's name or a call's id was changed",
    "changed_type": "a field came back as another type",
}
_MOST_CAUSES = 6


class Carriage(NamedTuple):
    """How the documents of one corpus and language travelled."""

    tags: Mapping[str, Tags]
    """The carrier's tags for each document, by id. One whose result is not valid has `result` among them."""
    versions: Mapping[str, str]
    plainest: Plainest | None


@dataclass(frozen=True, kw_only=True)
class ValidResultsItem(Scored):
    """`docs/reference/carriers.md` defines the fields."""

    takes: str
    documents: int
    valid: int
    rate: RateEntry
    problems: Mapping[str, int]
    document_tags: Mapping[str, Tags] | None = None
    plainest: Plainest | None = None

    section = VALID_RESULTS
    metrics = (VALID,)
    changes = (BROKEN,)
    cases_are = "documents"

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [VALID_RESULTS]

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        return key.entity == VALID_RESULTS

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        return [document.tags]

    @classmethod
    def measure(cls, key: ItemKey, run: Carriage, terms: Terms) -> Measurement:
        invalid = {id: tags[RESULT] for id, tags in run.tags.items() if RESULT in tags}
        faults = [Fault(id, 0, 0, alarm=FAILED) for id in sorted(invalid)]
        counts = {"documents": len(run.tags), "valid": len(run.tags) - len(faults)}
        # It knows no documents: the other items notice one that is gone.
        record = Record(terms.corpus_version or OWN, VALID, tidied(run.versions), counts, tuple(faults), {})

        def rate_for(floor: Floor) -> Rate:
            ids = [id for id, tags in run.tags.items() if not floor.tag or floor.tag in tags.items()]
            return Rate(len([id for id in ids if id not in invalid]), len(ids))

        figures = {
            **counts,
            "takes": run.versions.get(TAKES, ""),
            "rate": RateEntry.of(Rate(counts["valid"], counts["documents"])),
            "problems": dict(Counter(invalid.values())),
            "document_tags": run.tags if faults else None,
            "plainest": run.plainest,
        }
        remarks = {one.where: PROBLEMS.get(invalid[one.document], invalid[one.document]) for one in faults}
        return Measurement(figures, record, rate_for, remarks)

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        return {"valid": record.counts.get("documents", -1) - len(record.faults)}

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
        """Each fault's remark tells its problem, so the tags are left to tell where it arises."""
        cases: dict[Hashable, Tags] = {}
        for id, tags in (self.document_tags or {}).items():
            cases[id] = {name: value for name, value in tags.items() if name != RESULT}
        return cases

    def case_of(self, fault: FaultEntry) -> Hashable:
        return fault.document

    @classmethod
    def notes_on(cls, items: Sequence["ValidResultsItem"]) -> Iterable[str]:
        for item in items:
            if item.plainest and item.plainest.error:
                yield f"{item.unit} could not be sent {item.plainest.form} too: {item.plainest.error}"

    @classmethod
    def listing(cls, items: Sequence["ValidResultsItem"]) -> Listing:
        """All corpora and languages together, since a carrier's faults are seldom those of one."""
        total = sum(item.documents for item in items)
        problems: Counter[str] = Counter()
        for item in items:
            problems.update(item.problems)
        flag = max(item.flag for item in items)
        rows = [[f"takes={items[0].takes}", "", ""]]
        rows.append(["results that are not valid", f"{problems.total()} of {total}", flag])
        for problem, count in sorted(problems.items()):
            rows.append([f"  {RESULT}={problem}", str(count), PROBLEMS.get(problem, "")])
        rows += _finding([item.plainest for item in items if item.plainest and not item.plainest.error])
        return Listing("Carrier", rows)


def _finding(comparisons: Sequence[Plainest]) -> Iterator[list[str]]:
    """What is masked in the plainest form but leaks through the carrier, by tag."""
    if not comparisons:
        return
    routes: list[Route] = []
    for comparison in comparisons:
        routes += comparison.routes
    yield _row(f"masked {comparisons[0].form}, but leaking here", leak_rate(routes), leaks_by_entity(routes))
    causes = causes_in(routes)
    for cause in causes[:_MOST_CAUSES]:
        yield _row(f"  {cause.tag}", cause.rate, cause.entities)
    if others := causes[_MOST_CAUSES:]:
        yield ["  elsewhere", str(sum(cause.rate.hits for cause in others)), ""]


def _row(title: str, rate: Rate, entities: Counter[str]) -> list[str]:
    names = [name for name in sorted(entities, key=lambda name: (-entities[name], name)) if name != REDACTED]
    return [title, f"{rate.hits} of {rate.total}", listed(names, 3)]
