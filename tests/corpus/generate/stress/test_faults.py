"""The gate catches injected faults, and stays green without one. The whole benchmark is in benchmarks/."""

import json
import re
from functools import cache

import pytest

from benchmarks import fault_injection as injection
from benchmarks.faults import FAULTS
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.entities import IDENTIFIER, group_of

from ....support.project import DATA, needs_data
from .support import core, every_language, stressed, values

# For each fault reported from the field, by its number, an injected one of the same kind.
FIELD = {
    1: "identifiers in lower case",
    2: "national ids with spaces",
    4: "names with a middle initial",
    5: "an account takes in a next word of 4 letters",
    7: "no word boundary beside CJK",
    9: "first occurrence only",
    10: "a wrong checksum, one id in ten",
    11: "phones without a country code",
    13: "a placeholder domain silences all",
    15: "file names and attributes as URLs",
    16: "short codes as names",
    17: "decimals as names",
    18: "cloud products as names",
    19: "form numbers as phones",
    21: "into the masked text",
    22: "placeholders eat the following text",
    24: "UTF-8 bytes",
    26: "found by searching for the text",
    27: "only a name's first sub-word",
    28: "384 words",
    31: "national ids became opt-in",
    32: "the model's scores collapse",
    33: "a recognizer is left out",
    34: "an error counts as nothing found",
}
BY_NAME = {name: fault for faults in FAULTS.values() for name, fault in faults.items()}
ONE_LANGUAGE = {
    "Danish is lost": "da",
    "German cards are lost": "de",
    "Polish names in the instrumental": "pl",
}


@cache
def recorded(language):
    corpora = {("stress", language): stressed(language)}
    sound = injection.oracle(corpora)
    return corpora, sound, injection.recorded(injection.run(sound, corpora))


def red_items(language, name):
    corpora, sound, old = recorded(language)
    return injection.red_items(old, injection.run(injection.with_fault(sound, BY_NAME[name]), corpora))


@needs_data
def test_every_field_fault_has_an_injected_one_of_its_kind():
    rows = map(json.loads, (DATA / "field-faults.jsonl").read_text(encoding="utf-8").splitlines())
    for row in rows:
        assert FIELD[int(row["id"].removeprefix("fault-"))] in FAULTS[row["kind"]], row["id"]


@every_language
def test_stress_alone_catches_every_kind_of_field_fault(language):
    names = set(FIELD.values())
    numbers = [value for _, value, _, span in values(core(language)) if group_of(span.entity) == IDENTIFIER]
    if not any(map(str.isupper, "".join(numbers))):  # its identifiers have no letters
        names.remove("identifiers in lower case")
    assert sorted(name for name in names if not red_items(language, name)) == []


@every_language
def test_the_sound_detector_is_sound(language):
    assert [key for key, record in recorded(language)[2].items() if record.faults] == []


@pytest.mark.parametrize("name", sorted(BY_NAME.keys() - FIELD.values()))
def test_the_other_injected_faults_are_caught(name):
    assert red_items(ONE_LANGUAGE.get(name, "es"), name)


def test_the_second_version_catches_every_fault_that_the_first_does():
    def caught_by(version):
        corpora = {("stress", "es"): open_frozen(version).documents("es")}
        sound = injection.oracle(corpora)
        old = injection.recorded(injection.run(sound, corpora))
        runs = {
            name: injection.run(injection.with_fault(sound, one), corpora) for name, one in BY_NAME.items()
        }
        return {name for name, new in runs.items() if injection.red_items(old, new)}

    first = caught_by("stress@1")
    assert len(first) >= 75
    assert first <= caught_by("stress@2")


def test_overall_f1_misses_a_narrow_fault_and_sees_a_wide_one():
    corpora = {("core", "es"): core("es"), ("stress", "es"): stressed("es")}
    sound = injection.oracle(corpora)
    old = injection.recorded(injection.run(sound, corpora))

    def caught(name):
        return injection.caught(old, injection.run(injection.with_fault(sound, BY_NAME[name]), corpora))

    assert caught("cards with dots") == (False, True, False, False)
    assert caught("a recognizer is left out") == (True, True, True, True)


def test_twenty_runs_of_an_unchanged_detector_are_green():
    assert injection.red_runs_of_unchanged({("stress", "sv"): stressed("sv")}, 20) == 0


@pytest.mark.parametrize("unit", injection.NOISE_UNITS)
def test_traded_errors_seldom_fail_under_significant_and_always_under_any(unit):
    corpora = {("stress", "sv"): stressed("sv")}
    assert injection.red_runs_of_noise(corpora, 60, unit) <= 3
    old, new, worse = (
        injection.run(injection.noisy(corpora, seed, unit, rate), corpora)
        for seed, rate in enumerate([0.05, 0.05, 0.3])
    )
    old = injection.recorded(old)
    assert injection.red_items(old, new)
    assert injection.red_items(old, worse, significant=True)


def test_the_crossing_shows_presidios_iban_fault():
    """Since 2.2.361, Presidio loses a Spanish IBAN that it finds alone when certain words follow it."""
    from presidio_analyzer.predefined_recognizers import IbanRecognizer

    recognizer = IbanRecognizer(regex_flags=re.DOTALL | re.MULTILINE | re.IGNORECASE)  # as its registry does

    def finds(text):
        return any(result.start == 0 for result in recognizer.analyze(text, ["IBAN_CODE"]))

    lost = [
        span.tags
        for _, value, after, span in values(stressed("es"))
        if span.entity == "BANK_ACCOUNT" and finds(value) and not finds(value + after[:15])
    ]
    by_word = [tags for tags in lost if tags["after"] == "word"]
    assert len(by_word) >= 10
    assert ("grouped", "4") in {(tags["spelling"], tags["after_length"]) for tags in by_word}
