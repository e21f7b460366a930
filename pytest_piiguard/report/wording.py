"""Puts the results of each check into words and tables, so that the checks only have to measure.

`wording_of(item)` gives the `Wording` of an item's check. The base class has plain words that fit any check,
so a new one needs nothing here.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from ..baseline.record import NEGATIVE, OVERMASKED
from ..config.floors import MASKED, ROUND_TRIP_CHECKS, VALID
from ..entities import REDACTED
from ..gate.checks.base import Check, Scored
from ..gate.checks.cells import CellItem
from ..gate.checks.false_alarms import FalseAlarmsItem
from ..gate.checks.limits import GrowthItem, RefusalsItem
from ..gate.checks.pinned import Kept, PinnedItem
from ..gate.checks.round_trips import RoundTripItem
from ..gate.checks.routes import RoutesItem
from ..gate.checks.valid_results import PROBLEMS, Plainest, Route, ValidResultsItem
from ..gate.evidence import NO_EVIDENCE, Evidence, Gold, Sample
from ..gate.items import FailedFloor, FaultEntry, Item, RateEntry
from ..gate.limits import PIECES
from ..gate.pinned.replay import PATTERN
from ..model import RESULT, ROUTES, Match, Place, Tags
from ..roundtrip.subject import OWN_VAULT, WHOLE_HISTORY
from ..scoring.statistics import Rate, rate_columns
from ..text.printing import listed
from .excerpts import copy_at

ItemT = TypeVar("ItemT", bound=Scored)
_TURN_NOTES = {
    WHOLE_HISTORY: "mask has no parameter `vault` or `conversation`, so each turn went with all before it",
    OWN_VAULT: "mask returns no vault and has no parameter `conversation`, so all conversations ran on one",
}
_USUAL_CAUSES = {
    "turns_one_placeholder": "does each turn look in the vault before it makes a placeholder?",
    "turns_not_merged": "does the numbering start again at each call, though the vault is kept?",
    "turns_restored": "does a later call overwrite or drop what the vault held?",
    "isolated": "is there one vault for all, as in a global, a class attribute or a default argument?",
}
_OURS = "pytest_piiguard.detectors."
_SHOWN_FINDINGS = 4
_SHOWN_ROUTES = 4
_MOST_CAUSES = 6


class Change(NamedTuple):
    """Names a way in which an item can differ from its baseline, with the words for one and for many."""

    title: str
    noun: tuple[str, str]
    """This is for the headline of a run: "2 new leaks"."""
    clause: tuple[str, str] | None = None
    """This is for the headline of an item, if it is not the noun: "2 values newly leak"."""


class TrackedRate(NamedTuple):
    """Names a rate that is shown beside the baseline's, and the item's two counts that make it."""

    name: str
    hits: str
    total: str


class NamedRate(NamedTuple):
    """Holds a rate that the heat map can show."""

    name: str
    rate: RateEntry | None
    low_is_good: bool = False


class Listing(NamedTuple):
    """Holds a table that a check has to itself. Its first row is the heading."""

    title: str
    rows: Sequence[Sequence[str]]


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
NEW_FAULT = Change("New faults", ("new fault", "new faults"))
NEW_ALARM = Change("New false alarms", ("new false alarm", "new false alarms"))
LOST_PIN = Change(
    "No longer masked",
    ("pinned value no longer masked", "pinned values no longer masked"),
    ("pinned value is no longer masked", "pinned values are no longer masked"),
)
INVALID_RESULT = Change(
    "Results no longer valid",
    ("result no longer valid", "results no longer valid"),
    ("result is no longer valid", "results are no longer valid"),
)
LEAKING_ROUTE = Change(
    "Routes that newly leak",
    ("route that newly leaks", "routes that newly leak"),
    ("route newly leaks", "routes newly leak"),
)
INVALID_ROUTE = Change(
    "Routes with no valid result",
    ("route with no valid result", "routes with no valid result"),
    ("route no longer gives a valid result", "routes no longer give a valid result"),
)
BROKEN_TRIP = Change(
    "Broken round trips",
    ("new fault in a round trip", "new faults in round trips"),
    ("new fault", "new faults"),
)


class Wording(Generic[ItemT]):
    """Says how the items of a check are explained. A subclass overrides what it can say better."""

    changes: ClassVar[tuple[Change, ...]] = (NEW_FAULT,)
    """`change_in` answers with one of these. The most serious comes first."""
    cases_are: ClassVar[str] = "values"
    """This says what `cases` holds."""
    fixed_is: ClassVar[str] = "passes again"
    """This is the remark on a fault that is gone."""

    def __init__(self, item: ItemT) -> None:
        self.item = item

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        """Gives the rates whose movement tells how far the item is from its baseline."""
        return ()

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        """Gives a few words on one fault, or, if it is `fixed`, on what it was."""
        return self.fixed_is if fixed else fault.remark

    def change_in(self, fault: FaultEntry) -> Change:
        """Says how a fault is worse than the baseline."""
        loss = LOSSES.get(fault.loss or "")
        return loss if loss and loss in self.changes else self.changes[-1]

    def evidence_beside(self, evidence: Evidence) -> Evidence:
        """Gives the documents that the item's faults lie in.

        Those are `evidence`, the documents of its corpus and language, unless the item has its own.
        """
        return evidence

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        """Gives the tags of each value or document that the item counts, under the keys of `case_of`."""
        return {}

    def case_of(self, fault: FaultEntry) -> Hashable:
        """Gives the key in `cases` of the value or document that a fault is in."""
        return fault.document if self.cases_are == "documents" else fault.where

    def faults_behind(self, floor: FailedFloor, match: Match) -> Sequence[FaultEntry]:
        """Gives the faults that count against a floor, whatever their tags."""
        return self.item.faults or ()

    @property
    def advice(self) -> str | None:
        """Guesses at the cause of a bad result."""
        return None

    def map_rates(self, match: Match) -> tuple[NamedRate, NamedRate] | None:
        """Gives what the heat map shows under recall and under precision. None keeps the item off the map."""
        return None

    @property
    def details(self) -> Sequence[Listing]:
        """Gives tables of this one item, which only the HTML page has room for."""
        return ()

    @classmethod
    def notes_on(cls, items: Sequence[ItemT]) -> Iterable[str]:
        """Gives what a report should say of all of a check's items, whatever their verdicts."""
        return ()

    @classmethod
    def listing(cls, items: Sequence[ItemT]) -> Listing | None:
        """Gives a table of all of a check's items, if it has one of its own."""
        return None


