import gzip
import json
import os
import sys
import tracemalloc

import pytest

from pytest_piiguard.corpus.readers import files as limits

from .support import jsonl, parquet, read, refusal, save, table


def refused_within(path, mebibytes):
    tracemalloc.start()
    try:
        message = refusal(path)
        assert tracemalloc.get_traced_memory()[1] < mebibytes * limits.MIB
    finally:
        tracemalloc.stop()
    return message


def test_a_file_that_is_too_large(tmp_path):
    path = save(tmp_path / "c.jsonl", "")
    os.truncate(path, limits.FILE_BYTES + 1)
    assert "larger than the limit of 512 MiB" in refused_within(path, 16)


def test_a_gzip_bomb(tmp_path):
    path = tmp_path / "c.jsonl.gz"
    path.write_bytes(gzip.compress(b"\n" * 16 * limits.MIB) * 64)
    assert "the gzip data unpacks to more than" in refused_within(path, 16)


def test_a_parquet_file_that_repeats_one_long_value(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PACKED_FLOOR", limits.MIB)
    path = parquet(tmp_path / "c.parquet", [{"text": "a" * 20_000, "spans": "[]"}] * 200)
    assert "the Parquet data unpacks to more than 1 MiB" in refusal(path)


def test_the_length_of_a_document(tmp_path):
    longest = "a" * limits.DOCUMENT_CHARACTERS
    assert read(table(tmp_path / "c.csv", [["text", "spans"], [longest, "[]"]]))[0].text == longest
    path = jsonl(tmp_path / "c.jsonl", {"text": longest + "a", "spans": []})
    assert "c.jsonl:1: the document is longer than the limit of 5,000,000" in refusal(path)


def test_the_length_of_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 50)
    path = jsonl(tmp_path / "c.jsonl", {"text": "a", "spans": []}, {"text": "a" * 50, "spans": []})
    assert "c.jsonl:2: the line is longer than the limit" in refusal(path)


def test_an_array_on_one_line_may_be_longer_than_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 50)
    rows = [{"text": f"note {number}", "spans": []} for number in range(10)]
    assert len(read(save(tmp_path / "c.json", json.dumps(rows)))) == 10


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 200_000])
def test_nesting(tmp_path, depth):
    deep = "[" * depth + "]" * depth
    paths = [
        save(tmp_path / "c.jsonl", f'{{"text": "a", "spans": [], "meta": {deep}}}'),
        save(tmp_path / "c.json", f"[{deep}]"),
        table(tmp_path / "c.csv", [["text", "spans"], ["a", deep]]),
    ]
    assert all("nested more than 100 levels deep" in refusal(path) for path in paths)


def test_nesting_up_to_the_limit(tmp_path):
    meta = json.loads("[" * 99 + "]" * 99)
    assert len(read(jsonl(tmp_path / "c.jsonl", {"text": "a", "spans": [], "meta": meta}))) == 1


def test_damaged_containers(tmp_path):
    path = parquet(tmp_path / "c", [{"text": "a", "spans": "[]"}])
    path.write_bytes(path.read_bytes()[:-20])
    assert "not Parquet, damaged or cut short" in refusal(path)
    path.write_bytes(gzip.compress(b'{"text": "a", "spans": []}')[:-5])
    assert "the gzip data is damaged or cut short" in refusal(path)


def test_parquet_without_its_extra(tmp_path, monkeypatch):
    path = parquet(tmp_path / "c", [{"text": "a", "spans": "[]"}])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert 'pip install "path/to/pytest-piiguard[parquet]"' in refusal(path)


def test_the_number_of_documents_and_of_a_sentences_lines(tmp_path, monkeypatch):
    monkeypatch.setattr("pytest_piiguard.corpus.readers.reading.DOCUMENTS", 2)
    monkeypatch.setattr("pytest_piiguard.corpus.readers.conll.SENTENCE_LINES", 2)
    path = tmp_path / "c.conll"
    assert len(read(save(path, "a O\nb O\n\n" * 2))) == 2
    assert "c.conll:5: more documents than the limit of 2" in refusal(save(path, "a O\n\n" * 9))
    assert "c.conll:1: the sentence is longer than the limit" in refusal(save(path, "a O\n" * 9))


def test_a_long_inline_document_is_refused_before_it_is_parsed(tmp_path):
    path = save(tmp_path / "c.txt", "Hi [Nora](PERSON) " + "[" * limits.DOCUMENT_CHARACTERS)
    assert "c.txt:1: the document is longer than the limit" in refused_within(path, 32)


def test_json_that_is_little_but_brackets(tmp_path):
    lists = "[" + "[]," * limits.BRACKETS_FLOOR + "[]]"
    path = save(tmp_path / "c.json", f'[{{"text": "a", "spans": {lists}}}]')
    assert "more than 2,000,000 lists and objects" in refused_within(path, 32)
    assert "c.csv:2: more than" in refusal(table(tmp_path / "c.csv", [["text", "spans"], ["a", lists]]))
