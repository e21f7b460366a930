"""What the tests of the reports share."""

import json
import subprocess
import sys
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import Path

from markdown_it import MarkdownIt

from pytest_piiguard.cli import main

FIND_BROWSER = Path(__file__).parents[2] / "scripts" / "browser"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
EVERY_FORMAT = [f"--piiguard-report=run.{suffix}" for suffix in ("json", "md", "html")]


def printed(capsys, *arguments, status=0):
    """What the piiguard command prints."""
    capsys.readouterr()
    code = main(list(map(str, arguments)))
    out, err = capsys.readouterr()
    assert code == status, err
    return out + err


def row(text, start):
    """The cells of the first line of a terminal table that starts so."""
    line = next(line for line in text.splitlines() if line.startswith(f"{start}  "))
    return [cell.strip() for cell in line.split("  ") if cell.strip()][1:]


def saved(project, name, *arguments, **options):
    project.run(f"--piiguard-report={name}.json", *arguments, **options)
    return json.loads((project.path / f"{name}.json").read_text())


def gate(folder, *arguments):
    """For a fixture that outlives pytester."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return done.returncode


class Parsed(HTMLParser):
    """The elements of some HTML, its text, and the part of that which lies outside code."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.prose, self._in_code = [], "", "", False
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._in_code |= tag == "code"

    def handle_endtag(self, tag):
        self._in_code &= tag != "code"

    def handle_data(self, data):
        self.text += data
        self.prose += " " if self._in_code else data


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    found = subprocess.run([FIND_BROWSER], capture_output=True, text=True)
    assert found.returncode == 0, found.stderr
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found.stdout.strip())
        yield browser
        browser.close()


def open_cell(page, language, entity, corpus="tickets"):
    page.click(f".tile[href='#item={corpus}::{language}::{entity}']")
    opened(page, f"{corpus}::{language}::{entity}")


def opened(page, title):
    """Waits until the dialog shows what has this title."""
    page.wait_for_selector(f"dialog[open] #cell-title:text-is({json.dumps(title, ensure_ascii=False)})")


def texts(page, selector):
    return page.locator(selector).all_inner_texts()
