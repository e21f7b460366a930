"""Replays the probes of what the detector loads at run time, such as a deny list of names.

Loaded text is private, so the baseline holds none of it. It has three things instead, which `probes/loaded`
explains. A *reference* is a probe with holes, and says how many of its fillings were masked. The *check* is a
digit over all loaded words, which notices when one makes way for another. An *exclusion* stands for a text
that is nearly on an allow list, and so must still be masked.

Each of them becomes one pinned text that holds or is lost whole, so the rest of the gate treats it like any
probe. None shows a loaded character.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from hashlib import sha256

from ...baseline.changes import PinnedText
from ...baseline.pins import Pin, Pins
from ...baseline.probes import Probes
from ...detectors.timeouts import Alarm
from ...model import Document, Place
from ...probes.asking import for_replay
from ...probes.holes import as_shape
from ...probes.loaded.references import Ask, Count, Filler, Reference, WordCheck, count, masks_any_word
from ...probes.names import LOADED, count_names, filler_of_names
from ...probes.neighbours import still_holds
from ...probes.patterns import Pattern, Patterns
from ...probes.results import ExclusionProbe
from ...text.printing import clipped, counted
from .replay import PATTERN, REGEX, Masking

_CHECKED = "the words that the detector loads"
_LONGEST_OUTLINE = 90


class LoadedReplay:
    """Compares the references that were recorded, `old`, with what the detector makes of them now."""

    def __init__(self, old: Probes, language: str) -> None:
        self.texts: list[PinnedText] = []
        self.remarks: dict[str, str] = {}
        self.notes: list[str] = []
        self._old, self._language = old, language
        self._recorded = {one.text: one for one in old.references}
        self._references: dict[str, Reference] = {}
        self._words: dict[str, frozenset[str]] = {}
        """This has, for each reference, the words that the check is over."""
        self._outgrown: set[str] = set()
        """The rule of these references has been widened, so its new probes take their place."""
        self._exclusions: dict[ExclusionProbe, bool] = {}

    def run(self, stored: Probes, patterns: Patterns, changed: Sequence[Pattern], masking: Masking) -> None:
        """Fills in each reference from the live patterns, asks the detector, and compares the counts.

        `stored` has the recorded references, and any that this run's search has added. `changed` are the
        patterns that are new since the recording.
        """
        widened = cache(lambda: patterns.filler_from_classes({one.shown for one in changed}))
        names = cache(partial(filler_of_names, patterns))
        with Alarm() as alarm:
            plain = for_replay(masking.detect, alarm).ask
            as_field = for_replay(partial(masking.detect, as_fields=True), alarm).ask
            for reference in stored.references:
                if reference.origin == LOADED:
                    self._note(reference, count_names(reference, names(), as_field))
                    continue
                # An entry goes in the plainest form, so that no list depends on one way through a carrier.
                carried = for_replay(partial(masking.detect, id=probe_id(reference.text)), alarm).ask
                self._count(reference, patterns.filler, widened, plain if reference.is_entry else carried)
            for exclusion in stored.exclusions:
                self._exclusions[exclusion] = still_holds(exclusion, patterns, plain)
        self._words = {text: words - patterns.filler.combinations for text, words in self._words.items()}
        exclusions = [one for one, holds in self._exclusions.items() if holds]
        self.compare(list(self._references.values()), self._has_the_same_words(), exclusions)

    def _has_the_same_words(self) -> bool:
        """Tells whether the check holds. Where a count has fallen, that has said it all."""
        growth = {
            text: self._references[text].masked_texts - one.masked_texts
            for text, one in self._recorded.items()
        }
        grown = [text for text, more in growth.items() if more > 0]
        if grown:
            self.notes.append(
                "probes: the detector loads more words than were recorded; "
                "until --snapshot-update, one that is lost can hide behind them"
            )
        if not self._old.check or self._outgrown or min(growth.values(), default=0) < 0:
            return True
        return self._old.check.fits(self._words_of(self._recorded), self._words_of(grown))

    def _words_of(self, texts: Iterable[str]) -> set[str]:
        return {word for text in texts for word in self._words[text]}

    def compare(
        self, references: Sequence[Reference], has_the_same_words: bool, exclusions: Sequence[ExclusionProbe]
    ) -> None:
        """Makes a pinned text of each thing that was recorded or holds now."""
        now = {one.text: one for one in references}
        for text, reference in (now | self._recorded).items():
            was = reference.masked_texts if text in self._recorded else None
            masked = now[text].masked_texts if text in now else 0
            if was is not None or masked:
                outline = clipped(as_shape(reference.outline), _LONGEST_OUTLINE)
                what = counted(was or 0, "loaded value of this shape was", "loaded values of this shape were")
                remark = f"{what} masked, now {masked}; pattern {reference.origin}: {outline}"
                document = self._document(text, reference.origin, outline)
                pins = tuple([Pin(*place) for place in reference.masked])
                self._add(document, pins, was is not None, masked >= (was or 0), remark)
        for exclusion in dict.fromkeys([*self._old.exclusions, *exclusions]):
            document = self._document(_text_of(exclusion), exclusion.origin)
            remark = f"was masked, now is not; pattern {exclusion.origin}"
            self._add(document, None, exclusion in self._old.exclusions, exclusion in exclusions, remark)
        if self._old.check or any(one.masked_texts for one in references):
            remark = "one has made way for another of the same shape, so the old one is no longer masked"
            self._add(
                self._document(_CHECKED, "the loaded patterns"),
                None,
                bool(self._old.check),
                has_the_same_words,
                remark,
            )

    def recorded(self, stored: Probes, unaccepted: Container[Place]) -> Probes:
        """Gives what a recording would hold. A loss that is not accepted keeps what the baseline had."""
        kept = {one.document.id for one in self.texts if one.keeping(unaccepted) != one.now}
        references = []
        for text, reference in self._references.items():
            if probe_id(text) in kept:
                references.append(self._recorded[text])
            elif reference.masked_texts and text not in self._outgrown:
                references.append(reference)
        exclusions = [
            one for one, holds in self._exclusions.items() if holds or probe_id(_text_of(one)) in kept
        ]
        check = WordCheck.of(self._words_of(one.text for one in references)) if references else None
        if probe_id(_CHECKED) in kept:
            check = self._old.check
        return replace(stored, references=references, exclusions=exclusions, check=check)

    def _count(self, reference: Reference, filler: Filler, widened: Callable[[], Filler], ask: Ask) -> None:
        """Counts a reference's masked texts. One that a wider rule stands for keeps its recorded count."""
        text, found = reference.text, count(reference, filler, ask)
        self._words[text], self._references[text] = found.words, reference
        if text in self._recorded and found.masked_texts < reference.masked_texts and reference.is_ascii:
            if masks_any_word(reference, ask):
                return
            if count(reference, widened(), ask).masked_texts >= reference.masked_texts:
                self._outgrown.add(text)
                return
        self._note(reference, found)

    def _note(self, reference: Reference, found: Count) -> None:
        self._words[reference.text] = found.words
        self._references[reference.text] = reference._replace(
            masked_texts=found.masked_texts, is_ascii=found.is_ascii
        )

    def _document(self, text: str, origin: str, outline: str = "") -> Document:
        return Document(
            probe_id(text), self._language, as_shape(text), tags={PATTERN: origin, REGEX: outline}
        )

    def _add(
        self, document: Document, pins: Pins | None, is_recorded: bool, holds: bool, remark: str
    ) -> None:
        pins = pins or (Pin(0, len(document.text)),)
        self.texts.append(PinnedText(document, pins if is_recorded else None, pins if holds else ()))
        self.remarks[document.id] = remark


def probe_id(text: str) -> str:
    """Gives the id of a probe, which is a digest of its text."""
    return "probe-" + sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def _text_of(exclusion: ExclusionProbe) -> str:
    """Describes an exclusion, as in `see <a loaded exclusion, longer at the end> here`."""
    _, edit, before, after, following = exclusion
    text = f"{before}<a loaded exclusion{'' if following else f', {edit}'}>{after}"
    return f"{text} and {following}" if following else text
