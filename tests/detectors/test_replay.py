"""`replay:FILE`."""

import gzip
import json

import pytest

from pytest_piiguard.errors import DetectorError

from ..support.project import DATA, needs_data, tickets
from .support import found, load, run

TEXT = "Write to Anna today"
SPAN = {"start": 9, "end": 13, "entity": "PERSON"}


@pytest.fixture
def replay(tmp_path):
    def replay(*rows, **options):
        lines = [row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows]
        (tmp_path / "saved.jsonl").write_text("\n".join(lines), encoding="utf-8")
        return load("replay", tmp_path / "saved.jsonl", **options)

    return replay


@pytest.mark.parametrize(
    "fields",
    [
        {"spans": [SPAN]},
        {"spans": [[9, 13, "PERSON", 0.9]], "language": "en-US"},
        {"example_id": "1", "predicted_spans": {"private_person": [[9, 13]]}},
        {"predicted_spans": {"private_person: Anna": [[9, 13]]}, "spans": {"gold": [[0, 5]]}},
        {"redacted": "Write to **** today", "spans": [[0, 5, "gold"]]},
    ],
)
def test_each_form_is_read(replay, fields):
    assert found(replay({"text": TEXT, **fields}), TEXT) == ["Anna"]


@needs_data
def test_the_mapping_of_openais_runtime_is_read_as_it_writes_it(replay):
    rows = list(map(json.loads, (DATA / "opf/sample_eval_five_examples.jsonl").read_text().splitlines()))
    detector = replay(*({"text": row["text"], "predicted_spans": row["spans"]} for row in rows))
    predictions = run(detector, *(row["text"] for row in rows)).predictions
    named = [
        {f"{one.label}: {row['text'][one.start : one.end]}" for one in spans}
        for row, spans in zip(rows, predictions, strict=True)
    ]
    assert named == [set(row["spans"]) for row in rows]


def test_a_line_serves_only_its_language_and_a_repeat_may_differ_in_score(replay):
    rows = [{"text": TEXT, "language": "pl", "spans": [{**SPAN, "score": score}]} for score in (0.9, 0.91)]
    assert found(replay(*rows), TEXT, "pl") == ["Anna"]
    with pytest.raises(DetectorError, match="no line with exactly its text in en"):
        found(replay(*rows), TEXT)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{", "not valid JSON"),
        ({"id": "1", "spans": []}, 'with a string "text"'),
        ({"text": "Anna"}, 'a line needs "spans"'),
        ({"text": "Anna", "spans": None}, 'a line needs "spans"'),
        ({"text": "Anna", "redacted": None, "spans": []}, 'a line needs "spans"'),
        ({"text": "Anna", "spans": {"private_person": [[0, 4]]}}, 'a line needs "spans"'),
        ({"text": "Anna", "spans": [[0, 5, "X"]]}, "outside the text"),
        ({"text": "Anna", "spans": [[2, 2, "X"]]}, "is empty"),
        ({"text": TEXT, "spans": []}, "line 1 has the same text and other predictions"),
    ],
)
def test_a_bad_line_is_named_and_not_quoted(replay, row, message):
    with pytest.raises(DetectorError, match=f"saved.jsonl:3: .*{message}") as error:
        replay({"text": TEXT, "spans": [SPAN]}, "", row)
    assert "Anna" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("saved.jsonl", b"\n", "holds no predictions"),
        ("saved.jsonl", "{}".encode("utf-16"), "not UTF-8"),
        ("saved.jsonl.gz", gzip.compress(b"{}")[:-4], "cut short"),
        ("absent.jsonl", None, "No such file"),
    ],
    ids=["empty", "utf-16", "gzip", "absent"],
)
def test_a_bad_file_is_an_error(tmp_path, name, data, message):
    if data:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(DetectorError, match=f"{name}: .*{message}"):
        load("replay", tmp_path / name)


def test_a_new_file_is_gated_and_a_missing_document_is_an_error(project):
    rows = [{"text": row["text"], "spans": [[13, 24, "PESEL"]]} for row in tickets()]
    (project.path / "old.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    project.record(detector="replay:old.jsonl.gz")
    project.corpus([{**rows[0], "spans": []}, *rows[1:]], "new.jsonl")
    project.run("--piiguard-cache", detector="replay:new.jsonl").stdout.fnmatch_lines(
        ["*1 value newly leaks*"]
    )
    project.corpus(rows[:3], "new.jsonl")
    result = project.run("--piiguard-cache", detector="replay:new.jsonl")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(
        ["*document t3 (tickets.jsonl:4): new.jsonl has no line with exactly its text*"]
    )


def test_gold_values_passed_as_predictions_are_pointed_out(project):
    project.record(detector="replay:tickets.jsonl").stdout.fnmatch_lines(["*are they predictions?"])
