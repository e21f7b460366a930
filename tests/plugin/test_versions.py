"""Who takes core@2 and stress@2."""

import pytest

from pytest_piiguard import cli, pii_corpus
from pytest_piiguard.corpus import shipped
from pytest_piiguard.corpus.store import freeze
from pytest_piiguard.model import Document, Span

from ..support.project import PESELS, document

HOW_TO_MOVE = (
    "*to move on to the newer core@2 and stress@2, run once with "
    "--piiguard-corpus=core@2 --piiguard-corpus=stress@2 --snapshot-update"
)


@pytest.fixture
def small(project, monkeypatch):
    """A project on tiny built-in corpora, whose second version also has the region pl-PL."""
    monkeypatch.setattr(shipped, "CORPORA", project.path / "shipped")

    def one(language, number):
        text = f"Numer {PESELS[number]} z wniosku."
        return [Document("a", language, text, (Span(6, 17, "PESEL"),), tags={"split": "test"})]

    for name in ("core", "stress"):
        freeze(shipped.CORPORA / f"{name}@1", 1, {"pl": one("pl", 0)})
        freeze(shipped.CORPORA / f"{name}@2", 1, {"pl": one("pl", 1), "pl-PL": one("pl-PL", 2)})
    project.config("", ["core", "stress"])
    return project


def check(result, versions, says_how=False):
    assert result.ret == 0
    result.stdout.fnmatch_lines([f"piiguard: *; {versions};*"])
    assert ("to move on" in result.stdout.str()) == says_how


def record_first_versions(project):
    project.record("--piiguard-corpus=core@1", "--piiguard-corpus=stress@1")


def test_a_first_recording_takes_the_newest(small):
    assert "to move on" not in small.run().stdout.str()
    check(small.record(), "core@2, stress@2")
    check(small.run(), "core@2, stress@2")


def test_a_recorded_project_stays_and_is_told_how_to_move(small):
    record_first_versions(small)
    before = small.baselines()
    small.run().stdout.fnmatch_lines([HOW_TO_MOVE])
    check(small.record(), "core@1, stress@1", says_how=True)
    assert small.baselines().keys() == before.keys()
    small.record("--piiguard-corpus=core@2", "--piiguard-corpus=stress@2")
    check(small.run(), "core@2, stress@2")


def test_naming_the_first_version_ends_the_advice(small):
    small.config("", ["core@1", "stress@1"])
    small.record()
    check(small.run(), "core@1, stress@1")


@pytest.mark.parametrize("number", [1, 2])
def test_a_corpus_that_joins_later_takes_the_version_of_the_other(small, number):
    small.record(f"--piiguard-corpus=core@{number}")
    check(small.record(), f"core@{number}, stress@{number}", says_how=number == 1)


def test_a_second_detector_takes_the_version_of_the_first(small):
    record_first_versions(small)
    check(small.record(detector="regex"), "core@1, stress@1", says_how=True)


def test_a_project_that_recorded_only_its_own_files_is_no_first_recording(small):
    small.record("--piiguard-corpus=tickets.jsonl")
    check(small.record(), "core@1, stress@1", says_how=True)


def test_a_project_that_recorded_only_probes_takes_the_newest(small):
    small.config("", ["core", "stress"], probes=True)
    small.record("--piiguard-corpus=probes", "--piiguard-lang=pl")
    result = small.record()
    result.stdout.fnmatch_lines(["piiguard: *; core@2, stress@2*"])
    assert small.run().ret == 0


def test_floors_hold_a_project_on_the_first_version(small):
    floors = 'floors."*"."*".PESEL = { recall = 1.0 }'
    small.masks(PESELS[0])
    small.config(f"baseline = false\n{floors}", ["core", "stress"])
    check(small.run(), "core@1, stress@1", says_how=True)
    small.run().stdout.fnmatch_lines(["*name the version in `corpora`"])
    small.config(floors, ["core", "stress"])
    check(small.record(), "core@1, stress@1", says_how=True)


def test_predictions_on_the_export_can_be_recorded(small, capsysbinary):
    small.config("", ["core"])
    capsysbinary.readouterr()
    assert cli.main(["export", "core"]) == 0
    (small.path / "saved.jsonl").write_bytes(capsysbinary.readouterr().out)
    assert small.record(detector="replay:saved.jsonl").ret == 0


def test_the_fixtures_stay_on_the_first_version(small):
    small.record()
    assert [case.value for case in pii_corpus("pl")] == [PESELS[0]]


def test_a_detector_is_told_the_language_without_the_region(small):
    small.detector("def detect(text, language):\n    assert language == 'pl'\n    return []\n")
    small.record("-v").stdout.fnmatch_lines(["*piiguard::core::pl-PL::PESEL PASSED*"])


def test_a_user_s_file_with_a_region_keeps_its_item_ids(project):
    project.corpus([document("a", "Ring 020 7946 0123", ("020 7946 0123", "PHONE"), language="en-GB")])
    project.record("-v").stdout.fnmatch_lines(["*piiguard::tickets::en::PHONE PASSED*"])


def test_the_regions_identifiers_count_among_all_entities_of_core(project):
    project.config("", ["core"])
    result = project.record("--piiguard-lang=en")
    result.stdout.fnmatch_lines(["core: the detector lacks 2 of its 14 entities: UK_NHS, UK_NINO"])


def test_workers_record_the_version_that_the_controller_chose(project):
    project.config("", ["core"])
    result = project.record("-n2", "--piiguard-lang=en", "-k", "PHONE", detector="rules", subprocess=True)
    result.assert_outcomes(passed=2)
    recorded = sorted((project.path / "piiguard-baseline/rules/core").glob("*/PHONE.txt"))
    assert [(path.parent.name, "core@2" in path.read_text()) for path in recorded] == [
        ("en", True),
        ("en-GB", True),
    ]
