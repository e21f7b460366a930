"""Tries the corpus `fields` on a guard that hides a value because of the name of its field.

Only the commonest names are tried, since no guard is meant to know all the others. A field that leaks is set
beside the most similar one that is masked, and what differs between them is its reason.
"""

from collections.abc import Iterator

from . import reasons
from .reasons import Failure
from .samples import Samples, grouped
from .trials import Asker, Trial, clean

_OF_THE_REST = 0.6
_COMMON = 20
"""A common name has at least this many texts."""
_VALUES = ("tovaki47", "rigeba86", "sulomi53")
_PLAINEST = (("dict", "plain"), ("setting", "equals"), ("query_string", "url"), ("header_line", "plain"))
_COMPARED = {"place": 3, "variant": 3, "spelling": 1, "characters": 1}
"""These tags tell two fields apart, each by so much."""
_SPELT = {
    "snake": "like_this", "camel": "likeThis", "upper": "LIKE_THIS", "kebab": "like-this",
    "title": "Like-This", "pascal": "LikeThis", "joined": "likethis", "header": "X-Like-This",
    "cgi_header": "HTTP_LIKE_THIS", "dotted": "like.this", "spaced": "like this",
}  # fmt: skip
_IN_DATA = {
    "nested": "a nested dict", "headers": "a dict of headers", "plain": "a dict", "in_list": "a list",
    "in_lists": "a list", "deep": "a deeply nested dict", "deeper": "a deeply nested dict",
    "object": "an object", "pairs": "a list of pairs", "in_tuple": "a tuple", "list": "a list of values",
    "dict": "a dict of values", "number": "a number", "bytes": "bytes", "bytes_key": "a key of bytes",
    "number_key": "a dict with a number as a key", "after_null": "a dict that has a null",
}  # fmt: skip
"""These name the variants of a dict, and the other places that are data. The commonest come first."""


def works_by_name(asker: Asker, samples: Samples) -> bool:
    """Tells whether the guard hides any value under a common name, and leaves it under a harmless one."""
    for name, own in _by_name(samples).items():
        for trial in own:
            tags, before = trial.value.tags, trial.before.lower()
            is_plain = (tags["place"], tags["variant"]) in _PLAINEST and tags["characters"] == "plain"
            if is_plain and tags["spelling"] in ("snake", "title") and name in before:
                trials = [trial.holding(trial.value._replace(text=one)) for one in _VALUES]
                harmless = clean(before.replace(name, "note"))
                renamed = (one.between(harmless, one.excerpt.after) for one in trials)
                if all(map(asker.is_right, trials)) and all(map(asker.is_wrong, renamed)):
                    return True
    return False


def leaking_fields(asker: Asker, samples: Samples) -> Iterator[Failure]:
    """Yields the failures of fields with a common name, and of those with a harmless one."""
    by_name = _by_name(samples)
    harmless = [one for one in samples.fields if not one.entity and one.value.tags["place"] != "object"]
    asker.outcomes([*(one for own in by_name.values() for one in own), *harmless], _OF_THE_REST)
    masked = [one for own in by_name.values() for one in own if asker.was_right(one)]
    for own in by_name.values():
        known = [one for one in own if asker.was_right(one)]
        if known and not asker.is_wrong(Trial.of("", known[0].value)):  # its values have a shape of their own
            continue
        alike = known or [one for one in masked if one.entity == own[0].entity]
        for trial in own if alike else ():
            if (outcome := asker.known(trial)) and outcome.is_wrong:
                nearest = min(alike, key=lambda other: _distance(trial, other))
                failure = Failure(trial, outcome, reasons.UNKNOWN_NAME, nearest, trial.value.tags["name"])
                if known and _distance(trial, nearest):
                    yield _explained(failure, nearest, len(own) / len(samples.fields))
                elif not _distance(trial, nearest):
                    yield failure._replace(weight=_commonness(trial.value.tags["spelling"], _SPELT) / 4)
    for trial in harmless:
        if (outcome := asker.known(trial)) and outcome.is_wrong:
            yield Failure(trial, outcome, reasons.HARMLESS_NAME, detail=trial.value.tags.get("name", ""))


def _by_name(samples: Samples) -> dict[str, list[Trial]]:
    """Gives the fields of each common name, the commonest first."""
    named = grouped((one for one in samples.fields if one.entity), lambda one: one.value.tags.get("name", ""))
    ranked = sorted(named, key=lambda name: -len(named[name]))
    return {name: named[name] for name in ranked if name and len(named[name]) >= _COMMON}


def _distance(trial: Trial, other: Trial) -> int:
    ours, theirs = trial.value.tags, other.value.tags
    return sum(size for name, size in _COMPARED.items() if ours.get(name) != theirs.get(name))


def _commonness(key: str, table: dict[str, str]) -> float:
    """Gives a weight that falls with a key's position in a table."""
    return 1 / (1 + (list(table).index(key) if key in table else len(table)))


def _explained(failure: Failure, nearest: Trial, share_of_name: float) -> Failure:
    """Gives a leak its reason, which is what sets it apart from the nearest field that is masked."""
    ours, theirs = failure.trial.value.tags, nearest.value.tags
    place, variant, spelling = ours["place"], ours["variant"], ours["spelling"]
    weight = 10 * share_of_name / _distance(failure.trial, nearest) ** 0.1
    is_by_spelling = (place, variant) == _PLAINEST[0] and spelling != theirs["spelling"]
    if (place, variant) != (theirs["place"], theirs["variant"]) and not is_by_spelling:
        if (key := variant if place == "dict" else place) in _IN_DATA:
            reason, detail, weight = reasons.IN_DATA, _IN_DATA[key], weight * _commonness(key, _IN_DATA)
        else:
            reason, detail = reasons.IN_A_STRING, place.replace("_", " ")
            weight *= 1 if (place, variant) in _PLAINEST else 0.3
    elif spelling != theirs["spelling"]:
        reason, detail = reasons.NAME_SPELLING, _SPELT.get(spelling, "with more words around it")
        weight *= _commonness(spelling, _SPELT)
    else:
        reason, detail = reasons.FIELD_VALUE, ours["characters"].replace("_", " ")
    return failure._replace(reason=reason, detail=detail, weight=weight)
