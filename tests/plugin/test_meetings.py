"""Causes, the overview and shards, with the less usual kinds of item and standings."""

import json

import pytest

from pytest_piiguard.cli import main

from ..gate.pinned.support import ACCEPT, BADGE, EMAIL, detects
from ..report.support import printed
from ..support.project import PESELS, document
from .test_causes import accept, failures

LANGUAGES = ("pl", "de", "fr", "es")
GUARD = """
def detect(data):
    if {drops}:
        data.pop("status", None)
    return data
"""


def test_accepting_some_invalid_results_leaves_a_whole_baseline(project):
    project.corpus(
        [document(f"t{number}", f"Id {PESELS[0]}.", (PESELS[0], "PESEL")) for number in range(120)]
    )
    project.detector(GUARD.format(drops="False"))
    project.record("--piiguard-accept", "--piiguard-takes=json")
    project.detector(GUARD.format(drops="'data' not in data or 'json' in str(data) or '{\"' in str(data)"))
    accept(project, project.run("--piiguard-takes=json"), "group 1")
    (item,) = project.report("--piiguard-takes=json")["valid_results"]
    assert item["baseline"]["standing"] == "regressed"
    assert 0 < len(item["baseline"]["worse"]) < item["documents"] - item["valid"]


def test_two_causes_in_one_pinned_text_are_accepted_one_after_the_other(project):
    project.config('languages = ["en"]', corpora=["unlabelled:app.log"])
    lines = [
        f"badge ZQ731904 of ann@example.org from 10.0.0.1 to 10.0.0.1{'!' * number}\n" for number in range(30)
    ]
    (project.path / "app.log").write_text("".join(lines))
    detects(project, PASSPORT=BADGE, EMAIL=EMAIL, IP_ADDRESS=r"10\.0\.0\.1")
    project.record()
    detects(project, IP_ADDRESS=r"10\.0\.0\.1")
    for result in (accept(project, project.run(), "group 1"), project.run()):
        assert failures(result)[1].startswith("30 pinned values are no longer masked")


def test_the_reason_for_a_lost_pin_stays_in_reports(project):
    project.config('languages = ["en"]', corpora=["unlabelled:app.log"])
    (project.path / "app.log").write_text("badge ZQ731904\n")
    detects(project, BADGE=BADGE)
    project.record()
    detects(project, EMAIL=EMAIL)
    project.run(*ACCEPT, "--piiguard-reason=badges are public")
    assert [one["reason"] for one in project.report()["provenance"]["accepted"]] == ["badges are public"]


def test_the_overview_shows_leaks_in_new_documents_and_how_to_record_them(project):
    def rows(name, value):
        return [document(name + one, f"{name} {value}.", (value, "PESEL"), language=one) for one in LANGUAGES]

    project.corpus(rows("old", PESELS[0]))
    project.masks(PESELS[0])
    project.record()
    project.corpus(rows("old", PESELS[0]) + rows("newer", PESELS[1]))
    result = project.run()
    result.stdout.fnmatch_lines(
        [
            "4 faults in new or edited documents, in tickets::*",
            "*^^^*newer*",
            "to record: pytest*--snapshot-update",
        ]
    )


def test_an_invalid_result_that_must_pass_is_not_called_a_false_alarm(project):
    config = '[tool.piiguard]\nprobes = false\ncorpora = [{ path = "tickets.jsonl", must_pass = true }]\n'
    (project.path / "pyproject.toml").write_text(config)
    project.detector(GUARD.format(drops="True"))
    result = project.run("--piiguard-takes=json", "-k", "valid_results")
    assert failures(result)[1].startswith("4 faults; this corpus must pass")


@pytest.mark.parametrize("shard", ["--piiguard-corpus=tickets", "-k=tickets"])
def test_shards_do_not_merge_green_without_what_the_config_has_dropped(project, capsys, shard):
    (project.path / "app.log").write_text(f"id {PESELS[0]}\n")
    project.config('languages = ["pl"]', corpora=["tickets.jsonl", "unlabelled:app.log"])
    project.record("--piiguard-report=whole.json")
    assert "the whole gate: tickets, app in pl" in printed(capsys, "merge", "whole.json")
    project.config('languages = ["pl"]')
    assert project.run(shard, "--piiguard-report=shard.json").ret == 0
    assert main(["merge", "shard.json"]) == 1


def test_a_shard_of_pinned_text_alone_must_be_of_the_same_detector_version(project, capsys):
    def run_shard(corpus, version):
        options = f'languages = ["pl"]\ndetectors."mine:detect".version = "{version}"'
        project.config(options, corpora=["tickets.jsonl", "unlabelled:app.log"])
        project.record(f"--piiguard-corpus={corpus}", f"--piiguard-report={corpus}.json")

    (project.path / "app.log").write_text(f"id {PESELS[0]}\n")
    run_shard("tickets", "1.0")
    run_shard("app", "1.0")
    assert main(["merge", "tickets.json", "app.json"]) == 0
    run_shard("app", "2.0")
    assert "2.0" in json.loads((project.path / "app.json").read_text())["detector"]["versions"].values()
    for shards in (["tickets.json", "app.json"], ["app.json", "tickets.json"]):
        capsys.readouterr()
        assert main(["merge", *shards]) == 2
        assert f"{shards[1]} ran with " in capsys.readouterr().err
