"""Guards that fail open, truncate, crash, hang, refuse or take quadratic time."""

import json
import signal

import pytest

from tests.support.project import DATA, needs_data

SOUND = r"""
import base64, re, time
EMAIL = re.compile(r"(?<![\w.])[\w.]{1,64}@example\.(?:com|net)")
BLOB = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{32}(?![\w+/])")
class TooLong(Exception): pass
def hidden(blob):
    return "[EMAIL]" if b"@example" in base64.b64decode(blob[0]) else blob[0]
def mask(text):
    return BLOB.sub(hidden, EMAIL.sub("[EMAIL]", text))
def walk(data):
    if isinstance(data, dict):
        return {walk(key): walk(inner) for key, inner in data.items()}
    return list(map(walk, data)) if isinstance(data, list) else mask(data) if isinstance(data, str) else data
def detect(text):
    {fault}
    return mask(text)
"""
EMAIL, GROWTH, REFUSALS = (f"piiguard::limits::en::{name}" for name in ("EMAIL", "growth", "refusals"))


@pytest.fixture
def guard(project):
    def write(fault="", top=12_000, timeout=60, more=""):
        table = (
            f'[tool.piiguard.detectors."mine:detect"]\nlimits = {{ top_size = {top}, timeout = {timeout} }}'
        )
        project.config(f'entities = ["EMAIL"]\n{table}\n{more}', corpora=["limits"])
        project.detector(SOUND.replace("{fault}", fault))

    write()
    return write


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("if len(text) > 10_000: return text", "all * have longer_than_10000=yes*"),
        ("return mask(text[:5000]) + text[5000:]", "*longer_than_1000*"),
        ("return mask(text[:2000]) + text[2000:-2000] + mask(text[-2000:]) if len(text) > 4000 else mask(text)", "*position=middle*"),
        ("return BLOB.sub(hidden, EMAIL.sub('[EMAIL]', text, count=100))", "it has *input=repeated*"),
        ("return BLOB.sub(hidden, EMAIL.sub('[EMAIL]', text), count=1)", "it has *encoding=base64*"),
    ],
)  # fmt: skip
def test_a_guard_that_fails_open_is_red_with_the_cause(project, guard, fault, cause):
    project.record(EMAIL)
    guard(fault)
    project.run(EMAIL).stdout.fnmatch_lines(["*newly leak*", cause])


def test_a_first_recording_says_what_leaks_only_at_a_limit(project, guard):
    guard("if len(text) > 5000: return text")
    smallest = "10,000 characters of prose, with a sentence of values at the start"
    project.record(EMAIL).stdout.fnmatch_lines(
        [f"limits: * masked in a short text leak*the smallest is {smallest}"]
    )


@needs_data
def test_the_reported_faults_are_red_at_the_default_size(project, guard):
    rows = [json.loads(line) for line in (DATA / "path-faults.jsonl").read_text().splitlines()]
    inputs = {row["kind"]: row["input"] for row in rows}
    guard(top=1_000_000)
    assert project.record().parseoutcomes() == {"passed": 4}
    run = inputs["fail_open"]
    guard(f"if {run['repeat']!r} * {run['times']} in text: return text", top=1_000_000)
    project.run(EMAIL).stdout.fnmatch_lines(["2 values newly leak*", "all 2 have *run=digits_and_dots*"])
    guard(f"if text == {inputs['encoded_value']!r}: return BLOB.sub(hidden, text, count=1)", top=1_000_000)
    project.run(EMAIL).stdout.fnmatch_lines(["1 value newly leaks*", "it has *encoding=base64*copies=2*"])


def test_quadratic_time_is_red_with_its_input(project, guard):
    project.record(GROWTH)
    guard(r"re.search(r'(?:\d\.){2,}x', text)")
    result = project.run(GROWTH, "--snapshot-update")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["1 input newly takes quadratic time*", "*'7.3.' * *s of CPU time, but *"])