class _Cells(Wording[CellItem]):
    changes = tuple(LOSSES.values())

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        return [TrackedRate(name, hits=name, total="gold") for name in dict.fromkeys(("masked", match))]

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        gold = self._gold_at(fault, sample)
        if fixed and not fault.visible:
            return "matched again"
        if fixed:
            return "was left visible and still is in part" if gold and not gold.masked else "was left visible"
        if fault.visible and fault.loss != "lost match":
            return (
                f"left {copy.how}" if sample and (copy := copy_at(sample, fault.visible)) else "left visible"
            )
        remark = f"not {match}"
        if gold and gold.labels:
            remark += f", labelled {'/'.join(gold.labels)}"
        return f"{remark}, and leaked before" if fault.visible else remark

    def _gold_at(self, fault: FaultEntry, sample: Sample | None) -> Gold | None:
        values = sample.gold if sample else ()
        wanted = ((fault.start, fault.end), self.item.entity)
        at = bisect_left(values, wanted, key=lambda gold: (gold.place, gold.entity))
        return values[at] if at < len(values) and (values[at].place, values[at].entity) == wanted else None

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        cases: dict[Hashable, Tags] = {}
        for sample in evidence.documents:
            for gold in sample.gold:
                if gold.entity == self.item.entity:
                    cases[Place(sample.id, gold.start, gold.end)] = evidence.tags_of(sample, gold)
        return cases

    def faults_behind(self, floor: FailedFloor, match: Match) -> Sequence[FaultEntry]:
        if floor.metric == "precision":  # a wrong prediction is a fault of the false alarms
            return ()
        return [fault for fault in self.item.faults or () if match == "masked" or fault.missed]

    @property
    def advice(self) -> str | None:
        return self.item.hint

    def map_rates(self, match: Match) -> tuple[NamedRate, NamedRate]:
        return NamedRate(f"recall ({match})", self.item.recall), NamedRate("precision", self.item.precision)


