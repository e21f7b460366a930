"""Gates a pseudonymiser: which items there are, and how their documents are run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from ..config.floors import RATE, ROUND_TRIP, Floor
from ..config.settings import Config
from ..corpus.store import frozen_versions, open_frozen
from ..gate import runner
from ..gate.plan import Narrowing, Plan
from ..gate.suite import Detection, Suite
from ..model import Document, language_code
from . import running
from .item import RoundTripItem
from .subject import Subject, load_subject, subject_name


def languages_among(wanted: Sequence[str]) -> tuple[str, ...]:
    """Those of the languages that the round trip has documents in."""
    known = open_frozen(frozen_versions()[ROUND_TRIP][-1]).entities
    return tuple(one for one in wanted if language_code(one) in known)


class RoundTripPlan(Plan):
    """Languages that the corpus lacks are left to the detector. Only if none remains is that an error."""

    kinds = (RoundTripItem,)

    def __init__(self, config: Config, narrowing: Narrowing, pinned: Callable[[str], str | None]) -> None:
        self._detector_runs_corpus = ROUND_TRIP in (*config.settings.corpora, *narrowing.corpora)
        configured, typed = config.settings.languages, narrowing.languages
        settings = replace(
            config.settings, corpora=(ROUND_TRIP,), languages=languages_among(configured or ()) or configured
        )
        narrowing = replace(narrowing, corpora=(), languages=languages_among(typed) or typed)
        super().__init__(replace(config, settings=settings), narrowing, pinned)

    @property
    def floors(self) -> Sequence[Floor]:
        """Under floors.roundtrip a recall checks nothing, unless the detector runs on that corpus too."""
        if self._detector_runs_corpus:
            return super().floors
        return [one for one in self.config.floors if one.metric == RATE or one.pattern.corpus == ROUND_TRIP]


class RoundTripSuite(Suite[running.Run]):
    subject = "pseudonymiser"
    title = "the round trip"

    def __init__(
        self, plan: Plan, detailed: bool, target: str, folder: Path, detection: Detection | None
    ) -> None:
        """`target` is what the flag names. With no detector, the pseudonymiser is given the gold spans."""
        super().__init__(plan, detailed)
        self._target, self._folder, self._detection = target, folder, detection

    @cached_property
    def _subject(self) -> Subject:
        load = partial(load_subject, self._target, self._folder)
        return runner.guarded(load, "the pseudonymiser could not be loaded", private=False)

    def load(self, languages: Sequence[str]) -> None:
        if self._subject.takes_spans and self._detection:
            self._detection.load(languages)

    def run(self, documents: Sequence[Document], progress: runner.Progress) -> running.Run:
        def find(documents: Sequence[Document]) -> running.Spans:
            if self._detection is None:
                return running.gold_spans(documents)
            run = self._detection.run(documents, self.labels, progress)
            return running.detected_spans(self._detection.name, run, self.labels)

        run = running.run(self._subject, documents, find, progress)
        return replace(run, pseudonymiser=subject_name(self._target))
