"""What a detector loads at run time is pinned, and never stored or printed."""

import json
import re
import string
from random import Random

import pytest

from ...report.support import printed
from ..test_git import commit, git
from .support import ACCEPT, only_probes

NAMES = ["Zofia Wronska", "Ignatius Okonkwo", "Müller-Thurgau", "Brzezinski", "Whitefield", "欧阳娜娜"]
RULES = {"CUSTOMER": r"Customer No\. \d{7,8}", "STAFF": r"EMP-\d{5,6}", "GUEST": r"GST-\d{5,6}"}
DENY_LIST = r"[re.compile(r'\b(?:%s)\b' % '|'.join(map(re.escape, WORDS)), re.I)]"
FROM_JSON = r"[re.compile(r'\b(?:' + rule + r')\b') for rule in WORDS.values()]"
DETECTOR = """
import json, re, types
WORDS = json.load(open("words.json", encoding="utf-8"))
PATTERNS = {patterns}
def detect(text):
    return [(*m.span(), "PERSON") for one in PATTERNS for m in one.finditer(text) if m[0]]
"""


def loads(project, words, patterns):
    (project.path / "words.json").write_text(json.dumps(words), encoding="utf-8")
    project.detector(DETECTOR.format(patterns=patterns))


def all_output(project, *results):
    files = [path for path in project.path.rglob("*") if path.is_file() and path.name != "words.json"]
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in files]
    return "\n".join([*texts, *(one.stdout.str() + one.stderr.str() for one in results)]).casefold()


@pytest.fixture
def listed(project):
    only_probes(project)
    loads(project, NAMES, DENY_LIST)
    project.recording = project.record("-v")
    return project


@pytest.fixture
def ruled(project):
    only_probes(project)
    loads(project, RULES, FROM_JSON)
    project.record()
    return project


@pytest.mark.parametrize(
    ("words", "patterns"),
    [
        (NAMES, DENY_LIST.replace(", re.I", "")),
        ([name.split()[0] for name in NAMES], DENY_LIST),
        ([name[:8] for name in NAMES], DENY_LIST.replace(r")\b'", ")'")),
        (NAMES[:3], DENY_LIST),
        ([name for name in NAMES if name != "Whitefield"], DENY_LIST),
        ([name.replace("Whitefield", "Whitfields") for name in NAMES], DENY_LIST),
        ([*NAMES[1:], "Ann Lee"], DENY_LIST),
        (NAMES, DENY_LIST.replace(r"\b(", r"(?<!=)\b(")),
        ([], DENY_LIST),
    ],
    ids=[
        "case",
        "first names",
        "cut",
        "first entries",
        "one fewer",
        "same shape",
        "swapped",
        "boundary",
        "empty",
    ],
)
def test_a_deny_list_that_masks_less_is_red_and_shows_no_name(listed, words, patterns):
    loads(listed, words, patterns)
    red = listed.run("-v", "--piiguard-report=r.json", "--piiguard-report=r.html", "--piiguard-report=r.md")
    red.assert_outcomes(failed=1)
    red.stdout.fnmatch_lines(["*no longer masked*"])
    assert listed.run("--snapshot-update").ret == 1
    accepted = listed.run(*ACCEPT)
    assert listed.run().ret == 0
    shown = all_output(listed, listed.recording, red, accepted)
    assert not [word for name in NAMES for word in re.findall(r"\w{4,}", name) if word.casefold() in shown]


@pytest.mark.parametrize(
    ("words", "patterns"),
    [
        (NAMES[::-1], DENY_LIST),
        ([*NAMES, "Abernethys", "Ann Lee"], DENY_LIST),
        ([name.upper() for name in NAMES], DENY_LIST),
        (NAMES, r"[re.compile(re.escape(word).replace('\\ ', r'\s+') + r'\w*', re.I) for word in WORDS]"),
        ([], DENY_LIST.replace("WORDS", repr(NAMES))),
    ],
    ids=["reordered", "more", "capitals", "a pattern each", "moved into the code"],
)
def test_a_deny_list_that_masks_as_much_is_green(listed, words, patterns):
    loads(listed, words, patterns)
    listed.run().assert_outcomes(passed=1)
    listed.record()
    listed.run().assert_outcomes(passed=1)


def test_a_list_may_come_to_be_looked_up_with_no_pattern(listed):
    source = (listed.path / "mine.py").read_text().partition("PATTERNS")[0]
    source += """def detect(text):
        starts = [(at, word) for word in WORDS for at in range(len(text)) if text[at:].lower().startswith(word.lower())]
        return [(at, at + len(word), "PERSON") for at, word in starts]
    """
    listed.detector(source)
    listed.run().assert_outcomes(passed=1)


