"""`piiguard compare`."""

import re
from random import Random

import numpy
import pytest
from scipy import stats

from ..support.project import ORDER, PESELS, document, tickets
from .support import MARKDOWN, Parsed, printed, row, saved

VALUES = [str(10**10 + 7919 * n) for n in range(240)]


def numbers(cell):
    return [float(one) for one in re.findall(r"[-+]?\d\.\d{3}", cell)]


def runs(project, **masks):
    for name, strings in masks.items():
        project.masks(*strings)
        saved(project, name, "--piiguard-show-values", "--tb=no")
    return [f"{name}.json" for name in masks]


def test_the_printed_figures_are_scipys(project, capsys):
    rng, groups = Random(0), [VALUES[at : at + 3] for at in range(0, len(VALUES), 3)]
    project.corpus(
        [
            document(f"d{n}", f"{' i '.join(own)} nr{n}.", *((one, "PESEL") for one in own))
            for n, own in enumerate(groups)
        ]
    )
    # Errors cluster in documents, so an interval over values would be too narrow.
    hits = numpy.array([[3 * (rng.random() < share) for _ in groups] for share in (0.6, 0.85)])
    wrong = numpy.array([[rng.random() < share for _ in groups] for share in (0.1, 0.5)])
    masks = [
        [
            one
            for n, own in enumerate(groups)
            for one in own * bool(hits[at, n]) + [f"nr{n}."] * bool(wrong[at, n])
        ]
        for at in range(2)
    ]
    text = printed(capsys, "compare", *runs(project, a=masks[0], b=masks[1]))

    def interval(statistic):
        def measure(*columns, axis):
            return statistic(*(column.sum(axis) for column in columns))

        found = stats.bootstrap([*hits, *wrong], measure, paired=True, method="percentile", rng=0)
        return [measure(*hits, *wrong, axis=0), *found.confidence_interval]

    def f1(hit, other):
        return 2 * hit / (240 + hit + other)

    for cell, count in zip(row(text, "PESEL"), hits.sum(1), strict=False):
        wilson = stats.binomtest(count, 240).proportion_ci(method="wilson")
        assert numbers(cell) == pytest.approx([count / 240, *wilson], abs=0.00051)
    assert numbers(row(text, "PESEL")[2]) == pytest.approx(
        interval(lambda a, b, *_: (b - a) / 240), abs=0.013
    )
    assert row(text, "PESEL")[2].endswith("better")
    for name in ("exact match", "IDENTIFIER"):
        first, second, difference = map(numbers, row(text, f"{name} F1"))
        assert first == pytest.approx(interval(lambda a, b, x, y: f1(a, x)), abs=0.006)
        assert second == pytest.approx(interval(lambda a, b, x, y: f1(b, y)), abs=0.006)
        assert difference == pytest.approx(interval(lambda a, b, x, y: f1(b, y) - f1(a, x)), abs=0.006)
        precision = numbers(row(text, f"{name} precision")[2])
        assert precision == pytest.approx(interval(lambda a, b, x, y: b / (b + y) - a / (a + x)), abs=0.006)


def test_noise_is_labelled(project, capsys):
    rows = [document(f"d{n}", f"nr {one}", (one, "PESEL")) for n, one in enumerate(VALUES[:60])]
    project.corpus(
        [*rows, document("many", " ".join(VALUES[60:80]), *((one, "PESEL") for one in VALUES[60:80]))]
    )
    base = VALUES[10:80]
    files = runs(
        project,
        base=base,
        same=base,
        five=base[5:],
        six=base[6:],
        mixed=VALUES[:8] + base[10:],
        one=base[:50],
    )
    verdicts = [
        cell.split()[-1]
        for cell in re.findall(
            r"same|\(\+\d+ -\d+\) \w+",
            "\n".join(
                line
                for line in printed(capsys, "compare", *files).split("==")[1].splitlines()
                if line.startswith("PESEL")
            ),
        )
    ]
    assert verdicts == ["same", "noise", "worse", "noise", "noise"]


