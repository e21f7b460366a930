"""Whole tasks in a real browser, each from a page that was just opened."""

import json
import shlex
import shutil

import pytest

from ..support.project import document
from .support import gate, open_cell, opened, printed, texts

DETECTOR = """
import re
def detect(text):
    return [(*match.span(1), "PESEL") for match in re.finditer({pattern!r}, text)]
"""
CONFIG = """
[tool.piiguard]
corpora = ["tickets.jsonl"]
detectors."mine:detect".version = "{version}"
"""
KNOWN_LEAK = "7" * 11


def number(language, at):
    return f"8{'pl de'.index(language)}{at:09}"


def rows():
    """In each language 40 numbers after a cue and 40 without. Each document has one that always leaks."""
    for language in ("pl", "de"):
        for at in range(80):
            value, cue = number(language, at), "yes" if at % 2 else "no"
            text = f"{'PESEL' if at % 2 else 'to'} {value}, stary {KNOWN_LEAK}, paczka 40017723519"
            values = [(value, "PESEL", {"cue": cue}), (KNOWN_LEAK, "PESEL")]
            negatives = [("40017723519", "parcel")]
            yield document(f"{language}-{at:02}", text, *values, negatives=negatives, language=language)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """An upgrade after which a number needs its cue, and parcel numbers are left alone."""
    folder = tmp_path_factory.mktemp("tasks")
    (folder / "tickets.jsonl").write_text("\n".join(map(json.dumps, rows())))
    (folder / "pyproject.toml").write_text(CONFIG.format(version=1))
    flags = ["--piiguard=mine:detect", "--piiguard-show-values", "--piiguard-corpus=tickets.jsonl"]
    (folder / "mine.py").write_text(DETECTOR.format(pattern=r"([84]\d{10})"))
    assert gate(folder, *flags, "--snapshot-update", "--piiguard-report=old.json") == 0
    (folder / "pyproject.toml").write_text(CONFIG.format(version=2))
    (folder / "mine.py").write_text(DETECTOR.format(pattern=r"PESEL (8\d{10})"))
    assert gate(folder, *flags, "--piiguard-report=new.json", "--piiguard-report=run.html") == 1
    return folder


def count_is(page, text):
    page.wait_for_selector(f"dialog[open] #cell-count:text-is('{text}')")


def search(page, text):
    page.fill("#search input", text)
    page.keyboard.press("Enter")
    opened(page, f"Search: {text}")


@pytest.mark.parametrize("width", [1440, 390])
def test_find_why_the_run_is_red(folder, visit, capsys, width):
    page = visit(folder / "run.html", width=width)
    verdict = page.text_content(".verdict")
    assert "80 values newly leak; 2 of 4 items are red" in verdict
    assert "1 -> 2" in verdict
    assert "160 fixes (all of false alarms)" in verdict
    headline = page.inner_text(".group .headline")
    assert headline == "80 values newly leak; all have cue=no"
    assert headline in printed(capsys, "report", folder / "new.json").replace("`", "")
    for selector in (".group summary", ".tile.red"):
        assert page.locator(selector).first.bounding_box()["y"] < 850
    if width < 600:
        page.click(".group summary")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    is_whole = (
        "all => all.every(one => one.scrollWidth <= one.clientWidth && one.scrollHeight <= one.clientHeight)"
    )
    assert page.eval_on_selector_all("pre", is_whole)
    page.click("text=Show the whole group")
    count_is(page, "30 of 80 documents")
    assert texts(page, "article mark.new")[0] == number("de", 0)


