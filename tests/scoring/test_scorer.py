"""The scorer against a plain restatement of the rules."""

import sys
import unicodedata
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fault_injection import measured
from pytest_piiguard.baseline.changes import compare
from pytest_piiguard.baseline.folder import Baseline, Contents, text_of
from pytest_piiguard.baseline.lines import paragraphs_of
from pytest_piiguard.baseline.manifest import Manifest
from pytest_piiguard.entities import Labels, group_of
from pytest_piiguard.model import Document, ItemKey, Negative, Prediction, Span
from pytest_piiguard.scoring.scorer import score
from pytest_piiguard.text.characters import character_map, shape_of

ENTITIES = ["PESEL", "NIP", "PERSON", "IDENTIFIER", "OWN"]


def ranges(text, labels, most):
    starts = st.integers(0, len(text) - 1)
    spans = st.tuples(starts, st.integers(1, 45), st.sampled_from(labels))
    return st.lists(
        spans.map(lambda s: (s[0], min(s[0] + s[1], len(text)), s[2])), max_size=most, unique=True
    )


def characters(text, start, end):
    return {index for index in range(start, end) if unicodedata.category(text[index])[0] in "LMN"}


@st.composite
def cases(draw):
    text = draw(st.text("aaaż77 -?_\n\u0301\u093f٣😀中", min_size=1, max_size=120))
    spans = [Span(*one) for one in draw(ranges(text, ENTITIES, 4)) if characters(text, *one[:2])]
    negatives = [Negative(*one) for one in draw(ranges(text, ["order"], 2))]
    document = Document("an id%", "pl", text, tuple(spans), tuple(negatives))
    predictions = st.one_of(ranges(text, ENTITIES, 4), ranges(text, ENTITIES, 30))
    return document, *([Prediction(*one) for one in draw(predictions)] for _ in range(2))


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def covered(predictions):
    return {index for one in predictions for index in range(one.start, one.end)}


@given(cases())
def test_counts_follow_the_rules(case):
    document, predictions, _ = case
    text = document.text
    clean = characters(text, 0, len(text)) - covered(document.spans)
    scores = score([document], [predictions * 2])
    assert set(scores.cells) == {span.entity for span in document.spans}
    for entity, cell in scores.cells.items():
        gold = [span for span in document.spans if span.entity == entity]
        group = group_of(entity)
        predicted = [one for one in predictions if one.label in (entity, group)]
        assert cell.counts == {
            "gold": len(gold),
            "masked": sum(characters(text, *span[:2]) <= covered(predictions) for span in gold),
            "found": sum(
                any(overlap(s, p) and group_of(p.label) == group for p in predictions) for s in gold
            ),
            "typed": sum(any(overlap(s, p) and p.label == entity for p in predictions) for s in gold),
            "exact": sum(any(s[:2] == p[:2] for p in predictions) for s in gold),
            "predicted": len(predicted),
            "correct": sum(
                any(overlap(s, p) and group_of(s.entity) == group for s in document.spans)
                and len(covered([p]) & clean) <= 20
                for p in predicted
            ),
        }
        for outcome in cell.outcomes:
            visible = {index for run in outcome.visible for index in characters(text, *run)}
            assert visible == characters(text, *outcome.span[:2]) - covered(predictions)
    identifiers = [one for one in predictions if group_of(one.label) == "IDENTIFIER"]
    assert scores.false_alarms.counts == {
        "negatives": len(document.negatives),
        "negatives_masked": sum(any(overlap(n, p) for p in predictions) for n in document.negatives),
        "negatives_masked_as_identifier": sum(
            any(overlap(n, p) for p in identifiers) for n in document.negatives
        ),
        "clean_chars": len(clean),
        "overmasked_chars": len(clean & covered(predictions)),
    }


def records_of(document, predictions, match="masked"):
    items = measured("any", [document], [predictions], "any@1", match)
    return {key.entity: one.record for key, one in items.items()}


@given(cases())
def test_a_cell_regresses_exactly_when_a_character_is_newly_visible(case):
    document, before, after = case
    old, new = (records_of(document, predictions) for predictions in (before, after))
    for entity in old.keys() - {"false_alarms"}:
        records = [old[entity], new[entity]]
        gold = {
            i
            for span in document.spans
            if span.entity == entity
            for i in characters(document.text, *span[:2])
        }
        assert bool(compare(*records).worse) == bool(gold & covered(before) - covered(after))


@given(cases(), st.sampled_from(["masked", "typed"]))
def test_a_baseline_reads_back_as_it_was_written(case, match):
    document, predictions, _ = case
    for entity, record in records_of(document, predictions, match).items():
        key, record = (
            ItemKey("any", "en", entity),
            replace(record, versions={"a model": "x = 1 2", "empty": ""}),
        )
        text = text_of(Contents([{key: paragraphs_of(key, record)}]))
        assert Baseline({"any/en.txt": text, "manifest.json": Manifest().text}).read(key) == record


@given(cases())
def test_fewer_predictions_never_make_a_new_false_alarm(case):
    document, kept, dropped = case
    old, new = (records_of(document, predictions)["false_alarms"] for predictions in (kept + dropped, kept))
    assert not compare(old, new).worse


def test_characters_are_the_categories_l_m_and_n_for_every_code_point():
    text = "".join(map(chr, range(sys.maxunicode + 1)))
    assert list(character_map(text)) == [unicodedata.category(one)[0] in "LMN" for one in text]
    assert list(character_map(text[:128])) == [one.isalnum() for one in text[:128]]


def test_the_allowed_excess_is_twenty_characters():
    document = Document("d", "pl", "x" * 21 + " -- Ann", (Span(25, 28, "PERSON"),))
    assert [
        score([document], [[Prediction(n, 28, "PER")]]).cells["PERSON"].precision.hits for n in (0, 1)
    ] == [0, 1]


def test_a_value_of_symbols_alone_leaks_unless_covered():
    document = Document("d", "en", "key: $#!", (Span(5, 8, "SECRET"),))
    assert score([document], [[]]).cells["SECRET"].counts["masked"] == 0
    assert score([document], [[Prediction(5, 8, "X")]]).cells["SECRET"].counts["masked"] == 1


def test_labels_map_by_table_and_never_by_likeness():
    labels = Labels({"Kunde": "person", "LOC": "ignore"})
    names = ["KUNDE", "account_number", "LOCATION", "loc", "persons", "persName"]
    assert [labels[name] for name in names] == [
        "PERSON",
        "IDENTIFIER",
        "PLACE",
        "IGNORE",
        "PERSONS",
        "PERSON",
    ]
    assert not labels.knows("persons")


def test_a_shape_keeps_nothing_but_the_layout():
    assert shape_of("Żaneta +48 ٣-中😀") == "Aaaaaa +99 9-a*"
