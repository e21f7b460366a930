"""What every shipped language pack must hold."""

import ipaddress
import re
import unicodedata
from collections import Counter

import phonenumbers
import pytest
from stdnum import luhn

from pytest_piiguard.corpus.generate.packs import shipped_languages, shipped_pack
from pytest_piiguard.text.folding import compact

from .support import documents, every_form, negatives, values

EVERYWHERE = [
    "PERSON", "EMAIL", "PHONE", "ADDRESS", "DATE_OF_BIRTH", "URL", "IP_ADDRESS", "SECRET", "BANK_ACCOUNT",
    "CREDIT_CARD",
]  # fmt: skip
COUNTRIES = {
    "pl": ("PL", "PESEL NIP REGON ID_CARD PASSPORT"),
    "en": ("US", "US_SSN PASSPORT"),
    "de": ("DE", "DE_STEUER_ID"),
    "fr": ("FR", "FR_NIR"),
    "es": ("ES", "ES_DNI"),
    "it": ("IT", "IT_CODICE_FISCALE"),
    "pt": ("PT", "PT_NIF"),
    "nl": ("NL", "NL_BSN"),
    "sv": ("SE", "SE_PERSONNUMMER"),
    "da": ("DK", "DK_CPR"),
    "uk": ("UA", "UA_RNTRC"),
    "hi": ("IN", "IN_AADHAAR"),
    "bn": ("BD", "BD_NID"),
    "zh": ("CN", "CN_RESIDENT_ID"),
    "fa": ("IR", "IR_NATIONAL_ID"),
}
VENDOR_PREFIX = re.compile(
    r"sk[-_]|[pr]k_|gh[pousr]_|github_pat|glpat|xox|AKIA|ASIA|AIza|eyJ|hf_|npm_|pypi-|SG\."
)

pytestmark = pytest.mark.parametrize("language", shipped_languages())


def entities(language):
    return EVERYWHERE + COUNTRIES[language][1].split()


def skeleton(document):
    """The text without its values, its negatives and any other digits."""
    text = list(document.text)
    for start, end, *_ in document.spans + document.negatives:
        text[start:end] = ["\0"] * (end - start)
    return re.sub(r"[\0\d]+", "#", "".join(text))


def test_each_entity_has_150_values_with_a_cue_and_bare(language):
    assert sorted(shipped_pack(language).entities) == sorted(entities(language))
    for entity in entities(language):
        found = values(language, entity)
        assert len(found) >= 150, entity
        assert len({text for text, _ in found}) >= 120, entity
        if entity != "PERSON":
            contexts = Counter(tags.get("context") for _, tags in found)
            assert set(contexts) == {"cue", "bare"}, entity
            assert min(contexts.values()) >= 25, (entity, contexts)


def test_there_are_500_hard_negatives_of_many_kinds(language):
    found = negatives(language)
    assert len(found) >= 500
    assert len({kind for _, kind, _ in found}) >= 7
    assert any("checksum" in tags for *_, tags in found)


def test_300_documents_differ_in_more_than_their_values(language):
    assert len({skeleton(document) for document in documents(language)}) >= 300
    assert len({document.text for document in documents(language)}) == len(documents(language))


def test_some_documents_have_no_pii(language):
    assert sum(not document.spans for document in documents(language)) >= 30


def test_every_domain_is_covered(language):
    domains = Counter(document.tags["domain"] for document in documents(language))
    assert set(domains) <= {"support", "finance", "medical", "legal", "hr", "chat"}
    assert min(domains[name] for name in ("support", "finance", "medical", "legal")) >= 30, domains
    assert domains["hr"] + domains["chat"] >= 30, domains


def test_text_is_clean(language):
    for document in documents(language):
        assert unicodedata.is_normalized("NFC", document.text), document
        assert not re.search(r"  |[{}~]| \n|\n | ,|(?<!\.)\.\.(?!\.)|^\s|\s$", document.text), document
        for start, end, *_ in document.spans + document.negatives:
            assert document.text[start:end] == document.text[start:end].strip(), document


def test_rare_forms_exist_for_the_stress_corpus(language):
    forms = shipped_pack(language).forms
    for entity, least in {"PERSON": 5, "PHONE": 4, "DATE_OF_BIRTH": 3, "ADDRESS": 2}.items():
        assert sum(form.table.stress for form in forms[entity]) >= least, entity
    assert all(form.table.tags for entity in entities(language) for form in forms[entity])


def test_phones_belong_to_the_country(language):
    region = COUNTRIES[language][0]
    for text in every_form(language, "PHONE"):
        assert phonenumbers.is_valid_number_for_region(phonenumbers.parse(text, region), region), text


def test_cards_pass_luhn(language):
    for text in every_form(language, "CREDIT_CARD"):
        assert luhn.is_valid(compact(text)), text


def test_ip_addresses_parse(language):
    for text in every_form(language, "IP_ADDRESS"):
        assert ipaddress.ip_address(text).version in (4, 6)


def test_emails_have_both_parts(language):
    for text in every_form(language, "EMAIL"):
        assert re.fullmatch(r"[^.@][^@]*(?<!\.)@[^@.]+(\.[^@.]+)+", text), text


def test_secrets_carry_no_vendor_prefix(language):
    assert [text for text, _ in values(language, "SECRET") if VENDOR_PREFIX.match(text)] == []
