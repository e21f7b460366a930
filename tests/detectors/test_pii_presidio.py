"""`pii-presidio`, with the real package."""

import pytest

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.errors import DetectorError

from .support import found, load, run


def test_it_gives_what_the_pack_gives_in_an_engine_with_a_real_model():
    from pii_presidio import get_recognizers
    from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    registry = RecognizerRegistry(get_recognizers(["pl"]), supported_languages=["pl"])
    nlp = SpacyNlpEngine(models=[{"lang_code": "pl", "model_name": "pl_core_news_md"}])
    engine = AnalyzerEngine(registry, nlp, default_score_threshold=0.4, supported_languages=["pl"])
    texts = [one.text for one in open_frozen("core@1", "dev").documents("pl")[::5]]
    theirs = [
        sorted((one.start, one.end, one.entity_type) for one in engine.analyze(text, "pl")) for text in texts
    ]
    ours = run(load("pii-presidio"), *texts, language="pl").predictions
    assert [[one[:3] for one in spans] for spans in ours] == theirs
    assert {"PL_PESEL", "PL_NIP", "PL_REGON", "IBAN_CODE"} <= {one.label for spans in ours for one in spans}


def test_its_labels_are_known_and_its_version_and_limit_are_stated(project):
    project.config("baseline = false\nmatch = 'typed'\nfloors.tickets.pl.PESEL.recall = 1")
    report = project.report(detector="pii-presidio")
    assert report["passed"]
    assert "pii-presidio finds no names" in report["notes"]
    assert "pii-core" in load("pii-presidio").prepare("pl").versions


def test_options():
    assert found(load("pii-presidio"), "kod 00-950", "pl") == []
    assert found(load("pii-presidio", opt_in=True), "kod 00-950", "pl") == ["00-950"]
    strict = load("pii-presidio", threshold=0.5, models={"pl": "pl_core_news_md"})
    assert [found(strict, f"Mój {word} to AB1234567", "pl") for word in ("paszport", "rower")] == [
        ["AB1234567"],
        [],
    ]
    with pytest.raises(DetectorError, match="threshold: must be between 0 and 1"):
        load("pii-presidio", threshold=40)
