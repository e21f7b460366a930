"""Holds an item's rates against its floors, and refuses a floor that applies to nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..config.floors import Floor, Tag
from ..errors import ConfigError, suggest
from ..model import ItemKey, language_code
from ..scoring.statistics import Rate
from .checks import CHECKS, check_of
from .items import FailedFloor, Shortfall
from .plan import Plan


def failed_floors(
    floors: Iterable[Floor], rate_for: Callable[[Floor], Rate | None], bound: str
) -> Iterator[FailedFloor]:
    """Gives the floors that do not hold. `bound` says whether a rate's 95% interval must clear them too."""
    for floor in floors:
        rate = rate_for(floor)
        if cause := _shortfall(floor, rate, bound):
            tag = "=".join(floor.tag) if floor.tag else None
            yield FailedFloor(floor.metric, tag, floor.limit, cause, *(rate or Rate(0, 0)))


def _shortfall(floor: Floor, rate: Rate | None, bound: str) -> Shortfall | None:
    if rate is None:
        return "no labels"
    if not rate.total:
        # A tag under a "*" need not occur in every cell. `check_floor_targets` has found it in some.
        return None if floor.tag else "nothing to count"
    if _holds(floor, rate, bound):
        return None
    best = Rate(0 if floor.is_ceiling else rate.total, rate.total)
    return "beyond" if _holds(floor, best, bound) else "too few"


def _holds(floor: Floor, rate: Rate, bound: str) -> bool:
    low = high = rate.hits / rate.total
    if bound == "lower":
        low, high = rate.interval
    return high <= floor.limit if floor.is_ceiling else low >= floor.limit


def check_floor_targets(plan: Plan) -> None:
    """Refuses a floor that matches no item. It is most likely misspelt, and would pass for ever."""
    metrics = {metric for check in CHECKS for metric in check.metrics}
    for floor in plan.config.floors:
        if floor.metric not in metrics:
            raise (floor.place / floor.metric).error(f"unknown key; {suggest(floor.metric, metrics)}")
    if not plan.floors:
        return
    unread = plan.corpora.unread_files
    keys = set(plan.items)
    for name in {*plan.corpora.configured, *plan.corpora.chosen} - unread.keys():
        keys.update(plan.items_of(name, _languages_to_read(plan, name)))
    for floor in plan.floors:
        if floor.pattern.corpus in unread:
            continue
        try:
            _check(plan, floor, sorted(keys))
        except ConfigError:
            if floor.pattern.corpus != "*" or not unread:
                raise
            # It may be meant for a file that was left out. If that excused it, no shard would check it.
            if all(path.exists() for path in unread.values()):
                with_unread = sorted(keys)
                for name in unread:
                    with_unread += plan.items_of(name, plan.corpora.configured_languages_of(name))
                _check(plan, floor, with_unread)


def _languages_to_read(plan: Plan, corpus: str) -> Sequence[str]:
    """Gives a corpus's configured languages. Of a benchmark, each is a download, so a floor must name it."""
    if not plan.corpora.open(corpus).is_benchmark:
        return plan.corpora.configured_languages_of(corpus)
    named = {floor.pattern.language for floor in plan.floors if floor.pattern.corpus in ("*", corpus)}
    return [one for one in plan.corpora.configured_languages_of(corpus) if language_code(one) in named]


def _check(plan: Plan, floor: Floor, keys: Sequence[ItemKey]) -> None:
    matching = [key for key in keys if plan.applies(floor, key)]
    if not matching:
        raise floor.place.error(f"this floor matches no cell: {_why_not(floor, keys)}")
    if floor.tag and floor.tag not in _tags(plan, matching, shown=False):
        known = {"=".join(tag) for tag in _tags(plan, matching, shown=True)}
        raise floor.place.error(f"no value has this tag; {suggest('='.join(floor.tag), known)}")


def _tags(plan: Plan, keys: Sequence[ItemKey], shown: bool) -> Iterator[Tag]:
    """Lists the tags in these items.

    `shown` gives only the shape of a tag that would give a private value away.
    """
    for key in keys:
        check = check_of(key)
        for document in plan.corpora.open(key.corpus).documents(key.language):
            for tags in check.tags_in(plan.carrier.tagged(document) if plan.carrier else document, key):
                yield from (document.shown_tags(tags) if shown else tags).items()


def _why_not(floor: Floor, keys: Sequence[ItemKey]) -> str:
    for part, wanted in floor.pattern._asdict().items():
        known = {getattr(key, part) for key in keys}
        if wanted != "*" and wanted not in known:
            return f"there is no {part} {wanted!r}; {suggest(wanted, known)}"
        keys = [key for key in keys if wanted in ("*", getattr(key, part))]
    return "the corpus has no gold values there"
