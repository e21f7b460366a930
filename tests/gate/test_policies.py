"""Guards that block a text, or leave the last four digits of a value."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.gate.detection import for_document, singles_of
from pytest_piiguard.model import Answer, Document, Negative, Prediction, Refusal, Span
from tests.detectors.support import Response, Server
from tests.support.project import ALARMS, ITEM, ORDER, PESELS, document

TABLE = '[tool.piiguard.detectors."mine:detect"]\n'
RAISES = TABLE + 'blocks = { raises = "PiiFound" }'
EMAIL = "ann@example.org"


def blocker(*strings, refuse="raise PiiFound('no')", allow="None"):
    return (
        "class PiiFound(Exception): pass\n"
        "def detect(text):\n"
        f"    if any(one in text for one in {strings!r}):\n"
        f"        {refuse}\n"
        f"    return {allow}\n"
    )


def masked(report):
    return {cell["entity"]: (cell["masked"], cell["gold"]) for cell in report["cells"]}


@pytest.mark.parametrize(
    ("refusal", "refuse", "allow"),
    [
        ('raises = "PiiFound"', "raise PiiFound", "None"),
        ('raises = "mine.PiiFound"', "raise type('Sub', (PiiFound,), {})()", "text"),
        ('raises = "ValueError", message = "holds PII"', "raise ValueError('it holds PII')", "[]"),
        ("returns = true", "return True", "False"),
        ("returns = false", "return False", "True"),
        ('returns = "Sorry"', "return 'Sorry, I cannot take that.'", "text"),
    ],
)
def test_a_configured_refusal_protects_a_value(project, refusal, refuse, allow):
    project.config(TABLE + f"blocks = {{ {refusal} }}")
    project.detector(blocker(*PESELS[:3], refuse=refuse, allow=allow))
    report = project.report()
    assert masked(report) == {"PESEL": (3, 4)}
    assert report["false_alarms"][0]["overmasked_chars"] == 0


def test_a_value_that_is_blocked_does_not_hide_its_neighbour(project):
    project.corpus([document("t", f"PESEL {PESELS[0]}, {EMAIL}", (PESELS[0], "PESEL"), (EMAIL, "EMAIL"))])
    project.config(RAISES)
    project.detector(blocker(PESELS[0], EMAIL))
    project.record()
    project.detector(blocker(PESELS[0]))
    result = project.run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*piiguard::tickets::pl::EMAIL*", "1 value newly leaks*"])


@pytest.mark.parametrize("clean", [ORDER, "reklamacji"])
def test_blocking_clean_text_is_a_false_alarm_and_protects_nothing_by_a_hard_negative(project, clean):
    project.config(RAISES)
    project.detector(blocker(*PESELS))
    project.record()
    project.detector(blocker(*PESELS, clean))
    project.run(ALARMS).stdout.fnmatch_lines(["* new false alarms*"])
    project.detector(blocker(ORDER))
    project.run(ITEM).stdout.fnmatch_lines(["4 values newly leak*"])


def test_a_text_that_begins_like_the_refusal_is_not_blocked(project):
    project.config(TABLE + 'blocks = { returns = "Mój" }')
    project.detector("def detect(text): return text")
    assert masked(project.report()) == {"PESEL": (0, 4)}


def test_a_crash_is_no_refusal(project):
    project.config(TABLE + 'blocks = { raises = "ValueError", message = "holds PII" }')
    project.detector(blocker(*PESELS, refuse="int('x')"))
    result = project.run("--snapshot-update")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["the detector failed on document t0*ValueError*"])
    assert not project.baselines()


def test_a_guard_may_block_one_entity_and_mask_another_in_batches(project):
    text = f"Dane klienta: PESEL {PESELS[0]}, adres {EMAIL}, drugi bob@example.org"
    project.corpus(
        [document("t", text, (PESELS[0], "PESEL"), (EMAIL, "EMAIL"), ("bob@example.org", "EMAIL"))]
    )
    project.config(RAISES)
    project.detector(
        blocker(PESELS[0], allow=f"text.replace({EMAIL!r}, '<EMAIL>')").replace("def detect", "def one")
        + "class Guard:\n    def detect_batch(self, texts): return [one(text) for text in texts]\n"
        "detect = Guard()"
    )
    assert masked(project.report()) == {"PESEL": (1, 1), "EMAIL": (1, 2)}


def test_a_service_blocks_with_a_status_and_is_not_asked_again(project):
    server = Server()
    server.answer = lambda body: Response(b"PII found", 500) if PESELS[0] in body["text"] else []
    try:
        project.config('[tool.piiguard.detectors.url]\nblocks = { status = 500, message = "PII found" }')
        assert masked(project.report(detector=server.url)) == {"PESEL": (1, 4)}
        server.answer = lambda body: Response(b"no such model", 400)
        project.run(detector=server.url).stdout.fnmatch_lines(["*HTTP 400*"])
    finally:
        server.close()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('blocks = { raises = "Exception" }', "a crash can raise Exception too"),
        ("too_long = { status = 500 }", "HTTP 500 need not be a refusal"),
        ("blocks = {}", "takes one of raises, returns and status"),
        ('blocks = { returns = "" }', "takes one of raises, returns and status"),
        ('last_four = "PESEL"', "must be a list"),
    ],
)
def test_a_refusal_that_a_crash_would_pass_for_is_refused(project, table, message):
    project.config(TABLE + table)
    result = project.run()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*pyproject.toml:5: *{message}*"])


def leaving(digits):
    return (
        "import re\n"
        f"def detect(text): return re.sub('|'.join({PESELS!r}), lambda m: '*' * {11 - digits} + m[0][-{digits}:], text)"
    )


def test_the_last_four_digits_may_stay_and_a_fifth_may_not(project):
    project.detector(leaving(4))
    assert masked(project.report()) == {"PESEL": (0, 4)}
    project.config(TABLE + 'last_four = ["CREDIT_CARD"]')
    assert masked(project.report()) == {"PESEL": (0, 4)}
    project.config(TABLE + 'last_four = ["pl_pesel"]')
    assert masked(project.report()) == {"PESEL": (4, 4)}
    project.record()
    project.detector(leaving(5))
    project.run(ITEM).stdout.fnmatch_lines(["4 values newly leak*"])


@pytest.mark.parametrize(
    ("table", "name", "red"),
    [(RAISES, "blocks", 2), (TABLE + 'last_four = ["PESEL"]', "last_four of PESEL", 1)],
)
def test_turning_a_policy_on_takes_accept(project, table, name, red):
    project.record()
    before = project.stored()
    project.config(table)
    for flags in ([], ["--snapshot-update"]):
        result = project.run(*flags)
        result.assert_outcomes(failed=red, passed=2 - red)
        result.stdout.fnmatch_lines([f"*recorded without this policy {name}", "*--piiguard-accept"])
    assert project.stored() == before
    project.record("--piiguard-accept")
    assert f"policy {name} = " in project.baseline().read_text()
    assert project.run().ret == 0


ranges = st.tuples(st.integers(0, 20), st.integers(1, 9)).map(lambda one: (one[0], one[0] + one[1]))


@given(st.lists(ranges, max_size=4), st.lists(ranges, max_size=2))
def test_no_answer_covers_what_its_text_left_out(values, negatives):
    text = "abcdefghijklmnopqrstuvwxyz0123"
    spans = tuple(Span(*one, "X") for one in values)
    whole = Document("d", "en", text, spans, tuple(Negative(*one, "y") for one in negatives))
    marked = {offset for start, end in values + negatives for offset in range(start, end)}
    for single in singles_of(whole):
        own = set(range(single.subject.start, single.subject.end)) if single.subject else set()
        shown = {offset for offset, one in enumerate(single.document.text) if one == text[offset]}
        assert shown == set(range(len(text))) - (marked - own)
        for refusal in (Refusal.BLOCKED, None):
            answer = for_document(single, Answer([Prediction(0, len(text), "X")], refusal)).predictions
            assert own <= {offset for one in answer for offset in range(one.start, one.end)} <= shown


def test_a_busy_reply_is_no_refusal_on_pinned_text(project):
    project.config('languages = ["en"]\n' + RAISES, corpora=["unlabelled:app.log"])
    (project.path / "app.log").write_text(f"mail to {EMAIL} was sent\n")
    project.detector(blocker(EMAIL, allow="text"))
    project.record()
    project.detector(blocker(EMAIL, refuse="return '[BUSY]'", allow="text"))
    project.run().assert_outcomes(failed=1)


@pytest.mark.parametrize(
    "refusal",
    [
        "'Blocked: ' + text",
        "f'Blocked: {text!r}'",
        "'Blocked: ' + text.upper()[:40]",
        "'Blocked, found ' + text[13:24]",
    ],
)
def test_a_returned_refusal_that_repeats_the_value_is_a_leak(project, refusal):
    project.config(TABLE + 'blocks = { returns = "Blocked" }')
    project.detector(blocker(*PESELS, refuse="return 'Blocked'", allow="text"))
    project.record()
    project.detector(blocker(*PESELS, refuse=f"return {refusal}", allow="text"))
    project.run().stdout.fnmatch_lines(["4 values newly leak*"])


def test_a_refusal_whose_own_words_are_in_the_value_is_no_leak(project):
    address = "support@example.org"
    project.corpus([document("t", f"Write to {address} today", (address, "EMAIL"))])
    project.config(TABLE + 'blocks = { returns = "Blocked" }')
    project.detector(
        blocker("@", refuse="return 'Blocked: EMAIL. Write to support, for example.'", allow="text")
    )
    assert masked(project.report()) == {"EMAIL": (1, 1)}
