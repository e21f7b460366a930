"""The Swedish pack, against python-stdnum and the banks' rules for account numbers."""

import re

import pytest
from stdnum import iban, luhn
from stdnum.se import orgnr, personnummer, postnummer

from pytest_piiguard.corpus.generate.schemes import se
from pytest_piiguard.text.folding import compact

from .support import every_form, negatives


def is_coordination_number(value):
    """python-stdnum does not know them: the day is 60 higher, and the check digit follows suit."""
    if not re.fullmatch(r"(\d\d)?\d{4}[6-9]\d{5}", value):
        return False
    body = f"{value[:-6]}{int(value[-6:-4]) - 60:02}{value[-4:-1]}"
    return luhn.is_valid(value[-10:]) and personnummer.is_valid(body + luhn.calc_check_digit(body[-9:]))


def modulus_11(number):
    return sum(place * int(digit) for place, digit in enumerate(reversed(number), 1)) % 11 == 0


def is_account(number):
    """By its length: Handelsbanken without and with clearing number, most banks, and Swedbank's 8 series."""
    return {
        9: modulus_11(number),
        13: number[0] == "6" and modulus_11(number[4:]),
        11: modulus_11(number[1:]),
        15: number[0] == "8" and luhn.is_valid(number[:5]) and luhn.is_valid(number[5:]),
    }[len(number)]


def test_identity_numbers_are_valid():
    for text in every_form("sv", "SE_PERSONNUMMER"):
        assert personnummer.is_valid(text) or is_coordination_number(compact(text)), text


def test_identity_numbers_cover_every_century_and_variant():
    found = every_form("sv", "SE_PERSONNUMMER")
    born = [personnummer.get_birth_date(text) for text in found if personnummer.is_valid(text)]
    assert {day.year // 100 for day in born} == {18, 19, 20}
    assert (2, 29) in {(day.month, day.day) for day in born}
    assert any(is_coordination_number(compact(text)) for text in found)
    assert max(int(text[:2]) for text in found if "+" in text) <= 24


def test_accounts_have_their_banks_check_digits():
    for text in ["SE45 5000 0000 0583 9825 7466", *every_form("sv", "BANK_ACCOUNT")]:
        number = compact(text)
        if number.startswith("SE"):
            assert iban.is_valid(number), text
            number = number[-9:] if number[4:7] == "600" else number[7:].lstrip("0")
        assert is_account(number), text


def test_company_numbers_are_valid_and_no_persons():
    found = [text for text, kind, _ in negatives("sv") if kind == "company_number"]
    assert {(orgnr.is_valid(text), personnummer.is_valid(text)) for text in found} == {(True, False)}


def test_negatives_are_tagged_with_the_checksums_they_pass():
    for text, _, tags in negatives("sv"):
        value = compact(text)
        dated = re.fullmatch(r"(18|19|20)?\d{10}", value)
        passed = {
            "CREDIT_CARD": value.isdigit() and 13 <= len(value) <= 19 and luhn.is_valid(value),
            "SE_PERSONNUMMER": dated and (personnummer.is_valid(value) or is_coordination_number(value)),
        }
        assert tags.get("checksum", "") == "+".join(name for name in passed if passed[name]), text


@pytest.mark.parametrize(
    ("scheme", "valid"),
    [
        (se.PERSONNUMMER, "8803200016"),
        (se.PERSONNUMMER, "198112289841"),
        (se.IBAN, "SE4550000000058398257466"),
    ],
)
def test_a_check_accepts_a_published_example_and_no_damaged_one(scheme, valid):
    assert scheme.passes(valid)
    for damaged in ("", valid[:-1], valid + "0", valid[:-1] + "0", "A" * len(valid)):
        assert not scheme.passes(damaged), damaged


def test_addresses_have_a_postcode_before_the_town():
    for text in every_form("sv", "ADDRESS"):
        assert postnummer.is_valid(re.search(r"(\d{3} ?\d\d) [A-ZÅÄÖ]\D+$", text)[1]), text
