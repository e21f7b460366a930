"""Texts at the border between what the code around a pattern lets through and what it refuses.

A detector refuses some matches: those on a list of exclusions, or beyond a validator's limit. Such a test is
easily widened, as when `domain in SAFE` becomes `domain.endswith(SAFE)`. So each string and number that the
detector holds is put into a value. Where the value then stays unmasked, its masked neighbours become probes.
"""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from random import Random
from typing import NamedTuple

from ..model import Prediction
from .asking import telling
from .drawing import Drawer, Drawn, Wishes
from .goals import goals_of
from .patterns import Constant, Patterns
from .results import Exclusion, Probe
from .several import probe_with
from .tree import Chars, Look, descendants
from .trials import Candidate, Trials

_MOST_PROBES = 200
_MOST_PLACES = 6
_MOST_FIELDS = 8
_MOST_REFUSED_BY_A_LOOKAROUND = 12
_FIELD = re.compile(r"[^\W_]+")
_DIGITS = re.compile("[0-9]+")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?")
_PLAIN_RUNS = ("1" * 40, "12" * 20, string.digits * 4)
"""Digits that a stricter validator would take for made up."""
_SAME = "followed by a value"


def _next(character: str, step: int) -> str:
    for alphabet in (string.digits, string.ascii_lowercase, string.ascii_uppercase):
        if character in alphabet:
            return alphabet[(alphabet.index(character) + step) % len(alphabet)]
    return "x"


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
"""The ways to make a neighbour. Baselines hold these names."""


class _Place(NamedTuple):
    """Where a constant goes in a value: between what is left of the value on each side."""

    before: str
    after: str

    def around(self, text: str) -> str:
        return self.before + text + self.after


class Neighbours:
    """Searches around one masked example of a pattern."""

    def __init__(self, trials: Trials, example: Candidate, is_picky: bool) -> None:
        self.probes: list[Probe] = []
        self.exclusions: list[Exclusion] = []
        self._trials, self._example, self._is_picky = trials, example, is_picky
        self._pattern, self._value = trials.pattern, example.drawn.value

    def search(self, constants: Sequence[Constant]) -> None:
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
        for run in _PLAIN_RUNS:
            digits = iter(run * len(self._value))
            value = "".join([next(digits) if one in string.digits else one for one in self._value])
            if value != self._value:
                self._keep(self._masked(value) or self._masked(_neighbour(value, "last one up")))

    def _refused_by_lookarounds(self) -> Iterator[str]:
        """Gives texts that a negative lookaround refuses. Single characters are among the usual goals."""
        for node in descendants(self._pattern.root):
            if isinstance(node, Look) and node.negated:
                drawer = Drawer(node.body, Random(0))
                goals = [one for one in goals_of(node.body) if one.kind in ("match", "alternative")]
                drawn = [drawer.draw(one, Wishes()).value for one in goals[:_MOST_REFUSED_BY_A_LOOKAROUND]]
                for text in dict.fromkeys(drawn):
                    if len(text) > 1 and not self._trials.asker.stand_ins.are_in(text):
                        yield text

    def _try_lookaround(self, text: str) -> None:
        neighbours = [_neighbour(text, edit) for edit in _EDITS]
        for place in _overwriting(self._value, len(text)):
            if not self._matches(self._with(place.around(text))):
                for neighbour in neighbours:
                    if len(neighbour) == len(text):
                        self._keep(self._masked(place.around(neighbour)))
        for side in ("lead", "tail"):
            refused, *others = (self._beside(side, one) for one in (text, *neighbours))
            if not self._matches(refused):
                for candidate in others:
                    self._keep(candidate if self._matches(candidate) and self._asks(candidate) else None)

    def _try_excluded(self, constant: Constant) -> None:
        text, value = constant.text, self._value
        places = dict.fromkeys([*_replacing_fields(value), *_overwriting(value, len(text))])
        fitting = (place for place in places if self._matches(self._with(place.around(text))))
        is_masked = {one: self._asks(self._with(one.around(text))) for one in islice(fitting, _MOST_PLACES)}
        refusing = [place for place, masked in is_masked.items() if not masked]
        if refusing and constant.is_loaded:
            self._note_exclusion(text, refusing[0])
        elif refusing:
            for place, edit in product(refusing[:2], _EDITS):
                self._keep(self._masked(place.around(_neighbour(text, edit))))
            for place in [place for place, masked in is_masked.items() if masked]:
                self._keep(self._with(place.around(text)))
            row = [self._with(refusing[0].around(text)), self._example]
            if probe := probe_with(row, self._trials.asker, self._pattern.regex.name):
                self.probes.append(probe)

    def _note_exclusion(self, text: str, place: _Place) -> None:
        """A neighbour of a loaded text gives that away, so only the way to make one is kept."""
        before, after = self._with(place.around("\0")).text.split("\0")
        if self._trials.asker.stand_ins.are_in(before + after):
            return
        exclusion = Exclusion(self._pattern.regex.name, _SAME, before, after, "")
        for edit in () if self._is_picky else _EDITS:  # a checksum would refuse most of them
            candidate = self._with(place.around(_neighbour(text, edit)))
            if self._matches(candidate) and self._asks(candidate):
                self.exclusions.append(exclusion._replace(edit=edit))
        if not self._trials.asker.stand_ins.are_in(self._example.text):
            self.exclusions.append(exclusion._replace(following=self._example.text))

    def _try_limit(self, digits: str) -> None:
        """Keeps the values on the masked side, where a number and those next to it fare differently."""
        for run in _DIGITS.finditer(self._value):
            start, end = run.span()
            spans = [(start, end, len(digits)), (start, end, end - start)]
            spans += [(at, at + len(digits), len(digits)) for at in range(start, end - len(digits) + 1)]
            for low, high, width in dict.fromkeys(spans):
                place = _Place(self._value[:low], self._value[high:])
                numbers = [
                    str(int(digits) + step).zfill(width) for step in (-1, 0, 1) if int(digits) + step >= 0
                ]
                values = [place.around(number) for number in numbers]
                masked = [self._masked(one, len(place.after) > 0) for one in values]
                if not all(masked):
                    for candidate in masked:
                        self._keep(candidate)

    def _with(self, value: str) -> Candidate:
        return self._example._replace(drawn=self._example.drawn._replace(value=value))

    def _beside(self, side: str, text: str) -> Candidate:
        lead, value, tail = self._example.drawn
        drawn = Drawn(text, value, tail) if side == "lead" else Drawn(lead, value, text)
        return self._example._replace(drawn=drawn)

    def _matches(self, candidate: Candidate) -> bool:
        """Tells whether one match of the pattern takes in the whole value."""
        text, start = candidate.written()
        end = start + len(candidate.drawn.value)
        return bool(
            self._trials.asker.guarded(lambda real: _covers(self._pattern.quick, real, start, end), text)
        )

    def _asks(self, candidate: Candidate) -> bool:
        if self._trials.is_spent() or len(self.probes) >= _MOST_PROBES:
            raise _Enough
        return self._trials.is_valid(candidate) and self._trials.is_masked(candidate)

    def _masked(self, value: str, may_repair: bool = True) -> Candidate | None:
        """Gives the value's candidate if it is masked. Its last digit may change, to meet a checksum."""
        has_check_digit = may_repair and self._is_picky and value[-1:].isdecimal()
        for one in dict.fromkeys([value, *(value[:-1] + digit for digit in string.digits * has_check_digit)]):
            candidate = self._with(one)
            if self._matches(candidate) and self._asks(candidate):
                return candidate
        return None

    def _keep(self, candidate: Candidate | None) -> None:
        if candidate:
            self.probes.append(self._trials.probe(candidate))


