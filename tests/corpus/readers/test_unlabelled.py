import gzip
from random import Random

import pytest

from pytest_piiguard.config.settings import CorpusTable, FieldNames
from pytest_piiguard.corpus.readers.files import lines_of, read_text, stream_lines
from pytest_piiguard.corpus.sources import open_corpus
from pytest_piiguard.errors import CorpusError


def read(tmp_path, name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    (tmp_path / name).write_bytes(data)
    corpus = open_corpus(CorpusTable(f"unlabelled:{name}", **options), tmp_path, language="en")
    return [(int(one.origin.rpartition(":")[2]), one.text) for one in corpus.documents("en")]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.log", "\ufeffone\r\n\r\n{two}\r\n", [(1, "one"), (3, "{two}")]),
        ("a.log.gz", gzip.compress(b"one\n", mtime=0), [(1, "one")]),
        ("a.jsonl", '{"id": 1, "Text": "one"}\n{"text": null}\n"two"\n', [(1, "one"), (3, "two")]),
        ("a.jsonl.1", '{"to": 48, "ok": true, "messages": [{"content": "a\\nb"}]}\n', [(1, "48\na\nb")]),
        ("a.json", '[\n{"text": "one"},\n{"text": "two"}]', [(2, "one"), (3, "two")]),
        ("a.json", '["one",\n"two"]', [(1, "one"), (2, "two")]),
        ("a.csv", 'id,text\r\n1,"one,\r\nmore"\r\n2,two\r\n', [(2, "one,\nmore"), (4, "two")]),
        ("a.csv", "Export\n\nid;text\n1;one, more\n", [(4, "one, more")]),
        ("a.csv", "text\none, more\ntwo; three\nfour\n", [(2, "one, more"), (3, "two; three"), (4, "four")]),
        (
            "a.tsv",
            "who\tkind\nann\ttext\nbob\tcall\n",
            [(1, "who\nkind"), (2, "ann\ntext"), (3, "bob\ncall")],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_each_form_gives_its_texts_with_their_lines(tmp_path, name, content, expected):
    assert read(tmp_path, name, content) == expected


def opened(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    return open_corpus(CorpusTable("unlabelled:a.csv"), tmp_path, language="en")


def test_rows_without_text_are_counted(tmp_path):
    corpus = opened(tmp_path, "id,text\n1,one\n\n2,\n3, \n")
    assert list(corpus.notes) == ["a.csv: 2 rows left out, having no text (first at a.csv:4)"]


def test_a_language_is_read_as_in_a_labelled_corpus(tmp_path):
    corpus = opened(tmp_path, "text,language\none,Polish\ntwo,pl-PL\nthree,PL\n")
    assert [one.text for one in corpus.documents("pl")] == ["one", "two", "three"]


def test_options_choose_the_field_and_the_format(tmp_path):
    row = '{"body": "one", "by": "ann"}'
    assert read(tmp_path, "a.log", row, format="jsonl", fields=FieldNames(text="body")) == [(1, "one")]
    assert read(tmp_path, "a.jsonl", row, format="lines") == [(1, row)]
    assert read(tmp_path, "a.jsonl", '{"text": "one"}\n{"secret\n{"text": "two"}', skip_bad_rows=True) == [
        (1, "one"),
        (3, "two"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.log", "\n", {}, "a.log: holds no text"),
        ("a.log", b"one\nsecret \xe9", {}, "a.log:2: not UTF-8"),
        ("a.jsonl", '{"text": "one"}\n{"text": "secret', {}, "a.jsonl:2: not valid JSON"),
        (
            "a.jsonl",
            '{"text": "secret"}',
            {"fields": FieldNames(text="body")},
            'a.jsonl:1: it has no field "body"',
        ),
        ("a.csv", "id,text\n1,secret,more\n", {}, "a.csv:2: 3 cells under 2 columns"),
        ("a.log", "secret", {"format": "conll"}, '"lines", "jsonl" or "csv"'),
        ("a.log", "secret", {"labels": {"A": "B"}}, "labels is for a corpus with labels"),
    ],
)
def test_bad_input_is_refused_without_a_quotation(tmp_path, name, content, options, message):
    with pytest.raises(CorpusError, match=message) as error:
        read(tmp_path, name, content, **options)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("rest", ["nora@corp.com", "jo-anne@corp.com", "Ann", "601 234 567", "wojtaszek"])
@pytest.mark.parametrize("kind", ["unlabelled:", ""])
def test_a_cell_that_is_no_language_is_refused_and_not_quoted(tmp_path, kind, rest):
    spans = "" if kind else ",[]"
    (tmp_path / "a.csv").write_text(
        f"text,language{spans and ',spans'}\nhello,en{spans}\nwrite to, {rest}{spans}\n"
    )
    with pytest.raises(CorpusError, match=r'a\.csv:3: "language" must be a code') as refused:
        open_corpus(CorpusTable(f"{kind}a.csv"), tmp_path)
    assert rest.lower() not in str(refused.value).replace(str(tmp_path), "").lower()


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("Pl", "pl"),
        (" pt_BR", "pt"),
        ("zh-Hant-TW", "zh"),
        ("en_US.UTF-8", "en"),
        ("yue", "yue"),
        ("German", "de"),
    ],
)
def test_a_language_is_read_as_people_write_it(tmp_path, cell, code):
    (tmp_path / "a.csv").write_text(f"text,language\nhello,{cell}\n")
    assert open_corpus(CorpusTable("unlabelled:a.csv"), tmp_path).languages() == [code]


@pytest.mark.parametrize("seed", range(5))
def test_a_stream_has_the_lines_of_the_whole_text(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("pytest_piiguard.corpus.readers.files.MIB", 7)
    random, end = Random(seed), ["\n", "\r\n", "\r", "\r\r\n", "\n\r"][seed]
    pieces = ["", " ", "żółć", "a\u2028b", "x" * 90, "\ufeffmark", "a\x0cb"]
    text = "\ufeff" * (seed % 2) + end.join(random.choices(pieces, k=200))
    path = tmp_path / "a.log"
    path.write_bytes(gzip.compress(text.encode()) if seed > 2 else text.encode())
    assert list(stream_lines(path)) == list(lines_of(read_text(path), path))


def test_utf_16_needs_no_byte_order_mark(tmp_path):
    assert read(tmp_path, "a.log", "a\nb\n".encode("utf-16")[2:], encoding="utf-16") == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("line", [1, 1171, 5000])
def test_a_bad_byte_far_into_a_stream_is_named_by_its_line(tmp_path, pack, line):
    with pytest.raises(CorpusError, match=rf"a\.log:{line}: not UTF-8"):
        read(tmp_path, "a.log", pack("żółw\n".encode() * (line - 1) + b"caf\xe9\nmore\n"))
