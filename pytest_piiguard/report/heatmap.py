"""The language-by-entity map of one corpus."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..entities import GROUP_OF
from ..model import FALSE_ALARMS
from ..scoring.figures import percent, with_count
from ..scoring.statistics import Rate
from .evidence import Entry
from .findings import fixes

_STEPS = (0.99, 0.95, 0.8, 0.5)


class Face(NamedTuple):
    """What a cell shows in one mode."""

    text: str
    shade: str
    detail: str


class Tile(NamedTuple):
    entity: str
    status: str
    faces: dict[str, Face]


class Row(NamedTuple):
    language: str
    tiles: Sequence[Tile | None]
    """One for each column."""
    others: Sequence[Tile]
    """Entities that few languages have, such as national identifiers. Columns for them would be bare."""


class Heatmap(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Row]


def heatmap(items: Sequence[Entry], match: str) -> Heatmap:
    by_language: dict[str, dict[str, Tile]] = {}
    for item in sorted(items, key=lambda item: item["language"]):
        tile = Tile(item["entity"], item["status"], _faces(item, match))
        by_language.setdefault(item["language"], {})[item["entity"]] = tile
    used, order = Counter(item["entity"] for item in items), {name: at for at, name in enumerate(GROUP_OF)}
    entities = sorted(used, key=lambda name: (name == FALSE_ALARMS, order.get(name, len(order)), name))
    columns = [name for name in entities if 2 * used[name] > len(by_language) or name == FALSE_ALARMS]
    rest = [name for name in entities if name not in columns]
    return Heatmap(
        columns,
        [
            Row(language, [tiles.get(name) for name in columns], [tiles[one] for one in rest if one in tiles])
            for language, tiles in by_language.items()
        ],
    )


def _faces(item: Entry, match: str) -> dict[str, Face]:
    if "baseline" not in item:
        return dict.fromkeys(("recall", "precision", "change"), Face(item["status"], "none", item["status"]))
    if item["entity"] == FALSE_ALARMS:
        rates = (
            _rate(item.get("negatives_rate"), "hard negatives masked", low_is_good=True),
            _rate(item.get("overmasked_rate"), "clean characters masked", low_is_good=True),
        )
    else:
        rates = (_rate(item.get("recall"), f"recall ({match})"), _rate(item.get("precision"), "precision"))
    return {"recall": rates[0], "precision": rates[1], "change": _change(item["baseline"] or {})}


def _rate(entry: Entry | None, name: str, low_is_good: bool = False) -> Face:
    if not entry:
        return Face("n/a", "none", f"{name} is unavailable")
    rate = Rate(entry["hits"], entry["total"])
    if rate.value is None:
        return Face("–", "none", f"{name}: nothing to count")
    good = 1 - rate.value if low_is_good else rate.value
    shade = f"heat{sum(good < step for step in _STEPS)}"
    return Face(percent(rate.value), shade, f"{name} {with_count(rate, 3)}")


def _change(baseline: Entry) -> Face:
    """Both directions, because a fix does not make up for a new leak."""
    if not baseline.get("counts") or baseline["standing"] == "not comparable":
        return Face("n/a", "none", "no baseline to compare with")
    worse, better = len(baseline["worse"]) + len(baseline["unrecorded"]), len(fixes(baseline))
    text = " ".join([f"▼{worse}"] * bool(worse) + [f"▲{better}"] * bool(better)) or "="
    shade = "heat4" if worse else "gain" if better else "heat0"
    return Face(text, shade, f"{worse} worse and {better} better than the baseline")
