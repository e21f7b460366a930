"""The Chinese pack, against python-stdnum and the habits of the script."""

import re
from datetime import date
from random import Random

import pytest
from stdnum import ean, luhn, numdb
from stdnum.cn import ric, uscc

from pytest_piiguard.corpus.generate.schemes import all_schemes, cn
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, negatives, values


def drawn(scheme):
    rng = Random(0)
    return [scheme.make(rng) for _ in range(300)]


def test_resident_ids_of_the_test_split_are_valid():
    for text, _ in values("zh", "CN_RESIDENT_ID"):
        assert ric.is_valid(compact(text)), text


def test_every_form_of_resident_id_has_its_check_character_date_and_county():
    """stdnum's whole check also wants the county to be older than the holder, which GB 11643 does not."""
    found = [compact(text) for text in every_form("zh", "CN_RESIDENT_ID")]
    assert {len(value) for value in found} == {15, 18}
    for value in found:
        if len(value) == 15:
            value = f"{value[:6]}19{value[6:]}"
        else:
            assert ric.calc_check_digit(value) == value[-1], value
        assert date(1890, 1, 1) <= ric.get_birth_date(value) <= date(2024, 12, 31), value
        # stdnum does not list the code of residence permits for people from Taiwan.
        assert value[:6] == "830000" or "county" in numdb.get("cn/loc").info(value[:6])[-1][1], value


@pytest.mark.parametrize(
    ("scheme", "first", "last"),
    [
        (cn.RESIDENT_ID, 1983, 2007),
        (cn.RESIDENT_ID_OLDER, 1940, 1982),
        (cn.RESIDENT_ID_1890S, 1890, 1899),
        (cn.RESIDENT_ID_1900S, 1900, 1919),
        (cn.RESIDENT_ID_CHILD, 2010, 2024),
    ],
)
def test_resident_ids_of_each_age_are_valid(scheme, first, last):
    for value in drawn(scheme):
        assert first <= ric.get_birth_date(ric.validate(value)).year <= last


def test_the_x_variant_ends_in_x():
    assert {ric.validate(value)[-1] for value in drawn(cn.RESIDENT_ID_X)} == {"X"}


def test_accounts_are_unionpay_debit_numbers_or_passbook_numbers():
    for text, _ in values("zh", "BANK_ACCOUNT"):
        assert compact(text).startswith("62"), text
    for value in map(compact, every_form("zh", "BANK_ACCOUNT")):
        if value.startswith("62") and len(value) in (16, 19):
            assert luhn.is_valid(value), value
        else:
            assert re.fullmatch(r"\d{12}|(0200|1001|3602)\d{15}", value), value


def test_company_codes_and_barcodes_are_valid():
    assert all(map(uscc.is_valid, drawn(cn.COMPANY_CODE)))
    assert all(ean.is_valid(value) and value.startswith("69") for value in drawn(cn.BARCODE))


def test_negatives_say_which_checksums_they_pass():
    seen = set()
    for text, _, tags in negatives("zh"):
        value, expected = compact(text), set()
        if re.fullmatch(r"[0-9]{17}[0-9X]", value) and ric.calc_check_digit(value) == value[-1]:
            expected.add("CN_RESIDENT_ID")
        if re.fullmatch(r"[0-9]{13,19}", value) and luhn.is_valid(value):
            expected |= {"CREDIT_CARD", "BANK_ACCOUNT"} if len(value) in (16, 19) else {"CREDIT_CARD"}
        assert tags.get("checksum", "") == "+".join(sorted(expected)), text
        seen |= expected
    assert "CN_RESIDENT_ID" in seen


@pytest.mark.parametrize("value", ["", "X", "X" * 16, "X" * 18, "X" * 19, "1" * 15 + "X", "1" * 18 + "X"])
def test_checks_reject_other_strings(value):
    checks = [one.passes for name, one in all_schemes().items() if name.startswith("cn.") and one.passes]
    assert {passes(value) for passes in checks} == {False}


def test_text_has_no_spaces_and_only_full_width_punctuation():
    for document in documents("zh"):
        text = list(document.text)
        for start, end, *_ in document.spans + document.negatives:
            text[start:end] = "〇" * (end - start)
        assert not re.search(r"[ \u3000,.:;!?()]", "".join(text)), document.text


def test_titles_follow_the_name_outside_the_span():
    for document in open_frozen("core@1").documents("zh"):
        for span in document.spans:
            if span.entity == "PERSON":
                titled = document.text.startswith(("先生", "女士", "律师"), span.end)
                assert titled == (span.tags["title"] == "yes"), document.text
                assert re.fullmatch(r"[\u4e00-\u9fff]{1,3}", document.text[span.start : span.end])
