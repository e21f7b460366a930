"""The JSON report: its fields are those documented, and a damaged one gets a clear error."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_piiguard.cli import main

from ..support.project import ORDER, PESELS
from .support import printed, saved

PAGE = (Path(__file__).parents[2] / "docs/reference/reports.md").read_text(encoding="utf-8")
COMMANDS = [
    ["report"],
    ["floors"],
    ["merge"],
    ["thresholds"],
    ["compare", "run.json"],
    ["report", "-o", "x.html"],
]


@pytest.fixture
def report(project):
    project.record()
    project.config("floors.tickets.pl.PESEL = { recall = 0.9 }")
    project.masks(PESELS[0], PESELS[1][:6], ORDER, "sprawa")
    return saved(project, "run")


def documented(heading):
    table = PAGE[PAGE.index(heading) :]
    rows = table[table.index("|---|") :].split("\n\n")[0].splitlines()[1:]
    return {name for line in rows for name in re.findall(r"`(\w+)`", line.split("|")[1])}


def test_the_fields_are_those_documented(report):
    (cell,), (alarms,), (run,) = report["cells"], report["false_alarms"], report["runs"]
    assert {*report, "reproductions", "attempted", "checked"} == documented("### The report")
    assert {*cell, *alarms} == documented("### An item")
    assert set(cell["baseline"]) == documented("| In `baseline`")
    assert set(cell["faults"][0]) == documented("| In a fault")
    assert {*run, "exact_match", "dev"} == documented("### A run")
    assert {*run["evidence"]["documents"][1], "tags", "edits", "copies"} == {"id", "text"} | documented(
        "| In a document"
    )


def test_the_rows_keep_their_columns(report):
    evidence = report["runs"][0]["evidence"]
    assert evidence["tags"][1] == ["parity", "odd"]
    assert evidence["documents"][1] == {
        "id": "t1",
        "text": "Aaa AAAAA aa 99999999999, a aaaaaa aaaaaaa aaaaaaaaaa, aaaaaaaaaa 99999999999.",
        "private": True,
        "origin": "tickets.jsonl:2",
        "gold": [[13, 24, "PESEL", [1], 0, 1, 1, 0, [[19, 24]], []]],
        "negatives": [[66, 77, "order_number", [], 1, 1]],
        "strays": [[28, 34]],
        "predictions": [[13, 19, "PESEL", None, 1], [28, 34, "PESEL", None, 0], [66, 77, "PESEL", None, 0]],
    }


def test_a_later_release_may_add_fields_and_columns(report, project, capsys):
    before = printed(capsys, "report", "run.json")
    for one in report["runs"][0]["evidence"]["documents"]:
        for row in one["gold"] + one["negatives"] + one.get("predictions", []):
            row.append("new")
    (project.path / "later.json").write_text(json.dumps(report | {"new": 1}))
    assert printed(capsys, "report", "later.json") == before


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "bad.json: No such file"),
        (b'{\n"schema": 1,\n"cel', "bad.json:3: not a JSON report, or cut short"),
        (b"\xff\xfe\xfd", "bad.json:1: not a JSON report"),
        (b"[]", "bad.json:1: not a report"),
        (b'{"schema": 2}', "has schema 2, and this release reads 1"),
        (b'{"schema": 1}', "lacks 'detector'"),
    ],
)
def test_what_is_no_report_is_refused(pytester, capsys, content, said):
    if content:
        (pytester.path / "bad.json").write_bytes(content)
    for command in (["report"], ["floors"], ["merge"], ["thresholds"], ["compare", "bad.json"]):
        assert said in printed(capsys, *command, "bad.json", status=2)


def test_a_report_that_lacks_a_field_never_ends_in_a_traceback(report, project, capsys):
    cell, run = report["cells"][0], report["runs"][0]
    refused = 0
    for table in (
        report,
        report["detector"],
        report["settings"],
        cell,
        cell["baseline"],
        run,
        run["evidence"],
    ):
        for field in list(table):
            value = table.pop(field)
            (project.path / "bad.json").write_text(json.dumps(report))
            table[field] = value
            # Only a run's fields reach the template unread, and each page costs a compilation.
            for command in COMMANDS if table is run else COMMANDS[:-1]:
                if main([*command, "bad.json"]) == 2:
                    refused += 1
                    assert "bad.json" in capsys.readouterr().err
    assert refused > 50


def test_outputs_are_checked_before_any_is_written(report, project, capsys):
    assert "must end in .md or .html" in printed(
        capsys, "report", "run.json", "-o", "a.md", "-o", "a.pdf", status=2
    )
    assert not (project.path / "a.md").exists()
    assert "cannot be written" in printed(capsys, "report", "run.json", "-o", "run.json/a.md", status=2)


def test_standard_output_is_utf8_in_any_locale(report):
    command = [sys.executable, "-m", "pytest_piiguard.cli", "report", "run.json"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True
    )
    assert done.stdout.decode().startswith("## ❌")
