"""Tells a part of a value that a guard kept from one that its replacement has by chance.

One reply cannot show that: a fake address may end in .com because the real one did, or because many do. So
the guard is asked again. A part is cleared on one of these grounds:

1. It is gone from another reply, though the text still has it. For a guard that always gives a value the same
   fake, a few of the hidden characters are changed first.
2. The guard still writes it when the text no longer has it, and hides what the text has there now.
3. It is the fixed start of a code, such as the EMP of EMP-123456, and stands in the same tag whatever the
   number.
4. It is at most three characters of a fake, and does not follow when they are changed in the text.

What is asked depends only on the text and its replies, never on which other texts were run.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from ..model import Copy, Doubt, Edit, Range, Returned
from ..text.characters import HAN_OR_KANA, is_telling
from ..text.offsets import in_both, outside, overlapping, united
from .changes import left_of, with_letters, without
from .copies import PLAIN
from .edits import BRACKETED, WINDOW, WORD, shared_end, shared_start
from .reading import Reading, Sent
from .variants import Variants
from .words import keys_of, letters_of, weight

Ask = Callable[[str], Returned | None]
"""This gives another text to the guard, in the same way as the first. It returns None if that fails."""

_PATIENCE = 3
"""A guard is asked until so many replies in a row have cleared nothing."""
_PATIENCE_WITH_FAKES = 24
_MOST_QUESTIONS = 72
_FEW_CHARACTERS = 3
_PROOFS = 2
"""A few characters of a fake count as kept once they have followed so many changes, and digits one more."""
_TIMES_IN_FAKES = 4
"""A word is a fake's own once it has come so often. One that few fakes have may still be kept on purpose."""
_TRIES = 4
_LONGEST_CHANCE = 16
"""No copy with more characters than these is chance, and no fake equals a longer value."""
_NEAR, _REACH = 4, 40
_NUMBER = re.compile(r"\d+")
_CODE = re.compile(r"[^\d@]{1,20}(?P<number>\d[^@\s]*)")
_USUAL_START = re.compile(
    r"https?://(?:www\.)?|(?<![A-Z])[A-Z]{2}(?=\d\d(?:[ -]?[A-Z\d]){11})", re.IGNORECASE
)
"""This matches the scheme of a URL and the country of an IBAN, which every fake of those has too."""
_TURN = re.compile(r"[^\W\d_](?=\d)")
_PART = re.compile(r"[^\s,;，。、]+")
_GLUED = re.compile(r"[A-Za-z0-9.@+/_:?=&%~#-]*")


def without_chance(
    sent: Sent, first: Returned, reading: Reading, marks: Sequence[Range], ask: Ask
) -> Reading:
    """Hides the parts of a reading that only look visible.

    `first` is the result that was read. `marks` are the values and other stretches on which a verdict will
    rest, in order and apart.
    """
    style = sent.style
    draws_fakes = style.writes_fakes and style.varies
    if style.answers_alike or not (reading.unexplained or reading.copies or draws_fakes):
        return reading
    questions = _Questions(sent, first, reading, marks, ask)
    may_be_an_error = reading.doubt in (Doubt.ONLY_A_PLACEHOLDER, Doubt.ONLY_UNKNOWN_TAGS)
    if draws_fakes and may_be_an_error and (again := ask(sent.text)) and again.texts != first.texts:
        reading = reading._replace(doubt=None)  # an error message would have come again
    if draws_fakes:
        questions.clear_equal_fakes()
    hidden = questions.settled()
    copies = [one for one in reading.copies if left_of(sent.text, [one[:2]], hidden)]
    return reading._replace(
        hidden=_joined(sent.text, hidden) if style.writes_fakes else hidden, copies=copies
    )


def may_equal_a_fake(value: str) -> bool:
    """Tells whether a value is a few short words, such as a name, which a random fake may equal by chance."""
    return len(value) <= _LONGEST_CHANCE and all(map(str.isalpha, keys_of(value)))


def past_a_repeat(text: str, first: Returned, ask: Ask) -> Ask:
    """Returns a way to ask that passes over a fake which was drawn for a text twice by chance.

    A repeat is chance if the next two replies are both new. A guard that only fails now and again gives the
    same placeholder in both, so its repeat stands.
    """

    def ask_on(other: str) -> Returned | None:
        second = ask(other)
        if other != text or text in first.texts or not second or second.texts != first.texts:
            return second
        third = ask(text)
        if not third or third.texts == first.texts:
            return second
        fourth = ask(text)
        return third if fourth and fourth.texts not in (first.texts, third.texts) else second

    return ask_on


