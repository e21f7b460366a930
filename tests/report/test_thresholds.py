"""`piiguard thresholds`."""

import gzip
import json

from pytest_piiguard.corpus import store as shipped
from pytest_piiguard.report.files import report_from
from pytest_piiguard.study.thresholds import study

from ..support.project import document
from .support import printed, row, saved

# A number's last two digits are its score.
SCORED = """
import re
def detect(text):
    return [dict(start=m.start(), end=m.end(), label="PESEL", score=int(m[0][-2:]) / 100) for m in re.finditer(r"\\d{11}", text)]
"""


def scored(project, **splits):
    """Each split is pairs of scores: of a value, and of a hard negative."""
    rows = []
    for split, pairs in splits.items():
        for n, (value, other) in enumerate(pairs):
            value, other = f"850314123{value}", f"400177235{other}"
            one = document(
                f"{split}{n}", f"{value} i {other}", (value, "PESEL"), negatives=[(other, "order")]
            )
            rows.append(one | {"tags": {"split": split}})
    project.corpus(rows)
    project.detector(SCORED)
    saved(project, "run")


def test_the_dev_split_chooses_and_the_test_split_reports(project, capsys, visit):
    # The test split would choose 0.3.
    scored(project, dev=[(60, 30), (90, 30), (90, 10)], test=[(30, 10), (30, 10), (90, 10), (90, 70)])
    text = printed(capsys, "thresholds", "run.json")
    assert row(text, "tickets pl") == ["0.6", "0.500 [0.150, 0.850] 2/4", "1.000", "1", "4", "tag"]
    assert row(text, "0.3")[:4] == ["1.000", "2", "1.000 [0.510, 1.000] 4/4", "1"]
    printed(capsys, "thresholds", "run.json", "-o", "curve.html")
    assert visit(project.path / "curve.html").locator(".curve circle").count() == 4


def test_the_cost_of_a_leak_moves_the_choice(project, capsys):
    scored(project, dev=[(20, 50), (90, 50), (90, 50)], test=[(90, 50)])
    assert row(printed(capsys, "thresholds", "run.json"), "tickets pl")[0] == "do not raise"
    assert row(printed(capsys, "thresholds", "run.json", "--leak-cost=2"), "tickets pl")[0] == "0.9"


def test_a_corpus_without_a_dev_split_is_split_by_hash(project, capsys):
    scored(project, all=[(50 + n, 10 + n) for n in range(40)])
    text = printed(capsys, "thresholds", "run.json")
    assert row(text, "tickets pl")[0::5] == ["0.5", "hash"]
    assert "a hash of the id gave" in text


def test_a_detector_without_scores_has_no_threshold(project, capsys):
    saved(project, "run")
    assert "gave no scores" in printed(capsys, "thresholds", "run.json", status=2)
    assert "goes with --piiguard-report" in project.run("--piiguard-thresholds").stderr.str()


def test_the_flag_runs_the_dev_split_of_a_built_in_corpus_and_changes_no_figure(project, capsys):
    project.config('languages = ["pl"]', ["core"])
    project.detector(SCORED)
    plain, both = saved(project, "plain"), saved(project, "both", "--piiguard-thresholds")
    assert (plain["cells"], plain["false_alarms"]) == (both["cells"], both["false_alarms"])
    lines = gzip.decompress((shipped.CORPORA / "core@1/pl.dev.jsonl.gz").read_bytes()).splitlines()
    assert [one["id"] for one in both["runs"][0]["dev"]["documents"]] == [
        json.loads(one)["id"] for one in lines
    ]
    assert row(printed(capsys, "thresholds", "both.json"), "core pl")[-1] == "corpus"
    assert "--piiguard-thresholds scores" in printed(capsys, "thresholds", "plain.json")


def test_a_point_of_the_curve_is_what_presidio_does_at_that_threshold(project, capsys):
    lines = printed(capsys, "export", "core", "--lang=pl").splitlines()[:120]
    rows = [json.loads(line) for line in lines]
    project.corpus([one | {"tags": {"split": "dev" if n < 60 else "test"}} for n, one in enumerate(rows)])
    project.config("detectors.presidio.threshold = 0")
    found = study(report_from(saved(project, "all", detector="presidio")).runs[0], "masked", 10)
    point = next(one for one in found.test if one.threshold >= 0.5)
    project.corpus(rows[60:])
    project.config(f"detectors.presidio.threshold = {point.threshold}")
    report = saved(project, "raised", detector="presidio")
    assert point.recall.hits == sum(cell["masked"] for cell in report["cells"]) < found.test[0].recall.hits
    alarms = report["false_alarms"][0]
    assert (point.overmasked.hits, point.false_alarms) == (alarms["overmasked_chars"], len(alarms["faults"]))
    assert "cuts off the curve" in printed(capsys, "thresholds", "raised.json")
    assert "cuts off the curve" not in printed(capsys, "thresholds", "all.json")
