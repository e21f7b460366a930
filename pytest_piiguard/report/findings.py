"""What a reader of a report needs first: the verdict, and what changed since the baseline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..gate.baseline import FAILED, NEGATIVE
from ..model import FALSE_ALARMS, Range
from ..scoring.figures import beside_limit, figure, limit_text
from ..scoring.statistics import Rate
from ..text.printing import around, counted
from .evidence import Entry, Evidence, Gold, HardNegative, Sample, read_evidence
from .failure import LARGER_LEAK, LOST_MATCH, NEW_LEAK
from .patterns import shared_tags

Unit = tuple[str, str]

_CONTEXT = 40
_LONGEST = 120


class Example(NamedTuple):
    where: str
    remark: str
    pieces: Sequence[tuple[str, bool]]
    """The text around it, and whether each piece is the one to look at. Empty if the report has no text."""


class Finding(NamedTuple):
    """The changes of one kind in one item."""

    item: Entry
    size: int
    movement: str
    why: str
    examples: Sequence[Example]

    @property
    def id(self) -> str:
        return id_of(self.item)


class Findings(NamedTuple):
    headline: str
    versions: Sequence[str]
    problems: Sequence[tuple[str, str]]
    """Red items that no list of changes explains, each with its cause."""
    changes: dict[str, list[Finding]]
    """By title; the largest first."""


def id_of(item: Entry) -> str:
    return f"{item['corpus']}::{item['language']}::{item['entity']}"


def unit_of(entry: Entry) -> Unit:
    return entry["corpus"], entry["language"]


def all_items(report: Entry) -> list[Entry]:
    return [*report["cells"], *report["false_alarms"], *report.get("round_trips", ()), *report["unscored"]]


def evidence_of(report: Entry) -> dict[Unit, Evidence]:
    return {unit_of(run): read_evidence(run.get("evidence")) for run in report["runs"]}


def fixes(baseline: Entry) -> list[Entry]:
    """A value that shows some characters less and others more got worse, and is no fix."""
    worse = {(one["document"], one["start"], one["end"]) for one in baseline.get("worse", ())}
    return [
        one for one in baseline.get("better", ()) if (one["document"], one["start"], one["end"]) not in worse
    ]


def find(report: Entry, evidence: dict[Unit, Evidence], examples: int) -> Findings:
    items = all_items(report)
    changes: dict[str, list[Finding]] = {}

    @cache
    def by_id(unit: Unit) -> dict[str, Sample]:
        return {sample.id: sample for sample in evidence[unit].samples} if unit in evidence else {}

    for item in items:
        for title, faults in _changes(item):
            own = evidence.get(unit_of(item), Evidence((), ()))
            fixed = title == "Fixes"
            marks = _marks(item, faults, by_id(unit_of(item)))
            shown = [
                _example(fault, *mark, fixed) for fault, mark in zip(faults[:examples], marks, strict=False)
            ]
            finding = Finding(item, len(faults), _movement(item), _why(item, own, marks), shown)
            changes.setdefault(title, []).append(finding)
    changes = {
        title: sorted(changes[title], key=lambda one: -one.size) for title in _TITLES if title in changes
    }
    versions = {one for item in items for one in (item.get("baseline") or {}).get("versions_changed", ())}
    return Findings(_headline(items, changes), sorted(versions), list(_problems(items)), changes)


def example_of(sample: Sample, place: Range, marked: Sequence[Range], remark: str) -> Example:
    text, start, end = sample.text, place[0], min(place[1], place[0] + _LONGEST)
    low, high = around(text, start, end, _CONTEXT)
    pieces = [("…", False)] * bool(low and text[low - 1] != "\n")
    for first, last in marked:
        if first < high:
            pieces += [(text[low:first], False), (text[first : min(last, high)], True)]
            low = min(last, high)
    pieces += [(text[low:high], False)] + [("…", False)] * (text[high : high + 1] not in ("", "\n"))
    origin = f"{sample.origin}, " if sample.origin else ""
    return Example(f"{origin}{sample.id} {place[0]}-{place[1]}", remark, [one for one in pieces if one[0]])


_TITLES = {
    "New leaks": ("new leak", ""),
    "Larger leaks": ("larger leak", ""),
    "Lost matches": ("value no longer matched", "values no longer matched"),
    "New false alarms": ("new false alarm", ""),
    "Broken round trips": ("new fault in a round trip", "new faults in round trips"),
    "In new or edited documents": ("fault in new or edited documents", "faults in new or edited documents"),
    "Fixes": ("fix", "fixes"),
}


def _changes(item: Entry) -> Iterator[tuple[str, list[Entry]]]:
    baseline = item.get("baseline") or {}
    worse = baseline.get("worse", ())
    kinds = (
        [fault for fault in worse if _loss(fault) == NEW_LEAK],
        [fault for fault in worse if _loss(fault) == LARGER_LEAK],
        [fault for fault in worse if _loss(fault) == LOST_MATCH],
        [fault for fault in worse if fault["alarm"] not in ("", FAILED)],
        [fault for fault in worse if fault["alarm"] == FAILED],
        baseline.get("unrecorded", []),
        fixes(baseline),
    )
    return ((title, faults) for title, faults in zip(_TITLES, kinds, strict=True) if faults)


def _loss(fault: Entry) -> str | None:
    """How a value got worse. A report of release 0.1.0 does not say, so there every leak counts as new."""
    if fault["alarm"]:
        return None
    return fault.get("loss") or (NEW_LEAK if fault["visible"] else LOST_MATCH)


def _headline(items: Sequence[Entry], changes: dict[str, list[Finding]]) -> str:
    statuses = Counter(item["status"] for item in items)
    parts = [counted(sum(one.size for one in found), *_TITLES[title]) for title, found in changes.items()]
    if floors := sum(len(item.get("floors_failed", ())) for item in items):
        parts.append(f"{counted(floors, 'floor')} broken")
    tally = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))
    if not parts and items and all((item.get("baseline") or {}).get("counts") for item in items):
        comparable = all(item["baseline"]["standing"] == "held" for item in items)
        parts += ["nothing changed since the baseline"] * comparable
    sentences = [", ".join(parts), f"{counted(len(items), 'item')}: {tally}" if items else "no item ran"]
    return " ".join(f"{one[0].upper()}{one[1:]}." for one in sentences if one)


def _problems(items: Sequence[Entry]) -> Iterator[tuple[str, str]]:
    shared: dict[str, list[str]] = {}
    for item in items:
        baseline, floors = item.get("baseline") or {}, item.get("floors_failed", ())
        if item["status"] == "passed":
            continue
        yield from ((id_of(item), _floor(floor)) for floor in floors)
        standing = None if baseline.get("recorded") else baseline.get("standing")
        if item.get("error"):
            yield id_of(item), item["error"].partition("\n")[0]
        elif standing in _STANDINGS:
            shared.setdefault(_STANDINGS[standing], []).append(id_of(item))
        elif not floors and not (baseline.get("worse") or baseline.get("unrecorded")):
            cause = (
                "not run" if item["status"] == "not run" else f"{item['status']}; pytest's output says why"
            )
            shared.setdefault(cause, []).append(id_of(item))
    for cause, ids in shared.items():
        yield ids[0], f"and {len(ids) - 1} more: {cause}" if len(ids) > 1 else cause


_STANDINGS = {
    "missing": "no baseline",
    "evidence gone": "recorded values are gone from the corpus: deleted, relabelled or under another id",
    "damaged": "the baseline file is damaged",
    "not comparable": "not comparable: the baseline is for another corpus version or match",
}


def _floor(floor: Entry) -> str:
    name = floor["metric"] + (f" at {floor['tag']}" if floor["tag"] else "")
    kind = "ceiling" if floor["metric"] in ("negatives", "overmasked") else "floor"
    limit = f"the {kind} {limit_text(floor['limit'])}"
    if floor["cause"] != "beyond":
        return f"{name} cannot meet {limit}: {floor['cause']}"
    rate = f" {beside_limit(Rate(floor['hits'], floor['total']), floor['limit'])}" if "total" in floor else ""
    return f"{name}{rate} breaks {limit}"


def _movement(item: Entry) -> str:
    baseline = item["baseline"]
    name, hits, total = (
        ("hard negatives masked", "negatives_masked", "negatives")
        if item["entity"] == FALSE_ALARMS
        else ("rate", "passed", "documents")
        if "rate" in item
        else ("masked", "masked", "gold")
    )
    parts = []
    old = baseline.get("counts") or {}
    if item.get(total) and old.get(total):
        was, now = (figure(counts[hits] / counts[total]) for counts in (old, item))
        parts.append(f"{name} {was} → {now}, {item[hits]}/{item[total]}")
    if baseline["recorded"]:
        parts.append("recorded")
    elif baseline["worse"] and baseline["standing"] == "held":
        parts.append("passed as not significant")
    return "; ".join(parts)


_Mark = tuple[Sample | None, Gold | HardNegative | None]


def _marks_in(item: Entry, sample: Sample) -> Sequence[Gold | HardNegative]:
    if item["entity"] == FALSE_ALARMS:
        return sample.negatives
    return [one for one in sample.gold if one.entity == item["entity"]]


def _marks(item: Entry, faults: Sequence[Entry], samples: dict[str, Sample]) -> list[_Mark]:
    """For each fault, its document, and the gold value or hard negative in its place."""
    by_place: dict[tuple[str, int, int], Gold | HardNegative] = {}
    for id in {fault["document"] for fault in faults} & samples.keys():
        for one in _marks_in(item, samples[id]):
            by_place.setdefault((id, one.start, one.end), one)
    marks: list[_Mark] = []
    for fault in faults:
        place = (fault["document"], fault["start"], fault["end"])
        mark = by_place.get(place) if fault["alarm"] in ("", NEGATIVE) else None
        marks.append((samples.get(fault["document"]), mark))
    return marks


def _why(item: Entry, evidence: Evidence, marks: Sequence[_Mark]) -> str:
    def tags(sample: Sample, mark: Gold | HardNegative) -> dict[str, str]:
        return evidence.tags_of(sample, mark) | (
            {"kind": mark.kind} if isinstance(mark, HardNegative) else {}
        )

    changed = [tags(sample, mark) for sample, mark in marks if sample and mark]
    everything = [tags(sample, mark) for sample in evidence.samples for mark in _marks_in(item, sample)]
    shared = shared_tags(changed, everything) or ""
    return f"of the hard negatives, {shared}" if shared and len(changed) < len(marks) else shared


def _example(fault: Entry, sample: Sample | None, mark: Gold | HardNegative | None, fixed: bool) -> Example:
    place = (fault["start"], fault["end"])
    if "remark" in fault or fault["alarm"] == FAILED:
        remark = fault.get("remark", "passes again")
    elif fault["alarm"]:
        what = mark.kind if isinstance(mark, HardNegative) else "no PII"
        remark = f"{'was masked' if fixed else 'masked'}, but is {what}"
    elif fault["visible"] and _loss(fault) == LOST_MATCH:
        remark = "not matched, and leaked before"
    elif fault["visible"]:
        remark = "was left visible" if fixed else "left visible"
        remark += " and still is in part" * (fixed and isinstance(mark, Gold) and not mark.masked)
    else:
        remark = "matched again" if fixed else "masked, but not matched"
    if sample is None:
        return Example(f"{fault['document']} {place[0]}-{place[1]}", remark, ())
    return example_of(sample, place, fault["visible"] or [place], remark)
