"""What the HTML page says of first recordings, floors, scripts, and the kinds of item that are no cells."""

import pytest

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.gate.evidence import Sample
from pytest_piiguard.model import Place
from pytest_piiguard.report.breakdowns import Slices, most_telling_first
from pytest_piiguard.report.excerpts import Example
from pytest_piiguard.report.glossary import OF_CORPORA, Glossary
from pytest_piiguard.report.item_views import rate_text
from pytest_piiguard.scoring.statistics import Rate

from ..support.project import ORDER, PESELS, document
from .support import open_cell, opened, printed, texts

REPORT = ["--piiguard-report=run.html", "--piiguard-show-values"]


def facts(page):
    return dict(zip(texts(page, "#cell-figures dt"), texts(page, "#cell-figures dd"), strict=True))


def test_a_first_recording_says_what_leaks_and_the_tag_that_goes_with_it(project, visit):
    rows = []
    for at in range(40):
        title = "no" if at % 4 else "yes"
        name = f"{'Ewa' if at % 4 else 'Pani'} K{'a' * at}"
        rows.append(document(f"n{at}", name, (name, "PERSON", {"title": title})))
        rows[-1]["tags"] = {"genre": "letter" if at == 1 else "note"}
    project.corpus(rows)
    project.detector("def detect(text): return [(0, len(text), 'PERSON')] if text.startswith('Pani') else []")
    project.record(*REPORT)
    page = visit(project.path / "run.html")
    assert "Recorded, with leaks" in page.inner_text("h1")
    assert "30 of 40 values still leak" in page.inner_text(".lead")
    assert texts(page, "#common code") == ["title=no"]
    assert texts(page, ".tags summary b") == ["title", "genre"]
    project.run(*REPORT)
    page.reload()
    assert "Passed" in page.inner_text("h1")
    assert page.inner_text(".lead") == "30 of 40 values leak in all"


def test_a_tag_does_not_rank_high_for_being_frequent_in_a_weak_entity():
    letter, bare = ("genre", "letter"), ("context", "bare")
    names = Slices(Rate(10, 100), {letter: Rate(9, 90)})
    phones = Slices(Rate(90, 100), {letter: Rate(9, 10), bare: Rate(10, 20)})
    first, second = most_telling_first([names, phones])
    assert (first.value, first.is_telling) == ("bare", True)
    assert (second.value, second.rate, second.is_telling) == ("letter", Rate(18, 100), False)


@pytest.mark.parametrize("corpus", ["core@2", "stress@2", "world@1"])
def test_the_tags_of_the_built_in_corpora_are_explained(corpus):
    names = set()
    for one in open_frozen(corpus).documents("en"):
        for tagged in (one, *one.spans, *one.negatives):
            names.update(tagged.tags)
    assert names - OF_CORPORA.keys() == {"split"}


@pytest.mark.parametrize(
    ("form", "meaning"),
    [
        ("password", "the secret is a password"),
        ("last", "a surname stands alone"),
        ("recovery_code", "which of its entity's forms the value has"),
    ],
)
def test_only_the_form_of_a_name_is_explained_as_one(form, meaning):
    assert Glossary(is_built_in=True, is_carried=False, is_pinned=False).of_tag(("form", form)) == meaning


def test_a_cell_names_its_floors_and_its_baseline_and_a_broken_floor_stays_red(project, visit):
    project.config(
        'floors.tickets."*"."*" = { recall = 0.1 }\n'
        'floors.tickets.pl.PESEL = { recall = 0.9, "parity=even" = { recall = 0.5 } }'
    )
    project.record()
    project.masks(*PESELS[:3])
    project.run(*REPORT)
    page = visit(project.path / "run.html")
    assert "A broken floor stays red" in page.inner_text("#commands")
    assert "stays red when the group is accepted" in page.inner_text(".group")
    for count, heading in (("1 floor broken", "Floors, errors"), ("1 new leak", "New leaks")):
        page.click(f".verdict a:text-is('{count}')")
        assert page.inner_text(page.evaluate("location.hash").replace("to=", "")).startswith(heading)
    open_cell(page, "pl", "PESEL")
    said = facts(page)
    assert said["Baseline"] == "1 value newly leaks; masked 1.00 → 0.75, 3/4"
    assert sorted(said["Floors"].split("; ")) == ["recall at parity=even ≥ 0.50", "recall ≥ 0.90"]
    assert "is under the floor 0.90" in said["Broken floor"]
    assert texts(page, "#filter option")[0] == "worse than the baseline (1 document)"


