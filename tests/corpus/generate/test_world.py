"""The corpus `world`, against python-stdnum and published specimens."""

import gzip
import re
import runpy
from collections import Counter, defaultdict
from functools import cache
from importlib import import_module

import pytest
from stdnum.exceptions import InvalidChecksum

from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.world import FOLDER, world_entities, world_languages, world_pack
from pytest_piiguard.corpus.store import CORPORA, manifest_of, open_frozen
from pytest_piiguard.text.folding import compact

ENTITIES = world_entities()

# For checks that python-stdnum does not have: numbers that are widely printed as examples.
SPECIMENS = {
    "AU_MEDICARE": "2123456701",
    "DE_DRIVER_LICENSE": "B072RRE2I55",
    "DE_HEALTH_INSURANCE": "A123456780",
    "DE_ID_CARD": "T220001293",
    "DE_PASSPORT": "C01X00T478",
    "DE_SOCIAL_SECURITY": "65170839J003",
    "DOGECOIN_ADDRESS": "DH5yaieqoZN36fDVciNyRueRGvGLR3mr7L",
    "HK_ID_CARD": "A1234563",
    "KR_BRN": "1248100998",
    "LU_NATIONAL_ID": "1893120105732",
    "MX_CLABE": "032180000118359719",
    "NZ_NHI": "ZZZ0016",
    "RU_SNILS": "11223344595",
    "SG_NRIC": "S1234567D",
    "TRON_ADDRESS": "TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t",
    "TW_NATIONAL_ID": "A123456789",
    "US_DEA": "AB1234563",
    "US_NPI": "1234567893",
    "UY_CEDULA": "12345672",
    "VIN": "1M8GDM9AXKP042788",
}


@cache
def marks():
    """The test split's values and hard negatives, each as (text, tags), by entity and language."""
    corpus = open_frozen("world@1")
    values, negatives = defaultdict(list), defaultdict(list)
    for language in corpus.entities:
        for one in corpus.documents(language):
            for start, end, entity, tags in one.spans:
                values[entity, language].append((one.text[start:end], tags))
            for start, end, _, tags in one.negatives:
                negatives[tags["of"], language].append((one.text[start:end], tags))
    return values, negatives


def cells():
    return [(name, language) for name, one in ENTITIES.items() for language in {"en", one.language}]


def stdnum_module(entity):
    format = ENTITIES[entity].format
    try:
        return import_module(f"stdnum.{format.check or format.shape or 'none'}")
    except ImportError:
        return None


def test_each_entity_is_in_english_and_in_its_countrys_language():
    values, negatives = marks()
    assert len(ENTITIES) >= 150
    assert set(values) == set(cells())
    assert min(map(len, values.values())) >= 15
    assert set(negatives) == {cell for cell in cells() if ENTITIES[cell[0]].format.has_check_digit}
    assert all(one.format.native for one in ENTITIES.values() if one.language != "en")


def test_a_cued_value_has_its_cue():
    corpus = open_frozen("world@1")
    contexts = Counter()
    for language in corpus.entities:
        for one in corpus.documents(language):
            for span in one.spans:
                format = ENTITIES[span.entity].format
                around = one.text[: span.start] + one.text[span.end :]
                contexts[
                    span.tags["context"], (format.english if language == "en" else format.native) in around
                ] += 1
    assert set(contexts) == {("cue", True), ("bare", False)}


def test_stdnum_accepts_the_values_as_written_and_blames_the_check_digit_of_the_negatives():
    values, negatives = marks()
    for cell in cells():
        if module := stdnum_module(cell[0]):
            for text, _ in values[cell]:
                bare = (
                    compact(text)
                    if module.__name__.count(".") == 1 and cell[0] != "BITCOIN_ADDRESS"
                    else text
                )
                assert module.is_valid(bare) or module.is_valid(compact(text)), (cell, text)
            for text, _ in negatives.get(cell, ()):
                with pytest.raises(InvalidChecksum):
                    module.validate(text if cell[0] in ("BITCOIN_ADDRESS", "FI_HETU") else compact(text))


@pytest.mark.parametrize(("entity", "number"), SPECIMENS.items())
def test_our_own_checks_accept_a_specimen_and_refuse_it_spoilt(entity, number):
    format = ENTITIES[entity].format
    spoilt = list(number)
    spoilt[format.check_at] = "2" if number[format.check_at] == "1" else "1"
    assert format.accepts(number)
    assert not format.accepts("".join(spoilt))


@pytest.mark.parametrize("language", world_languages())
def test_it_is_what_the_entries_generate(language):
    documents = generate(world_pack(language), manifest_of("world@1")["seed"])
    for split in ("test", "dev"):
        assert open_frozen("world@1", split).documents(language) == [
            one for one in documents if one.tags["split"] == split
        ]


def test_no_key_is_live_or_stands_in_a_file():
    values, _ = marks()
    files = [gzip.decompress(path.read_bytes()) for path in (CORPORA / "world@1").glob("en.*.gz")]
    stored = b"".join([*files, (FOLDER / "entities.toml").read_bytes()]).decode()
    keys = [text for cell in values for text, tags in values[cell] if tags["category"] == "key"]
    basic = {text for text, _ in values["BASIC_AUTH", "en"]}  # the word is inside the Base64
    assert len(keys) > 400
    assert all("EXAMPLE" in key or key in basic for key in keys)
    assert not re.search(r"(AKIA|AIza|gh[pos]_|glpat-|xoxb-|k_test_|sk-|hf_|npm_|eyJ)[\w-]{12}", stored)
    assert not any(key[:16] in stored for key in keys if not key.startswith(("sv=", "postgres", "Server")))


def test_the_reference_lists_every_entity():
    page = (CORPORA.parent / "docs" / "reference" / "world.md").read_text(encoding="utf-8")
    listed = re.findall(r"`([A-Z_]+)`(\\\*)?", page[page.index("## Entities") : page.index("## Tags")])
    assert {name: bool(star) for name, star in listed} == {
        name: one.format.has_check_digit for name, one in ENTITIES.items()
    }


def test_the_page_of_the_vendors_types_is_up_to_date():
    script = runpy.run_path(str(CORPORA.parent / "scripts" / "vendor_types.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/vendor_types.py"
