"""The Hindi pack, against python-stdnum and the habits of Devanagari text."""

import re
from random import Random

import pytest
from stdnum import ean, luhn
from stdnum.in_ import aadhaar, gstin

from pytest_piiguard.corpus.generate.schemes import ind
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, negatives, values

CUES = {
    "IN_AADHAAR": "आधार|यूआईडी|Aadhaar",
    "BANK_ACCOUNT": "खात[ाे]|अकाउंट|A/c",
    "CREDIT_CARD": "कार्ड",
    "DATE_OF_BIRTH": "जन्म|पैदा",
    "PHONE": r"फ़ोन|मोबाइल|मो\. -|कॉल|व्हाट्सऐप|संपर्क नंबर",
    "EMAIL": "मेल",
    "ADDRESS": "(?<!आईपी )पत[ाे]|निवास",
    "URL": "लिंक(?! रोड)|वेब|यूआरएल",
    "IP_ADDRESS": "आईपी|IP:",
    "SECRET": "पासवर्ड|टोकन|कुंजी",
}


def test_aadhaar_numbers_are_valid():
    for text in every_form("hi", "IN_AADHAAR"):
        assert aadhaar.is_valid(compact(text)), text


def test_the_aadhaar_check_agrees_with_stdnum():
    rng = Random(0)
    numbers = [f"{rng.randrange(10**12):012}" for _ in range(2000)]
    palindromes = [number[:6] + number[5::-1] for number in numbers]
    for number in [*numbers, *palindromes, "", "23412341234", "2341234123A6", "2341234123460"]:
        assert ind.AADHAAR.passes(number) == aadhaar.is_valid(number), number


def test_bank_accounts_have_every_length_from_9_to_18_digits():
    numbers = [compact(text) for text in every_form("hi", "BANK_ACCOUNT")]
    assert all(number.isdigit() for number in numbers)
    assert {len(number) for number in numbers} == set(range(9, 19))


def test_negatives_are_tagged_with_the_checksums_they_pass():
    for text, _, tags in negatives("hi"):
        number = compact(text)
        card = number.isdigit() and 13 <= len(number) <= 19 and luhn.is_valid(number)
        passed = ["CREDIT_CARD"] * card + ["IN_AADHAAR"] * aadhaar.is_valid(number)
        assert tags.get("checksum", "") == "+".join(passed), text
    assert any(tags.get("checksum") == "IN_AADHAAR" for *_, tags in negatives("hi"))


def test_tax_numbers_are_valid_and_belong_to_companies():
    found = [text for text, kind, _ in negatives("hi") if kind == "company_gstin"]
    assert {gstin.info(text)["holder_type"] for text in found} == {"Company"}


def test_barcodes_are_valid_and_indian():
    found = [text for text, kind, _ in negatives("hi") if kind == "barcode"]
    assert {ean.validate(text)[:3] for text in found} == {"890"}


@pytest.mark.parametrize(
    "entity", ["IN_AADHAAR", "BANK_ACCOUNT", "CREDIT_CARD", "PHONE", "DATE_OF_BIRTH", "ADDRESS"]
)
def test_a_minority_of_values_have_devanagari_digits_and_none_mixes_scripts(entity):
    found = values("hi", entity)
    native = [text for text, tags in found if tags["spelling"] == "native_digits"]
    assert native == [text for text, _ in found if re.search("[०-९]", text)]
    assert 0.05 < len(native) / len(found) < 0.3
    assert [text for text in native if re.search("[0-9]", text)] == []


def test_sentences_end_in_a_danda_which_may_touch_a_value():
    touching = set()
    for document in documents("hi"):
        assert not re.search(r"(है|हैं|था|थी|ें|िए)\.", document.text), document
        touching.update(span.entity for span in document.spans if document.text.startswith("।", span.end))
    assert touching >= set(CUES)


def test_titles_stay_outside_names():
    for text in every_form("hi", "PERSON"):
        assert not {"श्री", "श्रीमती", "सुश्री", "डॉ.", "जी"} & set(text.split()), text


def test_a_value_has_its_cue_word_nearby_unless_it_is_bare():
    for document in documents("hi"):
        for span in document.spans:
            if span.entity in CUES:
                around = document.text[max(0, span.start - 100) : span.end + 60]
                assert bool(re.search(CUES[span.entity], around)) == (span.tags["context"] == "cue"), around
