"""One document there and back, and what is wrong with that."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, product

from ..model import Document, Range, Span
from ..redaction import recover
from ..scoring.scorer import score
from ..text.folding import unaccented
from .edits import Edit, common_start, edits_in
from .flaws import Flaw
from .subject import Masked, Subject

NO_PLACEHOLDER = "no name was replaced, so there is no placeholder to send back"

_LETTERS = re.compile(r"[^\W\d_]+")
_NAME = re.compile(r"(?!.*(.)\1\1)(?:[^\W\d_]|[ ’'-])+")  # three letters alike are a mask
_COMMON_PLACEHOLDERS = ("<PERSON_1>", "<PERSON_2>", "[PERSON_1]", "{{PERSON_1}}", "PERSON_1")
_ENDING = 4
_CONTEXT = 25


class Trip:
    """Masks one document. Each method that `CHECKS` lists yields the flaws that it finds."""

    def __init__(
        self, subject: Subject, document: Document, spans: Sequence[Range], masked: Masked | None = None
    ) -> None:
        """`masked` is given for a conversation, which was masked turn by turn."""
        self._subject, self.document, self._spans = subject, document, spans
        self._masked = masked or subject.mask(document.text, document.language, spans)

    def restored(self) -> Iterator[Flaw]:
        yield from self._unless_equal(self.document.text, self._masked.restore(self._masked.text))

    def no_leak(self) -> Iterator[Flaw]:
        document, masked = self.document, self._masked.text
        outcomes = score([document], [recover(document.text, masked) or ()]).cells["PERSON"].outcomes
        new_words = {_plain(word) for edit in self._edits for word in _LETTERS.findall(edit.text)}
        for outcome in outcomes:
            span = outcome.span
            visible = self._without_shared_endings(span, outcome.visible) or tuple(
                word.span()
                for word in _LETTERS.finditer(document.text, span.start, span.end)
                if any(_is_form_of(_plain(word[0]), new) for new in new_words)
            )
            if visible:
                shown = " ".join(document.text[start:end] for start, end in visible)
                yield Flaw(span.start, span.end, f"{shown!r} is visible: {self.shown(span)}", visible)

    def one_placeholder(self) -> Iterator[Flaw]:
        for mentions in self.people.values():
            # What swallowed two mentions at once is the placeholder of neither.
            own = [self.identity(span) if self._stands_alone(span) else () for span in mentions]
            if len(set(own)) > 1 or not all(own):
                yield Flaw(mentions[0].start, mentions[0].end, ", ".join(map(self.shown, mentions)))

    def not_merged(self) -> Iterator[Flaw]:
        for first, second in combinations(self.people.values(), 2):
            for one, other in product(first, second):
                if self.identity(one) and self.identity(one) == self.identity(other):
                    yield self._flaw(f"two people: {self.shown(one)}, {self.shown(other)}")
                    return

    def restored_reply(self) -> Iterator[Flaw]:
        """The placeholders come back in reverse, and then once more in order."""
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
            if line not in (forms := self._forms(edit, span)) and line not in self._pieces(edit, span):
                yield self._flaw(
                    f"in a reply, {edit.text} became {line!r}, not {' or '.join(map(repr, forms))}"
                )
                return

    def restored_lookalike(self) -> Iterator[Flaw]:
        """The text stands between the very placeholders that it got, and some common ones."""
        line = ", ".join(dict.fromkeys([*self.placeholders, *_COMMON_PLACEHOLDERS]))
        head = f"({line})\n"
        text = f"{head}{self.document.text}\n({line})"
        spans = [(start + len(head), end + len(head)) for start, end in self._spans]
        masked = self._subject.mask(text, self.document.language, spans)
        yield from self._unless_equal(text, masked.restore(masked.text))

    @cached_property
    def placeholders(self) -> list[str]:
        """What took the place of the names, each once."""
        found = []
        for span in self.document.spans:
            found += [edit.text for edit in self._edits_of(span)]
        return list(dict.fromkeys(found))

    @cached_property
    def _edits(self) -> list[Edit]:
        return edits_in(self.document, self._masked.text)

    @cached_property
    def people(self) -> dict[str, list[Span]]:
        people: dict[str, list[Span]] = {}
        for span in self.document.spans:
            people.setdefault(span.tags["person"], []).append(span)
        return people

    def _edits_of(self, span: Span) -> list[Edit]:
        return [edit for edit in self._edits if edit.text and edit.touches(span)]

    def _without_shared_endings(self, span: Span, visible: tuple[Range, ...]) -> tuple[Range, ...]:
        """An invented name may end in -owski as the real one does, and that gives nothing away."""
        text, edits = self.document.text, self._edits_of(span)
        if edits and all(_NAME.fullmatch(edit.text) for edit in edits):
            return tuple((start, end) for start, end in visible if not text[start - 1 : start].isalpha())
        return visible

    def _stands_alone(self, span: Span) -> bool:
        return all(sum(map(edit.touches, self.document.spans)) == 1 for edit in self._edits_of(span))

    def identity(self, span: Span) -> tuple[str, ...]:
        return tuple(self._subject.identify(edit.text) for edit in self._edits_of(span))

    def _forms(self, edit: Edit, span: Span) -> list[str]:
        """All that this placeholder replaced, short of another person's name."""
        others = [one for one in self.document.spans if one.tags["person"] != span.tags["person"]]
        alike = (one for one in self._edits if one.text == edit.text)
        own = (one for one in alike if one == edit or not any(map(one.touches, others)))
        return list(dict.fromkeys(self.document.text[one.start : one.end] for one in own))

    def _pieces(self, edit: Edit, span: Span) -> set[str]:
        """The words of the person's names in which this placeholder stood beside another."""
        mentions = self.people[span.tags["person"]]
        edits = (one for mention in mentions for one in self._edits_of(mention))
        compound = (one for one in edits if edit.text in re.split("[ -]", one.text) and one.text != edit.text)
        return {word for one in compound for word in _LETTERS.findall(self.document.text, one.start, one.end)}

    def shown(self, span: Span) -> str:
        new = " ".join(edit.text for edit in self._edits_of(span))
        turn = f" in turn {span.tags['turn']}" if "turn" in span.tags else ""
        return f"{self.document.text[span.start : span.end]} -> {new or '(no placeholder)'}{turn}"

    def _flaw(self, remark: str) -> Flaw:
        return Flaw(0, len(self.document.text), remark)

    def _unless_equal(self, text: str, restored: str) -> Iterator[Flaw]:
        if restored != text:
            at = common_start(text, restored)
            part = slice(max(at - _CONTEXT, 0), at + _CONTEXT)
            yield self._flaw(f"{text[part]!r} came back as {restored[part]!r}")


CHECKS: Mapping[str, Callable[[Trip], Iterator[Flaw]]] = {
    "restored": Trip.restored,
    "no_leak": Trip.no_leak,
    "one_placeholder": Trip.one_placeholder,
    "not_merged": Trip.not_merged,
    "restored_reply": Trip.restored_reply,
    "restored_lookalike": Trip.restored_lookalike,
}


def plain_words(text: str) -> set[str]:
    """Without case and accents: `plain_words("Pani Łucja") == {"pani", "lucja"}`."""
    return set(map(_plain, _LETTERS.findall(text)))


def _plain(word: str) -> str:
    return unaccented(word).lower()


def _is_form_of(word: str, other: str) -> bool:
    """As when a placeholder is made of the lemma: <KOWALSKI> for Kowalskiego."""
    stem, longest = common_start(word, other), max(len(word), len(other))
    return longest - stem <= _ENDING and (stem > 3 or stem == min(len(word), len(other)) == 3)
