"""The search for probes where no pattern can be read: seeds, then small changes to what was masked."""

import heapq
import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice, zip_longest
from random import Random
from typing import NamedTuple

from ..text.characters import script_of, shape_of
from . import edits
from .asking import Asker, probe_of, telling
from .edits import Slot
from .results import BlindSpot, Probe
from .seeds import corpus_contexts, random_values, repaired, seeds
from .sheets import Line, Sheets, sheets_of, text_of
from .surroundings import AFTER, BEFORE, CALLS_FOR_BLIND_SPOTS, USUAL_AFTER, USUAL_BEFORE, blind_spot

_SHARE_FOR_SEEDS = 0.2
_SHARE_FOR_SEARCH = 0.68
_RANDOM_SEEDS = 9_000
_AT_ONCE = 400
_MOST_LINES_IN_A_PROBE = 8
_MOST_CHARACTERS = 300_000
_LONGEST_VALUE = 120
_CONTEXTS = (
    "passport license account ssn phone", "tax id card number", "employee customer member patient id",
    "postcode zip plate vehicle", "date of birth",
)  # fmt: skip


class Job(NamedTuple):
    """Work on one value. The lower its rank, the newer the value's shape."""

    rank: float
    order: int
    work: Callable[["Family", Line, float], None]
    line: Line


@dataclass
class Family:
    """All that is masked under one label. Families take turns, so that none uses up the budget."""

    label: str
    jobs: list[Job] = field(default_factory=list)
    traits: set[object] = field(default_factory=set)
    kept: dict[Line, float] = field(default_factory=dict)
    """Each with its rank."""
    check_at: dict[str, int | None] = field(default_factory=dict)
    """For each shape, the offset of the character that puts its checksum right, if it has one."""
    calls: int = 0