class _FalseAlarms(Wording[FalseAlarmsItem]):
    changes = (NEW_ALARM,)
    cases_are = "hard negatives"

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        return [
            TrackedRate("negatives", hits="negatives_masked", total="negatives"),
            TrackedRate("overmasked", hits="overmasked_chars", total="clean_chars"),
        ]

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        masked = "was masked" if fixed else "masked"
        if sample and fault.alarm == NEGATIVE:
            place = (fault.start, fault.end)
            at = bisect_left(sample.negatives, place, key=lambda negative: negative.place)
            if at < len(sample.negatives) and sample.negatives[at].place == place:
                return f"{masked}, but is {sample.negatives[at].kind}"
        return f"{masked}, but no PII"

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        cases: dict[Hashable, Tags] = {}
        for sample in evidence.documents:
            for negative in sample.negatives:
                tags = {**evidence.tags_of(sample, negative), "kind": negative.kind}
                cases[Place(sample.id, negative.start, negative.end)] = tags
        return cases

    def faults_behind(self, floor: FailedFloor, match: Match) -> Sequence[FaultEntry]:
        alarm = NEGATIVE if floor.metric == "negatives" else OVERMASKED
        faults = self.item.faults or ()
        # A masked hard negative is overmasked text too, and may be all there is of it.
        return [fault for fault in faults if fault.alarm == alarm] or faults

    def map_rates(self, match: Match) -> tuple[NamedRate, NamedRate]:
        return (
            NamedRate("hard negatives masked", self.item.negatives_rate, low_is_good=True),
            NamedRate("clean characters masked", self.item.overmasked_rate, low_is_good=True),
        )


