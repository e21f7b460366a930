"""Builds a Presidio engine with every English recognizer and no threshold, and downloads nothing."""

import inspect

import en_core_web_lg  # noqa: F401  Presidio would download a model that is missing.
import tldextract
from presidio_analyzer import AnalyzerEngine, PatternRecognizer, predefined_recognizers

tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
engine = AnalyzerEngine()
loaded = {type(one) for one in engine.registry.recognizers}
for _, kind in inspect.getmembers(predefined_recognizers, inspect.isclass):
    if issubclass(kind, PatternRecognizer) and getattr(kind, "PATTERNS", None) and kind not in loaded:
        recognizer = kind()
        if recognizer.supported_language == "en":
            engine.registry.add_recognizer(recognizer)
