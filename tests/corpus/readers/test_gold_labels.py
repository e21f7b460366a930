"""A gold label that is the labelled text never becomes an entity."""

import pytest

from .support import WRITERS, jsonl, marked, notes, refusal, save, values

TEXT = "Call Nora Whitfield today."


def row(label, start=5, end=19, text=TEXT):
    return {"text": text, "spans": [[start, end, label]]}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_reader_refuses_it(tmp_path, writer):
    path = WRITERS[writer](tmp_path / "data", [marked(TEXT, ("Whitfield", "Whitfield"))])
    message = refusal(path)
    assert "the label of the span 10-19 is or quotes the labelled text" in message
    assert "whitfield" not in message.lower()


@pytest.mark.parametrize(
    ("text", "fields", "value", "entity"),
    [
        (TEXT, {"entity": "Nora Whitfield", "type": "PERSON"}, "Nora Whitfield", "PERSON"),
        (TEXT, {"entity": "nora whitfield", "label": "CLIENT_X"}, "Nora Whitfield", "CLIENT_X"),
        (TEXT, {"label": "Nora Whitfield", "category": "PERSON"}, "Nora Whitfield", "PERSON"),
        (
            "Call 2 January 1980.",
            {"entity": "1980-01-02", "type": "DATE_OF_BIRTH"},
            "2 January 1980",
            "DATE_OF_BIRTH",
        ),
        ("Call 48601234567890.", {"entity": 48601234567890, "type": "PHONE"}, "48601234567890", "PHONE"),
        ("😀😀 Nora Whitfield.", {"entity": "Nora Whitfield", "type": "PERSON"}, "Nora Whitfield", "PERSON"),
        (TEXT, {"entity": "PERSON", "type": "span"}, "Nora Whitfield", "PERSON"),
        (TEXT, {"entity": "OWNER_2", "type": "PERSON"}, "Nora Whitfield", "OWNER_2"),
    ],
)
def test_of_two_fields_the_one_that_holds_the_value_is_not_the_label(tmp_path, text, fields, value, entity):
    path = jsonl(tmp_path / "a.jsonl", {"text": text, "spans": [{"start": 5, "end": 19, **fields}]})
    assert values(path) == [[(value, entity)]]


def test_such_a_value_checks_the_offsets_in_a_table_too(tmp_path):
    table = "text,start,end,entity,type\n" + TEXT + ",{},{},Nora Whitfield,PERSON\n"
    assert values(save(tmp_path / "a.csv", table.format(5, 19))) == [[("Nora Whitfield", "PERSON")]]
    message = refusal(save(tmp_path / "a.csv", table.format(11, 25)))
    assert "is not on the text that the file gives" in message
    assert "Nora" not in message


def test_conll_refuses_it(tmp_path):
    assert "is or quotes" in refusal(save(tmp_path / "a.conll", "Call O\nWhitfield B-Whitfield\n"))


@pytest.mark.parametrize(
    "bad",
    [
        row("Nora Whitfield"),
        row("NORA_WHITFIELD"),
        row("name: Whitfield, Nóra"),
        row("PersonNoraWhitfield"),
        row("Nora", 6, 10),
        row("Li", 5, 7, "Call Li today."),
        row("name=王伟", 0, 2, "王伟来了"),
        {"text": TEXT, "spans": [], "negatives": [[5, 19, "nora whitfield"]]},
    ],
)
def test_the_error_names_file_and_line_and_no_value(tmp_path, bad):
    path = jsonl(tmp_path / "a.jsonl", row("PERSON"), bad)
    message = refusal(path)
    assert message.startswith(f"{path}:2: the ")
    assert "is or quotes the labelled text" in message
    assert "nora" not in message.removeprefix(str(path)).lower()


def test_a_name_is_no_label_though_it_also_stands_on_other_mentions(tmp_path):
    others = [row("Nora Whitfield", 0, 3, text) for text in ("She left.", "Her car.")]
    assert "is or quotes" in refusal(jsonl(tmp_path / "a.jsonl", row("Nora Whitfield"), *others))


def test_it_can_be_skipped(tmp_path):
    path = jsonl(tmp_path / "a.jsonl", row("Nora Whitfield"), row("PERSON"))
    assert values(path, skip_bad_rows=True) == [[("Nora Whitfield", "PERSON")]]
    assert "1 row skipped as bad (at a.jsonl:1: the label" in notes(path, skip_bad_rows=True)


@pytest.mark.parametrize(
    ("pairs", "labels", "entity"),
    [
        ([("password", "PASSWORD")], {}, "SECRET"),
        ([("password", "DEFAULT_PASSWORD")], {}, "DEFAULT_PASSWORD"),
        ([("US", "COUNTRY_US")], {}, "COUNTRY_US"),
        ([("Baker Street", "Street")], {}, "ADDRESS"),
        ([("clinic", "CLINIC"), ("St Mary's", "CLINIC"), ("Mayo", "CLINIC")], {}, "CLINIC"),
        ([("male", "MALE")], {"male": "MALE"}, "MALE"),
        ([("Whitfield", "Whitfield")], {"*": "PERSON"}, "PERSON"),
    ],
)
def test_a_true_label_that_resembles_its_value_is_read(tmp_path, pairs, labels, entity):
    path = jsonl(
        tmp_path / "a.jsonl", *(row(label, 0, len(value), f"{value} is it") for value, label in pairs)
    )
    assert values(path, labels=labels) == [[(value, entity)] for value, _ in pairs]
