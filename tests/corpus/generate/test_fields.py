"""The corpus `fields`: what it holds, and that its texts travel as the data that they spell out."""

import ast
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard import PiiDetector
from pytest_piiguard.carriers import CARRIERS
from pytest_piiguard.carriers.containers import CONTAINERS
from pytest_piiguard.corpus.generate.fields import SPELLINGS, generate_fields, places, spelt
from pytest_piiguard.corpus.store import manifest_of, open_frozen
from pytest_piiguard.model import SPELT_OUT, Document

from ...report.support import printed

JSON = CARRIERS["json"].with_containers(CONTAINERS)


def tag_values(language, tag):
    documents = open_frozen("fields@1").documents(language)
    return {{**one.tags, **span.tags}.get(tag) for one in documents for span in one.spans}


def test_the_frozen_corpus_is_what_the_lists_generate():
    manifest = manifest_of("fields@1")
    for language, split in product(manifest["languages"], ("test", "dev")):
        expected = generate_fields(language, split, manifest["seed"])
        assert open_frozen("fields@1", split).documents(language) == expected


def test_it_adds_at_most_a_fifth_to_the_english_text():
    core, stress, fields = (
        manifest_of(name)["languages"]["en"]["test"]["characters"]
        for name in ("core@2", "stress@2", "fields@1")
    )
    assert fields <= (core + stress) / 5


@pytest.mark.parametrize("language", ["en", "pl"])
def test_every_spelling_place_and_type_occurs(language):
    # A name of one word is the same in several spellings, and Polish crosses only short ones.
    assert tag_values(language, "spelling") >= {"snake", "kebab", "camel", "upper", "dotted", "header"}
    assert tag_values(language, "spelling") >= {"environment", "prefix", "suffix"}
    assert tag_values(language, "place") == {place.name for place in places()}
    assert tag_values(language, "value") == {"string", "number", "bytes", "list", "dict"}
    assert tag_values(language, "depth") >= {"1", "2", "4", "8"}
    assert tag_values(language, "category") >= {"credential", "token", "cookie", "personal"}


def test_polish_has_names_of_its_own_and_english_has_look_alikes():
    assert tag_values("pl", "name") - tag_values("en", "name") >= {"haslo", "hasło", "pesel"}
    documents = open_frozen("fields@1").documents("en")
    assert {one.negatives[0].tags["name"] for one in documents if one.negatives} >= {"token_count", "author"}


def test_no_secret_has_a_shape_that_gives_it_away():
    """Under a harmless name, the built-in rules find none of them."""
    detector = PiiDetector("rules")
    documents = open_frozen("fields@1").documents("en")
    values = [
        one.text[start:end] for one in documents for start, end, entity, _ in one.spans if entity == "SECRET"
    ]
    assert [value for value in values if detector.detect(f'{{"colour": "{value}"}}', "en")] == []


def test_a_dict_arrives_as_python_would_read_it():
    dicts = [
        one
        for one in open_frozen("fields@1").documents("en")
        if one.text.startswith("{") and one.tags["place"] != "object"
    ]
    assert len(dicts) > 500
    for document in dicts:
        payload, expected = JSON.pack(document, {}).payload, ast.literal_eval(document.text)
        assert {key: payload[key] for key in expected} == expected


@given(
    st.sampled_from([one for one in places() if one.value_type != "number"]),
    st.sampled_from(list(SPELLINGS)),
    st.text("abcXYZ019", min_size=4, max_size=20),
)
def test_an_untouched_payload_gives_its_value_back(place, spelling, value):
    text, _, _ = place.around(spelt("api key", spelling), value)
    shipment = JSON.pack(Document("d", "en", text, payload=SPELT_OUT), {})
    returned = shipment.unpack(shipment.payload)
    assert (returned.problem, any(value in one for one in returned.texts)) == ("", True)


def test_the_command_generate_points_to_export(capsys):
    assert "`piiguard export fields` prints it" in printed(capsys, "generate", "fields", status=2)
