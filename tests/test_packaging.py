"""Installed as a user would, outside the checkout."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def from_a_wheel(scratch):
    # `build` makes the wheel from the sdist, so both must hold the data.
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", scratch, ROOT], check=True, capture_output=True
    )
    return str(next(scratch.glob("*.whl")))


def from_git(scratch):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_it_runs_in_an_empty_folder(source, tmp_path):
    venv.create(tmp_path / "venv")
    scripts, empty = tmp_path / "venv/bin", tmp_path / "empty"
    empty.mkdir()
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))
    }
    install = [sys.executable, "-m", "pip", "--python", scripts / "python", "install", "--no-compile"]
    subprocess.run([*install, source(tmp_path)], check=True, capture_output=True, env=environment)

    def run(program, *arguments):
        return subprocess.run(
            [scripts / program, *arguments], cwd=empty, env=environment, capture_output=True, text=True
        )

    gate = ["pytest", "--piiguard=regex", "--piiguard-lang=pl"]
    assert [run(*gate, *more).returncode for more in ([], ["--snapshot-update"], [])] == [1, 0, 0]
    assert json.loads(run("piiguard", "generate", "--lang=pl", "--size=1").stdout)["language"] == "pl"
    if source is from_a_wheel:
        (empty / "guard.py").write_text(
            "import re\ndetect = lambda text: re.sub(r'\\S+@\\S+', '[EMAIL]', text)\n"
        )
        assert run("piiguard", "init", "guard:detect", "--ci=github").returncode == 0
        (wheel,) = (empty / "wheels").iterdir()
        assert (
            f"pip install ./wheels/{wheel.name}\n" in (empty / ".github/workflows/piiguard.yml").read_text()
        )
    for detector in ("presidio", "opf"):
        missing = run("pytest", f"--piiguard={detector}", "--piiguard-lang=pl", "--tb=short", "-rN")
        assert missing.returncode != 0
        assert (missing.stdout + missing.stderr).count(
            f'pip install "path/to/pytest-piiguard[{detector}]"'
        ) == 1
