"""Does one job on a value that a black box masks: tries changes to it, and keeps those that stay masked."""

import string
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from ..text.characters import shape_of
from . import edits
from .edits import Slot
from .families import Family, Job
from .seeds import repaired
from .sheets import Line
from .surroundings import AFTER, BEFORE

_DIGITS_TESTED = 10
_SHORTEST_CHECKED = 4
_NEAR_IN_LENGTH = 4
_MOST_OPTIONS_WITH_A_CHECKSUM = 200
_SHORTEST_IBAN = 15

Taken = dict[int, dict[str, Line]]
"""For the number of each slot, the options that it takes, each with the line that showed it."""


class Variation:
    """`masked` gives those of some lines whose values are masked whole under the family's label."""

    def __init__(self, family: Family, job: Job, masked: Callable[[Sequence[Line]], list[Line]]) -> None:
        self._family, self._line, self._rank = family, job.line, job.rank
        self._value = job.line.value
        self._masked = masked

    def other_shapes(self) -> list[Line]:
        """They may be masked under any label, so the caller tries them."""
        value, check_at = self._value, self._check_at()
        values = [*edits.respellings(value), *edits.extensions(value)]
        if value.isalnum() and self._family.is_first("regrouped", len(value)):
            values += edits.regroupings(value)
        for changed in edits.reshapings(value):
            is_near = abs(len(changed) - len(value)) <= _NEAR_IN_LENGTH
            values += self._repairs(changed) if check_at is not None and is_near else [changed]
        return [self._line._replace(value=one.strip()) for one in dict.fromkeys(values)]

    def surround(self) -> None:
        line = self._line
        befores = self._masked([line._replace(before=one) for one in BEFORE])
        afters = self._masked([line._replace(after=one) for one in AFTER])
        pairs = list(zip_longest(befores, afters, fillvalue=line))
        both = [first._replace(after=second.after) for first, second in pairs]
        masked = self._masked(both)
        for together, apart in zip(both, pairs, strict=True):
            for one in [together] if together in masked else apart:
                self._family.keep(one, self._rank)

    def sweep(self) -> None:
        slots = edits.character_slots(self._value)
        self._keep(slots, self._taken(slots))

    def sweep_further(self) -> None:
        for slots in (edits.pair_slots(self._value), edits.word_slots(self._value)):
            taken = self._taken(slots)
            self._keep(
                slots, {number: taken[number] for number in taken if _is_choosy(slots[number], taken[number])}
            )
        if self._check_at() is None:
            slots = edits.foreign_slots(self._value)
            self._keep(slots, self._taken(slots))

    def _taken(self, slots: list[Slot]) -> Taken:
        """Learns what each slot takes, one change at a time."""
        check_at = self._check_at()
        tried: dict[tuple[int, str], list[Line]] = {}
        for number, slot in enumerate(slots):
            if check_at is not None and len(slot.options) > _MOST_OPTIONS_WITH_A_CHECKSUM:
                continue
            is_checked = check_at is not None and not slot.start <= check_at < slot.end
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

    def _keep(self, slots: list[Slot], taken: Taken) -> None:
        """Keeps a few values that hold, between them, every option of every slot."""
        family, check_at = self._family, self._check_at()
        rows = _rows(taken)
        combined = []
        for row in rows:
            value = self._value
            for number in reversed(row):
                value = slots[number].filled(value, row[number])
            combined.append(self._lines(value, check_at is not None))
        masked = set(self._masked(list(chain.from_iterable(combined))))
        for row, lines in zip(rows, combined, strict=True):
            if together := next((one for one in lines if one in masked), None):
                family.keep(together, self._rank)
            else:
                for number, option in row.items():
                    family.keep(taken[number][option], self._rank + 0.5)
        for options in taken.values():
            for line in options.values():
                family.take_in(line)
                if check_at is not None and family.is_first(shape_of(self._value), line.value[check_at:][:1]):
                    family.keep(line, self._rank)

    def _lines(self, value: str, repair: bool) -> list[Line]:
        return [self._line._replace(value=one) for one in (self._repairs(value) if repair else [value])]

    def _repairs(self, value: str) -> list[str]:
        """The value with each check character in turn. One of them should meet the checksum."""
        if len(value) >= _SHORTEST_IBAN and repaired(value) != value:
            return [repaired(value)]
        at = (self._check_at() or 0) + len(value) - len(self._value)
        if not 0 <= at < len(value):
            return [value]
        letters = string.ascii_uppercase if value[at].isupper() else string.ascii_lowercase
        return [
            value[:at] + one + value[at + 1 :] for one in (letters if value[at].isalpha() else string.digits)
        ]

    def _check_at(self) -> int | None:
        shape = shape_of(self._value)
        if shape not in self._family.check_at:
            self._family.check_at[shape] = self._find_check()
        return self._family.check_at[shape]

    def _find_check(self) -> int | None:
        """A value has a checksum if most changes of one digit unmask it."""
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


def _is_choosy(slot: Slot, taken: dict[str, Line]) -> bool:
    """Whether it takes only some of the options of one length. Otherwise single characters say it all."""
    lengths = {len(option) for option in taken}
    return any(len(one) in lengths and one not in taken for one in slot.options)


def _rows(taken: Taken) -> list[dict[int, str]]:
    """Each row has an option for each slot that has one left."""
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
