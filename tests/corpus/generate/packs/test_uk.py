"""The Ukrainian pack: its identifiers, its script and its declensions."""

import re
from collections import Counter
from functools import cache
from random import Random

import pymorphy3
import pytest
from stdnum import ean, iban, luhn
from stdnum.ua import edrpou, rntrc

from pytest_piiguard.corpus.generate.packs import shipped_pack
from pytest_piiguard.corpus.generate.schemes import ua
from pytest_piiguard.corpus.generate.writer import Writer
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, names_of_core_1, negatives

# Each case, and pymorphy3's name for it.
CASES = {
    "nom": "nomn",
    "gen": "gent",
    "dat": "datv",
    "acc": "accs",
    "ins": "ablt",
    "loc": "loct",
    "voc": "voct",
}
# Accounts that are published for donations, at Oschadbank and PrivatBank.
PUBLISHED_ACCOUNTS = [
    "UA223226690000026007300905964",
    "UA383052990000026005015017860",
]
CUE_WORDS = {
    "UA_RNTRC": "рнокпп|іпн|ідентифікаційн|податк",
    "BANK_ACCOUNT": r"\bрахун|iban|р/р",
    "CREDIT_CARD": r"(?<!облікової )картк|visa|mastercard",
    "EMAIL": "пошт|mail|імейл|скриньк",
    "PHONE": r"\bтел|дзвон|sms|мобільн|вайбер",
    "ADDRESS": r"(?<!ip-)адрес|місце (реєстрації|проживання)",
    "DATE_OF_BIRTH": r"народ|р\. н\.",
    "URL": "посилання|сторін|сайт|url|лінк",
    "IP_ADDRESS": r"\bip|айпі",
    "SECRET": r"парол|\bключ|токен",
}


@cache
def analyzer():
    return pymorphy3.MorphAnalyzer(lang="uk")


def declensions(entry):
    """Each word that an entry makes, in all cases: the same seed draws the same word in every case."""

    def word(seed, case):
        writer = Writer(shipped_pack("uk"), Random(seed), case=case)
        writer.write(entry)
        return writer.text.lower().replace("’", "'")

    seeds = {word(seed, "nom"): seed for seed in range(150)}
    return [[word(seed, case) for case in CASES] for seed in seeds.values()]


def has_its_key(number):
    account = number[10:].lstrip("0")
    return ua.with_account_key(number[4:10], account) == account


def test_taxpayer_numbers_are_valid_and_some_start_with_zero():
    numbers = every_form("uk", "UA_RNTRC")
    assert [text for text in numbers if not rntrc.is_valid(text)] == []
    assert any(text.startswith("0") for text in numbers)


def test_accounts_are_valid_ibans_with_their_inner_key():
    for text in every_form("uk", "BANK_ACCOUNT"):
        assert text.startswith("UA")
        assert iban.is_valid(text), text
        assert has_its_key(compact(text)), text


@pytest.mark.parametrize("number", PUBLISHED_ACCOUNTS)
def test_the_account_key_matches_a_published_account(number):
    assert ua.IBAN.passes(number)
    assert has_its_key(number)
    assert not has_its_key(number[:-1] + str((int(number[-1]) + 1) % 10))


@pytest.mark.parametrize("scheme", [ua.RNTRC, ua.IBAN])
def test_a_scheme_rejects_other_strings(scheme):
    assert [value for value in ("", "0", "UA", "A" * 10, "A" * 29, "0" * 29) if scheme.passes(value)] == []


def test_company_codes_and_barcodes_are_valid():
    rng = Random(0)
    assert all(edrpou.is_valid(ua.EDRPOU.make(rng)) for _ in range(1000))
    barcodes = [text for text, kind, _ in negatives("uk") if kind == "ean13"]
    assert barcodes
    assert all(ean.is_valid(text) and text.startswith("482") for text in barcodes)


def test_a_negative_is_tagged_with_exactly_the_checksums_it_passes():
    checks = {
        "CREDIT_CARD": lambda value: re.fullmatch(r"\d{13,19}", value) and luhn.is_valid(value),
        "UA_RNTRC": rntrc.is_valid,
    }
    for text, _, tags in negatives("uk"):
        assert tags.get("checksum", "") == "+".join(name for name in checks if checks[name](compact(text))), (
            text
        )
    assert set(checks) <= {tags.get("checksum") for *_, tags in negatives("uk")}


@pytest.mark.parametrize("entity", CUE_WORDS)
def test_the_context_tag_is_true(entity):
    for document in documents("uk"):
        words = list(document.text)
        for start, end, *_ in document.spans:
            words[start:end] = " " * (end - start)
        named = bool(re.search(CUE_WORDS[entity], "".join(words), re.IGNORECASE))
        for span in document.spans:
            if span.entity == entity:
                assert named == (span.tags["context"] == "cue"), document.text


def test_the_text_has_no_russian_letter_and_no_word_in_two_scripts():
    for document in documents("uk"):
        assert not re.search("[ыэъё]|[a-z][а-яіїєґ]|[а-яіїєґ][a-z]", document.text.lower()), document.text


def test_names_come_in_seven_cases_and_with_patronymics():
    tags = [tags for _, tags in names_of_core_1("uk")]
    cases = Counter(one.get("case") for one in tags)
    assert set(cases) == set(CASES)
    assert min(cases.values()) >= 20, cases
    assert sum(one["form"] in ("official", "patronymic", "three_names") for one in tags) >= 100


@pytest.mark.parametrize("kind", ["first", "short", "patronymic", "noun", "adjective"])
@pytest.mark.parametrize(("prefix", "gender"), [("m", "masc"), ("f", "femn")])
def test_every_declension_is_in_the_pymorphy_dictionary(prefix, gender, kind):
    for entry in shipped_pack("uk").lists[f"{prefix}_{kind}"]:
        for forms in declensions(entry):
            lexemes = [one for parse in analyzer().parse(forms[0]) if parse.is_known for one in parse.lexeme]
            for form, case in zip(forms, CASES.values(), strict=True):
                # The dictionary gives surnames in -а a vocative only as feminine; a man's is the same.
                wanted = {case} if (kind, case, forms[0][-1]) == ("noun", "voct", "а") else {case, gender}
                assert any(one.word == form and wanted in one.tag for one in lexemes), (form, case)
