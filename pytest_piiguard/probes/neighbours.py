"""Makes the probes that test the code around a pattern, and not the pattern itself.

The first kind are neighbours of refused values. A detector refuses some matches: those on a list of
exclusions, or beyond a validator's limit. Such a test is easily widened, as when `domain in SAFE` becomes
`domain.endswith(SAFE)`. So `Neighbours` puts each string and number that the detector holds into a value.
Where the value then stays unmasked, the masked values that are one small edit away become probes.

The second kind are rows, which are texts with several values. They show that the code goes on after the first
match, and so catch a `count` in `re.sub`, `search` in place of `finditer`, a `return` or a `break` in a loop,
and a test of the text's length. `several_values` chooses the rows, and `probe_with` tries one.
"""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice, product
from random import Random
from typing import NamedTuple

from ..model import Prediction
from .asking import GuardedDetector, letters_in, probe_of
from .drawing import Drawer, Drawn, DrawOptions
from .patterns import Constant, Patterns
from .results import ExclusionProbe, Probe
from .surroundings import USUAL_AFTER, USUAL_BEFORE
from .tree import Chars, Look, descendants, goals_of
from .trials import CandidateText, Trials

_MOST_PROBES = 200
_MOST_GAPS = 6
_MOST_FIELDS = 8
_MOST_REFUSED_BY_A_LOOKAROUND = 12
_FIELD = re.compile(r"[^\W_]+")
_DIGITS = re.compile("[0-9]+")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
_PLAIN_RUNS = ("1" * 40, "12" * 20, string.digits * 4)
"""A stricter validator would take these digits for made up."""
_NO_EDIT = "followed by a value"

_EDITS: dict[str, Callable[[str], str]] = {
    "first one up": lambda text: _next(text[0], 1) + text[1:],
    "first one down": lambda text: _next(text[0], -1) + text[1:],
    "last one up": lambda text: text[:-1] + _next(text[-1], 1),
    "last one down": lambda text: text[:-1] + _next(text[-1], -1),
    "last but one changed": lambda text: text[:-2] + _next(text[-2:-1] or "x", 1) + text[-1],
    "longer at the start": lambda text: _next(text[0], 1) + text,
    "longer at the end": lambda text: text + _next(text[-1], 1),
    "shorter at the start": lambda text: text[1:],
    "shorter at the end": lambda text: text[:-1],
    "in the other case": str.swapcase,
    "after another part": lambda text: f"mail.{text}",
    "before another part": lambda text: f"{text}.org",
}
"""These are the ways to make a neighbour. Baselines hold their names."""

# A flag that is passed where `re.sub` takes its count allows as many matches as its value: 2 for `re.I`,
# 8 for `re.M`, 16 for `re.S` and 256 for `re.A`.
MANY, VERY_MANY = 20, 260
_BETWEEN = (" and ", " or ", " here\nsee ")
_FILLER_LINES = 100


class _Gap(NamedTuple):
    """Marks where a constant goes in a value, by what is left of the value on each side."""

    before: str
    after: str

    def around(self, text: str) -> str:
        """Returns the value with a text in the gap."""
        return self.before + text + self.after


class _Enough(Exception):
    """Signals that the pattern has had its share of calls or of probes."""


