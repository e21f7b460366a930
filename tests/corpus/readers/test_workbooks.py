"""Excel workbooks."""

import sys
import zipfile

from pytest_piiguard.corpus.readers import files as limits

from .support import notes, read, refusal, save, values, workbook

ROWS = [["Text", "Spans", "id"], ["Call Nora", '[[5, 9, "PERSON"]]', 7], [], ["Nobody", "[]"]]


def rewritten(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def test_a_sheet_reads_like_a_table(tmp_path):
    path = workbook(tmp_path / "book.xlsx", [["Tickets of May"], [], *ROWS])
    assert values(path) == values(tmp_path) == [[("Nora", "PERSON")], []]
    assert (read(path)[0].id, read(path)[0].origin, notes(path)) == ("7", "book.xlsx:4", "")


def test_numbers_and_line_ends_as_excel_stores_them(tmp_path):
    rows = [["text", "start", "end", "label"], [5550142, 0, 7.0, "PHONE"], ["Hi_x000D_\nNora", 4, 8, "PER"]]
    assert values(workbook(tmp_path / "book.xlsx", rows)) == [[("5550142", "PHONE")], [("Nora", "PERSON")]]


def test_every_sheet_with_a_header_is_read(tmp_path):
    more = [["text", "spans"], ["Ask Omar", "[(4, 8, 'PERSON')]"]]
    path = workbook(tmp_path / "book.xlsx", [["How to fill this in"]], ROWS, more)
    assert [one.origin for one in read(path)] == ["book.xlsx[2]:2", "book.xlsx[2]:4", "book.xlsx[3]:2"]
    assert notes(path) == "book.xlsx: 1 sheet not read, having no header (at book.xlsx)"


def test_a_wrong_stated_size_loses_no_row(tmp_path):
    path = workbook(tmp_path / "book.xlsx", ROWS)
    rewritten(path, "xl/worksheets/sheet1.xml", lambda data: data.replace(b"A1:C4", b"A1:A1"))
    assert len(read(path)) == 2


def test_bad_workbooks(tmp_path):
    path = tmp_path / "book.xlsx"
    assert "book.xlsx:1: no header with the columns" in refusal(workbook(path, [["a", "b"]]))
    assert "book.xlsx:2: the span 5-99" in refusal(workbook(path, [ROWS[0], ["Nora", '[[5, 99, "PER"]]']]))
    path.write_bytes(path.read_bytes()[:900])
    assert "not an .xlsx workbook, or a damaged one" in refusal(path)
    assert "save it as a plain .xlsx" in refusal(save(path, "\xd0\xcf\x11\xe0", "latin-1"))


def test_entities_are_off(tmp_path):
    path = workbook(tmp_path / "book.xlsx", ROWS)
    rewritten(path, "xl/worksheets/sheet1.xml", lambda data: b'<!DOCTYPE a [<!ENTITY e "x">]>' + data)
    assert "or a damaged one" in refusal(path)


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    path = workbook(tmp_path / "book.xlsx", ROWS)
    monkeypatch.setattr(limits, "PACKED_FLOOR", limits.MIB)
    rewritten(path, "xl/worksheets/sheet1.xml", lambda data: data + b" " * 2 * limits.MIB)
    assert "the workbook unpacks to more than 1 MiB" in refusal(path)


def test_without_openpyxl(tmp_path, monkeypatch):
    path = workbook(tmp_path / "book.xlsx", ROWS)
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "pytest-piiguard[xlsx]" in refusal(path)
