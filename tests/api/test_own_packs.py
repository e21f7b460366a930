"""`pii_faker` and `pii_canary` beyond the built-in languages: a project's own packs, and `world`."""

import re

import pytest
from stdnum.pl import nip

from pytest_piiguard import PiiCanary, PiiFaker, PiiguardError
from pytest_piiguard.corpus.generate.world import world_entities

STAFF = """
extends = "pl"
[values]
EMPLOYEE_NUMBER = [
  { pattern = "PR-{[0-9]:6}", tags = { spelling = "prefixed" } },
  { pattern = "{[0-9]:8}", layout = "####/####", tags = { spelling = "slash" } },
]
PERSON = [{ pattern = "kapitan Żbik", weight = 99, tags = { form = "nickname" } }]
[negatives]
room = [{ pattern = "P-{100-499}" }]
[topics.staff]
documents = 5
sentences = ["Numer pracownika: {EMPLOYEE_NUMBER cue}."]
"""
AUSTRIA = """
language = "de-AT"
[values]
ADDRESS = [{ pattern = "Ringstraße {1-99}, 1010 Wien" }]
[topics.all]
documents = 5
sentences = ["{ADDRESS}"]
"""


@pytest.fixture
def staff(project):
    project.pytester.makefile(".toml", **{"packs/staff/pack": STAFF, "packs/austria/pack": AUSTRIA})
    project.config("", corpora=["core", "tickets.jsonl", "packs/staff", "packs/austria"])
    return project


def test_the_fixtures_follow_the_runs_config_wherever_a_test_moves(staff):
    (staff.path / "pyproject.toml").rename(staff.path / "other.toml")
    staff.pytester.makepyfile("""
        import logging, pytest

        def test_value(pii_faker, tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path)
            assert pii_faker("EMPLOYEE_NUMBER", spelling="prefixed").startswith("PR-")

        @pytest.mark.no_pii_leak
        def test_leak(pii_canary):
            logging.debug("hired %s", pii_canary("EMPLOYEE_NUMBER", "pl").replace("/", ""))
    """)
    result = staff.pytester.runpytest("--piiguard-config=other.toml")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*the EMPLOYEE_NUMBER canary * leaked"])


def test_a_pack_adds_to_what_is_built_in_and_changes_none_of_it(staff, monkeypatch, tmp_path):
    assert PiiFaker()("PERSON", "pl", form="nickname") == "kapitan Żbik"
    assert PiiFaker()("ADDRESS", "de-AT").endswith("Wien")
    assert re.fullmatch(r"P-\d{3}", PiiFaker().negative("room"))
    with pytest.raises(PiiguardError, match="did you mean 'EMPLOYEE_NUMBER'"):
        PiiFaker()("EMPLOYE_NUMBER")
    with pytest.raises(PiiguardError, match="no values of ADDRESS for 'de-CH'"):
        PiiFaker()("ADDRESS", "de-CH")
    with_packs = PiiFaker()("PERSON", "pl"), PiiFaker()("ADDRESS", "de")
    monkeypatch.chdir(tmp_path)
    assert (PiiFaker()("PERSON", "pl"), PiiFaker()("ADDRESS", "de")) == with_packs


def test_a_mistake_in_a_pack_names_its_line_and_spares_built_in_values(staff):
    staff.pytester.makefile(".toml", **{"packs/staff/pack": STAFF.replace("PR-{", "PR-{{")})
    assert PiiFaker()("PESEL")
    with pytest.raises(PiiguardError, match=r"staff.pack.toml:4: .*has no \}"):
        PiiFaker()("EMPLOYEE_NUMBER")


def test_every_entity_of_world_makes_a_canary_or_says_that_it_is_too_short():
    refused = set()
    for entity in world_entities():
        canary = PiiCanary()
        try:
            value = canary(entity)
        except PiiguardError as error:
            refused.add((entity, "too short" in str(error)))
            continue
        with pytest.raises(AssertionError, match=entity):
            canary.assert_absent(f"saved {value} today")
    assert refused == {("CARD_CVV", True), ("DE_POSTCODE", True)}


@pytest.mark.parametrize(
    ("entity", "language"),
    [("PESEL", "pl"), ("ID_CARD", "pl"), ("CREDIT_CARD", "de"), ("ES_DNI", "es"), ("KR_RRN", "ko")],
)
def test_a_hard_negative_has_the_shape_of_a_value(entity, language):
    def shape(text):
        return re.sub(r"\w", "x", text)

    faker = PiiFaker()
    assert shape(faker.negative(entity, language)) in map(shape, faker.forms(entity, language))


def test_a_hard_negative_fails_its_check_and_needs_one():
    faker = PiiFaker()
    assert not any(nip.is_valid(faker.negative("NIP")) for _ in range(100))
    for entity in ("US_SSN", "UK_PASSPORT", "EMAIL"):
        with pytest.raises(PiiguardError, match=f"{entity} has no check digit"):
            faker.negative(entity)
