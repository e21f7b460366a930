"""`exec:COMMAND`, with guards in Python and in Node."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest

from pytest_piiguard import PiiDetector
from tests.support.project import PESELS, ROOT

NPM = ROOT / ".venv" / "releases" / "npm"
NODE = shutil.which(
    "node", path=os.pathsep.join([os.environ["PATH"], f"{ROOT}/.venv/node/bin", f"{ROOT}/.venv/bin"])
)
COMMAND = f"exec:{shlex.quote(sys.executable)} -S guard.py"
GUARD = r"""
import json, os, re, subprocess, sys, time
PATTERN = re.compile(r"\b(?:%s)\b")
with open("pids", "a") as pids:
    print(os.getpid(), file=pids)

def walk(value):
    if isinstance(value, dict):
        return {walk(key): walk(inner) for key, inner in value.items()}
    return list(map(walk, value)) if isinstance(value, list) else PATTERN.sub("[X]", value) if isinstance(value, str) else value

for line in sys.stdin:
    asked = json.loads(line)
    given = asked["input"]
    %s
    print(json.dumps(%s), flush=True)
"""
LEAVES_A_CHILD = "print(subprocess.Popen(['sleep', '600']).pid, file=open('pids', 'a'), flush=True)"


def write(project, result="walk(given)", before="pass", pattern=None):
    (project.path / "guard.py").write_text(GUARD % (pattern or "|".join(PESELS), before, result))


def living(project):
    """The processes that the guard has started and that are still there, apart from zombies."""
    pids = ",".join((project.path / "pids").read_text().split())
    for _ in range(100):
        states = subprocess.run(
            ["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True
        ).stdout.split()
        if not (states := [one for one in states if not one.startswith("Z")]):
            break
        time.sleep(0.05)
    return states


@pytest.mark.parametrize(
    ("takes", "result"),
    [
        ("text", "walk(given)"),
        ("text", "[[*one.span(), 'PESEL'] for one in PATTERN.finditer(given) if asked['language'] == 'pl']"),
        ("stream", "[walk(''.join(given))]"),
        *(
            (takes, "walk(given)")
            for takes in ("messages", "json", "anthropic", "responses", "gemini", "mcp")
        ),
    ],
)
def test_one_process_serves_any_carrier_of_json_and_a_loss_is_red(project, takes, result):
    write(project, result)
    report = project.report(f"--piiguard-takes={takes}", "--snapshot-update", detector=COMMAND)
    assert report["cells"][0]["masked"] == 4
    assert (len((project.path / "pids").read_text().split()), living(project)) == (1, [])
    write(project, result, pattern="|".join(PESELS[1:]))
    red = project.run(detector=COMMAND)
    red.stdout.fnmatch_lines(["*1 value newly leaks*"])
    assert PESELS[0] not in red.stdout.str()


@pytest.mark.parametrize(
    ("before", "error"),
    [
        ("sys.exit(3)", "ended with status 3 and gave no answer"),
        ("time.sleep(600)", "gave no line in 1.5 seconds*"),
        ("print('working on', given, flush=True)", "wrote a line that is not JSON*"),
        ("sys.stdout.buffer.write(b'\"\\xff\"\\n')", "wrote a line that is not JSON*"),
    ],
)
def test_a_failure_shows_the_standard_error_unless_it_may_be_private(project, before, error):
    write(project, before=f"{LEAVES_A_CHILD}; print('trouble with', given, file=sys.stderr); {before}")
    project.config("[tool.piiguard.detectors.exec]\ntimeout = 1.5")
    result = project.run("--snapshot-update", detector=COMMAND)
    result.stdout.fnmatch_lines(
        [f"*the command {error}", "*may quote your data; --piiguard-show-values prints it*"]
    )
    assert (result.ret, PESELS[0] in result.stdout.str() + result.stderr.str()) == (1, False)
    shown = project.run("--piiguard-show-values", detector=COMMAND)
    shown.stdout.fnmatch_lines([f"*stderr: trouble with Mój PESEL to {PESELS[0]}*"])
    assert (project.baselines(), living(project)) == ({}, [])


def test_what_it_wrote_of_private_text_stays_hidden_when_it_fails_on_a_public_one(project):
    write(project, "[]", before="print(given, file=sys.stderr); 'reklamacji' in given or sys.exit(1)")
    project.config("", corpora=["tickets.jsonl", "pl-public"])
    result = project.run(detector=COMMAND)
    result.stdout.fnmatch_lines(["*the command ended with status 1*"])
    assert PESELS[-1] not in result.stdout.str()


def test_a_second_line_for_one_text_is_never_taken_for_the_next_texts(project):
    write(project, before="os.write(1, b'[]\\n[]\\n'); time.sleep(0.05)", result="[]")
    project.config("", corpora=["pl-public"])
    project.run(detector=COMMAND).stdout.fnmatch_lines(["*wrote a line that nothing had asked for*"])


def test_a_greeting_is_never_taken_for_an_answer_however_slow_the_guard(project):
    write(project, "[[0, 1, 'PESEL']]", before="time.sleep(0.05)")
    guard = project.path / "guard.py"
    guard.write_text(
        guard.read_text().replace(
            "for line in sys.stdin:", "time.sleep(0.2); print('[]', flush=True)\nfor line in sys.stdin:"
        )
    )
    project.run(detector=COMMAND).stdout.fnmatch_lines(["*wrote a line that nothing had asked for*"])


def test_a_crash_on_a_route_shows_the_standard_error_too(project):
    write(project, before="assert 'resource_link' not in str(given), 'no links here'")
    project.config("baseline = false")
    result = project.run("--piiguard-takes=mcp", "--piiguard-show-values", "-k", "routes", detector=COMMAND)
    result.stdout.fnmatch_lines(
        ["*place=resource_link*: the guard failed: the command ended with status 1*no links here*"]
    )


def test_no_process_outlives_a_gate_that_is_killed(project):
    write(project, before=f"{LEAVES_A_CHILD}; time.sleep(600)")
    gate = subprocess.Popen(
        [sys.executable, "-m", "pytest", f"--piiguard={COMMAND}"], stdout=subprocess.DEVNULL
    )
    pids = project.path / "pids"
    while gate.poll() is None and not (pids.exists() and len(pids.read_text().split()) == 2):
        time.sleep(0.05)
    gate.send_signal(signal.SIGKILL)
    assert (gate.wait(), living(project)) == (-signal.SIGKILL, [])


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (
            ["--piiguard=exec:no-such-guard --now"],
            "*the command no-such-guard cannot be started: No such file*",
        ),
        (["--piiguard=exec:node 'guard.js"], "*the command cannot be read: no closing quotation*"),
        (["--piiguard=exec:"], "*is written exec:COMMAND*"),
        (["--piiguard=exec:cat", "--piiguard-takes=log"], "*a command takes only JSON*"),
    ],
)
def test_a_bad_command_is_told(project, arguments, error):
    result = project.pytester.runpytest_inprocess(*arguments)
    assert result.ret != 0
    pytest.LineMatcher([*result.outlines, *result.errlines]).fnmatch_lines([error])


@pytest.mark.parametrize(
    ("settings", "pattern", "narrowed"),
    [
        ('patterns = "patterns.txt"', r"EMP-\d{5,6}", r"EMP-\d{5}"),
        ("black_box = true\ncalls = 600", r"[\w.]+@[\w.]+\w", r"[\w.]+@\w+\.com"),
    ],
)
def test_probes_come_from_a_file_of_patterns_or_from_a_black_box(project, settings, pattern, narrowed):
    (project.path / "patterns.txt").write_text(rf"\b{pattern}\b")
    project.config(f'languages = ["en"]\n[tool.piiguard.probes]\n{settings}', corpora=["probes"], probes=True)
    write(project, pattern=pattern)
    project.record(detector=COMMAND)
    write(project, pattern=narrowed)
    project.run(detector=COMMAND).stdout.fnmatch_lines(["*pinned value* no longer masked*"])


@pytest.mark.skipif(not NODE, reason="scripts/setup installs Node")
def test_spans_from_javascript_count_in_utf_16(project):
    (project.path / "guard.js").write_text(
        'require("readline").createInterface({input: process.stdin}).on("line", line => console.log(JSON.stringify('
        '[...JSON.parse(line).input.matchAll(/\\d+/g)].map(m => [m.index, m.index + m[0].length, "PHONE"]))))'
    )
    project.config('[tool.piiguard.detectors.exec]\noffsets = "utf-16"')
    detector = PiiDetector(f"exec:{NODE} guard.js")
    assert [one[:2] for one in detector.detect("😀😀 call 5551234")] == [(8, 15)]
    detector.close()


@pytest.mark.skipif(not (NODE and NPM.is_dir()), reason="scripts/setup installs the npm library")
def test_the_guide_gates_a_library_from_npm(project, monkeypatch):
    from tests.support.transcripts import Reader

    (project.path / "node_modules").symlink_to(NPM / "node_modules")
    (project.path / "pyproject.toml").unlink()
    monkeypatch.setenv("PATH", f"{os.path.dirname(NODE)}{os.pathsep}{os.environ['PATH']}")
    Reader(project.path).follow((ROOT / "docs/guide/any-language.md").read_text())
    assert json.loads((project.path / "piiguard-baseline/exec/manifest.json").read_text())["takes"] == "text"
