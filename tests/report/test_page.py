"""The HTML report in a real browser."""

import re

import pytest

from pytest_piiguard.report import item_views as payload

from ..support.project import ORDER, PESELS, document, tickets
from .support import EVERY_FORMAT, open_cell, printed, texts

PHONE = "+98 912 345 6789"


@pytest.fixture
def red(project):
    """An upgrade that drops one PESEL, half of another, and masks the order number."""
    project.config('detectors."mine:detect".version = "1.0"')
    project.record()
    project.config('detectors."mine:detect".version = "2.0"')
    project.masks(PESELS[0], PESELS[2], PESELS[3][:6], ORDER)
    assert project.run("--piiguard-show-values", *EVERY_FORMAT).ret == 1
    return project.path / "run.html"


def test_the_first_screen_says_what_leaks_and_a_cell_marks_it(red, visit):
    page = visit(red)
    verdict = page.inner_text(".verdict")
    assert "✗ Failed" in verdict
    assert "2 new leaks, 4 new false alarms" in verdict
    assert "version 1.0 -> 2.0" in verdict
    assert "--snapshot-update --piiguard-accept" in page.inner_text("#commands")
    assert page.locator("#changes mark.visible").all_text_contents() == [PESELS[1], PESELS[3][6:]]
    assert "all 2 have parity=odd" in page.text_content("#changes")
    for selector in (".command", ".tile.red", "#why mark"):
        assert page.locator(selector).first.bounding_box()["y"] < 800

    open_cell(page, "pl", "PESEL")
    assert texts(page, "article mark.visible") == [PESELS[1], PESELS[3][6:]]
    assert texts(page, "article mark.gold.predicted") == [PESELS[3][:6]]
    assert texts(page, "article mark.negative.predicted") == [ORDER] * 2
    assert "0.500 (2/4, 95% 0.150-0.850)" in page.inner_text("#cell-figures")
    page.select_option("#filter", label="all (4 documents)")
    page.wait_for_selector("#cell-count:text('4 of 4 documents')")
    page.click("#cell-tags summary")
    assert [one.split() for one in texts(page, "#cell-tags tr")] == [
        ["parity=odd", "0.000", "0/2", "95%", "0.000–0.658"],
        ["parity=even", "1.000", "2/2", "95%", "0.342–1.000"],
    ]
    page.click("#cell-tags a:text('parity=even')")
    page.wait_for_selector("#cell-count:text('2 of 2 documents')")
    assert texts(page, "article mark.gold") == [PESELS[0], PESELS[2]]


def test_it_works_by_keyboard_and_without_colour(red, visit):
    page = visit(red, forced_colors="active")

    def faces():
        return [one.split()[-1] for one in texts(page, ".tile")]

    assert faces() == ["✗▼2", "✗▼4"]
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "change":
            break
    page.keyboard.press("ArrowRight")
    assert faces() == ["✗50", "✗100"]
    page.keyboard.press("ArrowRight")
    assert faces()[0] == "✗43"
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("dialog[open]")
    assert page.inner_text("#cell-title") == "tickets::pl::false_alarms"
    lines = """marks => marks.map(mark => {
        const style = getComputedStyle(mark);
        return [style.borderTopStyle, style.borderBottomStyle, style.outlineStyle, style.fontWeight].join();
    })"""
    assert len(set(page.eval_on_selector_all(".key mark", lines))) == page.locator(".key mark").count() == 7
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.hash") == "#item=tickets::pl::false_alarms"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(red, visit, scheme):
    def luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
        red, green, blue = (
            one / 12.92 if one <= 0.04045 else ((one + 0.055) / 1.055) ** 2.4 for one in parts
        )
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    page = visit(red, color_scheme=scheme)
    open_cell(page, "pl", "PESEL")
    pairs = page.evaluate(
        """() => {
            const shades = ["heat0", "heat1", "heat2", "heat3", "heat4", "gain", "loss", "same", "failing"];
            document.body.append(...shades.map(className => Object.assign(document.createElement("b"), {className})));
            return [...document.querySelectorAll("body, h1, mark, .quiet, a, pre, b")].map(node => {
                let under = node;
                while (getComputedStyle(under).backgroundColor === "rgba(0, 0, 0, 0)") under = under.parentNode;
                return [getComputedStyle(node).color, getComputedStyle(under).backgroundColor];
            });
        }"""
    )
    assert (luminance(pairs[0][1]) < 0.5) == (scheme == "dark")
    for pair in pairs:
        low, high = sorted(map(luminance, pair))
        assert high / low >= 4.5, pair


def test_offsets_are_code_points_and_persian_runs_from_the_right(project, visit):
    persian = f"a.very.long.address@example.com شماره\u200cی من {PHONE} است"
    rows = [document("fa", persian, (PHONE, "PHONE"), language="fa")]
    rows += [document("zh", "😀𠮷 e\u0301 联系人王小明。", ("王小明", "PERSON"), language="zh")]
    project.corpus(rows)
    project.masks(PHONE, "王小明")
    project.record()
    project.masks(PHONE[:7], "王")
    project.run("--piiguard-show-values", *EVERY_FORMAT)
    page = visit(project.path / "run.html")
    assert page.get_attribute("#changes .text[lang=fa]", "dir") == "rtl"
    open_cell(page, "zh", "PERSON")
    assert texts(page, "article mark.visible") == ["小明"]
    page.keyboard.press("Escape")
    open_cell(page, "fa", "PHONE")
    assert page.inner_text("article .text") == persian
    address, masked, visible = (
        page.locator(f"article .text {part}").first.bounding_box()["x"]
        for part in ("span", ".predicted", ".visible")
    )
    assert masked < visible < address


