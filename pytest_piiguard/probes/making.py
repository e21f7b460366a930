"""Runs the whole search for a detector's probes, and divides the budget of calls among its steps.

`make_probes` is the entry point. It searches from the patterns first, then from seeds if the detector is to
be treated as a black box, and at last puts together what both have found.

Without a budget, each of Presidio's recognizers is a *part* that is searched by itself, from a fresh start.
So other processes can take parts, and the probes are the same whichever process takes which. A fresh
start would forget which texts to avoid, so from the first part with a hang on, the rest are searched as one.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ..detectors.timeouts import Alarm
from ..errors import DetectorError
from ..model import Range
from .asking import PATIENCE, Detect, GuardedDetector, Progress, Stop, for_replay, letters_in, probe_of
from .covering import Found, PatternSearch
from .exploring import Explorer
from .loaded.references import Reference, count
from .neighbours import VERY_MANY, far_in, in_turn
from .patterns import Pattern, PatternKey, Patterns, Recognizer
from .results import Probe, SearchResult, Trouble
from .seeds import phone_numbers
from .surroundings import AFTER, BEFORE, framed

DEFAULT_BUDGET = 5_000
"""A black box gets this many calls, unless the caller sets a budget."""

_CALLS_FOR_ALL_PATTERNS = 150_000
_LEAST_CALLS_FOR_A_PATTERN = 5_000
_LEAST_SHARE_FOR_SEVERAL_VALUES = 25
_MOST_TELEPHONE_NUMBERS = 120

Report = Callable[[Progress], None]


class Part(NamedTuple):
    """Names some patterns that are searched together."""

    patterns: Sequence[PatternKey]
    others: int
    """So many more patterns and recognizers have a claim on the calls."""

    def among(self, patterns: Patterns) -> list[Pattern]:
        """Finds its patterns among all that a process has found in the detector."""
        own = [one for one in patterns.readable if one.key in self.patterns]
        if [one.key for one in own] != list(self.patterns):
            raise DetectorError("the workers do not all run the same detector: their patterns differ")
        return own


class SearchedPart(NamedTuple):
    """Holds what `search_part` has found, and what became of its calls."""

    found: list[Found | None]
    """This has an entry for each pattern of the part, which is None if nothing of it is masked."""
    troubles: list[Trouble]
    calls: int


Share = Callable[[Callable[[Part], SearchedPart | None], Sequence[Part]], Iterable[SearchedPart | None]]
"""This works like `map`, and may give any part but the first to another process."""


def make_probes(
    detect: Detect,
    patterns: Patterns,
    *,
    black_box: bool = False,
    budget: int | None = None,
    progress: Report = lambda _: None,
    patience: float = PATIENCE,
    share: Share = map,
) -> SearchResult:
    """Searches for texts that show all that the detector masks. The same detector gives the same probes.

    The search sends at most `budget` texts, one in each call. Without one, a black box gets `DEFAULT_BUDGET`
    beyond what the patterns need. After that, each reference is replayed once, as it will be in every run. A
    text that takes over `patience` seconds counts as a hang.

        result = make_probes(detect, find_patterns(detector, detect))
    """
    result = SearchResult(unparsed=list(patterns.unparsed))
    found: dict[Pattern, Found] = {}
    with Alarm() as alarm:
        detector = GuardedDetector(detect, alarm, budget, patience, patterns.stand_ins)
        try:
            detector.start()
            last_call = None if budget is None else budget // 2 if black_box else budget
            parts = _parts_of(patterns) if budget is None else []
            if len(parts) > 1:
                search = partial(share, partial(search_part, detect, patterns, patience=patience))
                _from_parts(detector, patterns, parts, search, found, progress)
            else:
                _from_patterns(detector, patterns, None, found, progress, last_call)
            for done, recognizer in enumerate(patterns.others):
                calls = _fair_share(detector, last_call, len(patterns.others) - done)
                _from_telephone_numbers(detector, recognizer, result, min(calls, _MOST_TELEPHONE_NUMBERS))
            if black_box:
                _from_seeds(detector, patterns, result, progress)
        except Stop as stop:
            result.stopped = str(stop)
        _gather(found, patterns, result, for_replay(detect, alarm))
    result.troubles, result.calls = detector.troubles, detector.calls
    return result


def _parts_of(patterns: Patterns) -> list[Part]:
    """Makes a part of each recognizer, with the longest patterns first, so that no long search starts last.

    The first part has all that is no recognizer's. It also has the recognizers with loaded text, since
    stand-ins mean nothing in another process.
    """
    private = {one.regex.recognizer for one in patterns.readable if not one.is_public(patterns.stand_ins)}
    groups: dict[Recognizer | None, list[Pattern]] = {None: []}
    for pattern in patterns.readable:
        recognizer = pattern.regex.recognizer
        groups.setdefault(None if recognizer in private else recognizer, []).append(pattern)
    first, *rest = groups.values()
    rest.sort(key=lambda group: -sum(len(one.shown) for one in group))
    total = len(patterns.readable) + len(patterns.others)
    return [Part([one.key for one in group], total - len(group)) for group in (first, *rest)]


def search_part(
    detect: Detect, patterns: Patterns, part: Part, patience: float = PATIENCE
) -> SearchedPart | None:
    """Searches for the probes of one part, or gives None if the detector hangs.

    No earlier search in this process has any bearing on it.
    """
    found: dict[Pattern, Found] = {}
    with Alarm() as alarm:
        detector = GuardedDetector(detect, alarm, None, patience, patterns.stand_ins, most_hangs=1)
        try:
            detector.start()
            _from_patterns(detector, patterns, part, found, lambda _: None, None)
        except Stop:
            return None
    in_order = [found.get(one) for one in part.among(patterns)]
    return SearchedPart(in_order, detector.troubles, detector.calls)


def _from_parts(
    detector: GuardedDetector,
    patterns: Patterns,
    parts: Sequence[Part],
    search: Callable[[Sequence[Part]], Iterable[SearchedPart | None]],
    found: dict[Pattern, Found],
    progress: Report,
) -> None:
    """Has the parts searched, adds what they find to `found`, and makes the probes that take several."""
    done: set[PatternKey] = set()
    for part, searched in zip(parts, search(parts), strict=True):
        if searched is None:
            break
        pairs = zip(part.among(patterns), searched.found, strict=True)
        found |= {pattern: one for pattern, one in pairs if one}
        done.update(part.patterns)
        progress(Progress(len(done), len(patterns.readable), "patterns"))
        detector.troubles += searched.troubles
        detector.calls += searched.calls
    if rest := [one.key for one in patterns.readable if one.key not in done]:
        _from_patterns(detector, patterns, Part(rest, len(patterns.others)), found, progress, None)
    _across_patterns(detector, {one: found[one] for one in patterns.readable if one in found})


def _fair_share(detector: GuardedDetector, last_call: int | None, claims: int) -> int:
    """Divides the calls that are left until `last_call` among so many patterns."""
    if last_call is None:
        return max((_CALLS_FOR_ALL_PATTERNS - detector.calls) // claims, _LEAST_CALLS_FOR_A_PATTERN)
    return (last_call - detector.calls) // claims


def _from_patterns(
    detector: GuardedDetector,
    patterns: Patterns,
    part: Part | None,
    found: dict[Pattern, Found],
    progress: Report,
    last_call: int | None,
) -> None:
    """Searches for the probes of a part's patterns, or of all, and adds them to `found` even if it stops.

    All patterns get their first examples before any is searched further, since those show which patterns
    overlap. Each then gets an equal share of the calls that are left until `last_call`.
    """
    share = partial(_fair_share, detector, last_call)
    own, others = (part.among(patterns), part.others) if part else (patterns.readable, len(patterns.others))
    searches: list[PatternSearch] = []
    try:
        for done, pattern in enumerate(own):
            progress(Progress(0, len(own), "patterns"))
            search = PatternSearch(pattern, detector)
            if search.begin(max(share(len(own) + others - done) // 2, 1)):
                searches.append(search)

        searched = [one for one in searches if one.pattern.is_searched]
        total = len(searched) + others
        if share(max(total, 1)) >= _LEAST_SHARE_FOR_SEVERAL_VALUES:
            by_pattern = {one.pattern: one for one in searched}
            for pattern in _one_for_each_code(by_pattern):
                by_pattern[pattern].try_several_values()
            if not part:
                _across_patterns(detector, {one.pattern: one.found for one in searched})
        for done, search in enumerate(searched):
            progress(Progress(done, total, "patterns"))
            calls, spent = share(total - done), detector.calls
            search.pursue_goals([one.pattern for one in searched if one.may_hide_loss_in(search)], calls)
            search.look_for_blind_spot()
            search.try_neighbours(patterns.constants, calls - (detector.calls - spent))
    finally:
        found |= {search.pattern: search.finish() for search in searches}


def _one_for_each_code(patterns: Iterable[Pattern]) -> list[Pattern]:
    """Picks the patterns whose probes test the code around them.

    The patterns of one of Presidio's recognizers share their code, so its first stands for them all.
    """
    by_code: dict[object, Pattern] = {}
    for pattern in patterns:
        if pattern.is_searched:
            by_code.setdefault(pattern.regex.recognizer or pattern, pattern)
    return list(by_code.values())


def _across_patterns(detector: GuardedDetector, found: Mapping[Pattern, Found]) -> None:
    """Adds the probes in which a value follows one of another pattern, and the detector's two longest."""
    chosen = _one_for_each_code(found)
    for number, pattern in enumerate(chosen if len(chosen) > 1 else ()):
        before, one = found[chosen[number - 1]], found[pattern]
        one.try_row([before.examples[0], one.examples[0]], detector, only_last=True)
    if chosen:
        one = found[
            min(chosen, key=lambda pattern: (pattern.has_holes, len(found[pattern].examples[0].text)))
        ]
        one.try_row(in_turn(one.examples, VERY_MANY), detector, only_last=True)
        one.try_row(far_in(one.examples[0]), detector)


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
    found: Mapping[Pattern, Found], patterns: Patterns, result: SearchResult, detector: GuardedDetector
) -> None:
    """Puts the probes of all patterns into `result`, and notes the patterns that got none.

    A probe with stand-ins is kept only as a reference, and only if some filling of it is masked.
    """
    probes: list[Probe] = []
    references: dict[str, Reference] = {}
    probed = set()
    for pattern, search in found.items():
        result.exclusions += dict.fromkeys(search.exclusions)
        result.blind_spots += [search.blind_spot] if search.blind_spot else []
        for probe in (*search.entries, *search.probes):
            text = patterns.stand_ins.with_holes(probe.text)
            if text == probe.text:
                probes.append(probe)
                probed.add(pattern)
                continue
            if text not in references or (probe in search.entries and not references[text].is_entry):
                reference = _reference_for(probe, text, pattern, is_entry=probe in search.entries)
                masked_texts = count(reference, patterns.filler, detector.ask).masked_texts
                references[text] = reference._replace(masked_texts=masked_texts if reference.masked else 0)
            if references[text].masked_texts:
                probed.add(pattern)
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
