"""The German pack's identifiers, against python-stdnum and published examples."""

import re
from collections import Counter

from stdnum import iban, luhn
from stdnum.de import idnr, vat
from stdnum.iso7064 import mod_11_10

from pytest_piiguard.corpus.generate.schemes import de
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, names_of_core_1, negatives


def method_06(account):
    total = sum(int(digit) * (2 + place % 6) for place, digit in enumerate(reversed(account[:-1])))
    return int(account[-1]) == -total % 11 % 10


def passes_its_banks_check(number):
    bank, account = number[4:12], number[12:]
    if bank in ("10090000", "44050199", "50190000"):
        return method_06(account)
    if bank[3] in "47":  # Commerzbank and Deutsche Bank
        return account[0] == "0" and luhn.is_valid(account[1:8])
    return luhn.is_valid(account)


def test_steuer_ids_are_valid_with_a_digit_twice_or_three_times():
    found = [compact(text) for text in every_form("de", "DE_STEUER_ID")]
    for one in found:
        assert idnr.is_valid(one), one
        assert not re.search(r"(.)\1\1", one[:10]), one
    assert {max(Counter(one[:10]).values()) for one in found} == {2, 3}


def test_accounts_are_ibans_that_pass_their_banks_check():
    assert passes_its_banks_check("DE89370400440532013000")  # the IBAN registry's example
    for one in map(compact, every_form("de", "BANK_ACCOUNT")):
        if one.isdigit():
            assert len(one) == 10, one
            assert luhn.is_valid(one) or luhn.is_valid(one[1:8]) or method_06(one), one
        else:
            assert iban.is_valid(one), one
            assert passes_its_banks_check(one), one


def test_the_checks_take_published_examples_and_nothing_near_them():
    assert de.IBAN.passes("DE89370400440532013000")
    assert de.STEUER_ID.passes("36574261809")
    for value in ("DE88370400440532013000", "36574261808", "A" * 11, "A" * 22, ""):
        assert not de.IBAN.passes(value)
        assert not de.STEUER_ID.passes(value)


def test_company_vat_numbers_are_valid():
    found = [text for text, kind, _ in negatives("de") if kind == "company_vat"]
    assert found
    assert all(map(vat.is_valid, found))


def test_negatives_are_tagged_with_the_checksum_they_pass():
    for text, _, tags in negatives("de"):
        value, expected = compact(text), None
        if value.isdigit() and len(value) == 11 and mod_11_10.is_valid(value):
            expected = "DE_STEUER_ID"
        if value.isdigit() and 13 <= len(value) <= 19 and luhn.is_valid(value):
            expected = "CREDIT_CARD"
        assert tags.get("checksum") == expected, text


def test_herr_takes_an_n_outside_the_nominative():
    titles = {
        (match[1], span.tags.get("case", "nom"))
        for document in documents("de")
        for span in document.spans
        if (match := re.search(r"(Herrn?) (Prof\. )?(Dr\. )?\Z", document.text[: span.start]))
    }
    assert titles == {("Herr", "nom"), ("Herrn", "dat"), ("Herrn", "acc")}


def test_umlauts_are_kept_dropped_and_spelled_out():
    assert {tags.get("diacritics") for _, tags in names_of_core_1("de")} >= {"kept", "folded", "spelled_out"}