class Explorer:
    def __init__(self, asker: Asker, calls: int, report: Callable[[], None]) -> None:
        self.probes: list[Probe] = []
        self.blind_spots: list[BlindSpot] = []
        self._asker, self._sheets, self._report = asker, Sheets(asker), report
        self._first_call, self._calls = asker.calls, calls
        self._families: dict[str, Family] = {}
        self._random = Random(0)
        self._order = count()
        self._share = _SHARE_FOR_SEEDS

    def search(self) -> None:
        self._sow()
        self._share = _SHARE_FOR_SEARCH
        while self._has_calls() and (busy := [one for one in self._families.values() if one.jobs]):
            family = min(busy, key=lambda one: one.calls)
            job, calls = heapq.heappop(family.jobs), self._asker.calls
            self._asker.origin = family.label
            job.work(family, job.line, job.rank)
            family.calls += self._asker.calls - calls
        self._share = 1
        self._find_blind_spots()
        self._confirm()

    # Seeds

    def _sow(self) -> None:
        self._asker.origin = "a seed"
        known = list(seeds())
        self._random.shuffle(known)
        known.sort(key=_by_variety())
        contexts = corpus_contexts()
        values = [*known, *islice(random_values(self._random), _RANDOM_SEEDS)]
        self._try_seeds(Line(value) for value in values[:_AT_ONCE])
        self._try_seeds(Line(value, contexts[value]) for value in known[:_AT_ONCE] if value in contexts)
        self._try_seeds(Line(value) for value in values)
        self._try_seeds(Line(value, contexts[value]) for value in known if value in contexts)
        self._try_seeds(Line(value, context) for value in known[:_AT_ONCE] for context in _CONTEXTS)
        if not self._families:
            self._share = _SHARE_FOR_SEARCH / 2
            self._try_seeds(Line(value) for value in random_values(self._random))
        if not self._families:  # it may take a text to be one value
            self._share, self._sheets.most_lines = _SHARE_FOR_SEARCH * 0.8, 1
            self._try_seeds(Line(value, "", "", "") for value in values)

    def _try_seeds(self, lines: Iterable[Line]) -> None:
        lines = iter(lines)
        while self._has_calls() and (some := list(islice(lines, _AT_ONCE))):
            parts = self._try(some)
            self._try(parts)

    # Changes

    def _try(self, lines: Sequence[Line]) -> list[Line]:
        """Takes in the values that are masked whole, and gives back the masked parts of the others."""
        parts = []
        for line, label, masked in self._answered(lines):
            if label:
                self._take_in(line, label)
            parts += [line._replace(value=part.strip()) for part in masked if len(part) > 3]
        return parts

    def _answered(self, lines: Sequence[Line]) -> Iterator[tuple[Line, str, list[str]]]:
        lines = [line for line in lines if 0 < len(line.value) <= _LONGEST_VALUE]
        size = min(self._sheets.most_lines * 2, 200)
        for start in range(0, len(lines), size):
            if not self._has_calls():
                return
            some = lines[start : start + size]
            for line, answer in zip(some, self._sheets.answers(some), strict=True):
                yield line, answer.label, answer.parts
            self._report()

    def _take_in(self, line: Line, label: str) -> None:
        """Keeps a value whose shape is new in some way, and plans the work on it."""
        family = self._families.setdefault(label, Family(label))
        if not (line.value.isascii() and line.value.isprintable()) and family.kept:
            rare = ("rare", *sorted({script_of(one) for one in line.value if not " " <= one <= "~"}))
            if rare not in family.traits:
                family.traits.add(rare)
                family.kept[line] = 1
            return
        news = [rank for rank, trait in _traits(line.value) if trait not in family.traits]
        if not news:
            return
        is_new_layout = ("layout", _layout(line.value)) not in family.traits
        family.traits.update(trait for _, trait in _traits(line.value))
        rank: float = min(news)
        family.kept[line] = rank
        # A short value costs less to work on, and is the likelier to be a format of its own.
        rank += len(line.value) / 100 + len(family.kept) / 2_000
        works = {self._reshape: rank}
        later = rank if is_new_layout else rank + 1
        works |= {self._surround: later + 0.1, self._sweep: later + 0.2, self._sweep_further: later + 0.9}
        for work, when in works.items():
            heapq.heappush(family.jobs, Job(when, next(self._order), work, line))

    def _reshape(self, family: Family, line: Line, rank: float) -> None:
        value = line.value
        values = [*edits.respellings(value), *edits.extensions(value)]
        if ("regrouped", len(value)) not in family.traits and value.isalnum():
            family.traits.add(("regrouped", len(value)))
            values += edits.regroupings(value)
        check_at = self._check_at(family, line)
        for changed in edits.reshapings(value):
            from_end = len(value) - check_at if check_at is not None else 0
            is_near = abs(len(changed) - len(value)) <= 4
            values += _repairs(changed, len(changed) - from_end) if from_end and is_near else [changed]
        self._try([line._replace(value=one.strip()) for one in dict.fromkeys(values)])

    def _check_at(self, family: Family, line: Line) -> int | None:
        """A value has a checksum if most changes of one digit unmask it."""
        value, shape = line.value, shape_of(line.value)
        if shape not in family.check_at:
            places = [at for at, one in enumerate(value) if one in string.digits][-10:]
            changed = {
                at: line._replace(value=f"{value[:at]}{(int(value[at]) + 1) % 10}{value[at + 1 :]}")
                for at in places
            }
            masked = self._masked(family, list(changed.values()))
            fixed = [at for at in places if changed[at] not in masked]
            has_checksum = len(places) >= 4 and len(fixed) > 0.6 * len(places)
            ends_in_letter = value[-1].isalpha() and has_checksum and fixed[-1] == places[-1]
            family.check_at[shape] = (
                (len(value) - 1 if ends_in_letter else fixed[-1]) if has_checksum else None
            )
        return family.check_at[shape]

    def _sweep(self, family: Family, line: Line, rank: float) -> None:
        self._fill(family, line, edits.character_slots(line.value), rank)

    def _sweep_further(self, family: Family, line: Line, rank: float) -> None:
        self._fill(family, line, edits.pair_slots(line.value), rank, only_choosy=True)
        self._fill(family, line, edits.word_slots(line.value), rank, only_choosy=True)
        if self._check_at(family, line) is None:
            self._fill(family, line, edits.foreign_slots(line.value), rank)

    def _fill(
        self, family: Family, line: Line, slots: list[Slot], rank: float, only_choosy: bool = False
    ) -> None:
        """Learns what each slot takes, one change at a time, and keeps a few values that hold all of it."""
        value, check_at = line.value, self._check_at(family, line)

        def versions(changed: str, repair: bool) -> list[Line]:
            if check_at is None or not repair:
                return [line._replace(value=changed)]
            at = check_at + len(changed) - len(value)
            return [line._replace(value=one) for one in _repairs(changed, at)]

        tried: dict[tuple[int, str], list[Line]] = {}
        for number, slot in enumerate(slots):
            if check_at is not None and len(slot.options) > 200:
                continue
            for option in slot.options:
                repair = option.isalnum() and not slot.start <= (check_at or 0) < slot.end
                tried[number, option] = versions(slot.filled(value, option), repair)
        masked = self._masked(family, [one for lines in tried.values() for one in lines])
        taken: dict[int, dict[str, Line]] = {}
        for (number, option), lines in tried.items():
            if found := next((one for one in lines if one in masked), None):
                taken.setdefault(number, {})[option] = found
        if only_choosy:
            taken = {
                number: options for number, options in taken.items() if _is_choosy(slots[number], options)
            }

        rows = list(zip_longest(*(_rotated(list(options), number) for number, options in taken.items())))
        combined = []
        for row in rows:
            changed = value
            for number, option in reversed(list(zip(taken, row, strict=True))):
                changed = changed if option is None else slots[number].filled(changed, option)
            combined.append(versions(changed, repair=True))
        masked = self._masked(family, [one for lines in combined for one in lines])
        for row, lines in zip(rows, combined, strict=True):
            together = [one for one in lines if one in masked][:1]
            apart = [
                taken[number][option] for number, option in zip(taken, row, strict=True) if option is not None
            ]
            for one in together or apart:
                family.kept.setdefault(one, rank if together else rank + 0.5)
        for options in taken.values():
            for one in options.values():
                self._take_in(one, family.label)
                check = ("check", shape_of(value), one.value[check_at or 0 :][:1])
                if check_at is not None and check not in family.traits:
                    family.traits.add(check)
                    family.kept.setdefault(one, rank)

    def _surround(self, family: Family, line: Line, rank: float) -> None:
        befores = self._masked(family, [line._replace(before=one) for one in BEFORE])
        afters = self._masked(family, [line._replace(after=one) for one in AFTER])
        pairs = list(zip_longest(befores, afters, fillvalue=line))
        both = [first._replace(after=second.after) for first, second in pairs]
        masked = self._masked(family, both)
        for together, apart in zip(both, pairs, strict=True):
            for one in [together] if together in masked else apart:
                family.kept.setdefault(one, rank)

    def _masked(self, family: Family, lines: Sequence[Line]) -> dict[Line, None]:
        return {line: None for line, label, _ in self._answered(lines) if label == family.label}

    # The result

    def _find_blind_spots(self) -> None:
        for family in self._families.values():
            if self._calls_left() < self._calls * (1 - _SHARE_FOR_SEARCH) * 0.7 + 2 * CALLS_FOR_BLIND_SPOTS:
                break
            first, *others = family.kept
            values = [first.value, *(one.value for one in others[:1] if one.context == first.context)]
            if spot := blind_spot(self._asker, values, first.context, family.label):
                self.blind_spots.append(spot)

    def _confirm(self) -> None:
        """Asks about each probe as a gate will. A probe holds several values only if calls are short."""
        ranked = [sorted(one.kept, key=one.kept.__getitem__) for one in self._families.values()]
        chosen: dict[str, list[Line]] = {label: [] for label in self._families}
        alone = self._at_the_edges()
        calls = max(self._calls_left() - len(alone), 0) * 0.95
        most_lines = min(self._sheets.most_lines, _MOST_LINES_IN_A_PROBE)
        lines = characters = 0
        for row in zip_longest(*ranked):
            for label, line in zip(self._families, row, strict=True):
                if line and lines < calls * most_lines and characters < _MOST_CHARACTERS:
                    chosen[label].append(line)
                    lines += 1
                    characters += len(line.written()[0])
        size = max(-int(-lines // max(calls, 1)), 1)
        texts = [(label, text_of([line])) for label, line in alone]
        for label, some in chosen.items():
            texts += [(label, text_of(sheet)) for sheet in sheets_of(some, size)]
        for label, text in dict.fromkeys(texts):
            self._asker.origin = label
            if self._calls_left() > 0 and telling(text, predictions := self._asker.ask(text, is_sheet=True)):
                self.probes.append(probe_of(text, predictions, label))
            self._report()

    def _at_the_edges(self) -> list[tuple[str, Line]]:
        """Values that are a whole text, which a line of a longer one cannot stand for."""
        most = max(self._calls_left() // 20 // max(len(self._families), 1), 1)
        lines = []
        for family in self._families.values():
            usual = [one for one in family.kept if (one.before, one.after) == (USUAL_BEFORE, USUAL_AFTER)]
            usual.sort(key=family.kept.__getitem__)
            lines += [(family.label, one._replace(before="", after="")) for one in usual[:most]]
        return lines

    def _calls_left(self) -> int:
        return int(self._calls * self._share) - (self._asker.calls - self._first_call)

    def _has_calls(self) -> bool:
        return self._calls_left() > 0


def _by_variety() -> Callable[[str], int]:
    """A sort key that puts one value of each layout before the second of any."""
    counts: dict[str, int] = {}

    def key(value: str) -> int:
        layout = _layout(value)
        counts[layout] = counts.get(layout, 0) + 1
        return counts[layout] + len(layout) // 8 + 3 * (not value.isascii())

    return key


def _layout(value: str) -> str:
    """The shape without its lengths: "A-9" for "EMP-123456". A jumble of letters and digits is "x"."""
    return re.sub(r"[Aa9]{5,}", "x", re.sub(r"([Aa9])\1+", r"\1", shape_of(value)))


def _traits(value: str) -> list[tuple[int, object]]:
    """What can be new about a value's shape, each with a rank: the lowest is the most telling."""
    shape, layout = shape_of(value), _layout(value)
    outline = re.sub(r"[Aa9x]+", "x", layout)
    traits: list[tuple[int, object]] = [(1, ("outline", outline)), (2, ("layout", layout))]
    traits.append((1, ("length", len(value), outline if len(outline) <= 3 else "")))
    padded = f"^{layout.lower()}$"
    traits += [(0, padded[at : at + 2]) for at in range(len(padded) - 1)]
    traits += [(1, padded[at : at + 4]) for at in range(len(padded) - 3)]
    traits += [(1, ("case", one)) for one in "Aa" if one in layout]
    for number, run in enumerate(re.findall(r"[Aa]+|9+", shape)):
        traits.append((1, ("run", number, run.lower())))
        traits.append((2, ("run", layout.lower(), number, len(run))))
    return traits


def _repairs(value: str, at: int) -> list[str]:
    """The value with each character of its kind at one offset. One of them should meet the checksum."""
    if (fixed := repaired(value)) != value and len(value) > 14:
        return [fixed]
    if not 0 <= at < len(value):
        return [value]
    letters = string.ascii_uppercase if value[at].isupper() else string.ascii_lowercase
    return [value[:at] + one + value[at + 1 :] for one in (letters if value[at].isalpha() else string.digits)]


def _is_choosy(slot: Slot, taken: dict[str, Line]) -> bool:
    """Whether it takes only some of the options of one length. Otherwise single characters say it all."""
    lengths = {len(option) for option in taken}
    refused = [one for one in slot.options if len(one) in lengths and one not in taken]
    return bool(refused)


def _rotated(options: list[str], steps: int) -> list[str]:
    """So that no value is one character over and over, which many checks refuse."""
    plain = [one for one in options if one.isascii()]
    steps = steps * 3 % max(len(plain), 1)
    return plain[steps:] + plain[:steps] + [one for one in options if not one.isascii()]
