"""Runs a detector in a user's own test, on one text or on a whole corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from ..baseline.folder import file_name, open_baseline
from ..config.settings import Config, load_config
from ..config.tables import ConfigPlace
from ..detectors import registry
from ..detectors.base import TAKES, TEXT, Detector, Spec
from ..detectors.registry import uses_device
from ..entities import IGNORE, Labels
from ..errors import ConfigError, CorpusError, DetectorError, suggest
from ..gate.asking import load_detector, settle
from ..gate.detection import run_detector
from ..model import Document, Match, Prediction, Tags, language_code
from ..scoring.scorer import MATCHES, NEED_LABELS, Cell, Scores
from ..scoring.statistics import Rate
from .cases import Case, CorpusName, case_of, documents_by_language


@dataclass(frozen=True)
class Evaluation:
    """Holds a detector's figures on a corpus, by entity and language.

    If neither is named, a figure pools them all. A rate with nothing to count is an error.

    >>> from pytest_piiguard import evaluate
    >>> result = evaluate(lambda text: [], "pl-public")
    >>> result.recall("NIP"), result.counts("NIP")["gold"], len(result.leaks())
    (0.0, 14, 26)
    """

    _scores: Sequence[Scores] = field(repr=False)
    match: Match
    _labelled: bool = field(default=True, repr=False)
    """This is false for a redactor, which gives no labels."""

    def recall(
        self, entity: str | None = None, language: str | None = None, *, match: Match | None = None
    ) -> float:
        """Returns the share of gold values that meet `match`, which by default is that of the config."""
        match = match or self.match
        if match not in MATCHES:
            raise ConfigError(f"there is no match {match!r}; {suggest(str(match), MATCHES)}")
        if match in NEED_LABELS:
            self._need_labels(f"match {match!r}")
        return _pooled([cell.recall(match) for cell in self._cells(entity, language)], "gold values")

    def precision(self, entity: str | None = None, language: str | None = None) -> float:
        """Returns the share of predictions that lie on a gold value of their group."""
        self._need_labels("precision")
        return _pooled([cell.precision for cell in self._cells(entity, language)], "predictions")

    def negatives_masked(self, language: str | None = None) -> float:
        """Returns the share of hard negatives that a prediction touches."""
        return _pooled([one.false_alarms.negatives() for one in self._in(language)], "hard negatives")

    def overmasked(self, language: str | None = None) -> float:
        """Returns the share of the characters outside gold values that were masked."""
        return _pooled([one.false_alarms.overmasked for one in self._in(language)], "clean characters")

    def leaks(self, entity: str | None = None, language: str | None = None) -> list[Case]:
        """Returns the gold values of which something stayed visible."""
        cases = []
        for cell in self._cells(entity, language):
            cases += [case_of(leak.document, leak.span) for leak in cell.leaks]
        return cases

    def counts(self, entity: str | None = None, language: str | None = None) -> dict[str, Any]:
        """Returns the counts gold, masked, found, typed, exact, predicted and correct, as in the JSON report.

        Those that need labels are None for a redactor.
        """
        totals: Counter[str] = Counter()
        for cell in self._cells(entity, language):
            totals.update(cell.counts)
        unknown = () if self._labelled else NEED_LABELS
        return {name: None if name in unknown else total for name, total in totals.items()}

    def _need_labels(self, what: str) -> None:
        if not self._labelled:
            raise ConfigError(f"{what} needs labels, and this detector gives none")

    def _in(self, language: str | None) -> list[Scores]:
        known = {scores.documents[0].language: scores for scores in self._scores}
        if language is not None and language not in known:
            raise CorpusError(f"no {language!r} documents were evaluated; {suggest(language, known)}")
        return [scores for code, scores in known.items() if language in (None, code)]

    def _cells(self, entity: str | None, language: str | None) -> list[Cell]:
        cells, known = [], set[str]()
        for scores in self._in(language):
            known.update(scores.cells)
            cells += [cell for name, cell in scores.cells.items() if entity in (None, name)]
        if not cells:
            hint = suggest(entity or "", known)
            raise CorpusError(f"there are no gold values of {entity or 'any entity'}; {hint}")
        return cells


class PiiDetector:
    """Wraps a detector so that a test can call it. A detector given by name loads once, on first use.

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
            self.name, self.spec = registry.choose(
                detector, self._config, folder, device, takes, self._recorded_takes
            )
        else:
            from ..detectors.user import wrapped

            self.name = getattr(detector, "__name__", type(detector).__name__)
            takes = registry.checked_takes(takes or TEXT, registry.USER_CODE, ConfigPlace(keys=(TAKES,)))
            self.spec = Spec(registry.USER_CODE, takes=takes)
            self._loaded = wrapped(detector, self.spec, "", {})

    def _recorded_takes(self, name: str) -> str:
        """Returns the carrier that the detector's baseline was recorded with, or text if it has none."""
        root = self._config.baseline_folder
        manifest = open_baseline(root / file_name(name)).manifest if root else None
        return manifest.takes if manifest else TEXT

    def __repr__(self) -> str:
        return f"PiiDetector({self.name!r})"

    def load(self, languages: Sequence[str] = ()) -> Detector:
        """Returns the adapter that the runner calls. A failed load is remembered, and not tried again."""
        if self._loaded is None:
            try:
                self._loaded = load_detector(replace(self.spec, languages=tuple(languages)))
            except DetectorError as error:
                self._loaded = str(error)
        if isinstance(self._loaded, str):
            raise DetectorError(self._loaded)
        return self._loaded

    def close(self) -> None:
        """Ends the process of an `exec:` detector, and lets go of a model. The next call loads it again."""
        if isinstance(self._loaded, Detector):
            self._loaded.close()
            self._loaded = None if uses_device(self.spec) else self._loaded

    def detect(self, text: str, language: str = "en") -> list[Prediction]:
        """Returns what the detector would mask, as sorted (start, end, label, score).

        The labels are mapped to our entities.
        """
        document = Document("given", language_code(language), text)
        found = run_detector(self.load().plainest(), [document], self._labels).predictions[0]
        mapped = (one._replace(label=self._labels[one.label]) for one in found)
        kept = [one for one in mapped if one.label != IGNORE]
        return sorted(kept, key=lambda one: (one.start, one.end, one.label))

    def send(self, text: str, language: str = "en", layout: Tags | Literal["field"] | None = None) -> Any:
        """Sends a text as the gate would, and returns what came out: a text, spans, chunks or a payload.

        `layout` has the tags that say where a carrier puts the text, and by default that is its plainest
        place. With "field", the text spells out the data to send. A refusal gives None.

        >>> PiiDetector("rules").send("Write to ann@example.org today.")
        [[9, 24, 'EMAIL']]
        """
        from ..diagnosis.showing import output_for

        language = language_code(language)
        return output_for(self.load([language]), text, language, layout or {})

    def evaluate(self, corpus: CorpusName = "core", language: str | None = None) -> Evaluation:
        """Scores a corpus as the gate would. No floor or baseline takes part."""
        groups = documents_by_language(self._config, corpus, language, self._show_values, self.name)
        detector = self.load([documents[0].language_for_detectors for documents in groups])
        try:
            runs = [run_detector(detector, documents, self._labels) for documents in groups]
            settle(detector)
        except DetectorError as error:
            raise error.with_traceback(None) from None  # --showlocals would print the runner's frames
        labelled = all(run.labelled for run in runs)
        return Evaluation([run.scores for run in runs], self._config.settings.match, labelled)


def evaluate(detector: object, corpus: CorpusName = "core", language: str | None = None) -> Evaluation:
    """Scores a detector: a name as for --piiguard, a function or object, or the `pii_detector` fixture.

    >>> evaluate("rules", "core", language="en").recall("EMAIL")
    1.0
    """
    if not isinstance(detector, PiiDetector):
        detector = PiiDetector(detector)
    return detector.evaluate(corpus, language)


def _pooled(rates: Sequence[Rate], what: str) -> float:
    if not (total := sum(rate.total for rate in rates)):
        raise CorpusError(f"there are no {what} to take a rate of")
    return sum(rate.hits for rate in rates) / total
