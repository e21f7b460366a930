"""The i2b2 XML layout, INCEpTION's JSON, GLiNER's token spans, and brat with a byte order mark."""

import gzip

import pytest

from .support import array, jsonl, notes, read, refusal, save, values

NORA = '<NAME id="P0" start="5" end="9" text="Nora" TYPE="PERSON"/>'


def i2b2(tags=NORA, text="Call Nora & Zoë", head='<?xml version="1.0" encoding="UTF-8"?>'):
    return f"{head}\n<deIdi2b2>\n<TEXT><![CDATA[{text}]]></TEXT>\n<TAGS>\n{tags}\n</TAGS>\n</deIdi2b2>\n"


@pytest.mark.parametrize(
    "tags",
    [NORA, '<PERSON start="5" end="9"/>', '<PERSON spans="5~9" text="Nora"/>', NORA.replace("TYPE", "type")],
)
def test_i2b2(tmp_path, tags):
    path = save(tmp_path / "note.xml", i2b2(tags))
    assert (values(path), notes(path)) == ([[("Nora", "PERSON")]], "")


def test_i2b2_however_it_was_saved(tmp_path):
    clean = read(save(tmp_path / "clean.xml", i2b2()))[0]
    (tmp_path / "packed.xml.gz").write_bytes(gzip.compress(i2b2().encode()))
    for path in (
        save(tmp_path / "windows.xml", "\ufeff" + i2b2().replace("\n", "\r\n")),
        save(tmp_path / "latin.xml", i2b2().replace("UTF-8", "ISO-8859-1"), "latin-1"),
        save(tmp_path / "wide.xml", i2b2().replace("UTF-8", "UTF-16"), "utf-16"),
        save(tmp_path / "spaced.xml", "\n" + i2b2()),
        save(tmp_path / "no-ending", i2b2()),
        tmp_path / "packed.xml.gz",
    ):
        assert [(one.text, one.spans) for one in read(path)] == [(clean.text, clean.spans)], path


def test_i2b2_of_2006_has_its_values_inline(tmp_path):
    records = '<RECORD ID="1"><TEXT>Call <PHI TYPE="PERSON">Nora</PHI> at <PHI TYPE="PHONE">555</PHI></TEXT>'
    path = save(tmp_path / "all.xml", f"<ROOT>{records}</RECORD><RECORD><TEXT>No one</TEXT></RECORD></ROOT>")
    assert values(path) == [[("Nora", "PERSON"), ("555", "PHONE")], []]


def test_i2b2_says_what_it_leaves_out(tmp_path):
    save(tmp_path / "a.xml", i2b2(NORA + '<SMOKER status="never"/>'))
    save(tmp_path / "b.xml", "<doc><TEXT>Call Omar</TEXT></doc>")
    assert values(tmp_path) == [[("Nora", "PERSON")]]
    assert "1 document with a tag that has no offsets, which was left out (at a.xml:2)" in notes(tmp_path)
    assert "1 document left out as not labelled, having no <TAGS> (at b.xml:1)" in notes(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (i2b2(NORA.replace('"9"', '"8"')), "note.xml:5: the span 5-8 is not on the text"),
        (i2b2(NORA.replace('"9"', '"x"')), "note.xml:5: a span needs whole numbers"),
        (i2b2("<NAME>"), "note.xml:6: not valid XML: mismatched tag"),
        ("<project><name>Nora</name></project>", "not XML in the i2b2 layout"),
        (i2b2(head='<!DOCTYPE a [<!ENTITY who "Nora">]>'), "declares XML entities"),
        (i2b2(head='<!DOCTYPE a [<!ENTITY who SYSTEM "beside.txt">]>'), "declares XML entities"),
    ],
)
def test_bad_xml(tmp_path, text, message):
    refused = refusal(save(tmp_path / "note.xml", text))
    assert message in refused
    assert "Nora" not in refused


def test_xml_beside_other_files_stays_unread(tmp_path):
    """A folder that was recorded when XML was not read must keep its documents."""
    jsonl(tmp_path / "rows.jsonl", {"text": "Ask Omar", "spans": [[4, 8, "PERSON"]]})
    save(tmp_path / "note.xml", i2b2())
    assert values(tmp_path) == [[("Omar", "PERSON")]]
    assert "1 file not read" in notes(tmp_path)
    assert values(tmp_path, format="i2b2") == [[("Nora", "PERSON")]]


@pytest.mark.parametrize(("offsets", "is_noted"), [("5 9", False), ("6 10", True)])
def test_brat_offsets_may_count_the_byte_order_mark(tmp_path, offsets, is_noted):
    save(tmp_path / "a.txt", "\ufeffCall Nora now")
    save(tmp_path / "a.ann", f"T1\tPER {offsets}\tNora\n")
    assert [(one.text, one.spans[0][:2]) for one in read(tmp_path)] == [("Call Nora now", (5, 9))]
    assert ("count the byte order mark" in notes(tmp_path)) == is_noted