def test_accept_a_group_with_the_command_that_is_copied(folder, visit, tmp_path):
    page = visit(folder / "run.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click(".group .copy")
    page.wait_for_selector(".group .copy:text('Copied')")
    _, *arguments = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert any(word.startswith("--piiguard-cause=") for word in arguments)
    assert gate(shutil.copytree(folder, tmp_path / "copy"), *arguments) == 0


def test_send_a_link_to_one_leak(folder, visit):
    page = visit(folder / "run.html")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    open_cell(page, "pl", "PESEL")
    page.click("#more")
    page.click("article:has-text('pl-70') li:has-text('new leak') a")
    opened(page, "pl-70")
    page.click("#copy-link")
    page.wait_for_selector("#copy-link:text('Copied')")
    _, sign, address = page.evaluate("navigator.clipboard.readText()").partition("#")

    theirs = visit(folder / "run.html", sign + address, width=390)
    for _ in range(2):
        opened(theirs, "pl-70")
        assert texts(theirs, "article mark.chosen") == [number("pl", 70)]
        assert texts(theirs, "article mark.visible:not(.new)") == [KNOWN_LEAK]
        assert texts(theirs, "article .badge") == ["new leak", "known leak", "fix"]
        theirs.reload()

    page.go_back()
    count_is(page, "40 of 40 documents")
    assert page.evaluate("document.querySelector('dialog').scrollTop") > 0
    page.go_back()
    page.wait_for_selector("dialog", state="hidden")
    assert page.is_visible(".verdict")
    page.go_forward()
    opened(page, "tickets::pl::PESEL")


def test_find_one_document(folder, visit):
    page = visit(folder / "run.html")
    as_a_failure_prints_it = "[tickets.jsonl:123, de-42 3-14]"
    for query in ("de-42", number("de", 42), "tickets.jsonl:123", as_a_failure_prints_it):
        search(page, query)
        assert texts(page, "article h3 a") == ["tickets.jsonl:123 de-42"]
        page.keyboard.press("Escape")
    page.go_back()
    opened(page, f"Search: {as_a_failure_prints_it}")
    assert texts(page, "article mark.chosen") == [number("de", 42)]
    page.click("#close")
    search(page, f"TO {number('pl', 6)}, st")
    assert "".join(texts(page, "article mark.chosen")) == f"to {number('pl', 6)}, st"
    page.click("#close")
    search(page, "cue=no")
    count_is(page, "30 of 80 documents")
    page.click("#close")
    search(page, "de::pesel")
    count_is(page, "No document on this page matches.")
    page.click("#cell-figures a")
    opened(page, "tickets::de::PESEL")


def test_look_at_one_language(folder, visit):
    page = visit(folder / "run.html")
    page.select_option("#language", "de")
    page.check("#recall")
    page.reload()
    assert texts(page, ".map th[scope=row]:visible") == ["de"]
    assert texts(page, ".tile .recall:visible") == ["✗25", "0"]
    assert texts(page, "#changes h2") == ["New leaks (40 in de)", "Fixes (80 in de)"]
    page.click("text=Show the whole group")
    count_is(page, "30 of 40 documents")
    page.click("#close")
    search(page, "pl-42")
    count_is(page, "No document on this page matches.")
    page.click("dialog >> text=search all languages")
    count_is(page, "1 of 1 document")


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("#item=tickets::fi::PESEL", "This report has no such item."),
        ("#item=tickets::pl::PESEL&doc=gone", "This page does not hold that document."),
        ("#group=9&lang=xx&mode=other", "This report has no such group."),
    ],
)
def test_a_link_from_another_run_says_what_is_missing(folder, visit, address, said):
    count_is(visit(folder / "run.html", address), said)


@pytest.mark.parametrize("width", [1440, 390])
def test_choose_between_two_detectors(folder, visit, capsys, width):
    printed(capsys, "compare", folder / "old.json", folder / "new.json", "-o", folder / "compare.html")
    page = visit(folder / "compare.html", width=width)
    assert texts(page, ".verdict p") == [
        "On tickets, old leaks fewer values (160 against 240 of 320), "
        "and new masks fewer hard negatives (0 against 160 of 160).",
        "Compared: tickets in de, pl",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.click(".contents a:text('hard negatives masked by language')")
    table = page.locator(":target")
    assert 0 <= table.bounding_box()["y"] < 850
    assert table.locator(".better").count() == 2
    page.fill("#rows", "de")
    assert set(texts(page, "th[scope=row]:visible")) >= {"de"}
    assert not {"pl", "PESEL"} & set(texts(page, "th[scope=row]:visible"))
    page.select_option("#jump", label="tickets: costs")
    assert page.inner_text(":target h2") == "tickets: costs"
