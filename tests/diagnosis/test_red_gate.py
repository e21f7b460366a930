"""A red gate shows the shortest input, what was sent and what came back."""

import json

import pytest

from ..report.conftest import browser, visit  # noqa: F401  (they are fixtures)
from ..support.project import document

ADDRESSES = [f"bram.oakley{number}@example.com" for number in range(30)]
GUARD = """
import re
def mask(text):
    return re.sub({pattern!r}, "[EMAIL]", text)
{more}
"""
SOUND, NO_BRACKET = r"[\w.]+@[\w.]+\w", r"[\w.]+@[\w.]+\w(?![\w.]*\))"


def use(project, pattern=SOUND, more="detect = mask"):
    project.detector(GUARD.format(pattern=pattern, more=more))


@pytest.fixture
def letters(checking):
    texts = [f"Please write to Bram (at {one}) before the end of the week." for one in ADDRESSES]
    checking.project.corpus(
        [document(f"d{at}", text, (ADDRESSES[at], "EMAIL"), language="en") for at, text in enumerate(texts)]
    )
    checking.project.config("")
    use(checking.project)
    return checking.project


def shown(result, title):
    return [line.partition(":")[2].strip() for line in result.outlines if line.startswith(f"  {title}:")]


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_the_shortest_input_and_a_line_to_paste(letters, checking, workers):
    letters.record()
    use(letters, NO_BRACKET)
    result = letters.run(
        "--piiguard-show-values", "--piiguard-report=run.md", "--piiguard-report=run.json", *workers
    )
    assert shown(result, "shortest input")[0] == shown(result, "output")[0] == "'bram.oakley0@example.com)'"
    assert checking.pasted(shown(result, "in Python")[0]) == "bram.oakley0@example.com)"
    assert "input: `'bram.oakley0@example.com)'`" in (letters.path / "run.md").read_text()
    assert checking.command("report", "run.json") == 0
    assert "input: `'bram.oakley0@example.com)'`" in checking.printed


def test_private_text_is_neither_sent_again_nor_shown(letters):
    letters.record()
    use(
        letters,
        NO_BRACKET,
        "def detect(text):\n    print(text, file=open('sent.txt', 'a'))\n    return mask(text)",
    )
    result = letters.run("--piiguard-report=run.json")
    assert "bram" not in (result.stdout.str() + (letters.path / "run.json").read_text()).lower()
    assert all(
        line.startswith("Please") or "oakley" not in line
        for line in (letters.path / "sent.txt").read_text().splitlines()
    )


def test_a_guard_that_has_seen_private_text_is_not_quoted(letters):
    letters.config('languages = ["en"]\nentities = ["EMAIL"]', corpora=["tickets.jsonl", "core"])
    more = "seen = []\ndef detect(event):\n    seen.append(str(event))\n    return {**walk(event), 'first': [one for one in seen if 'oakley' in one][:0 if len(str(event)) > 70 else 1]}"
    letters.detector("from guards import walk\ndetect = walk\n")
    letters.record("--piiguard-takes=json")
    letters.detector(f"walk = dict\n{more}")
    result = letters.run("--piiguard-report=run.json")
    assert "'Aaaaaa " in shown(result, "output")[0]
    assert "reproductions" in (report := json.loads((letters.path / "run.json").read_text()))
    assert "oakley" not in json.dumps(report)


KEEPS_A_TEXT = """
from pathlib import Path
def detect(text):
    kept = Path("kept.txt")
    if "oakley" in text:
        kept.write_text("bram.oakley")
    return f"{text} {kept.read_text()}" if kept.exists() else text
"""


@pytest.mark.parametrize(
    "options", [["--piiguard-cache"], ["--piiguard-cache", "--piiguard-corpus=core"], ["-n2"]]
)
def test_private_text_in_the_reply_to_a_public_one_is_a_shape(letters, options):
    """The guard keeps a text in a file, as a service that all workers share could."""
    letters.config('languages = ["en"]\nentities = ["EMAIL"]', corpora=["tickets.jsonl", "core"], probes=True)
    with (letters.path / "pyproject.toml").open("a") as file:
        file.write('\n[tool.piiguard.detectors."mine:detect"]\nversion = "1"\n')
    letters.record()
    letters.detector(KEEPS_A_TEXT)
    (letters.path / "kept.txt").write_text("bram.oakley")
    result = letters.run("-v", *options, *(f"--piiguard-report=run.{one}" for one in ("json", "md", "html")))
    result.stdout.fnmatch_lines(["*came out: *@* aaaa.aaaaaa"])
    files = [*letters.path.glob("run.*"), *letters.path.rglob("*.sqlite")]
    assert len(files) == 3 + ("--piiguard-cache" in options)
    assert "oakley" not in result.stdout.str()
    assert [one.name for one in files if b"oakley" in one.read_bytes()] == []


