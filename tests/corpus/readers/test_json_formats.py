"""What is particular to each tool's JSON."""

import hashlib

import pytest

from .support import array, jsonl, marked, notes, read, refusal, save, task, values

TEXT = "Nora met Omar"
NORA, OMAR = ("Nora", "PERSON"), ("Omar", "PERSON")
SPAN = {"start": 0, "end": 4, "entity": "PERSON"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.jsonl"


def test_native_keeps_ids_languages_tags_and_negatives(path):
    row = {
        "id": "a",
        "language": "de",
        "text": TEXT,
        "spans": [SPAN | {"tags": {"n": 1}}],
        "tags": {"x": "y"},
    }
    negatives = [{"start": 5, "end": 8, "kind": "verb"}]
    (one,) = read(jsonl(path, row | {"negatives": negatives, "note": "not read"}))
    assert (one.id, one.language, one.tags, one.origin) == ("a", "de", {"x": "y"}, "c.jsonl:1")
    assert (one.spans, one.negatives) == (((0, 4, "PERSON", {"n": "1"}),), ((5, 8, "verb", {}),))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"spans": None}, '"spans" must be a list'),
        ({"spans": 3}, '"spans" must be a list'),
        ({"text": 3}, 'a document needs a string "text"'),
        ({"Text": "other"}, "a field that is read occurs twice"),
        ({"spans": [SPAN | {"start": False}]}, "a span needs whole numbers"),
        ({"spans": [SPAN | {"end": 3.5}]}, "a span needs whole numbers"),
        ({"spans": [SPAN | {"entity": " "}]}, "a span needs whole numbers"),
        ({"spans": [], "entities": [SPAN]}, '"entities" holds spans that would not be read'),
        ({"negative": []}, 'a field is named almost "negatives"'),
        ({"negatvies": []}, 'a field is named almost "negatives"'),
        ({"hard_negatives": []}, 'a field is named almost "negatives"'),
        ({"langauge": "pl"}, 'a field is named almost "language"'),
        ({"language": "klingon"}, '"language" must be a code'),
        ({"id": [1]}, '"id" must be a string'),
        ({"tags": [1]}, '"tags" must be an object'),
    ],
)
def test_bad_native_rows(path, change, message):
    good = {"text": TEXT, "spans": [SPAN]}
    jsonl(path, good, good | change, good)
    assert f"c.jsonl:2: {message}" in refusal(path)
    assert values(path, skip_bad_rows=True) == [[NORA]] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"text": "a", "spans": []}\n\n{"text": "a", "spa\n', ":3: not valid JSON: Unterminated string"),
        ('{"text": "a", "spa\n{"text": "a", "spans": []}\n', ":1: not valid JSON: Unterminated string"),
        ('{"text": "a", "spans": []}{"text": "b", "spans": []}\n', ":1: not valid JSON: Extra data"),
        ('{"text": "a", "spans": [[0, 1, "X"]], "spans": []}\n', ":1: a field that is read occurs twice"),
        ('[\n{"text": "a", "spans": []},\n{"text": "b", "spans": []}\n', ":4: not valid JSON: a comma or"),
        ('[{"text": "a", "spans": []}]\n[{"text": "b", "spans": []}]', ":2: not valid JSON: more follows"),
        ('[\n{"text": "a", "spans": []},\n3]', ":3: a document must be an object"),
        ("[]", ": holds no documents"),
        ("", ": holds no documents"),
    ],
)
def test_bad_json(path, text, message):
    assert f"c.jsonl{message}" in refusal(save(path, text))


def test_an_id_of_the_users_own_must_be_unique(path):
    row = {"id": "a", "text": TEXT, "spans": []}
    assert "c.jsonl:2: its id is that of c.jsonl:1" in refusal(jsonl(path, row, row))


def test_a_tools_id_is_used_only_where_it_is_unique(path):
    rows = [{"id": id, "text": text, "label": []} for id, text in [(1, "a"), (2, "b"), (2, "cc")]]
    ids = [one.id for one in read(jsonl(path, *rows))]
    assert (ids[0], "2" in ids, len(set(ids))) == ("1", False, 3)