def test_it_shows_who_leaks_what_and_what_the_union_masks(project, capsys, visit):
    a = [PESELS[0], PESELS[2][:6], PESELS[3][:6]]
    b = [PESELS[1], PESELS[2][6:], PESELS[3][7:], ORDER]
    files = runs(project, a=a, b=b)
    text = printed(capsys, "compare", *files)
    assert row(text.split("who leaks what")[1], "PESEL") == ["1", "1", "2", "0.750 [0.301, 0.954] 3/4"]
    only_a, only_b = text.split("1 value that only a leaks")[1].split("1 value that only b leaks")
    assert f"⟦{PESELS[1]}⟧" in only_a
    assert f"⟦{PESELS[0]}⟧" in only_b
    assert row(text, "masked: order_number")[:2] == ["0.000 [0.000, 0.490] 0/4", "1.000 [0.510, 1.000] 4/4"]
    assert "Hard negatives that the union masks: 1.000" in text
    assert "ms per 1,000 characters" in text
    assert row(printed(capsys, "compare", *files, "--match=found"), "PESEL")[0].endswith("3/4")

    printed(capsys, "compare", *files, "-o", "out/c.md", "-o", "out/c.html")
    parsed = Parsed(MARKDOWN.render((project.path / "out/c.md").read_text(encoding="utf-8")))
    page = visit(project.path / "out/c.html")
    assert parsed.tags.count("table") == page.locator("table").count() == text.count("\n== ")
    for shown in (parsed.text, page.inner_text("main")):
        assert "0.750 [0.301, 0.954] 3/4" in shown


def test_lost_pins_are_told_though_no_table_compares_them(project, capsys):
    (project.path / "app.log").write_text(f"user {PESELS[0]}\n")
    project.config("", ["tickets.jsonl", "unlabelled:app.log"])
    saved(project, "a", "--snapshot-update")
    files = ["a.json", *runs(project, b=PESELS[1:])]
    assert printed(capsys, "compare", *files).splitlines()[3:5] == [
        "Not compared: app (pinned)",
        "Against the baseline of b, 1 pinned value is no longer masked, in app::und::pinned",
    ]
    assert "pinned" not in printed(capsys, "compare", *files, "--corpus=tickets")
    assert "a.json has only pins for app" in printed(capsys, "compare", *files, "--corpus=app", status=2)


def test_a_redactor_is_compared_on_what_needs_no_labels(project, capsys):
    saved(project, "spans")
    project.detector(f"def detect(text):\n    return text.replace({PESELS[0]!r}, '[X]')")
    saved(project, "redactor")
    text = printed(capsys, "compare", "spans.json", "redactor.json")
    assert row(text, "PESEL")[1].endswith("1/4")
    assert row(text, "IDENTIFIER F1")[1:] == row(text, "masked as an identifier")[1:] == ["n/a", "n/a"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda rows: rows.pop(), "only one has the document t3"),
        (lambda rows: rows[1].update(text=rows[1]["text"] + " Tak."), "the document t1 has another text"),
        (lambda rows: rows[2]["spans"][0].update(entity="NIP"), "the document t2 has other labels"),
        (lambda rows: rows.append({**rows[0], "id": "x", "language": "de"}), "--corpus=tickets --lang=pl"),
    ],
)
def test_runs_on_different_corpora_are_refused(project, capsys, change, said):
    saved(project, "a")
    change(rows := tickets())
    project.corpus(rows)
    saved(project, "b")
    message = printed(capsys, "compare", "a.json", "b.json", status=2)
    assert "a.json and b.json ran on different corpora" in message
    assert said in message
    if said.startswith("--"):
        assert row(printed(capsys, "compare", "a.json", "b.json", *said.split()), "PESEL")[2] == "same"


def test_other_versions_and_runs_that_failed_are_refused(project, capsys):
    saved(project, "a")
    text = (project.path / "a.json").read_text()
    for name in ("1", "2"):
        (project.path / f"{name}.json").write_text(
            text.replace('"corpus_version":null', f'"corpus_version":"t@{name}"')
        )
    assert "t@1 and t@2" in printed(capsys, "compare", "1.json", "2.json", status=2)
    assert "has no language 'de'" in printed(capsys, "compare", "a.json", "a.json", "--lang=de", status=2)
    project.detector("def detect(text):\n    raise OSError")
    saved(project, "b")
    assert "b.json holds no scored documents" in printed(capsys, "compare", "a.json", "b.json", status=2)
