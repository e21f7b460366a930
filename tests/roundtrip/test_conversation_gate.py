"""Conversations as a user meets them: who takes roundtrip@2, and what a red run says."""

import json
import re
from pathlib import Path

import pytest

from pytest_piiguard.cli import main

GUIDE = Path(__file__).parents[2] / "docs" / "guide" / "conversations.md"
FLAG, POLISH, UPDATE = "--piiguard-roundtrip=privacy:names", "--piiguard-lang=pl", "--snapshot-update"
SOUND = re.search(r"\$ cat privacy.py\n(.*?)\$ pytest", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
RESTARTING = SOUND.replace("len(vault) + 1", "spans.index((start, end)) + 1")
SHARED = SOUND.replace("vault = {} if vault is None else vault", "vault = ALL") + "ALL = {}\n"
RELEASED = """
from pytest_piiguard import Pseudonymiser

inner = Pseudonymiser("exact")
names = (lambda text, spans, language: inner.mask(text, spans, language), inner.restore)
"""
ONLY_THE_LAST = """
from pytest_piiguard import Pseudonymiser

inner, last = Pseudonymiser("exact"), []

def mask(text, spans, language):
    masked, vault = inner.mask(text, spans, language)
    last[:] = [vault]
    return masked

names = (mask, lambda text: last[0].restore(text))
"""


@pytest.fixture
def run(project, short):
    def run(*arguments, source=SOUND, flags=(FLAG, POLISH)):
        (project.path / "privacy.py").write_text(source, encoding="utf-8")
        return project.pytester.runpytest_inprocess(*flags, *arguments)

    return run


def check(result, version):
    result.assert_outcomes(passed={1: 6, 2: 11}[version])
    result.stdout.fnmatch_lines([f"piiguard: *; roundtrip@{version};*"])


def test_a_first_recording_takes_the_conversations_and_so_does_a_second_pseudonymiser(run):
    check(run(UPDATE), 2)
    check(run(), 2)
    check(run(UPDATE, flags=["--piiguard-roundtrip=exact", POLISH]), 2)


def test_a_recorded_project_stays_until_it_names_the_next_version(project, run):
    check(run(UPDATE, "--piiguard-corpus=roundtrip@1", source=RELEASED), 1)
    before = project.baselines()
    check(run(source=RELEASED), 1)
    check(run(UPDATE, source=RELEASED), 1)
    assert project.baselines() == before
    check(run(UPDATE, "--piiguard-corpus=roundtrip@2", source=RELEASED), 2)
    moved = run(source=RELEASED)
    check(moved, 2)
    moved.stdout.fnmatch_lines(
        ["*pl::isolated*1.00*", "mask has no parameter `vault` or `conversation`, so*"]
    )
    back = run(UPDATE, "--piiguard-corpus=roundtrip@1", source=RELEASED)
    back.assert_outcomes(passed=6, failed=5)
    back.stdout.fnmatch_lines(["*what was recorded is gone*"])


def test_moving_hides_no_loss(run):
    run(UPDATE, "--piiguard-corpus=roundtrip@1", source=RELEASED)
    worse = run(
        UPDATE,
        "--piiguard-corpus=roundtrip@2",
        source=RELEASED.replace("text, spans, language),", "text, spans[1:], language),"),
    )
    assert worse.ret == 1
    worse.stdout.fnmatch_lines(["the pseudonymiser got worse on roundtrip@1*"])


@pytest.mark.parametrize(
    ("config", "corpora", "version"),
    [
        ("floors.roundtrip.pl.restored = { rate = 1 }", ["core"], 2),
        ("floors.roundtrip.pl.isolated = { rate = 1 }", ["core"], 2),
        ("floors.core.pl.PESEL = { recall = 1 }", ["core"], 2),
        ("", ["roundtrip@1"], 1),
        ("baseline = false", ["core", "roundtrip@2"], 2),
    ],
)
def test_what_the_config_asks_for(project, run, config, corpora, version):
    project.config(config, corpora)
    check(run(UPDATE), version)


def test_a_released_pseudonymiser_that_keeps_only_its_last_call_can_be_recorded(run):
    check(run(UPDATE, source=ONLY_THE_LAST), 2)
    result = run(source=ONLY_THE_LAST)
    check(result, 2)
    result.stdout.fnmatch_lines(["*pl::turns_not_merged*0.00 0/8*", "mask returns no vault*"])


def test_numbering_that_restarts_is_red_with_its_cause(run):
    run(UPDATE)
    result = run("piiguard::roundtrip::pl::turns_not_merged", source=RESTARTING)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        [
            "8 new faults (rate 1.00 -> 0.00, 0/8)",
            "  two people: * -> <PERSON_1> in turn ?, * -> <PERSON_1> in turn ?  [[]pl-*]",
            "hint: does the numbering start again at each call, though the vault is kept?",
        ]
    )


def test_a_shared_vault_is_red_in_every_report(project, run):
    run(UPDATE)
    reports = [f"--piiguard-report=r.{suffix}" for suffix in ("json", "md", "html")]
    result = run("piiguard::roundtrip::pl::isolated", *reports, source=SHARED)
    result.stdout.fnmatch_lines(["  after turn *: conversation ? restored <PERSON_*> to '*', whom only*"])
    assert main(["merge", "r.json", "--partial", "-o", "all.md"]) == 1
    for name in ("r.md", "r.html", "all.md"):
        assert "whom only conversation" in (project.path / name).read_text(encoding="utf-8")
    [item] = json.loads((project.path / "r.json").read_text())["round_trips"]
    assert (item["turns"], item["passed"], item["status"]) == ("by vault", 0, "failed")


def test_a_vault_that_is_no_longer_passed_on_does_not_pass_on_the_old_baseline(run):
    run(UPDATE)
    result = run("piiguard::roundtrip::pl::turns_restored", source=RELEASED)
    result.stdout.fnmatch_lines(["not comparable*by vault*whole history", "*1 failed*"])


def test_workers_agree_on_the_version_of_a_first_recording(project):
    arguments = ["--piiguard-roundtrip=exact", "-n2", UPDATE]
    project.pytester.runpytest_subprocess(*arguments).assert_outcomes(passed=22)
    assert all(b"roundtrip@2" in text for text in project.baselines().values())
