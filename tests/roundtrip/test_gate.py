"""--piiguard-roundtrip, run as a user would."""

import json
import re
from pathlib import Path

import pytest

from pytest_piiguard.cli import main

from ..support.project import PESELS

MINE = """
from pytest_piiguard import Pseudonymiser

inner = Pseudonymiser({strategy!r})

def mask(text, spans, language):
    {first}
    return inner.mask(text, spans, language)

pair = (mask, inner.restore)
"""
FLAG, POLISH = "--piiguard-roundtrip=names:pair", "--piiguard-lang=pl"
ITEM = "piiguard::roundtrip::pl::one_placeholder"


@pytest.fixture
def run(project):
    def run(*arguments, strategy="inflected", first="pass"):
        (project.path / "names.py").write_text(MINE.format(strategy=strategy, first=first))
        return project.pytester.runpytest_inprocess(*arguments)

    return run


def report(project, name="report.json"):
    return json.loads((project.path / name).read_text())


def test_inflected_meets_its_targets_on_two_workers(project):
    project.config(
        """baseline = false
        [tool.piiguard.floors.roundtrip]
        "*"."*" = { rate = 1 }
        "*".one_placeholder = { rate = 0.9, "people=1" = { rate = 0.95 }, "people=2" = { rate = 0.9 } }"""
    )
    result = project.pytester.runpytest_subprocess(
        "--piiguard-roundtrip=inflected", "-n2", "--piiguard-report=report.json"
    )
    result.assert_outcomes(passed=22)
    items = {(one["language"], one["entity"]): one for one in report(project)["round_trips"]}
    assert (items["pl", "restored"]["passed"], items["uk", "not_merged"]["documents"]) == (600, 300)
    assert items["pl", "one_placeholder"]["by_people"]["1"]["hits"] >= 285


def test_record_regress_and_accept(project, run, short):
    missing = run(FLAG, POLISH)
    missing.assert_outcomes(failed=1, skipped=10)
    missing.stdout.fnmatch_lines([f"to record: pytest {FLAG} {POLISH} piiguard --snapshot-update"])
    run(FLAG, POLISH, "--snapshot-update").assert_outcomes(passed=11)
    run(FLAG, POLISH).assert_outcomes(passed=11)
    recorded = project.baselines()
    assert project.path / "piiguard-baseline/names.pair/roundtrip/pl.txt" in recorded

    worse = run(FLAG, POLISH, ITEM, "--snapshot-update", strategy="exact")
    worse.assert_outcomes(failed=1)
    worse.stdout.fnmatch_lines(
        [
            "* new faults (rate *-> 0.0*/40)",
            "  * -> <PERSON_?>, * -> <PERSON_?>*[[]pl-*]",
            "  ... * more (-v shows all)",
        ]
    )
    assert project.baselines() == recorded
    command = re.search(r"to accept: pytest (.+)", worse.stdout.str())[1].split()
    run(*command, strategy="exact").assert_outcomes(passed=1)
    run(FLAG, POLISH, ITEM, strategy="exact").assert_outcomes(passed=1)
    run(FLAG, POLISH, ITEM).stdout.fnmatch_lines(["* improvements not yet recorded*", "*1 passed*"])

    path = next(path for path in recorded if path.stem == "pl")
    path.write_text(re.sub(r"passed=\d+", "passed=39", path.read_text()))
    run(FLAG, POLISH, ITEM).stdout.fnmatch_lines(["*counts do not match its lines*", "*1 failed*"])


def test_a_mention_that_leaks_more_is_a_regression(run, short):
    cut = "spans = [(start, end - {}) for start, end in spans if end - start > 9]"
    leak = "piiguard::roundtrip::pl::no_leak"
    run(FLAG, leak, "--snapshot-update", first=cut.format(4)).assert_outcomes(passed=1)
    run(FLAG, leak, first=cut.format(5)).stdout.fnmatch_lines(
        ["* values leak more*", "*is visible*", "*1 failed*"]
    )


