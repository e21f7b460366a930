"""Takes one document through a pseudonymiser and back, and finds what is wrong with that.

`Trip` masks the document and has the checks, each of which yields `Flaw`s. The checks need to know what took
the place of each mention, whatever a placeholder looks like, and `edits_in` finds that by comparing the two
texts. `RoundTrips` sums up one check over many documents.

A *mention* is one gold span of a name. Its tag "person" says whom it names.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from ..config.floors import CONVERSATION_CHECKS, Tag
from ..entities import REDACTED
from ..model import Document, Prediction, Range, Returned, Span
from ..scoring.scorer import score
from ..scoring.statistics import Rate
from ..text.folding import unaccented
from ..visibility.chance import without_chance
from ..visibility.edits import shared_end, shared_start
from ..visibility.placeholders import Style
from ..visibility.reading import Sent
from .subject import MaskedText, Subject

NO_PLACEHOLDER = "no name was replaced, so there is no placeholder to send back"

_LETTERS = re.compile(r"[^\W\d_]+")
_NAME = re.compile(r"(?!.*(.)\1\1)(?:[^\W\d_]|[ ’'-])+")  # three letters alike are a mask
_COMMON_PLACEHOLDERS = ("<PERSON_1>", "<PERSON_2>", "[PERSON_1]", "{{PERSON_1}}", "PERSON_1")
_ENDING = 4
_CONTEXT = 25
_TRIES = 6


_WORD = re.compile(r"\w+")
_TAG = r"(?:[<\[{]+[^<>\[\]{}]+[>\]}]+|\S*\d\w*)"
_LEADING_TAG = re.compile(rf"{_TAG}[\s,.:]+(?={_TAG})")
_TRAILING_TAG = re.compile(rf"(.*{_TAG})[\s,.:]+{_TAG}", re.DOTALL)


class Flaw(NamedTuple):
    """Says what went wrong with a mention, a person or a whole document on its round trip."""

    start: int
    end: int
    remark: str
    visible: tuple[Range, ...] = ()


class Edit(NamedTuple):
    """Holds a range of the document, and what stands there in the masked text."""

    start: int
    end: int
    text: str

    def touches(self, span: Span) -> bool:
        """Tells whether the edit overlaps a span."""
        return self.start < span.end and span.start < self.end


class Trip:
    """Masks one document. Each method that `CHECKS` lists yields the flaws that it finds."""

    def __init__(
        self, subject: Subject, document: Document, spans: Sequence[Range], masked: MaskedText | None = None
    ) -> None:
        """Masks the document, unless `masked` is given, as for a conversation masked turn by turn."""
        self._subject, self.document, self._spans = subject, document, spans
        self._is_turn = masked is not None
        self._masked = masked or subject.mask(document.text, document.language, spans)

    def restored(self) -> Iterator[Flaw]:
        """Yields a flaw unless restoring the masked text gives the original back exactly."""
        yield from self._unless_equal(self.document.text, self._masked.restore(self._masked.text))

    def no_leak(self) -> Iterator[Flaw]:
        """Yields a flaw for each mention that can still be read, also as another form of the same name.

        An invented name may be like the real one by chance. So a text that is no turn of a conversation is
        masked again where that is in doubt, and only what stays is a flaw.
        """
        document, returned = self.document, Returned([self._masked.text])
        text, mentions = document.text, [span[:2] for span in document.spans]
        sent = Sent(text, Style(hashes=self._subject.allow_hashes), mentions)
        reading = sent.read(returned)
        if not self._is_turn:
            reading = without_chance(sent, returned, reading, mentions, self._masked_again)
        hidden = [Prediction(start, end, REDACTED) for start, end in reading.hidden]
        for outcome in score([document], [hidden]).cells["PERSON"].outcomes:
            span = outcome.span
            if copies := [one for one in reading.copies if one.start < span.end and span.start < one.end]:
                visible, how = outcome.visible, f"left {copies[0].how}"
            else:
                visible = self._without_shared_endings(span, outcome.visible) or self._other_forms(span)
                how = "visible"
            if visible:
                shown = " ".join(text[start:end] for start, end in visible)
                yield Flaw(span.start, span.end, f"{shown!r} is {how}: {self.shown(span)}", visible)

    def _other_forms(self, span: Span) -> tuple[Range, ...]:
        """Returns the words of a mention that the masked text has in another form, however often it is
        made.
        """
        words, edits = list(_LETTERS.finditer(self.document.text, span.start, span.end)), self._edits
        for tries_left in reversed(range(1 if self._is_turn else _TRIES)):
            new_words = {_plain(word) for edit in edits for word in _LETTERS.findall(edit.text)}
            words = [word for word in words if any(_is_form_of(_plain(word[0]), new) for new in new_words)]
            if not (words and tries_left):
                break
            edits = edits_in(self.document, self._masked_again(self.document.text).texts[0])
        return tuple(word.span() for word in words)

    def _masked_again(self, text: str) -> Returned:
        return Returned([self._subject.mask(text, self.document.language, self._spans).text])

    def one_placeholder(self) -> Iterator[Flaw]:
        """Yields a flaw for each person whose mentions do not all get the same placeholder."""
        for mentions in self.people.values():
            # What swallowed two mentions at once is the placeholder of neither.
            own = [self.identity(span) if self._stands_alone(span) else () for span in mentions]
            if len(set(own)) > 1 or not all(own):
                yield Flaw(mentions[0].start, mentions[0].end, ", ".join(map(self.shown, mentions)))

    def not_merged(self) -> Iterator[Flaw]:
        """Yields a flaw if two people share a placeholder."""
        for first, second in combinations(self.people.values(), 2):
            for one, other in product(first, second):
                if self.identity(one) and self.identity(one) == self.identity(other):
                    yield self._flaw(f"two people: {self.shown(one)}, {self.shown(other)}")
                    return

    def restored_reply(self) -> Iterator[Flaw]:
        """Yields a flaw unless each placeholder in a made-up reply is restored to something that it replaced.

        The placeholders come back in reverse, and then once more in order.
        """
        sent = [(edit, span) for span in self.document.spans for edit in self._edits_of(span)]
        if not sent:
            yield self._flaw(NO_PLACEHOLDER)
            return
        sent = sent[::-1] + sent
        reply = "".join(f"- {edit.text};\n" for edit, _ in sent)
        restored = self._masked.restore(reply)
        lines = re.findall(r"- (.*?);(?:\n|\Z)", restored, re.DOTALL)
        if len(lines) != len(sent):
            yield self._flaw(f"the reply {reply[: 2 * _CONTEXT]!r} became {restored[: 2 * _CONTEXT]!r}")
            return
        for line, (edit, span) in zip(lines, sent, strict=True):
            if line not in (forms := self._replaced_forms(edit, span)) and line not in self._replaced_words(
                edit, span
            ):
                yield self._flaw(
                    f"in a reply, {edit.text} became {line!r}, not {' or '.join(map(repr, forms))}"
                )
                return

    def restored_lookalike(self) -> Iterator[Flaw]:
        """Yields a flaw unless a text that already holds placeholders comes back unchanged.

        For this, the text is put between the very placeholders that it got, and some common ones.
        """
        line = ", ".join(dict.fromkeys([*self.placeholders, *_COMMON_PLACEHOLDERS]))
        head = f"({line})\n"
        text = f"{head}{self.document.text}\n({line})"
        spans = [(start + len(head), end + len(head)) for start, end in self._spans]
        masked = self._subject.mask(text, self.document.language, spans)
        yield from self._unless_equal(text, masked.restore(masked.text))

    @cached_property
    def placeholders(self) -> list[str]:
        """Lists what took the place of the names, each once."""
        found = []
        for span in self.document.spans:
            found += [edit.text for edit in self._edits_of(span)]
        return list(dict.fromkeys(found))

    @cached_property
    def _edits(self) -> list[Edit]:
        return edits_in(self.document, self._masked.text)

    @cached_property
    def people(self) -> dict[str, list[Span]]:
        """Maps each person to their mentions, in order."""
        people: dict[str, list[Span]] = {}
        for span in self.document.spans:
            people.setdefault(span.tags["person"], []).append(span)
        return people

    def _edits_of(self, span: Span) -> list[Edit]:
        """Returns the edits that put something in the place of a mention."""
        return [edit for edit in self._edits if edit.text and edit.touches(span)]

    def _without_shared_endings(self, span: Span, visible: tuple[Range, ...]) -> tuple[Range, ...]:
        """Drops the visible ranges that start inside a word, if an invented name replaced the mention.

        An invented name may end in -owski as the real one does, and that gives nothing away.
        """
        text, edits = self.document.text, self._edits_of(span)
        if edits and all(_NAME.fullmatch(edit.text) for edit in edits):
            return tuple((start, end) for start, end in visible if not text[start - 1 : start].isalpha())
        return visible

    def _stands_alone(self, span: Span) -> bool:
        """Tells whether what replaced a mention replaced no other mention with it."""
        return all(sum(map(edit.touches, self.document.spans)) == 1 for edit in self._edits_of(span))

    def identity(self, span: Span) -> tuple[str, ...]:
        """Returns whom the placeholders of a mention stand for. It is empty if the mention got none."""
        return tuple(self._subject.identify(edit.text) for edit in self._edits_of(span))

    def _replaced_forms(self, edit: Edit, span: Span) -> list[str]:
        """Returns all that this placeholder replaced, short of another person's name."""
        others = [one for one in self.document.spans if one.tags["person"] != span.tags["person"]]
        alike = (one for one in self._edits if one.text == edit.text)
        own = (one for one in alike if one == edit or not any(map(one.touches, others)))
        return list(dict.fromkeys(self.document.text[one.start : one.end] for one in own))

    def _replaced_words(self, edit: Edit, span: Span) -> set[str]:
        """Returns the words of the person's names in which this placeholder stood beside another."""
        mentions = self.people[span.tags["person"]]
        edits = (one for mention in mentions for one in self._edits_of(mention))
        compound = (one for one in edits if edit.text in re.split("[ -]", one.text) and one.text != edit.text)
        return {word for one in compound for word in _LETTERS.findall(self.document.text, one.start, one.end)}

    def shown(self, span: Span) -> str:
        """Describes a mention and its placeholder for a message, as in "Anny -> <PERSON_1>"."""
        new = " ".join(edit.text for edit in self._edits_of(span))
        turn = f" in turn {span.tags['turn']}" if "turn" in span.tags else ""
        return f"{self.document.text[span.start : span.end]} -> {new or '(no placeholder)'}{turn}"

    def _flaw(self, remark: str) -> Flaw:
        """Returns a flaw of the whole document."""
        return Flaw(0, len(self.document.text), remark)

    def _unless_equal(self, text: str, restored: str) -> Iterator[Flaw]:
        """Yields a flaw that shows the first difference between a text and its restored form, if any."""
        if restored != text:
            at = shared_start(text, restored)
            part = slice(max(at - _CONTEXT, 0), at + _CONTEXT)
            yield self._flaw(f"{text[part]!r} came back as {restored[part]!r}")


