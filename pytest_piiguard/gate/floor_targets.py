"""Refuses a floor that applies to nothing. It is most likely misspelt, and would pass for ever."""

from collections.abc import Iterator, Sequence

from ..config.floors import Floor, Tag
from ..errors import ConfigError, suggest
from ..model import ItemKey
from .plan import Plan


def check_floor_targets(plan: Plan) -> None:
    unread = plan.unread_files
    keys = set(plan.items)
    for name in {*plan.configured_corpora, *plan.corpora} - unread.keys():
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
                    with_unread += plan.items_of(name, plan.configured_languages)
                _check(plan, floor, with_unread)


def _languages_to_read(plan: Plan, corpus: str) -> Sequence[str] | None:
    """Each further language of a benchmark is a download, so only those that a floor names are read."""
    if not plan.corpus(corpus).is_benchmark:
        return plan.configured_languages
    named = {floor.pattern.language for floor in plan.floors if floor.pattern.corpus in ("*", corpus)}
    return tuple(named.intersection(plan.configured_languages or named))


def _check(plan: Plan, floor: Floor, keys: Sequence[ItemKey]) -> None:
    matching = [key for key in keys if plan.applies(floor, key)]
    if not matching:
        raise floor.place.error(f"this floor matches no cell: {_why_not(floor, keys)}")
    if floor.tag and floor.tag not in _tags(plan, matching, shown=False):
        known = {"=".join(tag) for tag in _tags(plan, matching, shown=True)}
        raise floor.place.error(f"no value has this tag; {suggest('='.join(floor.tag), known)}")


def _tags(plan: Plan, keys: Sequence[ItemKey], shown: bool) -> Iterator[Tag]:
    """`shown` gives only the shape of a tag that would give a private value away."""
    for key in keys:
        kind = plan.kind_of(key)
        for document in plan.corpus(key.corpus).documents(key.language):
            for tags in kind.tags_in(plan.tagged(document), key):
                yield from (document.shown_tags(tags) if shown else tags).items()


def _why_not(floor: Floor, keys: Sequence[ItemKey]) -> str:
    for part, wanted in floor.pattern._asdict().items():
        known = {getattr(key, part) for key in keys}
        if wanted != "*" and wanted not in known:
            return f"there is no {part} {wanted!r}; {suggest(wanted, known)}"
        keys = [key for key in keys if wanted in ("*", getattr(key, part))]
    return "the corpus has no gold values there"
