"""Small detectors, and the questions that tests ask of their probes."""

import re

from pytest_piiguard.model import Prediction
from pytest_piiguard.probes.asking import telling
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
        not telling(one.text, one.masked) <= telling(one.text, detect(one.text)) for one in findings.probes
    )