@pytest.mark.parametrize(
    ("fault", "lines"),
    [
        ("text[0]", ["*IndexError*", "the input: ''"]),
        ("if len(text) > 5000: raise TooLong", ["*TooLong*", "the input: 10,000 characters*", "*too_long*"]),
        (
            "if len(text) > 5000: text = 'Bad gateway'",
            ["*taken for a failure*", "the input: 10,000 characters*"],
        ),
        ("re.match(r'(\\s+)+x', text)", ["the detector hangs on ' ?t ?t*: no answer in 0.5 seconds"]),
        ("if not text: time.sleep(600)", ["the detector hangs on '': *"]),
        ("try: text or time.sleep(600)\n    except BaseException: pass", ["the detector hangs on '': *"]),
    ],
)
def test_a_crash_or_a_hang_is_never_recorded(project, guard, fault, lines):
    guard(fault, timeout=0.5 if "hangs" in lines[0] else 60)
    before = signal.getsignal(signal.SIGVTALRM)
    result = project.run("--snapshot-update", EMAIL)
    assert result.ret == 1
    result.stdout.fnmatch_lines(lines)
    assert not project.baselines()
    assert (signal.getsignal(signal.SIGVTALRM), signal.getitimer(signal.ITIMER_VIRTUAL)) == (before, (0, 0))


def test_a_refusal_can_be_recorded_and_a_new_one_is_red(project, guard):
    too_long = 'too_long = { raises = "TooLong" }'
    guard("if len(text) > 10_000: raise TooLong", more=too_long)
    project.record().stdout.fnmatch_lines(["*limits en*/*characters"])
    guard("if len(text) > 5_000: raise TooLong", more=too_long)
    result = project.run()
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["3 texts are newly refused*", "*refused as too long: 10,000 characters*"])
    guard("if len(text) > 10_000: return text", more=too_long)
    project.run(EMAIL).stdout.fnmatch_lines(["*newly leak*"])


def test_a_blocker_that_reads_only_the_start_is_red(project, guard):
    blocks = "blocks = { returns = true }"
    guard("return bool(EMAIL.search(text))", top=2_000, more=blocks)
    project.record()
    guard("return bool(EMAIL.search(text[:1500]))", top=2_000, more=blocks)
    project.run(EMAIL).stdout.fnmatch_lines(["*newly leak*"])


def test_a_lower_top_size_takes_accept(project, guard):
    project.record(EMAIL)
    guard(top=5_000)
    result = project.run(EMAIL, "--snapshot-update")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["not comparable*top_size=12000*top_size=5000*", "*--piiguard-accept*"])


def test_a_run_may_be_masked_as_a_whole(project, guard):
    guard(r"text = re.sub(r'[\w.:@]{40,}|\d[\d .-]{40,}', '[SECRET]', text)", top=4_000)
    project.record(EMAIL)


def test_limits_runs_only_when_named_and_a_model_or_a_service_gets_less(project):
    def listed(detector, *flags):
        return project.run("--collect-only", *flags, detector=detector).stdout.str()

    assert "limits" not in listed("regex", "-q")
    assert "limits::pl::growth" in listed("regex", "-q", "--piiguard-corpus=limits", "--piiguard-lang=pl")
    assert "growth" not in listed("http://127.0.0.1:1/", "-q", "--piiguard-corpus=limits")


def test_a_report_with_limits_opens_again(project, guard):
    from pytest_piiguard.report.files import report_from

    guard(top=2_000)
    report = project.report(
        "--snapshot-update", "--piiguard-report=report.html", "--piiguard-report=report.md"
    )
    assert [one["quadratic"] for one in report["growth"][0]["timings"]] == [False] * 11
    assert report["refusals"][0]["shortest_refused"] is None
    assert len(report_from(report).items) == 4


@pytest.mark.parametrize(
    ("takes", "body"),
    [
        ("stream", "return [mask(''.join(text))]"),
        ("json", "return walk(text)"),
    ],
)
def test_limits_travels_in_a_carrier(project, guard, takes, body):
    guard(body, top=2_000, more=f'takes = "{takes}"')
    report = project.report("--snapshot-update")
    assert report["passed"]
    assert report["cells"][0]["masked"] > 0.6 * report["cells"][0]["gold"]
    assert (report["valid_results"][0]["documents"], report["growth"][0]["passed"]) == (34, 11)
