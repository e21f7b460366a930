import json

import pytest

from pytest_piiguard.cli import main
from pytest_piiguard.entities import Labels
from pytest_piiguard.model import Document, Prediction, Span
from pytest_piiguard.scoring.exact import ExactCounts, exact_match

from ...support.project import DATA, needs_data
from ..readers.support import save
from .support import publish


def configure(project, table, more=""):
    save(project.path / "pyproject.toml", f"[tool.piiguard]\nprobes = false\ncorpora = [{table}]\n{more}\n")


def test_only_the_languages_that_run_are_downloaded(project, hub):
    publish(hub, "multiconer")
    configure(project, '"multiconer"', '[tool.piiguard.floors.multiconer]\n"*".PERSON = { recall = 1 }')
    project.masks("Nora", label="PERSON")
    result = project.record("--piiguard-lang=de", "--piiguard-report=report.json")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["multiconer: MultiCoNER v2*licence: CC BY 4.0"])
    assert [name for _, name in hub.fetched] == ["DE-German/de_test.conll"]


def test_shards_by_language_merge_into_a_whole_run(project, hub):
    publish(hub, "multiconer")
    configure(project, '"multiconer"', 'languages = ["de", "en"]')
    for language in ("de", "en"):
        project.record(
            "--piiguard-accept", f"--piiguard-lang={language}", f"--piiguard-report={language}.json"
        )
    assert (main(["merge", "de.json", "en.json"]), main(["merge", "de.json"])) == (0, 1)


def test_a_regression_is_red_and_another_cap_is_not_comparable(project, hub):
    publish(hub, "nemotron")
    configure(project, '"nemotron"')
    project.masks("Nora", label="PERSON")
    project.record()
    project.masks("No", label="PERSON")
    project.run().stdout.fnmatch_lines(["*3 values newly leak*"])
    configure(project, '{ path = "nemotron", cap = 2 }')
    result = project.run()
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(
        ["not comparable: the baseline is for nemotron@*cap=2000, this run is *cap=2"]
    )


def test_conll_counts_any_entity(project):
    save(project.path / "news" / "eng.testb", "Nora I-PER\nof O\nAcme I-ORG\nis O\nDutch I-MISC\n")
    configure(project, '"conll:news"', "baseline = false")
    project.masks("Nora", "Acme", "is", label="DATE")
    figures = project.report()["runs"][0]["exact_match"]
    assert figures["gold"] == 3
    assert figures["all_predictions"] == {"predicted": 3, "exact": 2, "f1": pytest.approx(2 / 3)}
    assert figures["gold_groups"] == {"predicted": 0, "exact": 0, "f1": 0}


def test_a_range_counts_once_and_an_ignored_label_not_at_all():
    document = Document("a", "en", "Nora met Omar", (Span(0, 4, "PERSON"), Span(9, 13, "PERSON")))
    found = [
        Prediction(*one)
        for one in [(0, 4, "PER"), (0, 4, "LOC"), (9, 13, "LOC"), (9, 12, "PER"), (5, 8, "X")]
    ]
    figures = exact_match([document], [found], Labels({"X": "ignore"}))
    assert figures.all_predictions == ExactCounts(predicted=3, exact=2, f1=pytest.approx(0.8))
    assert figures.gold_groups == ExactCounts(predicted=2, exact=1, f1=0.5)


@needs_data
def test_stock_presidio_on_multiconer_english_dev(project):
    corpus = json.dumps(f"multiconer:{DATA / 'multiconer2' / 'en-dev.conll'}")
    configure(project, corpus, "baseline = false\n[tool.piiguard.detectors.presidio-en]\nthreshold = 0")
    project.run(detector="presidio-en", subprocess=True).stdout.fnmatch_lines(
        [
            "multiconer en: exact-match F1 0.410 counting every prediction, 0.640 counting PERSON only (481 gold)"
        ]
    )
