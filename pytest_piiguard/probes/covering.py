"""The search for one pattern's probes: for each goal, a text that the detector masks only thanks to it."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from .asking import Asker
from .drawing import Drawer, Drawn, Wishes
from .examples import ENOUGH, Examples
from .goals import Goal, branches_of, goals_of, surroundings_of
from .matching import Match
from .neighbours import Neighbours
from .patterns import Constant, Pattern
from .proofs import Proofs
from .results import BlindSpot, Exclusion, Probe
from .several import probe_with, several_values
from .tree import Chars, Choice, Node
from .trials import Candidate, Example, Trials

_ATTEMPTS = {"match": 30, "case": 12, "alternative": 18, "count": 12, "member": 6, "before": 6, "after": 6}
_ATTEMPTS_IN_A_LONG_LIST = 3
_LONG_LIST = 50
_MOST_REFUSALS = {"member": 3, "before": 3, "after": 3}
_MOST_REFUSALS_OF_A_STRUCTURE = 6
_REPAIRS_FOR_ONE_CHANCE = 3
_MOST_REPAIRS = 120
_FAILURES_OF_A_DEAD_PART = 4
_VALUES_FOR_SURROUNDINGS = 6
_CALLS_FOR_NEIGHBOURS = 2_000


class Cover:
    def __init__(self, pattern: Pattern, asker: Asker) -> None:
        self.pattern = pattern
        self._root = pattern.root
        self._random = Random(pattern.shown)
        self._drawer = Drawer(self._root, self._random)
        self._trials = Trials(pattern, asker)
        self._examples = Examples(self._trials)
        self._proofs = Proofs(self._trials)
        self._failures: Counter[Node] = Counter()
        self._around: list[Probe] = []
        self.entries: list[Probe] = []
        """For a loaded entry, its plainest form."""
        self.exclusions: list[Exclusion] = []

    @property
    def examples(self) -> list[Candidate]:
        """Masked values in the usual surroundings, the shortest first."""
        found = [one.candidate for one in self._examples.found]
        usual = dict.fromkeys(Candidate(one.drawn, context=one.context) for one in found[:ENOUGH])
        return sorted(usual, key=lambda one: len(one.text))

    @property
    def probes(self) -> list[Probe]:
        return list(dict.fromkeys([*self._proofs.best.values(), *self._examples.probes, *self._around]))

    def begin(self, calls: int) -> bool:
        """Finds the first examples. False if the detector masks no match."""
        self._trials.allow(calls)
        self._examples.search(self._drawer)
        if self._examples.found and self.pattern.has_holes:
            self._try_as_an_entry()
        return bool(self._examples.found)

    def try_several_values(self) -> None:
        refused = [one._replace(context=self._examples.context) for one in self._examples.refused]
        for row in several_values(self.examples, refused):
            self.try_row(row)

    def try_row(self, row: Sequence[Candidate], only_last: bool = False) -> None:
        """Keeps the probe of some values in one text, of which the last is this pattern's."""
        name = self._trials.asker.origin = self.pattern.regex.name
        if probe := probe_with(row, self._trials.asker, name, only_last):
            self._around.append(probe)

    def try_neighbours(self, constants: Sequence[Constant], calls: int) -> None:
        self._trials.allow(min(calls, _CALLS_FOR_NEIGHBOURS))
        recognizer = self.pattern.regex.recognizer
        own = map(Constant, recognizer.constants if recognizer else ())
        examples = self.examples
        neighbours = Neighbours(self._trials, examples[len(examples) // 2], self._examples.is_picky)
        try:
            neighbours.search([*constants, *own])
        finally:
            self._around += neighbours.probes
            self.exclusions += neighbours.exclusions

    def _try_as_an_entry(self) -> None:
        """Tries the entry as it is written, and in each letter case."""
        trials, plain = self._trials, self.examples[0]
        shortest = plain._replace(drawn=self._drawer.draw(Goal(self._root, "match"), Wishes(shortest=True)))
        plain = shortest if trials.is_masked(shortest) else plain
        self.entries.append(trials.probe(plain))
        for change in (str.lower, str.upper, str.title):
            recased = plain._replace(drawn=Drawn(*map(change, plain.drawn)))
            if len(recased.text) == len(plain.text) and trials.is_masked(recased):
                self._around.append(trials.probe(recased))

    def is_rival_of(self, other: "Cover") -> bool:
        """Whether what this pattern matches is likely to be masked, and so hides a loss in the other."""
        recognizer = self.pattern.regex.recognizer
        is_sure = recognizer is not None or not self._examples.is_picky
        return self is other or (recognizer is other.pattern.regex.recognizer and is_sure)

    def search(self, rivals: Sequence[Pattern], calls: int) -> None:
        self._trials.allow(calls)
        self._proofs.rivals = rivals
        goals = goals_of(self._root) + self._possible_surroundings()
        for goal in goals:
            self._proofs.add(goal)
        self._proofs.learn(self._examples.found[-1].candidate)
        for goal in goals:
            self._pursue(goal)
            self._proofs.close(goal)
        if not self._trials.is_spent():
            self._examples.cover_context_words()

    def blind_spot(self) -> BlindSpot | None:
        return None if self._trials.is_spent() else self._examples.blind_spot()

    def _possible_surroundings(self) -> list[Goal]:
        goals = []
        for branch in branches_of(self._root):
            values = [
                self._drawer.draw(Goal(branch, "match"), Wishes()) for _ in range(_VALUES_FOR_SURROUNDINGS)
            ]
            for goal in surroundings_of(branch):
                for value in values:
                    candidate = Candidate(value).aimed_at(goal)
                    match = self._trials.match(candidate)
                    if match and goal in self._proofs.used(candidate, match):
                        goals.append(goal)
                        break
        return goals

    def _pursue(self, goal: Goal) -> None:
        trials, proofs, refusals = self._trials, self._proofs, 0
        for attempt in range(self._attempts(goal)):
            if proofs.is_settled(goal) or trials.is_spent():
                return
            candidate = self._candidate(goal, attempt)
            match = trials.match(candidate)
            if match is None or goal not in proofs.used(candidate, match):
                continue
            valid = candidate if trials.is_valid(candidate) else self._repaired(candidate, match, goal)
            if valid is None:
                refusals += 1
                if refusals >= _MOST_REFUSALS.get(goal.kind, _MOST_REFUSALS_OF_A_STRUCTURE):
                    break
            elif (example := proofs.learn(valid, goal)) and self._examples.is_picky:
                self._examples.found.append(example)
        if not proofs.is_settled(goal):
            self._failures[goal.node] += 1

    def _repaired(self, candidate: Candidate, match: Match, goal: Goal) -> Candidate | None:
        if not self._examples.is_picky:
            return None
        tries = min(round(self._examples.rarity * _REPAIRS_FOR_ONE_CHANCE), _MOST_REPAIRS)
        return self._trials.repair(candidate, match, goal, self._random, tries)

    def _attempts(self, goal: Goal) -> int:
        """Fewer for a part that the detector never seems to need, and for each of hundreds of words."""
        node = goal.node
        is_dead = self._failures[node] >= _FAILURES_OF_A_DEAD_PART and node not in self._proofs.examples
        if isinstance(node, Choice) and len(node.alternatives) > _LONG_LIST:
            return _ATTEMPTS_IN_A_LONG_LIST
        return 1 if is_dead and not isinstance(node, Choice) else _ATTEMPTS[goal.kind]

    def _candidate(self, goal: Goal, attempt: int) -> Candidate:
        """Attempts take turns: a fresh value, one built like a good one, and a good one with one change."""
        good = self._proofs.examples.get(goal.node) or self._proofs.examples.get(self._root)
        example = self._random.choice(good) if good else None
        candidate = Candidate(self._drawer.draw(goal, self._wishes(goal, attempt, example)))
        has_missed = self._proofs.misses[goal] > 0
        if example and has_missed and attempt % 3:  # a rival may mask it in all other surroundings
            candidate = example.candidate._replace(drawn=candidate.drawn)
        elif attempt < 2 or has_missed:
            candidate = self._in_open_surroundings(candidate)
        return candidate._replace(context=self._examples.context).aimed_at(goal)

    def _wishes(self, goal: Goal, attempt: int, example: Example | None) -> Wishes:
        wishes = Wishes(other_scripts=not goal.text.isascii() and goal.kind == "member")
        wishes.other_case = goal.kind == "case" or (attempt == 0 and self._random.random() < 0.15)
        if attempt < 2 or attempt % 3 == 0:
            wishes.open_goals = self._proofs.open
        if attempt % 3 == 1 and example:
            decisions = example.decisions.items()
            wishes.like = {node: made for node, made in decisions if not isinstance(node, Chars)}
        elif attempt == 2 and example:
            wishes.like = example.decisions
        elif attempt % 3 == 2 and self._examples.is_picky:
            wishes.like = self._random.choice(self._examples.found).decisions
        return wishes

    def _in_open_surroundings(self, candidate: Candidate) -> Candidate:
        match = self._trials.match(candidate)
        waiting = self._proofs.open.get(self._proofs.branch_of(match), []) if match else []
        for side in ("before", "after"):
            if goals := [one for one in waiting if one.kind == side]:
                candidate = candidate.aimed_at(self._random.choice(goals))
        return candidate
