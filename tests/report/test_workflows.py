"""The workflows in docs/reference/ci-workflows.md."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

PAGE = (Path(__file__).parents[2] / "docs/reference/ci-workflows.md").read_text(encoding="utf-8")
GITHUB, GITLAB = re.findall(r"^```yaml\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def test_actionlint_accepts_the_github_workflow():
    program = shutil.which(
        "actionlint", path=os.pathsep.join([os.environ["PATH"], f"{sys.prefix}/tools/bin"])
    )
    assert program, "run scripts/setup, which installs actionlint"

    def complaints(workflow):
        done = subprocess.run([program, "-"], input=workflow, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert complaints(GITHUB) == (0, "")
    assert complaints(GITHUB.replace("restore-keys", "restore-key"))[0] == 1


@pytest.mark.parametrize(
    ("found", "request_"),
    [("", "repos/team/app/issues/7/comments"), ("42", "--method PATCH repos/team/app/issues/comments/42")],
)
def test_the_comment_step_edits_only_a_comment_of_its_own(tmp_path, found, request_):
    step = yaml.safe_load(GITHUB)["jobs"]["gate"]["steps"][-1]["run"]
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/run.md").write_text("red")
    gh = f'gh() {{ if [ "$2" = --paginate ]; then echo {found}; else echo "$*"; fi; }}\n'
    environment = {"PATH": os.environ["PATH"], "GITHUB_REPOSITORY": "team/app", "NUMBER": "7"}
    sent = subprocess.check_output(["bash", "-ec", gh + step], cwd=tmp_path, env=environment, text=True)
    assert sent == f"api --silent {request_} --field body=@comment.md\n"
    marker, body = (tmp_path / "comment.md").read_text().split("\n")
    assert (f'startswith("{marker}")' in step, body) == (True, "red")


@pytest.mark.parametrize("workflow", [GITHUB, GITLAB], ids=["github", "gitlab"])
@pytest.mark.parametrize("quick", ["", "--piiguard-quick"])
def test_a_red_gate_writes_every_file_that_the_workflow_names(project, workflow, quick):
    parsed = yaml.safe_load(workflow)
    lines = (
        parsed["piiguard"]["script"]
        if workflow is GITLAB
        else [one.get("run", "") for one in parsed["jobs"]["gate"]["steps"]]
    )
    (command,) = (line for line in lines if line.startswith("pytest"))
    project.record()
    project.masks()
    command = command.replace("=opf", "=mine:detect").replace('${QUICK:+"$QUICK"}', quick)
    project.pytester.runpytest(*shlex.split(command)[1:]).assert_outcomes(passed=1, failed=1)
    written = {f"reports/{path.name}" for path in (project.path / "reports").iterdir()}
    assert written == set(re.findall(r"reports/\w+\.\w+", workflow))
