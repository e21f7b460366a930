"""The workflows that `piiguard init --ci` writes."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from pytest_piiguard.cli.workflows import Job, write_workflow
from pytest_piiguard.config.settings import load_config
from pytest_piiguard.detectors.base import Spec

FILES = {"github": ".github/workflows/piiguard.yml", "gitlab": ".gitlab-ci.yml"}


@pytest.fixture
def workflow(project):
    (project.path / ".git").mkdir()

    def written(service, kind="opf", versions=None):
        path = project.path / FILES[service]
        path.unlink(missing_ok=True)
        command = ["pytest", "--piiguard=mine:detect", "piiguard"]
        list(write_workflow(service, Job(command, Spec(kind), load_config(Path.cwd()), versions or {})))
        return path.read_text()

    return written


def test_actionlint_accepts_the_github_workflow(workflow):
    program = shutil.which(
        "actionlint", path=os.pathsep.join([os.environ["PATH"], f"{sys.prefix}/tools/bin"])
    )
    assert program, "run scripts/setup, which installs actionlint"

    def complaints(text):
        done = subprocess.run([program, "-"], input=text, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert complaints(workflow("github")) == complaints(workflow("github", "rules")) == (0, "")
    assert complaints(workflow("github").replace("restore-keys", "restore-key"))[0] == 1


@pytest.mark.parametrize(
    ("found", "request_"),
    [("", "repos/team/app/issues/7/comments"), ("42", "--method PATCH repos/team/app/issues/comments/42")],
)
def test_the_comment_step_edits_only_a_comment_of_its_own(tmp_path, workflow, found, request_):
    step = yaml.safe_load(workflow("github"))["jobs"]["gate"]["steps"][-1]["run"]
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/run.md").write_text("red")
    gh = f'gh() {{ if [ "$2" = --paginate ]; then echo {found}; else echo "$*"; fi; }}\n'
    environment = {"PATH": os.environ["PATH"], "GITHUB_REPOSITORY": "team/app", "NUMBER": "7"}
    sent = subprocess.check_output(["bash", "-ec", gh + step], cwd=tmp_path, env=environment, text=True)
    assert sent == f"api --silent {request_} --field body=@comment.md\n"
    marker, body = (tmp_path / "comment.md").read_text().split("\n")
    assert (f'startswith("{marker}")' in step, body) == (True, "red")


@pytest.mark.parametrize("service", FILES)
@pytest.mark.parametrize(("kind", "quick"), [("rules", ""), ("opf", "--piiguard-quick")])
def test_a_red_gate_in_a_subfolder_writes_every_file_that_the_workflow_names(
    project, workflow, monkeypatch, service, kind, quick
):
    project.record()
    project.masks()
    inner = project.path / "our app"
    inner.mkdir()
    for name in ("pyproject.toml", "mine.py", "tickets.jsonl", "piiguard-baseline"):
        (project.path / name).rename(inner / name)
    monkeypatch.chdir(inner)
    text = workflow(service, kind)
    parsed = yaml.safe_load(text)
    steps = (
        parsed["piiguard"]["script"]
        if service == "gitlab"
        else [one.get("run", "") for one in parsed["jobs"]["gate"]["steps"]]
    )
    (step,) = (one for one in steps if "--piiguard=" in one)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "QUICK": quick, "CI_PROJECT_DIR": str(project.path)}
    done = subprocess.run(
        ["bash", "-ec", step], cwd=project.path, env=environment, capture_output=True, text=True
    )
    assert "1 failed, 1 passed" in done.stdout
    written = {f"reports/{path.name}" for path in (project.path / "reports").iterdir()}
    assert written == set(re.findall(r"reports/\w+\.\w+", text))


@pytest.mark.parametrize("service", FILES)
def test_only_a_model_is_cached_and_nothing_beside_it(workflow, service):
    assert "cache" not in workflow(service, "presidio")
    assert set(re.findall(r"\.cache/\w+", workflow(service))) == {".cache/huggingface"}


def test_it_installs_what_the_detector_needs(project, workflow):
    versions = {"pytest": pytest.__version__, "model": "en_core_web_lg 3.8.0"}
    text = workflow("github", "presidio", versions)
    assert f"pip install pytest=={pytest.__version__}\n" in text
    assert "python -m spacy download en_core_web_lg\n" in text
    (project.path / "requirements.txt").write_text("pytest-piiguard @ git+https://git.example/guard\n")
    assert re.findall("pip install.*", workflow("github", "presidio", versions)) == [
        "pip install -r requirements.txt"
    ]


def test_no_credential_of_the_plugins_source_is_written(workflow, monkeypatch):
    origin = {
        "url": "https://ann:hunter2@git.example/guard.git",
        "vcs_info": {"vcs": "git", "commit_id": "ab12"},
    }
    read = metadata.PathDistribution.read_text
    monkeypatch.setattr(
        metadata.PathDistribution,
        "read_text",
        lambda self, name: json.dumps(origin) if name == "direct_url.json" else read(self, name),
    )
    assert " @ git+https://git.example/guard.git@ab12'" in workflow("gitlab")


def test_a_gitlab_file_of_the_users_is_left_alone(project):
    (project.path / ".gitlab-ci.yml").write_text("stages: [test]\n")
    lines = list(
        write_workflow("gitlab", Job(["pytest"], Spec("rules"), load_config(project.path), {}, "rules"))
    )
    assert (project.path / ".gitlab-ci.yml").read_text() == "stages: [test]\n"
    assert "add to .gitlab-ci.yml: include: [{ local: .gitlab/piiguard-rules.yml }]" in lines
