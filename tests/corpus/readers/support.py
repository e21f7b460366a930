"""Reads a file as the gate does, and writes documents as each tool would."""

import csv
import io
import json
from pathlib import Path

import pytest

from pytest_piiguard.config.settings import CorpusTable, FieldNames
from pytest_piiguard.corpus.sources import open_corpus
from pytest_piiguard.errors import CorpusError


def opened(path, fields=None, **options):
    return open_corpus(CorpusTable(str(path), fields=FieldNames(**fields or {}), **options), Path())


def read(path, **options):
    corpus = opened(path, **options)
    return [document for language in corpus.entities for document in corpus.documents(language)]


def values(path, **options):
    """For each document, its (value, entity) pairs."""
    return [
        [(one.text[start:end], entity) for start, end, entity, _ in one.spans]
        for one in read(path, **options)
    ]


def notes(path, **options):
    return "\n".join(opened(path, **{"language": "en", **options}).notes)


def refusal(path, **options):
    with pytest.raises(CorpusError) as caught:
        opened(path, **options)
    assert caught.value.__context__ is None
    return str(caught.value)


def save(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def jsonl(path, *rows):
    return save(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def array(path, rows):
    return save(path, json.dumps(rows, ensure_ascii=False, indent=1))


def table(path, rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return save(path, text.getvalue())


def parquet(path, rows):
    import pyarrow.parquet

    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path


def workbook(path, *sheets):
    import openpyxl

    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def marked(text, *pairs):
    """A document for the writers: its text, and (start, end, label) for each (value, label)."""
    return text, [(text.index(value), text.index(value) + len(value), label) for value, label in pairs]


def expected(documents):
    return [[(text[start:end], label) for start, end, label in spans] for text, spans in documents]


def utf16(text, offset):
    return len(text[:offset].encode("utf-16-le")) // 2


def _objects(spans, label="label"):
    return [{"start": start, "end": end, label: name} for start, end, name in spans]


def _studio(text, spans, count=lambda text, offset: offset):
    return [
        {"start": count(text, start), "end": count(text, end), "text": text[start:end], "labels": [label]}
        for start, end, label in spans
    ]


def task(text, spans, count=lambda text, offset: offset, **annotation):
    results = [{"type": "labels", "to_name": "text", "value": one} for one in _studio(text, spans, count)]
    return {"data": {"body": text}, "annotations": [{"result": results, **annotation}]}


def _presidio(text, spans):
    fields = ("start_position", "end_position", "entity_type", "entity_value")
    spans = [dict(zip(fields, (*span, text[span[0] : span[1]]), strict=True)) for span in spans]
    return {"full_text": text, "spans": spans, "template_id": 1, "metadata": None}


def _opf(text, spans):
    ranges = {}
    for start, end, label in spans:
        ranges.setdefault(f"{label}: {text[start:end]}", []).append([start, end])
    return {"text": text, "spans": ranges}


def _minimal(number, text, spans):
    labels = {"ner": _studio(text, spans)} if spans else {}
    return {"id": number, "text": text, "annotator": 1, "annotation_id": number, **labels}


def _brat(folder, documents):
    for number, (text, spans) in enumerate(documents):
        save(folder / f"{number}.txt", text)
        lines = [f"T{n}\t{label} {a} {b}\t{text[a:b]}\n" for n, (a, b, label) in enumerate(spans, 1)]
        save(folder / f"{number}.ann", "".join(lines))
    return folder


def _bench(folder, documents):
    for number, (text, spans) in enumerate(documents):
        entities = [one | {"text": text[one["start"] : one["end"]]} for one in _objects(spans)]
        array(folder / f"{number}.json", {"doc_id": f"d{number}", "text": text, "entities": entities})
    return folder


def _cells(documents, dump=json.dumps):
    return [["text", "spans"], *([text, dump(_objects(spans))] for text, spans in documents)]


def _rows(make):
    return lambda path, documents: jsonl(path, *(make(*document) for document in documents))


# Each takes a path and the documents. The paths have no ending, so only the shape can tell the format.
WRITERS = {
    "native": _rows(lambda text, spans: {"text": text, "spans": _objects(spans, "entity")}),
    "presidio": lambda path, documents: array(path, [_presidio(*one) for one in documents]),
    "label-studio": lambda path, documents: array(path, [task(*one) for one in documents]),
    "label-studio-utf16": lambda path, documents: array(path, [task(*one, utf16) for one in documents]),
    "label-studio-min": lambda path, documents: array(
        path, [_minimal(n, *one) for n, one in enumerate(documents)]
    ),
    "label-studio-csv": lambda path, documents: table(
        path,
        [["annotation_id", "id", "ner", "body"]]
        + [[n, n, json.dumps(_studio(*one)) if one[1] else "", one[0]] for n, one in enumerate(documents)],
    ),
    "doccano": _rows(lambda text, spans: {"text": text, "label": spans, "Comments": []}),
    "doccano-relations": _rows(
        lambda text, spans: {
            "text": text,
            "entities": [
                {"id": 1, "start_offset": a, "end_offset": b, "label": label} for a, b, label in spans
            ],
            "relations": [],
        }
    ),
    "prodigy": _rows(lambda text, spans: {"text": text, "spans": _objects(spans), "answer": "accept"}),
    "spacy": _rows(lambda text, spans: [text, {"entities": spans}]),
    "spacy-array": lambda path, documents: array(
        path, [[text, {"entities": spans}] for text, spans in documents]
    ),
    "spacy-doc": _rows(lambda text, spans: {"text": text, "ents": _objects(spans), "spans": {}}),
    "opf": _rows(_opf),
    "opf-label": _rows(lambda text, spans: {"text": text, "spans": {}, "label": _objects(spans, "category")}),
    "csv": lambda path, documents: table(path, _cells(documents)),
    "csv-pandas": lambda path, documents: table(path, _cells(documents, repr), delimiter=";"),
    "tsv": lambda path, documents: table(path, _cells(documents), delimiter="\t"),
    "parquet": lambda path, documents: parquet(
        path, [{"text": text, "spans": _objects(spans)} for text, spans in documents]
    ),
    "brat": _brat,
    "pl-pii-bench": _bench,
}