class _Pinned(Wording[PinnedItem]):
    changes = (LOST_PIN,)
    fixed_is = "newly masked"

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        return [TrackedRate("still masked", hits="kept", total="pinned")]

    def evidence_beside(self, evidence: Evidence) -> Evidence:
        return self.item.changed

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        copy = copy_at(sample, fault.visible) if sample and not fixed else None
        return (f"left {copy.how}; " if copy else "") + super().remark(fault, sample, match, fixed)

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        """Gives the tags of each pin. One that is still masked has no place, so a number stands for it."""
        cases: dict[Hashable, Tags] = {}
        for sample in self.item.changed.documents:
            for gold in sample.gold:
                if not gold.masked:
                    cases[Place(sample.id, gold.start, gold.end)] = self.item.changed.tags_of(sample, gold)
        by_source = [
            Kept({one.tag: one.name} if one.name else {}, one.pinned - one.lost) for one in self.item.sources
        ]
        for kept in self.item.kept_by_tags or by_source:
            cases |= dict.fromkeys(range(len(cases), len(cases) + kept.pins), kept.tags)
        # In another language, the same name may be that of another pattern.
        named = {one.name: f"{one.name}: {one.pattern}" for one in self.item.sources if one.pattern}
        return {
            case: {**tags, PATTERN: named[tags[PATTERN]]} if tags.get(PATTERN) in named else tags
            for case, tags in cases.items()
        }

    @classmethod
    def notes_on(cls, items: Sequence["PinnedItem"]) -> Iterable[str]:
        """Tells the first few findings of the search, each once, since many languages find the same."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for item in items:
            yield from item.notes
            for finding in item.findings:
                found[finding.sort][finding.text] = None
        yield from _first_few("probes: the detector", list(found["trouble"]))
        yield from _first_few("blind spot: it", list(found["blind"]))
        if unprobed := sorted({name.removeprefix(_OURS) for item in items for name in item.unprobed}):
            yield f"probes: none were found for {listed(unprobed, None)}, so a change there can go unnoticed"

    @property
    def details(self) -> Sequence[Listing]:
        rows = [["pattern or label", "pinned", "lost", "expression"]]
        for source in sorted(self.item.sources, key=lambda source: -source.lost):
            rows.append([source.name or "(no label)", str(source.pinned), str(source.lost), source.pattern])
        return [Listing("Pins by source", rows)] if self.item.sources else []

    @classmethod
    def listing(cls, items: Sequence["PinnedItem"]) -> Listing | None:
        rows = [["pinned text (no recall is known)", "texts", "pinned", "lost", "newly masked", ""]]
        for item in items:
            if item.texts:
                counts = (item.texts, item.pinned, item.pinned - item.kept, item.gained)
                rows.append([f"{item.corpus}::{item.language}", *map(str, counts), flag(item)])
        return Listing("Pinned text", rows) if len(rows) > 1 else None


class _Refusals(Wording[RefusalsItem]):
    changes = (
        Change(
            "New refusals",
            ("new refusal", "new refusals"),
            ("text is newly refused", "texts are newly refused"),
        ),
    )
    fixed_is = "answered again"

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        return [TrackedRate("answered", hits="passed", total="inputs")]

    def evidence_beside(self, evidence: Evidence) -> Evidence:
        return NO_EVIDENCE  # an input may be very long, and its remark tells how to make it

    @classmethod
    def listing(cls, items: Sequence["RefusalsItem"]) -> Listing:
        rows = [["refusals", "texts answered", "shortest refused", ""]]
        for item in items:
            shortest = "-" if item.shortest_refused is None else f"{item.shortest_refused:,} characters"
            rows.append([f"  {item.unit}", f"{item.passed}/{item.inputs}", shortest, flag(item)])
        return Listing("Refusals", rows)


class _Growth(Wording[GrowthItem]):
    changes = (
        Change(
            "Quadratic time",
            ("input that newly takes quadratic time", "inputs that newly take quadratic time"),
            ("input newly takes quadratic time", "inputs newly take quadratic time"),
        ),
    )
    fixed_is = "linear again"

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        return [TrackedRate("linear", hits="passed", total="inputs")]

    def evidence_beside(self, evidence: Evidence) -> Evidence:
        return NO_EVIDENCE

    @property
    def details(self) -> Sequence[Listing]:
        rows = [["input", "seconds", f"cut into {PIECES} texts", "growth"]]
        for one in sorted(self.item.timings, key=lambda one: -one.seconds):
            growth = "quadratic" if one.quadratic else "linear"
            rows.append([one.recipe, f"{one.seconds:.3f}", f"{one.seconds_in_pieces:.3f}", growth])
        return [Listing("CPU time", rows)]

    @classmethod
    def listing(cls, items: Sequence["GrowthItem"]) -> Listing:
        rows = [["growth", "runs in linear time", "quadratic on", ""]]
        for item in items:
            quadratic = listed((one.run for one in item.timings if one.quadratic), 4) or "-"
            rows.append([f"  {item.unit}", f"{item.passed}/{item.inputs}", quadratic, flag(item)])
        return Listing("Growth", rows)


class _ValidResults(Wording[ValidResultsItem]):
    changes = (INVALID_RESULT,)
    cases_are = "documents"
    fixed_is = "valid again"

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        return [TrackedRate("valid", hits="valid", total="documents")]

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        """Gives each document's layout. A fault's remark tells its problem, and the tags where it arises."""
        cases: dict[Hashable, Tags] = {}
        for id, tags in (self.item.document_tags or {}).items():
            cases[id] = {name: value for name, value in tags.items() if name != RESULT}
        return cases

    @classmethod
    def notes_on(cls, items: Sequence["ValidResultsItem"]) -> Iterable[str]:
        for item in items:
            if item.plainest and item.plainest.error:
                yield f"{item.unit} could not be sent {item.plainest.form} too: {item.plainest.error}"

    @classmethod
    def listing(cls, items: Sequence["ValidResultsItem"]) -> Listing:
        """Takes all corpora and languages together, since a carrier's faults are seldom those of one."""
        total = sum(item.documents for item in items)
        problems: Counter[str] = Counter()
        for item in items:
            problems.update(item.problems)
        failed = max(map(flag, items))
        rows = [[f"takes={items[0].takes}", "", ""]]
        rows.append(["results that are not valid", f"{problems.total()} of {total}", failed])
        for problem, count in sorted(problems.items()):
            rows.append([f"  {RESULT}={problem}", str(count), PROBLEMS.get(problem, "")])
        rows += _carrier_leak_rows(
            [item.plainest for item in items if item.plainest and not item.plainest.error]
        )
        return Listing("Carrier", rows)


