"""The fixtures and functions for users' own tests."""

import re

import pytest
from stdnum.pl import pesel

import pytest_piiguard
from pytest_piiguard import PiiFaker, PiiguardError, evaluate

from ..support.project import PESELS, document


def test_every_public_name_exists():
    assert all(getattr(pytest_piiguard, name) for name in pytest_piiguard.__all__)


def test_cases_are_selected_by_language_entity_and_tag(pii_corpus, pii_negatives):
    cases = pii_corpus(language="pl", entity="PERSON", case="loc")
    assert {(case.language, case.entity, case.tags["case"]) for case in cases} == {("pl", "PERSON", "loc")}
    assert all(pesel.is_valid(case.value) for case in pii_corpus("pl", "PESEL"))
    lucky = pii_negatives("pl", "order_number", checksum="PESEL")
    assert all(pesel.calc_check_digit(case.value[:-1]) == case.value[-1] for case in lucky)


@pytest.mark.parametrize("selection", [{"entity": "PESLE"}, {"case": "locative"}, {"cas": "loc"}])
def test_an_empty_selection_is_an_error(pii_corpus, selection):
    with pytest.raises(PiiguardError, match="did you mean"):
        pii_corpus("pl", **selection)


def test_cases_parametrize_a_test_and_name_it(project):
    project.pytester.makepyfile(
        """
        import pytest
        from pytest_piiguard import pii_corpus
        @pytest.mark.parametrize("case", pii_corpus(corpus="tickets", parity="odd"))
        def test_masked(case, pii_detector):
            assert (case.start, case.end, "PESEL") in [one[:3] for one in pii_detector.detect(case.text, case.language)]
        """
    )
    project.pytester.runpytest("-v").stdout.fnmatch_lines(["*test_masked?t1:13-24? PASSED*", "*2 passed*"])


def test_pii_detector_follows_the_flag_then_the_config(project):
    project.pytester.makepyfile("def test_name(pii_detector):\n    print('is', pii_detector.name)")
    project.config('detector = "regex"')
    project.pytester.runpytest("-s").stdout.fnmatch_lines(["*is regex"])
    project.run("-s", "-m", "not piiguard").stdout.fnmatch_lines(["*is mine.detect"])


def test_evaluate_scores_as_the_gate_does(project):
    result = evaluate(lambda text: [(*m.span(), "NIP") for m in re.finditer(r"[48]\d{10}", text)], "tickets")
    assert (result.recall(), result.recall("PESEL", "pl", match="typed"), result.negatives_masked()) == (
        0.5,
        0,
        1,
    )
    assert [case.value for case in result.leaks("PESEL")] == PESELS[2:]
    assert result.counts("PESEL")["found"] == 2
    with pytest.raises(PiiguardError, match="no predictions"):
        result.precision("PESEL")
    with pytest.raises(PiiguardError, match="did you mean 'PESEL'"):
        result.leaks("PESLE")


def test_faker_values_are_valid_and_seeded(pii_faker):
    values = [pii_faker("PESEL") for _ in range(20)]
    assert all(map(pesel.is_valid, values))
    assert len(set(values)) == 20
    first, second = PiiFaker(7), PiiFaker(7)
    first("EMAIL", "pl")
    assert first("NIP", "pl") == second("NIP", "pl") != PiiFaker(8)("NIP", "pl")
    with pytest.raises(PiiguardError, match="no values of 'PESEL'"):
        pii_faker("PESEL", "en")


def test_the_faker_fixture_repeats_for_a_test_and_differs_between_tests(pytester):
    pytester.makepyfile(
        "import pytest\n@pytest.mark.parametrize('n', [1, 2])\n"
        "def test_it(pii_faker, n):\n    print('value', pii_faker('PESEL'))"
    )
    runs = [re.findall(r"value (.+)", pytester.runpytest("-s").stdout.str()) for _ in range(2)]
    assert runs[0] == runs[1]
    assert len(set(runs[0])) == 2


def test_evaluate_maps_labels_as_the_gate_does(project):
    project.corpus([document("a", "number E123", ("E123", "emp"))])
    (project.path / "pyproject.toml").write_text(
        '[tool.piiguard]\ncorpora = [{ path = "tickets.jsonl", labels = { emp = "EMPLOYEE" } }]\n'
        'labels = { "*" = "ignore" }'
    )
    project.masks("E123", label="EMPLOYEE")
    assert (
        evaluate("mine:detect", "tickets").counts()["masked"] == project.report()["cells"][0]["masked"] == 1
    )


def test_the_fixtures_follow_the_runs_config_wherever_a_test_moves(project):
    (project.path / "pyproject.toml").rename(project.path / "gate.toml")
    project.pytester.makepyfile(
        """
        def test_cases(pii_corpus, pii_negatives, monkeypatch, tmp_path):
            monkeypatch.chdir(tmp_path)
            assert len(pii_corpus(corpus="tickets")) == len(pii_negatives(corpus="tickets")) == 4
        """
    )
    project.pytester.runpytest("--piiguard-config=gate.toml").assert_outcomes(passed=1)


@pytest.mark.parametrize("flags", [[], ["--piiguard-show-values"]])
def test_pii_detector_shows_a_detectors_message_only_when_asked(project, flags):
    project.detector("def detect(text):\n    raise ValueError(text)")
    project.config('detector = "mine:detect"')
    project.pytester.makepyfile("def test_it(pii_detector):\n    pii_detector.evaluate('tickets')")
    assert (PESELS[0] in project.pytester.runpytest(*flags).stdout.str()) == bool(flags)
