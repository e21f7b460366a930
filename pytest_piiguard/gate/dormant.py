"""Leaves a model unloaded for as long as the cache has its answers.

The key of a prediction includes the detector's `Setup`, which only the loaded detector can give. So the cache
also keeps each `Setup`, under all that decides it: the options, the installed packages, the files that are
named, and the adapter's *survey* of what else can change, such as the commit that the Hub now serves.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

from ..detectors import registry
from ..detectors.base import Detector, Setup
from ..errors import DetectorError
from ..model import Prediction
from .cache import Cache, Memory
from .runner import guarded

Load = Callable[[Sequence[str]], Detector]
"""Takes the languages that will be asked for."""


class DeferredLoad:
    """Takes the place of `load`, and gives a `Dormant` detector where the adapter can make a survey."""

    def __init__(self, load: Load, cache: Cache) -> None:
        self._load, self._cache = load, cache

    def __call__(self, languages: Sequence[str]) -> Detector:
        if self._dormant is None:
            return self._load(languages)
        if not all(map(self._dormant.recall, languages)):
            self._load(languages)  # now, so that a failure is told once and not for each language
        return self._dormant

    @cached_property
    def _dormant(self) -> "Dormant | None":
        failed = "the detector could not be loaded"
        survey = guarded(lambda: registry.survey(self._cache.spec), failed, private=False)
        return Dormant(self._load, self._cache, survey) if survey else None


class Dormant(Detector):
    """Answers `prepare` from the cache, and loads the real detector only when it is given a text."""

    def __init__(self, load: Load, cache: Cache, survey: Setup) -> None:
        self._load, self._cache, self._survey = load, cache, survey
        self._awake_in = ""
        self.policy = cache.spec.policy

    def recall(self, language: str) -> Memory | None:
        return self._cache.recall(self._survey, language)

    def prepare(self, language: str) -> Setup:
        memory = self.recall(language)
        if memory is None:
            memory = self._ask(language)
            self._cache.remember(self._survey, language, memory)
        self.batch_size = memory.batch_size
        return Setup(memory.versions, (*self._survey.notes, *memory.notes), memory.labelled)

    def wake(self, language: str) -> None:
        """Its predictions will be filed under what was recalled, so that must still be true."""
        if self._awake_in != language and self._ask(language) != self.recall(language):
            raise DetectorError("it is not the one that the cache remembers; run again with --cache-clear")
        self._awake_in = language

    def detect_batch(self, texts: Sequence[str], language: str) -> Sequence[Sequence[Prediction]]:
        return self._load(()).detect_batch(texts, language)

    def plainest(self) -> Detector:
        return self._load(()).plainest()

    def _ask(self, language: str) -> Memory:
        detector = self._load(())
        setup = detector.prepare(language)
        versions = dict(setup.versions)
        if "device" in versions:  # which of several GPUs a worker has is no part of the result
            versions["device"] = versions["device"].partition(":")[0]
        surveyed = self._survey.versions.get("revision")
        if surveyed and surveyed != versions["revision"]:
            raise DetectorError("the model changed on the Hub while it was loading; run again")
        notes = tuple(note for note in setup.notes if note not in self._survey.notes)
        return Memory(versions, notes, setup.labelled, detector.batch_size)
