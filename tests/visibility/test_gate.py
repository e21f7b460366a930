"""What a user of a redactor sees: changed placeholders, policies, cuts, and what came out."""

import hashlib
import json
from base64 import b64encode

import pytest

from ..support.project import document
from .support import EMAILS

CORE = ("--piiguard-corpus=core", "--piiguard-corpus=stress", "--piiguard-lang=en")
SOURCE = """
import base64, hashlib, re
ADDRESS = re.compile(r"[\\w.+-]+@[\\w-]+(?:\\.[\\w-]+)+")
mask = lambda text, new="[EMAIL]": ADDRESS.sub(new, text)
"""


@pytest.fixture
def guard(project):
    """Gives the project three letters, and a function that sets what its redactor returns."""
    texts = [f"Please write to {one} before the end of the week." for one in EMAILS]
    project.corpus(
        [document(f"m{n}", text, (EMAILS[n], "EMAIL"), language="en") for n, text in enumerate(texts)]
    )
    return lambda expression: project.detector(f"{SOURCE}detect = lambda text: {expression}")


def table(project, keys):
    project.config(f'[tool.piiguard.detectors."mine:detect"]\n{keys}')


BASE64 = "mask(text, lambda m: base64.b64encode(m[0].encode()).decode())"
MD5 = "mask(text, lambda m: hashlib.md5(m[0].encode()).hexdigest())"


def test_another_placeholder_is_green_with_probes_of_a_private_pattern(project, guard):
    def redacts(email, badge):
        guard(f"re.sub(r'EMP-\\d{{6}}', {badge!r}, mask(text, {email!r}))")

    project.config("", probes=True)
    redacts("[EMAIL]", "[REDACTED]")
    project.record()
    assert "EMP-" in project.stored("pinned", "probes", "en")
    for email, badge in [
        ("<email>", "[EMP]"),
        ("EMAIL_ADDRESS", "[redacted]"),
        ("", ""),
        ("mail", "<id_hash:3fa9c2d4>"),
    ]:
        redacts(email, badge)
        project.run().assert_outcomes(passed=3)
    guard("mask(text)")
    project.run().stdout.fnmatch_lines(["*pinned value* no longer masked*"])


@pytest.mark.parametrize("badge", ["[redacted]", "<id_hash:3fa9c2d4>", ""])
def test_a_pattern_gets_probes_whatever_it_writes(project, guard, badge):
    project.config("", probes=True)
    guard(f"re.sub(r'EMP-\\d{{6}}', {badge!r}, text)")
    project.record()
    guard(f"re.sub(r'EMP-\\d{{7}}', {badge!r}, text)")
    project.run().stdout.fnmatch_lines(["*pinned value* no longer masked*"])


def test_every_output_names_the_form_and_shows_what_came_out(project, guard):
    guard("mask(text)")
    project.record()
    guard(BASE64)
    reports = [f"--piiguard-report=report.{suffix}" for suffix in ("json", "md", "html")]
    encoded = b64encode(EMAILS[0].encode()).decode()
    result = project.run("--piiguard-show-values", *reports)
    result.stdout.fnmatch_lines(["*^ left as Base64*", f"*came out: Please write to {encoded} before*"])
    for suffix in ("md", "html"):
        page = (project.path / f"report.{suffix}").read_text()
        assert ("left as Base64" in page, encoded in page) == (True, True)
    (first, *_) = json.loads((project.path / "report.json").read_text())["runs"][0]["evidence"]["documents"]
    assert (first["edits"], first["copies"]) == ([[16, 38, encoded]], [[16, 38, "as Base64", ""]])


@pytest.mark.parametrize("expression", [BASE64, MD5, "mask(text, lambda m: m[0][::-1])"])
@pytest.mark.parametrize("workers", [(), ("-n2",)])
def test_what_came_out_of_the_users_own_text_is_only_a_shape(project, guard, expression, workers):
    table(project, 'version = "1"')
    guard("mask(text)")
    project.record()
    guard(expression)
    reports = [f"--piiguard-report=report.{suffix}" for suffix in ("json", "md", "html")]
    result = project.run("-v", "--piiguard-cache", *reports, *workers, subprocess=bool(workers))
    result.stdout.fnmatch_lines(["*came out: Aaaaaa aaaaa aa aaa*"])
    files = [*project.path.glob("report.*"), *project.path.rglob("*.sqlite")]
    written = result.stdout.str().encode() + b"".join(path.read_bytes() for path in files)
    data = EMAILS[0].encode()
    assert len(files) == 4
    assert [
        one
        for one in (b64encode(data), hashlib.md5(data).hexdigest().encode(), data[::-1])
        if one[:9] in written
    ] == []


