import signal
import time

import pytest

from pytest_piiguard.model import Prediction
from pytest_piiguard.probes.discovery import find_patterns
from pytest_piiguard.probes.making import make_probes
from pytest_piiguard.probes.patterns import Patterns
from tests.support.probing import batched, findings_of, loses, masking, patterns_of


def test_a_pattern_that_backtracks_is_a_finding_and_the_others_are_still_probed():
    slow, long = r"#(?:[a-z]+)+\d", r"\b[0-9a-f]{8}(?:-[0-9a-f]{8}){4}\b"
    findings = findings_of(masking(r"(?:[a-z]+)+!", slow, long), patience=0.25)
    assert findings.troubles[0].kind == "hung"
    assert not findings.stopped
    assert loses(findings, masking(slow, long.replace("a-f", "a-e"), r"[a-z]+!"))


def test_a_detector_that_swallows_the_interruption_has_still_hung():
    inner = masking(r"\bID\d{3}\b")

    def detect(text):
        try:
            time.sleep(60 if "٣" in text else 0)
        except BaseException:
            return []
        return inner(text)

    findings = findings_of(detect, patience=0.2)
    assert [(one.kind, "٣" in one.text) for one in findings.troubles] == [("hung", True)]
    assert len(findings.probes) > 30


@pytest.mark.parametrize("black_box", [False, True])
def test_a_text_on_which_it_raises_is_a_finding_and_no_probe(black_box):
    detect = masking(r"\b\d{5}\b", check=lambda value: value.encode("ascii"))
    findings = make_probes(
        batched(detect), Patterns() if black_box else patterns_of(detect), black_box=black_box, budget=900
    )
    assert findings.troubles[0].kind == "raised UnicodeEncodeError"
    assert len(findings.troubles[0].text) < 60
    assert findings.probes
    assert not loses(findings, detect)


def test_a_detector_that_breaks_for_good_is_an_error():
    inner, calls = masking(r"\d{5}"), []

    def detect(text):
        calls.append(text)
        if len(calls) > 20:
            raise ConnectionError("gone")
        return inner(text)

    with pytest.raises(ConnectionError):
        findings_of(detect)


def test_another_alarm_is_left_running():
    handler = signal.signal(signal.SIGALRM, signal.SIG_IGN)
    earlier, _ = signal.setitimer(signal.ITIMER_REAL, 500)
    try:
        findings_of(masking(r"\d{2}"))
        assert signal.getsignal(signal.SIGALRM) == signal.SIG_IGN
        assert 400 < signal.getitimer(signal.ITIMER_REAL)[0] < 500
    finally:
        signal.setitimer(signal.ITIMER_REAL, earlier)
        signal.signal(signal.SIGALRM, handler)


@pytest.mark.heavy
def test_what_hangs_one_of_presidios_recognizers_is_avoided_in_the_others():
    from presidio_analyzer import Pattern, PatternRecognizer

    recognizers = [
        PatternRecognizer(f"ID_{one}", patterns=[Pattern("id", rf"\bK{one}-\d{{4}}\b", 0.9)])
        for one in "ABCDEFGHIJKLMNOPQRST"
    ]

    def detect(texts):
        time.sleep(0 if "".join(texts).isascii() else 60)
        found = [[one for own in recognizers for one in own.analyze(text, [])] for text in texts]
        return [[Prediction(one.start, one.end, one.entity_type) for one in own] for own in found]

    result = make_probes(detect, find_patterns(recognizers, detect, all_public=True), patience=0.2)
    assert (result.stopped, result.unprobed, result.blind_spots) == ("", [], [])
    assert len({probe.origin for probe in result.probes}) == 20
    assert result.troubles
