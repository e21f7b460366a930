"""The English pack's identifiers, against python-stdnum and published examples."""

import re

import pytest
from stdnum import iban, luhn
from stdnum.us import ein, ssn

from pytest_piiguard.corpus.generate.schemes import gb
from pytest_piiguard.text.folding import compact

from .support import every_form, negatives


def accounts(*, british):
    return [one for one in map(compact, every_form("en", "BANK_ACCOUNT")) if one.startswith("GB") == british]


def test_social_security_numbers_could_be_issued():
    for text in every_form("en", "US_SSN"):
        assert ssn.is_valid(compact(text)), text


def test_passport_numbers_have_nine_characters():
    for text in every_form("en", "PASSPORT"):
        assert re.fullmatch(r"[AC\d]\d{8}", text), text


def test_american_accounts_fit_the_17_places_of_an_ach_entry():
    assert {len(one) for one in accounts(british=False)} == {6, 7, 8, 9, 10, 11, 12, 17}
    assert all(one.isdigit() for one in accounts(british=False))


def test_british_accounts_are_ibans():
    assert {one[4:8] for one in accounts(british=True)} == {"NWBK", "RBOS", "CPBK", "ABBY"}
    for one in accounts(british=True):
        assert iban.is_valid(one), one


@pytest.mark.parametrize(
    ("bank", "example", "weights", "modulus"),
    [("CPBK", "66374958", "71371371", 10), ("NWBK", "88837491", "87654321", 11)],
)
def test_british_accounts_pass_the_same_check_as_vocalinks_example(bank, example, weights, modulus):
    for number in [example, *(one[-8:] for one in accounts(british=True) if one[4:8] == bank)]:
        assert sum(int(a) * int(b) for a, b in zip(number, weights, strict=True)) % modulus == 0, number


def test_the_iban_check_takes_the_registrys_example_and_nothing_near_it():
    assert gb.IBAN.passes("GB29NWBK60161331926819")
    assert not any(map(gb.IBAN.passes, ["GB28NWBK60161331926819", "GB29", "A" * 22, ""]))


def test_employer_numbers_have_a_real_prefix():
    found = [text for text, kind, _ in negatives("en") if kind == "company_ein"]
    assert found
    assert all(map(ein.is_valid, found))


def test_negatives_are_tagged_with_the_checksum_they_pass():
    for text, _, tags in negatives("en"):
        value = compact(text)
        is_card = value.isdigit() and 13 <= len(value) <= 19 and luhn.is_valid(value)
        assert tags.get("checksum") == ("CREDIT_CARD" if is_card else None), text
