"""The Polish pack: its size, its identifiers and its declensions."""

import re
from collections import Counter
from random import Random

import morfeusz2
import pytest
from stdnum import ean, iban, luhn
from stdnum.pl import nip, pesel, regon

from pytest_piiguard.corpus.generate.packs import shipped_pack
from pytest_piiguard.corpus.generate.patterns import Slot, parts_of
from pytest_piiguard.corpus.generate.schemes import pl
from pytest_piiguard.corpus.generate.writer import Writer
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, names_of_core_1, negatives, values
from .test_contract import skeleton

CASES = ("nom", "gen", "dat", "acc", "ins", "loc", "voc")
# ABA300000 is the worked example at ewalidator.pl/generator-numeru-dowodu-osobistego. ZZC108201 (gov.pl) and
# ZC3991788 (the 2018 passport) are specimens, as TravelDocumentValidatorTest.java for Commons Validator lists
# them. ZS0000177 is the specimen passport of 2006, as several open-source test suites quote it.
ID_CARD_SPECIMENS = ["ABA300000", "ZZC108201"]
PASSPORT_SPECIMENS = ["ZS0000177", "ZC3991788"]
CUE_WORDS = {
    "PESEL": "pesel",
    "NIP": r"\bnip|podatk",
    "REGON": "regon",
    "ID_CARD": r"\bdow[oó]d",
    "PASSPORT": "paszpor",
    "BANK_ACCOUNT": r"\bkon(to|ta|cie)\b|rachun|iban|nrb",
    "CREDIT_CARD": r"\bkar(t[aąęy]|cie)\b|visa|mastercard",
    "EMAIL": "mail|poczty elektronicznej",
    "PHONE": r"\btel|dzwo[nń]|komórk|sms",
    "ADDRESS": "adres|zamieszka",
    "DATE_OF_BIRTH": r"urodz|\bur\.",
    "URL": "link|stron|url|witryn|odnośnik",
    "IP_ADDRESS": r"\bip",
    "SECRET": "hasł|klucz|token",
}


def sums_to_zero(value, weights):
    return sum(int(one, 36) * weight for one, weight in zip(value, weights, strict=True)) % 10 == 0


def is_id_card(value):
    """The published rule, with the check digit weighted 9. The scheme computes that digit instead."""
    return bool(re.fullmatch(r"[A-Z]{3}\d{6}", value)) and sums_to_zero(value, (7, 3, 1, 9, 7, 3, 1, 7, 3))


def is_passport(value):
    return bool(re.fullmatch(r"[A-Z]{2}\d{7}", value)) and sums_to_zero(value, (7, 3, 9, 1, 7, 3, 1, 7, 3))


def is_account(value):
    return iban.is_valid("PL" + value.removeprefix("PL"))


def count(entity, tag):
    return Counter(tags.get(tag) for _, tags in values("pl", entity))


def count_names(tag):
    return Counter(tags.get(tag) for _, tags in names_of_core_1("pl"))


def declensions(entry):
    """Each word that an entry makes, in all cases: the same seed draws the same word in every case."""
    pack = shipped_pack("pl")

    def word(seed, case):
        writer = Writer(pack, Random(seed), case=case)
        writer.write(entry)
        return writer.text

    seeds = {word(seed, "nom"): seed for seed in range(400)}
    return [[word(seed, case) for case in CASES] for seed in seeds.values()]


def test_it_has_the_size_and_genres_of_the_study():
    assert len(documents("pl")) >= 1000
    assert sum(len(document.text) for document in documents("pl")) <= 350_000
    assert len({skeleton(document) for document in documents("pl")}) >= 500
    genres = Counter((one.tags["genre"], one.tags["domain"] == "hr") for one in documents("pl"))
    assert all(genres[genre, False] >= 40 for genre in ("email", "ticket", "crm", "invoice", "chat")), genres
    assert genres["note", True] >= 40, genres


