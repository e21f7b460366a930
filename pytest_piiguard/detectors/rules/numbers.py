"""Finds the values that are written in digits: identifiers, phone numbers and dates of birth.

- `find_identifiers` finds identifiers in any grouping, and weighs each one's checksum against its context.
- `find_phones` asks phonenumbers which numbers exist, and the context which are meant.
- `find_birth_dates` takes a date only where a word says that it is a date of birth, which also spares a list
  of months.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import phonenumbers

from ...model import Prediction
from ...text.characters import LETTERS
from .table import Certainty, ContextWords, Identifier

_SHORTEST, _LONGEST = 7, 34

_DIGITS = re.compile(r"[0-9]+")
_LONG_ENOUGH = re.compile(r"\d(?:[ \n./+-]{0,3}[0-9A-Za-z]){6}")
_LETTERS_BEFORE = re.compile(r"(?<![A-Za-z])[A-Za-z]{1,3}(?=[ \n-]?(?:[A-Za-z]{3}[ \n-]?)?\d)")
_GROUP = re.compile(r"(?: - |-\n|[ \n]{1,2}|[./+-])?(\d{1,35}|[A-Za-z]{1,35})")
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z+]|\d[./-])\Z")
_JOINED_AFTER = re.compile(r"[0-9A-Za-z]|[./:-]\d|,\d\d(?!\d)")
_GROUP_BEFORE, _GROUP_AFTER = re.compile(r"(?<!\d)\d{3,4} \Z"), re.compile(r" \d{3,4}(?!\d)")
ADJOINING_WORD = re.compile(r"[a-z]\s|\s[a-z]")
_NUMERIC_DATE = re.compile(
    r"(?:\d\d?([./-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([./-])\d\d\2\d\d)(?![\d./-]*\d)"
)

_CHUNK = r"(?:\(\+?\d{1,5}\)|\+ ?\d|\d)(?:[./-]?(?:\d|\(\d{1,5}\)))*"
_CHUNKS = re.compile(_CHUNK)
DIGIT_GROUPS = re.compile(rf"(?=[\d(+]){_CHUNK}(?:(?: [/-] |[ \n])(?!\(?\+){_CHUNK})*")
_INTERNATIONAL = re.compile(r"\(?(?:\+|00[1-9])")
_EXTENSION = re.compile(r",? ?(?i:x|ext\.?|wew\.?|poste|int\.|доб\.|转) ?\d{1,5}(?!\d)")
_DATE_LIKE = re.compile(
    r"(?:\d\d?([./-])\d\d?\1(?:\d\d){1,2}|\d{4}([./-])\d\d?\2\d\d?|(?:19|20)\d\d-(?:19|20)\d\d)(?![\d./-]*\d)"
)
_CURRENCY = re.compile(r" ?(?:[€$£₴₹৳元]|(?:zl|kr|PLN|EUR|USD|SEK|DKK|euros?|грн|ریال|تومان)(?!\w))")
_MOST_CHUNKS = 8

_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_YEAR = r"(?:1[3489]|20)\d\d"  # Persian and Bengali calendars are in their 1300s and 1400s
_MONTH = rf"[{LETTERS}]{{2,14}}\.?"
_ORDINAL = rf"(?:\.o?|-?[{LETTERS}]{{1,3}}|:[ae])?"
DATE = re.compile(
    r"(?=[\dA-Z一二])(?:"  # one test rules out most positions
    rf"(?<!\d)(?:{_YEAR}([./-]){_DAY}\1{_DAY}"
    rf"|{_DAY}([./-]) ?{_DAY}\2 ?(?:{_YEAR}|\d\d)"
    rf"|{_DAY}/{_DAY}[ -]{_YEAR}"
    rf"|{_YEAR} ?年 ?\d\d? ?月 ?{_DAY} ?[日号]?"
    rf"|{_DAY}{_ORDINAL}[\s./-](?:de |of )?{_MONTH}(?: ماه)?,?[\s/-](?:del? |سال )?{_YEAR}"
    rf")(?!\d)"
    rf"|(?<![A-Za-z])[A-Z][A-Za-z]{{2,8}}\.? {_DAY}(?:st|nd|rd|th)?,?\s{_YEAR}(?!\d)"
    r"|[一二][〇零一二三四五六七八九]{3}年[一二三四五六七八九十]{1,2}月[一二三四五六七八九十]{1,3}[日号])"
)


class ShapeMatch(NamedTuple):
    """Holds a range of the text that has an identifier's shape, and its value without separators."""

    start: int
    end: int
    value: str
    identifier: Identifier


class Shapes:
    """Finds the stretches of a text that have the shape of one of some identifiers."""

    def __init__(self, identifiers: Sequence[Identifier]) -> None:
        self._shapes = [(re.compile(one.shape), one) for one in identifiers]
        self._any = re.compile("|".join(one.shape for one in identifiers))

    def candidates(self, text: str) -> Iterator[ShapeMatch]:
        """Yields every run of whole groups that has an identifier's shape once its separators are gone."""
        for start in _starts(text):
            end = start
            if _NUMERIC_DATE.match(text, start):
                continue
            value = ""
            while len(value) < _LONGEST and (group := _GROUP.match(text, end)):
                value, end = value + group[1].upper(), group.end()
                if len(value) >= _SHORTEST and self._any.fullmatch(value):
                    for shape, identifier in self._shapes:
                        if shape.fullmatch(value):
                            yield ShapeMatch(start, end, value, identifier)


