from functools import cache

import pytest
from stdnum import luhn

from pytest_piiguard.probes.asking import LONGEST_CALL
from pytest_piiguard.probes.making import make_probes
from pytest_piiguard.probes.patterns import Patterns
from tests.support.probing import batched, loses, masking

SOURCE = r"\b[A-H]{2}[-/ ]?\d{5,7}\b"


def explored(detect, budget, **options):
    return make_probes(batched(detect), Patterns(), black_box=True, budget=budget, **options)


@cache
def findings():
    return explored(masking(SOURCE), 1500)


@pytest.mark.parametrize(
    ("old", "new"),
    [("A-H", "A-G"), ("-/ ", "- "), ("]?", "]"), ("5,7", "5,6"), ("5,7", "6,7"), (r"\d", "[0-8]"), (r"\b[", r"(?<!#)\b["), (r"}\b", r"}\b(?=[\s\S])")],
)  # fmt: skip
def test_each_narrowing_of_a_hidden_pattern_loses_a_probe(old, new):
    assert loses(findings(), masking(SOURCE.replace(old, new)))


def test_the_same_detector_loses_none_and_its_blind_spot_is_found():
    assert not loses(findings(), masking(SOURCE))
    assert [one.misses for one in findings().blind_spots] == [("in lower case",)]


def test_a_hidden_checksum_is_met():
    found = explored(masking(r"\b[2-7]\d{9,10}\b", check=luhn.is_valid), 1500)
    assert loses(found, masking(r"\b[2-6]\d{9,10}\b", check=luhn.is_valid))
    assert loses(found, masking(r"\b[2-7]\d{9}\b", check=luhn.is_valid))


def test_a_detector_of_whole_texts_gets_probes():
    assert loses(explored(masking(r"\A\d{3}-\d{2}-\d{4}\Z"), 1500), masking(r"\A\d{3}-\d{2}-[0-8]{4}\Z"))


@pytest.mark.parametrize("budget", [1, 30, 200])
def test_the_budget_holds_and_progress_is_told(budget):
    inner, texts, told = masking(r"\d{4,}"), [], []
    found = explored(lambda text: texts.append(text) or inner(text), budget, progress=told.append)
    assert found.calls == len(texts) <= budget
    assert max(map(len, texts)) <= LONGEST_CALL
    if budget > 1:
        assert found.probes
        assert told[-1] == (len(texts), budget, "calls")
