"""Many red items with one cause read as one failure, and a cause can be accepted by itself."""

import json
import re
import shlex

import pytest

from pytest_piiguard.cli import main

from ..report.support import printed
from ..support.project import document

LANGUAGES = ("pl", "de", "fr")


def rows():
    """Each language has 30 ids, a third of them bare, and 10 addresses."""
    for language in LANGUAGES:
        for number in range(30):
            value = f"{8 if number % 3 else 9}{number:010}"
            tags = {"context": "cue" if number % 3 else "bare", "parity": str(number % 2)}
            yield document(f"{language}{number}", f"Id {value}.", (value, "PESEL", tags), language=language)
        for number in range(10):
            value = f"u{number}@example.org"
            tags = {"context": "bare" if number % 2 else "cue"}
            yield document(f"{language}e{number}", f"To {value}.", (value, "EMAIL", tags), language=language)


def masks(project, ids=r"\d{11}", addresses=r"\w+@example\.org"):
    """The detector looks its answers up, so it has no pattern from which probes would be made."""

    found = {}
    for row in rows():
        spans = [(*m.span(), "PESEL") for m in re.finditer(ids, row["text"])]
        found[row["text"]] = spans + [(*m.span(), "EMAIL") for m in re.finditer(addresses, row["text"])]
    project.detector(f"def detect(text):\n    return {found!r}.get(text, [])\n")


@pytest.fixture
def recorded(project):
    project.corpus(list(rows()))
    masks(project)
    project.record()
    return project


def failures(result):
    lines = result.outlines
    return lines[next(at for at, line in enumerate(lines) if "= FAILURES =" in line) + 1 :]


def accept(project, result, which, *more):
    line = next(line for line in result.outlines if line.startswith(f"to accept {which}: "))
    return project.pytester.runpytest_inprocess(*shlex.split(line.partition(": ")[2])[1:], *more)


def test_two_changes_read_as_two_and_the_items_stay_separate(recorded):
    masks(recorded, ids=r"8\d{10}", addresses="nothing")
    result = recorded.run("--junitxml=junit.xml", "--piiguard-report=run.md")
    result.assert_outcomes(failed=6, passed=3)
    assert failures(result)[1:6] == [
        "60 values newly leak; 6 of 9 items are red",
        "group 1 of 2: 30 values newly leak; all have context=bare",
        "  in PESEL (30); de, fr, pl; 3 items",
        "group 2 of 2: 30 values newly leak; none held",
        "  in EMAIL (30); de, fr, pl; 3 items",
    ]
    assert "_ piiguard::tickets::pl::PESEL _" not in result.stdout.str()
    assert "_ piiguard::tickets::pl::PESEL _" in recorded.run("-v").stdout.str()
    assert (recorded.path / "junit.xml").read_text().count("<failure") == 6
    assert (
        "Group 1 of 2: 30 values newly leak; all have `context=bare`"
        in (recorded.path / "run.md").read_text()
    )
    assert not any(row["text"] in result.stdout.str() for row in rows())


@pytest.mark.parametrize("style", ["auto", "line", "no"])
def test_in_ci_the_overview_is_printed_at_most_once(recorded, monkeypatch, style):
    monkeypatch.setenv("CI", "true")
    masks(recorded, addresses="nothing")
    output = recorded.run(f"--tb={style}").stdout.str()
    assert "FAILED piiguard - 30 values newly leak; 3 of 9 items are red" in output
    assert output.count("group 1 of 1") <= 1


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_accepting_one_cause_leaves_the_other_red(recorded, workers):
    masks(recorded, ids=r"8\d{10}", addresses="nothing")
    assert accept(recorded, recorded.run(), "group 1", *workers).ret == 0
    result = recorded.run()
    result.assert_outcomes(failed=3, passed=6)
    assert failures(result)[1] == "30 values newly leak; 3 of 9 items are red"


