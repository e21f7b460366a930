"""`piiguard check` on guards of text."""

import sys

import pytest

from ..support import faulty

ADDRESSES = r"""
import re
ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
"""


def use(checking, faults=(), placeholder=None):
    checking.project.detector(
        f"from faulty import make\ndetect = make(*{faults!r}, placeholder={placeholder!r})\n"
    )
    return faulty.make(*faults, placeholder=placeholder)


@pytest.mark.parametrize("placeholder", [None, "[REDACTED]"])
def test_a_sound_guard_has_no_findings_though_it_masks_some_passports_by_accident(checking, placeholder):
    use(checking, placeholder=placeholder)
    assert (checking.check(), checking.status) == ([], 0)
    assert checking.report["attempted"] == ["CREDIT_CARD", "EMAIL", "IP_ADDRESS", "US_SSN"]
    assert checking.printed.count("PASSPORT") == 1


@pytest.mark.parametrize("faults", [faulty.FIRST, faulty.SECOND], ids=["first", "second"])
def test_ten_faults_are_named_and_every_finding_reproduces(checking, faults):
    guard, sound = use(checking, faults), faulty.make()
    findings = checking.check()
    assert (checking.status, len(findings) <= 15, len(checking.printed.splitlines()) <= 80) == (1, True, True)
    for one in findings:
        assert guard(one["input"]) == one["output"] == checking.pasted(one["python"]) != sound(one["input"])
        assert one["summary"] in checking.printed
        if one["kind"] == "leak":
            nearest = eval(one["nearest"])
            assert guard(nearest) == sound(nearest) != nearest
    # A fault is named if, by itself, it changes the output for the input that a finding shows.
    named = [
        name
        for name in faults
        if any(faulty.make(name)(one["input"]) != sound(one["input"]) for one in findings)
    ]
    assert named == list(faults)


def test_findings_say_what_goes_wrong_and_the_commonest_comes_first(checking):
    checking.project.detector(
        "import re\n"
        "def detect(text):\n"
        "    text = re.sub(r'[a-zA-Z0-9._-]+@[\\w.-]+', '[EMAIL]', text, count=1)\n"
        "    return re.sub(r'\\bEMP-\\d{5}\\b', '[BADGE]', text)\n"
    )
    by_summary = {one["summary"]: one for one in checking.check()}
    summaries = list(by_summary)
    assert summaries[0] == "EMAIL leaks when the text has more than one such value"
    assert summaries.index("EMAIL leaks in full-width characters") > summaries.index(
        plus := next(one for one in summaries if "`+`" in one)
    )
    assert by_summary[plus]["input"] == by_summary[plus]["value"]
    (touched,) = (
        one for one in by_summary.values() if "BADGE" in one["entities"] and "touches" in one["summary"]
    )
    assert touched["input"] == touched["output"] == f"_{eval(touched['nearest'])}"


def test_one_anchor_is_one_finding(checking):
    checking.project.detector(
        "from faulty import make\nsound = make()\n"
        "def detect(text):\n"
        "    return sound(text) if sound(text).startswith('[') else text\n"
    )
    first, *_ = findings = checking.check()
    assert first["summary"].endswith("leak when any text stands before them")
    assert len(findings) == 1


def test_a_guard_that_keeps_the_last_four_digits_leaks_unless_that_is_its_policy(checking):
    checking.project.detector(
        "import re\n"
        "def detect(text):\n"
        "    return re.sub(r'(?<!\\d)(?:\\d[ -]?){9,15}(?=(?:[ -]?\\d){4}(?![ -]?\\d))', '[CARD]', text)\n"
    )
    assert "CREDIT_CARD partly leaks in every form that was tried" in [
        one["summary"] for one in checking.check("--calls=900")
    ]
    checking.project.config('[tool.piiguard.detectors."mine:detect"]\nlast_four = ["CREDIT_CARD"]')
    assert not any("every form" in one["summary"] for one in checking.check("--calls=900"))


def test_the_budget_holds_for_every_call_and_what_is_left_out_is_said(checking):
    checking.project.detector(
        "from faulty import *\nguard, calls = make(*FIRST), []\ndef detect(text):\n    calls.append(1)\n    return guard(text)\n"
    )
    assert checking.check("--calls=500")
    assert len(sys.modules["mine"].calls) == checking.report["calls"] <= 500
    assert "rarer inputs were not tried; --calls raises the budget" in checking.printed


def test_a_guard_that_raises_on_some_text_has_a_finding(checking):
    checking.project.detector(
        ADDRESSES
        + "def detect(text):\n    return ADDRESS.sub('[EMAIL]', text.encode('latin-1').decode('latin-1'))\n"
    )
    (failure,) = (one for one in checking.check("--calls=2500") if one["kind"] == "failure")
    assert "UnicodeEncodeError" in failure["summary"]
    with pytest.raises(UnicodeEncodeError):
        checking.pasted(failure["python"])


