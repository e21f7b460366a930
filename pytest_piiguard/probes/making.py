"""Makes a detector's probes, from its patterns and as a black box."""

from collections.abc import Callable

from .alarm import Alarm
from .asking import PATIENCE, Asker, Detect, Progress, Stop, probe_of, telling
from .covering import Cover
from .exploring import Explorer
from .patterns import Patterns, Recognizer
from .results import Findings, Trouble, WordCount
from .seeds import phone_numbers
from .sheets import Line, Sheets
from .surroundings import AFTER, BEFORE, framed

DEFAULT_BUDGET = 5_000
"""Calls, for a black box."""

_CALLS_FOR_ALL_PATTERNS = 150_000
_LEAST_CALLS_FOR_A_PATTERN = 5_000
_MOST_TELEPHONE_NUMBERS = 120
_PATIENCE_OF_A_GATE = 3_600  # a gate decides nothing by the clock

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
    with Alarm() as alarm:
        asker = Asker(detect, alarm, budget, patience)
        try:
            asker.start()
            findings.word_counts = _count_words(asker, patterns)
            last_call = None if budget is None else budget // 2 if black_box else budget
            _from_patterns(asker, patterns, findings, progress, last_call)
            if black_box:
                _from_seeds(asker, findings, progress)
        except Stop as stop:
            findings.stopped = str(stop)
    findings.probes = list({probe.text: probe for probe in findings.probes}.values())
    findings.troubles, findings.calls = asker.troubles, asker.calls
    _leave_out_entries(findings, patterns)
    return findings


def count_words(detect: Detect, patterns: Patterns) -> list[WordCount]:
    """How many entries of each deny list and list of words the detector masks. It draws nothing."""
    with Alarm() as alarm:
        return _count_words(Asker(detect, alarm, None, _PATIENCE_OF_A_GATE), patterns)


def _from_patterns(
    asker: Asker, patterns: Patterns, findings: Findings, progress: Report, last_call: int | None
) -> None:
    def share(parts_left: int) -> int:
        if last_call is None:
            return max((_CALLS_FOR_ALL_PATTERNS - asker.calls) // parts_left, _LEAST_CALLS_FOR_A_PATTERN)
        return (last_call - asker.calls) // parts_left

    covers = []
    for done, pattern in enumerate(patterns.readable):
        progress(Progress(0, len(patterns.readable), "patterns"))
        cover = Cover(pattern, asker)
        if cover.begin(max(share(len(patterns.readable) - done) // 2, 1)):
            covers.append(cover)
        else:
            findings.unmasked.append(pattern.regex.name)

    total = len(covers) + len(patterns.others)
    for done, cover in enumerate(covers):
        progress(Progress(done, total, "patterns"))
        try:
            cover.search([one.pattern for one in covers if one.is_rival_of(cover)], share(total - done))
            if spot := cover.blind_spot():
                findings.blind_spots.append(spot)
        finally:
            findings.probes += cover.probes
    for done, recognizer in enumerate(patterns.others, len(covers)):
        progress(Progress(done, total, "patterns"))
        most = min(share(total - done), _MOST_TELEPHONE_NUMBERS)
        _from_telephone_numbers(asker, recognizer, findings, most)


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


def _from_seeds(asker: Asker, findings: Findings, progress: Report) -> None:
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
        try:
            answers = Sheets(asker).answers([Line(entry, *words.context[:1]) for entry in words.entries])
        finally:  # the text holds private words, and the message may quote it
            asker.troubles[known:] = [
                Trouble("an entry", one.kind, one.origin) for one in asker.troubles[known:]
            ]
        masked = sum(1 for answer in answers if answer.label or answer.parts)
        if masked:
            counts.append(WordCount(words.name, masked, len(words.entries)))
    return counts


def _leave_out_entries(findings: Findings, patterns: Patterns) -> None:
    """A seed can be on a deny list by chance, and a probe would then tell that it is."""
    entries: set[str] = set()
    for words in patterns.word_lists:
        entries.update(entry.casefold() for entry in words.entries)
    public = []
    for probe in findings.probes:
        if entries.isdisjoint(probe.text[start:end].casefold() for start, end in probe.masked):
            public.append(probe)
    findings.probes = public
    findings.blind_spots = [one for one in findings.blind_spots if one.value.casefold() not in entries]
