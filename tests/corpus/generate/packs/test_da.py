"""The Danish pack, against python-stdnum."""

import re
from random import Random

import pytest
from stdnum import iban, luhn
from stdnum.dk import cpr, cvr
from stdnum.exceptions import ValidationError

from pytest_piiguard.corpus.generate.schemes import dk
from pytest_piiguard.text.folding import compact

from .support import every_form, negatives, values


def passes_as_cpr(value):
    """A date and modulus 11. `cpr.is_valid` ignores the latter, and its answer depends on today's date."""
    if not re.fullmatch(r"\d{10}", value):
        return False
    try:
        cpr.get_birth_date(value)
    except ValidationError:
        return False
    return cpr.checksum(value) == 0


def test_cpr_numbers_are_valid():
    for text in every_form("da", "DK_CPR"):
        assert cpr.is_valid(compact(text)), text


def test_only_the_stress_variant_fails_modulus_11():
    assert all(passes_as_cpr(compact(text)) for text, _ in values("da", "DK_CPR"))
    assert all(cpr.checksum(dk.CPR_UNCHECKED.make(Random(seed))) for seed in range(100))


@pytest.mark.parametrize(
    ("scheme", "first", "last"),
    [
        (dk.CPR_1800S, 1880, 1899),
        (dk.CPR_EARLY_1900S, 1900, 1936),
        (dk.CPR, 1940, 2007),
        (dk.CPR_CHILD, 2010, 2024),
    ],
)
def test_the_seventh_digit_gives_the_century(scheme, first, last):
    for seed in range(200):
        assert first <= cpr.get_birth_date(scheme.make(Random(seed))).year <= last


def test_accounts_are_ibans_or_a_registration_number_and_an_account():
    for text in every_form("da", "BANK_ACCOUNT"):
        assert iban.is_valid(text) if text.startswith("DK") else re.fullmatch(r"\d{4}[ -]?\d{7,10}", text), (
            text
        )


def test_dankort_has_its_own_prefixes():
    found = {
        (tags["network"], text[:4])
        for text, tags in values("da", "CREDIT_CARD")
        if "dankort" in tags["network"]
    }
    assert found == {("dankort", "5019"), ("visa_dankort", "4571")}


def test_company_numbers_are_valid():
    assert {cvr.is_valid(text) for text, kind, _ in negatives("da") if kind == "company_number"} == {True}


def test_negatives_are_tagged_with_the_checksums_they_pass():
    for text, _, tags in negatives("da"):
        value = compact(text)
        passed = {
            "CREDIT_CARD": value.isdigit() and 13 <= len(value) <= 19 and luhn.is_valid(value),
            "DK_CPR": passes_as_cpr(value),
        }
        assert tags.get("checksum", "") == "+".join(name for name in passed if passed[name]), text


@pytest.mark.parametrize(("scheme", "valid"), [(dk.CPR, "2110625629"), (dk.IBAN, "DK5000400440116243")])
def test_a_check_accepts_a_published_example_and_no_damaged_one(scheme, valid):
    assert scheme.passes(valid)
    for damaged in ("", valid[:-1], valid + "0", valid[:-1] + "0", "A" * len(valid)):
        assert not scheme.passes(damaged), damaged


def test_addresses_have_a_four_digit_postcode_before_the_town():
    for text in every_form("da", "ADDRESS"):
        assert re.search(r"[\s-][1-9]\d{3} [A-ZÆØÅ]\D+$", text), text
