"""Probes of Presidio, and of a service."""

import re

from ...detectors.conftest import server  # noqa: F401

ENGINE = """
import spacy
from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
from presidio_analyzer.nlp_engine import SpacyNlpEngine
from presidio_analyzer.predefined_recognizers import PlPeselRecognizer, UkNinoRecognizer
nlp = SpacyNlpEngine()
nlp.nlp = {{"pl": spacy.blank("pl")}}
recognizers = [PlPeselRecognizer(), UkNinoRecognizer(supported_language="pl")][:{count}]
detect = AnalyzerEngine(RecognizerRegistry(recognizers, supported_languages=["pl"]), nlp, supported_languages=["pl"])
"""


def test_deleting_a_recognizer_that_no_corpus_tests_is_red(project):
    project.config("probes = { calls = 400 }", probes=True)
    project.detector(ENGINE.format(count=2))
    project.record()
    project.detector(ENGINE.format(count=1))
    result = project.run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*now not masked; pattern UkNinoRecognizer: *"])


def test_a_service_is_searched_only_when_named_and_within_its_budget(project, server):  # noqa: F811
    def masks(pattern):
        server.answer = lambda body: [
            {"start": one.start(), "end": one.end(), "entity_type": "EMAIL"}
            for one in re.finditer(pattern, body["text"])
        ]

    project.config("probes = { calls = 150 }", probes=True)
    masks(r"\S+@\S+")
    project.record("--piiguard-accept", detector=server.url).assert_outcomes(passed=2)
    assert len(server.requests) == 4
    result = project.run("--snapshot-update", "--piiguard-corpus=probes", "-q", detector=server.url)
    assert "calls the detector at most 150 times" in result.outlines[0]
    searched = len(server.requests)
    (item,) = project.report(detector=server.url)["pinned"]
    assert len(server.requests) - searched == 4 + item["texts"]
    assert searched <= 4 + 150 + item["texts"]
    masks(r"[a-z]+@\S+")
    project.run(detector=server.url).assert_outcomes(passed=2, failed=1)
