"""The gate's verdicts on a redactor, against the spans that the redactor wrote over."""

import json
import subprocess
import sys
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.redactors import documents_in, losses_in_reruns, measure, redactor, span_detector
from benchmarks.writing import WAYS, Kind, Way

from ..support.project import PESELS, ROOT, document

VARYING = [name for name, way in WAYS.items() if way.kind in (Kind.TOKEN, Kind.FAKE)]


@pytest.fixture(scope="module")
def everything():
    return documents_in()


def share(everything, number, parts):
    """Gives every so many short documents of two languages. Each number has other ones."""
    languages = sorted(everything)
    chosen = [languages[(number + step) % len(languages)] for step in (0, 7)]
    return {
        code: [one for one in everything[code][number % parts :: parts] if len(one.text) < 1_000]
        for code in chosen
    }


@pytest.mark.parametrize("name", WAYS)
def test_each_way_of_writing_gets_the_verdicts_of_the_spans(everything, name):
    way = WAYS[name]
    counts, wrong = measure(span_detector("regex"), way, share(everything, list(WAYS).index(name), 12))
    assert counts["values"] > 50
    assert len(wrong) <= max(way.kind.value * counts["values"], 1)
    assert not (way.kind is Kind.CONSTANT and counts["false masks"])


WORDS = st.text("abcdefghijklmnopqrstuvwxyzEMAILąжέ名", min_size=2, max_size=9)
BRACKETS = st.sampled_from(["<>", "[]", "{}", "()", "«»", "__", "%%", "||", "  "])


@settings(max_examples=12)
@given(st.lists(WORDS, min_size=1, max_size=3), BRACKETS, st.booleans(), st.integers(0, 1_000))
def test_any_constant_placeholder_gets_the_verdicts_of_the_spans(
    everything, words, brackets, with_label, number
):
    def write(match):
        return (brackets[0] + "_".join([*words, *[match.label.lower()] * with_label]) + brackets[1]).strip()

    _, wrong = measure(span_detector("regex"), Way(Kind.CONSTANT, write), share(everything, number, 25))
    assert [one.span for one, _ in wrong] == []


@pytest.mark.parametrize("name", [name for name in VARYING if name != "the same, by value"])
def test_a_varying_way_is_green_against_its_own_baseline(everything, name):
    documents = {"en": everything["en"][VARYING.index(name) :: 40]}
    losses = losses_in_reruns(partial(redactor, span_detector("regex"), WAYS[name]), documents, 4)
    assert [list(own) for own in losses] == [[]] * 4


REAL = """
import json
from benchmarks.real_redactors import GUARDS, documents_in, losses_in_reruns, measure
documents = {"en": [one for one in documents_in(["en"], every=14)["en"] if len(one.text) < 1000]}
print(json.dumps({
    name: [measure(guard, documents)[0], sum(map(len, losses_in_reruns(guard.make, documents, 2 * guard.varies * ("by value" not in name))))]
    for name, guard in GUARDS.items() if name != "scrubadub, salted hash"  # that hash is slow on purpose
}))
"""


def test_real_redactors_get_the_verdicts_of_their_own_matches():
    """It has a process of its own, since Faker and Logfire must not be importable in the other tests."""
    results = json.loads(subprocess.check_output([sys.executable, "-c", REAL], cwd=ROOT, text=True))
    assert len(results) == 12
    for name, (counts, losses) in results.items():
        assert (name, counts["hidden"] > 40, counts["false masks"], losses) == (name, True, 0, 0)
        assert counts["false leaks"] <= 0.005 * counts["values"], name


def test_scrubadub_is_gated_as_it_is(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{sys.prefix}/releases/scrubadub", prepend=":")
    text = f"Write to ada@example.org about {PESELS[0]} today."
    project.corpus([document("t", text, ("ada@example.org", "EMAIL"), (PESELS[0], "PESEL"), language="en")])
    report = project.report(detector="scrubadub:clean", subprocess=True)
    assert {cell["entity"]: cell["masked"] for cell in report["cells"]} == {"EMAIL": 1, "PESEL": 0}
