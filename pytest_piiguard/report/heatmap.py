"""The language-by-entity map of one corpus."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..entities import GROUP_OF
from ..gate.entries import Item
from ..gate.kinds.base import Gauge, Scored
from ..model import FALSE_ALARMS, Match
from ..scoring.figures import percent, with_count
from ..scoring.statistics import Rate
from ..text.printing import counted

_MOST_COLUMNS = 40
_STEPS = (0.99, 0.95, 0.8, 0.5)


class Face(NamedTuple):
    """What a cell shows in one mode. `page/map.html` has the key to the shades."""

    text: str
    shade: str
    detail: str


class Tile(NamedTuple):
    item: Item
    faces: dict[str, Face]


class Row(NamedTuple):
    language: str
    tiles: Sequence[Tile | None]
    """One for each column."""
    others: Sequence[Tile]
    """Entities that few languages have, such as national identifiers. Columns for them would be bare."""

    @property
    def is_red(self) -> bool:
        return any(tile and tile.item.status != "passed" for tile in (*self.tiles, *self.others))


class Heatmap(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Row]


def heatmap(items: Sequence[Item], match: Match) -> Heatmap:
    by_language: dict[str, dict[str, Tile]] = {}
    for item in sorted(items, key=lambda item: item.language):
        tile = Tile(item, _faces(item, match))
        by_language.setdefault(item.language, {})[item.entity] = tile
    used, order = Counter(item.entity for item in items), {name: at for at, name in enumerate(GROUP_OF)}
    entities = sorted(used, key=lambda name: (name == FALSE_ALARMS, order.get(name, len(order)), name))
    columns = [name for name in entities if 2 * used[name] > len(by_language) or name == FALSE_ALARMS]
    if len(columns) > _MOST_COLUMNS:  # as `world` has in English
        columns = [name for name in columns if name in GROUP_OF or name == FALSE_ALARMS]
    rows = []
    for language, tiles in by_language.items():
        others = [tiles[name] for name in entities if name in tiles and name not in columns]
        others.sort(key=_gravity, reverse=True)
        rows.append(Row(language, [tiles.get(name) for name in columns], others))
    return Heatmap(columns, rows)


def rate_text(rate: Rate) -> str:
    """With its counts and interval. Under 0.01, two places ask `figure` for two digits that are not 0."""
    return with_count(rate, 2 if 0 < 100 * rate.hits < rate.total else 3)


def _gravity(tile: Tile) -> tuple[bool, str]:
    return tile.item.status != "passed", tile.faces["recall"].shade


def is_on_map(item: Item, match: Match) -> bool:
    return not isinstance(item, Scored) or item.gauges(match) is not None


def _faces(item: Item, match: Match) -> dict[str, Face]:
    if isinstance(item, Scored) and (gauges := item.gauges(match)):
        recall, precision = map(_gauge, gauges)
        return {"recall": recall, "precision": precision, "change": _change(item)}
    return dict.fromkeys(("recall", "precision", "change"), Face(item.status, "none", item.status))


def _gauge(gauge: Gauge) -> Face:
    if gauge.rate is None:
        return Face("n/a", "none", f"{gauge.name} is unavailable")
    rate = gauge.rate.rate
    if rate.value is None:
        return Face("–", "none", f"{gauge.name}: nothing to count")
    good = 1 - rate.value if gauge.low_is_good else rate.value
    missed_steps = [step for step in _STEPS if good < step]
    return Face(percent(rate.value), f"heat{len(missed_steps)}", f"{gauge.name} {rate_text(rate)}")


def _change(item: Scored) -> Face:
    """Shows both directions, because a fix does not make up for a new leak."""
    baseline = item.baseline
    if not baseline.counts or baseline.standing == "not comparable":
        return Face("n/a", "none", "no baseline to compare with")
    worse, better = len(baseline.worse) + len(baseline.unrecorded), len(baseline.fixes)
    if item.entity == FALSE_ALARMS:
        detail = f"{counted(worse, 'false alarm')} new and {better} gone since the baseline"
    else:
        detail = f"{counted(worse, 'value')} worse and {better} better than the baseline"
    if worse:
        return Face(f"▼{worse} ▲{better}" if better else f"▼{worse}", "loss", detail)
    return Face(f"▲{better}", "gain", detail) if better else Face("=", "same", detail)
