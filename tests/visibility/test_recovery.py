"""Recovering what a redactor hid, where the true spans are known."""

import html
import json
import os
import random
import runpy
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.errors import DetectorError
from pytest_piiguard.model import Answer, Document, Prediction, Span
from pytest_piiguard.visibility import alignment as subsequence
from pytest_piiguard.visibility import recover

from ..support.project import PESELS, document

bench = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/redactors.py")))
SCRUBADUB = Path(sys.prefix) / "releases" / "scrubadub"
HASH = sha256(b"").hexdigest()
LONG = "We have looked into the complaint that you sent last week, and we will write to you again as soon as we can. "


def hidden(text, reply):
    return [text[one.start : one.end] for one in recover(text, reply).predictions]


@pytest.fixture(scope="module")
def sample():
    return bench.core(every=40)


@pytest.fixture
def scrubadub(monkeypatch):
    """It needs Faker, which must not be importable in the other tests, so it runs in other processes."""
    assert SCRUBADUB.is_dir(), "run scripts/test, which installs scrubadub"
    monkeypatch.setenv("PYTHONPATH", str(SCRUBADUB), prepend=os.pathsep)


def test_presidios_operators_are_recovered(monkeypatch):
    monkeypatch.setattr("os.urandom", random.Random(0).randbytes)  # for the encryption's first block
    documents = bench.core(every=10)
    shares = [documents[number :: len(bench.HIDING)] for number in range(len(bench.HIDING))]
    counts = [
        bench.compare(share, bench.Redactor(way, documents))
        for way, share in zip(bench.HIDING, shares, strict=True)
    ]
    assert sum(one["false masks"] + one["errors"] for one in counts) == 0
    assert sum(one["false leaks"] for one in counts) <= 0.005 * sum(one["values"] for one in counts)


@pytest.mark.parametrize("way", [*bench.SHOWING, bench.FAKES])
def test_a_value_that_shows_at_all_is_never_masked(sample, way):
    counts = bench.compare(sample, bench.Redactor(way, sample))
    assert (counts["values"] > 500, counts["false masks"]) == (True, 0)


@pytest.mark.parametrize(
    "rewrite",
    [
        html.escape,
        json.dumps,
        quote,
        str.upper,
        lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
        lambda text: text.encode().decode("latin-1"),
        lambda text: str(text.encode()),
        lambda text: "\n".join(reversed(text.splitlines())),
    ],
    ids=["html", "json", "url", "upper", "references", "mojibake", "bytes", "reordered"],
)
def test_rewriting_is_not_hiding(sample, rewrite):
    counts = bench.compare(sample[::2], lambda one: (rewrite(one.text), []))
    assert (counts["false masks"], counts["errors"]) == (0, 0)


def test_values_that_are_listed_after_the_text_are_not_hidden(sample):
    def redact(one):
        reply = one.text
        for span in reversed(one.spans):
            reply = reply[: span.start] + "<PII>" + reply[span.end :]
        return f"{reply}\n{[one.text[span.start : span.end] for span in one.spans]}", []

    assert bench.compare(sample, redact)["false masks"] == 0


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Call <PERSON_1> on <PHONE_2> before noon.", ["Jan Kowalski", "+48 601-234-567"]),
        ("Call ************ on +48 601-234-567 before noon.", ["Jan Kowalski"]),
        ("Call  on  before noon.", ["Jan Kowalski", "+48 601-234-567"]),
        ("Call Ewa Mazur on +48 601-234-567 before noon.", ["Jan Kowalski"]),
        ("Call Ewa Kowalska on +48 601-234-567 before noon.", ["Jan", "i"]),
        ("Call J. K. on +48 601-234-567 before noon.", ["an", "owals", "i"]),
        ("Call JK on +48 601-234-567 before noon.", ["an", "owals", "i"]),
        ("Call Ji on +48 601-234-567 before noon.", ["an Kowalsk"]),
        (f"Call J{HASH} on +48 601-234-567 before noon.", ["an Kowalski"]),
        ("Call Jan Kowalski on 000000000000067 before noon.", ["+48", "01-234-5"]),
        ("Call Jan Kowalski on 48601234567 before noon.", []),
    ],
)
def test_what_is_recovered(reply, expected):
    assert hidden("Call Jan Kowalski on +48 601-234-567 before noon.", reply) == expected


def test_a_tag_or_a_case_ending_is_not_taken_for_a_piece_of_the_value():
    assert hidden("My email ada@gmail.nl 111222333 is new.", "My email <EMAIL> <NL_BSN> is new.") == [
        "ada@gmail.nl 111222333"
    ]
    assert hidden("আজ শিপ্রা বসুর ইমেইল দিন।", "আজ <PERSON>র ইমেইল দিন।") == ["শিপ্রা বসু"]
    assert hidden("Call Jan Kowalski before noon.", "Call [JAN KOWALSKI] before noon.") == []


@pytest.mark.parametrize(
    ("text", "reply", "value"),
    [
        ("Copy to Ada <Ada.Q@example.org> now.", "Copy to XXX <AXXXXXXXXXXXXXXXX> now.", "Ada.Q@example.org"),
        ("Pratica seguita da D'Angelo Luca", "Pratica seguita da Da", "D'Angelo Luca"),
        ("Data to 10-10-1962\n[12:12] Dobra!", "Data to 12\n[12:12] Dobra!", "10-10-1962"),
        ("দাওয়াত রুবিনা গাজীর ওখানে চলে এসো", "দাওয়াত রXXXXXXXXXXর ওখানে চলে এসো", "রুবিনা গাজী"),
    ],
)
def test_a_remnant_that_looks_like_a_tag_or_another_word_is_still_seen(text, reply, value):
    assert not bench.masked(
        Document("d", "en", text, (Span(text.index(value), text.index(value) + len(value), "ANY"),)),
        recover(text, reply).predictions,
    )


