"""Small detectors, and the questions that tests ask of their probes."""

import re

from pytest_piiguard.detectors.calling import ask
from pytest_piiguard.gate.replies import read_answer
from pytest_piiguard.model import Document, Prediction
from pytest_piiguard.probes.asking import letters_in
from pytest_piiguard.probes.discovery import find_patterns
from pytest_piiguard.probes.making import make_probes


def masking(*sources, flags=0, check=lambda value: True):
    patterns = [re.compile(source, flags) for source in sources]

    def detect(text):
        found = [match for pattern in patterns for match in pattern.finditer(text)]
        return [Prediction(*match.span(), "ID") for match in found if check(match[0])]

    return detect


def batched(detect):
    return lambda texts: [detect(text) for text in texts]


def patterns_of(detect):
    return find_patterns(detect, batched(detect), all_public=True)


def findings_of(detect, **options):
    return make_probes(batched(detect), patterns_of(detect), **options)


def loses(findings, detect):
    """Whether a detector leaves visible a letter or a digit that a probe pinned."""
    return any(
        not letters_in(one.text, one.masked) <= letters_in(one.text, detect(one.text))
        for one in findings.probes
    )


def predictions_of(detector, texts):
    """Runs a detector in English. It stands here because discovery reads the file of each function that runs."""
    documents = [Document("", "en", text) for text in texts]
    return [
        read_answer(detector, *pair).predictions
        for pair in zip(documents, ask(detector, documents), strict=True)
    ]
