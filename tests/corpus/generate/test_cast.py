"""The names, e-mail addresses and passwords of core@2, and `[people]` in a pack of one's own."""

import re
from collections import Counter
from functools import cache

import morfeusz2
import pytest

from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.packs import load_pack, shipped_languages, shipped_pack
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.errors import CorpusError
from pytest_piiguard.text.folding import bare, words_in

from .packs.test_pl import declensions

LATIN = ["da", "de", "en", "es", "fr", "it", "nl", "pt", "sv"]
every_language = pytest.mark.parametrize("language", shipped_languages())


@cache
def documents(language):
    return open_frozen("core@2").documents(language)


def values_in(document, entity):
    return [(document.text[one.start : one.end], one.tags) for one in document.spans if one.entity == entity]


def values(language, entity):
    return [value for document in documents(language) for value in values_in(document, entity)]


@every_language
def test_about_half_of_the_names_are_one_word_and_every_kind_occurs(language):
    names = values(language, "PERSON")
    short = [text for text, tags in names if tags["form"] in ("first", "last")]
    assert 0.4 <= len(short) / len(names) <= 0.65
    kinds = Counter(tags["name_kind"] for _, tags in names)
    assert min(kinds[kind] for kind in ("common", "rare", "foreign", "word")) >= 15, kinds
    assert len({text for text, _ in names}) >= 0.6 * len(names)


@pytest.mark.parametrize("language", [*LATIN, "pl", "uk"])
def test_some_names_are_in_lower_case_or_capitals(language):
    names = [(text, tags.get("letter_case")) for text, tags in values(language, "PERSON")]
    assert {case for _, case in names} == {None, "lower", "upper"}
    assert all(text.islower() for text, case in names if case == "lower")
    assert all(text.isupper() for text, case in names if case == "upper")


@pytest.mark.parametrize("language", LATIN)
def test_a_short_mention_is_of_a_person_whom_the_document_names_in_full(language):
    places = Counter()
    for document in documents(language):
        names = values_in(document, "PERSON")
        for index, (text, tags) in enumerate(names):
            if place := tags.get("mention"):
                places[place] += 1
                assert index == (0 if place == "before" else len(names) - 1)
                full = [bare(other) for other, its in names if its["form"] not in ("first", "last")]
                has_initials = any(its["form"] == "initials" for _, its in names)
                assert has_initials or any(bare(text) in other for other in full), document
    assert min(places["before"], places["after"]) >= 8


@pytest.mark.parametrize("language", LATIN)
def test_addresses_and_user_names_are_made_from_a_name_in_the_document(language):
    checked = 0
    for document in documents(language):
        names = values_in(document, "PERSON")
        if names and all(tags["form"] != "first" for _, tags in names):  # each address has the surname
            words = [bare(word) for text, _ in names for word in words_in(text) if len(word) > 1]
            for text, tags in values_in(document, "EMAIL") + values_in(document, "URL"):
                if tags["spelling"] != "query":
                    checked += 1
                    assert any(word in bare(text) for word in words), document
    assert checked >= 25


@pytest.mark.parametrize("language", ["bn", "fa", "hi", "uk", "zh"])
def test_a_name_in_another_script_has_a_latin_spelling_for_addresses(language):
    for name, entries in shipped_pack(f"{language}").lists.items():
        if re.fullmatch("(common|rare|other|word)_(female|male|family|female_family)", name):
            assert all(re.search("/[a-z]+$", entry.pattern[-1]) for entry in entries), name
    assert not any("/" in text for text, _ in values(language, "PERSON"))
    assert all(text.isascii() for text, _ in values(language, "EMAIL"))


@pytest.mark.parametrize("language", ["en", "pl", "zh"])
def test_no_shape_of_password_is_the_usual_one(language):
    def shape(text):
        return re.sub("[0-9]+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", text)))[:4]

    shapes = Counter(shape(text) for text, tags in values(language, "SECRET") if tags["form"] == "password")
    assert max(shapes.values()) <= 0.25 * shapes.total()


@pytest.mark.parametrize("language", open_frozen("core@2").entities)
def test_there_is_enough_of_everything_and_the_text_is_clean(language):
    counts = Counter(span.entity for document in documents(language) for span in document.spans)
    assert min(counts.values()) >= 150, counts
    for document in documents(language):
        assert not re.search(r"  |[{}]| \n|\n | ,|^\s|\s$", document.text), document
        for start, end, *_ in document.spans + document.negatives:
            assert document.text[start:end] == document.text[start:end].strip() != "", document


def test_sentences_that_depend_on_a_name_s_sounds_get_such_a_name():
    for document in documents("fr"):
        for span in document.spans:
            if span.entity == "PERSON" and document.text[: span.start].endswith("nom d'"):
                assert bare(document.text[span.start])[0] in "aeiou", document
    for document in documents("bn"):
        for span in document.spans:
            if span.entity == "PERSON" and document.text[span.end :].startswith("ের"):
                assert "ক" <= document.text[span.end - 1] <= "হ", document


@pytest.mark.parametrize("name", ["rare_female", "rare_male", "word_female", "rare_family_in_a"])
def test_polish_names_decline_as_the_dictionary_has_it(name):
    """Only those that it knows: some names are too rare."""
    morfeusz, known_names = morfeusz2.Morfeusz(expand_tags=True), 0
    for entry in shipped_pack("pl").lists[name]:
        for forms in declensions(entry):
            if known := {form for form, _, tag, *_ in morfeusz.generate(forms[0]) if tag != "ign"}:
                known_names += 1
                assert set(forms) <= known, forms
    assert known_names >= 3


STAFF = """extends = "en"
[topics.staff]
documents = 30
sentences = ["Name: {PERSON cue form=full title=no gender=f}. Write to {EMAIL cue}."]
"""
PEOPLE = """[people]
mentions = ["{PERSON form=last} called."]
forms = [
  { pattern = "{given} {family}", tags = { form = "full", title = "no" } },
  { pattern = "{family}", tags = { form = "last", title = "no" } },
]
kinds.ours = { female = "Zoë", male = "Ivo", family = "{Holt|Lund}" }
"""


def own_pack(tmp_path, text):
    (tmp_path / "pack.toml").write_text(text, encoding="utf-8")
    return load_pack(tmp_path)


def test_a_pack_of_one_s_own_people(tmp_path):
    made = generate(own_pack(tmp_path, STAFF + PEOPLE))
    for document in made:
        assert re.fullmatch(
            r"(?:(Holt|Lund) called.\n)?Name: Zoë (\w+)\. Write to (?i:z\S*\2)\S+\.(\n\2 called.)?",
            document.text,
        )
    assert any("called" in document.text for document in made)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"Zoë"', '"{girls}"', "no list 'girls'"),
        ("{given} {family}", "{given} {famly}", "no list 'famly'"),
        ('Lund}" }', 'Lund}", weight = 0 }', "weight: must be above 0"),
        ("[people]", '[people]\ntag_patterns.onset.vowel = "("', "not a regular expression"),
        ('extends = "en"', 'extends = "en"\nwithout = ["PHNE"]', "did you mean 'PHONE'"),
    ],
)
def test_a_mistake_names_its_place(tmp_path, right, wrong, message):
    with pytest.raises(CorpusError, match=rf"pack.toml:\d+: .*{message}"):
        own_pack(tmp_path, (STAFF + PEOPLE).replace(right, wrong))
