import json
import re
from pathlib import Path

import pytest

from ..support.project import PESELS
from .curves import command

ZERO_SHOT, LABEL, MEASURE = (
    "use the zero-shot detector",
    "label more documents, then fine-tune",
    "measure before you choose",
)
BINARY = "fine-tune, with binary labels"


@pytest.fixture
def advise(project, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    return lambda text: command(capsys, "advise", *text.split())


@pytest.mark.parametrize(
    ("situation", "verdict", "extrapolation"),
    [
        ("latin pii 0", ZERO_SHOT, ""),
        ("latin pii 499", ZERO_SHOT, ""),
        ("latin finance 500", BINARY, ""),
        ("latin pii 2000", "fine-tune, with binary or per-class labels", ""),
        ("latin pii 500 --lang=pl", BINARY, "no curve for pl"),
        ("latin support 100 --lang=de", BINARY, "exploratory"),
        ("latin support 100 --lang=en", ZERO_SHOT, "only in fr, de and es"),
        ("latin medical 999", ZERO_SHOT, "itself calls its medical and legal branch an extrapolation"),
        ("latin legal 1000", BINARY, "no curve for legal text"),
        ("latin news 5000", MEASURE, ""),
        ("Cyrillic pii 0", LABEL, "itself calls its non-Latin branch an extrapolation"),
        ("other news 500", BINARY, "itself calls its non-Latin branch an extrapolation"),
    ],
)
def test_the_papers_branches(advise, situation, verdict, extrapolation):
    script, domain, examples, *rest = situation.split()
    status, out, _ = advise(f"--script={script} --domain={domain} --examples={examples} {' '.join(rest)}")
    assert (status, out.splitlines()[0]) == (0, verdict)
    flagged = "".join(line for line in out.splitlines() if line.startswith("  extrapolation:"))
    assert extrapolation in flagged if extrapolation else not flagged


def test_the_example_in_the_manual(advise):
    page = (Path(__file__).parents[2] / "docs/reference/fine-tuning.md").read_text(encoding="utf-8")
    ((arguments, shown),) = re.findall(r"\$ piiguard advise (.*?)\n(.*?)```", page, re.DOTALL)
    assert advise(arguments)[1].startswith(shown)


def test_a_report_overrides_what_the_paper_expects_of_zero_shot(advise, project):
    project.report()
    assert advise("--script=arabic --domain=pii --examples=0 --report=report.json")[1].startswith(ZERO_SHOT)
    project.masks(PESELS[0])
    project.report()
    out = advise("--domain=pii --examples=0 --report=report.json")[1]
    assert out.startswith(LABEL)
    assert "measured:      mine.detect on tickets pl has F1 0.400, under --enough=0.6" in out
    assert advise("--domain=pii --examples=0 --report=report.json --enough=0.3")[1].startswith(ZERO_SHOT)


def save_curve(project, zero_shot, **f1):
    """`f1` has, for each kind of label, that at 100 and at 1000 documents."""
    f1 = {
        labels.replace("_", "-"): dict(zip((100, 1000), values, strict=True)) for labels, values in f1.items()
    }
    entry = {
        "schema": "curve/1", "corpus": "tickets", "languages": ["pl"], "recipe": {"model": "m"},
        "documents": {"training": 1000, "held_out": 250, "left_out": 0},
        "zero_shot": {"detector": "d", "f1": {"value": zero_shot}},
        "points": [
            {"labels": labels, "size": size, "f1": {"value": value}, "f1_lead": {"noise": size == 100}, "masked_lead": {"value": -0.1}}
            for labels, own in f1.items() for size, value in own.items()
        ],
        "crossover": {labels: {"ahead": next((size for size in own if own[size] > zero_shot), None)} for labels, own in f1.items()},
    }  # fmt: skip
    (project.path / "curve.json").write_text(json.dumps(entry))


def test_a_curve_overrides_the_papers_crossover_and_labels(advise, project):
    save_curve(project, 0.7, binary=(0.75, 0.8), per_class=(0.3, 0.9))
    out = advise("--script=latin --domain=medical --examples=100 --curve=.")[1]
    assert out.startswith(BINARY)
    assert "within noise; it leaks more values" in out
    assert "paper" not in out
    assert advise("--examples=1000 --curve=.")[1].startswith("fine-tune, with per-class labels")
    save_curve(project, 0.7, binary=(0.1, 0.6))
    assert advise("--script=latin --domain=pii --examples=1250 --curve=.")[1].startswith(ZERO_SHOT)
    assert advise("--examples=5000 --curve=.")[1].startswith(MEASURE)


def test_bad_input_says_what_to_do(advise, project):
    project.report()
    save_curve(project, 0.7, binary=(0.1, 0.6))
    (project.path / "half.json").write_text('{"schema": "curve/1"}')
    for arguments, message in [
        ("--examples=1 --domain=pii", "advise needs --script"),
        ("--examples=1 --report=report.json", "advise needs --domain"),
        ("--examples=-1 --script=latin --domain=pii", "whole number"),
        ("--examples=1 --domain=pii --report=report.json --lang=de", "has no language 'de'"),
        ("--examples=1 --curve=report.json", "not a curve"),
        ("--examples=1 --curve=half.json", "half.json: not a whole report"),
        ("--examples=1 --curve=. --lang=de", "is a curve for pl, not de"),
    ]:
        status, _, err = advise(arguments)
        assert status == 2
        assert message in err
