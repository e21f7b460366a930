"""The Portuguese pack, against python-stdnum."""

import re

import pytest
from stdnum import iban, luhn
from stdnum.iso7064 import mod_97_10
from stdnum.pt import nif

from pytest_piiguard.corpus.generate.schemes import pt
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, negatives, values


def test_nifs_are_valid_and_belong_to_people():
    found = every_form("pt", "PT_NIF")
    assert {nif.validate(text)[0] for text in found} == set("12348")


def test_accounts_are_valid_as_iban_and_as_nib():
    for text in every_form("pt", "BANK_ACCOUNT"):
        nib = compact(text).removeprefix("PT50")
        assert iban.is_valid("PT50" + nib), text
        assert mod_97_10.is_valid(nib), text


def test_company_numbers_are_valid_and_belong_to_companies():
    found = [text for text, kind, _ in negatives("pt") if kind == "company_number"]
    assert {nif.validate(text)[0] for text in found} == {"5"}


def test_negatives_are_tagged_with_the_checksums_they_pass():
    for text, _, tags in negatives("pt"):
        value = compact(text)
        passed = {
            "CREDIT_CARD": value.isdigit() and 13 <= len(value) <= 19 and luhn.is_valid(value),
            "PT_NIF": nif.is_valid(value),
        }
        assert tags.get("checksum", "") == "+".join(name for name in passed if passed[name]), text


@pytest.mark.parametrize(
    ("scheme", "valid"),
    [(pt.NIF, "501964843"), (pt.NIB, "000201231234567890154"), (pt.IBAN, "PT50000201231234567890154")],
)
def test_a_check_accepts_a_published_example_and_no_damaged_one(scheme, valid):
    assert scheme.passes(valid)
    for damaged in ("", valid[:-1], valid + "0", valid[:-1] + "0", "A" * len(valid)):
        assert not scheme.passes(damaged), damaged


def test_addresses_have_a_seven_digit_postcode_before_the_town():
    for text in every_form("pt", "ADDRESS"):
        assert re.search(r"\s[1-9]\d{3}-\d{3} [A-ZÉ]", text), text


def test_titles_stay_outside_names():
    assert not [
        text for text, _ in values("pt", "PERSON") if re.match(r"(Sra?|Dra?|Eng|D)\.|dona|senhor", text)
    ]


def test_the_article_before_a_name_has_its_gender():
    seen = set()
    for document in documents("pt"):
        for span in document.spans:
            article = re.search(r"\b(o|ao|do|a|à|da) $", document.text[: span.start], re.IGNORECASE)
            if span.entity == "PERSON" and article:
                seen.add((article[1].lower()[-1] == "o", span.tags["gender"]))
    assert seen == {(True, "m"), (False, "f")}
