"""`takes = "table"` with real pandas, Polars and PyArrow."""

import json
import shutil
from hashlib import sha256

import pytest

from pytest_piiguard.carriers import CARRIERS

from .conftest import report_of

GUARD = """
import narwhals as nw
from guards import redact

def masked(column):
    cells = column.to_list()
    new = [one if one is None or one != one else redact(str(one)) for one in cells]
    is_changed = any(isinstance(one, str) and one != str(old) for old, one in zip(cells, new))
    return [one if isinstance(one, str) else None for one in new] if is_changed else None

def detect(frame):
    table = nw.from_native(frame)
    backend = table.implementation
    for column in table.iter_columns():
        if ({wanted}) and (cells := masked(column)):
            table = table.with_columns(nw.new_series(column.name, cells, nw.String, backend=backend))
    return {returned}.to_native()
"""
FAULTS = {
    "type=category": {"wanted": "column.dtype != nw.Categorical"},
    "type=integer": {"wanted": "not column.dtype.is_integer()"},
    "nulls=some": {"wanted": "not column.null_count()"},
    "column=_raw": {"wanted": "not column.name.startswith('_')"},
    "row=1100": {"wanted": "masked(column.head(1000))"},
    "result=lost_row": {"returned": "table.drop_nulls()"},
    "result=changed_column": {"returned": "table.with_columns(status=nw.lit('***'))"},
    "result=lost_column": {"returned": "table.select('line', 'status')"},
}


def guard(project, wanted="True", returned="table"):
    project.detector(GUARD.format(wanted=wanted, returned=returned))


def with_frames(project, frames):
    project.config(f'[tool.piiguard.detectors."mine:detect"]\ntakes = "table"\nframes = "{frames}"')


def verdicts(report):
    items = [*report["cells"], *report["valid_results"]]
    return [
        (one["status"], one.get("masked"), one.get("problems"), one["baseline"]["worse"]) for one in items
    ]


def test_each_fault_is_red_with_its_cause_and_polars_gives_the_verdicts_of_pandas(guarded):
    seen = {}
    for frames in ("pandas", "polars"):
        shutil.rmtree(guarded.path / "piiguard-baseline", ignore_errors=True)
        with_frames(guarded, frames)
        guard(guarded)
        guarded.record().stdout.re_match_lines([r"results that are not valid +0 of", r".* here +0 of 2\d\d"])
        for cause, fault in FAULTS.items():
            guard(guarded, **fault)
            result, report = report_of(guarded)
            assert (result.ret, cause in result.stdout.str()) == (1, True), (frames, cause)
            seen.setdefault(cause, []).append(verdicts(report))
    assert [cause for cause, (pandas, polars) in seen.items() if pandas != polars] == []


def test_pyarrow_tables_are_sent_too(guarded):
    with_frames(guarded, "pyarrow")
    guard(guarded, wanted="type(frame).__module__.startswith('pyarrow')")
    guarded.record().stdout.re_match_lines([r".* leaking here +0 of 2\d\d"])


PANDAS = """
from guards import redact
def detect(frame):
    for name in frame.select_dtypes({types}).columns:
        frame[name] = {column}
"""


@pytest.mark.parametrize(
    ("cause", "types", "column"),
    [
        ("type=object", "'string'", "frame[name].map(redact, na_action='ignore')"),
        (
            "index=reversed",
            "['string', 'object']",
            "frame[name].map(redact, na_action='ignore').sort_index().values",
        ),
    ],
)
def test_what_only_pandas_has_is_varied_and_a_frame_may_be_changed_in_place(guarded, cause, types, column):
    sound = "frame[name].map(redact, na_action='ignore')"
    guarded.detector(PANDAS.format(types="['string', 'object']", column=sound))
    guarded.record("--piiguard-takes=table")
    guarded.detector(PANDAS.format(types=types, column=column))
    result = guarded.run()
    assert (result.ret, cause in result.stdout.str()) == (1, True)


def test_a_field_is_a_column(project):
    project.config('languages = ["de"]', corpora=["fields"])
    source = "def detect(frame):\n    return frame.drop(columns={}, errors='ignore')\n"
    project.detector(source.format(["password", "passwort"]))
    project.record("--piiguard-takes=table")
    project.detector(source.format(["password"]))
    project.run().stdout.fnmatch_lines(['  {"passwort": *'])


def test_a_result_that_is_no_frame_and_an_unknown_library_are_errors(guarded):
    guarded.detector("def detect(frame):\n    return frame.to_dict()\n")
    guarded.run("--piiguard-takes=table", "--snapshot-update").stdout.fnmatch_lines(["*dict*a data frame*"])
    with_frames(guarded, "spark")
    guarded.run().stderr.fnmatch_lines(["*pyproject.toml:*frames*pandas*"])


def test_what_is_sent_never_changes(english):
    """Baselines excuse a leak where it was recorded. Another layout needs a carrier of another name."""
    carrier, digest = CARRIERS["table"], sha256()
    for document in english[:300]:
        frame = carrier.pack(document, carrier.layout(document)).payload
        digest.update(json.dumps([carrier.columns_of(frame), frame.index.tolist()]).encode())
    assert digest.hexdigest()[:12] == "76da2e5de148"
