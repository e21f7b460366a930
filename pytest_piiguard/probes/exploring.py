"""Searches for probes where no pattern can be read, by the detector's answers alone.

`Explorer` spends its calls in four steps:

1. It tries seeds, to find some values that are masked.
2. It makes small changes to those (`varying`). A changed value that is masked and has a new shape is worked
   on in its turn. Each label has a `LabelSearch`, which holds its values and the jobs that wait.
3. It looks for each label's blind spot.
4. It asks about each probe as a gate will, since until then most values were tried only in batches.

The shape of a value is what is left when each letter is "A" or "a" and each digit is "9". A shape is new if
it has a `Trait` that no earlier value of its label had.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, zip_longest
from random import Random

from .asking import Batches, BatchLine, GuardedDetector, LineResult, batches_of, letters_in, probe_of, text_of
from .examples import CALLS_FOR_BLIND_SPOTS, blind_spot
from .jobs import Job, LabelSearch, layout_of
from .results import BlindSpot, Probe
from .seeds import CONTEXT_WORDS, common_values, corpus_contexts, random_values, seeds
from .surroundings import USUAL_AFTER, USUAL_BEFORE
from .varying import Variation

SEED = "a seed"
"""This is the origin of what is found before any label is known."""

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
    """Searches one black box within a budget of `calls`, and calls `report` as it goes."""

    def __init__(self, detector: GuardedDetector, calls: int, report: Callable[[], None]) -> None:
        self.probes: list[Probe] = []
        self.blind_spots: list[BlindSpot] = []
        self._detector, self._batches, self._report = detector, Batches(detector), report
        self._first_call, self._calls = detector.calls, calls
        self._share = _FOR_SEEDS
        self._by_label: dict[str, LabelSearch] = {}

    def search(self) -> None:
        """Runs the four steps, each within its share of the calls, and fills `probes` and `blind_spots`."""
        self._start_from_seeds()
        self._share = _FOR_CHANGES
        while self._calls_left() > 0 and (busy := [one for one in self._by_label.values() if one.jobs]):
            label_search = min(
                busy, key=lambda one: one.calls
            )  # they take turns, so that none uses up the budget
            calls = self._detector.calls
            self._work(label_search, heapq.heappop(label_search.jobs))
            label_search.calls += self._detector.calls - calls
        self._share = _FOR_BLIND_SPOTS
        self._find_blind_spots()
        self._share = 1
        self._confirm()

    def _start_from_seeds(self) -> None:
        """Tries the seeds, alone and after context words.

        The likeliest come first, since a small budget ends this step early.
        """
        self._detector.origin = SEED
        random, contexts = Random(0), corpus_contexts()
        known = [*common_values(), *_most_varied_first(seeds(), random)]
        first = known[:_FIRST_SEEDS]
        values = [*known, *islice(random_values(random), _RANDOM_SEEDS)]
        self._try_seeds(map(BatchLine, first))
        if not self._by_label and self._takes_whole_texts():
            self._try_seeds(BatchLine(value, before="", after="") for value in values)
            return
        self._try_seeds(BatchLine(value, contexts[value]) for value in first if value in contexts)
        self._try_seeds(map(BatchLine, values))
        self._try_seeds(BatchLine(value, contexts[value]) for value in known if value in contexts)
        for context in CONTEXT_WORDS:
            self._try_seeds(BatchLine(value, context) for value in first)
        if not self._by_label:
            self._share = _FOR_MORE_SEEDS
            self._try_seeds(map(BatchLine, random_values(random)))

    def _takes_whole_texts(self) -> bool:
        """Tells whether a value is masked only where it is all of the text, as by a checker of form fields.

        If so, each batch holds a single line from here on.
        """
        usual, self._batches.most_lines = self._batches.most_lines, 1
        values = common_values()[: self._calls_left() // 3]
        self._try_seeds(BatchLine(value, before="", after="") for value in values)
        if not self._by_label:
            self._batches.most_lines = usual
        return bool(self._by_label)

    def _try_seeds(self, lines: Iterable[BatchLine]) -> None:
        """Tries lines while calls are left, and also each masked part of a value as a value of its own."""
        lines = iter(lines)
        while self._calls_left() > 0 and (some := list(islice(lines, _LINES_AT_ONCE * 2))):
            parts = self._try(some)
            self._try(parts)

    def _work(self, label_search: LabelSearch, job: Job) -> None:
        self._detector.origin = label_search.label
        variation = Variation(label_search, job, partial(self._masked_as, label_search.label))
        match job.work:
            case "reshape":
                self._try(variation.other_shapes())
            case "surround":
                variation.vary_surroundings()
            case "sweep":
                variation.vary_characters()
            case "sweep further":
                variation.vary_further()

    def _try(self, lines: Sequence[BatchLine]) -> list[BatchLine]:
        """Hands each value that is masked whole to its label, and returns the masked parts of the others."""
        parts = []
        for line, answer in self._answers(lines):
            if answer.label:
                self._by_label.setdefault(answer.label, LabelSearch(answer.label)).add_if_new(line)
            parts += [line._replace(value=one.strip()) for one in answer.parts if len(one) >= _SHORTEST_PART]
        return parts

    def _masked_as(self, label: str, lines: Sequence[BatchLine]) -> list[BatchLine]:
        """Returns those of some lines whose values are masked whole under a label."""
        return [line for line, answer in self._answers(lines) if answer.label == label]

    def _answers(self, lines: Sequence[BatchLine]) -> Iterator[tuple[BatchLine, LineResult]]:
        """Yields lines with their results, for as many as there are calls. Very long values are left out."""
        lines = [line for line in lines if 0 < len(line.value) <= _LONGEST_VALUE]
        size = min(self._batches.most_lines * 2, _LINES_AT_ONCE, self._calls * 2)
        for start in range(0, len(lines), max(size, 1)):
            if self._calls_left() <= 0:
                return
            some = lines[start : start + size]
            yield from zip(some, self._batches.answers(some), strict=True)
            self._report()

    def _find_blind_spots(self) -> None:
        for label_search in self._by_label.values():
            if self._calls_left() < 2 * CALLS_FOR_BLIND_SPOTS:
                break
            self._detector.origin = label_search.label
            first, *others = label_search.kept
            values = [first.value, *(one.value for one in others[:1] if one.context == first.context)]
            if spot := blind_spot(self._detector, values, first.context, label_search.label):
                self.blind_spots.append(spot)

    def _confirm(self) -> None:
        """Asks about each probe as a gate will. A probe holds several values only if calls are short."""
        texts = self._whole_texts()
        calls = max((self._calls_left() - len(texts)) * 0.95, 1)
        chosen = self._best_lines(calls * min(self._batches.most_lines, _MOST_LINES_IN_A_PROBE))
        size = math.ceil(sum(map(len, chosen.values())) / calls)
        for label, lines in chosen.items():
            texts |= {text_of(batch): label for batch in batches_of(lines, size)}
        for text, label in texts.items():
            if self._calls_left() <= 0:
                break
            self._detector.origin = label
            predictions = self._detector.ask(text, is_batch=True)
            if letters_in(text, predictions):
                self.probes.append(probe_of(text, predictions, label))
            self._report()

    def _whole_texts(self) -> dict[str, str]:
        """Returns texts that are nothing but a value, each with its label.

        They put a value at the start and the end of a text, where no line of a batch has it.
        """
        most = max(self._calls_left() // 20 // max(len(self._by_label), 1), 1)
        texts: dict[str, str] = {}
        for label_search in self._by_label.values():
            usual = [
                one
                for one in label_search.best_first()
                if (one.before, one.after) == (USUAL_BEFORE, USUAL_AFTER)
            ]
            texts |= {
                text_of([one._replace(before="", after="")]): label_search.label for one in usual[:most]
            }
        return texts

    def _best_lines(self, most: float) -> dict[str, list[BatchLine]]:
        """Chooses at most `most` lines to become probes. The labels take turns, each with its best line."""
        chosen: dict[str, list[BatchLine]] = {label: [] for label in self._by_label}
        count = characters = 0
        for row in zip_longest(*(label_search.best_first() for label_search in self._by_label.values())):
            for label, line in zip(self._by_label, row, strict=True):
                if line and count < most and characters < _MOST_CHARACTERS:
                    chosen[label].append(line)
                    count += 1
                    characters += len(text_of([line]))
        return chosen

    def _calls_left(self) -> int:
        """Returns how many calls the current step may still make."""
        return int(self._calls * self._share) - (self._detector.calls - self._first_call)


def _most_varied_first(values: Sequence[str], random: Random) -> list[str]:
    """Sorts values so that one of each layout comes before the second of any.

    Plain ones come before long or foreign ones.
    """
    counts: Counter[str] = Counter()
    turns = {}
    for value in random.sample(values, len(values)):
        layout = layout_of(value)
        counts[layout] += 1
        turns[value] = counts[layout] + len(layout) // 8 + (0 if value.isascii() else 3)
    return sorted(turns, key=turns.__getitem__)
