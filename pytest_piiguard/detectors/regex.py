"""Provides `regex`, which goes by shapes alone, with no checksum, context word or name.

It is a simple detector to compare others with, and takes its patterns from `rules`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ..model import Prediction
from ..text.folding import fold, unfold
from .base import Detector, Setup, SpanDetector, Spec, versions_of
from .rules.languages import ACCOUNT, LANGUAGES, PASSPORT, identifiers_of
from .rules.numbers import ADJOINING_WORD, DATE, DIGIT_GROUPS, Shapes, is_whole
from .rules.rulebook import without_overlaps
from .rules.words import LONG_TOKEN, find_emails, find_ip_addresses, find_secrets_by_form, find_urls


@dataclass(frozen=True)
class RegexOptions:
    """Holds no option, so that any key in the table of `regex` is an error."""


class RegexDetector(SpanDetector):
    """Finds whatever has the shape of an identifier, a date, an internet address, a phone or a key."""

    batch_size = 64

    def prepare(self, language: str) -> Setup:
        """Compiles the shapes, and returns the version, with a note if the language has no table."""
        _shapes(language)
        note = f"regex has no table for {language}: only language-independent shapes ran"
        return Setup(versions_of("pytest-piiguard"), () if language in LANGUAGES else (note,))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        """Searches the folded form of each text, and moves the offsets back."""
        return [unfold(text, _find(fold(text), _shapes(language))) for text in texts]


@cache
def _shapes(language: str) -> Shapes:
    """Returns the shapes of a language's identifiers, compiled once."""
    # The shapes that fit nearly any number have the last word.
    return Shapes(sorted(identifiers_of(language), key=lambda one: one in (ACCOUNT, PASSPORT)))


def _find(text: str, shapes: Shapes) -> list[Prediction]:
    """Returns the predictions for a folded text."""
    numbers = [
        Prediction(start, end, identifier.entity)
        for start, end, _, identifier in shapes.candidates(text)
        if is_whole(text, start, end) and not ADJOINING_WORD.search(text, start, end)
    ]
    found = without_overlaps(
        len(text),
        find_emails(text),
        find_ip_addresses(text),
        (Prediction(*date.span(), "DATE_OF_BIRTH") for date in DATE.finditer(text)),
        sorted(numbers, key=lambda one: one.start - one.end),
    )
    found += find_urls(text)
    found += (
        Prediction(*run.span(), "PHONE")
        for run in DIGIT_GROUPS.finditer(text)
        if 8 <= sum(map(str.isdigit, run[0])) <= 15 and not DATE.match(text, run.start())
    )
    tokens = (token for token in LONG_TOKEN.finditer(text) if _mixes_letters_and_digits(token[0]))
    keys = (Prediction(*token.span(), "SECRET") for token in tokens)
    return found + without_overlaps(len(text), find_secrets_by_form(text), keys)


def _mixes_letters_and_digits(token: str) -> bool:
    return sum(map(str.isalpha, token)) > 2 and any(map(str.isdigit, token))


def load(spec: Spec) -> Detector:
    """Builds the detector, and refuses any option."""
    spec.read_options(RegexOptions)
    return RegexDetector()
