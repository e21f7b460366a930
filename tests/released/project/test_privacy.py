import logging

import pytest

import privacy
from pytest_piiguard import (
    Case,
    Evaluation,
    PiiCanary,
    PiiDetector,
    PiiFaker,
    PiiguardError,
    Pseudonymiser,
    evaluate,
    pii_corpus,
    pii_negatives,
)


@pytest.mark.parametrize("case", pii_corpus("pl", "PESEL", context="cue")[:2])
def test_a_case(case):
    assert isinstance(case, Case)
    assert (case.language, case.entity, case.tags["context"]) == ("pl", "PESEL", "cue")
    assert case.text[case.start : case.end] == case.value
    assert case.id


def test_the_corpus_fixtures(pii_corpus, pii_negatives, pii_detector):
    assert len(pii_corpus("pl", "EMAIL")) == 196
    assert [case.value for case in pii_corpus("pl", "PESEL", corpus="tickets")] == ["85031412347", "440514 01359"]
    assert pii_detector.detect(pii_negatives("pl", "amount")[0].value, "pl") == []


def test_the_detector_fixture(pii_detector):
    (found,) = pii_detector.detect("to 85031412347", "pl")
    assert tuple(found) == (found.start, found.end, found.label, found.score) == (3, 14, "PESEL", 0.6)
    assert pii_detector.evaluate("tickets", "pl").recall("PESEL") == 0.5


def test_fresh_values(pii_faker):
    assert len(pii_faker("PESEL", language="pl")) >= 11
    assert PiiFaker(1)("PERSON", language="pl", case="gen") == PiiFaker(1)("PERSON", language="pl", case="gen")
    assert pii_negatives("pl", "amount")


def test_evaluate():
    result = evaluate(privacy.detect, "tickets", language="pl")
    assert isinstance(result, Evaluation)
    assert result.recall("PERSON") == result.recall("PERSON", "pl", match="exact") == 3 / 5
    assert result.precision("PESEL") == 1 / 2
    assert [case.value for case in result.leaks("PESEL")] == ["440514 01359"]
    assert result.counts("EMAIL")["gold"] == 1
    assert result.negatives_masked() == 1 / 2
    assert 0 < result.overmasked("pl") < 0.2
    with pytest.raises(PiiguardError):
        result.recall("NIP")


def test_a_built_in_detector():
    assert [one.label for one in PiiDetector("rules").detect("PESEL 85031412347", "pl")] == ["PESEL"]


def test_a_pseudonymiser():
    text, names = "Jan Kowalski pisze. Znam Jana Kowalskiego.", Pseudonymiser("inflected")
    masked, vault = names.mask(text, [(0, 12), (25, 41)], "pl")
    assert "Kowalsk" not in masked
    assert names.restore(masked, vault) == text


@pytest.mark.no_pii_leak(allow_last_four=True, ignore_loggers=["client"])
def test_no_canary_leaks(pii_canary):
    pesel = pii_canary("PESEL", language="pl")
    logging.getLogger("client").debug("sent %s", pesel)
    logging.getLogger("shop").info("signed up ****%s", pesel[-4:])
    pii_canary.assert_absent({"id": 7})


def test_a_canary_is_seen():
    canary = PiiCanary(1)
    reply = {"email": canary("EMAIL")}
    with pytest.raises(AssertionError):
        canary.assert_absent(reply)
