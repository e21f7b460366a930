"""The gate on real Presidio, real text and real releases."""

import os
import sys
from pathlib import Path

import pytest

from pytest_piiguard import pii_corpus

from ..support.project import DATA, needs_data

# scripts/test puts each of these releases into a folder of its own.
RELEASES = Path(sys.prefix) / "releases"


def use_release(monkeypatch, version):
    folder = RELEASES / f"presidio-{version}"
    assert folder.is_dir(), "run scripts/test, which installs the old releases"
    monkeypatch.setenv(
        "PYTHONPATH", os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    )


def person_cell(project, detector, language, corpus):
    report = project.report(
        f"--piiguard-lang={language}",
        f"--piiguard-corpus={DATA / corpus}",
        detector=detector,
        subprocess=True,
    )
    return next(cell for cell in report["cells"] if cell["entity"] == "PERSON")


@needs_data
def test_stock_presidio_on_english_web_text(project):
    cell = person_cell(project, "presidio-en", "en", "uner/English-EWT/en_ewt-ud-test.iob2")
    assert [cell[name] for name in ("gold", "found", "masked", "exact")] == [449, 385, 386, 366]


@needs_data
def test_polish_presidio_on_kpwr(project):
    cell = person_cell(project, "presidio", "pl", "kpwr/kpwr-ner-n82-test.iob")
    assert cell["gold"] == 949
    assert cell["found"] > 800  # with the Polish labels unmapped it is 0


def test_the_pesel_fix_of_2_2_363_is_an_improvement_and_its_loss_is_red(project, monkeypatch):
    project.config('languages = ["pl"]\ndetectors.presidio.models.pl = "blank"', ["core@1"])
    item, options = "piiguard::core::pl::PESEL", {"detector": "presidio", "subprocess": True}
    use_release(monkeypatch, "2.2.362")
    project.record(item, **options)
    use_release(monkeypatch, "2.2.363")
    (cell,) = project.report(item, "--snapshot-update", **options)["cells"]
    ungrouped = sum(
        case.value.isdecimal() for case in pii_corpus("pl", "PESEL")
    )  # all that its pattern takes
    assert (cell["status"], cell["typed"]) == ("passed", ungrouped)
    assert len(cell["baseline"]["better"]) > cell["gold"] / 3
    use_release(monkeypatch, "2.2.362")
    result = project.run(item, **options)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["* values newly leak *", "presidio-analyzer 2.2.363 -> 2.2.362"])


def test_the_iban_fault_of_2_2_361_is_red_with_the_default_corpora(project, monkeypatch):
    (project.path / "pyproject.toml").unlink()
    arguments = ["--piiguard-lang=es", "piiguard::stress::es::BANK_ACCOUNT"]
    options = {"detector": "presidio", "subprocess": True}
    use_release(monkeypatch, "2.2.360")
    project.record(*arguments, **options)
    use_release(monkeypatch, "2.2.361")
    result = project.run(*arguments, **options)
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["* values newly leak*", "presidio-analyzer 2.2.360 -> 2.2.361", "* have *after=word*"]
    )
    result.stdout.no_fnmatch_line("*Captured log*")


ENGINE = """
import spacy
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine, RecognizerRegistry
from presidio_analyzer.nlp_engine import SpacyNlpEngine
from presidio_analyzer.predefined_recognizers import PlPeselRecognizer
from presidio_analyzer import Pattern, PatternRecognizer
nlp = SpacyNlpEngine()
nlp.nlp = {"pl": spacy.blank("pl")}
faint = PatternRecognizer("PERSON", supported_language="pl", patterns=[Pattern("faint", "Mój", 0.01)])
registry = RecognizerRegistry([PlPeselRecognizer(), faint], supported_languages=["pl"])
engine = AnalyzerEngine(registry, nlp, supported_languages=["pl"])
batch = BatchAnalyzerEngine(engine)
detect = lambda text, language: engine.analyze(text, language)
"""


@pytest.mark.parametrize("attribute", ["engine", "batch", "detect"])
def test_the_users_engine_runs_with_no_threshold_of_ours(project, attribute):
    project.detector(ENGINE)
    report = project.report(detector=f"mine:{attribute}")
    assert report["cells"][0]["typed"] == 4
    assert report["false_alarms"][0]["overmasked_chars"] == 4 * len("Mój")
    assert report["detector"]["versions"]["presidio-analyzer"] == "2.2.366"