class _Routes(Wording[RoutesItem]):
    changes = (LEAKING_ROUTE, INVALID_ROUTE)
    cases_are = "documents"

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        return [TrackedRate(MASKED, hits=MASKED, total=ROUTES)]

    def change_in(self, fault: FaultEntry) -> Change:
        return INVALID_ROUTE if fault.alarm else LEAKING_ROUTE

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        """Adds the route's place, since one fault is too few for a tag to stand out."""
        place = self.item.route_tags.get(fault.document, {}).get("place")
        remark = super().remark(fault, sample, match, fixed)
        return f"place={place}: {remark}" if place else remark

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        return {id: tags for id, tags in self.item.route_tags.items()}  # noqa: C416  (it widens the keys)

    def faults_behind(self, floor: FailedFloor, match: Match) -> Sequence[FaultEntry]:
        item, faults = self.item, self.item.faults or ()
        if floor.metric == MASKED:
            return [one for one in faults if not one.alarm and one.document in item.leaks]
        if floor.metric == VALID:
            return [one for one in faults if one.alarm and one.document in item.problems]
        return [one for one in faults if one.document in item.not_restored]

    @property
    def details(self) -> Sequence[Listing]:
        faults = [*self.item.leaks.items(), *self.item.problems.items()]
        return (
            [Listing("Routes with a fault", [["route", "what happened"], *map(list, faults)])]
            if faults
            else ()
        )

    @classmethod
    def listing(cls, items: Sequence["RoutesItem"]) -> Listing:
        """Names the places that leak, with a row for each side of each API."""
        rows = [["routes", "leak", "where", ""]]
        for item in items:
            rows.append([f"  {item.unit}", f"{len(item.leaks)} of {item.routes}", "", flag(item)])
            groups: dict[str, list[str]] = {}
            for id, tags in item.route_tags.items():
                groups.setdefault(
                    "/".join(tags[name] for name in ("api", "side") if name in tags), []
                ).append(id)
            for group, ids in groups.items():
                if leaking := [id.removeprefix(f"{group}/") for id in ids if id in item.leaks]:
                    size = f"{len(leaking)} of {len(ids)}"
                    rows.append([f"    {group or 'leaking'}", size, listed(leaking, _SHOWN_ROUTES), ""])
            if item.problems:
                rows.append(["    not valid", str(len(item.problems)), listed(item.problems, 2), ""])
        return Listing("Routes", rows)


class _RoundTrips(Wording[RoundTripItem]):
    changes = (*LOSSES.values(), BROKEN_TRIP)
    cases_are = "documents"

    def tracked(self, match: Match) -> Sequence[TrackedRate]:
        return [TrackedRate("rate", hits="passed", total="documents")]

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        return {id: tags for id, tags in (self.item.document_tags or {}).items()}  # noqa: C416  (it widens the keys)

    @property
    def advice(self) -> str | None:
        has_new_faults = self.item.baseline.worse or (self.item.floors_failed and self.item.faults)
        return _USUAL_CAUSES.get(self.item.entity) if has_new_faults else None

    @classmethod
    def notes_on(cls, items: Sequence["RoundTripItem"]) -> Iterable[str]:
        return [_TURN_NOTES[item.turns] for item in items if item.turns in _TURN_NOTES]

    @classmethod
    def listing(cls, items: Sequence["RoundTripItem"]) -> Listing:
        first = items[0]
        what = f"{first.corpus_version}, {first.pseudonymiser}, {first.spans}"
        rows = [[what, "documents passed", "95%", "one person", "two people", ""]]
        for item in sorted(items, key=lambda one: (one.language, ROUND_TRIP_CHECKS.index(one.entity))):
            row = [f"{item.language}::{item.entity}", *rate_columns(item.rate.rate)]
            for count in ("1", "2"):
                row.append(rate_columns(item.by_people[count].rate).rate if count in item.by_people else "-")
            rows.append([*row, flag(item)])
        return Listing("Round trip", rows)


_WORDINGS: dict[Check, type[Wording[Any]]] = {
    CellItem: _Cells,
    FalseAlarmsItem: _FalseAlarms,
    PinnedItem: _Pinned,
    RefusalsItem: _Refusals,
    GrowthItem: _Growth,
    ValidResultsItem: _ValidResults,
    RoutesItem: _Routes,
    RoundTripItem: _RoundTrips,
}


def wording_for(check: Check) -> type[Wording[Any]]:
    """Finds the wording of a check, or the plain one if it has none of its own."""
    return _WORDINGS.get(check, Wording)