@pytest.mark.parametrize("entity", CUE_WORDS)
def test_each_entity_has_150_values_and_the_context_tag_is_true(entity):
    assert len(values("pl", entity)) >= 150
    for document in documents("pl"):
        words = list(document.text)
        for start, end, *_ in document.spans:
            words[start:end] = " " * (end - start)
        named = bool(re.search(CUE_WORDS[entity], "".join(words), re.IGNORECASE))
        for span in document.spans:
            if span.entity == entity:
                assert named == (span.tags["context"] == "cue"), document.text


@pytest.mark.parametrize(
    ("entity", "shape"),
    [
        ("NIP", r"\d{10}"),
        ("NIP", r"\d{3}-\d{3}-\d\d-\d\d"),
        ("NIP", r"\d{3} \d\d \d\d \d{3}"),
        ("REGON", r"\d{9}"),
        ("REGON", r"\d{14}"),
        ("REGON", r"\d\d \d\d \d\d \d{3}"),
        ("BANK_ACCOUNT", r"\d{26}"),
        ("BANK_ACCOUNT", r"\d\d( \d{4}){6}"),
        ("BANK_ACCOUNT", r"PL\d{26}"),
        ("BANK_ACCOUNT", r"PL\d\d( \d{4}){6}"),
    ],
)
def test_the_spellings_that_people_use_are_there(entity, shape):
    assert sum(bool(re.fullmatch(shape, text)) for text, _ in values("pl", entity)) >= 15


@pytest.mark.parametrize(
    ("entity", "is_valid"),
    [
        ("PESEL", pesel.is_valid),
        ("NIP", nip.is_valid),
        ("REGON", regon.is_valid),
        ("ID_CARD", is_id_card),
        ("PASSPORT", is_passport),
        ("BANK_ACCOUNT", is_account),
    ],
)
def test_every_identifier_is_valid(entity, is_valid):
    assert [text for text in every_form("pl", entity) if not is_valid(compact(text))] == []


def test_accounts_have_a_valid_settlement_number():
    for text in every_form("pl", "BANK_ACCOUNT"):
        assert sums_to_zero(compact(text)[-24:-16], (3, 9, 7, 1, 3, 9, 7, 1)), text


