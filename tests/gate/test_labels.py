"""The user's `labels`, labels that quote values, and figures that need labels."""

import pytest

from pytest_piiguard import PiiguardError, evaluate

from ..support.old_formats import as_old_format
from ..support.project import PESELS, document

NAME = "Łucja Whitfield"


@pytest.mark.parametrize("key", ["weak_password_hint", '"weak_*"', '"*"'])
def test_a_label_that_quotes_a_value_keeps_the_users_mapping(project, key):
    project.corpus([document("t", "My login is ada, with password.", ("password", "SECRET"))])
    project.masks("password", label="weak_password_hint")
    project.config(f'baseline = false\nlabels = {{ {key} = "ignore" }}')
    assert project.report()["cells"][0]["masked"] == 0


def test_a_cached_run_follows_a_new_mapping(project):
    project.corpus([document("t", "My login is ada, with password.", ("password", "SECRET"))])
    project.masks("password", label="weak_password_hint")
    versioned = 'detectors."mine:detect".version = "1"\nbaseline = false\n'
    project.config(versioned)
    assert project.report("--piiguard-cache")["cells"][0]["masked"] == 1
    project.config(versioned + 'labels = { weak_password_hint = "ignore" }')
    assert project.report("--piiguard-cache")["cells"][0]["masked"] == 0


@pytest.mark.parametrize("mapping", ["", 'labels = { "*" = "PERSON" }'])
@pytest.mark.parametrize("label", [NAME.upper(), "name_lucja_whitfield", "LUCJAWHITFIELD", "Whitfield"])
@pytest.mark.parametrize("gold", [NAME, "today"])
def test_a_label_that_quotes_the_match_is_neither_printed_nor_cached(project, label, mapping, gold):
    project.corpus([document("t", f"Call {NAME} today.", (gold, "PERSON"))])
    project.masks(NAME, label=label)
    project.config(f'baseline = false\ndetectors."mine:detect".version = "1"\n{mapping}')
    result = project.run("-v", "--piiguard-cache", "--piiguard-report=report.json")
    result.assert_outcomes(passed=2)
    written = [project.path / "report.json", *project.path.rglob("*.sqlite")]
    assert len(written) == 2
    assert (
        b"whitfield"
        not in b"".join([result.stdout.str().encode(), *(one.read_bytes() for one in written)]).lower()
    )


def test_a_label_that_is_a_gold_entity_keeps_its_name(project):
    project.corpus([document("t", "Go to the city hospital.", ("city hospital", "HOSPITAL"))])
    assert evaluate(lambda text: [(10, 23, "hospital")], "tickets").recall(match="typed") == 1


def test_a_mapping_that_a_built_in_corpus_does_not_follow_is_noted(project):
    project.config('baseline = false\nlanguages = ["da"]\nlabels = { person = "ignore" }', corpora=["core"])
    result = project.run()
    assert result.ret == 0
    result.stdout.fnmatch_lines(
        ["*`labels` maps the detector's PERSON, but core is built in and still gates it*"]
    )


def redact(text):
    return text.replace(PESELS[0], "<PESEL>")


@pytest.mark.parametrize("match", ["found", "typed"])
def test_evaluate_refuses_a_match_that_needs_labels(project, match):
    with pytest.raises(PiiguardError, match=f"match '{match}' needs labels"):
        evaluate(redact, "tickets").recall(match=match)
    project.config(f'match = "{match}"')
    result = evaluate(redact, "tickets")
    with pytest.raises(PiiguardError, match="needs labels"):
        result.recall()
    assert result.recall(match="masked") == 0.25


def test_evaluate_gives_no_other_figure_that_needs_labels(project):
    result = evaluate(redact, "tickets")
    with pytest.raises(PiiguardError, match="precision needs labels"):
        result.precision()
    assert [result.counts()[name] for name in ("masked", "found", "correct")] == [1, None, None]


@pytest.mark.parametrize(("match", "hint"), [("maskd", "did you mean 'masked'"), ("visible", "known: exact")])
def test_a_misspelt_match_is_an_error(project, match, hint):
    with pytest.raises(PiiguardError, match=f"there is no match '{match}'; {hint}"):
        evaluate(lambda text: [], "tickets").recall(match=match)


@pytest.mark.parametrize(("gold", "given"), [("IMI\u0118", "IMIE\u0328"), ("IMIE\u0328", "IMI\u0118")])
def test_a_label_is_right_in_either_unicode_spelling(project, gold, given):
    project.corpus([document("t", f"Pisze {NAME}.", (NAME, gold))])
    project.masks(NAME, label=given)
    project.config("baseline = false")
    [cell] = project.report()["cells"]
    assert (cell["entity"], cell["typed"], cell["precision"]["hits"]) == ("IMI\u0118", 1, 1)


def test_an_item_that_was_recorded_under_a_decomposed_label_keeps_its_name(project):
    label = "IMIE\u0328"
    project.corpus([document("t", f"Pisze {NAME} z Radomia.", (NAME, label))])
    project.masks(NAME, label=label)
    project.config(f'labels = {{ "{label}" = "{label}" }}')
    project.record()
    as_old_format(project, 2)
    project.config("")
    project.run("-v").stdout.fnmatch_lines([f"*tickets::pl::{label} PASSED*", "*2 passed*"])