CHECKS: Mapping[str, Callable[[Trip], Iterator[Flaw]]] = {
    "restored": Trip.restored,
    "one_placeholder": Trip.one_placeholder,
    "not_merged": Trip.not_merged,
    "restored_reply": Trip.restored_reply,
    "restored_lookalike": Trip.restored_lookalike,
    "no_leak": Trip.no_leak,  # last, since masking again may change what the pseudonymiser restores
}
"""This maps the name of each check of a single text to the method that makes it."""


def edits_in(document: Document, masked: str) -> list[Edit]:
    """Returns the stretches of a document that masking replaced or deleted, found word by word.

    The text of an edit keeps new punctuation, such as the brackets of a placeholder, and leaves out the
    punctuation that stood there before.
    """
    text = document.text
    before, after = (list(_WORD.finditer(one)) for one in (text, masked))
    matcher = SequenceMatcher(None, [one[0] for one in before], [one[0] for one in after], autojunk=False)
    edits = []
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind in ("replace", "delete"):
            start, end = before[first].start(), before[last - 1].end()
            low, high = _between(before, first, last, len(text))
            new = masked[slice(*_between(after, new_first, new_last, len(masked)))]
            new = new[shared_start(text[low:start], new) :]
            new = new[: len(new) - shared_end(text[end:high], new)]
            edits.append(_without_neighbours(document, Edit(start, end, new.strip())))
    return edits


