"""Explains why a first recording is refused in which the detector masks no value at all.

Such a baseline would excuse every leak, and so pass for ever. As a rule the detector is sound, and has been
given the wrong shape, the wrong language, or only values that it is not meant for.
"""

from collections.abc import Iterator, Sequence

from ..model import FIELDS, language_code
from ..text.printing import listed
from .checks.false_alarms import FalseAlarmsItem
from .checks.valid_results import ValidResultsItem
from .items import Item
from .plan import Plan


def why_refused(plan: Plan, items: Sequence[Item], command: str) -> list[str]:
    """Gives the lines of the refusal, with the likeliest cause first. `command` runs the same gate."""
    first, *others = _causes(plan, items)
    return [
        "nothing was recorded: the detector masks none of the values, so this baseline would pass for ever",
        f"likely cause, {first}",
        *(f"or {cause}" for cause in others),
        f"to record it all the same: {command} --snapshot-update --piiguard-accept",
    ]


def _causes(plan: Plan, items: Sequence[Item]) -> Iterator[str]:
    """Yields what may be wrong, starting with the causes of which the run shows a sign."""
    results = [item for item in items if isinstance(item, ValidResultsItem)]
    masks_in_plainest = any(route.values for one in results if one.plainest for route in one.plainest.routes)
    takes = plan.carrier.name if plan.carrier else "text"
    carrier = f"the carrier: the guard was given {takes}; --piiguard-takes names another shape"
    if masks_in_plainest or 2 * sum(one.valid for one in results) < sum(one.documents for one in results):
        yield f"{carrier}. Its results are not valid, or it looks at none of the places that are tried"
        return
    if narrowings := list(_narrowings(plan, items)):
        yield f"the scope: {'; '.join(narrowings)}"
    languages = sorted({language_code(item.language) for item in items})
    language = f"the language: only {listed(languages)} ran; --piiguard-lang or `languages` chooses others"
    has_chosen_languages = bool(plan.flags.languages or plan.config.settings.languages)
    if has_chosen_languages and "en" not in languages:  # most guards are made for English
        yield language
    if any(isinstance(item, FalseAlarmsItem) and item.overmasked_chars for item in items):
        yield "the scope: it masks only text that no corpus here calls a value"
    yield carrier
    if has_chosen_languages and "en" in languages:
        yield language
    if FIELDS not in plan.corpora.chosen:
        yield f"the corpora: a scrubber that works by name needs `{FIELDS}`, which was not among them"
    else:
        yield "the corpora: it hides only values of your own; try it on records:PATH or unlabelled:PATH"


def _narrowings(plan: Plan, items: Sequence[Item]) -> Iterator[str]:
    """Names the choices of the user's that have kept values from the detector."""
    if entities := plan.config.settings.entities:
        yield f"`entities` leaves only {listed(entities)}"
    if len(items) < len(plan.items):
        yield f"this run selected {len(items)} of {len(plan.items)} items"
