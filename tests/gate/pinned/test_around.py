"""Probes test the code around a pattern, and the summary names each pattern that has none."""

import pytest

from .support import ACCEPT, only_probes

HEAD = """
import json, re
from stdnum import luhn
STAFF = re.compile(r"\\bEMP-\\d{5,6}\\b")
MAIL = re.compile(r"\\b[a-z]+@[a-z]+(?:\\.[a-z]+)+\\b")
def spans(pattern, text, wanted=lambda value: True):
    return [(*m.span(), "ID") for m in pattern.finditer(text) if wanted(m[0])]
"""
SUB = "def detect(text): return re.sub(STAFF.pattern, '[ID]', text)"
BOTH = "def detect(text): return spans(STAFF, text) + spans(MAIL, text)"
LOOP = """
def detect(text):
    found = []
    for m in re.finditer(r"\\b\\d{9}\\b", text):
        if not luhn.is_valid(m[0]):
            continue
        found.append((*m.span(), "ID"))
    return found
"""
LISTED = """
TESTS = {"EMP-00000", "EMP-123456"}
def detect(text): return spans(STAFF, text, lambda value: value not in TESTS)
"""
LOADED = LISTED.replace('{"EMP-00000", "EMP-123456"}', "set(json.load(open('tests.json')))")
SKIPPING = LOOP.replace(r'r"\b\d{9}\b"', "STAFF").replace("not luhn.is_valid(m[0])", "m[0] in TESTS")
DOMAINS = """
SAFE = ("example.com", "corp.internal")
def detect(text): return spans(MAIL, text, lambda value: value.split("@")[1] not in SAFE)
"""
HOSTS = """
def detect(text):
    return spans(re.compile(r"\\b\\d{1,3}(?:\\.\\d{1,3}){3}\\b"), text, lambda value: not value.startswith(("10.", "192.168.")))
"""
CARDS = """
SAMPLES = ["4111111111111111"]
def detect(text): return spans(re.compile(r"\\b4\\d{15}\\b"), text, lambda v: luhn.is_valid(v) and v not in SAMPLES)
"""
BORN = """
def detect(text):
    return spans(re.compile(r"\\b\\d{8}\\b"), text, lambda v: 1900 <= int(v[:4]) and int(v[4:6]) <= 52 and len(set(v)) > 1)
"""
SSN = r"""def detect(text): return spans(re.compile(r"\b(?!000|666)\d{3}-\d{2}-\d{4}\b"), text)"""

BREAKS = {
    "count=1": (SUB, "text)'", "text, count=1)'"),
    "re.I as the count": (SUB, "text)'", "text, count=re.I)'"),
    "re.M as the count": (SUB, "text)'", "text, count=re.M)'"),
    "re.A as the count": (SUB, "text)'", "text, count=re.A)'"),
    "each value once": (BOTH, "spans(STAFF, text)", "[(text.index(v), text.index(v) + len(v), 'ID') for v in STAFF.findall(text)]"),
    "the first pattern that hits": (BOTH, " + ", " or "),
    "a long text": (BOTH, "return ", "return [] if len(text) > 4000 else "),
    "a cut text": (BOTH, "MAIL, text", "MAIL, text[:2000]"),
    "a short text": (BOTH, "return ", "return [] if len(text) < 10 else "),
    "the first line": (BOTH, "STAFF, text", "STAFF, text.split('\\n')[0]"),
    "break after a bad checksum": (LOOP, "continue", "break"),
    "break after an exclusion": (LISTED.partition("def")[0] + SKIPPING, "continue", "break"),
    "break after a loaded exclusion": (LOADED.partition("def")[0] + SKIPPING, "continue", "break"),
    "an exclusion as a prefix": (LISTED, "value not in TESTS", "not value.startswith(tuple(TESTS))"),
    "a part of an exclusion": (LISTED, "not in TESTS", "not in ' '.join(TESTS)"),
    "a loaded exclusion as a prefix": (LOADED, "value not in TESTS", "not value.startswith(tuple(TESTS))"),
    "a domain as an ending": (DOMAINS, 'value.split("@")[1] not in SAFE', "not value.endswith(SAFE)"),
    "a domain as a start": (DOMAINS, 'value.split("@")[1] not in SAFE', 'not value.split("@")[1].startswith(SAFE)'),
    "a shorter prefix": (HOSTS, '"192.168."', '"192.16"'),
    "a prefix anywhere": (HOSTS, 'not value.startswith(("10.", "192.168."))', '"192.168." not in value'),
    "a sample's issuer": (CARDS, "v not in SAMPLES", "v[:12] != SAMPLES[0][:12]"),
    "a lower limit": (BORN, "1900 <=", "1900 <"),
    "an upper limit": (BORN, "<= 52", "< 52"),
    "too few distinct digits": (BORN.replace("1900", "1000"), "> 1)", "> 2)"),
    "a wider lookahead": (SSN, "666", "66"),
}  # fmt: skip


@pytest.fixture
def guard(project):
    only_probes(project)
    (project.path / "tests.json").write_text('["EMP-73190", "EMP-550132"]')
    return lambda code: project.detector(HEAD + code)


@pytest.mark.parametrize(("code", "old", "new"), BREAKS.values(), ids=BREAKS)
def test_a_break_around_a_pattern_is_red(project, guard, code, old, new):
    guard(code)
    project.record()
    project.run().assert_outcomes(passed=1)
    start, found, rest = (code + "'").rpartition(old)
    assert found
    guard((start + new + rest)[:-1])
    project.run().stdout.fnmatch_lines(["*no longer masked*", "*1 failed*"])


@pytest.mark.parametrize("tests", ["[]", '["EMP-73190"]', '["EMP-73190", "EMP-73191", "EMP-901234"]'])
def test_a_loaded_list_of_exclusions_may_change_and_is_never_stored(project, guard, tests):
    guard(LOADED)
    project.record()
    (stored,) = [data for path, data in project.baselines().items() if path.name == "pinned.txt"]
    assert b"\nexclusion" in stored
    assert b"7319" not in stored
    assert b"55013" not in stored
    (project.path / "tests.json").write_text(tests)
    project.run().assert_outcomes(passed=1)


def test_every_run_names_every_pattern_that_has_no_probe(project, guard):
    names = [f"UNUSED_{letter}" for letter in "ABCDEFGHIJ"]
    code = "".join(f"{name} = re.compile(r'#{name[-1]}\\d+')\n" for name in names)
    code += f"def detect(text): return spans(STAFF, text) if text else [{', '.join(names)}]"
    guard(code)
    for result in (project.record(), project.run()):
        (line,) = [one for one in result.outlines if one.startswith("probes: none were found for")]
        assert all(name in line for name in names)
        assert "STAFF" not in line
    guard(code.replace("spans(STAFF, text)", "spans(STAFF, text, lambda value: False)"))
    project.run(*ACCEPT)
    project.run().stdout.fnmatch_lines(["probes: none were found for *mine.STAFF*"])


def test_patterns_that_the_budget_did_not_reach_are_named(project, guard):
    project.config('languages = ["en"]\nprobes = { calls = 3 }', ["probes"], probes=True)
    guard(BOTH)
    project.record("--piiguard-accept").stdout.fnmatch_lines(["probes: none were found for *mine.MAIL*"])
