"""A user's project that was recorded with release 0.1.0 stays green and untouched.

Nothing in `project/` may be edited or recorded again: a failure here means that the plugin broke a promise.
`report.json` is a green run of the project's own corpora, and `red.json` one in which PESELs leak.
"""

import shutil
from pathlib import Path

import pytest

from ..study.curves import command, save_encoder
from .support import contents

RECORDED = Path(__file__).parent / "project"
GATE = "--piiguard=privacy:detect"


@pytest.fixture
def released(copy_of):
    """The working folder is a copy of the project. The test fails if a byte of it changes."""
    copy = copy_of(RECORDED)
    yield copy
    assert contents(copy) == contents(RECORDED)


@pytest.mark.parametrize(
    ("flags", "passed"),
    [([], 10), ([GATE], 38), ([GATE, "--numprocesses=2"], 38), (["--piiguard-roundtrip=privacy:names"], 16)],
    ids=["fixtures", "gate", "workers", "round trip"],
)
def test_it_is_green(released, pytester, flags, passed):
    result = pytester.runpytest_subprocess("-p", "no:cacheprovider", *flags)
    result.assert_outcomes(passed=passed)
    assert result.ret == 0
    assert "not yet recorded" not in result.stdout.str()


@pytest.mark.parametrize("rewritten", [False, True], ids=["as it is", "in format 3"])
def test_its_baselines_still_catch_a_leak(released, pytester, tmp_path, monkeypatch, rewritten):
    broken = shutil.copytree(released, tmp_path / "broken")
    monkeypatch.chdir(broken)
    if rewritten:
        for flags in (["--snapshot-update"], []):
            pytester.runpytest_subprocess(GATE, *flags).assert_outcomes(passed=38)
        assert (broken / "piiguard-baseline/privacy.detect/manifest.json").exists()
    source = broken / "privacy.py"
    source.write_bytes(source.read_bytes().replace(b"{WORD} {WORD}", b"(?!Nora){WORD} {WORD}"))
    result = pytester.runpytest_subprocess(GATE, "piiguard::tickets", "piiguard::notes")
    result.assert_outcomes(failed=2, passed=7)
    assert result.stdout.str().count("1 value newly leaks") >= 2


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        ("report report.json", 0, "piiguard passed"),
        ("report red.json", 0, "1 new leak"),
        ("merge report.json --partial", 0, "0.60 3/5"),
        ("merge red.json --partial", 1, "FAILED"),
        ("compare report.json red.json --corpus=tickets", 0, "PESEL"),
        ("thresholds report.json", 0, "tickets"),
        ("floors report.json", 0, "tickets.pl.PERSON = { recall = 0.59, precision = 0.79 }"),
        ("advise --examples=100 --domain=support --report=report.json", 0, "privacy.detect on"),
    ],
)
def test_a_command_opens_its_reports(released, capsys, arguments, status, expected):
    code, out, err = command(capsys, *arguments.split())
    assert code == status, err
    assert expected in out


@pytest.mark.parametrize("report", ["report.json", "red.json"])
def test_its_reports_become_pages(released, capsys, tmp_path, report):
    assert command(capsys, "report", report, "-o", tmp_path / "run.html")[0] == 0
    assert "PESEL" in (tmp_path / "run.html").read_text(encoding="utf-8")


@pytest.mark.heavy
def test_the_commands_that_need_a_model_open_its_report(released, capsys, tmp_path):
    model = save_encoder(tmp_path / "encoder")
    code, out, err = command(capsys, "fertility", "tickets", f"--tokenizer={model}", "--report=report.json")
    assert code == 0, err
    assert "privacy.detect" in out
    training = [f"--model={model}", "--sizes=all", "--epochs=1", "--device=cpu", "--test=chats"]
    code, out, err = command(
        capsys, "curve", "tickets", "--against=report.json", "-o", tmp_path / "out", *training
    )
    assert code == 0, err
    assert "privacy.detect" in out