def wording_of(item: Scored) -> Wording[Any]:
    """Gives the words for one item."""
    return wording_for(type(item))(item)


def flag(item: Item) -> str:
    """Gives what stands beside an item in a table."""
    return "FAILED" if item.status == "failed" else ""


def _first_few(start: str, findings: Sequence[str]) -> list[str]:
    lines = [f"{start} {text}" for text in findings[:_SHOWN_FINDINGS]]
    more = len(findings) - len(lines)
    return [*lines, f"... {more} more in the baseline's probes/pinned.txt"] if more else lines


def _carrier_leak_rows(comparisons: Sequence[Plainest]) -> Iterator[list[str]]:
    """Lists what is masked in the plainest form but leaks through the carrier, by tag."""
    if not comparisons:
        return
    routes: list[Route] = []
    for comparison in comparisons:
        routes += comparison.routes
    if not _leak_rate(routes).total:  # as with a scrubber that works only by name
        return
    yield _row(
        f"masked {comparisons[0].form}, but leaking here", _leak_rate(routes), _leaks_by_entity(routes)
    )
    causes = _leaking_tags(routes)
    for cause in causes[:_MOST_CAUSES]:
        yield _row(f"  {cause.tag}", cause.rate, cause.entities)
    if others := causes[_MOST_CAUSES:]:
        yield ["  elsewhere", str(sum(cause.rate.hits for cause in others)), ""]


def _row(title: str, rate: Rate, entities: Counter[str]) -> list[str]:
    names = [name for name in sorted(entities, key=lambda name: (-entities[name], name)) if name != REDACTED]
    return [title, f"{rate.hits} of {rate.total}", listed(names, 3)]


class _LeakingTag(NamedTuple):
    """Holds a tag of a carrier's layout under which values leak."""

    tag: str
    rate: Rate
    """This counts the leaks with this tag, leaving out those that an earlier tag accounts for."""
    entities: Counter[str]


def _leaking_tags(routes: Sequence[Route]) -> list[_LeakingTag]:
    """Finds tags that account for all leaks.

    It takes the name that best tells leaks from masked values, such as `role`, and those of its tags under
    which most values leak. What they leave is then explained afresh, since a guard may have several faults.
    """
    causes: list[_LeakingTag] = []
    while _leak_rate(routes).hits:
        by_tag = min(_groupings(routes), key=_gini_impurity)
        leaking = [
            _LeakingTag(tag, _leak_rate(own), _leaks_by_entity(own)) for tag, own in by_tag.items() if tag
        ]
        leaking = [cause for cause in leaking if cause.rate.hits]
        chosen = [cause for cause in leaking if 2 * cause.rate.hits >= cause.rate.total] or leaking
        causes += sorted(chosen, key=lambda cause: (-cause.rate.hits, cause.tag))
        explained = {cause.tag for cause in chosen}
        routes = [route for route in routes if explained.isdisjoint(route.tags)]
    return causes


def _leak_rate(routes: Sequence[Route]) -> Rate:
    return Rate(_leaks_by_entity(routes).total(), sum(route.values for route in routes))


def _leaks_by_entity(routes: Iterable[Route]) -> Counter[str]:
    leaks: Counter[str] = Counter()
    for route in routes:
        leaks.update(route.leaks)
    return leaks


def _groupings(routes: Sequence[Route]) -> Iterator[dict[str, list[Route]]]:
    """Groups the routes by their tag, once for each name that a leak has. Under "" are those with none."""
    names: dict[str, int] = {}
    for route in routes:
        for position, tag in enumerate(route.tags if route.leaks else ()):
            names.setdefault(tag.partition("=")[0], position)
    for name in sorted(names, key=lambda name: (names[name], name)):
        by_tag: dict[str, list[Route]] = {}
        for route in routes:
            tag = next((tag for tag in route.tags if tag.startswith(f"{name}=")), "")
            by_tag.setdefault(tag, []).append(route)
        yield by_tag


def _gini_impurity(by_tag: Mapping[str, Sequence[Route]]) -> float:
    """Gives Gini's impurity, which is 0 if under each tag all values leak, or none."""
    rates = map(_leak_rate, by_tag.values())
    return sum(rate.hits * (rate.total - rate.hits) / rate.total for rate in rates if rate.total)
