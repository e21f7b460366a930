"""A detector in a user's own test."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..config.settings import Config, load_config
from ..config.tables import Place
from ..detectors import registry
from ..detectors.base import TAKES, TEXT, Detector, Spec
from ..entities import IGNORE, Labels
from ..errors import DetectorError
from ..gate import policies, runner
from ..model import Document, Prediction, language_code
from .cases import CorpusName, documents_by_language
from .evaluation import Evaluation


class PiiDetector:
    """A detector to call from a test. It loads once, on first use.

    `detector` is what --piiguard takes, or the function or object itself. `takes` is as --piiguard-takes.

    >>> PiiDetector("rules").detect("Write to ann@example.org today.")
    [Prediction(start=9, end=24, label='EMAIL', score=None)]
    """

    def __init__(
        self,
        detector: object,
        *,
        config: Config | None = None,
        folder: Path | None = None,
        device: str = "auto",
        show_values: bool = False,
        takes: str | None = None,
    ) -> None:
        folder = folder or Path.cwd()
        self._config = config or load_config(folder)
        self._labels = Labels(self._config.settings.labels_with_own_entities)
        self._show_values = show_values
        self._loaded: Detector | str | None = None  # the string says why it failed to load
        if isinstance(detector, str):
            self.name, self.spec = registry.choose(detector, self._config, folder, device, takes)
        else:
            from ..detectors.user import wrapped

            self.name = getattr(detector, "__name__", type(detector).__name__)
            takes = registry.checked_takes(takes or TEXT, registry.USER_CODE, Place(keys=(TAKES,)))
            self.spec = Spec(registry.USER_CODE, takes=takes)
            self._loaded = wrapped(detector, takes, "", {})

    def __repr__(self) -> str:
        return f"PiiDetector({self.name!r})"

    def load(self, languages: Sequence[str] = ()) -> Detector:
        """The adapter that the runner calls. A failed load is remembered, and not tried again."""
        if self._loaded is None:
            try:
                self._loaded = runner.load_detector(replace(self.spec, languages=tuple(languages)))
            except DetectorError as error:
                self._loaded = str(error)
        if isinstance(self._loaded, str):
            raise DetectorError(self._loaded)
        return self._loaded

    def detect(self, text: str, language: str = "en") -> list[Prediction]:
        """What it would mask: sorted (start, end, label, score), with labels mapped to our entities."""
        document = Document("given", language_code(language), text)
        found = policies.run(self.load().plainest(), [document], self._labels).predictions[0]
        mapped = (one._replace(label=self._labels[one.label]) for one in found)
        kept = [one for one in mapped if one.label != IGNORE]
        return sorted(kept, key=lambda one: (one.start, one.end, one.label))

    def evaluate(self, corpus: CorpusName = "core", language: str | None = None) -> Evaluation:
        """Scores a corpus as the gate would. No floor or baseline takes part."""
        groups = documents_by_language(self._config, corpus, language, self._show_values)
        detector = self.load([documents[0].language_for_detectors for documents in groups])
        try:
            runs = [policies.run(detector, documents, self._labels) for documents in groups]
        except DetectorError as error:
            raise error.with_traceback(None) from None  # --showlocals would print the runner's frames
        labelled = all(run.setup.labelled for run in runs)
        return Evaluation([run.scores for run in runs], self._config.settings.match, labelled)


def evaluate(detector: object, corpus: CorpusName = "core", language: str | None = None) -> Evaluation:
    """Scores a detector: a name as for --piiguard, a function or object, or the `pii_detector` fixture.

    >>> evaluate("rules", "core", language="en").recall("EMAIL")
    1.0
    """
    if not isinstance(detector, PiiDetector):
        detector = PiiDetector(detector)
    return detector.evaluate(corpus, language)
