"""The counts that the public files are known to have."""

from collections import Counter

import pytest

from ...support.project import DATA, needs_data
from .support import notes, opened, read, refusal, values

pytestmark = needs_data


@pytest.mark.parametrize(
    ("file", "documents", "spans", "entities"),
    [
        ("presidio-research/synth_dataset_v2.json", 1500, 2863, {"PERSON": 857, "CREDIT_CARD": 136}),
        ("uner/English-EWT/en_ewt-ud-test.iob2", 2077, None, {"PERSON": 449}),
        ("uner/German-PUD/de_pud-ud-test.iob2", 1000, None, {"PERSON": 418}),
        ("uner/Chinese-PUD/zh_pud-ud-test.iob2", 1000, None, {"PERSON": 473}),
        ("uner/Danish-DDT/da_ddt-ud-test.iob2", 565, None, {"PERSON": 185}),
        ("norne/no_bokmaal-dev-first100.conllu", 100, 62, {"PERSON": 33}),
        ("kpwr/kpwr-ner-n82-test.iob", 4323, 4430, {"PERSON": 949}),
        ("multiconer2/en-dev.conll", 871, 1296, {"PERSON": 481}),
        ("multiconer2/hi-dev.conll", 514, 684, {}),
        ("multiconer2/hi-train.conll", 9632, 12870, {}),
        ("multiconer2/clean-bn-dev.conll", 472, 593, {}),
        ("multiconer2/clean-fa-dev.conll", 844, 1212, {}),
        ("pl-pii-bench/identifiers", 12, 372, {"ID_CARD": 30, "CREDIT_CARD": 30}),
        ("prodigy/fashion_brands_eval.jsonl", 500, 238, {}),
        ("opf/sample_eval_five_examples.jsonl", 5, 14, {"PERSON": 2}),
        ("opf/sample_eval_five_examples_alt_labels.jsonl", 5, 14, {"PERSON": 2}),
        ("meddocan/brat", 3, 67, {}),
        ("meddocan/xml", 3, 67, {}),
        ("grascco", 2, 25, {}),
        ("gliner/sample_data.json", 64, 236, {}),
        ("field-faults.jsonl", 24, 26, {}),
        ("doccano/export_relation_prettyprinted.jsonl", 1, 4, {"PERSON": 2}),
        ("doccano/export_sequence_labeling.jsonl", 3, 4, {"PERSON": 2}),
        ("doccano/import_relation.jsonl", 1, 4, {"PERSON": 2}),
        ("doccano/import_overlapping.jsonl", 1, 1, {"PLACE": 1}),
        ("doccano/import_example.conll", 2, 2, {"PERSON": 1}),
    ],
)
def test_counts(file, documents, spans, entities):
    found = read(DATA / file)
    counts = Counter(span.entity for document in found for span in document.spans)
    assert len(found) == documents
    assert spans in (None, counts.total())
    assert {entity: counts[entity] for entity in entities} == entities
    assert all(document.private and document.origin for document in found)


def test_a_span_that_is_to_be_kept_is_a_negative():
    found = read(DATA / "pl-pii-bench/core")
    assert opened(DATA / "pl-pii-bench/core").name == "own-core"
    kinds = [negative.kind for document in found for negative in document.negatives]
    assert (len(found), sum(len(document.spans) for document in found), kinds) == (33, 421, ["keep"] * 12)


def test_meddocan_reads_alike_in_both_layouts():
    brat, xml = (read(DATA / "meddocan" / layout) for layout in ("brat", "xml"))
    assert [(one.id, one.text, one.spans) for one in brat] == [(one.id, one.text, one.spans) for one in xml]


def test_decoys_are_negatives():
    found = read(DATA / "pl-pii-bench/negative")
    assert [(len(one.spans), len(one.negatives)) for one in found] == [(0, 75)] * 14


def test_chinese_keeps_its_spacing():
    assert " " not in read(DATA / "uner/Chinese-PUD/zh_pud-ud-test.iob2")[0].text


def test_label_studio():
    folder = DATA / "label-studio"
    assert values(folder / "named_entity_annotations_1.json") == [[("February 22", "DATE")]]
    assert "no documents; named_entity_tasks.json: 1 document left out as not labelled" in refusal(
        folder / "named_entity_tasks.json"
    )
    assert "_1.json:1: the span 343-354 is not on the text" in refusal(
        folder / "rich_text_plain_annotations_1.json"
    )


def test_the_value_that_differs_from_its_slice():
    path = DATA / "presidio-research/generated_small.json"
    assert "generated_small.json:1043: the span 21-26 is not on the text" in refusal(path)
    assert len(read(path, skip_bad_rows=True)) == 99
    assert "1 row skipped as bad (at generated_small.json:1043: " in notes(path, skip_bad_rows=True)
