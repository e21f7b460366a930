"""The gate on `world`, and what its names mean for other corpora."""

import re

import pytest

from pytest_piiguard import evaluate, pii_corpus
from pytest_piiguard.cli import main
from pytest_piiguard.report.files import read_report
from pytest_piiguard.study.thresholds import study

from ..support.old_formats import as_old_format
from ..support.project import document

CPF = r"\d{3}\.?\d{3}\.?\d{3}-?\d\d"
WORLD = ("--piiguard-corpus=world", "--piiguard-lang=pt")


def finding(pattern, label):
    return lambda text: [(*match.span(), label) for match in re.finditer(pattern, text)]


def detector(project, pattern, label="BR_CPF"):
    project.detector(
        f"import re\ndef detect(text): return [(*m.span(), {label!r}) for m in re.finditer({pattern!r}, text)]"
    )


def test_a_lost_written_form_is_red_and_what_is_lacking_is_one_line(project):
    detector(project, rf"(?<![\d.]){CPF}(?![\d/])")
    output = project.record(*WORLD).stdout.str()
    assert re.findall(r"world: the detector lacks (\d) of its 8 entities: BR_CNPJ, ", output) == ["5"]
    assert "at zero" not in output
    assert "in no table" not in output
    assert project.run(*WORLD).ret == 0
    detector(project, r"(?<![\d.])\d{9}-?\d\d(?![\d/])")
    result = project.run(*WORLD)
    result.assert_outcomes(passed=8, failed=1)
    result.stdout.fnmatch_lines(["*piiguard::world::pt::BR_CPF*", "*spelling=dotted*"])


def test_a_redactor_gets_the_line_too_and_alike_notes_are_folded(project):
    project.detector("def detect(text): return text")
    project.record("--piiguard-accept", *WORLD).stdout.fnmatch_lines(
        ["world: the detector lacks 8 of its 8 entities: *"]
    )
    result = project.record(
        "--piiguard-accept", "--piiguard-corpus=world", "--piiguard-lang=et,fi,is,lt", detector="rules"
    )
    result.stdout.fnmatch_lines(["rules has no table for et, fi, is, lt: *"])


def test_a_general_label_finds_and_the_entitys_name_types(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    itin = r"\b9\d\d-?\d\d-?\d{4}\b"
    for label, found, typed in (("US_ITIN", 1, 1), ("ACCOUNT_NUMBER", 1, 0), ("PHONE", 0, 0)):
        result = evaluate(finding(itin, label), "world", "en")
        assert [result.recall("US_ITIN", match=match) for match in ("masked", "found", "typed")] == [
            1,
            found,
            typed,
        ]


def test_a_general_labels_predictions_count_once_in_the_pooled_precision(project):
    detector(project, r"\d[\d./ -]{7,}\d", "ACCOUNT_NUMBER")
    (run,) = project.report(*WORLD)["runs"]
    shared = run["group_precision"]["IDENTIFIER"]
    assert 0 < shared["hits"] < shared["total"]
    assert run["groups"]["BR_CPF"] == "IDENTIFIER"


def test_its_names_change_nothing_in_a_users_corpus(project):
    values = [("912701234", "US_ITIN"), ("7561741049237", "CH_AHV")]
    project.corpus([document("t", "ITIN 912701234, AHV 7561741049237", *values)])
    assert [case.entity for case in pii_corpus(corpus="tickets")] == ["IDENTIFIER", "CH_AHV"]
    assert evaluate(finding(r"\d+", "ACCOUNT_NUMBER"), "tickets").counts("CH_AHV")["predicted"] == 0


@pytest.mark.parametrize(("file", "corpus"), [("world.jsonl", "world.jsonl"), ("world/a.jsonl", "world")])
def test_a_users_corpus_that_was_recorded_as_world_keeps_its_items(project, file, corpus):
    project.record()
    as_old_format(project, 2)
    folder = project.baseline().parents[1]
    (folder / "tickets").rename(folder / "world")
    (project.path / "world").mkdir()
    (project.path / "tickets.jsonl").rename(project.path / file)
    project.config("", corpora=[corpus])
    for flags in ([], ["--snapshot-update"], []):
        result = project.run("-v", *flags)
        result.assert_outcomes(passed=2)
        result.stdout.fnmatch_lines(["*piiguard::world::pl::PESEL PASSED*"])
    assert pii_corpus("pt", "BR_CPF", corpus="world@1")


@pytest.mark.parametrize("name", ["core", "world", "limits", "probes"])
def test_a_new_file_never_takes_the_name_of_a_built_in_corpus(project, name):
    (project.path / "tickets.jsonl").rename(project.path / f"{name}.jsonl")
    project.config("", corpora=[f"{name}.jsonl"])
    project.run("--collect-only", "-q").stdout.fnmatch_lines([f"piiguard::own-{name}::pl::PESEL"])


def test_thresholds_count_a_general_label_as_the_gate_does(project):
    project.config('match = "found"')
    project.detector(
        f"import re\ndef detect(text): return [(*m.span(), 'ID', 0.5) for m in re.finditer({CPF!r}, text)]"
    )
    report = project.report(*WORLD)
    (run,) = read_report(project.path / "report.json").runs
    result = study(run, "found", 10)
    assert (
        result.dev[0].recall.hits + result.test[0].recall.hits
        == sum(cell["found"] for cell in report["cells"])
        > 20
    )


def test_generate_makes_other_values(capsys):
    assert not main(["generate", "world", "--lang", "fi", "--seed", "7", "--size", "200"])
    assert capsys.readouterr().out.count("\n") == 200
    assert main(["generate", "world", "--lang", "fa"])
    assert "world has no language 'fa'" in capsys.readouterr().err