def test_a_leak_that_does_not_happen_again_is_not_green(checking):
    checking.project.detector(
        "from faulty import make\nsound, seen = make(), set()\n"
        "def detect(text):\n"
        "    is_new = text not in seen and text.endswith('_')\n"
        "    seen.add(text)\n"
        "    return text if is_new else sound(text)\n"
    )
    assert (checking.check(), checking.status) == ([], 1)
    assert "showed once and not again" in checking.printed


def test_spans_and_other_languages(checking):
    findings = checking.check("--lang=pl", "--calls=2500", detector="regex")
    assert "PESEL" in checking.report["attempted"]
    assert len(checking.printed.splitlines()) <= 80
    for one in findings[:5]:
        assert (one["language"], checking.pasted(one["python"])) == ("pl", one["output"])


def test_a_blocker(checking):
    checking.project.detector(
        ADDRESSES
        + "def detect(text):\n    if ADDRESS.search(text):\n        raise PermissionError('PII')\n    return text\n"
    )
    checking.project.config(
        '[tool.piiguard.detectors."mine:detect"]\nblocks = { raises = "PermissionError", message = "PII" }'
    )
    findings = checking.check("--calls=2000")
    assert checking.report["attempted"] == ["EMAIL"]
    assert {(one["kind"], one["output"] == one["input"]) for one in findings} == {
        ("leak", True),
        ("false alarm", False),
    }


def test_a_command(checking):
    (checking.path / "guard.py").write_text(
        ADDRESSES + "import json, sys\nfor line in sys.stdin:\n"
        "    print(json.dumps(ADDRESS.sub('[EMAIL]', json.loads(line)['input'])), flush=True)\n"
    )
    first, *_ = checking.check("--calls=900", detector=f"exec:{sys.executable} -S guard.py")
    assert checking.pasted(first["python"]) == first["output"]


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("detect = lambda text: text", ["--calls=400"], "masks none of the values in en, as text; --lang"),
        ("detect = lambda text: 1 / 0", [], "ZeroDivisionError"),
        ("", ["--lang=xx"], "--lang: there are no texts in 'xx'"),
        ("", ["--takes=steam"], "--takes: unknown carrier 'steam'; did you mean 'stream'?"),
        ("", ["--calls=5"], "--calls must be at least 400"),
        ("", ["--incidents=tickets.jsonl"], "the file exists, and is never overwritten"),
        ("", ["-o", "found.txt"], "must end in .json or .md or .html"),
    ],
)
def test_what_cannot_be_checked_is_an_error(checking, source, arguments, message):
    checking.project.detector(source)
    assert checking.command("check", "mine:detect", *arguments) == 2
    assert message in checking.printed


def test_a_list_that_the_guard_loads_is_never_shown(checking):
    (checking.path / "names.txt").write_text("wojtaszek\n")
    checking.project.detector(
        ADDRESSES
        + "NAMES = [re.compile(re.escape(one) + r'\\w*') for one in open('names.txt').read().split()]\n"
        "def detect(text):\n"
        "    for pattern in (ADDRESS, *NAMES):\n"
        "        text = pattern.sub('[GONE]', text)\n"
        "    return text\n"
    )
    checking.check("--calls=2000", "-o", "found.html", "-o", "found.md", "--incidents=found.jsonl")
    written = [path.read_text() for path in checking.path.glob("found.*")]
    assert len(written) == 4
    assert not any("wojtaszek" in one.lower() for one in (*written, checking.printed))


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        (r"[\w.+-]+(?=@)", "'***'", "EMAIL partly leaks in every form that was tried"),
        (r"\b\d{3}(?=-\d\d-\d{4})", "'XXX'", "US_SSN partly leaks in every form that was tried"),
        (
            r"\b\d{16}\b",
            "lambda one: base64.b64encode(one[0].encode()).decode()",
            "CREDIT_CARD leaks in every form that was tried: as Base64",
        ),
    ],
)
def test_a_mask_that_hides_little_is_an_attempt_and_a_leak(checking, pattern, replacement, words):
    checking.project.detector(
        f"import base64, re\ndetect = lambda text: re.sub({pattern!r}, {replacement}, text)\n"
    )
    assert words in [one["summary"] for one in checking.check("--calls=2500")]


def test_what_entities_leaves_out_is_said(checking):
    use(checking, faulty.FIRST)
    checking.project.config('entities = ["EMAIL"]')
    assert {
        entity
        for one in checking.check("--calls=2500")
        for entity in one["entities"]
        if one["kind"] == "leak"
    } == {"EMAIL"}
    assert "not checked, since `entities` leaves it out: CREDIT_CARD, IP_ADDRESS, US_SSN" in checking.printed
    assert "PASSPORT" not in checking.printed


def test_an_exception_on_one_word_is_one_finding(checking):
    checking.project.detector(
        ADDRESSES
        + "def detect(text):\n    if 'password' in text:\n        raise ValueError('no')\n    return ADDRESS.sub('[EMAIL]', text)\n"
    )
    assert [one["returned"] for one in checking.check("--calls=1500") if one["kind"] == "failure"] == [
        "ValueError: no"
    ]
