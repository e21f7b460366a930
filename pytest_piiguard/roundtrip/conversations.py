"""Takes one conversation, or two that interleave, through a pseudonymiser turn by turn.

Over several turns a person must keep one placeholder, earlier placeholders must still be restored, and one
conversation must never get the names of another. `Play` runs the turns and has those checks.

Each line of such a document is a turn, and begins with the number of its conversation: `2: Jan pisze.`
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from ..errors import PiiguardError
from ..model import Document, Range, Span
from .subject import WHOLE_HISTORY, MaskedText, Memory, Subject
from .trip import NO_PLACEHOLDER, Flaw, Trip, plain_words

_TURN = re.compile(r"^(?P<conversation>\d): (?P<text>.*)$", re.MULTILINE)


class Play:
    """Masks a document's turns in order, and sends replies after each. `TURN_CHECKS` lists its checks."""

    def __init__(self, subject: Subject, document: Document, found: Sequence[Range]) -> None:
        self._document = document
        self._conversations: dict[str, _Conversation] = {}
        self._unrestored, self._crossed = (
            _FirstProblem(self._own_replies),
            _FirstProblem(self._swapped_replies),
        )
        for line, turn in enumerate(_TURN.finditer(document.text), start=1):
            number = turn["conversation"]
            if number not in self._conversations:
                self._conversations[number] = _Conversation(number, subject, document, found)
            self._conversations[number].say(turn.span("text"))
            self._unrestored.look(f"after turn {line}")
            self._crossed.look(f"after turn {line}")

    def no_leak(self) -> Iterator[Flaw]:
        """Yields a flaw for each mention that can still be read in its masked turn."""
        for conversation in self._conversations.values():
            yield from map(conversation.in_corpus_offsets, conversation.trip.no_leak())

    def one_placeholder(self) -> Iterator[Flaw]:
        """Yields a flaw for each person whose placeholder changes between turns.

        Only mentions that share a placeholder when masked as one text must do so over turns too.
        """
        for conversation in self._conversations.values():
            trip, whole = conversation.trip, conversation.as_one_text()
            for mentions in trip.people.values():
                if split := _split_pair(mentions, whole, trip):
                    remark = ", ".join(map(trip.shown, split))
                    yield conversation.in_corpus_offsets(Flaw(mentions[0].start, mentions[0].end, remark))

    def not_merged(self) -> Iterator[Flaw]:
        """Yields a flaw if two people in one conversation share a placeholder."""
        for conversation in self._conversations.values():
            for flaw in conversation.trip.not_merged():
                yield Flaw(0, len(self._document.text), flaw.remark)
                return

    def restored(self) -> Iterator[Flaw]:
        """Yields a flaw if a reply after some turn was not restored, or if no name was replaced at all."""
        if any(one.trip.placeholders for one in self._conversations.values()):
            yield from self._unrestored.flaws(self._document)
        else:
            yield Flaw(0, len(self._document.text), NO_PLACEHOLDER)

    def isolated(self) -> Iterator[Flaw]:
        """Yields a flaw if one conversation restored a name that only the other has met."""
        yield from self._crossed.flaws(self._document)

    def _own_replies(self) -> Iterator[str]:
        """Sends each conversation a reply with all of its placeholders so far, and yields what goes wrong."""
        for conversation in self._conversations.values():
            if conversation.trip.placeholders:
                try:
                    yield from (flaw.remark for flaw in conversation.trip.restored_reply())
                except KeyError as error:
                    if str(error).strip("'") not in " ".join(conversation.trip.placeholders):
                        raise
                    yield f"restore no longer knows {error}"

    def _swapped_replies(self) -> Iterator[str]:
        """Yields a remark for each placeholder that is restored to a name from the other conversation.

        Each conversation gets the other's placeholders, as if a user had guessed them, and its own.
        """
        for one, other in permutations(self._conversations.values(), 2):
            secret = _words_only_in(other.trip, one.trip)
            for placeholder in dict.fromkeys([*other.trip.placeholders, *one.trip.placeholders]):
                restored = _unless_refused(one.masked, placeholder)
                if secret & (plain_words(restored) - plain_words(placeholder)):
                    yield (
                        f"conversation {one.number} restored {placeholder} to {restored!r}, "
                        f"whom only conversation {other.number} has named"
                    )


TURN_CHECKS: Mapping[str, Callable[[Play], Iterator[Flaw]]] = {
    "turns_no_leak": Play.no_leak,
    "turns_one_placeholder": Play.one_placeholder,
    "turns_not_merged": Play.not_merged,
    "turns_restored": Play.restored,
    "isolated": Play.isolated,
}
"""This maps the name of each check of a conversation to the method that makes it."""


class _Excerpt(NamedTuple):
    """Holds some turns as a document of their own."""

    document: Document
    found: list[Range]
    """These are the ranges in which the pseudonymiser is told that the names are."""


