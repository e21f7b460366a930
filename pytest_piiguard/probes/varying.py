"""Makes small changes to a value that a black box masks, and keeps those that stay masked.

With no pattern to read, this is how the search learns what a format allows. A `Variation` does one job of
`exploring` on one value. The functions after it propose the changes, and ask the detector nothing. Some yield
whole values of other shapes. The others return slots, each a part of the value with the options that might
stand there.
"""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, product, zip_longest
from typing import NamedTuple

from ..text.characters import shape_of
from .asking import BatchLine
from .jobs import Job, LabelSearch
from .seeds import repaired
from .surroundings import AFTER, BEFORE

_DIGITS_TESTED = 10
_SHORTEST_CHECKED = 4
_NEAR_IN_LENGTH = 4
_MOST_OPTIONS_WITH_A_CHECKSUM = 200
_SHORTEST_IBAN = 15

Taken = dict[int, dict[str, BatchLine]]
"""This maps the number of each slot to the options that it takes, each with the line that showed it."""

_RUN = re.compile(r"\d+|[^\W\d_]+")
_FIELD = re.compile(r"[^\W_]+")
_SEPARATOR = re.compile(r"[\W_]+")
_COMMON_SEPARATORS = ["", " ", "-", ".", "/", ":", "_"]
_RARE_SEPARATORS = [
    *string.punctuation,
    "\t",
    "\n",
    "\xa0",
    "–",
    "  ",
    "   ",
    " " * 7,
    " " * 21,
    " - ",
    ", ",
    "::",
]
_LENGTHS = (*range(1, 21), 24, 32, 40, 64, 80)
_PREFIXES = ["+", "+1 ", "1-", "0", "00", "19", "20", "www.", "http://", "https://", "::", "A-", "AB ", "#"]
_SUFFIXES = [
    "/8",
    "/24",
    "/32",
    "/64",
    "/112",
    "/128",
    "-1234",
    "-123",
    "-12",
    " 12",
    " 1234",
    "/a",
    "/a?b=c",
    ":80",
    "%a",
    "::",
    ".uk",
    "123",
]
_WORDS = """
    Jan Feb Mar Apr May Jun Jul Aug Sep Sept Oct Nov Dec January February March April June July August
    September October November December com org net edu gov int mil info biz name pro app dev xyz online site
    shop store tech cloud blog news email club live world agency digital media group company network museum
    travel
"""
_MOST_CHARACTERS_VARIED = 45


class ValueSlot(NamedTuple):
    """Holds a part of a value, and what might stand there instead."""

    start: int
    end: int
    options: list[str]

    def filled(self, value: str, option: str) -> str:
        """Returns the value with an option in this slot."""
        return value[: self.start] + option + value[self.end :]


