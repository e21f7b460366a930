"""A first recording that protects nothing is refused, with the likely cause."""

import pytest

from ..support.project import ITEM, PESELS
from ..support.scrubbers import hides

ENGLISH_ONLY = """
import re
def detect(text, language):
    return [(*m.span(), "EMAIL") for m in re.finditer(r"\\S+@\\S+", text) if language == "en"]
"""


def refusal(project, *arguments):
    result = project.run("--snapshot-update", *arguments)
    assert (result.ret, project.baselines()) == (1, {})
    result.stdout.fnmatch_lines(["nothing was recorded: the detector masks none of the values*"])
    return result.stdout


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_a_scrubber_of_dicts_that_is_given_text_is_told_of_the_carrier(project, workers):
    project.config('languages = ["en-US"]', corpora=["fields"])
    hides(project, "password")
    refusal(project, *workers).fnmatch_lines(["likely cause, the carrier: the guard was given text; *"])
    project.record("--piiguard-takes=json", *workers)


def test_the_wrong_language_is_named(project):
    project.config('languages = ["de"]', corpora=["core"])
    project.detector(ENGLISH_ONLY)
    refusal(project).fnmatch_lines(["likely cause, the language: only de ran*"])


def test_the_wrong_scope_is_named(project):
    project.config('languages = ["en-US"]\nentities = ["ADDRESS"]', corpora=["fields"])
    hides(project, "password")
    refusal(project, "--piiguard-takes=json").fnmatch_lines(
        ["likely cause, the scope: `entities` leaves only ADDRESS"]
    )


def test_a_scrubber_by_name_is_told_of_fields(project):
    hides(project, "password")
    refusal(project, "--piiguard-takes=json").fnmatch_lines(
        ["*a scrubber that works by name needs `fields`*"]
    )


def test_it_can_be_recorded_on_purpose_and_then_improves_freely(project):
    project.masks()
    refusal(project).fnmatch_lines(["to record it all the same: pytest *--snapshot-update --piiguard-accept"])
    project.record("--piiguard-accept")
    project.record()
    assert project.run().ret == 0


def test_one_masked_value_is_enough(project):
    project.masks(PESELS[0])
    project.record()
    assert project.run(ITEM).ret == 0