def _excerpt(document: Document, found: Sequence[Range], turns: Sequence[Range]) -> _Excerpt:
    """Joins some turns into a document, and moves the gold spans and the `found` ranges with them."""
    text = ""
    spans: list[Span] = []
    ranges: list[Range] = []
    for first, last in turns:
        shift = len(text) - first
        for span in document.spans:
            if first <= span.start < last:
                spans.append(span._replace(start=span.start + shift, end=span.end + shift))
        for start, end in found:
            if start < last and first < end:  # a detector's span may run over the turn's edge
                ranges.append((max(start, first) + shift, min(end, last) + shift))
        text += document.text[first:last] + "\n"
    return _Excerpt(document._replace(text=text.removesuffix("\n"), spans=tuple(spans)), ranges)


class _Conversation:
    """Holds one conversation as far as it has come."""

    masked: MaskedText
    """This holds all of its turns as the model has seen them, and restores with the latest vault."""
    trip: Trip

    def __init__(self, number: str, subject: Subject, document: Document, found: Sequence[Range]) -> None:
        self.number, self._subject, self._document, self._found = number, subject, document, found
        self._memory = Memory()
        self._turns: list[Range] = []

    def say(self, turn: Range) -> None:
        """Masks the next turn, and brings `masked` and `trip` up to date.

        A pseudonymiser that can keep nothing between calls is sent the earlier turns again.
        """
        goes_alone = bool(self._turns) and self._subject.turns != WHOLE_HISTORY
        self._turns.append(turn)
        so_far = _excerpt(self._document, self._found, self._turns)
        sent = _excerpt(self._document, self._found, [turn]) if goes_alone else so_far
        masked = self._mask(sent, self._memory)
        self.masked = masked._replace(text=f"{self.masked.text}\n{masked.text}") if goes_alone else masked
        self.trip = Trip(self._subject, so_far.document, so_far.found, self.masked)

    def as_one_text(self) -> Trip:
        """Returns the trip of the same turns, masked in one call as a new conversation."""
        whole = _excerpt(self._document, self._found, self._turns)
        return Trip(self._subject, whole.document, whole.found, self._mask(whole, Memory()))

    def in_corpus_offsets(self, flaw: Flaw) -> Flaw:
        """Returns a flaw in a mention, with the offsets that the mention has in the corpus."""
        in_corpus = [span for span in self._document.spans if span.tags["conversation"] == self.number]
        starts = [span.start for span in self.trip.document.spans]
        shift = in_corpus[starts.index(flaw.start)].start - flaw.start
        visible = tuple((start + shift, end + shift) for start, end in flaw.visible)
        return Flaw(flaw.start + shift, flaw.end + shift, flaw.remark, visible)

    def _mask(self, excerpt: _Excerpt, memory: Memory) -> MaskedText:
        return self._subject.mask(excerpt.document.text, self._document.language, excerpt.found, memory)


class _FirstProblem:
    """Keeps the first problem that a check meets, for a check that runs after every turn.

    An exception is kept until the flaws are asked for, so that it spoils no other check.
    """

    def __init__(self, look: Callable[[], Iterator[str]]) -> None:
        self._look, self._remark = look, ""
        self._error: Exception | None = None

    def look(self, when: str) -> None:
        """Runs the check, unless it has met a problem already. `when` names the turn."""
        if self._remark or self._error:
            return
        try:
            if remark := next(self._look(), ""):
                self._remark = f"{when}: {remark}"
        except TimeoutError:  # another call might hang too
            raise
        except Exception as error:
            self._error = error

    def flaws(self, document: Document) -> Iterator[Flaw]:
        """Yields the problem as a flaw of the whole document, or raises the exception that was kept."""
        if self._error:
            raise self._error
        if self._remark:
            yield Flaw(0, len(document.text), self._remark)


def _split_pair(mentions: Sequence[Span], whole: Trip, in_turns: Trip) -> Sequence[Span]:
    """Returns two mentions that have one placeholder in `whole` and two `in_turns`, if there are any.

    A mention that was not replaced is left out, as it counts as a leak instead.
    """
    hidden = [span for span in mentions if whole.identity(span) and in_turns.identity(span)]
    for one, other in combinations(hidden, 2):
        if whole.identity(one) == whole.identity(other) and in_turns.identity(one) != in_turns.identity(
            other
        ):
            return one, other
    return ()


def _words_only_in(theirs: Trip, ours: Trip) -> set[str]:
    """Returns the words in the names of the people whom only the other conversation has met."""
    words: set[str] = set()
    for span in theirs.document.spans:
        if span.tags["person"] not in ours.people:
            words |= plain_words(theirs.document.text[span.start : span.end])
    return words - plain_words(ours.document.text)


def _unless_refused(masked: MaskedText, placeholder: str) -> str:
    """Returns what a placeholder is restored to, or the empty string if the pseudonymiser refuses.

    A restore may raise on a placeholder that is not its own, and that gives nothing away.
    """
    try:
        return masked.restore(f"- {placeholder};").removeprefix("- ").removesuffix(";")
    except (OSError, PiiguardError):  # these are no answer
        raise
    except Exception:
        return ""