def test_the_tables_hold_the_right_counts(project, visit):
    rows = tickets()
    for row, domain in zip(rows, ["hr", "hr", "hr", "legal"], strict=True):
        row["tags"] = {"domain": domain}
    project.corpus([*rows, document("u", "Мій номер 44051401359", (PESELS[1], "PESEL"), language="uk")])
    project.masks(*PESELS[:2], ORDER, label="PHONE")
    project.run("--piiguard-show-values", *EVERY_FORMAT)
    page = visit(project.path / "run.html")

    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")

    def table(section):
        return [one.split() for one in texts(page, f"{section} tr:has(th[scope=row]):visible")]

    assert table(".tags details:has(b:text-is('domain'))") == [
        ["legal", "0.000", "0/1", "0.000–0.793"],
        ["hr", "0.667", "2/3", "0.208–0.939"],
    ]
    assert table(".negatives") == [
        ["order_number", "1.000", "4/4", "0.510–1.000", "0.000", "0/4", "0.000–0.490"]
    ]
    assert table(".confusion") == [
        ["PESEL", "5", "0", "2", "PHONE", "3"],
        ["(no", "gold", "value)", "4", "0", "0", "PHONE", "4"],
    ]
    means = {row[0]: row[-6:] for row in table(".means")}
    assert means["Latin,"] == ["tickets", "0.500", "0.333", "0.500", "0.400", "pl"]
    assert means["Cyrillic,"] == ["tickets", "1.000", "1.000", "1.000", "1.000", "uk"]
    assert means["hr"] == ["0.667", "0.400", "0.667", "0.500", "tickets", "pl"]
    assert [row[:3] for row in table("#speed")] == [["tickets", "pl", "4"], ["tickets", "uk", "1"]]


def test_a_long_document_folds_and_a_long_list_pages(project, visit):
    filler = "słowo " * 500
    project.corpus([document(f"d{n:02}", f"{filler}{PESELS[0]}", (PESELS[0], "PESEL")) for n in range(40)])
    project.masks()
    project.run("--piiguard-show-values", *EVERY_FORMAT)
    page = visit(project.path / "run.html")
    open_cell(page, "pl", "PESEL")
    assert page.inner_text("#cell-count") == "30 of 40 documents"
    page.locator("article .text button").first.click()
    assert page.inner_text("article .text") == filler + PESELS[0]
    page.click("#more")
    assert page.inner_text("#cell-count") == "40 of 40 documents"


def test_a_page_that_is_cut_down_keeps_the_new_leak_and_says_so(project, visit, monkeypatch, capsys):
    values = [str(10**10 + n**5) for n in range(90)]
    project.corpus([document(f"d{n:02}", f"PESEL {one}", (one, "PESEL")) for n, one in enumerate(values)])
    project.masks(values[-1])
    project.record()
    project.masks()
    project.run("--piiguard-show-values", *EVERY_FORMAT)
    monkeypatch.setattr(payload, "BUDGET", 1100)
    printed(capsys, "report", "run.json", "-o", "small.html")
    page = visit(project.path / "small.html")
    assert "The figures count all of them" in page.inner_text("#cap")
    open_cell(page, "pl", "PESEL")
    assert texts(page, "article mark.visible") == values[-1:]
    assert "0/90" in page.inner_text("#cell-figures")
    assert "all (90 documents)" not in texts(page, "option")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("raise ValueError('no')", "the detector failed on document t0"),
        ("return text[:13]", "gives no labels"),
    ],
    ids=["error", "redactor"],
)
def test_a_run_without_labels_or_scores_has_a_page(project, visit, body, said):
    project.detector(f"def detect(text):\n    {body}")
    project.run(*EVERY_FORMAT)
    page = visit(project.path / "run.html")
    assert "✗ Failed" in page.inner_text("h1")
    assert said in page.text_content("main")
    assert page.inner_text(".lead").startswith("An error in" if "raise" in body else "No baseline for")
    open_cell(page, "pl", "PESEL")
    assert page.inner_text("#cell-count")


def test_a_redactors_leak_shows_what_came_out(project, visit):
    project.detector("import re\ndetect = lambda text: re.sub(r'(?<=to )\\d{11}', '<b>', text)")
    project.record()
    project.detector(
        "import re\ndetect = lambda text: re.sub(r'(?<=to )\\d{11}', lambda m: f'<b>{m[0].encode().hex()}', text)"
    )
    assert project.run("--piiguard-show-values", *EVERY_FORMAT).ret == 1
    page, encoded = visit(project.path / "run.html"), f"<b>{PESELS[0].encode().hex()}"
    assert encoded in page.locator("#changes .came-out").first.text_content()
    open_cell(page, "pl", "PESEL")
    line = page.locator("article li").first.inner_text()
    assert ("left as hex" in line, f"came out as {encoded}" in line) == (True, True)
