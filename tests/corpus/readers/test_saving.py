"""A file as people save it gives the same result as a clean one."""

import gzip
import json

import pytest

from .support import WRITERS, expected, jsonl, marked, notes, read, refusal, save, table, values

DOCUMENTS = [
    marked("Pisze Łucja Żak, z Łodzi; pilne.", ("Łucja Żak", "PERSON")),
    marked("Nic tu nie ma"),
    marked("PESEL 02070803628 i ala@example.org", ("02070803628", "PESEL"), ("ala@example.org", "EMAIL")),
]
SPANS = '"[[6, 10, ""PERSON""]]"'
NORA = [[("Nora", "PERSON")]]
TEXTS = {
    "inline": "Pisze [Łucja Żak](PERSON), z Łodzi.\nNic\nPESEL [02070803628](PESEL) i [ala@example.org](EMAIL)\n",
    "conll": "Łucja B-PER\nŻak I-PER\n\nNic O\n\n02070803628 B-PESEL\nala@example.org B-EMAIL\n",
}
SAVED = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r"),
    "blank lines": lambda data: b"\n \n" + data + b"\n\n",
    "no last line end": bytes.rstrip,
    "gzip": gzip.compress,
    "labels in lower case": lambda data: data.replace(b"PERSON", b"person").replace(b"B-PER", b"b-per"),
}


def clean(path, format):
    return save(path, TEXTS[format]) if format in TEXTS else WRITERS[format](path, DOCUMENTS)


@pytest.mark.parametrize("format", sorted({*WRITERS, *TEXTS} - {"parquet", "brat", "pl-pii-bench"}))
def test_every_way_of_saving(tmp_path, format):
    path = clean(tmp_path / "corpus", format)
    data, ids = path.read_bytes(), [one.id for one in read(path)]
    for way, change in SAVED.items():
        path.write_bytes(change(data))
        assert (values(path), [one.id for one in read(path)]) == (expected(DOCUMENTS), ids), way


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
@pytest.mark.parametrize("format", ["native", "csv", "inline", "conll"])
def test_another_encoding_must_be_declared(tmp_path, format, encoding):
    path = clean(tmp_path / "corpus", format)
    save(path, path.read_bytes().decode(), encoding)
    assert "not UTF-8; save the file as UTF-8, or declare" in refusal(path)
    assert values(path, encoding=encoding) == expected(DOCUMENTS)


@pytest.mark.parametrize("encoding", ["latin-99", "hex"])
def test_an_unknown_encoding(tmp_path, encoding):
    assert f"no text encoding {encoding!r}" in refusal(
        clean(tmp_path / "corpus", "native"), encoding=encoding
    )


@pytest.mark.parametrize(
    "text",
    [
        f"Tickets, March\nexported by the text team\n\ntext,spans\nHello Nora,{SPANS}\n",
        f"sep=;\ntext;spans;;\n;;;\nHello Nora;{SPANS};;\n;;;\n",
        f' TEXT ,"Spans"\nHello Nora,{SPANS}\n',
        f"id, text, spans\n1, Hello Nora, {SPANS}\n",
        f",spans,note,text\n0,{SPANS},x,Hello Nora\n",
        f"text|spans\nHello Nora|{SPANS}\n",
        'text\tspans\n"Hey" Nora\t[[6, 10, "PERSON"]]\n',
        'text\tspans\n"Hey, Nora"\t[{"start": 6, "end": 10, "label": "PERSON"}]\n',
        "text,start,end,label\nHello Nora,6.0,10.0,PERSON\n",
    ],
)
def test_tables(tmp_path, text):
    assert values(save(tmp_path / "corpus.csv", text)) == NORA


