import unicodedata

import pytest

from .support import array, jsonl, marked, notes, refusal, table, task, utf16, values

NORA = [[("Nora", "PERSON")]]


def row(text, start, end, /, **more):
    return {"text": text, "spans": [{"start": start, "end": end, "entity": "PERSON", **more}]}


@pytest.mark.parametrize(
    ("text", "start", "counted"),
    [
        ("😀😀 Nora called", 5, "UTF-16 units,"),
        ("a\r\nb\r\nNora called", 4, "CRLF as one character,"),
        ("😀\r\n😀😀 Nora called", 8, "UTF-16 units and CRLF as one character,"),
        ("a\nb\nNora called", 6, "a line end as two characters,"),
    ],
)
def test_the_spans_text_proves_how_offsets_count(tmp_path, text, start, counted):
    path = jsonl(tmp_path / "c", row(text, start, start + 4, text="Nora"))
    assert values(path) == NORA
    assert f"1 document with offsets that count {counted}" in notes(path)


def test_one_way_of_counting_must_fit_the_whole_document(tmp_path):
    document = row("😀 Nora Omar.", 3, 7, text="Nora")
    document["spans"] += row("", 7, 11, text="Omar")["spans"]
    assert "c:1: the span 3-7 is not on the text" in refusal(jsonl(tmp_path / "c", document))


@pytest.mark.parametrize("field", ["text", "value", "Value"])
def test_a_span_off_its_text(tmp_path, field):
    path = jsonl(
        tmp_path / "c", row("Hi Nora.", 3, 7, **{field: "Nora"}), row("Hi Nora.", 3, 6, **{field: "Nora"})
    )
    assert "c:2: the span 3-6 is not on the text that the file gives for it" in refusal(path)


@pytest.mark.parametrize(("start", "end"), [(3, 9), (-1, 2), (3, 3), (5, 3)])
def test_a_span_out_of_range(tmp_path, start, end):
    message = f"c:1: the span {start}-{end} is empty or outside the text (7 code points)"
    assert message in refusal(jsonl(tmp_path / "c", row("Hi Nora", start, end)))


def test_offsets_that_cannot_be_checked_are_pointed_out_until_declared(tmp_path):
    path = jsonl(tmp_path / "c", {"text": "😀 Nora .", "label": [[3, 7, "PER"]]})
    assert "1 document with an emoji before a span" in notes(path)
    assert "within a word" in notes(path)
    assert (values(path, offsets="utf-16"), notes(path, offsets="utf-16")) == (NORA, "")
    assert "emoji" not in notes(path, offsets="code-points")


def test_a_span_that_fits_only_in_utf16_names_the_option(tmp_path):
    path = jsonl(tmp_path / "c", {"text": "😀 Nora", "label": [[3, 7, "PER"]]})
    assert 'set offsets = "utf-16"' in refusal(path)


def test_a_declared_unit_is_not_second_guessed(tmp_path):
    path = array(tmp_path / "c", [task(*marked("😀 Nora.", ("Nora", "PER")), utf16)])
    assert "not on the text" in refusal(path, offsets="code-points")


def test_half_an_emoji(tmp_path):
    assert "within a character" in refusal(jsonl(tmp_path / "c", row("😀 Nora", 1, 7)), offsets="utf-16")


def test_a_line_break_as_label_studio_writes_it(tmp_path):
    path = jsonl(tmp_path / "c", row("Nora\nWhit", 0, 9, text="Nora\\nWhit"))
    assert values(path) == [[("Nora\nWhit", "PERSON")]]


def test_text_whose_accents_were_decomposed(tmp_path):
    text, name = (unicodedata.normalize("NFD", one) for one in ("Für 😀 Ệva Noé.", "Ệva Noé"))
    for value in (name, "Ệva Noé"):
        for start in (6, 7):
            path = jsonl(tmp_path / "c", row(text, start, start + 7, text=value))
            assert values(path) == [[(name, "PERSON")]]
            assert "a letter and its accent as one character" in notes(path)
    assert "save the file as NFC" in notes(jsonl(tmp_path / "c", row(text, 6, 13)))
    cut_after_the_accent = row(unicodedata.normalize("NFD", "Ask Siobhán now"), 4, 11)
    assert "save the file as NFC" in notes(jsonl(tmp_path / "c", cut_after_the_accent))


def test_a_span_in_capitals_that_is_off_by_one(tmp_path):
    assert "or on a space; check the offsets" in notes(jsonl(tmp_path / "c", row("Hi NORA ok", 4, 8)))


def test_line_ends_that_saving_may_have_changed_within_a_cell(tmp_path):
    path = table(tmp_path / "c.csv", [["text", "spans"], ["Dear\r\nNora", '[[6, 10, "PER"]]']])
    assert "1 document with CRLF before a span" in notes(path)
    assert (values(path), notes(path, offsets="code-points")) == (NORA, "")
