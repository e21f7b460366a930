"""The `regex` detector: shapes only, with no checksum, context word or name. A baseline to compare with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ..model import Prediction
from ..text.folding import fold, unfold
from .base import Detector, Setup, Spec, versions_of
from .rules import dates, identifiers, network, phones, secrets
from .rules.languages import LANGUAGES, identifiers_of
from .rules.languages.common import ACCOUNT, PASSPORT
from .rules.rulebook import first_claims


@dataclass(frozen=True)
class Options:
    pass


class RegexDetector(Detector):
    batch_size = 64

    def prepare(self, language: str) -> Setup:
        _shapes(language)
        note = f"regex has no table for {language}: only language-independent shapes ran"
        return Setup(versions_of("pytest-piiguard"), () if language in LANGUAGES else (note,))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        return [unfold(text, _find(fold(text), _shapes(language))) for text in texts]


@cache
def _shapes(language: str) -> identifiers.Shapes:
    # The shapes that fit nearly any number have the last word.
    return identifiers.Shapes(sorted(identifiers_of(language), key=lambda one: one in (ACCOUNT, PASSPORT)))


def _find(text: str, shapes: identifiers.Shapes) -> list[Prediction]:
    numbers = [
        Prediction(start, end, identifier.entity)
        for start, end, _, identifier in shapes.candidates(text)
        if identifiers.is_whole(text, start, end) and not identifiers.WORD.search(text, start, end)
    ]
    found = first_claims(
        len(text),
        network.emails(text),
        network.ip_addresses(text),
        (Prediction(*date.span(), "DATE_OF_BIRTH") for date in dates.DATE.finditer(text)),
        sorted(numbers, key=lambda one: one.start - one.end),
    )
    found += network.urls(text)
    found += (
        Prediction(*run.span(), "PHONE")
        for run in phones.RUN.finditer(text)
        if 8 <= sum(map(str.isdigit, run[0])) <= 15 and not dates.DATE.match(text, run.start())
    )
    tokens = (token for token in secrets.TOKEN.finditer(text) if _mixes_letters_and_digits(token[0]))
    keys = (Prediction(*token.span(), "SECRET") for token in tokens)
    return found + first_claims(len(text), secrets.by_form(text), keys)


def _mixes_letters_and_digits(token: str) -> bool:
    return sum(map(str.isalpha, token)) > 2 and any(map(str.isdigit, token))


def load(spec: Spec) -> Detector:
    spec.read_options(Options)
    return RegexDetector()
