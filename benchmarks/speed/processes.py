"""Runs a command as a whole process, checks how it ended, and measures what it cost."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
# A child's peak memory starts at its parent's, so a bare interpreter stands between the two.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - started
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
with open(sys.argv[1], "w") as file:
    print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, megabytes, file=file)
"""


class Failed(Exception):
    """Says that a command did not end as it should have."""


class Cost(NamedTuple):
    """Holds the seconds of a process and its children, and the peak memory of the largest of them."""

    wall: float
    cpu: float
    megabytes: float


@dataclass(frozen=True)
class Command:
    """Holds the arguments of Python, and how the process must end."""

    arguments: tuple[str, ...]
    status: int = 0
    prints: str = ""
    """The output must match this pattern, since a crash has the same status as a red run."""
    variables: tuple[tuple[str, str], ...] = ()
    removes: str = ""
    """This folder is removed first, so that every recording is a first one."""
    less: str = ""
    """The process writes wall and CPU seconds to this file, and those do not count."""
    rounds: int = 1
    """A short command runs at least so often."""


def pytest(*arguments, prints=r"\d+ passed", **options) -> Command:
    """Makes a pytest command that loads no other plugins, whose start would flatter every ratio."""
    return Command(("-m", "pytest", "-ppiiguard", "-psyrupy", *arguments), prints=prints, **options)


def piiguard(*arguments, **options) -> Command:
    return Command(("-m", "pytest_piiguard.cli", *arguments), **options)


class Project(NamedTuple):
    """Runs commands in a folder, with the package that lies in `code`."""

    folder: Path
    code: Path = ROOT

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8", errors="surrogateescape")

    def configure(self, settings: str = "") -> None:
        self.write("pyproject.toml", f"[tool.pytest.ini_options]\n[tool.piiguard]\n{settings}\n")

    def variables(self, command: Command) -> dict[str, str]:
        own = {"PYTHONPATH": str(self.code), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return own | dict(command.variables)

    def shell_line(self, command: Command) -> str:
        """Returns a line that does the same in a shell."""
        steps = [["cd", str(self.folder)], *([["rm", "-rf", command.removes]] if command.removes else [])]
        variables = [f"{name}={value}" for name, value in self.variables(command).items()]
        steps.append(["env", *variables, sys.executable, *command.arguments])
        return " && ".join(map(shlex.join, steps))

    def run(self, command: Command) -> Cost:
        """Runs a command once, and raises `Failed` unless it ends as it should."""
        if command.removes:
            shutil.rmtree(self.folder / command.removes, ignore_errors=True)
        with tempfile.NamedTemporaryFile("r") as figures:
            output = subprocess.run(
                [sys.executable, "-ISc", LAUNCHER, figures.name, sys.executable, *command.arguments],
                cwd=self.folder,
                env=os.environ | self.variables(command),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=True,
            ).stdout.decode(errors="replace")
            status, wall, cpu, megabytes = map(float, figures.read().split())
        if status != command.status or not re.search(command.prints, output):
            wanted = f"{command.status} and the output {command.prints!r}"
            raise Failed(f"{self.shell_line(command)}\ngave {status:.0f}, not {wanted}:\n{output[-3000:]}")
        if command.less:
            less_wall, less_cpu = json.loads((self.folder / command.less).read_text())
            (self.folder / command.less).unlink()
            wall, cpu = wall - less_wall, cpu - less_cpu
        return Cost(wall, cpu, megabytes)
