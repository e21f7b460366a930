"""Works out what the HTML page shows of single items.

- `heatmap` makes the map of one corpus, with a row for each language and a tile for each item.
- `item_views` says what the page shows when an item is opened.
- `payloads` packs those views and the documents into the page. They are gzipped for each corpus and language,
  and the browser unpacks them on demand.
"""

import gzip
from base64 import b64encode
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Literal, NamedTuple

from ..config.floors import Floor, ruling
from ..entities import GROUP_OF
from ..gate.checks.base import Scored
from ..gate.evidence import Evidence, Sample
from ..gate.items import FaultEntry, Item, Unscored
from ..gate.verdict import Verdict
from ..model import FALSE_ALARMS, ItemKey, Match, Unit
from ..scoring.statistics import Rate, limit_text, percent, with_count
from ..text.printing import counted
from .breakdowns import TagRate
from .explain import Explanation
from .files import encoded
from .findings import Findings
from .glossary import Glossary
from .schema import QUICK, Report
from .wording import Listing, NamedRate, wording_of

_MOST_COLUMNS = 40
_STEPS = (0.99, 0.95, 0.8, 0.5)
"""A tile's shade goes up by one for each of these that its rate is under."""

_STANDINGS = {
    Verdict.OFF: "none is kept",
    Verdict.MISSING: "there was none",
    Verdict.MUST_PASS: "none, since this corpus must pass",
}

BUDGET = 4_300_000
"""All documents together may take this many bytes. The rest of five megabytes is for the page."""

_CAPS = (200, 100, 50, 20, 10, 3, 1, 0)
"""These limits on the documents of a cell are tried in turn, until the page fits the budget."""
_VALUES_OF_A_TAG = 100


class TileView(NamedTuple):
    """Holds what a tile shows in one mode of the map. `page/map.html` has the key to the shades."""

    text: str
    shade: str
    detail: str


class Tile(NamedTuple):
    """Holds one item on the map, with what it shows under "recall", "precision" and "change"."""

    item: Item
    views: dict[str, TileView]


class MapRow(NamedTuple):
    """Holds the tiles of one language."""

    language: str
    tiles: Sequence[Tile | None]
    """There is one for each column, which is None if the language has no such item."""
    others: Sequence[Tile]
    """These are for entities that few languages have, such as national identifiers.

    Columns for them would be mostly empty.
    """

    @property
    def is_red(self) -> bool:
        return any(tile and tile.item.status != "passed" for tile in (*self.tiles, *self.others))


