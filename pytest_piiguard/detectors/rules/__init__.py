"""The `rules` detector: checksums and context words, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...model import Prediction
from ..base import Detector, Setup, Spec, versions_of
from .languages import LANGUAGES


@dataclass(frozen=True)
class Options:
    bare: bool = False
    """A checksum is enough, however weak it is and whatever words stand near."""


class RulesDetector(Detector):
    batch_size = 64

    def __init__(self, options: Options) -> None:
        self._options = options

    def prepare(self, language: str) -> Setup:
        from .rulebook import rulebook

        rulebook(language)
        versions = versions_of("pytest-piiguard", "python-stdnum", "phonenumbers")
        if self._options.bare:
            versions["bare"] = "true"
        if language in LANGUAGES:
            return Setup(versions)
        return Setup(versions, (f"rules has no table for {language}: only language-independent rules ran",))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        from .rulebook import rulebook

        return [rulebook(language).find(text, bare=self._options.bare) for text in texts]


def load(spec: Spec) -> Detector:
    return RulesDetector(spec.read_options(Options))
