"""Provides `rules`, a detector that uses checksums and context words and needs no model.

Many order numbers have the shape of an identifier, and some pass its checksum. So the rules weigh what a
number's own form proves against what the words around it say.

1. `languages` has a table of identifiers and words for each language, in the form that `table` defines.
   `checksums` has the checks that python-stdnum lacks.
2. `numbers` finds identifiers, phone numbers and dates of birth.
3. `words` finds names, street addresses, internet addresses and credentials.
4. `rulebook` runs all of those on a text, and decides between matches that overlap.

A *cue*, or context word, announces an entity, as "passport" does. A *lookalike* announces a number that is
not personal, as "invoice" does. The rules read *folded* text, as `text.folding.fold` makes it, and the
offsets are moved back at the end.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ...model import Prediction
from ..base import Detector, Setup, SpanDetector, Spec, versions_of
from .languages import LANGUAGES


@dataclass(frozen=True)
class RulesOptions:
    """Holds what the config can set for `rules`."""

    bare: bool = False
    """If true, a checksum is enough, however weak it is and whatever words stand near."""


class RulesDetector(SpanDetector):
    """Finds spans with the rulebook of each language, which is imported only when it is needed."""

    batch_size = 64

    def __init__(self, options: RulesOptions) -> None:
        self._options = options

    def prepare(self, language: str) -> Setup:
        """Compiles the rules, and returns the versions, with a note if the language has no table."""
        from .rulebook import rulebook

        rulebook(language)
        versions = versions_of("pytest-piiguard", "python-stdnum", "phonenumbers")
        if self._options.bare:
            versions["bare"] = "true"
        if language in LANGUAGES:
            return Setup(versions)
        return Setup(versions, (f"rules has no table for {language}: only language-independent rules ran",))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        """Runs the language's rulebook on each text."""
        from .rulebook import rulebook

        return [rulebook(language).find(text, bare=self._options.bare) for text in texts]


def load(spec: Spec) -> Detector:
    """Builds the detector with its options."""
    return RulesDetector(spec.read_options(RulesOptions))
