"""Gates a pseudonymiser: which items there are, and how their documents are run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from ..config.floors import CONVERSATION_CHECKS, RATE, ROUND_TRIP, Floor
from ..config.settings import Config, CorpusTable
from ..corpus.store import frozen_versions, open_frozen
from ..errors import ConfigError
from ..gate import runner
from ..gate.plan import Plan
from ..gate.scope import Narrowing
from ..gate.suite import Detection, Suite
from ..model import Document, language_code
from . import running
from .item import WITH_CONVERSATIONS, RoundTripItem
from .subject import Subject, load_subject, subject_name


def languages_among(wanted: Sequence[str]) -> tuple[str, ...]:
    """Those of the languages that the round trip has documents in."""
    known = open_frozen(frozen_versions()[ROUND_TRIP][-1]).entities
    return tuple(one for one in wanted if language_code(one) in known)


def names_its_corpus(name: str | CorpusTable) -> bool:
    """True of `roundtrip` and of `roundtrip@2`."""
    return isinstance(name, str) and re.fullmatch(rf"{ROUND_TRIP}(@\d+)?", name) is not None


def _corpus_asked_for(config: Config, narrowing: Narrowing) -> str:
    """The version that the flag or else the config names. The bare name leaves it to the baseline."""
    for corpora in (narrowing.corpora, config.settings.corpora):
        names = [one if isinstance(one, str) else one.path for one in corpora]
        versions = sorted({name for name in names if names_its_corpus(name) and name != ROUND_TRIP})
        if len(versions) > 1:
            raise ConfigError(f"{' and '.join(versions)} are versions of one corpus; name one of them")
        if versions:
            return versions[0]
    for floor in config.floors:
        if floor.metric == RATE and floor.pattern.entity in CONVERSATION_CHECKS:
            return WITH_CONVERSATIONS
    return ROUND_TRIP


class RoundTripPlan(Plan):
    """Languages that the corpus lacks are left to the detector. Only if none remains is that an error."""

    kinds = (RoundTripItem,)

    def __init__(self, config: Config, narrowing: Narrowing, pinned: Callable[[str], str | None]) -> None:
        self._detector_runs_corpus = any(
            map(names_its_corpus, [*config.settings.corpora, *narrowing.corpora])
        )
        configured, typed = config.settings.languages, narrowing.languages
        settings = replace(
            config.settings,
            corpora=(_corpus_asked_for(config, narrowing),),
            languages=languages_among(configured or ()) or configured,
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