def test_which_of_two_equal_values_is_hidden_counts_only_if_the_reply_shows_it():
    assert recover("Ask Anna, or else Anna.", "Ask Anna, or else <PERSON>.").predictions[0][:2] == (18, 22)
    assert hidden("Ask Anna Anna today.", "Ask Anna today.") == []


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("", "is empty"),
        ("Internal Server Error", "next to nothing in common"),
        ("I am sorry, but I cannot help you with that.", "next to nothing in common"),
        ("[ERROR]", "next to nothing in common"),
        (LONG, "cut off"),
    ],
)
def test_a_failure_is_not_taken_for_masking(reply, message):
    with pytest.raises(DetectorError, match=message):
        recover(LONG + LONG.replace("last", "this") + "Jan Kowalski", reply)


def test_a_short_text_with_an_unrelated_reply_leaks_and_the_summary_says_so(project):
    project.detector("detect = lambda text: 'Service Unavailable'")
    report = project.report()
    assert report["cells"][0]["masked"] == 0
    assert any(note.startswith("pl: 4 of 4 redacted texts") for note in report["notes"])


WORDS = st.lists(st.sampled_from("abc"), max_size=7)


@given(WORDS, WORDS, st.sampled_from([1, 1 << 26]))
def test_every_best_alignment_lies_between_the_two_that_are_found(a, b, cells):
    def alignments(i, j):
        yield ()
        for x, y in ((x, y) for x in range(i, len(a)) for y in range(j, len(b)) if a[x] == b[y]):
            yield from (((x, y), *rest) for rest in alignments(x + 1, y + 1))

    every = list(alignments(0, 0))
    best = [one for one in every if len(one) == max(map(len, every))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subsequence, "CELLS", cells)
        early, late = subsequence.earliest(a, b), subsequence.latest(a, b)
    assert {tuple(early), tuple(late)} <= set(best)
    for one in best:
        assert all(low[0] <= pair[0] <= high[0] for low, pair, high in zip(early, one, late, strict=True))


@given(st.text(), st.text())
def test_any_reply_gives_spans_of_the_text(text, reply):
    for one in (recover(LONG + text, LONG + reply[:20] + text[20:]) or Answer()).predictions:
        assert len(LONG) - 2 <= one.start < one.end <= len(LONG + text)


SCRUB = """
import json, sys, scrubadub
texts = json.load(sys.stdin)
print(json.dumps([[scrubadub.clean(text), [[one.beg, one.end] for one in scrubadub.list_filth(text)]] for text in texts]))
"""


def test_scrubadubs_text_gives_the_verdicts_of_its_own_spans(scrubadub):
    documents = bench.core(["en"], every=2)
    texts = json.dumps([one.text for one in documents])
    answers = json.loads(subprocess.check_output([sys.executable, "-c", SCRUB], input=texts, text=True))
    truth = {
        one.id: (reply, [Prediction(*span, "ANY") for span in spans])
        for one, (reply, spans) in zip(documents, answers, strict=True)
    }
    counts = bench.compare(documents, lambda one: truth[one.id])
    assert sum(len(spans) for _, spans in truth.values()) > 100
    assert (counts["false masks"], counts["errors"]) == (0, 0)
    assert counts["false leaks"] <= 0.005 * counts["values"]


def test_scrubadub_is_gated_as_it_is(project, scrubadub):
    text = f"Write to ada@example.org about {PESELS[0]} today."
    project.corpus([document("t", text, ("ada@example.org", "EMAIL"), (PESELS[0], "PESEL"), language="en")])
    report = project.report(detector="scrubadub:clean", subprocess=True)
    assert {cell["entity"]: cell["masked"] for cell in report["cells"]} == {"EMAIL": 1, "PESEL": 0}


@pytest.mark.parametrize(
    ("number", "masked", "shown"),
    [
        ("85031412347", "*******2347", "2347"),
        ("4111 1111 1111 1111", "**** **** **** 1111", "1111"),
        ("4539148803436467", "[CARD ending 6467]", "6467"),
        ("4539-1488-0343-6467", "XXXX-XXXX-XXXX-6467", "6467"),
        ("601 234 567", "*** **4 567", "4567"),
    ],
)
def test_last_four_digits_are_read_as_the_end_of_their_number(number, masked, shown):
    text = f"Charge {number} for the order of 2024."
    hidden = recover(text, text.replace(number, masked), last_four=True).predictions
    left = [one for at, one in enumerate(text) if not any(start <= at < end for start, end, *_ in hidden)]
    assert "".join(filter(str.isdigit, left)) == shown + "2024"


@pytest.mark.parametrize("masked", ["4539 **** **** 6467", "**** 1488 **** ****", "**** **** 0343 6467"])
def test_other_digits_stay_visible_under_last_four(masked):
    text = "Charge 4539 1488 0343 6467 for the order."
    hidden = recover(text, f"Charge {masked} for the order.", last_four=True).predictions
    for at, one in enumerate(masked, len("Charge ")):
        assert not (one.isdigit() and any(start <= at < end for start, end, *_ in hidden))


def test_the_unchanged_ends_of_a_long_text_keep_their_offsets():
    filler = "The meeting covered routine matters. " * 1000
    text = f"{filler}Write to ann@example.org today. {filler}"
    ((start, end, *_),) = recover(text, text.replace("ann@example.org", "<EMAIL>")).predictions
    assert text[start:end] == "ann@example.org"
    with pytest.raises(DetectorError, match="cut off"):
        recover(text, text[:50_000])