def test_the_commands_of_one_failure_fit_a_line_and_work_one_after_another(recorded):
    masks(recorded, ids=r"8\d{10}", addresses="nothing")
    red = recorded.run()
    commands = [line.partition(": ")[2] for line in red.outlines if line.startswith("to accept")]
    assert [bool(re.fullmatch(r"[\w :=-]{,110}", one)) for one in commands] == [True, True]
    accept(recorded, red, "group 2").stdout.fnmatch_lines(
        ["still red for other causes: tickets::de::PESEL, *"]
    )
    assert accept(recorded, red, "group 1").ret == recorded.run().ret == 0


def test_the_command_of_a_selection_accepts_nothing_outside_it(recorded):
    masks(recorded, ids=r"8\d{10}", addresses="nothing")
    assert accept(recorded, recorded.run("-k", "EMAIL"), "all of this").ret == 0
    recorded.run().assert_outcomes(failed=3, passed=6)


def test_two_causes_in_one_cell_are_accepted_apart(recorded):
    masks(recorded, ids=r"8\d{10}(?<!01)")
    accept(recorded, recorded.run(), "group 1")
    report = recorded.report()
    worse = [fault["document"] for cell in report["cells"] for fault in cell["baseline"]["worse"]]
    assert worse == ["de1", "fr1", "pl1"]


def test_the_command_refuses_losses_that_it_was_not_printed_for(recorded):
    masks(recorded, ids=r"8\d{10}")
    red, before = recorded.run(), recorded.baselines()
    masks(recorded, ids=r"8\d{10}|9\d{9}3")
    result = accept(recorded, red, "all of this")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["nothing was accepted: --piiguard-cause names other losses*"])
    assert recorded.baselines() == before


def test_a_reason_is_kept_and_reported_while_its_leaks_last(recorded, capsys):
    recorded.config("require_reason = true")
    masks(recorded, ids=r"8\d{10}")
    red = recorded.run()
    accept(recorded, red, "all of this").stderr.fnmatch_lines(
        ["*pyproject.toml:3*needs --piiguard-reason=TEXT"]
    )
    assert accept(recorded, red, "all of this", "--piiguard-reason=Too many <b>order</b> numbers").ret == 0
    (accepted,) = recorded.report()["provenance"]["accepted"]
    assert accepted["reason"] == "Too many <b>order</b> numbers"
    assert accepted["items"] == {f"tickets::{language}::PESEL": 10 for language in LANGUAGES}
    assert "Too many `<b>order</b>` numbers (30 faults in" in printed(capsys, "report", "report.json")
    masks(recorded)
    assert recorded.report()["provenance"]["accepted"] == []


@pytest.mark.parametrize("flag", ["--piiguard-reason=x", "--piiguard-cause=3f9a2c1e"])
def test_they_go_with_accept(recorded, flag):
    recorded.run("--snapshot-update", flag).stderr.fnmatch_lines(["*goes with --piiguard-accept"])


def test_a_cause_that_no_failure_printed_is_a_usage_error(recorded):
    result = recorded.run("--snapshot-update", "--piiguard-accept", "--piiguard-cause=PESEL")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--piiguard-cause takes what a failure prints*"])


def test_a_report_says_how_much_of_the_gate_ran(recorded):
    recorded.config("floors.tickets.pl.PESEL = { recall = 0.9 }")
    whole = recorded.report()
    assert whole["provenance"]["extent"] == ["whole"]
    assert whole["provenance"]["floors"] == ["tickets.pl.PESEL recall >= 0.9"]
    assert recorded.report("-k", "EMAIL")["provenance"]["extent"] == ["selected"]
    for name, languages in (("a", "pl"), ("b", "de,fr")):
        recorded.run(f"--piiguard-lang={languages}", f"--piiguard-report={name}.json")
    for files, extent in ((["a.json", "b.json"], ["whole"]), (["a.json", "--partial"], ["sharded"])):
        assert main(["merge", *files, "-o", "all.json", "-o", "all.md"]) == 0
        assert "piiguard passed" in (recorded.path / "all.md").read_text()
        merged = json.loads((recorded.path / "all.json").read_text())
        assert merged["provenance"]["extent"] == extent
    assert merged["runs"][0]["corpus_digest"] == whole["runs"][2]["corpus_digest"] != ""
