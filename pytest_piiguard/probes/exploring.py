"""The search for probes where no pattern can be read: seeds, then small changes to what was masked."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, zip_longest
from random import Random

from .asking import Asker, probe_of, telling
from .families import Family, Job, layout_of
from .results import BlindSpot, Probe
from .seeds import CONTEXT_WORDS, common_values, corpus_contexts, random_values, seeds
from .sheets import Answer, Line, Sheets, sheets_of, text_of
from .surroundings import CALLS_FOR_BLIND_SPOTS, USUAL_AFTER, USUAL_BEFORE, blind_spot
from .varying import Variation

SEED = "a seed"
"""The origin of what is found before any label is known."""

# The share of the budget that may be spent by the end of each step. The rest confirms the probes.
_FOR_SEEDS = 0.2
_FOR_MORE_SEEDS = 0.34
_FOR_CHANGES = 0.68
_FOR_BLIND_SPOTS = 0.77

_RANDOM_SEEDS = 9_000
_FIRST_SEEDS = 400
_LINES_AT_ONCE = 200
_MOST_LINES_IN_A_PROBE = 8
_MOST_CHARACTERS = 300_000
_SHORTEST_PART = 4
_LONGEST_VALUE = 120


class Explorer:
    """Spends at most `calls`, and calls `report` as it goes."""

    def __init__(self, asker: Asker, calls: int, report: Callable[[], None]) -> None:
        self.probes: list[Probe] = []
        self.blind_spots: list[BlindSpot] = []
        self._asker, self._sheets, self._report = asker, Sheets(asker), report
        self._first_call, self._calls = asker.calls, calls
        self._share = _FOR_SEEDS
        self._families: dict[str, Family] = {}

    def search(self) -> None:
        self._sow()
        self._share = _FOR_CHANGES
        while self._calls_left() > 0 and (busy := [one for one in self._families.values() if one.jobs]):
            family = min(busy, key=lambda one: one.calls)  # they take turns, so that none uses up the budget
            calls = self._asker.calls
            self._work(family, heapq.heappop(family.jobs))
            family.calls += self._asker.calls - calls
        self._share = _FOR_BLIND_SPOTS
        self._find_blind_spots()
        self._share = 1
        self._confirm()

    def _sow(self) -> None:
        """The order serves a small budget, which ends the sowing early."""
        self._asker.origin = SEED
        random, contexts = Random(0), corpus_contexts()
        known = [*common_values(), *_most_varied_first(seeds(), random)]
        first = known[:_FIRST_SEEDS]
        values = [*known, *islice(random_values(random), _RANDOM_SEEDS)]
        self._try_seeds(map(Line, first))
        if not self._families and self._takes_whole_texts():
            self._try_seeds(Line(value, before="", after="") for value in values)
            return
        self._try_seeds(Line(value, contexts[value]) for value in first if value in contexts)
        self._try_seeds(map(Line, values))
        self._try_seeds(Line(value, contexts[value]) for value in known if value in contexts)
        for context in CONTEXT_WORDS:
            self._try_seeds(Line(value, context) for value in first)
        if not self._families:
            self._share = _FOR_MORE_SEEDS
            self._try_seeds(map(Line, random_values(random)))

    def _takes_whole_texts(self) -> bool:
        """Whether it masks a value only where that is all of the text, as a checker of form fields does."""
        usual, self._sheets.most_lines = self._sheets.most_lines, 1
        values = common_values()[: self._calls_left() // 3]
        self._try_seeds(Line(value, before="", after="") for value in values)
        if not self._families:
            self._sheets.most_lines = usual
        return bool(self._families)

    def _try_seeds(self, lines: Iterable[Line]) -> None:
        lines = iter(lines)
        while self._calls_left() > 0 and (some := list(islice(lines, _LINES_AT_ONCE * 2))):
            parts = self._try(some)
            self._try(parts)

    def _work(self, family: Family, job: Job) -> None:
        self._asker.origin = family.label
        variation = Variation(family, job, partial(self._masked_as, family.label))
        match job.work:
            case "reshape":
                self._try(variation.other_shapes())
            case "surround":
                variation.surround()
            case "sweep":
                variation.sweep()
            case "sweep further":
                variation.sweep_further()

    def _try(self, lines: Sequence[Line]) -> list[Line]:
        """Takes in the values that are masked whole, and gives back the masked parts of the others."""
        parts = []
        for line, answer in self._answers(lines):
            if answer.label:
                self._families.setdefault(answer.label, Family(answer.label)).take_in(line)
            parts += [line._replace(value=one.strip()) for one in answer.parts if len(one) >= _SHORTEST_PART]
        return parts

    def _masked_as(self, label: str, lines: Sequence[Line]) -> list[Line]:
        return [line for line, answer in self._answers(lines) if answer.label == label]

    def _answers(self, lines: Sequence[Line]) -> Iterator[tuple[Line, Answer]]:
        """As many as there are calls for."""
        lines = [line for line in lines if 0 < len(line.value) <= _LONGEST_VALUE]
        size = min(self._sheets.most_lines * 2, _LINES_AT_ONCE, self._calls * 2)
        for start in range(0, len(lines), max(size, 1)):
            if self._calls_left() <= 0:
                return
            some = lines[start : start + size]
            yield from zip(some, self._sheets.answers(some), strict=True)
            self._report()

    def _find_blind_spots(self) -> None:
        for family in self._families.values():
            if self._calls_left() < 2 * CALLS_FOR_BLIND_SPOTS:
                break
            self._asker.origin = family.label
            first, *others = family.kept
            values = [first.value, *(one.value for one in others[:1] if one.context == first.context)]
            if spot := blind_spot(self._asker, values, first.context, family.label):
                self.blind_spots.append(spot)

    def _confirm(self) -> None:
        """Asks about each probe as a gate will. A probe holds several values only if calls are short."""
        texts = self._whole_texts()
        calls = max((self._calls_left() - len(texts)) * 0.95, 1)
        chosen = self._best_lines(calls * min(self._sheets.most_lines, _MOST_LINES_IN_A_PROBE))
        size = math.ceil(sum(map(len, chosen.values())) / calls)
        for label, lines in chosen.items():
            texts |= {text_of(sheet): label for sheet in sheets_of(lines, size)}
        for text, label in texts.items():
            if self._calls_left() <= 0:
                break
            self._asker.origin = label
            predictions = self._asker.ask(text, is_sheet=True)
            if telling(text, predictions):
                self.probes.append(probe_of(text, predictions, label))
            self._report()

    def _whole_texts(self) -> dict[str, str]:
        """Values at the start and the end of a text, which no line of a sheet is, each with its label."""
        most = max(self._calls_left() // 20 // max(len(self._families), 1), 1)
        texts: dict[str, str] = {}
        for family in self._families.values():
            usual = [
                one for one in family.best_first() if (one.before, one.after) == (USUAL_BEFORE, USUAL_AFTER)
            ]
            texts |= {text_of([one._replace(before="", after="")]): family.label for one in usual[:most]}
        return texts

    def _best_lines(self, most: float) -> dict[str, list[Line]]:
        chosen: dict[str, list[Line]] = {label: [] for label in self._families}
        count = characters = 0
        for row in zip_longest(*(family.best_first() for family in self._families.values())):
            for label, line in zip(self._families, row, strict=True):
                if line and count < most and characters < _MOST_CHARACTERS:
                    chosen[label].append(line)
                    count += 1
                    characters += len(text_of([line]))
        return chosen

    def _calls_left(self) -> int:
        return int(self._calls * self._share) - (self._asker.calls - self._first_call)


def _most_varied_first(values: Sequence[str], random: Random) -> list[str]:
    """One value of each layout comes before the second of any, and plain ones before long or foreign ones."""
    counts: Counter[str] = Counter()
    turns = {}
    for value in random.sample(values, len(values)):
        layout = layout_of(value)
        counts[layout] += 1
        turns[value] = counts[layout] + len(layout) // 8 + (0 if value.isascii() else 3)
    return sorted(turns, key=turns.__getitem__)