class Variation:
    """Does one job on a masked value, and gives what it learns to the search of the value's label.

    `masked` returns those of some lines whose values are masked whole under that label.
    """

    def __init__(
        self, label_search: LabelSearch, job: Job, masked: Callable[[Sequence[BatchLine]], list[BatchLine]]
    ) -> None:
        self._label_search, self._line, self._rank = label_search, job.line, job.rank
        self._value = job.line.value
        self._masked = masked

    def other_shapes(self) -> list[BatchLine]:
        """Returns lines with the value in other shapes, such as longer or with other separators.

        They may be masked under any label, so the caller tries them.
        """
        value, check_digit_at = self._value, self._check_digit_at()
        values = [*respellings(value), *extensions(value)]
        if value.isalnum() and self._label_search.is_first("regrouped", len(value)):
            values += regroupings(value)
        for changed in reshapings(value):
            is_near = abs(len(changed) - len(value)) <= _NEAR_IN_LENGTH
            values += self._repairs(changed) if check_digit_at is not None and is_near else [changed]
        return [self._line._replace(value=one.strip()) for one in dict.fromkeys(values)]

    def vary_surroundings(self) -> None:
        """Keeps the surroundings in which the value is masked, both sides in one line if possible."""
        line = self._line
        befores = self._masked([line._replace(before=one) for one in BEFORE])
        afters = self._masked([line._replace(after=one) for one in AFTER])
        pairs = list(zip_longest(befores, afters, fillvalue=line))
        both = [first._replace(after=second.after) for first, second in pairs]
        masked = self._masked(both)
        for together, apart in zip(both, pairs, strict=True):
            for one in [together] if together in masked else apart:
                self._label_search.keep(one, self._rank)

    def vary_characters(self) -> None:
        """Tries the other characters of its kind in place of each character, and keeps what is masked."""
        slots = character_slots(self._value)
        self._keep(slots, self._taken(slots))

    def vary_further(self) -> None:
        """Tries other pairs of digits, other words and, without a checksum, characters of other kinds."""
        for slots in (pair_slots(self._value), word_slots(self._value)):
            taken = self._taken(slots)
            self._keep(
                slots,
                {number: taken[number] for number in taken if _takes_only_some(slots[number], taken[number])},
            )
        if self._check_digit_at() is None:
            slots = foreign_slots(self._value)
            self._keep(slots, self._taken(slots))

    def _taken(self, slots: list[ValueSlot]) -> Taken:
        """Learns what each slot takes, one change at a time."""
        check_digit_at = self._check_digit_at()
        tried: dict[tuple[int, str], list[BatchLine]] = {}
        for number, slot in enumerate(slots):
            if check_digit_at is not None and len(slot.options) > _MOST_OPTIONS_WITH_A_CHECKSUM:
                continue
            is_checked = check_digit_at is not None and not slot.start <= check_digit_at < slot.end
            for option in slot.options:
                tried[number, option] = self._lines(
                    slot.filled(self._value, option), is_checked and option.isalnum()
                )
        masked = set(self._masked(list(chain.from_iterable(tried.values()))))
        taken: Taken = {}
        for (number, option), lines in tried.items():
            if found := next((one for one in lines if one in masked), None):
                taken.setdefault(number, {})[option] = found
        return taken

    def _keep(self, slots: list[ValueSlot], taken: Taken) -> None:
        """Keeps a few values that hold, between them, every option of every slot."""
        label_search, check_digit_at = self._label_search, self._check_digit_at()
        rows = _rows(taken)
        combined = []
        for row in rows:
            value = self._value
            for number in reversed(row):
                value = slots[number].filled(value, row[number])
            combined.append(self._lines(value, check_digit_at is not None))
        masked = set(self._masked(list(chain.from_iterable(combined))))
        for row, lines in zip(rows, combined, strict=True):
            if together := next((one for one in lines if one in masked), None):
                label_search.keep(together, self._rank)
            else:
                for number, option in row.items():
                    label_search.keep(taken[number][option], self._rank + 0.5)
        for options in taken.values():
            for line in options.values():
                label_search.add_if_new(line)
                if check_digit_at is not None and label_search.is_first(
                    shape_of(self._value), line.value[check_digit_at:][:1]
                ):
                    label_search.keep(line, self._rank)

    def _lines(self, value: str, repair: bool) -> list[BatchLine]:
        """Returns the line with another value, or with `repair` a line for each way to meet its checksum."""
        return [self._line._replace(value=one) for one in (self._repairs(value) if repair else [value])]

    def _repairs(self, value: str) -> list[str]:
        """Returns the value with each check character in turn. One of them should meet the checksum."""
        if len(value) >= _SHORTEST_IBAN and repaired(value) != value:
            return [repaired(value)]
        at = (self._check_digit_at() or 0) + len(value) - len(self._value)
        if not 0 <= at < len(value):
            return [value]
        letters = string.ascii_uppercase if value[at].isupper() else string.ascii_lowercase
        return [
            value[:at] + one + value[at + 1 :] for one in (letters if value[at].isalpha() else string.digits)
        ]

    def _check_digit_at(self) -> int | None:
        """Returns the offset of the check character, if any. It is looked for once for each shape."""
        shape = shape_of(self._value)
        if shape not in self._label_search.check_digit_at:
            self._label_search.check_digit_at[shape] = self._find_check()
        return self._label_search.check_digit_at[shape]

    def _find_check(self) -> int | None:
        """Finds the offset of the value's check character, or returns None if it has no checksum.

        A value has a checksum if most changes of one digit unmask it.
        """
        value = self._value
        changed = {}
        for at in [at for at, one in enumerate(value) if one in string.digits][-_DIGITS_TESTED:]:
            changed[at] = self._line._replace(
                value=f"{value[:at]}{(int(value[at]) + 1) % 10}{value[at + 1 :]}"
            )
        masked = self._masked(list(changed.values()))
        checked = [at for at, line in changed.items() if line not in masked]
        if len(changed) < _SHORTEST_CHECKED or len(checked) <= 0.6 * len(changed):
            return None
        ends_in_a_check_letter = value[-1].isalpha() and checked[-1] == max(changed)
        return len(value) - 1 if ends_in_a_check_letter else checked[-1]


def _takes_only_some(slot: ValueSlot, taken: dict[str, BatchLine]) -> bool:
    """Tells whether a slot takes only some options of one length. Otherwise single characters say it all."""
    lengths = {len(option) for option in taken}
    return any(len(one) in lengths and one not in taken for one in slot.options)


def _rows(taken: Taken) -> list[dict[int, str]]:
    """Deals the options out into rows, each of which has an option for every slot that has one left."""
    rows: list[dict[int, str]] = []
    for number, options in taken.items():
        # Each slot starts elsewhere, since many checks refuse one character over and over.
        plain = [one for one in options if one.isascii()]
        first = number * 3 % max(len(plain), 1)
        for turn, option in enumerate(
            [*plain[first:], *plain[:first], *(one for one in options if not one.isascii())]
        ):
            if turn == len(rows):
                rows.append({})
            rows[turn][number] = option
    return rows