def _starts(text: str) -> Iterator[int]:
    """Yields the offsets at which an identifier may start.

    It looks only around digits, which are quick to find and absent from most text.
    """
    done = 0
    for digits in _DIGITS.finditer(text):
        for first in _LETTERS_BEFORE.finditer(text, max(digits.start() - 8, done), digits.start() + 1):
            yield first.start()
        if _LONG_ENOUGH.match(text, digits.start()):
            yield digits.start()
        done = digits.end()


def is_whole(text: str, start: int, end: int) -> bool:
    """Tells whether a range stands by itself, and is not a piece of a longer number or code."""
    if _JOINED_BEFORE.search(text, max(start - 2, 0), start) or _JOINED_AFTER.match(text, end):
        return False
    more_groups = _GROUP_BEFORE.search(text, max(start - 5, 0), start) or _GROUP_AFTER.match(text, end)
    return not (more_groups and " " in text[start:end])


def find_identifiers(
    text: str, shapes: Shapes, context: ContextWords, *, bare: bool
) -> tuple[list[Prediction], list[Prediction]]:
    """Returns the identifiers with evidence, and those that only `bare` admits.

    In each list the likeliest come first. `Certainty` says how much evidence each kind of identifier needs.
    """
    ranked, unsupported = [], []
    for start, end, value, identifier in shapes.candidates(text):
        if not identifier.check(value):
            continue
        entity, certainty = identifier.entity, identifier.certainty
        checked = certainty is not Certainty.SHAPE
        # A word beside a number may only happen to fit: "dla 123456", "12345678 y".
        alone = certainty is Certainty.CERTAIN or (
            is_whole(text, start, end) and not ADJOINING_WORD.search(text, start, end)
        )
        distance = context.distance(entity, text, start, end, checked=checked and alone)
        distinctive = certainty is Certainty.STRONG or re.fullmatch(identifier.printed, text[start:end])
        found = Prediction(start, end, entity)
        is_supported = distance is not None or certainty is Certainty.CERTAIN
        if is_supported or (alone and distinctive and not context.denies(entity, text, start)):
            # What stands alone comes first, then the longest, the checked, and the nearest to its word.
            rank = (not alone, start - end, not checked, math.inf if distance is None else distance)
            ranked.append((rank, found))
        elif bare and alone and checked:
            unsupported.append(found)
    ranked.sort(key=lambda pair: pair[0])
    return [found for _, found in ranked], sorted(unsupported, key=lambda one: one.start - one.end)


def find_phones(
    text: str, region: str | None, context: ContextWords, *, international: bool, bare: bool = False
) -> Iterator[Prediction]:
    """Yields the phone numbers in a text, or with `international` only those that have a country code.

    Those are asked for apart because they rank differently against identifiers.
    """
    for run in DIGIT_GROUPS.finditer(text):
        if run.end() - run.start() < 7:
            continue
        done = 0
        for index, chunk in enumerate(_CHUNKS.finditer(text, *run.span())):
            start = chunk.start()
            opens = index == 0 or start == done + 1 or len(chunk[0]) >= 7 or chunk[0][0] == "("
            if start < done or not opens or _DATE_LIKE.match(text, start):
                continue
            if international and not _INTERNATIONAL.match(text, start):
                continue
            ends = [one.end() for one in islice(_CHUNKS.finditer(text, start, run.end()), _MOST_CHUNKS)]
            if end := _end_of_number(text, start, ends, region, context, bare):
                extension = _EXTENSION.match(text, end)
                done = extension.end() if extension else end
                yield Prediction(start, done, "PHONE")


def _end_of_number(
    text: str, start: int, ends: list[int], region: str | None, context: ContextWords, bare: bool
) -> int | None:
    """Returns the one of `ends` at which a phone number from `start` ends, or None if there is none.

    The longest valid number wins. One that is merely possible counts only with a plus sign or a cue.
    """
    possible = None
    for end in reversed(ends):
        written = text[start:end]
        digits = re.sub(r"\D", "", written)
        if not 7 <= len(digits) <= 17:
            continue
        try:
            number = phonenumbers.parse(written.replace("\n", " "), region)
        except phonenumbers.NumberParseException:
            continue
        if not phonenumbers.is_possible_number(number):
            continue
        valid = phonenumbers.is_valid_number(number)
        if "+" in written or context.distance("PHONE", text, start, end, checked=valid) is not None:
            if valid:
                return end
            possible = possible or end
        elif valid and is_whole(text, start, end):
            meant = _looks_dialled(number, written, digits) and not _is_another_number(
                text, start, end, context
            )
            if meant or bare:
                return end
    return possible


def _looks_dialled(number: phonenumbers.PhoneNumber, written: str, digits: str) -> bool:
    """Tells whether a number looks like a phone number even without a cue.

    It does if it is a mobile number, or if it is grouped and has its dialling prefix.
    """
    if phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE and len(digits) >= 9:
        return True
    national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return written != digits and (digits.startswith("00") or digits.endswith(re.sub(r"\D", "", national)))


def _is_another_number(text: str, start: int, end: int, context: ContextWords) -> bool:
    """Tells whether a currency follows a number, or the words before it call it something else."""
    return bool(_CURRENCY.match(text, end)) or context.denies("PHONE", text, start)


def find_birth_dates(text: str, context: ContextWords) -> Iterator[Prediction]:
    """Yields the dates that a cue marks as dates of birth."""
    for match in DATE.finditer(text):
        if context.distance("DATE_OF_BIRTH", text, *match.span(), checked=False) is not None:
            yield Prediction(*match.span(), "DATE_OF_BIRTH")
