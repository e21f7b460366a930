"""Finds identifiers in any grouping, and weighs each one's checksum against its context."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...model import Prediction
from .context import Context
from .table import Identifier, Proof

_SHORTEST, _LONGEST = 7, 34

_DIGITS = re.compile(r"[0-9]+")
_LONG_ENOUGH = re.compile(r"\d(?:[ \n./+-]{0,3}[0-9A-Za-z]){6}")
_LETTERS_BEFORE = re.compile(r"(?<![A-Za-z])[A-Za-z]{1,3}(?=[ \n-]?(?:[A-Za-z]{3}[ \n-]?)?\d)")
_GROUP = re.compile(r"(?: - |-\n|[ \n]{1,2}|[./+-])?(\d{1,35}|[A-Za-z]{1,35})")
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z+]|\d[./-])\Z")
_JOINED_AFTER = re.compile(r"[0-9A-Za-z]|[./:-]\d|,\d\d(?!\d)")
_GROUP_BEFORE, _GROUP_AFTER = re.compile(r"(?<!\d)\d{3,4} \Z"), re.compile(r" \d{3,4}(?!\d)")
WORD = re.compile(r"[a-z]\s|\s[a-z]")
_DATE = re.compile(r"(?:\d\d?([./-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([./-])\d\d\2\d\d)(?![\d./-]*\d)")


class Candidate(NamedTuple):
    start: int
    end: int
    value: str
    identifier: Identifier


class Shapes:
    def __init__(self, identifiers: Sequence[Identifier]) -> None:
        self._shapes = [(re.compile(one.shape), one) for one in identifiers]
        self._any = re.compile("|".join(one.shape for one in identifiers))

    def candidates(self, text: str) -> Iterator[Candidate]:
        """Every run of whole groups that has an identifier's shape once its separators are gone."""
        for start in _starts(text):
            end = start
            if _DATE.match(text, start):
                continue
            value = ""
            while len(value) < _LONGEST and (group := _GROUP.match(text, end)):
                value, end = value + group[1].upper(), group.end()
                if len(value) >= _SHORTEST and self._any.fullmatch(value):
                    for shape, identifier in self._shapes:
                        if shape.fullmatch(value):
                            yield Candidate(start, end, value, identifier)


def _starts(text: str) -> Iterator[int]:
    """Looks only around digits, which are quick to find and absent from most text."""
    done = 0
    for digits in _DIGITS.finditer(text):
        for first in _LETTERS_BEFORE.finditer(text, max(digits.start() - 8, done), digits.start() + 1):
            yield first.start()
        if _LONG_ENOUGH.match(text, digits.start()):
            yield digits.start()
        done = digits.end()


def is_whole(text: str, start: int, end: int) -> bool:
    """False for a piece of a longer number or code."""
    if _JOINED_BEFORE.search(text, max(start - 2, 0), start) or _JOINED_AFTER.match(text, end):
        return False
    more_groups = _GROUP_BEFORE.search(text, max(start - 5, 0), start) or _GROUP_AFTER.match(text, end)
    return not (more_groups and " " in text[start:end])


def find(
    text: str, shapes: Shapes, context: Context, *, bare: bool
) -> tuple[list[Prediction], list[Prediction]]:
    """The identifiers with evidence, and those that only `bare` admits. The likeliest come first."""
    ranked, unsupported = [], []
    for start, end, value, identifier in shapes.candidates(text):
        if not identifier.check(value):
            continue
        entity, proof = identifier.entity, identifier.proof
        checked = proof is not Proof.SHAPE
        # A word beside a number may only happen to fit: "dla 123456", "12345678 y".
        alone = proof is Proof.CERTAIN or (is_whole(text, start, end) and not WORD.search(text, start, end))
        distance = context.distance(entity, text, start, end, checked=checked and alone)
        telling = proof is Proof.STRONG or re.fullmatch(identifier.printed, text[start:end])
        found = Prediction(start, end, entity)
        vouched = distance is not None or proof is Proof.CERTAIN
        if vouched or (alone and telling and not context.denies(entity, text, start)):
            # What stands alone comes first, then the longest, the checked, and the nearest to its word.
            rank = (not alone, start - end, not checked, math.inf if distance is None else distance)
            ranked.append((rank, found))
        elif bare and alone and checked:
            unsupported.append(found)
    ranked.sort(key=lambda pair: pair[0])
    return [found for _, found in ranked], sorted(unsupported, key=lambda one: one.start - one.end)
