"""Builds an AnalyzerEngine for one language, in the ways that every supported release of Presidio allows."""

import copy
from importlib.resources import files
from typing import Any

import spacy
import yaml
from presidio_analyzer import AnalyzerEngine, AnalyzerEngineProvider, predefined_recognizers
from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine
from spacy.language import Language

from ...entities import IDENTIFIER, Labels, group_of
from ...errors import ConfigError, DetectorError
from ..rules.languages import tables_for
from . import guards
from .models import BLANK
from .user_config import UserConfig

# The labels of spaCy's Polish and Swedish models, which Presidio does not map.
_LABELS = {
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
_NATIONAL = {
    "de": ("DeTaxIdRecognizer", "DeIdCardRecognizer", "DePassportRecognizer"),
    "es": ("EsPassportRecognizer",),
    "hi": ("InAadhaarRecognizer", "InPassportRecognizer"),
    "sv": ("SePersonnummerRecognizer",),
}


def stock(model: str) -> AnalyzerEngine:
    """English Presidio as it comes."""
    return _engine("en", model, _default_labels())


def localized(language: str, model: str) -> AnalyzerEngine:
    """Presidio with the recognizers, phone region and model labels of one language."""
    labels = _default_labels()
    labels["model_to_presidio_entity_mapping"] |= _LABELS
    labels["labels_to_ignore"] += _NOT_PERSONAL
    engine = _engine(language, model, labels)

    present = {type(recognizer).__name__ for recognizer in engine.registry.recognizers}
    for name in ("CreditCardRecognizer", *_NATIONAL.get(language, ())):
        if name not in present and hasattr(predefined_recognizers, name):
            engine.registry.add_recognizer(getattr(predefined_recognizers, name)(supported_language=language))
    if region := tables_for(language)[0].region:
        for recognizer in engine.registry.recognizers:
            if isinstance(recognizer, predefined_recognizers.PhoneRecognizer):
                recognizer.supported_regions = (region,)
    return engine


def configured(language: str, config: UserConfig) -> AnalyzerEngine:
    try:
        with guards.building():
            provider = AnalyzerEngineProvider()
            provider.configuration = copy.deepcopy(config.for_language(language))
            return provider.create_engine()
    except Exception as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise ConfigError(
            f"{', '.join(map(str, config.paths))}: Presidio cannot build an analyzer from it: {error}{cause}"
        ) from None


def model_of(engine: Any, language: str) -> str:
    """The name and version of its spaCy model, such as "pl_core_news_sm 3.8.0"."""
    return "{lang}_{name} {version}".format_map(engine.nlp_engine.nlp[language].meta)


def drop_number_recognizers(engine: AnalyzerEngine) -> None:
    """Presidio's own take a bare number on its checksum alone, whatever the words around it say."""
    labels = Labels()
    engine.registry.recognizers = [
        recognizer
        for recognizer in engine.registry.recognizers
        if not type(recognizer).__module__.startswith(predefined_recognizers.__name__)
        or not all(group_of(labels[name]) in (IDENTIFIER, "PHONE") for name in recognizer.supported_entities)
    ]


def _default_labels() -> dict[str, Any]:
    defaults = yaml.safe_load((files("presidio_analyzer") / "conf" / "default.yaml").read_bytes())
    return dict(defaults["ner_model_configuration"])


def _engine(language: str, model: str, labels: dict[str, Any]) -> AnalyzerEngine:
    nlp: Any = SpacyNlpEngine(
        models=[{"lang_code": language, "model_name": model}],
        ner_model_configuration=NerModelConfiguration.from_dict(labels),
    )
    # Given its pipeline, the engine does not run its own loader, which downloads.
    nlp.nlp = {language: _pipeline(language, model)}
    return AnalyzerEngine(nlp_engine=nlp, supported_languages=[language])


def _pipeline(language: str, model: str) -> Language:
    if model == BLANK:
        try:
            return spacy.blank(language)
        except ImportError:  # spaCy does not know the language, or its tokenizer is a package of its own
            return spacy.blank("xx")
    try:
        return spacy.load(model)
    except (ImportError, OSError, ValueError) as error:
        raise DetectorError(f"the spaCy model {model} cannot be loaded: {error}") from None
