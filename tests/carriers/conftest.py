import json
import shutil
from pathlib import Path

import pytest

from pytest_piiguard.corpus.store import open_frozen


@pytest.fixture(scope="session")
def english():
    return open_frozen("core@1").documents("en")


@pytest.fixture
def guarded(project, english):
    """A project with `guards.py`, `faults.py`, and those English documents that the sound guards mask."""
    for name in ("guards.py", "faults.py"):
        shutil.copy(Path(__file__).with_name(name), project.path)
    rows = []
    for one in english:
        spans = [span for span in one.spans if span.entity in ("EMAIL", "CREDIT_CARD")]
        if spans:
            marks = [{"start": span.start, "end": span.end, "entity": span.entity} for span in spans]
            rows.append({"id": one.id, "language": "en", "text": one.text, "spans": marks})
    project.corpus(rows)
    return project


def use(project, source):
    module, name = source.split(":")
    project.detector(f"from {module} import {name} as detect\n")


def report_of(project, *arguments):
    result = project.run("--piiguard-report=r.json", *arguments)
    return result, json.loads((project.path / "r.json").read_text())
