"""Runs the whole search for a detector's probes, and divides the budget of calls among its steps.

`make_probes` is the entry point. It searches from the patterns first, then from seeds if the detector is to
be treated as a black box, and at last puts together what both have found.
"""

from collections.abc import Callable, Sequence

from ..detectors.timeouts import Alarm
from ..model import Range
from .asking import PATIENCE, Detect, GuardedDetector, Progress, Stop, for_replay, letters_in, probe_of
from .covering import PatternSearch
from .exploring import Explorer
from .loaded.references import Reference, count
from .neighbours import VERY_MANY, far_in, in_turn
from .patterns import Pattern, Patterns, Recognizer
from .results import Probe, SearchResult
from .seeds import phone_numbers
from .surroundings import AFTER, BEFORE, framed

DEFAULT_BUDGET = 5_000
"""A black box gets this many calls, unless the caller sets a budget."""

_CALLS_FOR_ALL_PATTERNS = 150_000
_LEAST_CALLS_FOR_A_PATTERN = 5_000
_LEAST_SHARE_FOR_SEVERAL_VALUES = 25
_MOST_TELEPHONE_NUMBERS = 120

Report = Callable[[Progress], None]


def make_probes(
    detect: Detect,
    patterns: Patterns,
    *,
    black_box: bool = False,
    budget: int | None = None,
    progress: Report = lambda _: None,
    patience: float = PATIENCE,
) -> SearchResult:
    """Searches for texts that show all that the detector masks. The same detector gives the same probes.

    The search sends at most `budget` texts, one in each call. Without one, a black box gets `DEFAULT_BUDGET`
    beyond what the patterns need. After that, each reference is replayed once, as it will be in every run. A
    text that takes over `patience` seconds counts as a hang.

        result = make_probes(detect, find_patterns(detector, detect))
    """
    result = SearchResult(unparsed=list(patterns.unparsed))
    searches: list[PatternSearch] = []
    with Alarm() as alarm:
        detector = GuardedDetector(detect, alarm, budget, patience, patterns.stand_ins)
        try:
            detector.start()
            last_call = None if budget is None else budget // 2 if black_box else budget
            _from_patterns(detector, patterns, searches, result, progress, last_call)
            if black_box:
                _from_seeds(detector, patterns, result, progress)
        except Stop as stop:
            result.stopped = str(stop)
        _gather(searches, patterns, result, for_replay(detect, alarm))
    result.troubles, result.calls = detector.troubles, detector.calls
    return result