def test_a_floor_holds_while_updating(project, run, short):
    project.config('floors.roundtrip.pl.one_placeholder = { "relation=couple" = { rate = 0.9 } }')
    result = run(FLAG, POLISH, "--snapshot-update", "--piiguard-accept", strategy="exact")
    result.assert_outcomes(passed=10, failed=1)
    result.stdout.fnmatch_lines(
        [
            "rate at relation=couple 0.000 (0/*) is under the floor 0.90",
            "*<PERSON_1>*",
            "floors cannot be accepted*",
        ]
    )


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("floors.roundtrip.pl.restord = { rate = 1 }", [], "*did you mean 'restored'*"),
        ("floors.round_trip.pl.restored = { rate = 1 }", [], "*did you mean 'roundtrip'*"),
        ("floors.roundtrip.pl.restored = { recall = 1 }", [], "*unknown key*rate*"),
        ('floors.roundtrip."*"."*" = { recall = 1 }', [], "*matches no cell*"),
        ('floors.roundtrip.pl.not_merged = { "people=1" = { rate = 1 } }', [], "*no value has this tag*"),
        ('languages = ["de"]', [], "*no 'de' documents in roundtrip*"),
        ("", ["--piiguard-lang=de"], "*no 'de' documents in roundtrip*"),
        ("", ["--piiguard-corpus=core"], "*--piiguard-corpus does nothing without*"),
        ("", ["--piiguard-corpus=roundtrip@9"], "*there is no roundtrip@9 in this release*"),
        ("", ["--piiguard-corpus=roundtrip@1", "--piiguard-corpus=roundtrip@2"], "*name one of them"),
        (
            'floors.roundtrip.pl.isolated = { "conversations=1" = { rate = 1 } }',
            [],
            "*no value has this tag*",
        ),
        ("", ["--piiguard-roundtrip=inflectd"], "*did you mean 'inflected'*"),
    ],
)
def test_what_would_check_nothing_is_refused(project, run, config, arguments, message):
    project.config(config)
    result = run(FLAG, *arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


@pytest.mark.parametrize(
    "first",
    ["raise ValueError('boom')", "raise SystemExit(0)", "import pytest; pytest.skip('no')", "return None"],
)
def test_a_failure_is_an_error_and_reaches_no_baseline(project, run, short, first):
    result = run(FLAG, POLISH, "--snapshot-update", first=first)
    result.assert_outcomes(failed=11)
    result.stdout.fnmatch_lines(["the pseudonymiser failed on document pl-*"])
    assert project.baselines() == {}


def test_a_missing_attribute_is_one_failure(run):
    result = run("--piiguard-roundtrip=names:nothing")
    result.assert_outcomes(failed=1, skipped=21)
    result.stdout.fnmatch_lines(
        ["the pseudonymiser could not be loaded: the module 'names' has no 'nothing'"]
    )


def test_beside_a_detector_it_takes_its_spans(project, run, short):
    project.config(
        'languages = ["pl"]\nfloors.roundtrip.pl.restored = { rate = 1 }\nfloors."*"."*"."*" = { recall = 0 }'
    )
    project.masks("Jan", PESELS[0], label="PERSON")
    both = ("--piiguard=mine:detect", FLAG)
    run(*both, "--snapshot-update", "--piiguard-report=report.json").assert_outcomes(passed=13)
    assert {path.name for path in (project.path / "piiguard-baseline").iterdir()} == {
        "mine.detect",
        "names.pair",
    }
    leaks = next(one for one in report(project)["round_trips"] if one["entity"] == "no_leak")
    assert (leaks["spans"], leaks["passed"], len(report(project)["cells"])) == ("mine.detect spans", 0, 1)
    # Gold spans would pass for an improvement.
    run(FLAG, ITEM).stdout.fnmatch_lines(
        ["not comparable*mine.detect spans*gold spans", "spans mine.detect -> gold", "*1 failed*"]
    )
    run("--piiguard=mine:detect").stdout.fnmatch_lines(
        ["the floors of the round trip were not checked*", "*2 passed*"]
    )


def test_a_shard_for_another_language_leaves_it_out(run):
    result = run(
        "--piiguard=regex", FLAG, "--piiguard-corpus=core", "--piiguard-lang=de", "--snapshot-update"
    )
    result.stdout.fnmatch_lines(["left out by --piiguard-lang: the round trip", "* passed in *"])


def test_reports_and_their_merge(project, run, short, capsys):
    run(FLAG, "--snapshot-update")
    for language in ("pl", "uk"):
        reports = [f"--piiguard-report={language}.{suffix}" for suffix in ("json", "md", "html")]
        assert (
            run(
                FLAG, f"--piiguard-lang={language}", *reports, strategy="exact", first="spans = spans[1:]"
            ).ret
            == 1
        )
    page, text = ((project.path / f"pl.{suffix}").read_text() for suffix in ("html", "md"))
    for shown in (page, text):
        assert all(
            part in shown
            for part in ("Broken round trips", "New leaks", "is visible", "pl::restored_reply", "40/40")
        )
    assert "<PERSON_" not in page
    assert "&lt;PERSON_1&gt;" in page
    capsys.readouterr()
    main(["merge", "pl.json", "uk.json", "-o", "all.json"])
    assert "restored_reply" in capsys.readouterr().out
    merged = report(project, "all.json")
    assert (len(merged["round_trips"]), merged["passed"], merged["unscored"]) == (22, False, [])


def test_the_example_in_the_docs(project, short):
    page = (Path(__file__).parents[2] / "docs/reference/round-trip.md").read_text(encoding="utf-8")
    (project.path / "privacy.py").write_text(
        re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8"
    )
    project.pytester.runpytest_inprocess(
        "--piiguard-roundtrip=privacy:names", POLISH, "--snapshot-update", "--piiguard-report=report.json"
    ).assert_outcomes(passed=11)
    passed = {one["entity"]: one["passed"] for one in report(project)["round_trips"]}
    assert passed["restored"] == 40
    assert passed["one_placeholder"] > 20
