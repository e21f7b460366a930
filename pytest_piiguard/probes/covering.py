"""The search for one pattern's probes: for each goal, a text that the detector masks only thanks to it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from random import Random
from typing import NamedTuple

from ..model import Prediction
from .asking import Asker, probe_of, telling
from .drawing import Decisions, Drawer, Drawn, Wishes
from .goals import Goal, branches_of, goals_of, surroundings_of
from .matching import Match, Matcher, TooSlow
from .patterns import Pattern
from .results import BlindSpot, Probe
from .seeds import repaired, seeds
from .surroundings import USUAL_AFTER, USUAL_BEFORE, blind_spot, framed
from .tree import Chars, Choice, Node, Repeat

_FIRST_DRAWS = 500
_FIRST_EXAMPLES = 12
_ATTEMPTS = {"match": 20, "case": 12, "alternative": 18, "count": 12, "member": 6, "before": 6, "after": 6}
_REPAIRS = 40
_MOST_MISSES = 6
_MOST_OVERLAPS = 3
_MOST_SEEDS = 250


class Proof(IntEnum):
    """How well a probe shows a goal."""

    NONE = 0
    USED = 1
    """The match used it, but could have done without."""
    NEEDED = 2
    """Without it this pattern would lose a character, which something else may still mask."""
    ALONE = 3
    """Without it the detector would lose a character."""


class Candidate(NamedTuple):
    drawn: Drawn
    before: str = USUAL_BEFORE
    after: str = USUAL_AFTER
    context: str = ""

    def written(self) -> tuple[str, int]:
        """The text, and the offset at which the match should start."""
        text, start = framed(self.context, self.before, "".join(self.drawn), self.after)
        return text, start + len(self.drawn.lead)


class Example(NamedTuple):
    """A value that the detector masks, and the decisions that lead to it."""

    candidate: Candidate
    decisions: Decisions


class Cover:
    """`rivals` are the patterns that may mask the same characters, with this one among them."""

    def __init__(self, pattern: Pattern, rivals: Sequence[Pattern], asker: Asker, most_calls: int) -> None:
        self._pattern, self._regex, self._root = pattern, pattern.regex, pattern.root
        self._rivals, self._asker = rivals, asker
        self._last_call = asker.calls + most_calls
        self._random = Random(pattern.shown or self._regex.name)
        self._drawer = Drawer(self._root, self._random)
        self._branches = branches_of(self._root)
        self._proofs = dict.fromkeys(goals_of(self._root), Proof.NONE)
        self._open: dict[Node, list[Goal]] = {}
        self._best: dict[Goal, Probe] = {}
        self._extra: list[Probe] = []
        self._misses: Counter[Goal] = Counter()
        self._overlaps: Counter[Goal] = Counter()
        self._examples: list[Example] = []
        self._examples_of: dict[Node, list[Example]] = {}
        """Those in which the detector needs a part."""
        self._context = ""
        self._is_picky = False
        """Whether the detector refuses many matches, as a checksum makes it do."""

    @property
    def probes(self) -> list[Probe]:
        return list(dict.fromkeys([*self._best.values(), *self._extra]))

    def search(self) -> None:
        self._find_examples()
        if not self._examples:
            return
        self._add_surroundings()
        for goal in self._proofs:
            self._open.setdefault(goal.node, []).append(goal)
        for example in self._examples[:1]:
            self._learn(example.candidate._replace(context=self._context))
        for goal in self._proofs:
            self._pursue(goal)
        self._try_context_words()

    def blind_spot(self) -> BlindSpot | None:
        values = ["".join(one.candidate.drawn) for one in self._examples[:_FIRST_EXAMPLES]]
        values = sorted((one for one in values if one.isprintable()), key=len)[:3]
        return blind_spot(self._asker, values, self._context, self._regex.name)

    # The first examples

    def _find_examples(self) -> None:
        """Finds values that are masked, and whether they need a context word or meet a checksum."""
        tried = 0
        for drawn in self._plain_draws():
            tried += 1
            self._try_example(drawn, tried)
            if len(self._examples) >= _FIRST_EXAMPLES or self._is_spent():
                break
        self._is_picky = len(self._examples) < 0.7 * tried or not self._examples
        if self._is_picky:
            self._try_seeds()

    def _plain_draws(self) -> Iterator[Drawn]:
        seen = set()
        for _ in range(_FIRST_DRAWS):
            drawn = self._drawer.draw(Goal(self._root, "match"), Wishes())
            drawn = drawn._replace(value=repaired(drawn.value))
            if drawn not in seen and self._match(Candidate(drawn)):
                seen.add(drawn)
                yield drawn

    def _try_example(self, drawn: Drawn, turn: int) -> Candidate | None:
        candidate = Candidate(drawn, context=self._context)
        match = self._match(candidate)
        if not match or (self._regex.recognizer and not self._is_accepted(candidate)):
            return None
        if not self._is_masked(candidate):
            words = self._regex.context
            if not words or self._context:
                return None
            for step in range(3 if self._regex.recognizer else 1):
                candidate = Candidate(drawn, context=words[(turn - 1 + step) % len(words)])
                if self._is_masked(candidate):
                    break
            else:
                return None
            self._context = candidate.context
            match = self._match(candidate) or match
        self._examples.append(_example(candidate, match))
        return candidate

    def _try_seeds(self) -> None:
        """Known values meet checks that no search would, such as a hash or a country's length of IBAN."""
        quick, kinds = self._pattern.quick, set()
        for turn, seed in enumerate(seeds() if quick else []):
            kind = (seed[:2] if seed[:2].isalpha() else "", len(seed))
            if kind in kinds or not quick or not self._asker.guarded(quick.fullmatch, seed):
                continue
            if candidate := self._try_example(Drawn("", seed, ""), turn):
                kinds.add(kind)
                self._keep(candidate)
            if len(kinds) >= _MOST_SEEDS or self._is_spent():
                break

    def _add_surroundings(self) -> None:
        for branch in self._branches:
            values = [self._drawer.draw(Goal(branch, "match"), Wishes()) for _ in range(6)]
            for goal in surroundings_of(branch):
                for value in values:
                    candidate = _around(Candidate(value), goal)
                    if (match := self._match(candidate)) and goal in self._used(candidate, match):
                        self._proofs[goal] = Proof.NONE
                        break

    def _try_context_words(self) -> None:
        """Each word that is enough gets a probe, and so does a value that needs none."""
        if self._context:
            for word in ["", *self._regex.context]:
                for example in self._examples[:2]:
                    candidate = example.candidate._replace(context=word)
                    if not self._is_spent() and self._is_masked(candidate):
                        self._keep(candidate)
                        break

    # The goals

    def _pursue(self, goal: Goal) -> None:
        for attempt in range(_ATTEMPTS[goal.kind]):
            is_hopeless = self._misses[goal] >= _MOST_MISSES and goal.node not in self._examples_of
            if self._is_settled(goal) or self._is_spent() or (is_hopeless and goal.kind != "alternative"):
                break
            candidate = self._candidate(goal, attempt)
            match = self._match(candidate)
            if (
                match
                and goal in self._used(candidate, match)
                and (valid := self._valid(candidate, match, goal))
            ):
                self._learn(valid, goal)
        self._close(goal)

    def _candidate(self, goal: Goal, attempt: int) -> Candidate:
        """Attempts take turns: a fresh value, one built like a good one, and a good one with one change."""
        wishes = Wishes(other_scripts=not goal.text.isascii())
        wishes.other_case = goal.kind == "case" or (attempt == 0 and self._random.random() < 0.15)
        if attempt < 2 or attempt % 3 == 0:
            wishes.open_goals = self._open
        good = self._examples_of.get(goal.node) or self._examples_of.get(self._root)
        example = self._random.choice(good) if good else None
        if attempt % 3 == 1 and example:
            wishes.like = {
                node: made for node, made in example.decisions.items() if not isinstance(node, Chars)
            }
        elif attempt % 3 == 2 and (example or self._is_picky):
            wishes.like = (
                example if example and attempt == 2 else self._random.choice(self._examples)
            ).decisions
        drawn = self._drawer.draw(goal, wishes)
        before, after = USUAL_BEFORE, USUAL_AFTER
        if example and attempt % 3 and self._misses[goal]:  # a rival may mask it in other surroundings
            before, after = example.candidate.before, example.candidate.after
        elif (attempt < 2 or self._misses[goal]) and (match := self._match(Candidate(drawn))):
            waiting = self._open.get(self._branch_of(match), [])
            before = self._random.choice([one.text for one in waiting if one.kind == "before"] or [before])
            after = self._random.choice([one.text for one in waiting if one.kind == "after"] or [after])
        return _around(Candidate(drawn, before, after, self._context), goal)

    def _valid(self, candidate: Candidate, match: Match, goal: Goal) -> Candidate | None:
        """The candidate, with a character or two changed if a checksum asks for that."""
        if self._is_accepted(candidate):
            return candidate
        if self._is_picky:
            for value in self._repairs(candidate, match, goal):
                changed = candidate._replace(drawn=candidate.drawn._replace(value=value))
                if self._is_spent():
                    break
                if self._is_accepted(changed):
                    return changed
        return None

    def _repairs(self, candidate: Candidate, match: Match, goal: Goal) -> Iterator[str]:
        text, start = candidate.written()
        value = candidate.drawn.value
        free: dict[int, str] = {}
        for node, at in match.steps():
            if isinstance(node, Chars) and len(node.usual) > 1 and 0 <= at - start < len(value):
                is_aim = node is goal.node and node.spelling(text[at]) == goal.text
                if not is_aim:
                    free[at - start] = node.usual.swapcase() if text[at] not in node.members else node.usual
        yield repaired(value)
        if not free:
            return
        last = max(free)
        for character in free[last]:
            yield value[:last] + character + value[last + 1 :]
        for _ in range(_REPAIRS):
            characters = list(value)
            for at in self._random.choices(list(free), k=2):
                characters[at] = self._random.choice(free[at])
            yield "".join(characters)

    def _learn(self, candidate: Candidate, aim: Goal | None = None) -> None:
        """Keeps the candidate as the probe of each goal that it shows better than any before."""
        match = self._match(candidate)
        if not match:
            return
        text, _ = candidate.written()
        hopes = self._hopes(candidate, match, aim)
        if not hopes:
            return
        predictions = self._asker.ask(text)
        masked, doubly = telling(text, predictions), self._masked_by_others(text, predictions, match)
        probe = probe_of(text, predictions, self._regex.name)
        example = _example(candidate, match)
        for goal, (proof, at_stake) in hopes.items():
            if not at_stake & masked:
                self._overlaps[goal] += 1
                continue
            if proof is Proof.ALONE and not (at_stake & masked) - doubly:
                proof = Proof.NEEDED
                self._overlaps[goal] += 1
            if proof > self._proofs[goal]:
                self._proofs[goal], self._best[goal] = proof, probe
            if proof is Proof.ALONE:
                self._examples_of.setdefault(goal.node, []).append(example)
            if self._is_settled(goal):
                self._close(goal)
        if self._is_picky and masked:
            self._examples.append(example)

    def _hopes(
        self, candidate: Candidate, match: Match, aim: Goal | None
    ) -> dict[Goal, tuple[Proof, set[int]]]:
        """The goals for which the candidate would be a better probe, and the offsets that must be masked."""
        text, _ = candidate.written()
        matched = telling(text, [(match.start, match.end)])
        shared, given_up = self._matched_by_rivals(text)
        hopes = {}
        for goal in self._used(candidate, match):
            if goal not in self._proofs or (goal != aim and goal not in self._open[goal.node]):
                continue
            lost = matched - self._matched_without(text, goal, match)
            if lost - shared:
                proof, at_stake = Proof.ALONE, lost - shared
            elif lost - given_up:
                proof, at_stake = Proof.NEEDED, lost
            elif goal.kind == "match" or (
                goal.kind in ("alternative", "count") and not lost and matched - given_up
            ):
                proof, at_stake = Proof.USED, matched
            else:
                proof, at_stake = Proof.NONE, set()
            if proof > self._proofs[goal]:
                hopes[goal] = (proof, at_stake)
            if proof is not Proof.ALONE:
                self._misses[goal] += 1
                if self._misses[goal] >= _MOST_MISSES:
                    self._close(goal)
        return hopes

    def _used(self, candidate: Candidate, match: Match) -> dict[Goal, None]:
        text, start = candidate.written()
        used = [Goal(self._root, "match")]
        for node, number in match.steps():
            if isinstance(node, Choice):
                used.append(Goal(node, "alternative", number))
            elif isinstance(node, Repeat):
                used.append(Goal(node, "count", number))
            elif isinstance(node, Chars):
                used.append(Goal(node, "member", text=node.spelling(text[number])))
                if not node.is_written(text[number]):
                    used.append(Goal(self._root, "case"))
        if match.start == start:
            used.append(Goal(self._branch_of(match), "before", text=candidate.before))
        if match.end == start + len(candidate.drawn.value):
            used.append(Goal(self._branch_of(match), "after", text=candidate.after))
        return dict.fromkeys(used)

    def _branch_of(self, match: Match) -> Node:
        if len(self._branches) == 1:
            return self._branches[0]
        return self._branches[match.steps()[0].number]

    def _matched_without(self, text: str, goal: Goal, match: Match) -> set[int]:
        if goal.kind == "match":
            return set()
        edge = match.start if goal.kind == "before" else match.end
        try:
            matches = Matcher(text, goal, edge).find_all(self._root, match.start)
        except TooSlow:
            return set()
        return telling(text, [(one.start, one.end) for one in matches])

    def _matched_by_rivals(self, text: str) -> tuple[set[int], set[int]]:
        """What other patterns match, and the part of it that is left to their probes."""
        shared: set[int] = set()
        given_up: set[int] = set()
        is_earlier = True
        for rival in self._rivals:
            if rival is self._pattern:
                is_earlier = False
            elif quick := rival.quick:
                spans = self._asker.guarded(lambda text: [one.span() for one in quick.finditer(text)], text)
                offsets = telling(text, spans or [])
                shared |= offsets
                if is_earlier and self._regex.recognizer and rival.regex.score >= self._regex.score:
                    given_up |= offsets
        return shared, given_up

    def _masked_by_others(self, text: str, predictions: Sequence[Prediction], match: Match) -> set[int]:
        """What is masked under another label than this pattern's, such as by a language model."""
        nearest = min(
            predictions, key=lambda one: abs(one.start - match.start) + abs(one.end - match.end), default=None
        )
        return telling(text, [one for one in predictions if nearest and one.label != nearest.label])

    def _is_settled(self, goal: Goal) -> bool:
        most = _ATTEMPTS["match"] if goal.kind == "match" else _MOST_OVERLAPS
        return self._proofs[goal] is Proof.ALONE or self._overlaps[goal] >= most

    def _close(self, goal: Goal) -> None:
        """No other draw will take it along."""
        if goal in self._open[goal.node]:
            self._open[goal.node].remove(goal)

    # Asking

    def _match(self, candidate: Candidate) -> Match | None:
        """The pattern's match on the value."""
        text, start = candidate.written()
        end = start + len(candidate.drawn.value)
        try:
            matches = Matcher(text).find_all(self._root)
        except TooSlow:
            self._asker.ask(text)  # it may hang the detector too, which its owner should hear of
            return None
        for match in matches:
            if match.start < end and match.end > start:
                return match
        return None

    def _is_accepted(self, candidate: Candidate) -> bool:
        """Whether the value passes the checks behind the pattern."""
        text, start = candidate.written()
        if recognizer := self._regex.recognizer:
            spans = self._asker.guarded(recognizer.find, text) or []
        else:
            spans = [(one.start, one.end) for one in self._asker.ask(text)]
        return any(0 <= at - start < len(candidate.drawn.value) for at in telling(text, spans))

    def _is_masked(self, candidate: Candidate) -> bool:
        """Whether the whole detector masks the value, and not merely by chance under another label."""
        text, start = candidate.written()
        predictions = self._asker.ask(text)
        recognizer = self._regex.recognizer
        if recognizer and not candidate.context and self._regex.context:
            predictions = [one for one in predictions if one.label in recognizer.labels] or (
                [] if self._would_context_help(candidate) else predictions
            )
        return any(0 <= at - start < len(candidate.drawn.value) for at in telling(text, predictions))

    def _would_context_help(self, candidate: Candidate) -> bool:
        labels = self._regex.recognizer.labels if self._regex.recognizer else ()
        for word in self._regex.context[:3]:
            text, _ = candidate._replace(context=word).written()
            if any(one.label in labels for one in self._asker.ask(text)):
                return True
        return False

    def _keep(self, candidate: Candidate) -> None:
        text, _ = candidate.written()
        self._extra.append(probe_of(text, self._asker.ask(text), self._regex.name))

    def _is_spent(self) -> bool:
        return self._asker.calls >= self._last_call


def _around(candidate: Candidate, goal: Goal) -> Candidate:
    if goal.kind == "before":
        return candidate._replace(before=goal.text)
    if goal.kind == "after":
        return candidate._replace(after=goal.text)
    return candidate


def _example(candidate: Candidate, match: Match) -> Example:
    text, _ = candidate.written()
    decisions: dict[Node, list[int | str]] = {}
    for node, number in match.steps():
        decisions.setdefault(node, []).append(text[number] if isinstance(node, Chars) else number)
    return Example(candidate, decisions)
