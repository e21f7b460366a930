"""Replies that only look masked: placeholders that carry the value, and error strings."""

import re
import unicodedata

import pytest

from benchmarks.redactors import documents_in
from pytest_piiguard import PiiguardError, evaluate
from pytest_piiguard.model import Doubt, Returned
from pytest_piiguard.visibility.reading import Sent

from ..support.project import PESELS, document
from .support import HASH, LONG, run, visible

EMAIL = "a.kowalczyk@poczta.onet.pl"


def masked(project, text, value, reply):
    project.corpus([document("t", text, (value, "PERSON"))])
    return evaluate(lambda text: reply, "tickets").counts()["masked"]


@pytest.mark.parametrize(
    ("value", "placeholder"),
    [
        (EMAIL, "[EMAIL_AKOWALCZYKPOCZTAONETPL]"),
        (EMAIL, "{EMAILAKOWALCZYK}"),
        (EMAIL, "<EMAIL KOWA 1>"),
        ("jo85li@wp.pl", "[EMAIL_JOLIWPPL]"),
        ("Łukasz Żółć", "[PERSON_LUKASZZOLC]"),
        ("Łukasz Żółć", "[PERSON_UKASZ]"),
        ("Jan Nowak", "[PERSONJAN]"),
        ("Baśka", "[PERSON_BA_KA]"),
        ("ul. Polna 7", f"[ADDRESS_ulpoln_{HASH}]"),
        ("Jan Nowak", "[CLIENT-N-O-W]"),
        ("Jan Nowak", "[PERSON_JN]"),
        ("Jan Nowak", "[CLIENT_J_N_2]"),
        ("Li Nowak", "[PERSON_LI_1]"),
        (PESELS[2], f"[PESEL_{PESELS[2]}]"),
        ("4111 1111 1111 0347", "[CARD_0347]"),
        ("0601 234 567", "<PHONE-0601234567>"),
    ],
)
def test_a_placeholder_that_carries_the_value_is_a_leak(project, value, placeholder):
    frame = "Please write to {} before the end of the week."
    assert masked(project, frame.format(value), value, frame.format(placeholder)) == 0


@pytest.mark.parametrize(
    "placeholder",
    ["[CUSTOMER]", "<REDACTED>", "[PERSON_B]", "[PERSON_001]", "{KUNDE_0412}", "[EMAIL_ADDRESS]"],
)
def test_a_label_that_shares_a_few_letters_with_the_value_masks_it(project, placeholder):
    value, frame = "Ted Tom Baumer, 00-001 gmail", "Please write to {} before the end of the week."
    assert masked(project, frame.format(value), value, frame.format(placeholder)) == 1


def capitals(value):
    return re.sub("[^A-Z]", "", unicodedata.normalize("NFKD", value).upper())


@pytest.mark.parametrize("form", ["[{}_{}]", "<{}{}>", "{{{} {}_1}}", "(({}:{}))"])
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_no_value_of_the_corpus_hides_in_its_own_placeholder(form, case):
    for documents in documents_in(["pl", "en", "de"], every=40, corpora=["core@1"]).values():
        spans = {one.text: one.spans for one in documents}

        def redact(text, spans=spans):
            for start, end, entity, _ in reversed(spans.get(text, ())):
                if len(letters := capitals(text[start:end])) >= 5:
                    text = text[:start] + case(form.format(entity, letters)) + text[end:]
            return text

        assert len(visible(run(redact, documents))) == sum(len(one.spans) for one in documents) > 30


FAILURES = [
    "[SERVICE_UNAVAILABLE]",
    "<RATE_LIMITED>",
    "[API_KEY_EXPIRED]",
    "{QUOTA EXCEEDED}",
    "*** ERROR ***",
    "Unexpected exception",
    "<html>" + "<p>The next box has extra text.</p>" * 40,
    "",
]


@pytest.mark.parametrize("reply", FAILURES, ids=lambda reply: reply[:24])
@pytest.mark.parametrize("text", ["Ola", "Call Ola today."])
def test_an_error_string_masks_no_short_text(project, text, reply):
    assert Sent(text).read(Returned([reply])).doubt is Doubt.UNRELATED
    assert masked(project, text, "Ola", reply) == 0


@pytest.mark.parametrize("reply", [*FAILURES[:-2], "[OOPS]", "[REDACTED]", ""])
def test_an_error_string_for_a_long_text_is_an_error(project, reply):
    with pytest.raises(PiiguardError, match="taken for a failure"):
        masked(project, LONG + "Ola", "Ola", reply)


def test_a_refusal_that_shares_words_with_the_text_masks_nothing(project):
    assert masked(project, "Sorry, I am Genowefa Nowak.", "Genowefa Nowak", "Sorry, I cannot do that.") == 0


@pytest.mark.parametrize(
    ("text", "reply", "expected"),
    [
        ("Jan Nowak", "[PERSON]", 1),
        ("Jan Nowak", "[KUNDE_1]", 1),
        ("Jan Nowak", "***", 1),
        ("Dr Jan Nowak", "<PERSON>", 1),
        ("Call Jan Nowak", "[OOPS]", 0),
        ("Call Jan Nowak", "[DIENST] [GESTOERT]", 0),
        ("Please call Jan Nowak before the weekend.", "[REDACTED]", 0),
        ("Please call Jan Nowak before the weekend.", "***", 0),
        ("Please call Jan Nowak before the weekend.", "0123456789abcdef" * 2, 0),
        ("Please call Jan Nowak before the weekend.", "*" * 41, 1),
    ],
)
def test_a_lone_placeholder_masks_only_a_text_that_is_a_value(project, text, reply, expected):
    assert masked(project, text, "Jan Nowak", reply) == expected


@pytest.mark.parametrize(
    ("reply", "note"),
    [("[SERVICE_UNAVAILABLE]", "next to nothing in common"), ("[OOPS]", "only a placeholder")],
)
def test_the_gate_turns_red_on_a_constant_reply(project, reply, note):
    project.corpus([document(f"t{n}", f"PESEL {pesel}", (pesel, "PESEL")) for n, pesel in enumerate(PESELS)])
    project.detector("detect = lambda text: 'PESEL <PESEL>'")
    project.record()
    project.detector(f"detect = lambda text: {reply!r}")
    report = project.report()
    assert (report["cells"][0]["status"], report["cells"][0]["masked"]) == ("failed", 0)
    assert any(one.startswith("pl: 4 of 4 redacted texts") and note in one for one in report["notes"])
