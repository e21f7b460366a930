"""Finds the first values of a pattern that the detector masks, and what it takes to be masked."""

from ..text.characters import shape_of
from .asking import telling
from .drawing import Drawer, Drawn, Wishes
from .goals import Goal
from .results import BlindSpot, Probe
from .seeds import repaired, seeds
from .surroundings import blind_spot
from .trials import Candidate, Example, Trials

_MOST_DRAWS = 600
ENOUGH = 12
_MOST_SEEDS = 200
_MOST_VALID_BUT_UNMASKED = 10
_WORDS_FOR_A_VALID_VALUE = 4


class Examples:
    def __init__(self, trials: Trials) -> None:
        self.found: list[Example] = []
        self.probes: list[Probe] = []
        """For known values, and for each context word."""
        self.refused: list[Candidate] = []
        """Matches that the detector does not mask."""
        self.context = ""
        """A word that the detector wants to see before a value."""
        self.rarity = 1.0
        """How many matches it takes to find one that the detector masks: about 10 with a check digit."""
        self._trials = trials
        self._words = trials.pattern.regex.context
        self._next_word = 0
        self._valid_but_unmasked = 0

    @property
    def is_picky(self) -> bool:
        """Whether the detector refuses many matches, as a checksum makes it do."""
        return self.rarity > 1.4

    def search(self, drawer: Drawer) -> None:
        tried = set()
        for _ in range(_MOST_DRAWS):
            drawn = drawer.draw(Goal(self._trials.pattern.root, "match"), Wishes())
            drawn = drawn._replace(value=repaired(drawn.value))
            if drawn not in tried and self._trials.match(Candidate(drawn)):
                tried.add(drawn)
                self._try(drawn)
            if len(self.found) >= ENOUGH or self._is_hopeless():
                break
        self.rarity = len(tried) / len(self.found) if self.found else _MOST_DRAWS
        if self.is_picky:
            self._try_seeds()

    def cover_context_words(self) -> None:
        """Each word that makes the difference gets a probe, and so does a value that needs none."""
        trials = self._trials
        bare = [one.candidate._replace(context="") for one in self.found[:ENOUGH]] if self.context else []
        needy = [one for one in bare if not trials.is_masked(one)]
        self.probes += [trials.probe(one) for one in bare if one not in needy][:1]
        for word in self._words if needy else ():
            candidate = needy[0]._replace(context=word)
            if not trials.is_spent() and trials.is_masked(candidate) and not self._is_a_name(word):
                self.probes.append(trials.probe(candidate))

    def blind_spot(self) -> BlindSpot | None:
        values = ["".join(one.candidate.drawn) for one in self.found[:ENOUGH]]
        values = sorted((one for one in values if one.isprintable()), key=len)[:3]
        trials = self._trials
        return blind_spot(trials.asker, values, self.context, trials.pattern.regex.name)

    def _try(self, drawn: Drawn) -> Candidate | None:
        trials, candidate = self._trials, Candidate(drawn, context=self.context)
        if trials.runs_alone and not trials.is_valid(candidate):
            self.refused.append(candidate)
            return None
        if not trials.is_masked(candidate):
            if self.context or not self._find_context(drawn):
                self._valid_but_unmasked += 1 if trials.runs_alone else 0
                self.refused.append(candidate)
                return None
            candidate = Candidate(drawn, context=self.context)
        match = trials.match(candidate)
        if not match:
            return None
        self.found.append(Example.of(candidate, match))
        return candidate

    def _find_context(self, drawn: Drawn) -> bool:
        """Tries the next word or words, since this value may fail for another reason."""
        for _ in self._words[: _WORDS_FOR_A_VALID_VALUE if self._trials.runs_alone else 1]:
            word = self._words[self._next_word % len(self._words)]
            self._next_word += 1
            if self._trials.is_masked(Candidate(drawn, context=word)) and not self._is_a_name(word):
                self.context = word
                return True
        return False

    def _is_a_name(self, word: str) -> bool:
        """A word from the detector's code that it masks by itself is from a deny list."""
        is_guess = self._trials.pattern.regex.recognizer is None
        return is_guess and bool(telling(word, self._trials.asker.ask(word)))

    def _try_seeds(self) -> None:
        """Known values meet checks that no search would, such as a hash or a country's length of IBAN."""
        trials = self._trials
        kinds: set[tuple[str, int]] = set()
        quick = trials.pattern.quick
        if quick is None or trials.pattern.has_holes:  # a seed that it matches would spell a loaded word
            return

        def matches_whole(text: str) -> bool:
            return quick.fullmatch(text) is not None

        for seed in seeds():
            if len(kinds) >= _MOST_SEEDS or self._is_hopeless():
                break
            kind = (seed[:2] if seed[:2].isupper() else shape_of(seed[:2]), len(seed))
            is_new_match = kind not in kinds and trials.asker.guarded(matches_whole, seed)
            if is_new_match and (candidate := self._try(Drawn("", seed, ""))):
                kinds.add(kind)
                self.probes.append(trials.probe(candidate))

    def _is_hopeless(self) -> bool:
        """A pattern whose valid values go unmasked is below the detector's threshold."""
        is_unused = not self.found and self._valid_but_unmasked >= _MOST_VALID_BUT_UNMASKED
        return is_unused or self._trials.is_spent()
