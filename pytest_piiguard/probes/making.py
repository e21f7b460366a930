"""Makes a detector's probes, from its patterns and as a black box."""

from collections.abc import Callable
from contextlib import suppress

from .asking import PATIENCE, Asker, Detect, Hung, Progress, Stop, probe_of, telling
from .covering import Cover
from .exploring import Explorer
from .patterns import Pattern, Patterns, Recognizer
from .results import Findings, WordCount
from .seeds import phone_numbers
from .sheets import Line, Sheets
from .surroundings import AFTER, BEFORE, framed

DEFAULT_BUDGET = 5_000
"""Calls, for a black box."""

_MOST_CALLS_FOR_A_PATTERN = 25_000


def make_probes(
    detect: Detect,
    patterns: Patterns,
    *,
    black_box: bool = False,
    budget: int | None = None,
    progress: Callable[[Progress], None] = lambda _: None,
    patience: float = PATIENCE,
) -> Findings:
    """Searches for texts that show all that the detector masks. The same detector gives the same probes.

    The detector gets at most `budget` texts, one in each call. Without one, a black box gets `DEFAULT_BUDGET`
    beyond what the patterns need. A text that takes over `patience` seconds counts as a hang.
    """
    findings = Findings(unparsed=list(patterns.unparsed))
    asker = Asker(detect, budget, patience)
    try:
        asker.start()
        _from_patterns(asker, patterns, findings, progress, share=0.5 if black_box else 1)
        findings.word_counts = _count_words(asker, patterns)
        if black_box:
            _from_seeds(asker, findings, progress)
    except Stop as stop:
        findings.stopped = str(stop)
    findings.probes = list({probe.text: probe for probe in findings.probes}.values())
    findings.troubles, findings.calls = asker.troubles, asker.calls
    return findings


def count_words(detect: Detect, patterns: Patterns) -> list[WordCount]:
    """How many entries of each deny list and list of words the detector masks. It draws nothing."""
    return _count_words(Asker(detect), patterns)


def _from_patterns(
    asker: Asker, patterns: Patterns, findings: Findings, progress: Callable[[Progress], None], share: float
) -> None:
    for done, pattern in enumerate(patterns.readable):
        progress(Progress(done, len(patterns.readable), "patterns"))
        calls = _MOST_CALLS_FOR_A_PATTERN
        if asker.budget is not None:
            calls = (int(asker.budget * share) - asker.calls) // (len(patterns.readable) - done)
        asker.origin = pattern.regex.name
        cover = Cover(pattern, _rivals(pattern, patterns), asker, calls)
        try:
            cover.search()
            if spot := cover.blind_spot():
                findings.blind_spots.append(spot)
        except Hung:
            pass
        finally:
            findings.probes += cover.probes
        if not cover.probes:
            findings.unmasked.append(pattern.regex.name)
    for recognizer in patterns.others:
        with suppress(Hung):
            _from_telephone_numbers(asker, recognizer, findings)


def _rivals(pattern: Pattern, patterns: Patterns) -> list[Pattern]:
    return [one for one in patterns.readable if one.regex.recognizer is pattern.regex.recognizer]


def _from_telephone_numbers(asker: Asker, recognizer: Recognizer, findings: Findings) -> None:
    asker.origin = recognizer.name
    numbers = [number for number in phone_numbers() if asker.guarded(recognizer.find, number)]
    for turn, number in enumerate(numbers[:: max(len(numbers) // 150, 1)]):
        text, _ = framed("phone", BEFORE[turn % len(BEFORE)], number, AFTER[turn % len(AFTER)])
        for one in (text, f"phone {number}"):
            if asker.guarded(recognizer.find, one) and telling(one, asker.ask(one)):
                findings.probes.append(probe_of(one, asker.ask(one), recognizer.name))
                break


def _from_seeds(asker: Asker, findings: Findings, progress: Callable[[Progress], None]) -> None:
    if asker.budget is None:
        asker.budget = DEFAULT_BUDGET + (asker.calls if findings.probes else 0)
    budget = asker.budget
    explorer = Explorer(asker, budget - asker.calls, lambda: progress(Progress(asker.calls, budget, "calls")))
    try:
        explorer.search()
    finally:
        findings.probes += explorer.probes
        findings.blind_spots += explorer.blind_spots


def _count_words(asker: Asker, patterns: Patterns) -> list[WordCount]:
    counts = []
    for words in patterns.word_lists:
        asker.origin, known = words.name, len(asker.troubles)
        sheets = Sheets(asker)
        try:
            answers = sheets.answers([Line(entry, *words.context[:1]) for entry in words.entries])
        except Hung:
            continue
        finally:  # the text holds private words
            asker.troubles[known:] = [one._replace(text="its entries") for one in asker.troubles[known:]]
        masked = sum(1 for answer in answers if answer.label or answer.parts)
        if masked:
            counts.append(WordCount(words.name, masked, len(words.entries)))
    return counts
