"""Provides `pii-presidio`, which runs only that package's recognizers, as its README sets them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..model import Prediction
from .base import Detector, Setup, SpanDetector, Spec, needs_extra, versions_of
from .presidio import plan
from .presidio.plan import BLANK, require
from .results import read_spans

with needs_extra("pii-presidio"):
    import pii_presidio

    from .presidio.detector import analyzing, localized, model_of


@dataclass(frozen=True)
class PiiPresidioOptions:
    """Holds what the config can set for `pii-presidio`."""

    threshold: float = plan.THRESHOLD
    models: Mapping[str, str] = field(default_factory=dict)
    """This maps a language to its spaCy model."""
    opt_in: bool = False
    """If true, the recognizers that the package leaves off by default run too."""


class PiiPresidio(SpanDetector):
    """Runs Presidio with only the recognizers of pii-presidio, and one language in memory at a time."""

    def __init__(self, spec: Spec) -> None:
        self._options = options = spec.read_options(PiiPresidioOptions)
        self._plan = plan.PresidioPlan(spec, plan.PresidioOptions(models=options.models))
        self._engines: dict[str, Any] = {}
        require({language: self._model(language) for language in spec.languages})

    def prepare(self, language: str) -> Setup:
        """Builds the analyzer, and returns the versions with a note on what it cannot find."""
        model = model_of(self._engine(language), _code(language))
        versions = {
            **versions_of("pii-presidio", "pii-core", "presidio-analyzer", "spacy"),
            "model": BLANK if self._model(language) == BLANK else model,
            "threshold": f"{self._options.threshold:g}",
            "opt_in": str(self._options.opt_in).lower(),
        }
        limit = "finds no names" if language == "pl" else "finds only emails and cards outside Polish"
        return Setup(versions, (f"pii-presidio {limit}",))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        """Analyzes the texts one by one."""
        engine = self._engine(language)
        with analyzing():
            return [sorted(read_spans(text, engine.analyze(text, _code(language)))) for text in texts]

    def _model(self, language: str) -> str:
        """Returns the spaCy model for a language, or `BLANK` where a model would change nothing.

        A model only lets context words raise a score, and every pattern starts at the usual threshold.
        """
        needed = language in self._options.models or self._options.threshold > plan.THRESHOLD
        return self._plan.model(language) if needed else BLANK

    def _engine(self, language: str) -> Any:
        """Returns the analyzer for a language, and drops that of any other."""
        if language not in self._engines:
            self._engines.clear()
            require({language: self._model(language)})
            engine = localized(_code(language), self._model(language))
            engine.registry.recognizers = [
                *pii_presidio.get_recognizers([_code(language)], include_opt_in=self._options.opt_in)
            ]
            engine.default_score_threshold = self._options.threshold
            self._engines[language] = engine
        return self._engines[language]


def load(spec: Spec) -> Detector:
    """Builds the detector, and checks that the models that it needs are installed."""
    return PiiPresidio(spec)


def _code(language: str) -> str:
    """Returns the language code to give Presidio.

    Presidio refuses a three-letter code, and "xx" is spaCy's code for any language.
    """
    return language if len(language) == 2 else "xx"