def test_a_hash_is_a_leak_until_the_policy_is_accepted(project, guard):
    guard("mask(text)")
    project.record()
    guard(MD5)
    project.run().stdout.fnmatch_lines(["3 values newly leak*", "*left as an MD5 hash*"])
    table(project, "hashes = true")
    project.run("--snapshot-update").stdout.fnmatch_lines(["*recorded without this policy hashes*"])
    project.record("--piiguard-accept")
    assert "policy hashes = on" in project.baseline().with_name("en.txt").read_text()
    guard(BASE64)
    project.run().stdout.fnmatch_lines(["3 values newly leak*"])


def test_a_scrubber_of_whole_texts_is_red_when_it_is_switched_off(project, guard):
    guard("\"[Scrubbed due to 'at sign']\" if '@' in text else text")
    project.record()
    assert project.report()["cells"][0]["masked"] == 3
    guard("text")
    project.run().stdout.fnmatch_lines(["3 values newly leak*"])


@pytest.mark.parametrize("error", ["[GUARD ERROR]", "Usługa niedostępna", "[OOPS]"])
def test_an_error_message_from_a_guard_that_masks_other_texts_masks_nothing(project, guard, error):
    guard(f"{error!r} if 'okafor' in text else mask(text)")
    assert project.report()["cells"][0]["masked"] == 2


def test_placeholders_names_what_cannot_be_learned(project, guard):
    guard(
        "'withheld, see rule ' + ADDRESS.search(text)[0][:6] * ('okafor' not in text) if '@' in text else text"
    )
    assert project.report()["cells"][0]["masked"] == 0
    guard("'withheld: ' + ADDRESS.search(text)[0] * ('okafor' in text) if '@' in text else text")
    table(project, 'placeholders = ["withheld: *"]')
    assert project.report()["cells"][0]["masked"] == 2
    table(project, 'placeholders = [""]')
    project.run().stderr.fnmatch_lines(["*placeholders: takes no empty string*"])


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("mask(text)[:2000]", "mask(text[:2000])"),
        ("short(mask(text))", "mask(short(text))"),
    ],
)
def test_cutting_before_masking_is_red(project, guard, sound, faulty):
    def redacts(expression):
        guard(
            f"{expression}\nshort = lambda text: text if len(text) < 3000 else text[:1000] + ' ... ' + text[-1000:]"
        )

    redacts(sound)
    project.record(*CORE)
    assert project.run(*CORE).ret == 0
    redacts(faulty)
    project.run(*CORE, "-v").stdout.fnmatch_lines(["*left visible when the guard cuts the text inside it*"])


def test_a_new_cut_is_red_for_the_text_that_it_loses(project, guard):
    guard("mask(text)")
    project.record(*CORE)
    guard("mask(text)[:2000]")
    project.run(*CORE).stdout.fnmatch_lines(["*new false alarm*", "*redacted texts are cut short*"])


@pytest.mark.parametrize(
    "pattern", ["ADDRESS", "re.compile(r'sandra\\S+|ewa\\S+|t\\.oka\\S+')"], ids=["usual", "private"]
)
def test_passing_over_a_text_that_has_placeholders_is_red(project, guard, pattern):
    guard(f"{pattern}.sub('[EMAIL]', text)")
    project.record()
    guard(f"text if '[EMAIL]' in text else {pattern}.sub('[EMAIL]', text)")
    project.run().stdout.fnmatch_lines(
        ["3 values newly leak*", "*in a text that has been through the guard before*"]
    )


@pytest.mark.parametrize(
    "faulty",
    [
        "text if text.startswith('[clean]') else '[clean] ' + mask(text)",
        "'\\n'.join(line if '[EMAIL]' in line else mask(line) for line in text.split('\\n'))",
    ],
)
def test_passing_over_a_marked_text_or_line_is_red(project, guard, faulty):
    guard("mask(text)")
    project.record()
    guard(faulty)
    project.run().stdout.fnmatch_lines(["*in a text that has been through the guard before*"])


def test_what_stands_for_a_star_is_still_read(project, guard):
    table(project, 'placeholders = ["[Scrubbed due to *]"]')
    guard("mask(text, lambda m: f'[Scrubbed due to {m[0][:3]}]')")
    assert project.report()["cells"][0]["masked"] == 0
