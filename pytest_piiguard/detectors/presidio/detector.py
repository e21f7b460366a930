"""Runs Presidio in batches, with one language's pipeline in memory at a time.

`stock_engine`, `localized` and `configured_engine` build the AnalyzerEngine for a language, in the ways that
every supported release of Presidio allows. The context managers at the end keep Presidio off the network and
the GPU, and from passing over a failure. Each undoes its changes on exit.
"""

import copy
import gc
import inspect
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module, metadata
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import tldextract
import yaml

from ...entities import IDENTIFIER, Labels, group_of
from ...errors import ConfigError, DetectorError
from ...model import Prediction
from ..base import Setup, SpanDetector, needs_extra, versions_of
from ..rules.languages import tables_for
from ..rules.rulebook import rulebook
from .plan import BLANK, THRESHOLD, PresidioPlan, UserConfig, require

with needs_extra("presidio"):
    import spacy
    from presidio_analyzer import AnalyzerEngine, AnalyzerEngineProvider, predefined_recognizers
    from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine
    from spacy.language import Language


# spaCy's memory grows with the text that it is given at once.
_CHARACTERS_AT_ONCE = 50_000

# The labels of spaCy's Polish and Swedish models, which Presidio does not map.
_MODEL_LABELS = {
    "persName": "PERSON",
    "placeName": "LOCATION",
    "geogName": "LOCATION",
    "orgName": "ORGANIZATION",
    "date": "DATE_TIME",
    "time": "DATE_TIME",
    "PRS": "PERSON",
    "TME": "DATE_TIME",
}
_NOT_PERSONAL = ["MISC", "EVN", "MSR", "OBJ", "WRK"]

# Recognizers that Presidio has, but leaves off or files under English. Older releases lack some.
_NATIONAL_RECOGNIZERS = {
    "de": ("DeTaxIdRecognizer", "DeIdCardRecognizer", "DePassportRecognizer"),
    "es": ("EsPassportRecognizer",),
    "hi": ("InAadhaarRecognizer", "InPassportRecognizer"),
    "sv": ("SePersonnummerRecognizer",),
}

_LOGGER = logging.getLogger("presidio-analyzer")
_BUNDLED_SUFFIXES = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


