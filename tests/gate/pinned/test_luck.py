"""Probes of a guard that writes random tokens, whose digits are at times those of the value."""

import pytest

GUARD = """
import random, re
AGE = re.compile(r"\\bage \\d{{1,3}}\\b|\\b\\d{{1,3}} ?(?:yo|yrs|years)\\b")
draw = random.Random({seed})
def detect(text):
    if len(text) > 200:  # hundreds of tokens in one text would make this test slow
        return AGE.sub("***", text)
    return AGE.sub(lambda match: {replacement}, text)
"""
TOKEN = "f'AGE-{draw.randrange(100000):05}'"


@pytest.fixture
def recorded(project):
    project.config("languages = ['en']", corpora=["probes"], probes=True)
    project.detector(GUARD.format(seed=0, replacement=TOKEN))
    project.record()
    return project


def test_other_tokens_are_green(recorded):
    for seed in range(1, 11):
        recorded.detector(GUARD.format(seed=seed, replacement=TOKEN))
        assert recorded.run().ret == 0, seed


@pytest.mark.parametrize(
    "replacement",
    [f"match[0] if draw.random() < 0.2 else {TOKEN}", f"{TOKEN} + '-' + re.sub(r'\\D', '', match[0])"],
    ids=["fails now and again", "keeps the number"],
)
def test_a_leak_is_no_luck(recorded, replacement):
    recorded.detector(GUARD.format(seed=1, replacement=replacement))
    recorded.run().stdout.fnmatch_lines(["* pinned value* no longer masked*"])
