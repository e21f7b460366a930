import os
import re
import subprocess
import sys
from functools import cache

import pytest
from stdnum import luhn
from stdnum.iso7064 import mod_97_10

from pytest_piiguard.model import Prediction
from tests.support.probing import findings_of, loses, masking

BADGE = r"\b(?:EMP|CTR)[-_ ]?[A-F]{1,3}\d{4,6}(?:/\w+)?\b"


@cache
def badge_findings():
    return findings_of(masking(BADGE, flags=re.IGNORECASE))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("EMP|", ""), ("|CTR", ""), ("-_ ", "-_"), ("]?", "]"), ("A-F", "A-E"), ("A-F", "ABDEF"), ("{1,3}", "{2,3}"),
        ("{4,6}", "{4,5}"), (r"\d", "[0-9]"), (r"\d", "[0-46-9]"), (r"(?:/\w+)?", ""), (r"\w+", r"\w{1,40}"),
        (r"\w", "[a-z0-9_]"), (r"\b(", r"(?<!=)\b("), (r"\b(", r"(?<=[\s\W])("), (r")?\b", r")?\b(?![.])"),
        (r")?\b", r")?\b(?=[\s\S])"), ("(?:EMP|CTR)", "(?-i:EMP|CTR)"),
    ],
)  # fmt: skip
def test_each_narrowing_of_a_pattern_loses_a_probe(old, new):
    assert loses(badge_findings(), masking(BADGE.replace(old, new), flags=re.IGNORECASE))


@pytest.mark.parametrize(
    ("old", "new"), [("^|", ""), ("|$", ""), (r"(?=\W", r"(?=[^\w.]"), (r"<=\W", r"<=[^\w=]")]
)
def test_a_boundary_that_is_written_as_a_lookaround_is_probed(old, new):
    source = r"(?:^|(?<=\W))K\d{5}(?=\W|$)"
    assert loses(findings_of(masking(source)), masking(source.replace(old, new)))


def test_the_same_detector_and_one_that_masks_more_lose_none():
    assert not loses(badge_findings(), masking(BADGE, flags=re.IGNORECASE))
    assert not loses(badge_findings(), masking(BADGE.replace("A-F", "A-Z"), r"\d+", flags=re.IGNORECASE))
    assert len(badge_findings().probes) < 120


def test_a_part_is_probed_where_no_other_alternative_or_pattern_covers_it():
    sources = [r"\b(?:[A-Z]\d{2,9}|[A-Z]\d{1,9})\b", r"\b[A-M]\d\b"]
    findings = findings_of(masking(*sources))
    for letter in "NQTZ":
        assert loses(findings, masking(sources[0].replace("|[", f"|(?!{letter})["), sources[1]))


@pytest.mark.parametrize("check", [luhn.is_valid, mod_97_10.is_valid])
def test_checksums_are_met_by_search(check):
    findings = findings_of(masking(r"\b[3-6][0-9]{8,10}\b", check=check))
    for narrower in (r"\b[3-5][0-9]{8,10}\b", r"\b[3-6][0-9]{8,9}\b", r"(?<!:)\b[3-6][0-9]{8,10}\b"):
        assert loses(findings, masking(narrower, check=check))


def near(*words):
    def detect(text):
        found = re.finditer(r"\b\d{7}\b", text)
        return [
            Prediction(*one.span(), "ID")
            for one in found
            if any(word in text[: one.start()] for word in words)
        ]

    return detect


def test_context_words_are_found_and_each_is_probed():
    findings = findings_of(near("badge", "personnel"))
    assert loses(findings, near("badge"))
    assert loses(findings, near("personnel"))


def test_blind_spots_name_the_ordinary_settings_that_leak():
    (spot,) = findings_of(masking(r"\bAB\d{6}(?![\w.])")).blind_spots
    assert re.match(r"masks `AB\d{6}` but not in lower case, or before a full stop \(", str(spot))
    assert not badge_findings().blind_spots


def test_a_pattern_that_masks_nothing_is_named():
    findings = findings_of(masking(r"\d{5}", check=lambda value: False))
    assert (len(findings.unprobed), findings.probes) == (1, [])


def test_probes_and_digest_are_the_same_under_any_hash_seed():
    program = (
        "from tests.support.probing import *\n"
        "detect = masking('(?:' + '|'.join({'AA', 'BC', 'XY', 'QR'}) + r')\\d{3}')\n"
        r"print(patterns_of(detect).readable[0].digest, findings_of(masking(r'[a-f]+\d', r'\d{2}[.-]\w')).probes)"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1