class Neighbours:
    """Changes one masked example of a pattern, to find the border between masked and refused values.

    `refuses_many` says that the detector seems to test a checksum, which most changes break.
    """

    def __init__(self, trials: Trials, example: CandidateText, refuses_many: bool) -> None:
        self.probes: list[Probe] = []
        self.exclusions: list[ExclusionProbe] = []
        self._trials, self._example, self._refuses_many = trials, example, refuses_many
        self._pattern, self._value = trials.pattern, example.drawn.value

    def search(self, constants: Sequence[Constant]) -> None:
        """Fills `probes` and `exclusions`, until all is tried or the pattern has had its share.

        It tries plain runs of digits, what negative lookarounds refuse, each constant as an exclusion, and
        each written number as a limit.
        """
        classes = [node for node in descendants(self._pattern.root) if isinstance(node, Chars)]
        usable = [one for one in constants if all(any(c.accepts(ch) for c in classes) for ch in one.text)]
        with suppress(_Enough):
            self._try_plain_digits()
            for text in self._refused_by_lookarounds():
                self._try_lookaround(text)
            for constant in usable:
                self._try_excluded(constant)
            for constant in usable:
                if _DIGITS.fullmatch(constant.text) and not constant.is_loaded:
                    self._try_limit(constant.text)

    def _try_plain_digits(self) -> None:
        """Keeps the example with digits such as 121212 in place of its own, if that is masked."""
        for run in _PLAIN_RUNS:
            digits = iter(run * len(self._value))
            value = "".join([next(digits) if one in string.digits else one for one in self._value])
            if value != self._value:
                self._keep(
                    self._masked_candidate(value) or self._masked_candidate(_neighbour(value, "last one up"))
                )

    def _refused_by_lookarounds(self) -> Iterator[str]:
        """Yields texts that a negative lookaround refuses. Single characters are among the usual goals."""
        for node in descendants(self._pattern.root):
            if isinstance(node, Look) and node.negated:
                drawer = Drawer(node.body, Random(0))
                goals = [one for one in goals_of(node.body) if one.kind in ("match", "alternative")]
                drawn = [
                    drawer.draw(one, DrawOptions()).value for one in goals[:_MOST_REFUSED_BY_A_LOOKAROUND]
                ]
                for text in dict.fromkeys(drawn):
                    if len(text) > 1 and not self._trials.detector.stand_ins.are_in(text):
                        yield text

    def _try_lookaround(self, text: str) -> None:
        """Keeps the masked neighbours of a text, wherever in or beside the value it stops the match."""
        neighbours = [_neighbour(text, edit) for edit in _EDITS]
        for gap in _overwriting(self._value, len(text)):
            if not self._matches(self._with(gap.around(text))):
                for neighbour in neighbours:
                    if len(neighbour) == len(text):
                        self._keep(self._masked_candidate(gap.around(neighbour)))
        for side in ("lead", "tail"):
            refused, *others = (self._beside(side, one) for one in (text, *neighbours))
            if not self._matches(refused):
                for candidate in others:
                    self._keep(candidate if self._matches(candidate) and self._is_masked(candidate) else None)

    def _try_excluded(self, constant: Constant) -> None:
        """Puts a constant into the value, and keeps its masked neighbours if the detector then refuses it."""
        text, value = constant.text, self._value
        gaps = dict.fromkeys([*_replacing_fields(value), *_overwriting(value, len(text))])
        fitting = (gap for gap in gaps if self._matches(self._with(gap.around(text))))
        is_masked = {
            one: self._is_masked(self._with(one.around(text))) for one in islice(fitting, _MOST_GAPS)
        }
        refusing = [gap for gap, masked in is_masked.items() if not masked]
        if refusing and constant.is_loaded:
            self._note_exclusion(text, refusing[0])
        elif refusing:
            for gap, edit in product(refusing[:2], _EDITS):
                self._keep(self._masked_candidate(gap.around(_neighbour(text, edit))))
            for gap in [gap for gap, masked in is_masked.items() if masked]:
                self._keep(self._with(gap.around(text)))
            row = [self._with(refusing[0].around(text)), self._example]
            if probe := probe_with(row, self._trials.detector, self._pattern.regex.name):
                self.probes.append(probe)

    def _note_exclusion(self, text: str, gap: _Gap) -> None:
        """Records which edits of a loaded exclusion are masked, and the example as a value to follow it.

        A neighbour of a loaded text gives that away, so only the way to make one is kept.
        """
        before, after = self._with(gap.around("\0")).text.split("\0")
        if self._trials.detector.stand_ins.are_in(before + after):
            return
        exclusion = ExclusionProbe(self._pattern.regex.name, _NO_EDIT, before, after, "")
        for edit in () if self._refuses_many else _EDITS:  # a checksum would refuse most of them
            candidate = self._with(gap.around(_neighbour(text, edit)))
            if self._matches(candidate) and self._is_masked(candidate):
                self.exclusions.append(exclusion._replace(edit=edit))
        if not self._trials.detector.stand_ins.are_in(self._example.text):
            self.exclusions.append(exclusion._replace(following=self._example.text))

    def _try_limit(self, digits: str) -> None:
        """Keeps the values on the masked side, where a number and those next to it fare differently."""
        for run in _DIGITS.finditer(self._value):
            start, end = run.span()
            spans = [(start, end, len(digits)), (start, end, end - start)]
            spans += [(at, at + len(digits), len(digits)) for at in range(start, end - len(digits) + 1)]
            for low, high, width in dict.fromkeys(spans):
                gap = _Gap(self._value[:low], self._value[high:])
                numbers = [
                    str(int(digits) + step).zfill(width) for step in (-1, 0, 1) if int(digits) + step >= 0
                ]
                values = [gap.around(number) for number in numbers]
                masked = [self._masked_candidate(one, len(gap.after) > 0) for one in values]
                if not all(masked):
                    for candidate in masked:
                        self._keep(candidate)

    def _with(self, value: str) -> CandidateText:
        """Returns the example with another value."""
        return self._example._replace(drawn=self._example.drawn._replace(value=value))

    def _beside(self, side: str, text: str) -> CandidateText:
        """Returns the example with a text as its "lead" or its "tail"."""
        lead, value, tail = self._example.drawn
        drawn = Drawn(text, value, tail) if side == "lead" else Drawn(lead, value, text)
        return self._example._replace(drawn=drawn)

    def _matches(self, candidate: CandidateText) -> bool:
        """Tells whether one match of the pattern takes in the whole value."""
        text, start = candidate.text_and_offset()
        end = start + len(candidate.drawn.value)
        return bool(
            self._trials.detector.guarded(
                lambda real: _matches_over(self._pattern.compiled, real, start, end), text
            )
        )

    def _is_masked(self, candidate: CandidateText) -> bool:
        """Tells whether a candidate is valid and masked. It raises `_Enough` when the search must end."""
        if self._trials.is_spent() or len(self.probes) >= _MOST_PROBES:
            raise _Enough
        return self._trials.is_valid(candidate) and self._trials.is_masked(candidate)

    def _masked_candidate(self, value: str, may_repair: bool = True) -> CandidateText | None:
        """Returns the value's candidate if it is masked. Its last digit may change, to meet a checksum."""
        has_check_digit = may_repair and self._refuses_many and value[-1:].isdecimal()
        for one in dict.fromkeys([value, *(value[:-1] + digit for digit in string.digits * has_check_digit)]):
            candidate = self._with(one)
            if self._matches(candidate) and self._is_masked(candidate):
                return candidate
        return None

    def _keep(self, candidate: CandidateText | None) -> None:
        if candidate:
            self.probes.append(self._trials.probe(candidate))


