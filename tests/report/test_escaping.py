"""Users' text stays text in every report, and their values stay out unless they ask."""

import gzip
import re
from base64 import b64decode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_piiguard.report.escaping import code, fenced, legible, prose, table_row

from ..support.project import PESELS, document
from .support import EVERY_FORMAT, MARKDOWN, Parsed, open_cell, printed, saved

PARTS = [
    "</script><img src=x>",
    "'\"><u>",
    "`[a](b)|",
    "@team #1 ~~s~~",
    "{{7*7}}",
    "\x1b[2J\u202e\ud800\n# h",
]
MARKUP = "=1+1 " + " ".join(PARTS)
ACTIVE = set("\x1b\u202e")
DETECTOR = """
import re
__version__ = {version!r}
def detect(text):
    return [dict(start=m.start(), end=m.end(), label={label!r}, score=0.5) for s in {strings!r} for m in re.finditer(s, text)]
"""


def everything(project, capsys, label, values, *flags, kept=()):
    """Every output there is, by name, of a detector that stops masking `values` and starts on "zamówienie"."""
    project.detector(DETECTOR.format(version="1", label=label, strings=[*values, *kept]))
    saved(project, "old", "--snapshot-update", *flags)
    project.detector(DETECTOR.format(version=label, label=label + "x", strings=["zamówienie", *kept]))
    result = project.run("-v", "--junitxml=junit.xml", *EVERY_FORMAT, *flags)
    assert result.ret == 1
    outputs = {"pytest": result.stdout.str()}
    for command, *reports in (["compare", "old.json", "run.json"], ["thresholds", "run.json"]):
        outputs[command] = printed(capsys, command, *reports)
        printed(capsys, command, *reports, "-o", f"{command}.md", "-o", f"{command}.html")
    outputs["floors"] = printed(capsys, "floors", "run.json")
    outputs["merge"] = printed(capsys, "merge", "run.json", status=1)
    for path in project.path.iterdir():
        if path.suffix in (".md", ".html", ".json", ".xml"):
            text = outputs[path.name] = path.read_text(encoding="utf-8")
            for packed in re.findall(r'application/gzip"[^>]*>([^<]+)', text):
                outputs[f"documents of {path.name}"] = gzip.decompress(b64decode(packed)).decode()
    return outputs


def test_markup_stays_text_everywhere(project, capsys, visit):
    text = MARKUP.replace("\ud800", "")
    rows = [
        document(
            f"{n}{text}",
            f"{text} {one} {text} zamówienie",
            (one, text, {text: f"{text}{n % 2}"}),
            negatives=[("zamówienie", text)],
        )
        | {"tags": {"domain": text}}
        for n, one in enumerate(PESELS)
    ]
    project.corpus(rows, "<u>@t `|.jsonl")
    project.config("", ["<u>@t `|.jsonl"])
    outputs = everything(project, capsys, text, PESELS[:2], "--piiguard-show-values")
    for name, output in outputs.items():
        if not name.startswith("documents of"):
            assert not ACTIVE & set(output), name
    for name in ("run.md", "compare.md", "thresholds.md"):
        parsed = Parsed(MARKDOWN.render(outputs[name]))
        own = {
            "h2",
            "h3",
            "p",
            "ul",
            "li",
            "strong",
            "code",
            "pre",
            "details",
            "summary",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        assert set(parsed.tags) <= own, name
        assert not set("@#<=") & set(parsed.prose), name
        assert "<u>@t `|" in parsed.text
    for name in ("compare.html", "thresholds.html", "run.html"):
        page = visit(project.path / name)
        assert "<u>@t `|" in page.inner_text("main")
        assert page.locator("img, u, a:not([href^='#'])").count() == 0
    for at in range(2):
        page.locator(".tile").nth(at).click()
        page.wait_for_selector("dialog[open] article")
        shown = page.inner_text("dialog")
        assert all(
            part in page.inner_text("article .text") for part in ["=1+1", *PARTS[:-1], "U+001B[2JU+202E"]
        )
        assert not ACTIVE & set(shown)
        assert page.locator("img, u, a:not([href^='#'])").count() == 0
        page.keyboard.press("Escape")


pieces = st.sampled_from(
    [*PARTS, *"`\\|*_-[]()<>&#!:;, \n", "1.", "www.a.pl", "a@b.pl", "GH-1", "&lt;", "słowo", "\u200c"]
)


@given(st.lists(pieces, min_size=1, max_size=8).map("".join))
def test_any_text_comes_back_from_markdown_as_it_went_in(text):
    def squeezed(one):
        return "".join(one.split())

    for source, tags in [
        (prose(text), {"p"}),
        (f"- {prose(text)}", {"ul", "li"}),
        (f"{table_row([text, 'x'])}\n|---|---|", {"table", "thead", "tr", "th"}),
        (code(text), {"p"}),
    ]:
        parsed = Parsed(MARKDOWN.render(source))
        assert set(parsed.tags) <= tags | {"code"}
        assert squeezed(parsed.text) == squeezed(legible(text)) + "x" * ("table" in tags)
        assert not re.search(r"[@#]|www\.a|GH-1", parsed.prose)
    assert Parsed(MARKDOWN.render(fenced([text]))).tags == ["pre", "code"]


def test_joiners_stay_in_persian_and_show_in_a_number():
    assert legible("کرده\u200cایم 85\u200c03 ۸۵\u200d۰۳") == "کرده\u200cایم 85\\u200c03 ۸۵\\u200d۰۳"


@pytest.fixture
def private(project, monkeypatch):
    tags = {"first": "Iwo", "surname": "Trzciński", "born": PESELS[0][:6], "family": "龘", "queue": "claims"}
    values = [("Iwo Trzciński", "PERSON", tags), (PESELS[0], "PESEL"), ("龘小明", "PERSON")]
    rows = [document("t", f"Iwo Trzciński, {PESELS[0]}, 龘小明, Wielkopolska zamówienie", *values)]
    project.corpus([*rows, document("u", "Anna Nowak zamówienie", ("Anna Nowak", "PERSON"))])
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "step.md")
    return project


SECRETS = re.compile(rf"\bIwo\b|Trzci|{PESELS[0][:6]}|龘|\\u9f98|Wielkopolska|zamówienie|Nowak")


def test_no_value_is_in_any_report(private, capsys):
    outputs = everything(private, capsys, "PERSON", ["Iwo Trzciński", PESELS[0]], kept=["Anna Nowak"])
    assert len(outputs) == 16
    for name, output in outputs.items():
        assert not SECRETS.search(re.sub(r"[\w+/]{200,}|\d\.\d+", "", output)), name
    for name in ("pytest", "run.md", "step.md", "run.html"):
        assert "queue=claims" in outputs[name]
    for name in ("run.md", "compare", "compare.html"):
        assert "⟦Aaa Aaaaaaaaa⟧" in outputs[name]


def test_values_are_shown_when_asked_for(private, capsys, visit):
    outputs = everything(private, capsys, "PERSON", ["Iwo Trzciński"], "--piiguard-show-values")
    for name in (
        "run.md",
        "step.md",
        "run.html",
        "documents of run.html",
        "compare",
        "compare.md",
        "compare.html",
    ):
        assert "Iwo Trzciński" in outputs[name]
    page = visit(private.path / "run.html")
    open_cell(page, "pl", "PERSON")
    assert page.locator("article mark.visible").first.inner_text() == "Iwo Trzciński"
    saved(private, "shapes")
    assert not SECRETS.search(printed(capsys, "compare", "old.json", "shapes.json"))
