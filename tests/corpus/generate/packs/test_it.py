"""The Italian pack, against python-stdnum."""

import re

import pytest
from stdnum import ean, iban, luhn
from stdnum.it import codicefiscale, iva

from pytest_piiguard.corpus.generate.schemes import it
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, negatives


def test_every_codice_fiscale_is_valid():
    codes = [compact(text)[-16:] for text in every_form("it", "IT_CODICE_FISCALE")]
    assert [code for code in codes if not codicefiscale.is_valid(code)] == []
    assert {sum(map(str.isdigit, code)) for code in codes} == set(range(8))
    assert {codicefiscale.get_gender(code) for code in codes if code[9:11].isdigit()} == {"F", "M"}


def test_accounts_have_a_valid_cin_and_iban_check():
    for text in every_form("it", "BANK_ACCOUNT"):
        number = compact(text)
        # The CIN is computed like the last letter of a codice fiscale.
        assert number[-23] == codicefiscale.calc_check_digit(number[-22:]), text
        assert len(number) == 23 or iban.is_valid(number), text


def test_the_checksum_tag_agrees_with_stdnum():
    seen = set()
    for text, _, tags in negatives("it"):
        number = compact(text)
        verdicts = {
            "BANK_ACCOUNT": iban.is_valid(number),
            "CREDIT_CARD": number.isdigit() and 13 <= len(number) <= 19 and luhn.is_valid(number),
            "IT_CODICE_FISCALE": len(number) == 16 and codicefiscale.is_valid(number),
        }
        passed = [entity for entity, valid in verdicts.items() if valid]
        assert tags.get("checksum", "") == "+".join(passed), text
        seen.update(passed)
    assert seen == {"CREDIT_CARD", "IT_CODICE_FISCALE"}


@pytest.mark.parametrize(("kind", "validator"), [("vat_number", iva), ("barcode", ean)])
def test_negatives_are_valid_numbers_of_their_own_kind(kind, validator):
    assert {validator.is_valid(text) for text, its_kind, _ in negatives("it") if its_kind == kind} == {True}


@pytest.mark.parametrize(
    ("scheme", "valid"), [(it.CODICE_FISCALE, "RCCMNL83S18D969H"), (it.IBAN, "IT60X0542811101000000123456")]
)
def test_a_scheme_passes_a_published_example_and_nothing_near_it(scheme, valid):
    assert scheme.passes(valid)
    wrong_digit = valid[:7] + str((int(valid[7]) + 1) % 10) + valid[8:]
    for value in ("", "A" * len(valid), "0" * len(valid), valid[:-1], valid + "0", wrong_digit):
        assert not scheme.passes(value), value


def test_the_article_elides_before_the_8th_and_the_11th():
    elided = 0
    for document in documents("it"):
        for span in document.spans:
            article = re.search(r"\b(il |del |l')$", document.text[: span.start])
            if article and span.entity == "DATE_OF_BIRTH":
                vowel = int(re.match(r"\d+", document.text[span.start :])[0]) in (8, 11)
                assert (article[1] == "l'") == vowel, document.text
                elided += vowel
    assert elided


def test_no_preposition_misses_its_contraction():
    pattern = re.compile(r"\b(di|a|da|in|su) (il |la |l')")
    assert [one.text for one in documents("it") if pattern.search(one.text)] == []
