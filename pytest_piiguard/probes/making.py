"""Makes a detector's probes, from its patterns and as a black box."""

from collections.abc import Callable, Sequence

from ..model import Range
from .alarm import Alarm
from .asking import PATIENCE, Asker, Detect, Progress, Stop, patient_asker, probe_of, telling
from .covering import Cover
from .exploring import Explorer
from .loaded.references import Reference, count
from .patterns import Pattern, Patterns, Recognizer
from .results import Findings, Probe
from .seeds import phone_numbers
from .several import VERY_MANY, far_in, in_turn
from .surroundings import AFTER, BEFORE, framed

DEFAULT_BUDGET = 5_000
"""Calls, for a black box."""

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
) -> Findings:
    """Searches for texts that show all that the detector masks. The same detector gives the same probes.

    The detector gets at most `budget` texts, one in each call. Without one, a black box gets `DEFAULT_BUDGET`
    beyond what the patterns need. A text that takes over `patience` seconds counts as a hang.

        findings = make_probes(detect, find_patterns(detector, detect))
    """
    findings = Findings(unparsed=list(patterns.unparsed))
    covers: list[Cover] = []
    with Alarm() as alarm:
        asker = Asker(detect, alarm, budget, patience, patterns.stand_ins)
        try:
            asker.start()
            last_call = None if budget is None else budget // 2 if black_box else budget
            _from_patterns(asker, patterns, covers, findings, progress, last_call)
            if black_box:
                _from_seeds(asker, patterns, findings, progress)
        except Stop as stop:
            findings.stopped = str(stop)
        _gather(covers, patterns, findings, patient_asker(detect, alarm))
    findings.troubles, findings.calls = asker.troubles, asker.calls
    return findings


def _from_patterns(
    asker: Asker,
    patterns: Patterns,
    covers: list[Cover],
    findings: Findings,
    progress: Report,
    last_call: int | None,
) -> None:
    """Adds to `covers` as it goes, so that what it has found stands if the search stops."""

    def share(parts_left: int) -> int:
        if last_call is None:
            return max((_CALLS_FOR_ALL_PATTERNS - asker.calls) // parts_left, _LEAST_CALLS_FOR_A_PATTERN)
        return (last_call - asker.calls) // parts_left

    for done, pattern in enumerate(patterns.readable):
        progress(Progress(0, len(patterns.readable), "patterns"))
        cover = Cover(pattern, asker)
        if cover.begin(max(share(len(patterns.readable) - done) // 2, 1)):
            covers.append(cover)

    searched = [one for one in covers if one.pattern.is_searched]
    total = len(searched) + len(patterns.others)
    if share(max(total, 1)) >= _LEAST_SHARE_FOR_SEVERAL_VALUES:
        _with_several_values(searched)
    for done, cover in enumerate(searched):
        progress(Progress(done, total, "patterns"))
        calls, spent = share(total - done), asker.calls
        cover.search([one.pattern for one in searched if one.is_rival_of(cover)], calls)
        if spot := cover.blind_spot():
            findings.blind_spots.append(spot)
        cover.try_neighbours(patterns.constants, calls - (asker.calls - spent))
    for done, recognizer in enumerate(patterns.others, len(searched)):
        progress(Progress(done, total, "patterns"))
        most = min(share(total - done), _MOST_TELEPHONE_NUMBERS)
        _from_telephone_numbers(asker, recognizer, findings, most)


def _with_several_values(covers: Sequence[Cover]) -> None:
    """The patterns of one of Presidio's recognizers share their code, so its first stands for them all."""
    by_code: dict[object, Cover] = {}
    for cover in covers:
        by_code.setdefault(cover.pattern.regex.recognizer or cover, cover)
    chosen = list(by_code.values())
    for number, cover in enumerate(chosen):
        cover.try_several_values()
        if len(chosen) > 1:
            cover.try_row([chosen[number - 1].examples[0], cover.examples[0]], only_last=True)
    if chosen:
        cover = min(chosen, key=lambda one: (one.pattern.has_holes, len(one.examples[0].text)))
        cover.try_row(in_turn(cover.examples, VERY_MANY), only_last=True)
        cover.try_row(far_in(cover.examples[0]))


def _gather(covers: Sequence[Cover], patterns: Patterns, findings: Findings, asker: Asker) -> None:
    """Takes the probes of all patterns together. One with stand-ins is kept only as a reference."""
    probes: list[Probe] = []
    references: dict[str, Reference] = {}
    probed = set()
    for cover in covers:
        findings.exclusions += dict.fromkeys(cover.exclusions)
        for probe in (*cover.entries, *cover.probes):
            text = patterns.stand_ins.with_holes(probe.text)
            if text == probe.text:
                probes.append(probe)
                probed.add(cover.pattern)
                continue
            if text not in references or (probe in cover.entries and not references[text].is_entry):
                reference = _reference_for(probe, text, cover.pattern, is_entry=probe in cover.entries)
                masked_texts = count(reference, patterns.filler, asker.ask).masked_texts
                references[text] = reference._replace(masked_texts=masked_texts if reference.masked else 0)
            if references[text].masked_texts:
                probed.add(cover.pattern)
    findings.probes = list({probe.text: probe for probe in (*probes, *findings.probes)}.values())
    findings.references = [one for one in references.values() if one.masked_texts]
    findings.unprobed = [(one.regex.name, one.title) for one in patterns.readable if one not in probed]


def _reference_for(probe: Probe, text: str, pattern: Pattern, is_entry: bool) -> Reference:
    """It pins only what is masked of its values, since the rest may be masked for one word's sake alone."""
    masked: list[Range] = []
    for start, end in probe.values:
        if start >= probe.start:
            parts = [(max(start, low), min(end, high)) for low, high in probe.masked]
            masked += [(low, high) for low, high in parts if low < high]
    return Reference(text, tuple(masked), probe.values, probe.origin, pattern.shown, is_entry)


def _from_telephone_numbers(asker: Asker, recognizer: Recognizer, findings: Findings, most: int) -> None:
    asker.origin, find = recognizer.name, recognizer.find
    if find is None or most < 1:
        return
    numbers = [number for number in phone_numbers() if asker.guarded(find, number)]
    for turn, number in enumerate(numbers[:: len(numbers) // most + 1]):
        text, _ = framed("phone", BEFORE[turn % len(BEFORE)], number, AFTER[turn % len(AFTER)])
        if not asker.guarded(find, text):
            text = f"phone {number}"
        if telling(text, asker.ask(text)):
            findings.probes.append(probe_of(text, asker.ask(text), recognizer.name))


def _from_seeds(asker: Asker, patterns: Patterns, findings: Findings, progress: Report) -> None:
    if asker.budget is None:
        asker.budget = DEFAULT_BUDGET + (asker.calls if patterns.readable else 0)
    budget = asker.budget
    explorer = Explorer(asker, budget - asker.calls, lambda: progress(Progress(asker.calls, budget, "calls")))
    try:
        explorer.search()
    finally:
        # A seed can be on a deny list by chance, and a probe would then tell that it is.
        for probe in explorer.probes:
            if not any(patterns.shows_loaded(probe.text[start:end]) for start, end in probe.masked):
                findings.probes.append(probe)
        findings.blind_spots += [one for one in explorer.blind_spots if not patterns.shows_loaded(one.value)]
