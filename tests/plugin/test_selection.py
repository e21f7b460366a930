"""The gate's items among pytest's ways to choose and report tests."""

import os
import pty
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from ..support.project import ALARMS, ITEM, PESELS


@pytest.fixture
def recorded(project):
    project.pytester.mkdir("tests").joinpath("test_own.py").write_text(
        "def test_own():\n    assert 1 + 1 == 2"
    )
    project.record()
    return project


@pytest.mark.parametrize(
    ("arguments", "passed"),
    [
        ([], 3),
        (["tests"], 3),
        (["tests/test_own.py"], 3),
        (["piiguard"], 2),
        (["piiguard::tickets::pl"], 2),
        ([ITEM], 1),
        ([f"../{ITEM}"], 1),
        ([ITEM, "tests"], 2),
        (["-m", "not piiguard"], 1),
        (["-k", "false_alarms"], 1),
        (["-o", "testpaths=tests"], 3),
    ],
)
def test_selection(recorded, arguments, passed):
    result = recorded.run(*arguments)
    assert (result.ret, result.parseoutcomes()["passed"]) == (0, passed)


def test_a_mistyped_id_says_so(recorded):
    result = recorded.run("piiguard::tickets::pl::PESLE")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*did you mean '{ITEM}'?"])


@pytest.mark.parametrize("argument", ["piiguard", "--piiguard-report=r.json", "--piiguard-lang=pl"])
def test_asking_for_the_gate_without_a_detector_is_an_error(recorded, argument):
    recorded.pytester.runpytest(argument).stderr.fnmatch_lines(["*--piiguard=DETECTOR*"])


def test_with_the_flag_in_addopts_one_test_by_id_loads_no_detector(recorded):
    recorded.pytester.makeini("[pytest]\naddopts = --piiguard=mine:detect")
    recorded.pytester.runpytest("tests").assert_outcomes(passed=3)
    recorded.detector("raise SystemExit")
    result = recorded.pytester.runpytest("tests/test_own.py::test_own")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["piiguard: not run*"])


def test_last_failed(recorded):
    recorded.masks(*PESELS[1:])
    recorded.run().assert_outcomes(failed=1, passed=2)
    result = recorded.run("--lf")
    assert result.parseoutcomes().get("passed", 0) == 0
    result.stdout.fnmatch_lines([f"FAILED {ITEM}*"])


def test_the_users_autouse_fixtures_do_not_run(project):
    project.pytester.makeconftest("import pytest\n@pytest.fixture(autouse=True)\ndef database():\n    1 / 0")
    project.record().assert_outcomes(passed=2)


@pytest.mark.parametrize("mark", ["xfail", "skip"])
def test_a_mark_on_every_item_cannot_turn_the_gate_green(recorded, mark):
    recorded.pytester.makeconftest(
        f"def pytest_collection_modifyitems(items):\n    for item in items: item.add_marker({mark!r})"
    )
    recorded.masks()
    result = recorded.run()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["the run is red because of *"])


def test_junit(recorded):
    recorded.masks(*PESELS[1:])
    recorded.run("piiguard", "--junitxml=junit.xml")
    cases = {
        case.get("name"): case for case in ElementTree.parse(recorded.path / "junit.xml").iter("testcase")
    }
    assert {case.get("classname") for case in cases.values()} == {"piiguard.tickets.pl"}
    assert cases["PESEL"].find("failure").text.startswith("1 value newly leaks")
    assert list(cases["false_alarms"]) == []


def test_the_json_report(recorded):
    recorded.masks(*PESELS[1:], "zamówienie 400")
    report = recorded.report()
    assert (report["schema"], report["detector"]["name"], report["passed"]) == (1, "mine.detect", False)
    (cell,), (alarms,) = report["cells"], report["false_alarms"]
    expected = {"corpus": "tickets", "language": "pl", "entity": "PESEL", "gold": 4, "masked": 3, "found": 3}
    assert cell.items() >= {**expected, "typed": 3, "exact": 3, "predicted": 7, "correct": 3}.items()
    assert cell["f1"]["value"] == pytest.approx(6 / 11)
    assert cell["f1"]["interval"][0] < 6 / 11 < cell["f1"]["interval"][1]
    assert [(one["document"], one["visible"]) for one in cell["baseline"]["worse"]] == [("t0", [[13, 24]])]
    assert (alarms["negatives"], alarms["negatives_masked"], alarms["negatives_masked_as_identifier"]) == (
        4,
        4,
        4,
    )
    assert (alarms["clean_chars"], alarms["overmasked_chars"]) == (4 * 55, 4 * 13)


def test_items_cut_off_by_exitfirst_are_not_run(recorded):
    recorded.masks()
    report = recorded.report("-x")
    assert [(f"piiguard::tickets::pl::{one['entity']}", one["status"]) for one in report["unscored"]] == [
        (ALARMS, "not run")
    ]


def test_a_report_that_cannot_be_written_is_red(recorded):
    result = recorded.run("--piiguard-report=mine.py/report.json")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*the report cannot be written*"])


def test_a_terminal_shows_a_progress_bar(recorded):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pytest", "--piiguard=mine:detect", "-q"]
    with subprocess.Popen(command, stdout=theirs, env={**os.environ, "TERM": "xterm"}):
        pass
    os.close(theirs)
    assert "tickets pl [--------------------] 0/4" in os.read(ours, 65536).decode()
    os.close(ours)


def test_without_the_flag_next_to_nothing_is_imported(pytester):
    pytester.makepyfile(
        """
        import sys
        def test_modules():
            loaded = {name for name in sys.modules if name.startswith(("pytest_piiguard", "stdnum", "phonen", "faker"))}
            assert loaded == {"pytest_piiguard", "pytest_piiguard.plugin"}
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_conftest_may_ask_every_item_for_its_fixtures(project):
    project.pytester.makeconftest(
        "def pytest_collection_modifyitems(items):\n    items.sort(key=lambda item: 'db' in item.fixturenames)"
    )
    project.record().assert_outcomes(passed=2)


def test_pytest_rewrites_the_users_asserts_and_not_the_gate_s(project):
    project.pytester.makepyfile(
        test_own="""
        import sys
        def test_own():
            assert "@pytest_ar" in globals()
            assert "@pytest_ar" not in vars(sys.modules["pytest_piiguard.gate.runner"])
        """
    )
    project.record(subprocess=True).assert_outcomes(passed=3)
