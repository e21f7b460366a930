"""The values of one of Presidio's patterns share their texts, and catch as much as they would alone."""

import pytest

from pytest_piiguard.model import Prediction
from pytest_piiguard.probes.asking import BESIDE, letters_in
from pytest_piiguard.probes.discovery import find_patterns
from pytest_piiguard.probes.making import make_probes

pytestmark = pytest.mark.heavy

SOURCE = r"\b(?:EMP|EXT)[-/]\d{5,6}\b"


def presidio(source, read=lambda text, found: found):
    from presidio_analyzer import Pattern, PatternRecognizer

    recognizer = PatternRecognizer("BADGE", patterns=[Pattern("badge", source, 0.9)])

    def detect(texts):
        results = [recognizer.analyze(text, ["BADGE"]) for text in texts]
        spans = [sorted(Prediction(one.start, one.end, "BADGE") for one in own) for own in results]
        return list(map(read, texts, spans))

    return recognizer, detect


def probes_of(recognizer, detect):
    return make_probes(detect, find_patterns(recognizer, detect, all_public=True)).probes


def catches(probes, detect):
    found = detect([probe.text for probe in probes])
    return any(
        letters_in(probe.text, probe.masked) - letters_in(probe.text, own)
        for probe, own in zip(probes, found, strict=True)
    )


def test_a_few_texts_catch_every_narrowing():
    probes = probes_of(*presidio(SOURCE))
    assert len(probes) < 30
    assert not catches(probes, presidio(SOURCE)[1])
    edits = [("|EXT", ""), ("[-/]", "-"), ("{5,6}", "{6}"), (r"\d", "[0-8]")]
    narrowed = [SOURCE.replace(*edit) for edit in edits]
    for mark in "#(*,.:=@":
        narrowed += [f"(?<![{mark}]){SOURCE}", f"{SOURCE}(?![{mark}])"]
    narrowed += [rf"(?<!\A){SOURCE}", rf"{SOURCE}(?!\Z)"]
    assert [source for source in narrowed if not catches(probes, presidio(source)[1])] == []


@pytest.mark.parametrize(
    ("source", "read"),
    [
        (SOURCE, lambda text, found: found[:1]),
        (SOURCE, lambda text, found: [Prediction(0, len(text), "BADGE")] if found else []),
        (SOURCE, lambda text, found: [one._replace(label="REDACTED") for one in found]),
        (r"\bkey=\d.*", lambda text, found: found),
    ],
    ids=["only the first", "all or nothing", "a redactor", "to the end of the line"],
)
def test_values_stay_apart_where_one_could_change_what_becomes_of_another(source, read):
    probes = probes_of(*presidio(source, read))
    assert len(probes) > 50
    assert not any(BESIDE in probe.text for probe in probes)