def test_a_small_rate_keeps_the_digits_that_tell_its_bounds_apart():
    assert rate_text(Rate(199, 95564)) == "0.0021 (199/95564, 95% 0.0018-0.0024)"
    assert rate_text(Rate(41, 141665)) == "0.00029 (41/141665, 95% 0.00021-0.00039)"


@pytest.mark.parametrize("is_selection", [False, True])
def test_entities_that_are_not_gated_are_in_no_breakdown(project, visit, is_selection):
    values = [(PESELS[0], "PESEL", {"parity": "odd"}), ("Ewa Kot", "PERSON", {"title": "no"})]
    project.corpus([document("t", f"Ewa Kot {PESELS[0]} {ORDER}", *values, negatives=[(ORDER, "order")])])
    project.config("" if is_selection else 'entities = ["PESEL"]')
    project.masks(PESELS[0], "Ewa")
    project.record(*REPORT, *["piiguard::tickets::pl::PESEL"] * is_selection)
    page = visit(project.path / "run.html")
    breakdowns = page.text_content("#breakdowns")
    assert "parity" in breakdowns
    assert ("Hard negatives" in breakdowns) != is_selection
    assert not any(word in breakdowns for word in ("PERSON", "title", "no gold value"))
    assert page.locator(".means td.number").all_text_contents() == ["1.000"] * 4


def left_edges(page, selector, parts):
    """Where on the screen each of these parts of an element's text begins."""
    return page.locator(selector).first.evaluate(
        """(node, parts) => parts.map(part => {
            const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT), range = new Range();
            while (walker.nextNode() && !walker.currentNode.data.includes(part));
            const at = walker.currentNode.data.indexOf(part);
            range.setStart(walker.currentNode, at);
            range.setEnd(walker.currentNode, at + part.length);
            return range.getBoundingClientRect().left;
        })""",
        parts,
    )


def test_a_letter_keeps_its_vowel_sign_and_a_postcode_its_order(project, visit):
    name, street, halves = "লাবণী হাওলাদার", "شیراز، بلوار زند", ["۷۱۴۴۱", "۵۳۳۳۷"]
    address = f"{street}، {'-'.join(halves)}"
    project.corpus(
        [
            document("bn", f"{name}ের এনআইডি", (name, "PERSON"), language="bn"),
            document("fa", f"محل سکونت: {address} است", (address, "ADDRESS"), language="fa"),
        ]
    )
    project.masks(name, address)
    project.record()
    project.masks(street)
    project.run(*REPORT)
    page = visit(project.path / "run.html")
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    assert page.inner_text("#why [lang=bn] mark") == name + "ে"
    first, second = left_edges(page, "#why [lang=fa]", halves)
    assert first < second
    open_cell(page, "bn", "PERSON")
    assert texts(page, "article mark") == [name + "ে"]
    page.keyboard.press("Escape")
    open_cell(page, "fa", "ADDRESS")
    for selector in ("article .text", "article .quote"):
        first, second = left_edges(page, selector, halves)
        assert first < second


@pytest.mark.parametrize(
    ("text", "marked", "expected"),
    [
        ("Rene\u0301e", [(0, 4)], "⟦Rene\u0301⟧e"),
        ("क्षमा", [(2, 3)], "⟦क्ष⟧मा"),
        ("क्षमा", [(0, 1), (2, 4)], "⟦क्ष⟧⟦मा⟧"),
    ],
)
def test_no_excerpt_cuts_a_letter(text, marked, expected):
    assert Example(Place("d", 0, len(text)), marked, Sample("d", text)).bracketed() == expected


def test_nor_does_its_context_begin_or_end_inside_one():
    text = "দেরা" * 9
    pieces = Example(Place("d", 16, 20), [(16, 20)], Sample("d", text)).pieces(context=3)
    assert [piece.text for piece in pieces] == ["…", "দেরা", "দেরা", "দেরা", "…"]


def test_a_map_wider_than_a_telephone_keeps_its_row_labels(project, visit):
    rows = [document(f"t{at}", f"nr {ORDER}", (ORDER, f"KIND_{at}")) for at in range(12)]
    project.corpus(rows)
    project.run(*REPORT)
    page = visit(project.path / "run.html", width=390)
    assert page.inner_text(".lead") == "No baseline for 13 of 13 items"
    assert page.inner_text(".verdict pre").endswith("piiguard --snapshot-update")
    assert page.is_visible("p.sideways")
    for tile in page.locator(".tile").all():
        place = tile.bounding_box()
        assert ("cut" in tile.get_attribute("class")) == (place["x"] + place["width"] > 382)
    assert page.eval_on_selector("#maps .wide", "box => (box.scrollLeft = 999, box.scrollLeft)") > 100
    assert page.locator(".map th[scope=row]").bounding_box()["x"] > 0
    page.wait_for_selector(".map td:nth-child(2) .tile.cut")
    assert page.locator(".map td:last-child .tile.cut").count() == 0


