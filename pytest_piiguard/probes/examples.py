"""Finds the first values of a pattern that the detector masks.

A match is not always masked: the detector may want a right checksum, or a context word. `ExampleSearch`
learns what it takes, and the rest of the search builds on the examples that it finds.

`blind_spot` finds the ordinary ways to write a value in which the detector misses it.
"""

from collections.abc import Sequence

from ..text.characters import shape_of
from .asking import GuardedDetector, letters_in
from .drawing import Drawer, Drawn, DrawOptions
from .results import BlindSpot, Probe
from .seeds import repaired, seeds
from .surroundings import USUAL_AFTER, USUAL_BEFORE, framed
from .tree import Goal
from .trials import CandidateText, MaskedExample, Trials

_MOST_DRAWS = 600
ENOUGH_EXAMPLES = 12
_MOST_SEEDS = 200
_MOST_VALID_BUT_UNMASKED = 10
_WORDS_FOR_A_VALID_VALUE = 4

# How people write every day. A miss beside a letter or a digit is usually meant, and is not reported.
_ORDINARY = {
    "before a full stop": (USUAL_BEFORE, "."),
    "before a comma": (USUAL_BEFORE, ", or"),
    "at the start of the text": ("", USUAL_AFTER),
    "at the end of the text": (USUAL_BEFORE, ""),
    "on a line of its own": ("see\n", "\nhere"),
    "in brackets": ("see (", ") here"),
    "in quotation marks": ('see "', '" here'),
    "after a colon": ("see:", USUAL_AFTER),
    "after an equals sign": ("see=", USUAL_AFTER),
}
CALLS_FOR_BLIND_SPOTS = len(_ORDINARY) + 3


