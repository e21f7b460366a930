"""The British and the Brazilian pack."""

import json
import re
from random import Random

import phonenumbers
import pytest
from stdnum import iban
from stdnum.br import cnpj, cpf
from stdnum.gb import nhs

from pytest_piiguard import PiiCanary, PiiFaker, cli, pii_corpus
from pytest_piiguard.corpus.generate.packs import load_pack, regional_languages, shipped_pack
from pytest_piiguard.corpus.generate.writer import Writer
from pytest_piiguard.corpus.store import open_frozen

from .support import every_form, values


@pytest.mark.parametrize("language", regional_languages())
def test_phones_belong_to_the_region(language):
    region = shipped_pack(language).region
    for text in every_form(language, "PHONE"):
        assert phonenumbers.is_valid_number_for_region(phonenumbers.parse(text, region), region), text


@pytest.mark.parametrize(
    ("language", "entity", "module"),
    [("en-GB", "UK_NHS", nhs), ("pt-BR", "BR_CPF", cpf), ("pt-BR", "BR_CNPJ", cnpj)],
)
def test_identifiers_are_valid(language, entity, module):
    for text in every_form(language, entity):
        assert module.is_valid(re.sub(r"\D", "", text)), text


@pytest.mark.parametrize("language", regional_languages())
def test_ibans_are_valid(language):
    found = [text for text, tags in values(language, "BANK_ACCOUNT") if tags["format"] == "iban"]
    assert len(found) >= 25
    assert all(iban.is_valid(text) and text[:2] == language[-2:] for text in found)


def test_national_insurance_numbers_follow_the_rules_for_prefixes():
    for text in every_form("en-GB", "UK_NINO"):
        pattern = r"(?!BG|GB|KN|NK|NT|TN|ZZ)[^DFIQUV][^DFIOQUV]\d{6}[A-D]?"
        assert re.fullmatch(pattern, text.replace(" ", "")), text


@pytest.mark.parametrize(
    ("language", "postcode"), [("en-GB", r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}"), ("pt-BR", r"\d{5}-\d{3}")]
)
def test_addresses_end_in_a_postcode(language, postcode):
    assert all(re.search(rf"\b{postcode}$", text) for text in every_form(language, "ADDRESS"))


@pytest.mark.parametrize(("language", "region"), [("en-GB", "GB"), ("pt_BR", "BR")])
def test_the_fixtures_give_a_region_s_values(language, region):
    for make in (PiiFaker(1), PiiCanary(1)):
        phone = str(make("PHONE", language))
        assert phonenumbers.is_valid_number_for_region(phonenumbers.parse(phone, region), region)
        assert re.search(r"\d[A-Z]{2}$|\d{5}-\d{3}$", str(make("ADDRESS", language)))
    assert PiiFaker(1)("PERSON", language) == PiiFaker(1)("PERSON", language[:2])


def test_a_region_can_be_asked_for_alone():
    def languages(asked, corpus):
        return {case.language for case in pii_corpus(asked, "PHONE", corpus=corpus)}

    assert languages("en_gb", "core@2") == {"en-GB"}
    assert languages("en", "core@2") == {"en", "en-GB"}
    assert languages("en-GB", "core") == languages("en-AU", "core@1") == {"en"}


@pytest.mark.parametrize(
    ("command", "languages"),
    [
        ("generate core@2 --size 2 --lang en", {"en", "en-GB"}),
        ("generate --size 2 --lang pt_br,EN-au", {"pt-BR", "en"}),
        ("generate --size 2 --lang pt", {"pt", "pt-BR"}),
        ("export core@2 --lang pt-BR", {"pt-BR"}),
        ("export core@1 --lang pt-BR", {"pt"}),
    ],
)
def test_the_commands_know_the_regions(capsysbinary, command, languages):
    assert cli.main(command.split()) == 0
    assert {json.loads(line)["language"] for line in capsysbinary.readouterr().out.splitlines()} == languages


def test_a_pack_that_extends_a_region_has_its_values_and_the_plain_language(tmp_path):
    (tmp_path / "pack.toml").write_text('extends = "pt-BR"\ntopics.a = { documents = 1, sentences = ["Oi"] }')
    pack = load_pack(tmp_path)
    assert (pack.language, pack.region) == ("pt", "BR")
    assert cpf.is_valid(Writer(pack, Random(0)).value(pack.forms["BR_CPF"][0]).text)


@pytest.mark.parametrize("name", ["core@2", "stress@2"])
def test_the_regions_have_items_of_their_own(name):
    entities = open_frozen(name).entities
    assert {"UK_NINO", "UK_NHS", "PHONE", "ADDRESS"} <= set(entities["en-GB"])
    assert {"BR_CPF", "BR_CNPJ", "PHONE", "ADDRESS"} <= set(entities["pt-BR"])
