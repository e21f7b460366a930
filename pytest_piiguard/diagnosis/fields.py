"""Tries the corpus `fields` on a guard that hides a value because of the name of its field."""

from collections.abc import Iterator, Sequence

from ..carriers.literals import payload_of
from . import reasons
from .reasons import Failure
from .samples import Samples, grouped
from .trials import Asker, Trial, clean

_OF_THE_REST = 0.6
_COMMON = 20
"""The commonest names have at least this many texts. No guard is meant to know all the others."""
_VALUES = ("tovaki47", "rigeba86", "sulomi53")
_PLAINEST = (("dict", "plain"), ("setting", "equals"), ("query_string", "url"), ("header_line", "plain"))
_COMPARED = ("place", "variant", "spelling", "characters", "value", "depth")
_SPELT = {
    "camel": "likeThis", "pascal": "LikeThis", "upper": "LIKE_THIS", "kebab": "like-this",
    "title": "Like-This", "joined": "likethis", "dotted": "like.this", "spaced": "like this",
    "snake": "like_this",
}  # fmt: skip


def works_by_name(asker: Asker, samples: Samples) -> bool:
    """Tells whether the guard hides any value under a common name, and leaves it under a harmless one."""
    for name, own in _by_name(samples.fields).items():
        for trial in own if len(own) >= _COMMON else ():
            tags, before = trial.value.tags, trial.before.lower()
            is_plain = (tags["place"], tags["variant"]) in _PLAINEST and tags["characters"] == "plain"
            if is_plain and tags["spelling"] in ("snake", "title") and name in before:
                trials = [trial.holding(trial.value._replace(text=one)) for one in _VALUES]
                renamed = (
                    one.between(clean(before.replace(name, "note")), one.excerpt.after) for one in trials
                )
                if all(map(asker.is_right, trials)) and all(map(asker.is_wrong, renamed)):
                    return True
    return False


def leaking_fields(asker: Asker, samples: Samples) -> Iterator[Failure]:
    """Yields the failures of fields whose name is common or known to the guard, and of harmless names."""
    by_name = _by_name(samples.fields)
    harmless = [one for one in samples.fields if not one.entity]
    common = [one for own in by_name.values() if len(own) >= _COMMON for one in own]
    asker.outcomes([*harmless, *common, *samples.fields], _OF_THE_REST, is_a_sample=True)
    masked = [one for one in samples.fields if one.entity and asker.was_right(one)]
    for name, own in by_name.items():
        known = [one for one in masked if one.value.tags.get("name") == name]
        if known and not asker.is_wrong(Trial.of("", known[0].value)):  # its values have a shape of their own
            continue
        for trial in own if len(own) >= _COMMON or known else ():
            if (outcome := asker.known(trial)) and outcome.is_wrong and masked:
                nearest = min(known or masked, key=lambda other: _distance(trial, other))
                failure = Failure(trial, outcome, reasons.UNKNOWN_NAME, nearest, name)
                is_plain = _distance(trial, nearest) == 0
                if known and not is_plain:
                    yield _explained(failure, nearest, 1 / len(own))
                elif is_plain and len(own) >= _COMMON:
                    yield failure._replace(weight=1 / len(own))
    for trial in harmless:
        if (outcome := asker.known(trial)) and outcome.is_wrong:
            yield Failure(
                trial, outcome, reasons.HARMLESS_NAME, detail=trial.value.tags.get("name", ""), weight=0.1
            )


def _by_name(fields: Sequence[Trial]) -> dict[str, list[Trial]]:
    named = grouped((one for one in fields if one.entity), lambda one: one.value.tags.get("name", ""))
    return {name: own for name, own in named.items() if name}


def _distance(trial: Trial, other: Trial) -> int:
    """Counts the tags in which two fields differ. The place counts most."""
    ours, theirs = trial.value.tags, other.value.tags
    return sum(
        (ours.get(name) != theirs.get(name)) * (3 if name in ("place", "variant") else 1)
        for name in _COMPARED
    )


def _explained(failure: Failure, nearest: Trial, weight: float) -> Failure:
    """Gives a leak its reason, which is what sets it apart from the nearest field that is masked."""
    trial = failure.trial
    ours, theirs = trial.value.tags, nearest.value.tags
    words = {name: ours.get(name, "").replace("_", " ") for name in _COMPARED}
    if (ours["place"], ours["variant"]) != (theirs["place"], theirs["variant"]):
        is_data = payload_of(trial.document("", "en")) is not None and ours["place"] in (
            "dict",
            "object",
            "pairs",
            "headers",
        )
        reason = reasons.IN_DATA if is_data else reasons.IN_A_STRING
        detail = (
            f"{words['place']} ({words['variant']})"
            if ours["place"] in (theirs["place"], "dict")
            else words["place"]
        )
    elif ours.get("spelling") != theirs.get("spelling"):
        reason, detail = (
            reasons.NAME_SPELLING,
            _SPELT.get(ours["spelling"]) or f"as a {words['spelling']} name",
        )
    else:
        reason, detail = reasons.FIELD_VALUE, words["characters"]
    return failure._replace(reason=reason, detail=detail, weight=weight)
