"""A long line is read as its parts would be, and the work grows no faster than the line."""

import sys

import pytest

from benchmarks.redactor_speed import guard, line_of
from pytest_piiguard.model import Document, Span

from .support import run


def line(size):
    text, spans = line_of(size)
    return Document("line", "en", text, tuple(Span(one["start"], one["end"], "EMAIL") for one in spans))


def calls_in(work):
    """Counts function calls, also of built-in ones, which a busy machine does not change."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls


WAYS = {"<email>": 1, "tok_ and random hex": 1, "nothing": 1, "Xs": 1, "Base64": 0, "MD5": 0}


@pytest.mark.parametrize("way", [*WAYS, "random in the same shape"])
def test_every_value_of_a_long_line_gets_its_verdict(way):
    scores = run(guard(way), [line(60_000)]).scores
    assert (scores.cells["EMAIL"].recall().value, scores.false_alarms.overmasked.hits) == (
        WAYS.get(way, 1),
        0,
    )


@pytest.mark.parametrize("way", WAYS)
def test_ten_times_the_line_is_at_most_twelve_times_the_work(way):
    short, long = line(10_000), line(100_000)
    run(guard(way), [short])  # loads all that is needed
    assert calls_in(lambda: run(guard(way), [long])) <= 12 * calls_in(lambda: run(guard(way), [short]))


@pytest.mark.parametrize("change", [str.upper, str.lower, ascii])
def test_a_long_line_that_is_also_rewritten_is_read(change):
    redact = guard("[EMAIL]")
    document = line(30_000)
    assert run(lambda text: change(redact(text)), [document]).scores.cells["EMAIL"].recall().value == 1