def test_hundreds_of_entities_fold_and_the_red_one_comes_first(project, visit):
    values = [f"{at:011}" for at in range(272)]
    project.corpus([document(one, f"nr {one}", (one, f"KIND_{at}")) for at, one in enumerate(values)])
    project.masks(*values)
    project.record()
    project.masks(*values[:99], *values[100:])
    project.run(*REPORT)
    page = visit(project.path / "run.html", width=390)
    assert texts(page, ".others .tile")[0] == "KIND_99 ✗▼1"
    assert page.locator(".others .tile").count() == 272
    assert page.locator(".map").bounding_box()["height"] < 400


def test_pinned_text_shows_what_was_masked_and_what_is(project, visit, capsys):
    label = "NATIONAL_IDENTIFICATION_NUMBER"
    (project.path / "app.log").write_text(f"user {PESELS[0]} paid order {ORDER}\n")
    project.config(f'labels.{label} = "{label}"', ["unlabelled:app.log"])
    project.masks(PESELS[0], ORDER, label=label)
    project.record()
    project.masks(PESELS[0][:6], ORDER, label=label)
    project.run(*REPORT, "--piiguard-report=run.json")
    assert "has only pins for app" in printed(capsys, "compare", "run.json", "run.json", status=2)
    page = visit(project.path / "run.html", width=390)
    assert page.locator("#maps").count() == 0
    page.click("#pinned-text tr:has-text('failed') a:text('app')")
    page.wait_for_selector("dialog[open]")
    assert texts(page, "article mark.new") == [PESELS[0][6:]]
    assert texts(page, "article mark.predicted") == [PESELS[0][:6], ORDER]
    assert texts(page, "#cell-tables tr")[1].split() == [label, "2", "1"]
    lost = page.locator("#cell-tables td").nth(2).bounding_box()
    assert lost["x"] + lost["width"] < 320
    assert not any(title.startswith("Recall") for title in facts(page))


GUARD = """
import re
def detect(data):
    if isinstance(data, dict):
        return {{detect(key): detect(value) for key, value in data.items()}}
    if isinstance(data, list):
        return {lists}
    return re.sub("8[0-9 ]{{11}}", "[X]", data) if isinstance(data, str) else data
"""


def test_a_carrier_shows_recall_by_place_and_its_broken_results(project, visit):
    values = [f"8{at:05} {at:05}" for at in range(60)]
    project.corpus([document(f"t{at}", f"nr {one}.", (one, "PESEL")) for at, one in enumerate(values)])
    project.detector(GUARD.format(lists="list(map(detect, data))"))
    project.record("--piiguard-takes=json")
    project.detector(GUARD.format(lists="data[:20]"))
    project.run("--piiguard-takes=json", *REPORT)
    page = visit(project.path / "run.html")
    card = page.locator("#carrier details:has(b:text-is('place'))")
    assert "where in the payload the text travels" in card.inner_text()
    places, recalls = (card.locator(one).all_text_contents() for one in ("[scope=row]", "[scope=row] + td"))
    recall = dict(zip(places, recalls, strict=True))
    assert (recall["list"], recall["key"]) == ("0.000", "1.000")
    page.click("#carrier a:text('tickets::pl::valid_results')")
    opened(page, "tickets::pl::valid_results")
    assert "an item of a list was lost" in page.inner_text("article")
    assert "index=30" in page.inner_text("article h3")


def test_limits_show_their_timings_and_fold_their_long_texts(project, visit):
    project.config('detectors."mine:detect".limits = { top_size = 5000 }', ["limits"])
    project.record(*REPORT)
    page = visit(project.path / "run.html")
    page.click("#growth a")
    opened(page, "limits::en::growth")
    assert texts(page, "#cell-tables tr")[1].endswith("linear")
    page.keyboard.press("Escape")
    page.click("#refusals a")
    opened(page, "limits::en::refusals")
    page.keyboard.press("Escape")
    open_cell(page, "en", "EMAIL", "limits")
    assert "more characters]" in page.inner_text("#documents")
