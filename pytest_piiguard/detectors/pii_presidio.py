"""`pii-presidio`: that package's recognizers and no others, as its README sets them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..model import Prediction
from .base import Detector, Setup, Spec, needs_extra, versions_of
from .presidio import models, plan
from .spans import read_spans

with needs_extra("pii-presidio"):
    import pii_presidio

    from .presidio import engines, guards


@dataclass(frozen=True)
class Options:
    threshold: float = plan.THRESHOLD
    models: Mapping[str, str] = field(default_factory=dict)
    opt_in: bool = False


class PiiPresidio(Detector):
    def __init__(self, spec: Spec) -> None:
        self._options = options = spec.read_options(Options)
        self._plan = plan.Plan(spec, plan.Options(models=options.models))
        self._engines: dict[str, Any] = {}
        models.require({language: self._model(language) for language in spec.languages})

    def prepare(self, language: str) -> Setup:
        model = engines.model_of(self._engine(language), _code(language))
        versions = {
            **versions_of("pii-presidio", "pii-core", "presidio-analyzer", "spacy"),
            "model": models.BLANK if self._model(language) == models.BLANK else model,
            "threshold": f"{self._options.threshold:g}",
            "opt_in": str(self._options.opt_in).lower(),
        }
        limit = "finds no names" if language == "pl" else "finds only emails and cards outside Polish"
        return Setup(versions, (f"pii-presidio {limit}",))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        engine = self._engine(language)
        with guards.analyzing():
            return [sorted(read_spans(text, engine.analyze(text, _code(language)))) for text in texts]

    def _model(self, language: str) -> str:
        """A model only lets context words raise a score, and every pattern starts at the usual threshold."""
        needed = language in self._options.models or self._options.threshold > plan.THRESHOLD
        return self._plan.model(language) if needed else models.BLANK

    def _engine(self, language: str) -> Any:
        if language not in self._engines:
            self._engines.clear()
            models.require({language: self._model(language)})
            engine = engines.localized(_code(language), self._model(language))
            engine.registry.recognizers = [
                *pii_presidio.get_recognizers([_code(language)], include_opt_in=self._options.opt_in)
            ]
            engine.default_score_threshold = self._options.threshold
            self._engines[language] = engine
        return self._engines[language]


def load(spec: Spec) -> Detector:
    return PiiPresidio(spec)


def _code(language: str) -> str:
    return language if len(language) == 2 else "xx"
