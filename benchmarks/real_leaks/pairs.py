"""Installs the two releases of a pair, confirms its leak by a direct call, and gates it as a user would."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent

_SERVER = """
(async () => {
GLUE
for await (const line of require("node:readline").createInterface({ input: process.stdin })) {
  try { console.log(JSON.stringify(await guard(JSON.parse(line)))); }
  catch { console.log(line); }  // if the library throws, it has masked nothing
}
})();
"""
_BRIDGE = """
import json, os, subprocess
with open("guard.js") as source:
    node = subprocess.Popen(["node", "-e", source.read()], cwd=os.environ["RELEASE"], stdin=-1, stdout=-1)
def guard(payload):
    node.stdin.write(json.dumps(payload).encode() + b"\\n")
    node.stdin.flush()
    return json.loads(node.stdout.readline())
"""
_WITNESS = """
import logging, sys
from guard import guard
given = eval(sys.argv[1])
if isinstance(given, logging.LogRecord):
    result = guard.format(given) if hasattr(guard, "format") else (guard.filter(given), vars(given))
else:
    result = guard(given)
print(sys.argv[2] in repr(given if result is None else result))
"""


class Outcome(NamedTuple):
    """Says what the gate made of a broken release."""

    verdict: str
    """This is "red" if a value newly leaks, "green", or else what has gone wrong."""
    leaks: dict
    """This counts the values that newly leak, by corpus."""


class Pair(NamedTuple):
    registry: str
    package: str
    broken: str
    fixed: str
    source: str
    leak: str
    takes: str
    glue: str
    witness: str
    secret: str
    needs: tuple = ()
    no_deps: bool = False

    @classmethod
    def read(cls, path):
        return cls(**tomllib.loads(Path(path).read_text(encoding="utf-8")))

    def install(self, version, releases):
        """Installs a release unless it is there, and gives its folder."""
        folder = releases / f"{self.package.replace('/', '+')}-{version}"
        if self.registry == "npm":
            command = [
                "npm",
                "install",
                "--silent",
                "--ignore-scripts",
                "--no-audit",
                "--no-fund",
                "--prefix",
            ]
            wanted = f"{self.package}@{version}"
        else:
            folder /= "site-packages"  # or the probes would take it for the user's own code, and look deeper
            command = [
                sys.executable,
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-compile",
                "--no-warn-conflicts",
            ]
            command += [*["--no-deps"] * self.no_deps, "--target"]
            wanted = f"{self.package}=={version}"
        if not folder.exists():
            subprocess.run([*command, folder, wanted, *self.needs], check=True)
        return folder

    def gate(self, project, releases):
        """Records the fixed release in a new project, with the default corpora in English, and gates both."""
        project.mkdir(parents=True)
        (project / "pyproject.toml").write_text(
            '[tool.piiguard]\nlanguages = ["en-US"]\n[tool.pytest.ini_options]\n'
        )
        (project / "guard.py").write_text(_BRIDGE if self.registry == "npm" else self.glue)
        (project / "guard.js").write_text(_SERVER.replace("GLUE", self.glue))
        broken, fixed = (self.install(version, releases) for version in (self.broken, self.fixed))
        shown = [
            _python(project, one, "-c", _WITNESS, self.witness, self.secret).stdout for one in (broken, fixed)
        ]
        if [one.strip() for one in shown] != ["True", "False"]:
            return Outcome("not confirmed", {})
        gate = ["-m", "pytest", "-psyrupy", "-ppytest_piiguard.plugin", "--piiguard=guard:guard"]
        if _python(project, fixed, *gate, f"--piiguard-takes={self.takes}", "--snapshot-update").returncode:
            return Outcome("not recorded", {})
        if _python(project, fixed, *gate).returncode:
            return Outcome("red on the fixed release", {})
        _python(project, broken, *gate, "--piiguard-report=report.json")
        report, leaks = json.loads((project / "report.json").read_text(encoding="utf-8")), {}
        for item in [*report["cells"], *report.get("pinned", ())]:
            if worse := len(item["baseline"]["worse"]):
                leaks[item["corpus"]] = leaks.get(item["corpus"], 0) + worse
        return Outcome("red" if leaks else "error" if report["unscored"] else "green", leaks)


def _python(project, release, *arguments):
    """Runs Python in a project with one release of its library, and adds the output to the project's log."""
    ours = {
        "PYTHONPATH": os.pathsep.join([str(release), str(HERE.parents[1])]),
        "RELEASE": str(release),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "LOGFIRE_SEND_TO_LOGFIRE": "false",
        "GITHUB_STEP_SUMMARY": "",
    }
    command = [sys.executable, *arguments]
    result = subprocess.run(command, cwd=project, env=os.environ | ours, capture_output=True, text=True)
    with (project / "log.txt").open("a", encoding="utf-8") as log:
        log.write(result.stdout + result.stderr)
    return result
