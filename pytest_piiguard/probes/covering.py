"""Searches for one pattern's probes: for each goal, a text that the detector masks only thanks to it.

`PatternSearch` leads that search. It draws a `CandidateText` for a goal, and `Trials` answers the questions
about it: does the pattern match it, and does the detector mask it? `proofs` then decides whether it is the
best probe of that goal so far.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random

from .asking import GuardedDetector
from .drawing import Drawer, Drawn, DrawOptions
from .examples import ENOUGH_EXAMPLES, ExampleSearch
from .matching import Match
from .neighbours import Neighbours, probe_with, several_values
from .patterns import Constant, Pattern
from .proofs import Proofs, is_of_another_script
from .results import BlindSpot, ExclusionProbe, Probe
from .tree import Alternation, Chars, Goal, Node, branches_of, goals_of, surroundings_of
from .trials import CandidateText, MaskedExample, Trials

_ATTEMPTS = {"match": 30, "case": 12, "alternative": 18, "count": 12, "member": 6, "before": 6, "after": 6}
"""A goal of each kind gets at most this many draws."""
_ATTEMPTS_IN_A_LONG_LIST = 3
_LONG_LIST = 50
_MOST_REFUSALS = {"member": 3, "before": 3, "after": 3}
_MOST_REFUSALS_OF_A_STRUCTURE = 6
_REPAIRS_FOR_ONE_CHANCE = 3
_MOST_REPAIRS = 120
_FAILURES_OF_AN_UNNEEDED_PART = 4
_VALUES_FOR_SURROUNDINGS = 6
_CALLS_FOR_NEIGHBOURS = 2_000


@dataclass
class Found:
    """Holds what the search has found for one pattern. It is plain data, which another process can send."""

    name: str
    examples: list[CandidateText] = field(default_factory=list)
    """These are masked values in the usual surroundings, the shortest first."""
    probes: list[Probe] = field(default_factory=list)
    entries: list[Probe] = field(default_factory=list)
    """For a loaded entry, this holds the probe of its plainest form."""
    exclusions: list[ExclusionProbe] = field(default_factory=list)
    blind_spot: BlindSpot | None = None

    def try_row(
        self, row: Sequence[CandidateText], detector: GuardedDetector, only_last: bool = False
    ) -> None:
        """Keeps the probe of some values in one text, if the last is masked. That one is this pattern's."""
        detector.origin = self.name
        if probe := probe_with(row, detector, detector.origin, only_last):
            self.probes.append(probe)