class Heatmap(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[MapRow]


def heatmap(items: Sequence[Item], match: Match) -> Heatmap:
    """Arranges the items of one corpus by language and entity.

    An entity gets a column if more than half of the languages have it. If that makes too many columns, only
    the entities in `GROUP_OF` keep theirs. False alarms always have one.
    """
    by_language: dict[str, dict[str, Tile]] = {}
    for item in sorted(items, key=lambda item: item.language):
        tile = Tile(item, _tile_views(item, match))
        by_language.setdefault(item.language, {})[item.entity] = tile
    used, order = Counter(item.entity for item in items), {name: at for at, name in enumerate(GROUP_OF)}
    entities = sorted(used, key=lambda name: (name == FALSE_ALARMS, order.get(name, len(order)), name))
    columns = [name for name in entities if 2 * used[name] > len(by_language) or name == FALSE_ALARMS]
    if len(columns) > _MOST_COLUMNS:  # as `world` has in English
        columns = [name for name in columns if name in GROUP_OF or name == FALSE_ALARMS]
    rows = []
    for language, tiles in by_language.items():
        others = [tiles[name] for name in entities if name in tiles and name not in columns]
        others.sort(key=_severity, reverse=True)
        rows.append(MapRow(language, [tiles.get(name) for name in columns], others))
    return Heatmap(columns, rows)


def rate_text(rate: Rate) -> str:
    """Writes a rate with its counts and its interval.

    A rate under 0.01 is asked for with two places, for which `figure` gives two significant digits.
    """
    return with_count(rate, 2 if 0 < 100 * rate.hits < rate.total else 3)


def _severity(tile: Tile) -> tuple[bool, str]:
    """Ranks a tile by whether its item is red, and then by the shade of its recall."""
    return tile.item.status != "passed", tile.views["recall"].shade


def is_on_map(item: Item, match: Match) -> bool:
    return not isinstance(item, Scored) or wording_of(item).map_rates(match) is not None


def _tile_views(item: Item, match: Match) -> dict[str, TileView]:
    if isinstance(item, Scored) and (map_rates := wording_of(item).map_rates(match)):
        recall, precision = map(_rate_view, map_rates)
        return {"recall": recall, "precision": precision, "change": _change_view(item)}
    return dict.fromkeys(("recall", "precision", "change"), TileView(item.status, "none", item.status))


def _rate_view(named: NamedRate) -> TileView:
    """Returns what a tile shows of one rate."""
    if named.rate is None:
        return TileView("n/a", "none", f"{named.name} is unavailable")
    rate = named.rate.rate
    if rate.value is None:
        return TileView("–", "none", f"{named.name}: nothing to count")
    good = 1 - rate.value if named.low_is_good else rate.value
    missed_steps = [step for step in _STEPS if good < step]
    return TileView(percent(rate.value), f"heat{len(missed_steps)}", f"{named.name} {rate_text(rate)}")


def _change_view(item: Scored) -> TileView:
    """Returns what a tile shows of the change since the baseline.

    It counts both directions, because a fix does not make up for a new leak.
    """
    baseline = item.baseline
    if not baseline.counts or baseline.standing is Verdict.NOT_COMPARABLE:
        return TileView("n/a", "none", "no baseline to compare with")
    worse, better = len(baseline.worse) + len(baseline.unrecorded), len(baseline.fixes)
    if item.entity == FALSE_ALARMS:
        detail = f"{counted(worse, 'false alarm')} new and {better} gone since the baseline"
    else:
        detail = f"{counted(worse, 'value')} worse and {better} better than the baseline"
    if worse:
        return TileView(f"▼{worse} ▲{better}" if better else f"▼{worse}", "loss", detail)
    return TileView(f"▲{better}", "gain", detail) if better else TileView("=", "same", detail)


class Fact(NamedTuple):
    """Holds one titled line about an item."""

    title: str
    text: str


class Mark(NamedTuple):
    """Marks a fault that the documents alone do not show, because it is new, or gone, or in no document."""

    document: str
    start: int
    end: int
    state: Literal["worse", "better", "known"]
    badge: str
    remark: str
    group: int
    """This is the number of the fault's cause, or 0 if it has none."""


class ItemView(NamedTuple):
    """Holds what the page shows when an item is opened."""

    status: str
    facts: Sequence[Fact]
    marks: Sequence[Mark]
    tables: Sequence[Listing] = ()
    is_compared: bool = False
    """The item was compared with a baseline, so a fault that is not new is a known one."""


def item_views(findings: Findings) -> dict[ItemKey, ItemView]:
    """Returns the view of every item of a run."""
    report = findings.report
    groups: dict[ItemKey, dict[int, int]] = {}
    for number, cause in enumerate(findings.causes, 1):
        for loss in cause.losses:
            groups.setdefault(loss.item.key, {})[id(loss.fault)] = number
    views = {}
    for item in report.items:
        if isinstance(item, Scored):
            explanation = findings.explanations[item.key]
            views[item.key] = ItemView(
                item.status,
                list(_facts(explanation, report)),
                list(_marks(explanation, groups.get(item.key, {}))),
                explanation.wording.details,
                item.baseline.standing.was_compared,
            )
        else:
            views[item.key] = ItemView(item.status, _error_of(item), [])
    return views


def _error_of(item: Item) -> list[Fact]:
    return [Fact("Error", item.error)] if isinstance(item, Unscored) and item.error else []


def _facts(explanation: Explanation, report: Report) -> Iterator[Fact]:
    item = explanation.item
    for named in explanation.wording.map_rates(report.settings.match) or ():
        if named.rate and named.rate.total:
            yield Fact(named.name.capitalize(), rate_text(named.rate.rate))
    yield Fact("Baseline", "; ".join(_against_baseline(explanation)))
    for problem in explanation.floor_problems:
        yield Fact("Broken floor", f"{problem}. Accepting does not change that; floors are set in the config")
    if report.provenance:
        own = [one.floor for one in report.provenance.limits if one.metric in item.metrics]
        floors = [_floor_text(floor) for floor in ruling(floor for floor in own if floor.matches(item.key))]
        remark = " (a quick run holds no built-in corpus to its floors)"
        text = "; ".join(floors) + (remark if floors and QUICK in report.provenance.extent else "")
        if floors or (item.metrics and not item.floors_failed):
            yield Fact("Floors", text or "none")
        for one in report.provenance.accepted:
            if item.id in one.items:
                yield Fact("Accepted", one.reason)
    if explanation.wording.advice:
        yield Fact("Hint", explanation.wording.advice)


def _against_baseline(explanation: Explanation) -> Iterator[str]:
    baseline = explanation.item.baseline
    if baseline.worse:
        yield explanation.losses
    if baseline.unrecorded:
        yield f"{counted(len(baseline.unrecorded), 'fault')} in new or edited documents"
    if baseline.fixes:
        yield counted(len(baseline.fixes), "fix", "fixes")
    if baseline.standing is Verdict.HELD and not (baseline.worse or baseline.unrecorded or baseline.fixes):
        yield "no change"
    if problem := _STANDINGS.get(baseline.standing) or explanation.baseline_problem:
        yield problem
    yield from (move.text("→") for move in explanation.moves)
    if baseline.recorded:
        yield "recorded in this run"


def _floor_text(floor: Floor) -> str:
    where = f" at {'='.join(floor.tag)}" if floor.tag else ""
    return f"{floor.metric}{where} {'≤' if floor.is_ceiling else '≥'} {limit_text(floor.limit)}"


def _marks(explanation: Explanation, groups: Mapping[int, int]) -> Iterator[Mark]:
    """Yields the marks of one item. `groups` maps the `id()` of a fault to the number of its cause."""
    item, baseline = explanation.item, explanation.item.baseline

    def remark(fault: FaultEntry, fixed: bool = False) -> str:
        return explanation.example(fault, fixed).remark

    for fault in baseline.worse:
        badge, _ = explanation.wording.change_in(fault).noun
        yield Mark(*fault.where, "worse", badge, remark(fault), groups.get(id(fault), 0))
    for fault in baseline.unrecorded:
        yield Mark(*fault.where, "worse", "not in the baseline", remark(fault), 0)
    for fault in baseline.fixes:
        yield Mark(*fault.where, "better", "fix", remark(fault, fixed=True), 0)
    if explanation.wording.map_rates(explanation.rules.match) is None:
        new = {fault.where for fault in (*baseline.worse, *baseline.unrecorded)}
        badge = "known fault" if baseline.standing.was_compared else "fault"
        for fault in item.faults or ():
            if fault.where not in new:
                yield Mark(*fault.where, "known", badge, remark(fault), 0)


class PageContents(NamedTuple):
    """Holds all that the page can open of one corpus and language."""

    evidence: Evidence
    items: Mapping[str, ItemView]
    tag_rates: Mapping[str, Sequence[TagRate]]
    """These are by entity. Under "" are those of all entities together."""
    glossary: Glossary
    linked: Collection[str]
    """These are the ids of the documents that the page's examples link to."""


def payloads(contents: Mapping[Unit, PageContents], match: str) -> tuple[dict[Unit, str], int | None]:
    """Packs the contents of each unit, with fewer documents if they do not all fit the budget.

    It also returns how many documents each cell was cut down to, or None if none was left out.
    """
    for cap in (None, *_CAPS):
        packed = {unit: _packed(own, _capped(own, match, cap)) for unit, own in contents.items()}
        if sum(map(len, packed.values())) <= BUDGET:
            break
    return packed, cap


def _capped(contents: PageContents, match: str, cap: int | None) -> Sequence[Sample]:
    """Picks up to `cap` documents for each item, and those that an example links to.

    Documents that got worse are picked first, then those with a fault, and then the rest.
    """
    samples = contents.evidence.documents
    if cap is None:
        return samples
    worse: dict[str, set[str]] = {}
    for entity, view in contents.items.items():
        for mark in view.marks:
            if mark.state == "worse":
                worse.setdefault(mark.document, set()).add(entity)
    cells: dict[str, list[tuple[bool, bool, int]]] = {}
    for number, sample in enumerate(samples):
        fine = {FALSE_ALARMS: not (sample.strays or any(one.masked for one in sample.negatives))}
        for gold in sample.gold:
            fine[gold.entity] = fine.get(gold.entity, True) and bool(gold.masked and getattr(gold, match))
        worse_in = worse.get(sample.id, set())
        for entity in fine.keys() | worse_in:
            cells.setdefault(entity, []).append((entity not in worse_in, fine.get(entity, False), number))
    kept = {number for number, sample in enumerate(samples) if sample.id in contents.linked}
    for ranked in cells.values():
        kept.update(number for _, _, number in sorted(ranked)[:cap])
    return [samples[number] for number in sorted(kept)]


def _packed(contents: PageContents, samples: Sequence[Sample]) -> str:
    """Returns the contents, with only these documents, as gzipped JSON in base64."""
    evidence = contents.evidence
    # Column by column, which gzip packs a fifth tighter than document by document.
    columns = {column.name: [getattr(sample, column.name) for sample in samples] for column in fields(Sample)}
    left_out = evidence.by_id.keys() - set(columns["id"])
    items = {}
    for entity, view in contents.items.items():
        marks = [mark for mark in view.marks if mark.document not in left_out]
        items[entity] = view._replace(marks=marks)._asdict()
    spread = Counter(name for name, _ in evidence.tags)
    numbers = {tuple(tag): at for at, tag in enumerate(evidence.tags)}
    rates = {}
    for entity, own in contents.tag_rates.items():
        shown = [one for one in own if spread[one.name] <= _VALUES_OF_A_TAG]
        rates[entity] = [(numbers[one.name, one.value], *one.rate) for one in shown]
    meanings = [contents.glossary.of_tag((name, value)) for name, value in evidence.tags]
    data = {"columns": columns, "tags": evidence.tags, "meanings": meanings, "items": items, "rates": rates}
    text = encoded(data, ensure_ascii=False)
    return b64encode(gzip.compress(text.encode(errors="backslashreplace"), 6, mtime=0)).decode()
