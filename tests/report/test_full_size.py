"""The reports of a run on the default corpora in which nearly everything changed."""

import json
import re

import pytest

from pytest_piiguard.corpus.store import open_frozen

from .support import EVERY_FORMAT, gate, open_cell

SCRIPTS = {"bn": "Bengali", "fa": "Arabic", "hi": "Devanagari", "uk": "Cyrillic", "zh": "CJK"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    (folder / "mine.py").write_text("def detect(text):\n    return [(0, len(text) // 2, 'PERSON')]")
    (folder / "pyproject.toml").write_text('[tool.piiguard.detectors.prod]\nkind = "mine:detect"')
    assert gate(folder, "--piiguard=prod", "--snapshot-update") == 0
    (folder / "pyproject.toml").write_text('[tool.piiguard.detectors.prod]\nkind = "regex"')
    assert gate(folder, "--piiguard=prod", "--tb=no", *EVERY_FORMAT) == 1
    return folder


def test_the_reports_keep_to_their_sizes(folder):
    assert (folder / "run.html").stat().st_size < 5_000_000
    summary = (folder / "run.md").read_text(encoding="utf-8")
    assert len(summary) <= 65_536
    for part in ("--piiguard-accept", "### New leaks", "### New false alarms", "### Fixes"):
        assert part in summary


def test_the_whole_map_fits_a_laptop(folder, visit):
    page = visit(folder / "run.html", width=1280)
    for mode in ("change", "recall"):
        page.check(f"#{mode}")
        overflow = page.eval_on_selector_all(
            "#maps .wide", "all => all.map(one => one.scrollWidth - one.clientWidth)"
        )
        assert set(overflow) == {0}
        assert page.locator(".tile.cut, .sideways:visible").count() == 0


def test_every_language_shows_its_text_and_its_leaks(folder, visit):
    page, core = visit(folder / "run.html"), open_frozen("core@2")
    assert len(core.entities) == 17
    for language in core.entities:
        open_cell(page, language, "PERSON", "core")
        shown = page.eval_on_selector_all(
            "article:not(:has(.text button))",
            """articles => articles.map(one => [
                one.querySelector("h3 bdi").textContent, one.querySelector(".text").textContent,
                one.querySelector(".text").dir, one.querySelector(".visible:not(.other)").textContent,
            ])""",
        )
        documents = {one.id: one for one in core.documents(language)}
        assert len(shown) > 15
        for id, text, direction, leaked in shown:
            text = re.sub(r"U\+([0-9A-F]{4})", lambda spelt: chr(int(spelt[1], 16)), text)
            assert (text, direction) == (documents[id].text, "rtl" if language == "fa" else "ltr")
            # A mark takes in the rest of its first and last letter, such as a vowel sign.
            names = [one for one in documents[id].spans if one.entity == "PERSON"]
            assert any(leaked in text[max(one.start - 3, 0) : one.end + 3] for one in names)
        page.keyboard.press("Escape")
    cases = page.locator(".tags details:has(summary b:text-is('case'))").first.locator("th[scope=row]")
    assert {"nom", "gen", "dat", "acc", "ins", "loc", "voc"} <= set(cases.all_text_contents())


def test_the_documents_add_up_to_the_counts(folder):
    report = json.loads((folder / "run.json").read_text())
    for run in report["runs"]:
        script = "Latin" if run["corpus"] == "fields" else SCRIPTS.get(run["language"], "Latin")
        assert run["evidence"]["script"] == script
        gold = [row for one in run["evidence"]["documents"] for row in one.get("gold", ())]
        predictions = [row for one in run["evidence"]["documents"] for row in one.get("predictions", ())]
        cells = [
            one
            for one in report["cells"]
            if (one["corpus"], one["language"]) == (run["corpus"], run["language"])
        ]
        for cell in cells:
            own = [row for row in gold if row[2] == cell["entity"]]
            counts = [sum(row[column] for row in own) for column in range(4, 8)]
            assert [len(own), *counts] == [
                cell[name] for name in ("gold", "masked", "found", "typed", "exact")
            ]
            if cell["entity"] == "PHONE":
                flags = [row[4] for row in predictions if row[2] == "PHONE"]
                assert (len(flags), sum(flags)) == (cell["predicted"], cell["correct"])