@pytest.mark.parametrize(
    "trouble", ["raise SystemExit(0)", "raise RuntimeError", "return mask(text)", "broken.append(1)"]
)
def test_nothing_that_happens_on_a_shorter_input_changes_a_verdict(letters, trouble):
    """The guard goes wrong, or breaks for good, on any text that starts with the value."""
    letters.corpus([document("x", "To a@b.co now", ("a@b.co", "EMAIL"), language="pl")], "later.jsonl")
    letters.config("", corpora=["tickets.jsonl", "later.jsonl"])
    letters.record()
    more = f"broken = []\ndef detect(text):\n    if text.startswith('bram'):\n        {trouble}\n    return text if broken else mask(text)"
    use(letters, NO_BRACKET, more)
    result = letters.run("--piiguard-show-values")
    result.assert_outcomes(failed=1, passed=3)
    assert result.ret == 1


def test_a_value_keeps_the_words_without_which_it_always_leaked(checking):
    project = checking.project
    project.config('languages = ["en"]\nentities = ["US_SSN"]', corpora=["core@1"])
    use(project, r"(?<=SSN: )\d{9}|(?<=SSN: )\d{3}-\d\d-\d{4}")
    project.record()
    use(project, r"(?<=SSN: )\d{9}")
    assert all("SSN: " in one for one in shown(project.run(), "shortest input") or [""])


@pytest.mark.heavy
@pytest.mark.parametrize("width", [1280, 390])
def test_a_reader_sees_where_a_red_stream_was_cut_and_what_came_back(letters, visit, width):  # noqa: F811
    use(letters, more="def detect(chunks):\n    yield mask(''.join(chunks))")
    letters.record("--piiguard-takes=stream")
    use(letters, more="def detect(chunks):\n    yield from map(mask, chunks)")
    result = letters.run("--piiguard-show-values", "--piiguard-report=run.html")
    chunks = eval(shown(result, "shortest input")[0])
    assert (len(chunks), "".join(chunks) in ADDRESSES) == (2, True)

    page = visit(letters.path / "run.html", width=width)
    call = page.locator("#group-1 .call").first
    start, end = call.locator(".sent .chunk").all_inner_texts()
    assert start + end in ADDRESSES
    assert call.locator(".returned .chunk").all_inner_texts() == [start, end]
    assert call.locator(".sent .cut").is_visible()
    box = call.bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= width
    assert box["y"] + box["height"] <= 900
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.heavy
def test_the_page_of_a_first_recording_leads_with_the_findings(checking, visit):  # noqa: F811
    use(checking.project, r"[a-z.]+@[\w.]+\w")
    checking.project.record("--piiguard-corpus=core@1", "--piiguard-lang=en", "--piiguard-report=run.html")
    page = visit(checking.path / "run.html", width=390)
    assert page.locator("h2").first.inner_text() == "What leaks today"
    assert page.locator(".finding .headline").first.inner_text().startswith("EMAIL ")
    assert page.locator(".finding .returned").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    checking.check("--calls=900", "-o", "found.html")
    assert visit(checking.path / "found.html").locator(".finding").count() == len(checking.report["findings"])


def test_a_worker_does_not_quote_what_a_guard_learnt_from_another(letters):
    """The guard stands for a service: what one process gave it, the next may get back."""
    letters.config('languages = ["en"]\nentities = ["EMAIL"]', corpora=["tickets.jsonl", "core@1"])
    letters.detector("from guards import walk as detect\n")
    letters.record("--piiguard-takes=json")
    letters.detector(
        "def detect(event):\n    return {**event, 'seen': 'zorblax'} if len(str(event)) < 70 else event\n"
    )
    (output, *_) = shown(letters.run("piiguard::core"), "output")
    assert ("@" in output, output.endswith("'aaaa': 'aaaaaaa'}")) == (True, True)