class PatternSearch:
    """Searches for the probes of one pattern, until they cover its goals.

    `begin` comes first, and the other steps make sense only if it finds an example. They are separate methods
    so that `making` can divide the calls among all patterns. The results are in `found`, and are whole after
    `finish`. Draws are seeded by the pattern's source or outline, so they are the same in every run.
    """

    def __init__(self, pattern: Pattern, detector: GuardedDetector) -> None:
        self.pattern = pattern
        self._root = pattern.root
        self._random = Random(pattern.shown)
        self._drawer = Drawer(self._root, self._random)
        self._trials = Trials(pattern, detector)
        self._examples = ExampleSearch(self._trials)
        self._proofs = Proofs(self._trials)
        self._failures: Counter[Node] = Counter()
        self.found = Found(pattern.regex.name)

    def begin(self, calls: int) -> bool:
        """Looks for the first examples within some calls, and tells whether the detector masks any match."""
        self._trials.allow(calls)
        self._examples.search(self._drawer)
        self._choose_examples()
        if self._examples.found and self.pattern.has_holes:
            self._try_as_an_entry()
        return bool(self._examples.found)

    def finish(self) -> Found:
        """Returns all that has been found, with each probe once. It may follow any step."""
        probes = [*self._proofs.best.values(), *self._examples.probes, *self.found.probes]
        self.found.probes = list(dict.fromkeys(probes))
        return self.found

    def _choose_examples(self) -> None:
        found = [one.candidate for one in self._examples.found[:ENOUGH_EXAMPLES]]
        usual = dict.fromkeys(CandidateText(one.drawn, context=one.context) for one in found)
        self.found.examples = sorted(usual, key=lambda one: len(one.text))

    def try_several_values(self) -> None:
        """Makes the probes that hold a value alone, many values, and a value after a refused match."""
        refused = [one._replace(context=self._examples.context) for one in self._examples.refused]
        for row in several_values(self.found.examples, refused):
            self.found.try_row(row, self._trials.detector)

    def try_neighbours(self, constants: Sequence[Constant], calls: int) -> None:
        """Makes probes next to the values that the detector refuses, which its constants help to find."""
        self._trials.allow(min(calls, _CALLS_FOR_NEIGHBOURS))
        recognizer = self.pattern.regex.recognizer
        own = map(Constant, recognizer.constants if recognizer else ())
        self._choose_examples()
        examples = self.found.examples
        neighbours = Neighbours(self._trials, examples[len(examples) // 2], self._examples.refuses_many)
        try:
            neighbours.search([*constants, *own])
        finally:
            self.found.probes += neighbours.probes
            self.found.exclusions += neighbours.exclusions

    def _try_as_an_entry(self) -> None:
        """Tries a loaded entry in its plainest form, and in each letter case."""
        trials, plain = self._trials, self.found.examples[0]
        shortest = plain._replace(
            drawn=self._drawer.draw(Goal(self._root, "match"), DrawOptions(shortest=True))
        )
        plain = shortest if trials.is_masked(shortest) else plain
        self.found.entries.append(trials.probe(plain))
        for change in (str.lower, str.upper, str.title):
            recased = plain._replace(drawn=Drawn(*map(change, plain.drawn)))
            if len(recased.text) == len(plain.text) and trials.is_masked(recased):
                self.found.probes.append(trials.probe(recased))

    def may_hide_loss_in(self, other: "PatternSearch") -> bool:
        """Tells whether this pattern's matches are likely to be masked, and so hide a loss in the other.

        Only patterns of the same recognizer count, or two that have none. It is true of a search and itself,
        since `Proofs` needs to know which patterns come before its own.
        """
        recognizer = self.pattern.regex.recognizer
        is_sure = recognizer is not None or not self._examples.refuses_many
        return self is other or (recognizer is other.pattern.regex.recognizer and is_sure)

    def pursue_goals(self, overlapping: Sequence[Pattern], calls: int) -> None:
        """Looks for a probe of each goal and each context word, within some calls.

        `overlapping` are the patterns that may mask the same characters, with this one among them.
        """
        self._trials.allow(calls)
        self._proofs.overlapping = overlapping
        goals = goals_of(self._root) + self._possible_surroundings()
        for goal in goals:
            self._proofs.add(goal)
        self._proofs.learn(self._examples.found[-1].candidate)
        self._proofs.masked.clear()
        self._proofs.joins_lines = self._trials.reads_lines_apart(self.found.examples)
        # Lines are drawn before any is answered, so the goals that may give the only good examples go first.
        first = list(filter(is_of_another_script, goals)) if self._proofs.joins_lines else []
        for some in (first, [one for one in goals if one not in first]):
            pursuits = list(map(self._pursue, some))
            while pursuits:
                pursuits = [one for one in pursuits if next(one, None)]
                self._proofs.ask_waiting()
        if not self._trials.is_spent():
            self._examples.try_context_words()

    def look_for_blind_spot(self) -> None:
        """Notes the pattern's blind spot, if it has one and calls are left to find it."""
        if not self._trials.is_spent():
            self.found.blind_spot = self._examples.blind_spot()

    def _possible_surroundings(self) -> list[Goal]:
        """Returns the goals of those surroundings in which the pattern matches some drawn value."""
        goals = []
        for branch in branches_of(self._root):
            values = [
                self._drawer.draw(Goal(branch, "match"), DrawOptions())
                for _ in range(_VALUES_FOR_SURROUNDINGS)
            ]
            for goal in surroundings_of(branch):
                for value in values:
                    candidate = CandidateText(value).aimed_at(goal)
                    match = self._trials.match(candidate)
                    if match and goal in self._proofs.used(candidate, match):
                        goals.append(goal)
                        break
        return goals

    def _pursue(self, goal: Goal) -> Iterator[Goal]:
        """Draws candidates for a goal until it is settled, or the attempts or the calls run out.

        It yields the goal whenever it must wait for an answer, so that other goals can fill the same text.
        """
        trials, proofs, refusals = self._trials, self._proofs, 0
        attempts = self._attempts(goal)
        for attempt in count():
            while goal in proofs.awaited:
                yield goal
            if self._examples.refuses_many:
                self._examples.found += proofs.masked
            proofs.masked.clear()
            is_refused = refusals >= _MOST_REFUSALS.get(goal.kind, _MOST_REFUSALS_OF_A_STRUCTURE)
            if proofs.is_settled(goal) or trials.is_spent() or is_refused or attempt == attempts:
                break
            candidate = self._candidate(goal, attempt)
            match = trials.match(candidate)
            if match is None or goal not in proofs.used(candidate, match):
                continue
            if valid := candidate if trials.is_valid(candidate) else self._repaired(candidate, match, goal):
                proofs.learn(valid, goal)
            else:
                refusals += 1
        self._failures[goal.node] += not proofs.is_settled(goal)
        proofs.close(goal)

    def _repaired(self, candidate: CandidateText, match: Match, goal: Goal) -> CandidateText | None:
        """Returns a valid candidate close to a refused one, if a checksum seems to be why it was refused."""
        if not self._examples.refuses_many:
            return None
        tries = min(round(self._examples.matches_per_example * _REPAIRS_FOR_ONE_CHANCE), _MOST_REPAIRS)
        return self._trials.repair(candidate, match, goal, self._random, tries)

    def _attempts(self, goal: Goal) -> int:
        """Returns how many draws a goal gets.

        They are fewer for a part that the detector never seems to need, and for each of hundreds of words.
        """
        node = goal.node
        seems_unneeded = (
            self._failures[node] >= _FAILURES_OF_AN_UNNEEDED_PART and node not in self._proofs.examples
        )
        if isinstance(node, Alternation) and len(node.alternatives) > _LONG_LIST:
            return _ATTEMPTS_IN_A_LONG_LIST
        return 1 if seems_unneeded and not isinstance(node, Alternation) else _ATTEMPTS[goal.kind]

    def _candidate(self, goal: Goal, attempt: int) -> CandidateText:
        """Draws the candidate for one attempt at a goal.

        Attempts take turns: a fresh value, one built like a good one, and a good one with one change.
        """
        good = self._proofs.examples.get(goal.node) or self._proofs.examples.get(self._root)
        example = self._random.choice(good) if good else None
        candidate = CandidateText(self._drawer.draw(goal, self._draw_options(goal, attempt, example)))
        has_missed = self._proofs.misses[goal] > 0
        if example and has_missed and attempt % 3:  # another pattern may mask it everywhere else
            candidate = example.candidate._replace(drawn=candidate.drawn)
        elif attempt < 2 or has_missed:
            candidate = self._in_open_surroundings(candidate)
        return candidate._replace(context=self._examples.context).aimed_at(goal)

    def _draw_options(self, goal: Goal, attempt: int, example: MaskedExample | None) -> DrawOptions:
        """Returns the options of the draw for one attempt: which goals to add, and what to imitate."""
        options = DrawOptions(other_scripts=is_of_another_script(goal))
        options.other_case = goal.kind == "case" or (attempt == 0 and self._random.random() < 0.15)
        if attempt < 2 or attempt % 3 == 0:
            options.open_goals = self._proofs.open
        if example and self._proofs.joins_lines and self._proofs.inconclusive[goal]:
            options.like = example.decisions
        elif attempt % 3 == 1 and example:
            decisions = example.decisions.items()
            options.like = {node: made for node, made in decisions if not isinstance(node, Chars)}
        elif attempt == 2 and example:
            options.like = example.decisions
        elif attempt % 3 == 2 and self._examples.refuses_many:
            options.like = self._random.choice(self._examples.found).decisions
        return options

    def _in_open_surroundings(self, candidate: CandidateText) -> CandidateText:
        """Puts a candidate into surroundings that still lack a probe, so that it may serve those too."""
        match = self._trials.match(candidate)
        waiting = self._proofs.open.get(self._proofs.branch_of(match), []) if match else []
        for side in ("before", "after"):
            if goals := [one for one in waiting if one.kind == side]:
                candidate = candidate.aimed_at(self._random.choice(goals))
        return candidate