def still_holds(
    exclusion: ExclusionProbe, patterns: Patterns, ask: Callable[[str], Sequence[Prediction]]
) -> bool:
    """Tells whether the detector masks a neighbour of this kind, for any loaded text that it excludes today.

    One is enough, since a list may gain entries whose neighbours a validator refuses. With none to try, as
    when the list has been emptied, nothing is lost.
    """
    _, edit, before, after, following = exclusion

    def is_matched(text: str) -> bool:
        whole, end = before + text + after, len(before) + len(text)
        return any(_matches_over(one, whole, len(before), end) for one in patterns.compiled)

    def is_masked(lead: str, text: str, rest: str) -> bool:
        whole = lead + text + rest
        return not letters_in(whole, ask(whole)).isdisjoint(range(len(lead), len(lead) + len(text)))

    is_tried = False
    for text, is_loaded in patterns.constants:
        neighbour = text if following else _neighbour(text, edit)
        if is_loaded and is_matched(text) and is_matched(neighbour) and not is_masked(before, text, after):
            if following and is_masked(before + text + after + " and ", following, ""):
                return True
            if not following and is_masked(before, neighbour, after):
                return True
            is_listed = not following and Constant(neighbour, is_loaded=True) in patterns.constants
            is_tried = is_tried or not is_listed
    return not is_tried