def respellings(value: str) -> Iterator[str]:
    """Yields the same letters and digits in another case or with other separators, so a checksum holds."""
    yield from (value.lower(), value.upper(), value.title())
    bare = _SEPARATOR.sub("", value)
    for separator in _COMMON_SEPARATORS:
        yield _SEPARATOR.sub(separator, value)
        yield separator.join(_RUN.findall(value))
        for size in (2, 3, 4):
            yield separator.join(bare[at : at + size] for at in range(0, len(bare), size))
    for found in list(_SEPARATOR.finditer(value))[:8]:
        for separator in _COMMON_SEPARATORS:
            yield value[: found.start()] + separator + value[found.end() :]
    for at in range(1, min(len(value), _MOST_CHARACTERS_VARIED)):
        for separator in _COMMON_SEPARATORS[1:]:
            yield value[:at] + separator + value[at:]


def regroupings(value: str) -> Iterator[str]:
    """Yields a short value that has no separators with a separator in two places, in many ways."""
    if value.isalnum() and len(value) <= 16:
        for first, second, separator in product(range(1, 7), range(2, len(value)), " -./"):
            if first < second:
                yield separator.join([value[:first], value[first:second], value[second:]])


def reshapings(value: str) -> Iterator[str]:
    """Yields values with more, fewer or other kinds of letters and digits."""
    runs = list(_RUN.finditer(value))
    for run in runs[:10]:
        start, end = run.span()
        yield from (
            value[:start] + value[end:],
            value[:start] + value[end + 1 :],
            value[: max(start - 1, 0)] + value[end:],
        )
        yield from (value[: start + 1] + value[start:], value[:start] + value[start + 1 :])
        for at in dict.fromkeys([start, start + 1, end - 2, end - 1]):
            if start <= at < end:
                yield value[:at] + ("7" if run[0].isalpha() else "C") + value[at + 1 :]
        for length in _LENGTHS:
            if abs(length - len(run[0])) <= 4 or len(runs) <= 4 or length > 20:
                yield value[:start] + (run[0] * length)[:length] + value[end:]
    for field in list(_FIELD.finditer(value))[:10]:
        separator = value[field.end() : field.end() + 1] or value[field.start() - 1 : field.start()]
        for times in (1, 2, 5):
            yield value[: field.end()] + (separator + field[0]) * times + value[field.end() :]
        yield from (value[field.start() :], value[: field.end()])


def extensions(value: str) -> Iterator[str]:
    """Yields the value with something before it, after it or around it."""
    for character in string.ascii_uppercase + "0149":
        yield from (character + value, value + character)
    yield from (f'"{value}"', f"'{value}'", f"({value})", f"[{value}]", f"<{value}>")
    yield from (prefix + value for prefix in _PREFIXES)
    yield from (value + suffix for suffix in _SUFFIXES)


def character_slots(value: str) -> list[ValueSlot]:
    """Returns a slot for each character, whose options are the characters of its kind."""
    slots = []
    for at, character in enumerate(value[:_MOST_CHARACTERS_VARIED]):
        if character.isdigit():
            options = [*string.digits, "٣"]
        elif character.isalpha():
            letters = string.ascii_uppercase + "ÄÖÜÉЖ"
            options = list(letters if character.isupper() else letters.lower())
        else:
            options = _COMMON_SEPARATORS + _RARE_SEPARATORS
        slots.append(ValueSlot(at, at + 1, options))
    return slots


def foreign_slots(value: str) -> list[ValueSlot]:
    """Returns slots for the ends and the middle of each run, whose options are characters of other kinds."""
    slots = []
    for run in list(_RUN.finditer(value))[:8]:
        others = string.ascii_letters if run[0].isdigit() else string.digits + run[0][0].swapcase()
        for at in dict.fromkeys([run.start(), (run.start() + run.end()) // 2, run.end() - 1]):
            slots.append(ValueSlot(at, at + 1, [*others, *string.punctuation]))
    return slots


def pair_slots(value: str) -> list[ValueSlot]:
    """Returns slots for pairs of digits and short numbers, which may be a day, a month or a region."""
    pairs = [f"{number:02}" for number in range(100)]
    slots = []
    for run in _RUN.finditer(value):
        if run[0].isdigit() and len(run[0]) <= 3:
            numbers = [
                *pairs,
                *string.digits,
                *map(str, range(100, 260, 3)),
                "128",
                "199",
                "200",
                "249",
                "255",
            ]
            slots.append(ValueSlot(*run.span(), numbers))
        elif run[0].isdigit():
            slots += [
                ValueSlot(at, at + 2, pairs)
                for at in range(run.start(), min(run.end() - 1, run.start() + 6), 2)
            ]
    return slots[:5]


def word_slots(value: str) -> list[ValueSlot]:
    """Returns slots for the first and last run of letters, which may be a month, a country or a domain."""
    runs = [run for run in _RUN.finditer(value) if run[0].isalpha() and 2 <= len(run[0]) <= 9]
    slots = []
    for run in dict.fromkeys(runs[:1] + runs[-1:]):
        words = _WORDS.split()
        if len(run[0]) <= 3:
            words += map("".join, product(string.ascii_lowercase, repeat=2))
        slots.append(ValueSlot(*run.span(), [word.upper() for word in words] if run[0].isupper() else words))
    return slots