def _between(words: list[re.Match[str]], first: int, last: int, length: int) -> tuple[int, int]:
    """Returns the range from the end of the word before these to the start of the word after them."""
    return words[first - 1].end() if first else 0, words[last].start() if last < len(words) else length


def _without_neighbours(document: Document, edit: Edit) -> Edit:
    """Narrows an edit to the name and the name's own placeholder.

    A word beside a name may have been masked too, with a placeholder of its own.
    """
    spans = [span for span in document.spans if edit.touches(span)]
    if len(spans) == 1:
        if spans[0].end < edit.end and (match := _TRAILING_TAG.fullmatch(edit.text)):
            edit = Edit(edit.start, spans[0].end, match[1])
        # Second, because a title before a name is often part of its placeholder.
        if edit.start < spans[0].start and (match := _LEADING_TAG.match(edit.text)):
            edit = Edit(spans[0].start, edit.end, edit.text[match.end() :])
    return edit


def plain_words(text: str) -> set[str]:
    """Returns the words of a text without case and accents.

    For example, `plain_words("Pani Łucja")` is `{"pani", "lucja"}`.
    """
    return set(map(_plain, _LETTERS.findall(text)))


def _plain(word: str) -> str:
    return unaccented(word).lower()


def _is_form_of(word: str, other: str) -> bool:
    """Tells whether two words differ only in their endings.

    That happens when a placeholder is made of the lemma, such as <KOWALSKI> for Kowalskiego.
    """
    stem, longest = shared_start(word, other), max(len(word), len(other))
    return longest - stem <= _ENDING and (stem > 3 or stem == min(len(word), len(other)) == 3)


class Attempt(NamedTuple):
    """Holds a document, and the flaws that one check found in it."""

    document: Document
    flaws: Sequence[Flaw]


@dataclass(frozen=True)
class RoundTrips:
    """Holds the results of one check over many documents. A document passes if it has no flaw."""

    attempts: Sequence[Attempt]

    def rate(self, tag: Tag | None = None) -> Rate:
        """Returns how many documents passed, out of all or out of those with a tag."""
        attempts = [one for one in self.attempts if not tag or tag in one.document.tags.items()]
        return Rate(len([one for one in attempts if not one.flaws]), len(attempts))

    @property
    def counts(self) -> dict[str, int]:
        """Gives the number of documents and the number that passed."""
        return {"documents": len(self.attempts), "passed": self.rate().hits}


def is_conversation(document: Document) -> bool:
    """Tells whether a document is made of turns."""
    return "conversations" in document.tags


def applies(check: str, document: Document) -> bool:
    """Tells whether a check fits a document. It takes two people to merge, and two conversations to mix."""
    if is_conversation(document) != (check in CONVERSATION_CHECKS):
        return False
    if check == "isolated":
        return document.tags["conversations"] == "2"
    return check != "not_merged" or document.tags["people"] == "2"
