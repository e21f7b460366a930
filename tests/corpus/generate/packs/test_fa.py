"""The Persian pack, against persian-tools, persiantools and the habits of the script."""

import re
from random import Random

import pytest
from persian_tools import legal_id, national_id
from persian_tools.bank import card_number, sheba
from persiantools.jdatetime import JalaliDate
from stdnum import ean, luhn

from pytest_piiguard.corpus.generate.schemes import ir
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, negatives, values

ZWNJ = "\u200c"


def test_national_ids_are_valid_and_name_a_registry_office():
    found = [compact(text) for text in every_form("fa", "IR_NATIONAL_ID")]
    assert {len(value) for value in found} == {8, 10}
    for value in found:
        assert national_id.validate(value), value
        assert national_id.find_place(value.zfill(10)), value


def test_shebas_are_valid_and_name_a_bank():
    for text, _ in values("fa", "BANK_ACCOUNT"):
        assert sheba.validate(compact(text)), text
    for text in every_form("fa", "BANK_ACCOUNT"):
        value = compact(text).removeprefix("IR")
        if len(value) == 24:
            assert sheba.bank_data(f"IR{value}"), text
        else:  # a bank's own account number, which has no public check
            assert re.fullmatch(r"0\d{12}|\d{3}-8[01]0-\d{7}-1|\d{3}\.8000\.\d{8}\.1", text), text


def test_cards_are_issued_by_shetab_banks():
    for text, _ in values("fa", "CREDIT_CARD"):
        assert card_number.bank_data(compact(text)), text


def test_company_ids_and_barcodes_are_valid():
    rng = Random(0)
    for _ in range(300):
        assert legal_id.validate(ir.COMPANY_ID.make(rng))
        assert ean.validate(ir.BARCODE.make(rng)).startswith("626")


def test_numeric_birth_dates_exist_in_the_solar_hijri_calendar():
    matches = [re.fullmatch(r"(\d{4})/(\d+)/(\d+)", text) for text in every_form("fa", "DATE_OF_BIRTH")]
    dates = [JalaliDate(*map(int, match.groups())) for match in matches if match]
    assert {(12, 30), (2, 31)} <= {(one.month, one.day) for one in dates}
    assert {one.to_gregorian().year // 100 for one in dates} == {18, 19, 20}


def test_negatives_say_which_checksums_they_pass():
    seen = set()
    for text, _, tags in negatives("fa"):
        value, expected = compact(text), ""
        if re.fullmatch(r"[0-9]{10}", value) and national_id.validate(value):
            expected = "IR_NATIONAL_ID"
        if re.fullmatch(r"[0-9]{13,19}", value) and luhn.is_valid(value):
            expected = "CREDIT_CARD"
        assert tags.get("checksum", "") == expected, text
        seen.add(expected)
    assert "IR_NATIONAL_ID" in seen


@pytest.mark.parametrize("value", ["", "X", "X" * 10, "X" * 16, "X" * 26, "IR" + "0" * 24, "1" * 26])
@pytest.mark.parametrize("scheme", [ir.NATIONAL_ID, ir.SHEBA, ir.SHETAB])
def test_checks_reject_other_strings(scheme, value):
    assert not scheme.passes(value)


def test_letters_and_digits_are_persian_not_arabic():
    for document in documents("fa"):
        assert not re.search("[\u064a\u0649\u0643\u0660-\u0669]", document.text), document.text


def test_zwnj_stands_only_where_letters_would_join():
    texts = [document.text for document in documents("fa")]
    assert sum(ZWNJ in text for text in texts) > len(texts) / 2
    for text in texts + every_form("fa", "PERSON"):
        assert not re.search(rf"[\Wاآدذرزژو]{ZWNJ}|{ZWNJ}(?!\w)|(?<!\S)ن?می ", text), text


@pytest.mark.parametrize("entity", ["PHONE", "ADDRESS", "DATE_OF_BIRTH", "IR_NATIONAL_ID", "CREDIT_CARD"])
def test_both_digit_scripts_are_common_and_never_mixed(entity):
    scripts = [{one.isascii() for one in text if one.isdigit()} for text, _ in values("fa", entity)]
    assert all(len(one) == 1 for one in scripts)
    assert 0.2 < scripts.count({False}) / len(scripts) < 0.85


def test_direction_marks_stay_outside_the_values():
    assert any("\u200e" in document.text for document in documents("fa"))
    for document in documents("fa"):
        assert not any("\u200e" in document.text[span.start : span.end] for span in document.spans)
