"""The ways of Windows are imitated: no test runs there."""

import ntpath
from types import SimpleNamespace

import pytest

from pytest_piiguard.text import printing as shell

WORDS = [
    "pytest",
    r"--rootdir=C:\work",
    r"--piiguard-corpus=C:\My Data\o'neil.jsonl",
    "http://a.example/?x=1&y",
]


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_command_reads_back_as_its_words(monkeypatch, platform):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform=platform))
    assert shell.command_words(shell.command_line(WORDS)) == WORDS


def test_windows_gets_double_quotes(monkeypatch):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))
    assert shell.command_line(WORDS) == f'pytest {WORDS[1]} "{WORDS[2]}" "{WORDS[3]}"'


def test_a_path_on_another_drive_stays_whole(monkeypatch):
    monkeypatch.setattr(shell, "os", SimpleNamespace(path=ntpath))
    assert shell.relative(r"C:\work\baseline", r"C:\work") == "baseline"
    assert shell.relative(r"D:\baseline", r"C:\work") == r"D:\baseline"
