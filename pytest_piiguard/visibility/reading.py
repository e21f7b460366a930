"""Reads one result of a guard: which stretches of the text it hides, and which it gives away after all."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from ..model import Copy, Doubt, Edit, Range, Returned
from ..text.escapes import without_added_escapes
from ..text.offsets import in_both, overlapping
from .changes import Changes, left_of, without
from .comparing import by_words, exactly
from .copies import Copies
from .decoding import kind_of_escapes
from .edits import WINDOW, edits_between, in_the_case_of, joined
from .long_texts import by_windows, is_short
from .placeholders import Placeholder, Style
from .relation import SCRUBBED, doubt_about, is_cut_off, is_scrubbed_whole, size_of
from .words import letters_of

_WORDS_OF_A_NAME = 4
"""One short tag for a text of up to this many words is read like any other, as it may hold the initials."""
_LONGEST_SHOWN = 300


class Reading(NamedTuple):
    """Says what one result shows of its text."""

    hidden: Sequence[Range] = ()
    """These stretches cannot be read anywhere in the result. They are in order and apart."""
    edits: Sequence[Edit] = ()
    copies: Sequence[Copy] = ()
    doubt: Doubt | None = None
    unexplained: Sequence[Edit] = ()
    """These edits are not known placeholders, so what they share with the text may be chance."""
    reply: str = ""
    """This is the reply with its escapes. Of several, it is the one that hides least."""


class Sent(NamedTuple):
    """Holds a text that went to a guard, and all that is known for reading a result."""

    text: str
    style: Style = Style()
    values: Sequence[Range] = ()
    """This is where its values are known to stand, in order and apart."""
    is_field: bool = False
    """It went in a payload, where a scrubber may hide a field whole."""

    def read(self, returned: Returned, with_copies: bool = True) -> Reading:
        """Reads a result. A character is hidden if every place of the text hides it, and no copy shows it.

        >>> Sent("I am Ann Lee.").read(Returned(["I am <name>."])).hidden
        [(5, 12)]
        >>> Sent("I am Ann Lee.").read(Returned(["I am <name>."], elsewhere=["from Lee"])).hidden
        [(5, 8)]
        """
        replies, elsewhere = returned.texts, returned.elsewhere
        if not replies:  # the result has another shape, but may still hold the text
            *elsewhere, longest = sorted(elsewhere, key=len) or [""]
            replies = [longest]
        if self.text in replies:
            return Reading()
        places = {reply: self._changes_in(reply) for reply in replies}
        for reply, changes in places.items():
            if changes.doubt is Doubt.UNRELATED:
                return Reading(edits=[self._all_of_it(reply)], doubt=Doubt.UNRELATED)
        hidden = reduce(in_both, [changes.hidden for changes in places.values()])
        written = [edit for changes in places.values() for edit in changes.written]
        others = [string for changes in places.values() for string in changes.moved]
        others += map(self.style.without_own_pieces, elsewhere)
        copies = []
        if with_copies and (written or others):
            search = Copies(self.text, written, filter(str.strip, others), self.style.hashes)
            copies = search.among(hidden, self.values)
        reply = min(places, key=lambda one: sum(end - start for start, end in places[one].hidden))
        unexplained = sorted({edit for changes in places.values() for edit in changes.unexplained})
        edits, doubt = places[reply].edits, places[reply].doubt
        return Reading(without(self.text, hidden, copies), edits, copies, doubt, unexplained, reply)

    def read_field(self, returned: Returned) -> Reading:
        """Reads the result for a field of a payload whose rest came through, and so is no error message.

        A scrubber that works by name may remove the field, or put anything in its place. That hides all of it
        but what a copy shows.

        >>> Sent("tovaki47").read_field(Returned(elsewhere=["status"])).hidden
        [(0, 8)]
        """
        if returned.texts and (reading := self.read(returned)).doubt is not Doubt.UNRELATED:
            return reading._replace(doubt=None)
        whole, written = [(0, len(self.text))], [self._all_of_it(one) for one in returned.texts]
        strings = filter(str.strip, [*returned.texts, *returned.elsewhere])
        copies = Copies(self.text, written, strings, self.style.hashes).among(whole, self.values)
        return Reading(without(self.text, whole, copies), written[:1] or [self._all_of_it("")], copies)

    def with_escapes(self, reading: Reading) -> Reading:
        """Makes a reading's edits show the reply's escapes, and names those where they disguise a word."""
        text, reply = self.text, reading.reply
        if max(len(text), len(reply)) > 4 * WINDOW or without_added_escapes(text, reply) == reply:
            return reading
        edits = joined(text, edits_between(text, reply))
        return reading._replace(edits=edits, copies=[*reading.copies, *self._escaped(edits, reading.hidden)])

    def _escaped(self, edits: Sequence[Edit], hidden: Sequence[Range]) -> Iterator[Copy]:
        for start, end, new in edits:
            is_disguised = letters_of(self.text[start:end]) not in letters_of(new)
            if is_disguised and (form := kind_of_escapes(new)) and not overlapping(hidden, start, end):
                yield Copy(start, end, f"as {form}")

    def _changes_in(self, reply: str) -> Changes:
        """Reads the reply at one place, and says if it may be a failure."""
        text, style = self.text, self.style
        placeholders = style.placeholders_in(text, reply)
        is_usual = bool(SCRUBBED.fullmatch(reply))
        is_whole = (is_usual and self.is_field) or is_scrubbed_whole(text, reply, style)
        may_be_initials = size_of(text) <= _WORDS_OF_A_NAME and reply.count(" ") < _WORDS_OF_A_NAME - 1
        if is_whole and (is_usual or style.is_given(reply) or not may_be_initials):
            fillings = [one.filling for one in placeholders] or [reply]
            return Changes(
                [(0, len(text))] if text else [], [self._all_of_it(reply)], moved=[] if is_usual else fillings
            )
        if not (changes := exactly(text, reply, style, placeholders)):
            plain = without_added_escapes(text, reply)
            text = in_the_case_of(plain, text)
            if (text, plain) != (self.text, reply):
                reply, placeholders = plain, style.placeholders_in(text, plain)
                changes = Changes() if text == reply else exactly(text, reply, style, placeholders)
        if not changes:
            changes = (
                by_words(text, reply, style, placeholders, is_all=True)
                if is_short(text, reply)
                else by_windows(text, reply, style)
            )
        return (
            changes
            if changes.doubt or is_whole
            else changes._replace(doubt=_doubt(text, reply, style, placeholders, changes))
        )

    def _all_of_it(self, reply: str) -> Edit:
        return Edit(0, len(self.text), reply[:_LONGEST_SHOWN])


def _doubt(
    text: str, reply: str, style: Style, placeholders: Sequence[Placeholder], changes: Changes
) -> Doubt | None:
    """Says whether a reply that could be read has lost all of the text, or its end."""
    if not changes.hidden:
        return None
    if not left_of(text, [(0, len(text))], changes.hidden):
        return doubt_about(text, reply, placeholders, style)
    last = changes.edits[-1] if changes.edits else None
    return Doubt.CUT_OFF if last and is_cut_off(text, reply, last, placeholders) else None