@pytest.mark.parametrize(
    "id",
    [
        "mail-Nora Whit",
        "nora.whit-7",
        *(hashlib.md5(one).hexdigest()[:10] for one in (b"Nora Whit!", b"Nora Whit", b"nora whit")),
    ],
)
def test_an_id_that_gives_a_value_away_is_not_used(path, id):
    jsonl(path, {"id": id, "text": "Nora Whit!", "spans": [[0, 9, "PER"]]})
    assert read(path)[0].id == read(path)[0].fingerprint
    assert "with an id that holds a value, or a hash of one" in notes(path)


def test_label_studio_leaves_out_what_nobody_labelled(path):
    labelled = task(*marked(TEXT, NORA))
    predicted = {"data": {"body": "Omar"}, "predictions": labelled["annotations"]}
    cancelled = task("Omar left", [], was_cancelled=True)
    old = {
        "data": {"body": "Hello"},
        "completions": [{"result": [{"type": "choices", "value": {"choices": []}}]}],
    }
    array(path, [predicted, labelled, cancelled, old])
    assert values(path) == [[NORA], []]
    assert notes(path) == "c.jsonl: 2 documents left out as not labelled (first at c.jsonl:2)"


def test_label_studio_joins_annotations_unless_one_is_the_ground_truth(path):
    both = task(*marked(TEXT, NORA))
    both["annotations"] += task(*marked(TEXT, OMAR))["annotations"]
    assert values(array(path, [both])) == [[NORA, OMAR]]
    assert "1 document with annotations that differ" in notes(path)
    both["annotations"][1]["ground_truth"] = True
    assert values(array(path, [both])) == [[OMAR]]


def test_label_studio_does_not_guess_among_texts(path):
    one = task(*marked(TEXT, NORA))
    one["data"]["subject"] = "Nora"
    assert 'fields = { text = "..." }' in refusal(array(path, [one]))
    assert read(path, fields={"text": "body"})[0].text == TEXT


def test_label_studio_refuses_html_and_addresses(path):
    html = task(*marked(TEXT, NORA))
    html["annotations"][0]["result"][0]["value"]["globalOffsets"] = {"start": 0, "end": 4}
    assert "an HTML or paragraphs task" in refusal(array(path, [html]))
    assert "the address of its text" in refusal(array(path, [task("s3://bucket/1.txt", [])]))


def test_json_min_has_a_record_for_each_annotation(path):
    def record(id, text, annotation, *starts):
        spans = [{"start": at, "end": at + 4, "text": text[at : at + 4], "labels": ["PER"]} for at in starts]
        return {"id": id, "text": text, **annotation, **({"who": spans} if spans else {})}

    done = {"annotator": 1, "annotation_id": 5}
    array(
        path,
        [record(3, "Lena", {}), record(1, TEXT, done, 0), record(2, "Hi", done), record(1, TEXT, done, 9)],
    )
    assert [one.id for one in read(path)] == ["1", "2"]
    assert values(path) == [[NORA, OMAR], []]
    assert "1 document left out as not labelled" in notes(path)


def test_prodigy(path):
    def row(text, answer, *spans):
        return {"text": text, "_input_hash": 1234567, "answer": answer, **({"spans": spans} if spans else {})}

    omar = {"start": 9, "end": 13, "label": "PER"}
    rows = [
        row(TEXT, "accept", SPAN),
        row("Lena", "reject", SPAN),
        row("Lena", "ignore"),
        row("Hi", "accept"),
    ]
    jsonl(path, *rows, row(TEXT, "accept", omar), row("Lena", None))
    assert values(path) == [[NORA, OMAR], []]
    assert all(one.id == one.fingerprint for one in read(path))
    assert "2 documents left out as rejected or ignored" in notes(path)
    assert "1 document left out as not labelled" in notes(path)
    assert "a hash of the text" in refusal(path, fields={"id": "_input_hash"})


