"""A detector that leaks and raises false alarms, and a pseudonymiser."""

import re

from pytest_piiguard import Pseudonymiser

WORD = "[A-ZĄĆĘŁŃÓŚŹŻ][a-ząćęłńóśźż]+"
PATTERNS = [
    ("EMAIL", 0.9, r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    ("PESEL", 0.6, r"\b\d{11}\b"),
    ("PHONE", 0.5, r"\b\d{3}[ -]\d{3}[ -]\d{3}\b"),
    ("NAME", 0.4, rf"\b{WORD} {WORD}\b"),
    ("ORG", 0.3, r"\bACME\b"),
]


def detect(text):
    found = []
    for label, score, pattern in PATTERNS:
        for match in re.finditer(pattern, text):
            found.append((match.start(), match.end(), label, score))
    return found


inflected = Pseudonymiser("inflected")


def mask(text, spans, language):
    return inflected.mask(text, spans, language)


names = (mask, inflected.restore)