def test_a_shift_by_one_is_an_error_without_a_byte_order_mark(tmp_path):
    save(tmp_path / "a.txt", "Call Nora now")
    save(tmp_path / "a.ann", "T1\tPER 6 10\tNora\n")
    assert "a.ann:1: the span 6-10 is not on the text" in refusal(tmp_path)


DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
TEXT = "😀 Nora in Bonn"
PHI = {"%TYPE": "webanno.custom.PHI", "begin": 3, "end": 7, "kind": "PERSON"}
ENTITY = {"%TYPE": f"{DKPRO}.ner.type.NamedEntity", "begin": 11, "end": 15, "value": "LOC", "identifier": "Q"}


def cas(path, *spans, **header):
    structures = [
        {"%TYPE": f"{DKPRO}.metadata.type.DocumentMetaData", "begin": 0, "end": 15, "language": "de"},
        {"%TYPE": f"{DKPRO}.segmentation.type.Token", "begin": 3, "end": 7},
        {"%TYPE": "uima.cas.Sofa", "sofaString": TEXT},
        {"%TYPE": "webanno.custom.Link", "begin": 3, "end": 7, "@Governor": 1, "@Dependent": 2},
    ]
    return array(path, {"%TYPES": {}, "%FEATURE_STRUCTURES": [*structures, *spans], **header})


def test_inception_counts_utf16(tmp_path):
    path = cas(tmp_path / "admin.json", PHI)
    assert (values(path), notes(path), read(path)[0].language) == ([[("Nora", "PERSON")]], "", "de")
    header = {"%HEADER": {"%OFFSET_ENCODING": "UTF-32"}}
    assert values(cas(path, PHI | {"begin": 2, "end": 6}, **header)) == [[("Nora", "PERSON")]]


def test_inception_in_the_legacy_layout(tmp_path):
    view = {"Token": [1], "Sentence": [{"end": 15}], "NamedEntity": [{"end": 7, "value": "PER"}]}
    apart = {"1": {"_type": "Token", "end": 2}, "2": {"_type": "Sofa", "sofaString": TEXT}}
    path = jsonl(tmp_path / "admin.json", {"_views": {"_InitialView": view}, "_referenced_fss": apart})
    assert values(path) == [[("😀 Nora", "PERSON")]]


def test_inception_guesses_neither_the_layer_nor_the_feature(tmp_path):
    path = cas(tmp_path / "admin.json", PHI, ENTITY)
    assert "the layers NamedEntity, PHI all hold spans" in refusal(path)
    assert values(path, fields={"spans": "NamedEntity"}) == [[("Bonn", "PLACE")]]
    assert "not labelled in the layer 'PII'" in refusal(path, fields={"spans": "PII"})
    cas(path, {"%TYPE": "webanno.custom.PHI", "begin": 3, "end": 7, "art": "PERSON", "rolle": "Arzt"})
    assert "the spans have the features art, rolle" in refusal(path)
    assert values(path, fields={"label": "art"}) == [[("Nora", "PERSON")]]


def test_inception_says_what_it_merges_and_drops(tmp_path):
    cas(tmp_path / "one.json", PHI, PHI | {"end": 3})
    cas(tmp_path / "two.json", {"%TYPE": "webanno.custom.PHI", "begin": 11, "end": 15})
    assert values(tmp_path) == [[("Nora", "PERSON"), ("Bonn", "PHI")]]
    for note in ("a span of no width", "a span that has no label", "annotations that differ"):
        assert note in notes(tmp_path)


def test_gliner_counts_tokens_and_includes_the_last(tmp_path):
    path = array(
        tmp_path / "train.json",
        [
            {"tokenized_text": ["Ask", "Nora", "Holt", "."], "ner": [[1, 2, "person"]], "negatives": ["url"]},
            {"tokenized_text": ["😀", "Omar"], "ner": [[1, 1, ["person"]]]},
            {"tokenized_text": ["Nobody"], "ner": []},
            {"tokenized_text": ["Unread"]},
        ],
    )
    assert values(path) == [[("Nora Holt", "PERSON")], [("Omar", "PERSON")], []]
    assert "1 document left out as not labelled" in notes(path)


@pytest.mark.parametrize("span", [[1, 2, "person"], [1, 0, "person"], [-1, 0, "person"]])
def test_a_gliner_span_outside_the_tokens(tmp_path, span):
    path = jsonl(tmp_path / "train.jsonl", {"tokenized_text": ["Ask", "Nora"], "ner": [span]})
    assert f"train.jsonl:1: the span {span[0]}-{span[1]} is not within the 2 tokens" in refusal(path)


def test_a_gliner_label_that_repeats_its_value_is_never_printed(tmp_path):
    path = jsonl(tmp_path / "train.jsonl", {"tokenized_text": ["Ask", "Holt"], "ner": [[1, 1, "Holt"]]})
    assert values(path) == [[("Holt", "OTHER")]]
    assert "1 span labelled OTHER" in notes(path)