def test_pesels_cover_every_century_and_the_leap_day():
    born = [pesel.get_birth_date(text) for text in every_form("pl", "PESEL")]
    assert {day.year // 100 for day in born} == {18, 19, 20, 21, 22}
    assert (2, 29) in {(day.month, day.day) for day in born}


@pytest.mark.parametrize(
    ("scheme", "is_valid", "specimen"),
    [(pl.ID_CARD, is_id_card, one) for one in ID_CARD_SPECIMENS]
    + [(pl.PASSPORT, is_passport, one) for one in PASSPORT_SPECIMENS],
)
def test_a_specimen_passes_and_fails_with_any_digit_changed(scheme, is_valid, specimen):
    for place in re.finditer(r"\d", specimen):
        for digit in "0123456789":
            changed = specimen[: place.start()] + digit + specimen[place.end() :]
            assert scheme.passes(changed) == is_valid(changed) == (changed == specimen), changed


@pytest.mark.parametrize("scheme", [pl.PESEL, pl.NIP, pl.REGON, pl.ID_CARD, pl.PASSPORT, pl.IBAN])
def test_a_scheme_rejects_other_strings(scheme):
    others = ["", "0", "PL", *("A" * length for length in (9, 10, 11, 14, 26, 28))]
    assert [value for value in others if scheme.passes(value)] == []


def test_there_are_1080_negatives_of_nine_kinds():
    kinds = Counter(kind for _, kind, _ in negatives("pl"))
    assert set(kinds) == {
        "order_number", "customer_number", "krs", "ean13", "parcel_number", "invoice_number", "date",
        "amount", "postcode",
    }  # fmt: skip
    assert kinds.total() >= 1080
    assert min(kinds.values()) >= 60, kinds


def test_negatives_have_the_shape_of_their_kind():
    shapes = {
        "order_number": r"\d{11}",
        "customer_number": r"\d{10}",
        "krs": r"000\d{7}",
        "ean13": r"590\d{10}",
    }
    for text, kind, _ in negatives("pl"):
        assert re.fullmatch(shapes.get(kind, ".+"), text), kind
        assert kind != "ean13" or ean.is_valid(text), text


def test_a_negative_is_tagged_with_exactly_the_checksums_it_passes():
    checks = {
        "BANK_ACCOUNT": is_account,
        "CREDIT_CARD": lambda value: re.fullmatch(r"\d{13,19}", value) and luhn.is_valid(value),
        "ID_CARD": is_id_card,
        "NIP": nip.is_valid,
        "PASSPORT": is_passport,
        "PESEL": lambda value: re.fullmatch(r"\d{11}", value) and pesel.calc_check_digit(value) == value[-1],
        "REGON": regon.is_valid,
    }
    for text, _, tags in negatives("pl"):
        assert tags.get("checksum", "") == "+".join(name for name in checks if checks[name](compact(text))), (
            text
        )
    passed = {(kind, tags.get("checksum")) for _, kind, tags in negatives("pl")}
    assert {("order_number", "PESEL"), ("customer_number", "NIP"), ("krs", "NIP")} <= passed


def test_there_are_500_names_and_50_in_each_case():
    assert shipped_pack("pl").cases == CASES
    cases = count_names("case")
    assert set(cases) == set(CASES)
    assert cases.total() >= 500
    assert min(cases.values()) >= 50, cases


def test_every_slot_for_a_name_gives_its_case():
    pack = shipped_pack("pl")
    entries = [
        *(entry for topic in pack.topics.values() for entry in topic.sentences),
        *(entry for entries in pack.lists.values() for entry in entries),
        *(frame.entry for frame in pack.frames.values()),
    ]
    for entry in entries:
        for part in parts_of(entry.pattern):
            if isinstance(part, Slot) and part.name == "PERSON":
                assert set(part.words) & set(CASES), entry.place


def test_names_are_of_every_kind():
    wanted = {
        "gender": ["f", "m"],
        "title": ["yes", "no"],
        "form": ["full", "first", "last", "diminutive"],
        "surname": ["common", "rare", "double", "word"],
    }
    for tag, kinds in wanted.items():
        assert all(count_names(tag)[kind] >= 40 for kind in kinds), count_names(tag)


def test_a_quarter_of_the_names_lost_their_diacritics():
    names = names_of_core_1("pl")
    folded = [text for text, tags in names if tags["diacritics"] == "folded"]
    assert len(folded) / len(names) == pytest.approx(0.25, abs=0.025)
    assert all(text.isascii() for text in folded)


def test_no_name_after_z_would_need_ze():
    for document in documents("pl"):
        assert not re.search(r"\b[Zz] (?:Sz|[SŚZŹŻ](?!z))[^aąeęioóuy]", document.text), document.text


@pytest.mark.parametrize("name", [name for name in shipped_pack("pl").lists if name[:2] in ("m_", "f_")])
def test_every_declension_is_in_the_morfeusz_dictionary(name):
    morfeusz = morfeusz2.Morfeusz(expand_tags=True)
    gender = "m1" if name.startswith("m_") else "f"
    kind = "imię" if name.endswith(("_first", "_short")) else "nazwisko"
    for entry in shipped_pack("pl").lists[name]:
        for forms in declensions(entry):
            known = {(form, tag) for form, _, tag, kinds, _ in morfeusz.generate(forms[0]) if kind in kinds}
            for form, case in zip(forms, CASES, strict=True):
                assert (form, f"subst:sg:{'inst' if case == 'ins' else case}:{gender}") in known, forms