class _Questions:
    """Asks a guard about one text and its variants, and collects what turns out to be hidden."""

    def __init__(
        self, sent: Sent, first: Returned, reading: Reading, marks: Sequence[Range], ask: Ask
    ) -> None:
        self._sent, self._text, self._first, self._reading, self._ask = sent, sent.text, first, reading, ask
        self._marks = marks
        self._variants = Variants(sent.text)
        self._varies, self._writes_fakes = sent.style.varies, sent.style.writes_fakes
        self._certain = united(one[:2] for one in reading.copies if not self._may_be_chance(one))
        """These copies are too long to be chance, so no answer clears them."""
        self._suspect = without(self._text, united(self._suspects()), self._certain)
        self._edges = self._edges_in(self._text, reading)
        self._hidden = self._surely_hidden = without(self._text, reading.hidden, self._edges)
        self._fakes = united(
            one[:2]
            for one in reading.unexplained
            if sent.style.is_a_fake(one.text, sent.text[one.start : one.end])
        )
        self._written_anyway: Counter[Range] = Counter()
        """This counts how often the guard wrote a word that the text no longer had."""
        self._followed: Counter[Range] = Counter()
        """This counts how often a word showed in its new spelling, beside something that was still hidden."""

    def settled(self) -> Sequence[Range]:
        """Asks until nothing is in doubt or no answer clears any more, and returns what is hidden."""
        if self._writes_fakes:
            starts = [
                one.span() for part in self._suspect for one in _USUAL_START.finditer(self._text, *part)
            ]
            self._clear(
                [(start, end) for start, end in starts if overlapping(self._hidden, end, end + _REACH)]
            )
        quiet, doubts = 0, self._in_doubt()
        for number in range(_MOST_QUESTIONS):
            if not doubts or quiet >= (
                _PATIENCE_WITH_FAKES if self._writes_fakes or self._varies else _PATIENCE
            ):
                break
            if number % 3 == 0:
                self._ask_without(doubts, all_at_once=number % 2 == 0)
            elif number == 1 or (self._varies and number % 6 != 2):
                self.ask_the_same()
            else:
                self._ask_with_other_values()
            before, doubts = doubts, self._in_doubt()
            quiet = quiet + 1 if doubts == before else 0
        self._clear(list(filter(self._is_unproven, doubts)))
        return without(self._text, self._hidden, self._kept_at_times() if self._varies else ())

    def _kept_at_times(self) -> Iterator[Range]:
        """Yields the cleared parts that a guard keeps on some of its calls, as if by chance.

        A word is kept if another one in its place comes back in some replies and not in others. The last
        digits of a number cannot be changed like that, so they are kept if they come back again and again.
        """
        text = self._text
        cleared = in_both(left_of(text, self._suspect, self._surely_hidden), self._hidden)
        words = [
            one for part in cleared for one in WORD.finditer(text, *part) if len(one[0]) > _FEW_CHARACTERS
        ]
        ends = {end for _, end in self._marks}
        numbers = [one.span() for one in words if one[0].isdigit() and one.end() in ends]
        yield from (one for one, times in self._times_back(text, numbers) if 2 * times >= _TRIES)
        names = [one.span() for one in words if one[0].isalpha()]
        variant = self._variants.with_others_in(names)
        yield from (one for one, times in self._times_back(variant, names) if 0 < times < _TRIES)

    def _times_back(self, text: str, parts: Sequence[Range]) -> Iterator[tuple[Range, int]]:
        """Sends a short text a few times, and counts the replies that have each of its unique parts."""
        if not parts or len(text) > WINDOW:
            return
        replies = [" ".join(returned.texts) for _ in range(_TRIES) if (returned := self._ask(text))]
        for start, end in parts if len(replies) == _TRIES else ():
            if text.count(part := text[start:end]) == 1:
                yield (start, end), sum(part in reply for reply in replies)

    def ask_the_same(self) -> Sequence[Range]:
        """Clears the suspect parts that another reply for the same text hides, and returns all it hides."""
        returned = self._ask(self._text)
        if not returned or (returned.texts, returned.elsewhere) == (self._first.texts, self._first.elsewhere):
            return ()
        self._varies = True
        self._clear_as_in(reading := self._read(self._text, returned))
        return reading.hidden

    def clear_equal_fakes(self) -> None:
        """Clears the short words that two more replies both hide, since a fake name may be the real one.

        A longer value that came back was missed, and a guard that fails now and again must not pass.
        """
        others = self.ask_the_same()
        if parts := left_of(self._text, others, self._hidden):
            for start, end in in_both(parts, self.ask_the_same()):
                if may_equal_a_fake(self._text[start:end]):
                    self._clear([(start, end)])

    def _ask_with_other_values(self) -> None:
        """Changes a few characters of each value, and clears what the reply to that hides."""
        values = [value for one in self._suspect for value in overlapping(self._marks, *one) or [one]]
        groups = (in_both([value], self._surely_hidden) for value in dict.fromkeys(values))
        variant = self._variants.with_a_few_changes_in(groups)
        if variant == self._text or not (returned := self._ask(variant)):
            return
        reading = self._read(variant, returned)
        if not self._sent.style.writes_in_place:  # the sample has shown nothing of how it writes
            self._writes_fakes = self._writes_fakes or self._has_other_fakes(variant, reading)
        if self._writes_fakes:
            self._clear_as_in(reading)
        tags = {(start, end, _NUMBER.sub("", new)) for start, end, new in reading.edits}
        same = (one for one in self._reading.unexplained if (*one[:2], _NUMBER.sub("", one.text)) in tags)
        self._clear([edit[:2] for edit in same if self._is_a_code(edit, variant)])

    def _ask_without(self, doubts: Sequence[Range], all_at_once: bool) -> None:
        """Changes the words in doubt, and clears those that the guard then hides and yet writes.

        At times only half of them are changed, since the guard may need one to find the value at all.
        """
        words = [word.span() for start, end in doubts for word in WORD.finditer(self._text, start, end)]
        words = words if all_at_once else self._variants.half_of(words)
        variant = self._variants.with_others_in(words)
        if not (returned := self._ask(variant)):
            return
        reading = self._read(variant, returned)
        written = {edit[:2]: letters_of(edit.text[:WINDOW]) for edit in reading.edits}
        places = list(written)
        # A word that is known to be hidden, and shows now, is the guard's too.
        seeming = (variant[start:end] for start, end in left_of(variant, self._hidden, reading.hidden))
        other_words = set(
            keys_of(" ".join([*returned.elsewhere, *seeming, *(edit.text for edit in reading.edits)]))
        )
        cleared = []
        for start, end in words:
            own, near = letters_of(self._text[start:end]), overlapping(places, start - 1, end + 1)
            if left_of(variant, [(start, end)], reading.hidden):
                self._followed[start, end] += self._is_still_beside_a_mask((start, end), reading)
            elif own in other_words or any(own in written[place] for place in near):
                self._written_anyway[start, end] += 1
                if self._written_anyway[start, end] >= (_TIMES_IN_FAKES if self._writes_fakes else 1):
                    cleared.append((start, end))
        self._clear(cleared)

    def _read(self, text: str, returned: Returned) -> Reading:
        """Reads a further result. One that may be a failure clears nothing."""
        sent = self._sent._replace(text=text)
        if returned.part and not returned.problem:  # a field may rightly be replaced by anything
            reading = sent.read_field(returned)
        else:
            reading = sent.read(returned, with_copies=bool(self._reading.copies))
        if reading.doubt not in (None, self._reading.doubt):
            return Reading()
        return reading._replace(hidden=without(text, reading.hidden, self._edges_in(text, reading)))

    def _is_still_beside_a_mask(self, word: Range, reading: Reading) -> bool:
        """Tells whether a variant's reading hides the nearest hidden character, so the value was found."""
        start, end = word
        near = overlapping(self._hidden, start - _REACH, end + _REACH)
        offsets = [high - 1 if high <= start else low for low, high in near]
        nearest = min(offsets, key=lambda at: max(start - at, at - end + 1), default=None)
        return nearest is not None and bool(overlapping(reading.hidden, nearest, nearest + 1))

    def _clear_as_in(self, reading: Reading) -> None:
        """Clears the suspect parts that a further reading hides."""
        self._clear(in_both(reading.hidden, self._suspect))

    def _clear(self, ranges: Iterable[Range]) -> None:
        self._hidden = without(self._text, united([*self._hidden, *ranges]), self._certain)

    def _in_doubt(self) -> list[Range]:
        """Returns the suspect parts that still look visible.

        One ends with its mark, and in a fake also where its letters turn into digits.
        """
        doubts: list[Range] = []
        for start, end in left_of(self._text, self._suspect, self._hidden):
            cuts = {
                start,
                end,
                *(at for mark in overlapping(self._marks, start, end) for at in mark if start < at < end),
            }
            cuts.update(one.end() for one in _TURN.finditer(self._text, start, end) if self._writes_fakes)
            doubts += with_letters(self._text, list(pairwise(sorted(cuts))))
        return doubts

    def _suspects(self) -> Iterator[Range]:
        """Yields the stretches in which a visible character may be chance.

        Those are the copies, and each replacement with what touches it, up to a space or the end of its mark.
        """
        text, marks = self._text, self._marks
        yield from (one[:2] for one in self._reading.copies)
        for start, end, _ in self._reading.unexplained:
            before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
            glued, own = (
                (start - _glued(before[::-1]), end + _glued(after)),
                overlapping(marks, start - 1, end + 1),
            )
            yield from outside(glued, [one for one in overlapping(marks, *glued) if one not in own])
            yield from own

    def _may_be_chance(self, copy: Copy) -> bool:
        """Tells whether a copy or a hash is so short that a random token or a fake may have it too."""
        if copy.is_faint:
            return True
        is_short = copy.end - copy.start <= _LONGEST_CHANCE
        return copy.how.startswith(PLAIN) and (is_short or self._sent.style.writes_fakes)

    def _edges_in(self, text: str, reading: Reading) -> list[Range]:
        """Returns the first and last characters that a fake or a token shares with what it replaced.

        They may be too few to count in one reply, and yet be the rest of a word that the guard has cut.
        """
        if not (self._sent.style.writes_fakes or self._sent.style.varies):
            return []
        edges = []
        for start, end, new in reading.unexplained:
            olds, news = list(_PART.finditer(text, start, end)), _PART.findall(new)
            if len(olds) == len(news):
                pairs = [(*old.span(), one) for old, one in zip(olds, news, strict=True)]
            else:
                pairs = [(start, end, new)]
            for low, high, one in pairs:
                head, tail = shared_start(text[low:high], one), shared_end(text[low:high], one)
                edges += [(low, low + head)] if low == start or head > _FEW_CHARACTERS else []
                edges += [(high - tail, high)] if high == end or tail > _FEW_CHARACTERS else []
        return united(with_letters(text, edges))

    def _is_unproven(self, doubt: Range) -> bool:
        """Tells whether a doubt is a few characters in a fake that were never seen to come from the text.

        A guard may not find the value without them, as without the 19 of a year. Most of its fakes then have
        them too, and a verdict on them would change from run to run.
        """
        words = [word.span() for word in WORD.finditer(self._text, *doubt)]
        letters = letters_of(self._text[doubt[0] : doubt[1]])
        if not words or sum(map(weight, letters)) > _FEW_CHARACTERS:
            return False
        if any(self._followed[word] >= _PROOFS + letters.isdigit() for word in words):
            return False
        start, end = words[0][0], words[-1][1]
        if not self._writes_fakes:
            is_only_an_edge = not left_of(self._text, [doubt], self._reading.hidden)
            return is_only_an_edge and not self._varies  # else it has stayed in every reply
        low, high = next(
            iter(overlapping(self._marks, start, end) or overlapping(self._fakes, start, end)), (0, 0)
        )
        is_first, is_last = (not overlapping(self._hidden, *side) for side in ((low, start), (end, high)))
        if is_first and is_last:
            return False
        is_at_an_end = is_last or (is_first and not letters.isdigit())
        if self._varies and is_at_an_end and not HAN_OR_KANA.match(letters):  # it has stayed in every reply
            return False
        is_in_a_word = self._text[start - 1 : start].isalnum() or self._text[end : end + 1].isalnum()
        is_near_a_fake = bool(overlapping(self._fakes, start - _NEAR, end + _NEAR))
        return is_near_a_fake and (is_in_a_word or not (is_first or is_last))

    def _is_a_code(self, edit: Edit, variant: str) -> bool:
        """Tells whether an edit puts a tag for a code, and shows only the letters that all such have."""
        start, end, new = edit
        code = _CODE.fullmatch(self._text, start, end)
        if not (code and BRACKETED.fullmatch(new)) or self._text[start:end] == variant[start:end]:
            return False
        is_followed = any(count and start <= word[0] < end for word, count in self._followed.items())
        return not is_followed and not left_of(self._text, [code.span("number")], self._hidden)

    def _has_other_fakes(self, variant: str, reading: Reading) -> bool:
        """Tells whether a variant got a fake that the text did not get."""
        others = set(reading.unexplained).difference(self._reading.edits)
        return any(self._sent.style.is_a_fake(new, variant[start:end]) for start, end, new in others)


def _glued(text: str) -> int:
    """Counts the first characters that may still belong to an address or a number."""
    return match.end() if (match := _GLUED.match(text)) else 0


def _joined(text: str, hidden: Sequence[Range]) -> list[Range]:
    """Joins the stretches with no letter between them, since a fake has the same punctuation by chance."""
    gaps = [(one[1], other[0]) for one, other in pairwise(hidden)]
    return united(
        [*hidden, *((start, end) for start, end in gaps if not any(map(is_telling, text[start:end])))]
    )