def test_each_row_of_a_mixed_file_is_read_by_its_own_shape(path):
    rejected = {"text": "Lena", "spans": [SPAN], "answer": "reject"}
    jsonl(path, {"text": TEXT, "spans": [SPAN]}, rejected, {"text": TEXT, "label": [[9, 13, "PER"]]})
    assert values(path) == [[NORA], [OMAR]]
    assert 'c.jsonl:3: "spans" must be a list' in refusal(path, format="native")


def test_doccano(path):
    assert "a classification project" in refusal(jsonl(path, {"text": TEXT, "label": ["positive"]}))
    jsonl(path, {"text": TEXT, "annotations": [{"label": 7, "start_offset": 0, "end_offset": 4}]})
    assert values(path, labels={"7": "PERSON"}) == [[NORA]]
    assert "1 document with no span, read as free of PII" in notes(jsonl(path, {"text": TEXT, "labels": []}))


def test_presidio_drops_the_label_o(path):
    spans = [
        {"start_position": a, "end_position": b, "entity_type": x} for a, b, x in [(0, 4, "PER"), (5, 8, "O")]
    ]
    assert values(array(path, [{"full_text": TEXT, "spans": spans}])) == [[NORA]]


def test_opf(path):
    jsonl(
        path, {"text": "a: b Nora", "spans": {"secret: a: b": [[0, 4]], "PER": [[5, 9]]}, "info": {"id": "x"}}
    )
    assert (values(path), read(path)[0].id) == ([[("a: b", "SECRET"), NORA]], "x")
    assert "Nora" not in refusal(jsonl(path, {"text": "Nora", "spans": {"PER:Nora": [[0, 4]]}}))


def test_a_decoy_within_a_longer_one_counts_once(path):
    row = {"doc_id": "a", "text": "F-1, F-12", "entities": [], "category": "form", "decoys": ["F-1", "F-12"]}
    assert [one[:3] for one in read(array(path, row))[0].negatives] == [(0, 3, "form"), (5, 9, "form")]
    assert "occur in the text" in refusal(array(path, row | {"decoys": ["F-2"]}))


@pytest.mark.parametrize(
    ("row", "field"),
    [
        ({"spans": []}, "entities"),
        ({"spans": []}, "labels"),
        ({"spans": [SPAN]}, "label"),
        ({"ents": []}, "spans"),
        ({"entities": [SPAN]}, "label"),
        ({"doc_id": "a", "entities": []}, "spans"),
        ({"answer": "accept"}, "entities"),
        ({"annotation_id": 1}, "label"),
    ],
)
def test_spans_in_a_field_that_would_not_be_read(path, row, field):
    jsonl(path, {"text": TEXT, **row, field: [[9, 13, "PER"]]})
    assert f'c.jsonl:1: "{field}" holds spans that would not be read' in refusal(path)
    assert values(path, fields={"spans": field}) == [[OMAR]]


def test_a_class_or_a_copy_beside_the_spans_is_no_error(path):
    row = {"text": TEXT, "spans": [SPAN], "entities": [SPAN], "label": "complaint", "labels": ["a", "b"]}
    assert values(jsonl(path, row)) == [[NORA]]


def test_spacys_span_groups(path):
    groups = {"text": TEXT, "spans": {"sc": [{"start": 9, "end": 13, "label": "PER", "kb_id": ""}]}}
    assert values(jsonl(path, groups, groups | {"ents": [SPAN]})) == [[OMAR], [NORA, OMAR]]


def test_label_studio_regions_without_labels(path):
    one = task(*marked(TEXT, NORA))
    region = {"type": "taxonomy", "value": {"start": 0, "end": 4, "text": "Nora", "taxonomy": [["PER"]]}}
    one["annotations"][0]["result"].append(region)
    assert values(array(path, [one])) == [[NORA]]
    del one["annotations"][0]["result"][0]
    assert 'gives it no "labels"' in refusal(array(path, [one]))