def test_keys_and_language_in_any_case(tmp_path):
    row = {
        "ID": 7,
        "Language": "PL_pl",
        "TEXT": "Nora",
        "Spans": [{"Start": 0, "END": 4, "Entity": "Person"}],
    }
    (document,) = read(jsonl(tmp_path / "corpus", row))
    assert (document.id, document.language, document.spans[0][:3]) == ("7", "pl", (0, 4, "PERSON"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"text,spans\nHello, Nora,{SPANS}\n", ":2: 3 cells under 2 columns"),
        (f'text,spans\nok,[]\n"Hello Nora,{SPANS}\n', ":3: not valid CSV: a quoted cell"),
        (f"text,spans,Spans\nHello Nora,{SPANS},[]\n", ":2: a field that is read occurs twice"),
        (f"text,spans,spans\nHello Nora,{SPANS},[]\n", ":2: a field that is read occurs twice"),
        ('text,spans\n"two\nlines",[]\nHello Nora,Nora\n', ':4: "spans" must be a list'),
        (f"body,marks\nHello Nora,{SPANS}\n", ':1: no header with the columns "text" and "spans"'),
    ],
)
def test_bad_tables(tmp_path, text, message):
    assert f"corpus.csv{message}" in refusal(save(tmp_path / "corpus.csv", text))


def test_an_empty_cell_is_not_a_document_without_pii(tmp_path):
    path = save(tmp_path / "corpus.csv", f"text,spans\nHello Nora,{SPANS}\nHello Omar,\nHello,[]\n")
    assert values(path) == [*NORA, []]
    assert "1 document left out as not labelled, with an empty cell" in notes(path)


def test_the_rows_of_one_text_are_one_document(tmp_path):
    rows = [["text", "start", "end", "label"], ["Nora, Omar", 0, 4, "PER"], ["Nora, Omar", 6, 10, "PER"]]
    path = table(tmp_path / "corpus.csv", rows)
    assert values(path) == [[("Nora", "PERSON"), ("Omar", "PERSON")]]
    assert notes(path) == "corpus.csv: 1 row joined to an earlier row of the same text (at corpus.csv:3)"


def test_own_field_names(tmp_path):
    fields = {"text": "Body", "spans": "pii", "id": "key", "start": "from", "end": "to", "label": "what"}
    spans = [{"from": 6, "to": 10, "what": "PERSON", "entity": "other"}]
    row = {"key": "a", "body": "Hello Nora", "text": "a subject line", "pii": spans}
    cells = [list(row), [*list(row.values())[:3], json.dumps(spans)]]
    for path in jsonl(tmp_path / "one", row), table(tmp_path / "two", cells):
        assert (values(path, fields=fields), read(path, fields=fields)[0].id) == (NORA, "a")
        assert "no row has the field 'kye'" in refusal(path, fields=fields | {"id": "kye"})


def test_a_folder_says_what_it_did_not_read(tmp_path):
    clean(tmp_path / "all" / "a.jsonl", "native")
    save(tmp_path / "all" / "more" / "b.txt", "Hello [Nora](PERSON)")
    for name in ("README.md", ".DS_Store", "c.xlsx"):
        save(tmp_path / "all" / name, "")
    assert values(tmp_path / "all") == expected(DOCUMENTS) + NORA
    assert read(tmp_path / "all")[-1].origin == "more/b.txt:1"
    assert notes(tmp_path / "all") == "all: 1 file not read, for the ending of the name (at c.xlsx)"


def test_the_table_in_the_config(project):
    save(
        project.path / "t.dat",
        "Treść;Dane\nŁucja dzwoni;[(0, 5, 'KLIENT')]\nx;[(0, 5, 'KLIENT')]\n",
        "cp1250",
    )
    save(
        project.path / "pyproject.toml",
        '[[tool.piiguard.corpora]]\npath = "t.dat"\nformat = "csv"\nencoding = "cp1250"\nlanguage = "pl-PL"\n'
        'fields = { text = "treść", spans = "dane" }\nlabels = { klient = "PERSON" }\nskip_bad_rows = true\n',
    )
    project.masks("Łucja")
    report = project.report("--snapshot-update")
    assert [(one["language"], one["entity"], one["masked"]) for one in report["cells"]] == [
        ("pl", "PERSON", 1)
    ]
    assert "t.dat: 1 row skipped as bad (at t.dat:3: the span 0-5" in report["notes"][0]