class PresidioDetector(SpanDetector):
    """Finds spans with the Presidio analyzer that a plan describes."""

    batch_size = 64

    def __init__(self, plan: PresidioPlan) -> None:
        self._plan, self.takes_language = plan, not plan.stock
        self._loaded: dict[str, AnalyzerEngine] = {}

    def engine(self, language: str) -> AnalyzerEngine:
        """Returns the analyzer for a language, and drops that of any other to free its memory."""
        language = "en" if self._plan.stock else language
        if language not in self._loaded:
            self._loaded.clear()
            gc.collect()  # a pipeline is full of cycles
            with _without_language_warnings():
                self._loaded[language] = self._build(language)
        return self._loaded[language]

    def _analyzed_as(self, language: str) -> str:
        """Returns the language code that Presidio is given for a language."""
        if self._plan.stock:
            return "en"
        # Presidio refuses a three-letter code. "xx" is spaCy's code for any language.
        return language if self._plan.config or len(language) == 2 else "xx"

    def _build(self, language: str) -> AnalyzerEngine:
        """Builds the analyzer for a language, and applies the options `threshold` and `checksums`."""
        plan, model = self._plan, self._plan.model(language)
        require({language: model})
        if plan.config:
            engine = configured_engine(language, plan.config)
        elif plan.stock:
            engine = stock_engine(model)
        else:
            engine = localized(self._analyzed_as(language), model)
        if plan.options.threshold is not None:
            engine.default_score_threshold = plan.options.threshold
        elif not (plan.config and "default_score_threshold" in plan.config.values):
            engine.default_score_threshold = THRESHOLD
        if plan.options.checksums:
            drop_number_recognizers(engine)
            rulebook(language)
        return engine

    def prepare(self, language: str) -> Setup:
        """Builds the analyzer, and returns the versions, with a note if it runs without a model."""
        plan, engine = self._plan, self.engine(language)
        versions = {
            "presidio-analyzer": _imported_version("presidio_analyzer"),
            **{name: _imported_version(name) for name in ("spacy", "phonenumbers", "tldextract")},
            "model": BLANK,
            "threshold": f"{engine.default_score_threshold:g}",
        }
        if plan.config:
            versions["config"] = plan.config.digest
        if plan.options.checksums:
            versions |= {"checksums": "true", **versions_of("pytest-piiguard", "python-stdnum")}
        if plan.model(language) != BLANK:
            versions["model"] = model_of(engine, self._analyzed_as(language))
            return Setup(versions)
        chosen = plan.config or language in plan.options.models
        reason = "no spaCy model is set" if chosen else "spaCy publishes no model"
        note = f"{reason} for {language}: Presidio ran its patterns only, and finds no names"
        return Setup(versions, (note,))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        """Returns Presidio's results for each text, and with `checksums` those of `rules` too."""
        engine, code = self.engine(language), self._analyzed_as(language)
        results = []
        with analyzing():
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
    """Yields spaCy's analysis of each text, made in batches that bound its memory."""
    process: Any = engine.nlp_engine.process_batch
    size = max(_CHARACTERS_AT_ONCE // max([1, *map(len, texts)]), 1)
    # Older releases have no batch_size, and take all that they are given as one batch.
    keywords = {"batch_size": size} if "batch_size" in inspect.signature(process).parameters else {}
    for start in range(0, len(texts), size):
        for _, artifacts in process(list(texts[start : start + size]), language, **keywords):
            yield artifacts


def _imported_version(package: str) -> str:
    """Returns the version of the copy of a package that was imported, where several are on the path."""
    home = Path(import_module(package).__file__ or "").parent.parent
    for beside in metadata.distributions(name=package, path=[str(home)]):
        return beside.version
    installed = metadata.distribution(package)
    # An editable install keeps its code elsewhere. Any other has a copy of its own, which was not imported.
    return "unknown" if Path(str(installed.locate_file(package))).exists() else installed.version


def stock_engine(model: str) -> AnalyzerEngine:
    """Builds English Presidio as it comes."""
    return _engine("en", model, _default_labels())


def localized(language: str, model: str) -> AnalyzerEngine:
    """Builds Presidio with the recognizers, the phone region and the model labels of one language."""
    labels = _default_labels()
    labels["model_to_presidio_entity_mapping"] |= _MODEL_LABELS
    labels["labels_to_ignore"] += _NOT_PERSONAL
    engine = _engine(language, model, labels)

    present = {type(recognizer).__name__ for recognizer in engine.registry.recognizers}
    for name in ("CreditCardRecognizer", *_NATIONAL_RECOGNIZERS.get(language, ())):
        if name not in present and hasattr(predefined_recognizers, name):
            engine.registry.add_recognizer(getattr(predefined_recognizers, name)(supported_language=language))
    if region := tables_for(language)[0].region:
        for recognizer in engine.registry.recognizers:
            if isinstance(recognizer, predefined_recognizers.PhoneRecognizer):
                recognizer.supported_regions = (region,)
    return engine


def configured_engine(language: str, config: UserConfig) -> AnalyzerEngine:
    """Builds Presidio from the user's YAML, with the model of one language."""
    try:
        with _offline_on_cpu():
            provider = AnalyzerEngineProvider()
            provider.configuration = copy.deepcopy(config.for_language(language))
            return provider.create_engine()
    except Exception as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise ConfigError(
            f"{', '.join(map(str, config.paths))}: Presidio cannot build an analyzer from it: {error}{cause}"
        ) from None


def model_of(engine: Any, language: str) -> str:
    """Returns the name and version of an analyzer's spaCy model, such as "pl_core_news_sm 3.8.0"."""
    return "{lang}_{name} {version}".format_map(engine.nlp_engine.nlp[language].meta)


def drop_number_recognizers(engine: AnalyzerEngine) -> None:
    """Removes Presidio's own recognizers of identifiers and phone numbers, so that `rules` finds those.

    Presidio's own take a bare number on its checksum alone, whatever the words around it say.
    """
    labels = Labels()
    engine.registry.recognizers = [
        recognizer
        for recognizer in engine.registry.recognizers
        if not type(recognizer).__module__.startswith(predefined_recognizers.__name__)
        or not all(group_of(labels[name]) in (IDENTIFIER, "PHONE") for name in recognizer.supported_entities)
    ]


def _default_labels() -> dict[str, Any]:
    """Returns a fresh copy of Presidio's default settings for a model's labels."""
    defaults = yaml.safe_load((files("presidio_analyzer") / "conf" / "default.yaml").read_bytes())
    return dict(defaults["ner_model_configuration"])


def _engine(language: str, model: str, labels: dict[str, Any]) -> AnalyzerEngine:
    """Builds an analyzer around a spaCy pipeline that we load ourselves."""
    nlp: Any = SpacyNlpEngine(
        models=[{"lang_code": language, "model_name": model}],
        ner_model_configuration=NerModelConfiguration.from_dict(labels),
    )
    # Given its pipeline, the engine does not run its own loader, which downloads.
    nlp.nlp = {language: _pipeline(language, model)}
    return AnalyzerEngine(nlp_engine=nlp, supported_languages=[language])


def _pipeline(language: str, model: str) -> Language:
    """Loads a spaCy model, or makes a blank pipeline."""
    if model == BLANK:
        try:
            return spacy.blank(language)
        except ImportError:  # spaCy does not know the language, or its tokenizer is a package of its own
            return spacy.blank("xx")
    try:
        return spacy.load(model)
    except (ImportError, OSError, ValueError) as error:
        raise DetectorError(f"the spaCy model {model} cannot be loaded: {error}") from None


@contextmanager
def _offline_on_cpu() -> Iterator[None]:
    """Keeps Presidio off the GPU and the Hugging Face Hub meanwhile.

    This is for the user's YAML, where Presidio loads the models and a recognizer may name one on a hub.
    """
    with ExitStack() as stack:
        stack.enter_context(patch("spacy.require_gpu", lambda: False))
        if find_spec("huggingface_hub"):
            stack.enter_context(patch("huggingface_hub.constants.HF_HUB_OFFLINE", True))
        yield


@contextmanager
def _without_language_warnings() -> Iterator[None]:
    """Drops Presidio's warning about each recognizer of another language, which would bury a failure."""

    def is_news(record: logging.LogRecord) -> bool:
        return "language is not supported by registry" not in str(record.msg)

    _LOGGER.addFilter(is_news)
    try:
        yield
    finally:
        _LOGGER.removeFilter(is_news)


@contextmanager
def analyzing() -> Iterator[None]:
    """Keeps Presidio from fetching the list of domain suffixes meanwhile, and makes a time-out an error."""
    # The method is replaced because a handler hears nothing where the user has turned logging down.
    with patch.object(tldextract, "extract", _BUNDLED_SUFFIXES), patch.object(_LOGGER, "warning", _warn):
        yield


def _warn(message: object, *arguments: object, **keywords: Any) -> None:
    """Stands in for Presidio's `logger.warning`, and raises if the warning is about a time-out."""
    if isinstance(sys.exception(), TimeoutError):
        raise DetectorError(
            "a regular expression in Presidio timed out, so its result would be incomplete\n"
            "to allow it longer, set the environment variable REGEX_TIMEOUT_SECONDS"
        ) from None
    logging.Logger.warning(_LOGGER, message, *arguments, **keywords)
