"""The gate under pytest-xdist, and in shards."""

import json
import shutil
from collections import Counter

import pytest

from pytest_piiguard.cli import main
from pytest_piiguard.plugin.workers import take_share_of_machine

from ..support.project import PESELS, tickets

LANGUAGES = ["de", "en", "fr", "pl"]
COUNTING = """
import os
def note(what):
    with open({log!r}, "a") as file:
        file.write(f"{{os.getpid()}} {{what}}\\n")
note("load")
def detect(text, language):
    note(language + text[13:24])
    {extra}
    return [(13, 24, "PESEL")] * (text[13:24] in {masked!r})
"""


def counting(project, masked=PESELS, extra=""):
    (project.path / "calls").write_text("")
    project.detector(COUNTING.format(log=str(project.path / "calls"), masked=masked, extra=extra))


def calls(project):
    return [line.split() for line in (project.path / "calls").read_text().splitlines()]


def timeless(report):
    return {**report, "runs": [{**run, "seconds": 0} for run in report["runs"]]}


@pytest.fixture
def four(project):
    project.corpus([{**row, "language": language} for language in LANGUAGES for row in tickets()])
    counting(project)
    return project


def test_workers_see_each_document_once_and_give_the_result_of_one_process(four):
    four.run("-n2", subprocess=True).assert_outcomes(failed=1, skipped=7)
    four.record("-n2", subprocess=True)
    counting(four, PESELS[1:])
    parallel = four.report("-n2", subprocess=True)
    seen = Counter(what for _, what in calls(four))
    assert (seen.pop("load"), len(seen), set(seen.values())) == (2, 16, {1})
    assert len({pid for pid, what in calls(four) if what == "load"}) == 2
    assert not parallel["passed"]
    assert timeless(parallel) == timeless(four.report())


@pytest.fixture
def elsewhere(four, tmp_path):
    """Arguments for a worker that has a checkout of its own."""
    shutil.copytree(four.path, tmp_path / "host")
    return ["-d", f"--tx=popen//chdir={tmp_path / 'host'}"], tmp_path / "host"


def test_a_worker_on_another_disk_reads_and_writes_the_controllers_baseline(four, elsewhere):
    arguments, host = elsewhere
    four.record(*arguments, subprocess=True)
    assert len(four.baselines()) == 5
    assert not (host / "piiguard-baseline").exists()
    (host / "mine.py").write_text("detect = lambda text: []")
    four.run(*arguments, "--snapshot-update", subprocess=True).assert_outcomes(failed=4, passed=4)


def test_a_worker_that_lacks_the_floors_is_red(four, elsewhere):
    four.config('floors."*"."*"."*".recall = 1')
    result = four.run(*elsewhere[0], "--snapshot-update", subprocess=True)
    assert (result.ret, four.baselines()) == (1, {})
    result.stdout.fnmatch_lines(["a worker has another piiguard config*"])


def test_a_killed_worker_is_red_and_is_not_reloaded_in_a_loop(four):
    four.record()
    four.pytester.makepyfile(test_own="def test_own():\n    assert 1 + 1 == 2")
    counting(four, extra="os.kill(os.getpid(), 9)")
    result = four.run("-n2", "--piiguard-report=report.json", subprocess=True)
    assert result.ret == 1
    assert result.parseoutcomes()["passed"] == 1
    result.stdout.fnmatch_lines(["not run: 8 items of tickets::de, *"])
    assert sum(what == "load" for _, what in calls(four)) <= 2
    assert {item["status"] for item in json.loads((four.path / "report.json").read_text())["unscored"]} == {
        "not run"
    }


def test_workers_are_dealt_the_visible_gpus(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    assert [take_share_of_machine("cuda", number, 3) for number in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]
    assert take_share_of_machine("cuda:0", 1, 2) == "cuda:0"


@pytest.mark.parametrize(
    ("detector", "workers", "warned"),
    [("presidio", "auto", True), ("presidio", "2", False), ("rules", "auto", False)],
)
def test_n_auto_warns_of_a_large_model(project, monkeypatch, detector, workers, warned):
    monkeypatch.setenv("PYTEST_XDIST_AUTO_NUM_WORKERS", "8")
    output = project.run("-n", workers, "--collect-only", "-q", detector=detector).stdout.str()
    assert ("loads up to 8 copies of the model" in output) == warned


@pytest.fixture
def shards(four):
    four.record()
    four.run("--piiguard-lang=de,en", "--piiguard-report=a.json")
    four.run("piiguard::tickets::fr", "piiguard::tickets::pl", "--piiguard-report=b.json")
    return four


def test_merged_shards_equal_one_run(shards):
    assert main(["merge", "a.json", "b.json", "-o", "all.json"]) == 0
    assert timeless(json.loads((shards.path / "all.json").read_text())) == timeless(shards.report())


def test_a_missing_or_red_shard_makes_the_merge_red(shards, capsys):
    assert main(["merge", "a.json"]) == 1
    assert "not run: 4 items of tickets::fr, tickets::pl" in capsys.readouterr().out
    assert main(["merge", "a.json", "--partial"]) == 0
    counting(shards, PESELS[1:])
    shards.run("--piiguard-lang=de,en", "--piiguard-report=a.json")
    shards.run("--piiguard-lang=fr,pl", "--piiguard-report=red.json")
    assert main(["merge", "a.json", "red.json"]) == 1
    assert main(["merge", "a.json", "b.json", "red.json"]) == 2


def test_shards_of_other_detectors_or_versions_are_refused(shards, capsys):
    shards.run("--piiguard-lang=fr,pl", "--piiguard-report=regex.json", detector="regex")
    assert main(["merge", "a.json", "regex.json"]) == 2
    for version, languages in [("1", "de,en"), ("2", "fr,pl")]:
        shards.config(f'detectors."mine:detect".version = "{version}"')
        shards.run(f"--piiguard-lang={languages}", f"--piiguard-report={version}.json")
    assert main(["merge", "1.json", "2.json"]) == 2
    assert "2.json ran with version 2, an earlier report with 1" in capsys.readouterr().err
    assert main(["merge", "a.json", "tickets.jsonl"]) == 2
