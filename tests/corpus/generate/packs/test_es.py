"""The Spanish pack, against python-stdnum."""

import re

import pytest
from stdnum import ean, luhn
from stdnum.es import ccc, cif, dni, iban, nif, postal_code

from pytest_piiguard.corpus.generate.schemes import es
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, negatives, values


def is_personal_id(number):
    return nif.is_valid(number) and not cif.is_valid(number)


def test_every_id_is_a_valid_number_of_a_person():
    numbers = [compact(text).removeprefix("ES").zfill(9) for text in every_form("es", "ES_DNI")]
    assert [number for number in numbers if not is_personal_id(number)] == []
    assert {number[0] for number in numbers} >= set("0XYZKLM")


def test_core_ids_are_all_dnis():
    assert all(dni.is_valid(compact(text)) for text, _ in values("es", "ES_DNI"))


def test_accounts_have_valid_inner_and_outer_check_digits():
    for text in every_form("es", "BANK_ACCOUNT"):
        assert (iban if text.startswith("ES") else ccc).is_valid(text), text


def test_the_checksum_tag_agrees_with_stdnum():
    seen = set()
    for text, _, tags in negatives("es"):
        number = compact(text)
        verdicts = {
            "BANK_ACCOUNT": ccc.is_valid(number) or iban.is_valid(number),
            "CREDIT_CARD": number.isdigit() and 13 <= len(number) <= 19 and luhn.is_valid(number),
            "ES_DNI": is_personal_id(number),
        }
        passed = [entity for entity, valid in verdicts.items() if valid]
        assert tags.get("checksum", "") == "+".join(passed), text
        seen.update(passed)
    assert seen == {"CREDIT_CARD", "ES_DNI"}


@pytest.mark.parametrize(("kind", "validator"), [("company_number", cif), ("barcode", ean)])
def test_negatives_are_valid_numbers_of_their_own_kind(kind, validator):
    assert {validator.is_valid(text) for text, its_kind, _ in negatives("es") if its_kind == kind} == {True}


@pytest.mark.parametrize(
    ("scheme", "valid"),
    [
        (es.DNI, "54362315K"),
        (es.NIE, "X5253868R"),
        (es.CCC, "21000418450200051332"),
        (es.IBAN, "ES9121000418450200051332"),
    ],
)
def test_a_scheme_passes_a_published_example_and_nothing_near_it(scheme, valid):
    assert scheme.passes(valid)
    wrong_digit = valid[:6] + str((int(valid[6]) + 1) % 10) + valid[7:]
    for value in ("", "A" * len(valid), valid[:-1], valid + "0", wrong_digit):
        assert not scheme.passes(value), value


def test_addresses_end_with_a_postcode_and_a_town():
    for text in every_form("es", "ADDRESS"):
        assert postal_code.is_valid(re.search(r"(\d{5}) \D+$", text)[1]), text


def test_questions_and_exclamations_are_opened():
    for document in documents("es"):
        prose = list(document.text)
        for span in document.spans:
            prose[span.start : span.end] = "_" * (span.end - span.start)
        assert (prose.count("¿"), prose.count("¡")) == (prose.count("?"), prose.count("!")), document.text


def test_no_preposition_misses_its_contraction():
    assert [one.text for one in documents("es") if re.search(r"\b(a|de) el\b", one.text)] == []
