"""Every transformation meets every entity that it can apply to, in every language."""

import string
import unicodedata
from collections import defaultdict
from itertools import product

import pytest

from pytest_piiguard.corpus.generate.packs import shipped_pack
from pytest_piiguard.corpus.generate.stress.surroundings import OFFSETS
from pytest_piiguard.corpus.generate.stress.values import CONTAINERS, SPELLINGS
from pytest_piiguard.entities import IDENTIFIER, group_of

from .support import core, every_language, stressed, values

pytestmark = every_language

DIGITS = "arabic_indic_digits extended_arabic_indic_digits devanagari_digits bengali_digits thai_digits"
SPACES = "no_break_space narrow_no_break_space two_spaces"
DASHES = "non_breaking_hyphen en_dash"
# What does not apply to everything, and the entities that it must reach. NUMBER is an identifier or a phone.
PARTIAL = {
    "plain groups_of_2 groups_of_3 groups_of_4": "NUMBER",
    f"grouped dashed dotted slash {DASHES}": "NUMBER DATE_OF_BIRTH",
    SPACES: "NUMBER DATE_OF_BIRTH PERSON",
    DIGITS: "NUMBER DATE_OF_BIRTH ADDRESS",
    "lower_case upper_case": "EMAIL SECRET",
    "upper_case": "URL IP_ADDRESS PERSON",
    "mailto": "EMAIL",
    "tel": "PHONE",
    "connection_password header": "SECRET",
    "connection_host": "IP_ADDRESS",
    "middle_initial first_word_again last_word_again inside_technical_word": "PERSON",
    "inside_value": "EMAIL URL SECRET",
    "ascii_digits folded decomposed inside_word": "",  # where the language has something to change
}


def is_number(entity):
    return group_of(entity) in (IDENTIFIER, "PHONE")


@pytest.fixture
def by_entity(language):
    found = defaultdict(list)
    for value in values(stressed(language)):
        found[value[3].entity].append(value)
    assert sorted(found) == sorted(shipped_pack(language).entities)
    return found


def test_every_transformation_reaches_every_entity(language):
    ids = {one.id for one in stressed(language)}
    missing = []
    for name, entity in product([*SPELLINGS, *CONTAINERS, *OFFSETS], shipped_pack(language).entities):
        reach = [entities.split() for names, entities in PARTIAL.items() if name in names.split()]
        applies = not reach or any(("NUMBER" if is_number(entity) else entity) in one for one in reach)
        if applies and f"{language}-{entity}-{name}-1" not in ids:
            missing.append((entity, name))
    assert missing == []


def test_a_language_with_accents_loses_and_decomposes_them(language):
    names = "".join(value for _, value, _, span in values(core(language)) if span.entity == "PERSON")
    accents = any("\u0300" <= one <= "\u036f" for one in unicodedata.normalize("NFD", names))
    seen = {span.tags.get("diacritics") for *_, span in values(stressed(language)) if "unusual" in span.tags}
    assert "folded" in seen  # every language has emails with accents
    assert not accents or f"{language}-PERSON-decomposed-1" in {one.id for one in stressed(language)}


def test_every_mark_stands_before_and_after_every_entity(by_entity):
    for entity, found in by_entity.items():
        assert set(string.punctuation) <= {before[-1:] for before, *_ in found}, entity
        assert set(string.punctuation) <= {after[:1] for _, _, after, _ in found}, entity


def test_every_class_of_neighbour_is_on_both_sides_of_every_entity(by_entity):
    classes = {"word", "number", "digit", "unspaced_letter", "punctuation", "symbol", "line_break", "value"}
    for entity, found in by_entity.items():
        assert classes | {"letter", "start"} <= {span.tags["before"] for *_, span in found}, entity
        assert classes | {"letter", "end"} <= {span.tags["after"] for *_, span in found}, entity


def test_words_of_each_length_and_case_follow_every_entity(language, by_entity):
    cases = [None] if language in ("hi", "bn", "zh", "fa") else ["lower", "capital", "upper"]
    for entity, found in by_entity.items():
        seen = {(span.tags.get("after_length"), span.tags.get("after_case")) for *_, span in found}
        lengths = {length for length, _ in seen}
        assert set(map(str, range(2, 11))) <= lengths, entity
        assert cases == [None] or set(product(map(str, range(2, 11)), cases)) <= seen, entity


def test_each_grouping_meets_each_class_of_neighbour_and_each_length_of_word(by_entity):
    groupings = ["plain", "grouped", "dashed"]
    classes = ["word", "number", "unspaced_letter", "punctuation", "value", "end"]
    for entity in filter(is_number, by_entity):
        tags = [span.tags for *_, span in by_entity[entity]]
        assert set(product(groupings, classes)) <= {(one.get("spelling"), one["after"]) for one in tags}, (
            entity
        )
        lengths = {(one.get("spelling"), one.get("after_length")) for one in tags}
        assert set(product(groupings, map(str, range(2, 11)))) <= lengths, entity


def test_every_rare_form_is_in_a_sentence(language, by_entity):
    pack = shipped_pack(language)
    for entity, found in by_entity.items():
        forms = [form for form in pack.forms[entity] if form.table.stress]
        assert sum(f"-{entity}-rare_" in one.id for one in stressed(language)) == len(forms), entity
        rare = [span.tags for *_, span in found if "range" in span.tags and span.tags.get("context") != "key"]
        for form in forms:
            wanted = set(form.table.tags.values())
            assert any(wanted <= set(tags.values()) for tags in rare), (entity, form.table)


def test_every_entity_lies_past_30000_characters_and_a_value_ends_the_text(language, by_entity):
    for entity, found in by_entity.items():
        assert any(span.start >= 30_000 for *_, span in found), entity
        assert any(2_000 < span.start < 30_000 for *_, span in found), entity
    long = [one for one in stressed(language) if one.tags["family"] == "length"]
    assert [one.spans[-1].end for one in long] == [len(one.text) for one in long]
    assert any("\n" not in one.text for one in long)
