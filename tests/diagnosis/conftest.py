import json
import shutil
from pathlib import Path

import pytest

from pytest_piiguard.cli import main

TESTS = Path(__file__).parents[1]


class Checking:
    """A project with no config, in which `piiguard check` is run."""

    def __init__(self, project, capsys):
        self.project, self.path, self._capsys = project, project.path, capsys
        (self.path / "pyproject.toml").unlink()
        for source in ("support/faulty.py", "carriers/guards.py"):
            shutil.copy(TESTS / source, self.path)

    def command(self, *arguments):
        self._capsys.readouterr()
        self.status = main(list(arguments))
        self.printed = "".join(self._capsys.readouterr())
        return self.status

    def check(self, *arguments, detector="mine:detect"):
        assert self.command("check", detector, "-o", "found.json", *arguments) in (0, 1), self.printed
        self.report = json.loads((self.path / "found.json").read_text())
        return self.report["findings"]

    def pasted(self, line):
        """What a line of Python prints."""
        printed = []
        exec(line, {"print": printed.append})
        return printed[0]


@pytest.fixture
def checking(project, capsys):
    project.pytester.syspathinsert()
    return Checking(project, capsys)