def _matches_over(pattern: re.Pattern[str] | None, text: str, start: int, end: int) -> bool:
    """Tells whether one match of a pattern takes in everything from `start` to `end`."""
    matches = pattern.finditer(text) if pattern and start < end else ()
    return any(one.start() <= start and end <= one.end() for one in matches)


def _neighbour(text: str, edit: str) -> str:
    """Edits a text from its first letter or digit to its last, so that "10." can become "101."."""
    return _CORE.sub(lambda core: _EDITS[edit](core[0]), text, count=1)


def _next(character: str, step: int) -> str:
    """Returns the letter or digit that is `step` further in its alphabet, or "x" for any other character."""
    for alphabet in (string.digits, string.ascii_lowercase, string.ascii_uppercase):
        if character in alphabet:
            return alphabet[(alphabet.index(character) + step) % len(alphabet)]
    return "x"


def _overwriting(value: str, length: int) -> list[_Gap]:
    """Returns the gaps that overwrite `length` characters, those at the start of a field first."""
    starts = [field.start() for field in _FIELD.finditer(value)]
    starts += [run.start() for run in _DIGITS.finditer(value)]
    starts += [len(value) - length, *range(len(value))]
    return [
        _Gap(value[:at], value[at + length :])
        for at in dict.fromkeys(starts)
        if 0 <= at <= len(value) - length
    ]


def _replacing_fields(value: str) -> list[_Gap]:
    """Returns the gaps in which a text stands for whole fields, with or without a separator at each end.

    A field is a run of letters and digits. The widest gaps come first.
    """
    edges = {0, len(value)}
    for field in islice(_FIELD.finditer(value), _MOST_FIELDS):
        edges.update(field.span())
    gaps = [_Gap(value[:start], value[end:]) for start in edges for end in edges if start < end]
    return sorted(gaps, key=lambda gap: (len(gap.before) + len(gap.after), gap))


def several_values(
    examples: Sequence[CandidateText], refused: Sequence[CandidateText]
) -> Iterator[list[CandidateText]]:
    """Yields the rows of values that each pattern is tried with. `refused` are matches that stay unmasked.

    They are a value as the whole text, the same value three times, many values, and one after a refused
    match.
    """
    first = examples[0]
    yield [first._replace(before="", after="")]
    yield [first] * 3
    yield in_turn(examples, MANY)
    for one in refused[:1]:
        yield [one, first]


def in_turn(examples: Sequence[CandidateText], count: int) -> list[CandidateText]:
    """Returns a row of `count` values, going round the examples as often as it takes."""
    return list(islice(cycle(examples), count))


def far_in(example: CandidateText) -> list[CandidateText]:
    """Returns a row whose one value comes after some 5,000 characters of plain words."""
    line = "the rest of this line is here only to fill it up\n"
    return [example._replace(before=line * _FILLER_LINES + USUAL_BEFORE, context="")]


def probe_with(
    row: Sequence[CandidateText], detector: GuardedDetector, origin: str, only_last: bool = False
) -> Probe | None:
    """Writes a row of values as one text, and returns its probe if the detector masks the last of them.

    With `only_last`, the values before it are not pinned, as when they belong to another pattern.
    """
    text, values = "", []
    for number, candidate in enumerate(row):
        if number:
            text += _BETWEEN[number % len(_BETWEEN) - 1]
            candidate = candidate._replace(before="")
        if len(row) > 1:
            candidate = candidate._replace(after=USUAL_AFTER if number == len(row) - 1 else "")
        start, end = candidate.value_place(detector.stand_ins)
        values.append((len(text) + start, len(text) + end))
        last, text = len(text), text + candidate.text
    predictions = detector.ask(text, is_batch=True)
    if letters_in(text, predictions).isdisjoint(range(*values[-1])):
        return None
    return probe_of(text, predictions, origin)._replace(values=tuple(values), start=last if only_last else 0)
