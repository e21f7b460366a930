"""Every output gives the same, right figure."""

import json

import pytest

from pytest_piiguard.scoring.statistics import figure, limit_text, percent, signed

from ..support.project import ORDER, PESELS, document
from .support import EVERY_FORMAT, MARKDOWN, Parsed, printed, row

IDENTIFIERS = {"PESEL": PESELS[0], "NIP": "5260250274", "REGON": "123456785"}


def outputs(project):
    """The terminal's, the Markdown and the text of the page."""
    terminal = project.run(*EVERY_FORMAT).stdout.str()
    markdown, page = ((project.path / name).read_text(encoding="utf-8") for name in ("run.md", "run.html"))
    return terminal, Parsed(MARKDOWN.render(markdown)).text, Parsed(page).text


@pytest.fixture
def grouped(project):
    """Three of four predictions are right, and all are labelled with the group of three cells."""
    text = f"dane {' i '.join(IDENTIFIERS.values())}, a sprawa dotyczy zamówienia {ORDER}"
    values = [(value, entity) for entity, value in IDENTIFIERS.items()]
    # So many languages that the terminal gives each one row.
    languages = ["pl", "de", "en", "es", "fr", "it", "nl", "sv"]
    project.corpus([document(f"t-{code}", text, *values, language=code) for code in languages])
    project.config("baseline = false")
    project.masks(*IDENTIFIERS.values(), ORDER, label="IDENTIFIER")
    return project


def test_pooled_precision_counts_a_prediction_once(grouped):
    grouped.detector(
        "import re\n"
        "def detect(text):\n"
        "    found = [match.span() for match in re.finditer('[0-9]+', text)]\n"
        "    return [(*span, label) for span, label in zip(found, ['IDENTIFIER'] * 3 + ['PESEL'])]\n"
    )
    assert "100/75" in grouped.run().stdout.str()
    assert outputs(grouped)[1].count("0.750 (3/4)") == 8


def test_so_it_does_in_a_report_of_the_first_release_and_in_a_comparison(grouped, capsys):
    report = grouped.report("--piiguard-lang=pl")
    report["runs"][0].pop("group_precision", None)
    (grouped.path / "old.json").write_text(json.dumps(report))
    assert "0.750 (3/4)" in printed(capsys, "report", "old.json").replace("\\", "")
    compared = printed(capsys, "compare", "old.json", "report.json")
    assert row(compared, "IDENTIFIER precision")[0].endswith(" 3/4")


@pytest.mark.parametrize(
    ("before", "after", "in_terminal", "in_reports"),
    [
        ((0, 6, "PESEL"), (0, 6, "NIP"), "1 value is no longer typed", "1 value no longer matched"),
        ((0, 6, "PESEL"), (0, 8, "NIP"), "1 value is no longer typed", "1 value no longer matched"),
        ((0, 6, "PESEL"), (0, 4, "PESEL"), "1 value leaks more", "1 larger leak"),
        ((0, 11, "PESEL"), (0, 6, "NIP"), "1 value newly leaks", "1 new leak"),
    ],
)
def test_all_outputs_name_a_change_alike(project, before, after, in_terminal, in_reports):
    project.corpus([document("t", PESELS[0], (PESELS[0], "PESEL"))])
    project.config('match = "typed"')
    project.detector(f"def detect(text): return [{before}]")
    project.record()
    project.detector(f"def detect(text): return [{after}]")
    terminal, markdown, page = outputs(project)
    assert in_terminal in terminal
    assert in_reports in markdown
    assert in_reports in page


def test_a_small_ceiling_and_a_small_rate_keep_their_digits(project):
    project.corpus([document("t", "x " + "a" * 9999)])
    project.config("baseline = false\nfloors.tickets.pl.false_alarms = { overmasked = 0.00005 }")
    project.masks("x")
    for output in outputs(project):
        assert "overmasked 0.00010 (1/10000, 95% 0.000018-0.00057)" in output
        assert "the ceiling 0.00005" in output


def test_a_rate_is_not_rounded_onto_the_limit_that_it_breaks(project):
    project.corpus([document("t", "x " + "a" * 98)])
    project.config("baseline = false\nfloors.tickets.pl.false_alarms = { overmasked = 0.01 }")
    project.masks("x")
    for output in outputs(project):
        assert "overmasked 0.0101 (1/99" in output


def test_small_figures():
    assert [figure(value) for value in (0, 0.004, 0.01, 0.999, 1)] == [
        "0.00",
        "0.0040",
        "0.01",
        "0.99",
        "1.00",
    ]
    assert [percent(value) for value in (0, 1 / 1483, 0.01, 0.999, 1)] == ["0", "<1", "1", "99", "100"]
    assert [signed(value) for value in (-0.0002, -1e-17, 0.25)] == ["-0.00020", "+0.000", "+0.250"]
    assert [limit_text(value) for value in (1, 0.9, 1e-7, 0.9999999)] == [
        "1.00",
        "0.90",
        "0.0000001",
        "0.9999999",
    ]
