"""`piiguard floors`."""

import tomllib

import pytest

from ..support.project import ORDER, document
from .support import printed, saved

VALUES = [str(10**10 + 7919 * n) for n in range(100)]
ODD = 'a "b".c\\'


@pytest.fixture
def hundred(project):
    rows = [
        document(f"d{n}", f"PESEL {one}, zamówienie {ORDER}", (one, "PESEL"), negatives=[(ORDER, "order")])
        for n, one in enumerate(VALUES)
    ]
    project.corpus([*rows, document("few", "NIP 5260250274, Ola", ("5260250274", ODD), ("Ola", "PERSON"))])
    project.masks(*VALUES[:98], "5260250274")
    return project


@pytest.mark.parametrize("bound", ["point", "lower"])
def test_pasted_floors_pass_today_and_catch_a_small_loss(hundred, capsys, bound):
    hundred.config(f'baseline = false\nbound = "{bound}"')
    saved(hundred, "run")
    with (hundred.path / "pyproject.toml").open("a", encoding="utf-8") as file:
        file.write(printed(capsys, "floors", "run.json"))
    hundred.run().assert_outcomes(passed=4)
    hundred.masks(*VALUES[:96], "5260250274")
    hundred.run().assert_outcomes(passed=3, failed=1)
    hundred.masks(*VALUES[:98], ORDER)
    hundred.run().assert_outcomes(passed=1, failed=3)


def test_the_limits_and_the_weak_cells(hundred, capsys):
    saved(hundred, "run")
    text = printed(capsys, "floors", "run.json")
    assert tomllib.loads(text)["tool"]["piiguard"]["floors"]["tickets"]["pl"] == {
        "PESEL": {"recall": 0.97, "precision": 0.97},
        ODD.upper(): {"recall": 0.99},
        "false_alarms": {"negatives": 0.01, "overmasked": 0.001},
    }
    assert text.split("under 0.9: ")[1].splitlines() == [
        "2 of 3 cells",
        "#   tickets::pl::PERSON 0.00 (0/1, 95% 0.00-0.79)",
        f"#   tickets::pl::{ODD.upper()} 1.00 (1/1, 95% 0.21-1.00); too few values to tell",
    ]
    text = printed(capsys, "floors", "run.json", "--margin=0", "--protected=0.95")
    assert "recall = 0.98" in text
    assert "3 of 3 cells" in text


def test_a_run_that_scored_nothing_gives_no_floors(project, capsys):
    project.detector("def detect(text):\n    raise OSError")
    saved(project, "run")
    assert "no cell was scored" in printed(capsys, "floors", "run.json", status=2)


def test_items_that_the_project_no_longer_gates_are_not_listed(hundred, capsys):
    hundred.record()
    hundred.config('entities = ["PESEL"]')
    report = saved(hundred, "run")
    assert [one["vanished"] for one in report["unscored"]] == [True, True]
    assert "No floor for" not in printed(capsys, "floors", "run.json")
