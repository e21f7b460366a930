"""Follows a page of the manual as a reader would, and checks what the page says each command prints.

- A `console` block holds commands after `$ `, each with a part of its output. A line of three dots stands for lines that
  are left out, and ` ...` for the rest of a line.
- A command must exit with 1 if the page shows `N failed` or the findings of a check, and else with 0.
- `$ cat FILE` makes the file, and so does a block whose first line is the comment `# FILE`. The first version of
  a Python module is there from the start, so that a page can show its command first.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from .project import ROOT

RELEASES = Path(sys.prefix) / "releases"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")


class Reader:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {
            **os.environ,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "COLUMNS": "100",
            # The plugins of the test environment would double the time of a run.
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_ADDOPTS": "-p piiguard -p syrupy",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "LANGSMITH_TRACING": "false",
        }
        self.environment.pop("GITHUB_STEP_SUMMARY", None)
        for role in ("AUTHOR", "COMMITTER"):
            self.environment |= {f"GIT_{role}_NAME": "reader", f"GIT_{role}_EMAIL": "reader@example.com"}
        self.run("git init -q")

    def follow(self, page):
        for language, block in reversed(BLOCK.findall(page)):
            if language == "python" and (named := FILE_NAME.match(block)):
                self.save(named[1], block)
        for language, block in BLOCK.findall(page):
            if language == "console":
                for command, shown in COMMAND.findall(block):
                    self.enter(command, shown)
            elif named := FILE_NAME.match(block):
                self.save(named[1], block)

    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def enter(self, command, shown):
        words = shlex.split(command, comments=True)
        if words[0] == "cat" and len(words) == 2 and not (self.folder / words[1]).exists():
            self.save(words[1], shown)
        elif words[:2] == ["pip", "install"]:
            self.install(words[2:])
        elif words[:4] == ["python", "-m", "spacy", "download"]:
            assert find_spec(words[4]), "scripts/setup downloads the models"
        else:
            status, printed = self.run(command)
            complaint = f"$ {command}\nexited with {status} and printed:\n{printed}"
            assert status == (1 if re.search(r"\b\d+ failed\b|calls: \d+ finding", shown) else 0), complaint
            assert re.search(pattern_of(shown), steady(printed), re.MULTILINE), complaint

    def install(self, requirements):
        """Leaves the test environment as it is: this package is a dry run, and others go on the path."""
        for requirement in requirements:
            if "pytest-piiguard" not in requirement:
                release = RELEASES / requirement.replace("-analyzer", "").replace("==", "-")
                assert release.is_dir(), "scripts/setup installs other libraries' releases"
                paths = filter(None, [str(release), os.environ.get("PYTHONPATH")])
                self.environment["PYTHONPATH"] = os.pathsep.join(paths)
            else:
                located = requirement.replace("path/to/pytest-piiguard", str(ROOT))
                status, printed = self.run(f"python -m pip install --dry-run {shlex.quote(located)}")
                assert (status, "does not provide the extra" in printed) == (0, False), printed

    def run(self, command):
        # A test edits a module faster than a reader does, which a cached .pyc file would hide.
        shutil.rmtree(self.folder / "__pycache__", ignore_errors=True)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        return done.returncode, done.stdout


def steady(output):
    """Without what depends on the clock, on the terminal's width or on a search's every step."""
    output = re.sub(r" in [\d.]+s( \([\d:]+\))?", "", output)
    output = re.sub(r"after [\d,]+ calls", "after calls", output)
    output = re.sub(r"[\d.,]+ ms per", "ms per", output)
    output = re.sub(r"^([=_])\1{2,} (.*) \1{3,}$", r"\1 \2", output, flags=re.MULTILINE)
    return re.sub(r" +$", "", output, flags=re.MULTILINE)


def pattern_of(shown):
    pattern = "^"
    for line in steady(shown).splitlines():
        if line == "...":
            pattern += r"(?:.*\n)*?"
        elif line.endswith(" ..."):
            pattern += re.escape(line.removesuffix(" ...")) + r".*\n"
        else:
            pattern += re.escape(line) + r"\n"
    return pattern