def test_the_black_box_stores_neither_a_loaded_label_nor_a_seed_that_is_on_a_list(project):
    project.config('languages = ["en"]\nprobes = { calls = 400 }', ["probes"], probes=True)
    (project.path / "words.json").write_text(json.dumps({"Kowalczyk": ["@", "main street"]}))
    project.detector(
        "import json\nWORDS = json.load(open('words.json'))\n"
        "def detect(text):\n"
        "    found = [(text.lower().find(one), len(one), label) for label in WORDS for one in WORDS[label]]\n"
        "    return [(max(at - 9, 0), min(at + size + 12, len(text)), label) for at, size, label in found if at >= 0]\n"
    )
    shown = all_output(project, project.record("--piiguard-report=r.json"))
    assert 'label "a loaded label"' in shown
    assert "kowalczyk" not in shown
    assert "main street" not in "".join(re.findall("⟦.*?⟧", shown))


def test_a_second_recording_changes_nothing(listed):
    before = listed.baselines()
    listed.record().stdout.no_fnmatch_line("*new or changed*")
    assert listed.baselines() == before


def test_one_name_that_the_code_skips_in_a_long_list_is_red(project):
    random = Random(0)
    words = ["".join(random.choices(string.ascii_lowercase, k=7)) for _ in range(300)]
    only_probes(project)
    loads(project, words, DENY_LIST)
    project.record()
    project.detector(DETECTOR.format(patterns=DENY_LIST).replace("if m[0]]", "if m[0] != WORDS[77]]"))
    project.run().stdout.fnmatch_lines(
        ["*300 loaded values of this shape were masked, now 299; pattern mine.PATTERNS: *"]
    )


@pytest.mark.parametrize(
    "changed",
    [
        {"CUSTOMER": r"Customer No\. \d{8}"},
        {"CUSTOMER": r"Customer No\. [1-9]\d{6,7}"},
        {"CUSTOMER": r"Client No\. \d{7,8}"},
        {"CUSTOMER": r"Customer Nr\. \d{7,8}"},
        {"GUEST": r"GST-\d{6}"},
        {"GUEST": r"GSU-\d{5,6}", "NEW": r"BBB-\d{5,6}"},
        {"STAFF": r"EMP_\d{5,6}"},
        {"STAFF": r"EMP-\d{5,6}(?!,)"},
    ],
)
def test_a_narrowed_rule_from_json_is_red(ruled, changed):
    loads(ruled, RULES | changed, FROM_JSON)
    result = ruled.run("-v")
    result.assert_outcomes(failed=1)
    assert "customer" not in all_output(ruled, result)


@pytest.mark.parametrize(
    "changed",
    [
        {"CUSTOMER": r"Customer (?:No|Nr)\.?\s+\d{6,9}"},
        {"STAFF": r"[A-Z]{3}-\d{5,6}"},
        {"STAFF": r"(?:EMP|CTR)[-_]?\d+"},
        {"STAFF": r"E[A-Z]{2}-\d{5,6}", "GUEST": r"GS[R-U]-\d{5,6}"},
        {"NEW": r"ABC-\d{3}"},
    ],
)
def test_a_widened_rule_from_json_is_green(ruled, changed):
    loads(ruled, RULES | changed, FROM_JSON)
    result = ruled.run()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*may repeat*")
    ruled.record()
    ruled.run().assert_outcomes(passed=1)


def test_the_cache_does_not_hide_a_shorter_list(listed):
    listed.config(
        'languages = ["en"]\n[tool.piiguard.detectors."mine:detect"]\nversion = "1"', ["probes"], True
    )
    listed.record("--piiguard-cache")
    loads(listed, NAMES[1:], DENY_LIST)
    listed.run("--piiguard-cache").assert_outcomes(failed=1)


def test_a_rule_from_json_travels_through_the_carrier(project):
    only_probes(project)
    loads(project, RULES, FROM_JSON)
    guard = (project.path / "mine.py").read_text().partition("def detect")[0]
    guard += "def detect(chunks):\n    for text in {}:\n        for one in PATTERNS: text = one.sub('[ID]', text)\n        yield text\n"
    project.detector(guard.format("[''.join(chunks)]"))
    project.record("--piiguard-takes=stream")
    assert project.run("--piiguard-takes=stream").ret == 0
    project.detector(guard.format("chunks"))
    project.run("--piiguard-takes=stream", "piiguard::probes::en::pinned").assert_outcomes(failed=1)


def test_diff_shows_an_accepted_loss_by_its_shape(listed, capsys):
    git(listed, "init", "-b", "main")
    commit(listed)
    loads(listed, NAMES[1:], DENY_LIST)
    listed.run(*ACCEPT)
    output = printed(capsys, "diff")
    assert "⟦Aaaaa Aaaaaaa⟧" in output
    assert "Zofia" not in output


