"""The Bengali pack. The NID has no published checksum, so it is held to its published structure."""

import re
from collections import Counter

import pytest
from stdnum import luhn

from pytest_piiguard.text.folding import compact

from .support import documents, every_form, negatives, values

# The Bureau of Statistics numbers the 64 districts from 01 to 94, and leaves these out.
UNUSED_DISTRICTS = {
    2, 5, 7, 8, 11, 14, 16, 17, 20, 21, 23, 24, 25, 28, 31, 34, 37, 40, 43, 45, 53, 60, 62, 63, 66, 71, 74,
    80, 83, 92,
}  # fmt: skip
CUES = {
    "BD_NID": "পরিচয়পত্র|এনআইডি|ভোটার আইডি|NID",
    "BANK_ACCOUNT": "হিসাব|অ্যাকাউন্ট|A/C",
    "CREDIT_CARD": "কার্ড",
    "DATE_OF_BIRTH": "জন্ম",
    "PHONE": r"ফোন|মোবাইল|\sকল\s|হোয়াটসঅ্যাপ|বিকাশ",
    "EMAIL": "মেইল",
    "ADDRESS": "(?<!আইপি )ঠিকানা|সাং ",
    "URL": "লিংক|ওয়েব|ইউআরএল",
    "IP_ADDRESS": "আইপি|IP:",
    "SECRET": "পাসওয়ার্ড|টোকেন|এপিআই কি|গোপন কোড",
}
VOWEL_SIGN = "[\u09be-\u09cc]"


def nids(*lengths):
    return [number for number in map(compact, every_form("bn", "BD_NID")) if len(number) in lengths]


def test_nids_have_10_13_or_17_digits():
    numbers = [compact(text) for text, _ in values("bn", "BD_NID")]
    assert all(number.isdigit() for number in numbers)
    assert min(Counter(map(len, numbers)).values()) >= 25
    assert {len(compact(text)) for text in every_form("bn", "BD_NID")} == {10, 13, 17}


def test_smart_card_numbers_have_no_leading_zero_and_few_repeats():
    for number in nids(10):
        assert not re.search(r"^0|(\d)\1\1|(\d)(.*\2){3}", number), number


def test_older_nids_name_a_district_and_a_kind_of_area():
    districts = set(range(1, 95)) - UNUSED_DISTRICTS
    assert len(districts) == 64
    for number in nids(13, 17):
        assert int(number[-13:-11]) in districts, number
    assert {number[-11] for number in nids(13, 17)} == set("123459")


def test_17_digit_nids_start_with_an_adult_s_year_of_birth():
    years = [int(number[:4]) for number in nids(17)]
    assert 1898 <= min(years) < 1940
    assert 2000 <= max(years) <= 2007


def test_bank_accounts_are_digits_and_have_the_length_of_their_form():
    for text in every_form("bn", "BANK_ACCOUNT"):
        assert re.fullmatch("[0-9]{8,17}", compact(text)), text
    for text, tags in values("bn", "BANK_ACCOUNT"):
        assert tags["form"] == f"{len(compact(text))}_digits", text


def test_negatives_are_tagged_with_the_checksums_they_pass():
    for text, _, tags in negatives("bn"):
        number = compact(text)
        card = number.isdigit() and 13 <= len(number) <= 19 and luhn.is_valid(number)
        assert tags.get("checksum") == ("CREDIT_CARD" if card else None), text


def test_some_negatives_have_each_length_of_an_nid():
    assert {len(text) for text, *_ in negatives("bn") if text.isdigit()} >= {10, 13, 17}


@pytest.mark.parametrize(
    "entity", ["BD_NID", "BANK_ACCOUNT", "CREDIT_CARD", "PHONE", "DATE_OF_BIRTH", "ADDRESS"]
)
def test_both_digit_scripts_are_common_and_no_value_mixes_them(entity):
    found = values("bn", entity)
    native = [text for text, tags in found if tags["spelling"] == "native_digits"]
    assert native == [text for text, _ in found if re.search("[০-৯]", text)]
    assert 0.12 < len(native) / len(found) < 0.88
    assert [text for text in native if re.search("[0-9]", text)] == []


def test_sentences_end_in_a_danda_which_may_touch_a_value():
    touching = set()
    for document in documents("bn"):
        assert not re.search(r"(ছে|ছি|েন|ুন|িন)\.", document.text), document
        touching.update(span.entity for span in document.spans if document.text.startswith("।", span.end))
    assert touching >= set(CUES)


def test_a_case_suffix_fits_the_name_and_stays_outside_it():
    suffixes = set()
    for document in documents("bn"):
        for span in document.spans:
            suffix = re.match("[\u0980-\u09ff]*", document.text[span.end :])[0]
            if span.entity == "PERSON" and suffix:
                genitive = "র" if re.match(VOWEL_SIGN, document.text[span.end - 1]) else "ের"
                assert suffix in (genitive, "কে"), document
                suffixes.add(suffix)
    assert suffixes == {"র", "ের", "কে"}


def test_titles_stay_outside_names():
    for text in every_form("bn", "PERSON"):
        assert not {"জনাব", "মিসেস", "ডা.", "ড.", "অধ্যাপক", "ভাই", "আপা", "সাহেব"} & set(text.split()), text


def test_a_value_has_its_cue_word_nearby_unless_it_is_bare():
    for document in documents("bn"):
        for span in document.spans:
            if span.entity in CUES:
                around = document.text[max(0, span.start - 100) : span.end + 60]
                assert bool(re.search(CUES[span.entity], around)) == (span.tags["context"] == "cue"), around
