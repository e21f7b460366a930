"""The French pack, against python-stdnum and the published formula of the RIB key."""

import re

import pytest
from stdnum import ean, iban, luhn
from stdnum.fr import nir, siren, siret

from pytest_piiguard.corpus.generate.schemes import fr
from pytest_piiguard.text.folding import compact, unaccented

from .support import documents, every_form, negatives

RIB_DIGITS = {
    letter: str(digit)
    for digit, letters in enumerate(["AJ", "BKS", "CLT", "DMU", "ENV", "FOW", "GPX", "HQY", "IRZ"], 1)
    for letter in letters
}


def is_rib(number):
    if len(number) != 23 or not number[:10].isdigit():
        return False
    account = "".join(RIB_DIGITS.get(one, one) for one in number[10:21])
    total = 89 * int(number[:5]) + 15 * int(number[5:10]) + 3 * int(account)
    return f"{97 - total % 97:02}" == number[21:]


def test_every_nir_is_valid():
    numbers = [compact(text) for text in every_form("fr", "FR_NIR")]
    for number in numbers:
        key = nir.calc_check_digits(number) if len(number) == 13 else ""
        assert nir.is_valid(number + key), number
    assert {number[5:7] for number in numbers} >= {"2A", "2B", "97", "99"}
    assert {number[0] for number in numbers} == set("123478")


def test_accounts_have_a_valid_rib_key_and_iban_check():
    for text in every_form("fr", "BANK_ACCOUNT"):
        number = compact(text)
        assert is_rib(number[-23:]), text
        assert len(number) == 23 or iban.is_valid(number), text


def test_the_checksum_tag_agrees_with_stdnum():
    seen = set()
    for text, _, tags in negatives("fr"):
        number = compact(text)
        verdicts = {
            "BANK_ACCOUNT": is_rib(number) or iban.is_valid(number),
            "CREDIT_CARD": number.isdigit() and 13 <= len(number) <= 19 and luhn.is_valid(number),
            "FR_NIR": nir.is_valid(number),
        }
        passed = [entity for entity, valid in verdicts.items() if valid]
        assert tags.get("checksum", "") == "+".join(passed), text
        seen.update(passed)
    assert seen == {"CREDIT_CARD", "FR_NIR"}


@pytest.mark.parametrize(("kind", "validator"), [("siren", siren), ("siret", siret), ("barcode", ean)])
def test_negatives_are_valid_numbers_of_their_own_kind(kind, validator):
    assert {validator.is_valid(text) for text, its_kind, _ in negatives("fr") if its_kind == kind} == {True}


@pytest.mark.parametrize(
    ("scheme", "valid"),
    [
        (fr.NIR, "295109912611193"),
        (fr.NIR, "253072A07300443"),
        (fr.NIR, "253072B07300470"),
        (fr.RIB, "20041010050500013M02606"),
        (fr.IBAN, "FR1420041010050500013M02606"),
    ],
)
def test_a_scheme_passes_a_published_example_and_nothing_near_it(scheme, valid):
    assert scheme.passes(valid)
    wrong_digit = valid[:8] + str((int(valid[8]) + 1) % 10) + valid[9:]
    for value in ("", "A" * len(valid), valid[:-1], valid + "0", wrong_digit):
        assert not scheme.passes(value), value


def test_de_and_que_elide_before_a_name_that_starts_with_a_vowel():
    elided = 0
    for document in documents("fr"):
        for span in document.spans:
            word = re.search(r"\b(de |que |d'|qu')$", document.text[: span.start])
            if word and span.entity == "PERSON":
                vowel = unaccented(document.text[span.start]) in "AEIOU"
                assert word[1].endswith("'") == vowel, document.text
                elided += vowel
    assert elided


def test_high_punctuation_follows_a_space():
    for document in documents("fr"):
        prose = list(document.text)
        for span in document.spans:
            prose[span.start : span.end] = "_" * (span.end - span.start)
        assert not re.search(r"\S[;!?]|\S:\s", "".join(prose)), document.text
