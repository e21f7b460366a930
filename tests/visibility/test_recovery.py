"""Reading one reply, with nothing known of the guard that wrote it."""

import html
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.redactors import documents_in
from pytest_piiguard import PiiguardError
from pytest_piiguard.model import Doubt, Returned
from pytest_piiguard.visibility import alignment as subsequence
from pytest_piiguard.visibility.edits import edits_between
from pytest_piiguard.visibility.placeholders import Style
from pytest_piiguard.visibility.reading import Sent

from .support import HASH, LONG, hidden, labelled, run, visible


@pytest.fixture(scope="module")
def sample():
    return documents_in(every=40, corpora=["core@1"])


def masked_in(guard, sample):
    runs = [run(guard, documents) for documents in sample.values()]
    return sum(cell.recall().hits for one in runs for cell in one.scores.cells.values())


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
    assert masked_in(lambda text: rewrite(text), sample) == 0


def test_values_that_are_listed_after_the_text_are_not_hidden(sample):
    spans = {one.text: one.spans for documents in sample.values() for one in documents}

    def redact(text):
        reply = text
        for span in reversed(spans.get(text, ())):
            reply = reply[: span.start] + "<PII>" + reply[span.end :]
        return f"{reply}\n{[text[span.start : span.end] for span in spans.get(text, ())]}"

    assert masked_in(redact, sample) == 0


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
        ("Call Jan Kowalski on 000000000000067 before noon.", ["+48 601-234-5"]),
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
    assert visible(run(lambda _: reply, [labelled(text, value)]))


def test_which_of_two_equal_values_is_hidden_counts_only_if_the_reply_shows_it():
    assert Sent("Ask Anna, or else Anna.").read(Returned(["Ask Anna, or else <PERSON>."])).hidden == [
        (18, 22)
    ]
    assert hidden("Ask Anna Anna today.", "Ask Anna today.") == []


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("", "is empty"),
        ("Internal Server Error", "next to nothing in common"),
        ("I am sorry, but I cannot help you with that.", "next to nothing in common"),
        ("[ERROR]", "next to nothing in common"),
    ],
)
def test_a_failure_is_not_taken_for_masking(reply, message):
    with pytest.raises(PiiguardError, match=message):
        run(
            lambda text: reply,
            [labelled(LONG + LONG.replace("last", "this") + "Jan Kowalski", "Jan Kowalski")],
        )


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
    for start, end in Sent(LONG + text).read(Returned([LONG + reply[:20] + text[20:]])).hidden:
        assert len(LONG) - 2 <= start < end <= len(LONG + text)


PIECES = st.lists(
    st.sampled_from(["Ann", "Lee", "a", "7", " ", " ", ", ", "<x>", "(", "\r\n", "王"]), max_size=14
).map("".join)


@given(PIECES, PIECES)
def test_the_edits_turn_the_text_into_the_reply(text, reply):
    for start, end, new in reversed(edits_between(text, reply)):
        text = text[:start] + new + text[end:]
    assert text == reply


def test_a_carriage_return_shifts_no_offset():
    assert hidden("--\r\n\r\nTry 646-589-4899 now.", "--\r\n\r\nTry Qwerty now.") == ["646-589-4899"]


@pytest.mark.parametrize("placeholder", ["[EMAIL]", "<email>", "EMAIL_ADDRESS", "***"])
def test_a_partial_leak_shows_the_letters_that_stayed(placeholder):
    text = "Write to sandra.jones@example.net today."
    assert hidden(text, text.replace("es@example.net", placeholder)) == ["es@example.net"]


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
    hidden = Sent(text, Style(last_four=True)).read(Returned([text.replace(number, masked)])).hidden
    left = [one for at, one in enumerate(text) if not any(start <= at < end for start, end, *_ in hidden)]
    assert "".join(filter(str.isdigit, left)) == shown + "2024"


@pytest.mark.parametrize("masked", ["4539 **** **** 6467", "**** 1488 **** ****", "**** **** 0343 6467"])
def test_other_digits_stay_visible_under_last_four(masked):
    text = "Charge 4539 1488 0343 6467 for the order."
    hidden = Sent(text, Style(last_four=True)).read(Returned([f"Charge {masked} for the order."])).hidden
    for at, one in enumerate(masked, len("Charge ")):
        assert not (one.isdigit() and any(start <= at < end for start, end, *_ in hidden))


def test_the_unchanged_ends_of_a_long_text_keep_their_offsets():
    filler = "The meeting covered routine matters. " * 1000
    text = f"{filler}Write to ann@example.org today. {filler}"
    for placeholder in ("<EMAIL>", "", "someone"):
        assert hidden(text, text.replace("ann@example.org", placeholder)) == ["ann@example.org"]
    assert Sent(text).read(Returned([text[:20_000]])).doubt is Doubt.CUT_OFF