def test_a_module_that_git_ignores_is_no_source_code(project):
    only_probes(project)
    (project.path / "ci").mkdir()
    (project.path / "pyproject.toml").rename(project.path / "ci/gate.toml")
    git(project, "init", "-b", "main")
    (project.path / ".gitignore").write_text("customers.py\n")
    (project.path / "customers.py").write_text(f"WORDS = {NAMES!r}\n", encoding="utf-8")
    source = DETECTOR.format(patterns=DENY_LIST)
    project.detector(re.sub("WORDS = .*", "from customers import WORDS", source))
    project.record("--piiguard-config=ci/gate.toml")
    (stored,) = project.path.glob("ci/**/pinned.txt")
    assert b"Okonkwo" not in stored.read_bytes()


def test_the_user_can_ask_for_the_words_and_take_that_back(listed):
    listed.config('languages = ["en"]\nprobes = { word_lists = true }', ["probes"], probes=True)
    listed.record()
    assert "ignatius okonkwo" in all_output(listed)
    only_probes(listed)
    listed.run().stdout.fnmatch_lines(
        ["probes: the baseline may repeat private text that the detector loads*"]
    )
    listed.record()
    assert "okonkwo" not in all_output(listed)


def each(source, flags=0):
    return f"[re.compile({source}, {flags}) for word in WORDS]"


JOINED = "'|'.join(map(re.escape, WORDS))"
WAYS = {
    "with an ending": each(r"re.escape(word) + r'\w*'"),
    "in any case": each(r"r'\b' + re.escape(word.upper()) + r'\b'", "re.I"),
    "after any letters": each(r"r'\w*' + re.escape(word)"),
    "spaced out": each(r"r'\W*'.join(map(re.escape, word))"),
    "a class for each letter": each("''.join('[%s]' % re.escape(one.lower() + one.upper()) for one in word)"),
    "as escapes": each(r"''.join('\\u%04x' % ord(one) for one in word)"),
    "optional": each(r"r'\w+(?:%s)?' % re.escape(word)"),
    "as a key": each(r"r'(?<=%s=)\d{4}' % re.escape(word)"),
    "in a lookahead": each(r"r'\d{3}(?= %s)' % re.escape(word)"),
    "twice": each(r"r'(%s)-\1' % re.escape(word)"),
    "as a group's name": each(r"r'(?P<g%s>\d{5})' % re.sub(r'\W', '', word)"),
    "in a comment": each(r"r'\d{6}(?#%s)' % word"),
    "in an address": each(r"re.escape(word) + r'@\w+\.com'"),
    "one list": f"[re.compile({JOINED})]",
    "beside a shape": f"[re.compile(r'\\d{{9}}|' + {JOINED})]",
    "repeated": f"[re.compile(r'(?:(?:%s) ?)+' % {JOINED})]",
    "two lists": f"[re.compile(r'(?:%s) (?:%s)' % ({JOINED}, {JOINED}))]",
    "refused": f"[re.compile(r'\\b(?!%s)\\w{{7,}}' % {JOINED})]",
    "as keys": "(KEYED := {word: re.compile(r'\\d{%d}' % len(word)) for word in WORDS}).values()",
    "as attributes": "vars(HELD := types.SimpleNamespace(**{word: re.compile(re.escape(word)) for word in WORDS})).values()",
    "not parsed": "[__import__('regex').compile('(?:%s){e<=1}' % re.escape(word)) for word in WORDS]",
}
ALPHABETS = [
    string.ascii_lowercase, string.ascii_uppercase, string.digits, string.ascii_letters + string.digits + "!$%&",
    "ąćęłńóśźżŁŻ", "жщюяфыэЖЩ", "欧阳娜王李赵钱孙", "कखगचजटडतपबमि",
]  # fmt: skip


@pytest.mark.parametrize("way", WAYS)
def test_no_loaded_word_reaches_a_file_or_the_output(project, way):
    random = Random(way)
    alphabets = random.sample(ALPHABETS, 5)
    # Four digits are in some probe or digest by chance.
    words = [
        "".join(random.choices(one, k=random.randint(7 if one.isdigit() else 4, 11))) for one in alphabets
    ]
    only_probes(project)
    loads(project, words, WAYS[way])
    # This detector also prints and logs what it gets, and raises with a word in its message.
    noisy = (
        "    print(text); __import__('logging').error(text)\n    if '\\t' in text: raise KeyError(WORDS)\n"
    )
    source = (project.path / "mine.py").read_text().replace("(text):\n", "(text):\n" + noisy)
    project.detector(source)
    reports = [f"--piiguard-report={{}}.{ending}" for ending in ("json", "md", "html")]
    recording = project.record("--piiguard-accept", "-v", "-rA", *(one.format("green") for one in reports))
    project.detector(source.replace("if m[0]]", "if m.end() % 2]"))
    red = project.run("-v", "--showlocals", "--junitxml=junit.xml", *(one.format("red") for one in reports))
    assert red.ret == (way not in ("twice", "not parsed"))
    shown = all_output(project, recording, red)
    letters = re.sub(r"[\W_]", "", shown)
    assert not [
        word for word in words if word.casefold() in shown or (len(word) > 6 and word.casefold() in letters)
    ]
