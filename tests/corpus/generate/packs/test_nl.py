"""The Dutch pack's identifiers, against python-stdnum and published examples."""

import re

from stdnum import iban, luhn
from stdnum.nl import bsn, postcode

from pytest_piiguard.corpus.generate.schemes import nl
from pytest_piiguard.text.folding import compact

from .support import every_form, names_of_core_1, negatives


def passes_the_eleven_test(number):
    return sum(place * int(digit) for place, digit in enumerate(reversed(number[8:]), 1)) % 11 == 0


def test_bsns_are_valid_with_eight_or_nine_digits():
    found = [compact(text) for text in every_form("nl", "NL_BSN")]
    for one in found:
        assert bsn.is_valid(one), one
    assert {len(one) for one in found} == {8, 9}


def test_accounts_are_ibans_that_pass_the_eleven_test_unless_they_were_giro_numbers():
    assert passes_the_eleven_test("NL91ABNA0417164300")  # the IBAN registry's example
    for one in map(compact, every_form("nl", "BANK_ACCOUNT")):
        assert iban.is_valid(one), one
        assert one[4:11] == "INGB000" or passes_the_eleven_test(one), one


def test_the_checks_take_published_examples_and_nothing_near_them():
    assert nl.IBAN.passes("NL91ABNA0417164300")
    assert nl.BSN.passes("111222333")
    for value in ("NL90ABNA0417164300", "111222334", "A" * 9, "A" * 18, ""):
        assert not nl.IBAN.passes(value)
        assert not nl.BSN.passes(value)


def test_postcodes_are_valid():
    found = re.findall(r"\b\d{4} ?[A-Z]{2}\b", "\n".join(every_form("nl", "ADDRESS")))
    assert len(found) > 300
    assert all(map(postcode.is_valid, found))


def test_negatives_are_tagged_with_the_checksum_they_pass():
    for text, _, tags in negatives("nl"):
        value, expected = compact(text), None
        if len(value) == 9 and bsn.is_valid(value):
            expected = "NL_BSN"
        if value.isdigit() and 13 <= len(value) <= 19 and luhn.is_valid(value):
            expected = "CREDIT_CARD"
        assert tags.get("checksum") == expected, text


def test_a_particle_has_a_capital_only_when_it_opens_the_name():
    names = "\n".join(text for text, _ in names_of_core_1("nl"))
    assert set(re.findall(r"(?im)^(van|de) ", names)) == {"Van", "De"}
    assert set(re.findall(r"(?i) (van|de) ", names)) == {"van", "de"}
