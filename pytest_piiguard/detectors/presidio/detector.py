"""Runs Presidio in batches, with one language's pipeline in memory at a time."""

import gc
import inspect
from collections.abc import Iterator, Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from ...model import Prediction
from ..base import Detector, Setup, needs_extra, versions_of
from ..rules.rulebook import rulebook
from . import models
from .plan import THRESHOLD, Plan

with needs_extra("presidio"):
    from presidio_analyzer import AnalyzerEngine

    from . import engines, guards

# spaCy's memory grows with the text that it is given at once.
_CHARACTERS_AT_ONCE = 50_000


class PresidioDetector(Detector):
    batch_size = 64

    def __init__(self, plan: Plan) -> None:
        self._plan, self.takes_language = plan, not plan.stock
        self._loaded: dict[str, AnalyzerEngine] = {}

    def engine(self, language: str) -> AnalyzerEngine:
        language = "en" if self._plan.stock else language
        if language not in self._loaded:
            self._loaded.clear()
            gc.collect()  # a pipeline is full of cycles
            with guards.one_language():
                self._loaded[language] = self._build(language)
        return self._loaded[language]

    def _analyzed_as(self, language: str) -> str:
        if self._plan.stock:
            return "en"
        # Presidio refuses a three-letter code. "xx" is spaCy's code for any language.
        return language if self._plan.config or len(language) == 2 else "xx"

    def _build(self, language: str) -> AnalyzerEngine:
        plan, model = self._plan, self._plan.model(language)
        models.require({language: model})
        if plan.config:
            engine = engines.configured(language, plan.config)
        elif plan.stock:
            engine = engines.stock(model)
        else:
            engine = engines.localized(self._analyzed_as(language), model)
        if plan.options.threshold is not None:
            engine.default_score_threshold = plan.options.threshold
        elif not (plan.config and "default_score_threshold" in plan.config.values):
            engine.default_score_threshold = THRESHOLD
        if plan.options.checksums:
            engines.drop_number_recognizers(engine)
            rulebook(language)
        return engine

    def prepare(self, language: str) -> Setup:
        plan, engine = self._plan, self.engine(language)
        versions = {
            "presidio-analyzer": _imported_version("presidio_analyzer"),
            **{name: _imported_version(name) for name in ("spacy", "phonenumbers", "tldextract")},
            "model": models.BLANK,
            "threshold": f"{engine.default_score_threshold:g}",
        }
        if plan.config:
            versions["config"] = plan.config.digest
        if plan.options.checksums:
            versions |= {"checksums": "true", **versions_of("pytest-piiguard", "python-stdnum")}
        if plan.model(language) != models.BLANK:
            versions["model"] = engines.model_of(engine, self._analyzed_as(language))
            return Setup(versions)
        chosen = plan.config or language in plan.options.models
        reason = "no spaCy model is set" if chosen else "spaCy publishes no model"
        note = f"{reason} for {language}: Presidio ran its patterns only, and finds no names"
        return Setup(versions, (note,))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        engine, code = self.engine(language), self._analyzed_as(language)
        results = []
        with guards.analyzing():
            for text, artifacts in zip(texts, _artifacts(engine, texts, code), strict=True):
                found = [
                    Prediction(one.start, one.end, one.entity_type, one.score)
                    for one in engine.analyze(text, code, nlp_artifacts=artifacts)
                ]
                if self._plan.options.checksums:
                    found += (one._replace(score=1.0) for one in rulebook(language).find(text))
                results.append(sorted(found))
        return results


def _artifacts(engine: AnalyzerEngine, texts: Sequence[str], language: str) -> Iterator[Any]:
    process: Any = engine.nlp_engine.process_batch
    size = max(_CHARACTERS_AT_ONCE // max([1, *map(len, texts)]), 1)
    # Older releases have no batch_size, and take all that they are given as one batch.
    keywords = {"batch_size": size} if "batch_size" in inspect.signature(process).parameters else {}
    for start in range(0, len(texts), size):
        for _, artifacts in process(list(texts[start : start + size]), language, **keywords):
            yield artifacts


def _imported_version(package: str) -> str:
    """The version of the copy that was imported, where several are on the path."""
    home = Path(import_module(package).__file__ or "").parent.parent
    for beside in metadata.distributions(name=package, path=[str(home)]):
        return beside.version
    installed = metadata.distribution(package)
    # An editable install keeps its code elsewhere. Any other has a copy of its own, which was not imported.
    return "unknown" if Path(str(installed.locate_file(package))).exists() else installed.version