class _Enough(Exception):
    """The pattern has had its share of calls or of probes."""


def still_holds(exclusion: Exclusion, patterns: Patterns, ask: Callable[[str], Sequence[Prediction]]) -> bool:
    """Tells whether the detector masks a neighbour of this kind, for any loaded text that it excludes today.

    One is enough, since a list may gain entries whose neighbours a validator refuses. With none to try, as
    when the list has been emptied, nothing is lost.
    """
    _, edit, before, after, following = exclusion

    def is_matched(text: str) -> bool:
        whole, end = before + text + after, len(before) + len(text)
        return any(_covers(one, whole, len(before), end) for one in patterns.compiled)

    def is_masked(lead: str, text: str, rest: str) -> bool:
        whole = lead + text + rest
        return not telling(whole, ask(whole)).isdisjoint(range(len(lead), len(lead) + len(text)))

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


def _covers(pattern: re.Pattern[str] | None, text: str, start: int, end: int) -> bool:
    matches = pattern.finditer(text) if pattern and start < end else ()
    return any(one.start() <= start and end <= one.end() for one in matches)


def _neighbour(text: str, edit: str) -> str:
    """Edits a text from its first letter or digit to its last, so that "10." can become "101."."""
    return _CORE.sub(lambda core: _EDITS[edit](core[0]), text, count=1)


def _overwriting(value: str, length: int) -> list[_Place]:
    """Gives the places where a text overwrites as many characters, those at the start of a field first."""
    starts = [field.start() for field in _FIELD.finditer(value)]
    starts += [run.start() for run in _DIGITS.finditer(value)]
    starts += [len(value) - length, *range(len(value))]
    return [
        _Place(value[:at], value[at + length :])
        for at in dict.fromkeys(starts)
        if 0 <= at <= len(value) - length
    ]


def _replacing_fields(value: str) -> list[_Place]:
    """Gives the places where a text stands for whole fields, with or without a separator at each end."""
    edges = {0, len(value)}
    for field in islice(_FIELD.finditer(value), _MOST_FIELDS):
        edges.update(field.span())
    places = [_Place(value[:start], value[end:]) for start in edges for end in edges if start < end]
    return sorted(places, key=lambda place: (len(place.before) + len(place.after), place))
