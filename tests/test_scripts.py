"""The scripts that a new clone starts with."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent.parent / "scripts"


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def browser(tmp_path):
    """Runs `scripts/browser --install` with only the programs of `tmp_path`. Some of them log their calls."""
    (tmp_path / "bash").symlink_to(shutil.which("bash"))
    for name in ("sudo", "apt-get"):
        program(tmp_path / name, f'echo "{name} $*" >>"{tmp_path}/calls"')

    def run(user, **settings):
        program(tmp_path / "id", f"echo {user}")
        environment = {"PATH": str(tmp_path), **settings}
        return subprocess.run(
            [SCRIPTS / "browser", "--install"], env=environment, capture_output=True, text=True
        )

    return run


@pytest.mark.parametrize("user", [0, 1000])
@pytest.mark.parametrize("name", ["chromium", "chromium-browser", "google-chrome"])
def test_an_installed_browser_is_used(browser, tmp_path, name, user):
    path = program(tmp_path / name, "")
    assert browser(user).stdout == f"{path}\n"
    assert not (tmp_path / "calls").exists()


def test_the_setting_wins_and_must_name_a_program(browser, tmp_path):
    program(tmp_path / "chromium", "")
    mine = program(tmp_path / "my apps" / "chrome", "")
    assert browser(1000, PIIGUARD_BROWSER=mine).stdout == f"{mine}\n"
    assert "not a program" in browser(1000, PIIGUARD_BROWSER=tmp_path / "absent").stderr


def test_without_a_browser_a_user_is_told_and_root_installs_one(browser, tmp_path):
    refused = browser(1000)
    assert refused.returncode == 1
    assert "PIIGUARD_BROWSER" in refused.stderr
    assert not (tmp_path / "calls").exists()
    browser(0)
    assert "apt-get install -qq --yes --no-install-recommends chromium" in (tmp_path / "calls").read_text()


def test_the_gate_needs_none_of_the_test_packages(tmp_path):
    # An environment whose pip does nothing, and in which hypothesis cannot be imported.
    program(tmp_path / "bin" / "python", f'[ "$2" = pip ] || exec "{sys.executable}" "$@"')
    (tmp_path / "no_hypothesis.py").write_text("import sys\nsys.modules['hypothesis'] = None\n")
    settings = {"PIIGUARD_VENV": str(tmp_path), "PYTHONPATH": str(tmp_path), "GITHUB_STEP_SUMMARY": ""}
    flags = [
        "-p",
        "no_hypothesis",
        "-p",
        "no:hypothesispytest",
        "--piiguard-lang=en",
        "--piiguard-corpus=core",
    ]
    done = subprocess.run(
        [SCRIPTS / "gate", *flags], env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_gpu_script_needs_no_network_and_finds_a_torch_that_is_in_a_venv(tmp_path):
    """The venv has this one's packages, but for pip and those that a GPU machine is not expected to have."""
    lacking = (
        "syrupy",
        "stdnum",
        "python_stdnum",
        "phonenumbers",
        "msgspec",
        "defusedxml",
        "hatchling",
        "pip",
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "outer"], check=True)
    (packages,) = (tmp_path / "outer").glob("lib/*/site-packages")
    for one in Path(sysconfig.get_path("purelib")).iterdir():
        if one.name.partition("-")[0] not in lacking and "piiguard" not in one.name:
            (packages / one.name).symlink_to(one)
    settings = {
        "PIIGUARD_PACK": str(tmp_path / "pack"),
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hub"),
    }
    subprocess.run(
        [SCRIPTS / "gpu", "--pack"], env=os.environ | settings | {"PYTHON": sys.executable}, check=True
    )

    offline = {"PIP_NO_INDEX": "1", "CUDA_VISIBLE_DEVICES": "", "PIIGUARD_DEVICE": "cuda"}
    settings |= {
        "PYTHON": str(tmp_path / "outer/bin/python"),
        "PIIGUARD_VENV": str(tmp_path / "inner"),
        **offline,
    }
    done = subprocess.run([SCRIPTS / "gpu"], env=os.environ | settings, capture_output=True, text=True)
    assert "finds no CUDA device" in done.stderr, done.stderr

    rehearsal = [tmp_path / "inner/bin/python", "-m", "pytest", "-q", "tests/detectors/neural/test_gpu.py"]
    environment = os.environ | settings | {"PIIGUARD_DEVICE": "cpu"}
    done = subprocess.run(rehearsal, cwd=SCRIPTS.parent, env=environment, capture_output=True, text=True)
    assert "6 passed" in done.stdout, done.stdout