class ExampleSearch:
    """Looks for matches of one pattern that the detector masks, and learns what it takes to be masked."""

    def __init__(self, trials: Trials) -> None:
        self.found: list[MaskedExample] = []
        self.probes: list[Probe] = []
        """These are the probes for seeds, and for each context word."""
        self.refused: list[CandidateText] = []
        """The pattern matches these, but the detector does not mask them."""
        self.context = ""
        """The detector wants to see this word before a value. It is empty if none is needed."""
        self.matches_per_example = 1.0
        """It takes this many matches to find one that the detector masks: about 10 with a check digit."""
        self._trials = trials
        self._words = trials.pattern.regex.context
        self._next_word = 0
        self._valid_but_unmasked = 0

    @property
    def refuses_many(self) -> bool:
        """Tells whether the detector refuses many matches, as a checksum makes it do."""
        return self.matches_per_example > 1.4

    def search(self, drawer: Drawer) -> None:
        """Draws values until enough are masked. If many are refused, it tries the seeds too."""
        tried = set()
        for _ in range(_MOST_DRAWS):
            drawn = drawer.draw(Goal(self._trials.pattern.root, "match"), DrawOptions())
            drawn = drawn._replace(value=repaired(drawn.value))
            if drawn not in tried and self._trials.match(CandidateText(drawn)):
                tried.add(drawn)
                self._try(drawn)
            if len(self.found) >= ENOUGH_EXAMPLES or self._is_hopeless():
                break
        self.matches_per_example = len(tried) / len(self.found) if self.found else _MOST_DRAWS
        if self.refuses_many:
            self._try_seeds()

    def try_context_words(self) -> None:
        """Makes a probe for each context word that makes the difference, and for a value that needs none."""
        trials = self._trials
        bare = (
            [one.candidate._replace(context="") for one in self.found[:ENOUGH_EXAMPLES]]
            if self.context
            else []
        )
        needing_context = [one for one in bare if not trials.is_masked(one)]
        self.probes += [trials.probe(one) for one in bare if one not in needing_context][:1]
        for word in self._words if needing_context else ():
            candidate = needing_context[0]._replace(context=word)
            if not trials.is_spent() and trials.is_masked(candidate) and not self._is_a_name(word):
                self.probes.append(trials.probe(candidate))

    def blind_spot(self) -> BlindSpot | None:
        """Returns the ordinary ways to write the shortest examples in which they all leak, if any."""
        values = ["".join(one.candidate.drawn) for one in self.found[:ENOUGH_EXAMPLES]]
        values = sorted((one for one in values if one.isprintable()), key=len)[:3]
        trials = self._trials
        return blind_spot(trials.detector, values, self.context, trials.pattern.regex.name)

    def _try(self, drawn: Drawn) -> CandidateText | None:
        """Records a value as an example or as refused, and returns its candidate if it is an example."""
        trials, candidate = self._trials, CandidateText(drawn, context=self.context)
        if trials.runs_alone and not trials.is_valid(candidate):
            self.refused.append(candidate)
            return None
        if not trials.is_masked(candidate):
            if self.context or not self._find_context(drawn):
                self._valid_but_unmasked += 1 if trials.runs_alone else 0
                self.refused.append(candidate)
                return None
            candidate = CandidateText(drawn, context=self.context)
        match = trials.match(candidate)
        if not match:
            return None
        self.found.append(MaskedExample.of(candidate, match))
        return candidate

    def _find_context(self, drawn: Drawn) -> bool:
        """Looks for a context word that gets a value masked, and tells whether it found one.

        It tries only the next word or words, since this value may fail for another reason.
        """
        for _ in self._words[: _WORDS_FOR_A_VALID_VALUE if self._trials.runs_alone else 1]:
            word = self._words[self._next_word % len(self._words)]
            self._next_word += 1
            if self._trials.is_masked(CandidateText(drawn, context=word)) and not self._is_a_name(word):
                self.context = word
                return True
        return False

    def _is_a_name(self, word: str) -> bool:
        """Tells whether the detector masks a word of its code by itself, which is then from a deny list."""
        is_guess = self._trials.pattern.regex.recognizer is None
        return is_guess and bool(letters_in(word, self._trials.detector.ask(word)))

    def _try_seeds(self) -> None:
        """Tries the seeds that the pattern matches, and makes a probe of one masked seed of each kind.

        Known values meet checks that no search would, such as a hash or a country's length of IBAN.
        """
        trials = self._trials
        kinds: set[tuple[str, int]] = set()
        compiled = trials.pattern.compiled
        if compiled is None or trials.pattern.has_holes:  # a matching seed would spell a loaded word
            return

        def matches_whole(text: str) -> bool:
            return compiled.fullmatch(text) is not None

        for seed in seeds():
            if len(kinds) >= _MOST_SEEDS or self._is_hopeless():
                break
            kind = (seed[:2] if seed[:2].isupper() else shape_of(seed[:2]), len(seed))
            is_new_match = kind not in kinds and trials.detector.guarded(matches_whole, seed)
            if is_new_match and (candidate := self._try(Drawn("", seed, ""))):
                kinds.add(kind)
                self.probes.append(trials.probe(candidate))

    def _is_hopeless(self) -> bool:
        """Tells whether to give up, because the calls are spent or no valid value gets masked.

        A pattern whose valid values go unmasked is below the detector's threshold.
        """
        is_unused = not self.found and self._valid_but_unmasked >= _MOST_VALID_BUT_UNMASKED
        return is_unused or self._trials.is_spent()


def blind_spot(
    detector: GuardedDetector, values: Sequence[str], context: str, origin: str
) -> BlindSpot | None:
    """Returns the ordinary ways to write some masked values in which every one of them leaks, if any."""

    def hidden(before: str, value: str, after: str) -> set[int]:
        text, start = framed(context, before, value, after)
        return {at - start for at in letters_in(text, detector.ask(text)) if start <= at < start + len(value)}

    values = [value for value in values if hidden(USUAL_BEFORE, value, USUAL_AFTER)]
    if not values:
        return None

    def leaks(value: str, before: str, spelling: str, after: str) -> bool:
        is_hidden = hidden(USUAL_BEFORE, value, USUAL_AFTER) <= hidden(before, spelling, after)
        text, _ = framed(context, before, spelling, after)
        return not is_hidden and not detector.is_risky(text)  # a text that may hang it is never sent

    misses = []
    if values[0].isupper() and all(leaks(one, USUAL_BEFORE, one.lower(), USUAL_AFTER) for one in values):
        misses.append("in lower case")
    if values[0].islower() and all(leaks(one, USUAL_BEFORE, one.upper(), USUAL_AFTER) for one in values):
        misses.append("in capitals")
    for name, (before, after) in _ORDINARY.items():
        if all(leaks(one, before, one, after) for one in values):
            misses.append(name)
    return BlindSpot(detector.stand_ins.with_holes(values[0]), tuple(misses), origin) if misses else None
