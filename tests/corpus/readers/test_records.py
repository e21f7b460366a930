"""Reading the user's records: every format gives the same, and a bad one is named by its file and line."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.config.settings import CorpusTable
from pytest_piiguard.corpus.records import Records
from pytest_piiguard.entities import Labels
from pytest_piiguard.errors import CorpusError

ROWS = [{"name": "Zoë Lee", "ssn": "036-22-8741"}, {"name": "Kim, Bo", "ssn": "402-17-9935"}]
CSV = 'name,ssn\nZoë Lee,036-22-8741\n"Kim, Bo",402-17-9935\n'
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def opened(folder, name, content, **table):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Records(folder / name, CorpusTable(f"records:{name}", **table), Labels({}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("a.json", json.dumps(ROWS, indent=1)),
        ("a.csv", CSV),
        ("a.csv", f"\ufeffCustomers\n\n{CSV},\n".replace("\n", "\r\n")),
        ("a.csv", "name;ssn;\nZoë Lee;036-22-8741;\nKim, Bo;402-17-9935;\n"),
        ("a.tsv", "name\tssn\nZoë Lee\t036-22-8741\nKim, Bo\t402-17-9935\n"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_a_file_as_people_save_it_gives_the_same_records(tmp_path, name, content):
    assert list(opened(tmp_path, name, content)) == ROWS


def test_parquet_keeps_its_types(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = [{"id": 7, "contact": {"email": "a@example.org"}, "tags": ["x"], "note": None}]
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    assert list(opened(tmp_path, "a.parquet", file.getvalue())) == rows


@given(
    st.lists(st.tuples(*[st.text('aZ9 ,;"\n', max_size=8).map("x{}x".format)] * 2), min_size=1, max_size=5)
)
def test_any_cells_come_back_as_they_were_written(tmp_path_factory, cells):
    csv.writer(file := io.StringIO()).writerows([("name", "note"), *cells])
    records = opened(tmp_path_factory.mktemp("cells"), "a.csv", file.getvalue())
    assert [(one["name"], one["note"]) for one in records] == cells


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES + '{"name": "Wronska"\n', r"a\.jsonl:3: .*JSON"),
        ("a.jsonl", LINES + '["Wronska"]\n', r"a\.jsonl:3: a record must be an object"),
        ("a.jsonl", LINES + '{"a": {"Wronska": 1, "Wronska": 2}}\n', r"a\.jsonl:3: a field occurs twice"),
        ("a.jsonl", LINES + '{"a":' * 2_000 + "1" + "}" * 2_000, r"a\.jsonl:3: .*nested"),
        ("a.jsonl", LINES + '{"a":' * 400 + "1" + "}" * 400, r"a\.jsonl:3: .*nested"),
        ("a.json", '[\n{"a": 1},\n"Wronska"\n]', r"a\.json:3: a record must be an object"),
        ("a.csv", CSV + "Wronska,1,2\n", r"a\.csv:4: 3 cells under 2 columns"),
        ("a.csv", "Wronska,Wronska\n1,2\n", r"a\.csv:1: two columns have the same name"),
        ("a.csv", "name,ssn\n", r"a\.csv: holds no records"),
        ("a.txt", "Wronska\n", r"a\.txt: records are read from"),
        ("a.parquet", "Wronska", r"a\.parquet: "),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_named_with_its_line_and_no_value(tmp_path, name, content, message):
    with pytest.raises(CorpusError, match=message) as error:
        opened(tmp_path, name, content)
    assert "Wronska" not in str(error.value)


def test_bad_rows_can_be_skipped_and_are_counted(tmp_path):
    records = opened(tmp_path, "a.jsonl", f"{LINES}[]\n", skip_bad_rows=True)
    assert (list(records), "a.jsonl:3" in records.notes.lines()[0]) == (ROWS, True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"protect": {"snn": "US_SSN"}}, "no record has a value in 'snn'.*ssn"),
        ({"protect": {"ssn": "US_SSN"}, "keep": ("ssn",)}, "in both"),
    ],
)
def test_a_label_that_cannot_be_meant_is_refused(tmp_path, table, message):
    with pytest.raises(CorpusError, match=message):
        opened(tmp_path, "a.csv", CSV, **table)