def _from_patterns(
    detector: GuardedDetector,
    patterns: Patterns,
    searches: list[PatternSearch],
    result: SearchResult,
    progress: Report,
    last_call: int | None,
) -> None:
    """Searches for the probes of each pattern, and of each recognizer that has no patterns.

    All patterns get their first examples before any is searched further, since those show which patterns
    overlap. Each then gets an equal share of the calls that are left until `last_call`. The function adds to
    `searches` as it goes, so that what it has found stands if the search stops.
    """

    def share(parts_left: int) -> int:
        if last_call is None:
            return max((_CALLS_FOR_ALL_PATTERNS - detector.calls) // parts_left, _LEAST_CALLS_FOR_A_PATTERN)
        return (last_call - detector.calls) // parts_left

    for done, pattern in enumerate(patterns.readable):
        progress(Progress(0, len(patterns.readable), "patterns"))
        search = PatternSearch(pattern, detector)
        if search.begin(max(share(len(patterns.readable) - done) // 2, 1)):
            searches.append(search)

    searched = [one for one in searches if one.pattern.is_searched]
    total = len(searched) + len(patterns.others)
    if share(max(total, 1)) >= _LEAST_SHARE_FOR_SEVERAL_VALUES:
        _with_several_values(searched)
    for done, search in enumerate(searched):
        progress(Progress(done, total, "patterns"))
        calls, spent = share(total - done), detector.calls
        search.pursue_goals([one.pattern for one in searched if one.may_hide_loss_in(search)], calls)
        if spot := search.blind_spot():
            result.blind_spots.append(spot)
        search.try_neighbours(patterns.constants, calls - (detector.calls - spent))
    for done, recognizer in enumerate(patterns.others, len(searched)):
        progress(Progress(done, total, "patterns"))
        most = min(share(total - done), _MOST_TELEPHONE_NUMBERS)
        _from_telephone_numbers(detector, recognizer, result, most)


def _with_several_values(searches: Sequence[PatternSearch]) -> None:
    """Adds the probes that test the code around the patterns, most of which hold several values.

    The patterns of one of Presidio's recognizers share their code, so its first stands for them all. The two
    longest texts are made for only one pattern of the detector.
    """
    by_code: dict[object, PatternSearch] = {}
    for search in searches:
        by_code.setdefault(search.pattern.regex.recognizer or search, search)
    chosen = list(by_code.values())
    for number, search in enumerate(chosen):
        search.try_several_values()
        if len(chosen) > 1:
            search.try_row([chosen[number - 1].examples[0], search.examples[0]], only_last=True)
    if chosen:
        search = min(chosen, key=lambda one: (one.pattern.has_holes, len(one.examples[0].text)))
        search.try_row(in_turn(search.examples, VERY_MANY), only_last=True)
        search.try_row(far_in(search.examples[0]))


def _from_telephone_numbers(
    detector: GuardedDetector, recognizer: Recognizer, result: SearchResult, most: int
) -> None:
    """Adds probes for a recognizer without patterns, from at most `most` example numbers that it finds."""
    detector.origin, find = recognizer.name, recognizer.find
    if find is None or most < 1:
        return
    numbers = [number for number in phone_numbers() if detector.guarded(find, number)]
    for turn, number in enumerate(numbers[:: len(numbers) // most + 1]):
        text, _ = framed("phone", BEFORE[turn % len(BEFORE)], number, AFTER[turn % len(AFTER)])
        if not detector.guarded(find, text):
            text = f"phone {number}"
        if letters_in(text, detector.ask(text)):
            result.probes.append(probe_of(text, detector.ask(text), recognizer.name))


def _from_seeds(
    detector: GuardedDetector, patterns: Patterns, result: SearchResult, progress: Report
) -> None:
    """Searches the detector as a black box with the calls that are left, and adds what that finds."""
    if detector.budget is None:
        detector.budget = DEFAULT_BUDGET + (detector.calls if patterns.readable else 0)
    budget = detector.budget
    explorer = Explorer(
        detector, budget - detector.calls, lambda: progress(Progress(detector.calls, budget, "calls"))
    )
    try:
        explorer.search()
    finally:
        # A seed can be on a deny list by chance, and a probe would then tell that it is.
        for probe in explorer.probes:
            if not any(patterns.shows_loaded(probe.text[start:end]) for start, end in probe.masked):
                result.probes.append(probe)
        result.blind_spots += [one for one in explorer.blind_spots if not patterns.shows_loaded(one.value)]


def _gather(
    searches: Sequence[PatternSearch], patterns: Patterns, result: SearchResult, detector: GuardedDetector
) -> None:
    """Puts the probes of all patterns into `result`, and notes the patterns that got none.

    A probe with stand-ins is kept only as a reference, and only if some filling of it is masked.
    """
    probes: list[Probe] = []
    references: dict[str, Reference] = {}
    probed = set()
    for search in searches:
        result.exclusions += dict.fromkeys(search.exclusions)
        for probe in (*search.entries, *search.probes):
            text = patterns.stand_ins.with_holes(probe.text)
            if text == probe.text:
                probes.append(probe)
                probed.add(search.pattern)
                continue
            if text not in references or (probe in search.entries and not references[text].is_entry):
                reference = _reference_for(probe, text, search.pattern, is_entry=probe in search.entries)
                masked_texts = count(reference, patterns.filler, detector.ask).masked_texts
                references[text] = reference._replace(masked_texts=masked_texts if reference.masked else 0)
            if references[text].masked_texts:
                probed.add(search.pattern)
    result.probes = list({probe.text: probe for probe in (*probes, *result.probes)}.values())
    result.references = [one for one in references.values() if one.masked_texts]
    result.unprobed = [(one.regex.name, one.title) for one in patterns.readable if one not in probed]


def _reference_for(probe: Probe, text: str, pattern: Pattern, is_entry: bool) -> Reference:
    """Returns the reference for a probe with stand-ins, given the probe's text with holes.

    It pins only what is masked of the probe's values, since the rest may be masked for one word's sake alone.
    """
    masked: list[Range] = []
    for start, end in probe.values:
        if start >= probe.start:
            parts = [(max(start, low), min(end, high)) for low, high in probe.masked]
            masked += [(low, high) for low, high in parts if low < high]
    return Reference(text, tuple(masked), probe.values, probe.origin, pattern.shown, is_entry)
