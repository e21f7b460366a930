"""`entities` narrows the gate to what a team protects, and `must_pass` excuses nothing."""

import pytest

from pytest_piiguard.baseline.folder import open_baseline

from ..support.project import PESELS, document, tickets

NAMED = document("n", "Pisze Jan Kowalski.", ("Jan Kowalski", "PERSON"))


def names(project):
    return [key.entity for key in open_baseline(project.baseline().parents[1]).keys]


def test_other_entities_get_no_item_file_or_hint(project):
    project.corpus([*tickets(), NAMED])
    project.config('entities = ["pl_pesel"]')
    assert "PERSON" not in project.record().stdout.str()
    assert names(project) == ["PESEL", "false_alarms"]


def test_the_config_that_a_first_recording_offers_fits_and_narrowing_takes_accept(project):
    project.corpus([*tickets(), NAMED])
    lines = project.record().outlines
    assert any("as it stands: it never attempts PERSON" in line for line in lines)
    offered = [line for line in lines if line.startswith(("  entities =", "  floors."))]
    assert len(offered) == 2
    project.config("\n".join(offered))
    result = project.run("--snapshot-update")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*`entities` no longer names its entity*"])
    project.record("--piiguard-accept", "--piiguard-reason=names are out of scope")
    assert names(project) == ["PESEL", "false_alarms"]
    report = project.report()
    assert report["passed"]
    assert report["provenance"]["accepted"][0]["items"] == {"tickets::pl::PERSON": 0}


def test_a_misspelt_entity_is_refused(project):
    project.config('entities = ["PESLE"]')
    project.run().stderr.fnmatch_lines(["*pyproject.toml:3*there is no entity 'PESLE'*PESEL*"])


@pytest.mark.parametrize(
    "config", ["", "baseline = false", 'regression = "significant"', 'entities = ["EMAIL"]']
)
def test_nothing_excuses_a_fault_in_a_corpus_that_must_pass(project, config):
    table = (
        f'[tool.piiguard]\n{config}\n[[tool.piiguard.corpora]]\npath = "tickets.jsonl"\nmust_pass = true\n'
    )
    (project.path / "pyproject.toml").write_text(table)
    project.run("piiguard::tickets").assert_outcomes(passed=2)
    project.masks(*PESELS[1:])
    result = project.run("piiguard::tickets", "--snapshot-update", "--piiguard-accept")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["1 leak; this corpus must pass*"])
    assert not project.stored()


def test_a_leak_recorded_earlier_is_not_excused_and_a_deleted_incident_is_noticed(project):
    project.masks(*PESELS[1:])
    project.record()
    table = '[[tool.piiguard.corpora]]\npath = "tickets.jsonl"\nmust_pass = true\n'
    (project.path / "pyproject.toml").write_text(table)
    project.run().stdout.fnmatch_lines(["1 leak; this corpus must pass*"])
    project.corpus(tickets()[1:])
    project.run("--snapshot-update").stdout.fnmatch_lines(["1 recorded value is gone*"])


@pytest.mark.parametrize("flags", [[], ["--piiguard-lang=pl"]], ids=["whole", "shard"])
def test_an_incident_outside_the_configured_languages_must_pass_too(project, flags):
    project.corpus(
        [document("i", "Meine PESEL: 99121212345", ("99121212345", "PESEL"), language="de")], "past.jsonl"
    )
    corpora = 'corpora = ["tickets.jsonl", { path = "past.jsonl", must_pass = true }]'
    (project.path / "pyproject.toml").write_text(
        f'[tool.piiguard]\nprobes = false\nlanguages = ["pl"]\n{corpora}\n'
    )
    result = project.run("--snapshot-update", *flags)
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["*piiguard::past::de::PESEL*", "1 leak; this corpus must pass*"])
    project.masks(*PESELS, "99121212345")
    assert project.run(*flags).ret == 0


@pytest.mark.parametrize(
    ("name", "gated", "left_out"),
    [
        ("SECRET", "world::en::AWS_SECRET_KEY", "US_ITIN"),
        ("PASSPORT", "world::en::UK_PASSPORT", "US_ITIN"),
        ("NETWORK", "world::en::MAC_ADDRESS", "US_ITIN"),
        ("IDENTIFIER", "core::en-GB::UK_NINO", "AWS_SECRET_KEY"),
        ("UK_NHS", "core::en-GB::UK_NHS", "US_ITIN"),
        ("aws_secret_key", "world::en::AWS_SECRET_KEY", "US_ITIN"),
        ("PERSON", "tickets::en::PERSON", "US_ITIN"),
    ],
)
def test_a_name_in_entities_takes_in_all_that_it_stands_for(project, name, gated, left_out):
    project.corpus([document("t", "I am Ann", ("Ann", "NAME"), language="en")])
    project.config(f'entities = ["{name}"]\nlanguages = ["en"]', ["core@2", "world", "tickets.jsonl"])
    items = project.run("--collect-only", "-q").outlines
    assert f"piiguard::{gated}" in items
    assert f"piiguard::world::en::{left_out}" not in items
