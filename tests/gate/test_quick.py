"""--piiguard-quick."""

import json

import pytest

from pytest_piiguard import cli
from pytest_piiguard.corpus.store import open_frozen, quick_ids

from ..support.project import PESELS

QUICK = "--piiguard-quick"
DOCUMENTS = open_frozen("core@1").documents("da")
IN_PART = quick_ids("core@1")["da"]
EMAIL = "piiguard::core::da::EMAIL"

DETECTOR = """
import re
def detect(text):
    with open("seen.txt", "a") as seen:
        print(len(text), file=seen)
    if text in {blind!r}:
        return []
    spans = [(*found.span(), "EMAIL") for found in re.finditer(r"\\S+@\\S+\\w", text)]
    return spans + [(0, len(text), "EMAIL")] * (text in {greedy!r})
"""


def with_email(in_part):
    return [
        one
        for one in DOCUMENTS
        if (one.id in IN_PART) == in_part and any(span.entity == "EMAIL" for span in one.spans)
    ]


def detector(project, blind=(), greedy=()):
    """Masks e-mail addresses, but nothing in the `blind` documents, and all of the `greedy` ones."""
    project.detector(DETECTOR.format(blind=[one.text for one in blind], greedy=[one.text for one in greedy]))


def configure(project, text="", corpora=("core@1",)):
    project.config(f'languages = ["da"]\n{text}', corpora)


@pytest.fixture
def recorded(project):
    """The baseline excuses a leak inside the quick part, and one outside it."""
    configure(project)
    detector(project, blind=[with_email(True)[0], with_email(False)[0]])
    project.record()
    (project.path / "seen.txt").unlink()
    return project


def test_an_unchanged_detector_sees_a_tenth_and_is_green_with_nothing_to_record(recorded):
    before = recorded.baselines()
    result = recorded.run(
        QUICK, "--piiguard-report=r.json", "--piiguard-report=r.md", "--piiguard-report=r.html"
    )
    assert result.ret == 0
    lengths = list(map(int, (recorded.path / "seen.txt").read_text().split()))
    assert len(lengths) == len(IN_PART)
    assert sum(lengths) <= sum(len(one.text) for one in DOCUMENTS) / 10
    result.stdout.fnmatch_lines(["quick run: at most a tenth of core*"])
    result.stdout.no_fnmatch_line("*improvement*")
    for name in ("r.json", "r.md", "r.html"):
        assert "quick run" in (recorded.path / name).read_text(encoding="utf-8")
    assert recorded.baselines() == before


def test_a_new_leak_is_red_though_another_was_fixed_and_is_accepted_by_a_full_run(recorded):
    detector(recorded, blind=[with_email(True)[1]])
    result = recorded.run(QUICK, EMAIL)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*1 value newly leaks*1 improved", "to accept: pytest *"])
    result.stdout.no_fnmatch_line(f"to accept: *{QUICK}*")


def test_no_cause_is_offered_that_a_full_run_would_refuse(recorded):
    detector(recorded, blind=DOCUMENTS)
    result = recorded.run(QUICK, "--piiguard-report=r.md", "--piiguard-report=r.html")
    assert result.ret == 1
    for name in ("r.md", "r.html"):
        assert "--piiguard-cause" not in (recorded.path / name).read_text()


def test_the_baseline_is_counted_on_the_part(recorded):
    (cell,) = recorded.report(QUICK, EMAIL)["cells"]
    assert cell["masked"] < cell["gold"]
    assert cell["baseline"]["counts"] == {"gold": cell["gold"], "masked": cell["masked"]}


def test_no_floors_are_suggested_from_a_part(recorded, capsys):
    recorded.run(QUICK, EMAIL, "--piiguard-report=r.json")
    assert cli.main(["floors", "r.json"]) != 0
    assert "is of a quick run" in capsys.readouterr().err


def test_a_new_false_alarm_is_red(recorded):
    detector(recorded, blind=[with_email(True)[0]], greedy=[with_email(True)[1]])
    result = recorded.run(QUICK, "-k", "false_alarms")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*new false alarm*(negatives * -> *)"])
    result.stdout.no_fnmatch_line("*overmasked - ->*")


def test_a_leak_outside_the_part_is_left_to_the_full_run(recorded):
    detector(recorded, blind=with_email(False))
    assert (recorded.run(QUICK, EMAIL).ret, recorded.run(EMAIL).ret) == (0, 1)


def test_workers_give_the_same_verdicts(recorded):
    detector(recorded, blind=with_email(True))
    result = recorded.run(QUICK, "-n1", subprocess=True)
    assert result.parseoutcomes()["failed"] >= 1
    result.stdout.fnmatch_lines(["quick run: *", f"FAILED {EMAIL}*"])


def test_floors_of_a_built_in_corpus_are_listed_and_decide_nothing(recorded):
    configure(recorded, 'floors.core."*".PERSON = { recall = 0.9, "form=full" = { recall = 0.9 } }')
    result = recorded.run(QUICK)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["2 floors need a full run: core.[*].PERSON.*recall, core.[*].PERSON.*"])


def test_an_own_corpus_runs_whole_and_its_floors_hold_it(project):
    project.config('languages = ["pl"]', ["pl-public", "tickets.jsonl"])
    project.masks(*PESELS[1:])
    project.record()
    project.config('languages = ["pl"]\nfloors.tickets.pl.PESEL.recall = 1', ["pl-public", "tickets.jsonl"])
    report = project.report(QUICK)
    assert {run["corpus"]: run["documents"] for run in report["runs"]} == {"pl-public": 1, "tickets": 4}
    assert [cell["corpus"] for cell in report["cells"] if cell["status"] != "passed"] == ["tickets"]


def test_the_round_trip_has_a_quick_part(project):
    arguments = ["--piiguard-roundtrip=exact", "--piiguard-lang=uk"]
    assert project.pytester.runpytest(*arguments, "--snapshot-update").ret == 0
    assert project.pytester.runpytest(*arguments, QUICK, "--piiguard-report=r.json").ret == 0
    for item in json.loads((project.path / "r.json").read_text())["round_trips"]:
        assert 0 < item["documents"] <= len(quick_ids("roundtrip@2")["uk"])
        assert item["baseline"]["counts"] == {"documents": item["documents"], "passed": item["passed"]}


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("", [], "there is none; to record: pytest --piiguard=mine:detect piiguard --snapshot-update"),
        ("baseline = false", [], "baseline = false"),
        ('regression = "significant"', [], "significant"),
        ('detectors.opf.dtype = "bfloat16"', ["--piiguard=opf"], "bfloat16"),
        ("", ["--snapshot-update"], "records nothing"),
        ("", ["--piiguard-thresholds", "--piiguard-report=r.json"], "needs whole corpora"),
    ],
)
def test_it_refuses_to_record_to_judge_nothing_or_to_be_flaky(project, config, arguments, message):
    configure(project, config)
    result = project.run(QUICK, *arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert message in result.stderr.str()
    assert not project.baselines()


def test_the_flag_needs_a_gate_unless_it_is_in_addopts(pytester):
    pytester.makepyfile("def test_nothing(): pass")
    assert pytester.runpytest(QUICK).ret == pytest.ExitCode.USAGE_ERROR
    assert pytester.runpytest("-o", f"addopts={QUICK}").ret == 0
