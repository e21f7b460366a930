"""Whatever a reader merges, it says so."""

import pytest

from .support import jsonl, notes, table, values


def test_a_repeated_document(tmp_path):
    row = {"id": 1, "text": "Call Nora", "label": [[5, 9, "PERSON"]]}
    path = jsonl(tmp_path / "a.jsonl", row, row, row)
    assert values(path) == [[("Nora", "PERSON")]]
    assert notes(path) == "a.jsonl: 2 documents merged with an earlier copy (first at a.jsonl:2)"


def test_a_repeated_span_or_negative(tmp_path):
    row = {"text": "Call Nora", "spans": [[5, 9, "PERSON"], [5, 9, "per"]], "negatives": [[0, 4, "verb"]] * 2}
    path = jsonl(tmp_path / "a.jsonl", row)
    assert values(path) == [[("Nora", "PERSON")]]
    assert notes(path) == "a.jsonl: 2 spans given twice, and counted once (first at a.jsonl:1)"


@pytest.mark.parametrize("copy", ["Nora,\u00a0Omar", "Nora, Omar "])
def test_a_copy_of_the_text_with_other_spaces_is_the_same_document(tmp_path, copy):
    rows = [["text", "start", "end", "label"], ["Nora, Omar", 0, 4, "PER"], [copy, 6, 10, "PER"]]
    assert values(table(tmp_path / "a.csv", rows)) == [[("Nora", "PERSON"), ("Omar", "PERSON")]]


@pytest.mark.parametrize(
    ("label", "meant"), [("PERSON.", "PERSON"), ("'PER'", "PERSON"), ("phone number:", "PHONE")]
)
def test_a_label_that_just_misses_a_known_one(tmp_path, label, meant):
    path = jsonl(tmp_path / "a.jsonl", {"text": "Call Nora", "spans": [[5, 9, label]]})
    assert f"1 span labelled {label!r}, an entity of its own; if {meant} is meant" in notes(path)
    assert notes(path, labels={label: meant}) == ""


COMPOSED, DECOMPOSED = "IMI\u0118", "IMIE\u0328"


def test_two_unicode_spellings_of_a_label_are_one_entity(tmp_path):
    row = {"text": "Nora, Omar", "spans": [[0, 4, DECOMPOSED], [6, 10, COMPOSED.lower()]]}
    path = jsonl(tmp_path / "a.jsonl", row)
    assert values(path) == [[("Nora", COMPOSED), ("Omar", COMPOSED)]]


@pytest.mark.parametrize(
    ("label", "key"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED), (DECOMPOSED, f"{COMPOSED}*")]
)
def test_the_table_maps_a_label_in_either_spelling(tmp_path, label, key):
    path = jsonl(tmp_path / "a.jsonl", {"text": "Nora", "spans": [[0, 4, label]]})
    assert values(path, labels={key: "PERSON"}) == [[("Nora", "PERSON")]]
