import pytest

from ..support.project import ALARMS, ITEM, ORDER, PESELS, document, tickets

A, B, C, D = PESELS


def floors(project, text, settings=""):
    project.config(f"baseline = false\n{settings}\n[tool.piiguard.floors.tickets]\n{text}")


def test_a_floor_holds_at_its_value_and_fails_under_it(project):
    floors(project, "pl.PESEL = { recall = 0.75 }")
    project.masks(A, B, C)
    project.run().assert_outcomes(passed=2)
    project.masks(A, B)
    project.run().stdout.fnmatch_lines(
        [
            "recall 0.500 (2/4, 95% 0.150-0.850) is under the floor 0.75",
            "*left visible*",
            "*pyproject.toml:6*",
        ]
    )
    assert project.baselines() == {}


def test_floors_apply_while_updating_and_accepting(project):
    project.config("[tool.piiguard.floors.tickets]\npl.PESEL = { recall = 1 }")
    project.masks(A)
    project.run("--snapshot-update", "--piiguard-accept").assert_outcomes(failed=1, passed=1)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ('"*"."*" = { recall = 0.9 }\npl.PESEL = { recall = 0.5 }', 0),
        ('pl.PESEL = { recall = 0.9 }\n"*".PESEL = { recall = 0.5 }', 1),
        ('"*".PESEL = { recall = 0.9 }\npl."*" = { recall = 0.5 }', 1),
        ('"*".PESEL = { recall = 0.5 }\npl."*" = { recall = 0.9 }', 1),
        ('"*"."*" = { recall = 0.9 }\npl.PESEL = { precision = 0.5 }', 1),
        ('pl.PESEL = { recall = 0.5, "parity=even" = { recall = 1 } }', 0),
        ('"*"."*"."parity=odd" = { recall = 0.5 }', 1),
    ],
)
def test_the_most_specific_floor_wins_for_each_measure(project, text, status):
    project.masks(A, C)
    floors(project, text)
    assert project.run().ret == status


@pytest.mark.parametrize(
    "ceiling", ["negatives = 0.5", "overmasked = 0.01", '"kind=order_number".negatives = 0']
)
def test_ceilings(project, ceiling):
    floors(project, f"pl.false_alarms = {{ {ceiling} }}")
    assert project.run().ret == 0
    project.masks(*PESELS, ORDER)
    project.run().stdout.fnmatch_lines(["* is over the ceiling *", f"FAILED {ALARMS}*"])


def test_masking_everything_fails_a_precision_floor(project):
    floors(project, "pl.PESEL = { recall = 1, precision = 0.1 }")
    project.detector("detect = lambda text: [(0, len(text), 'PESEL')]")
    project.run().stdout.fnmatch_lines(["precision 0.000 (0/4*", f"FAILED {ITEM}*"])


def test_a_precision_floor_with_nothing_predicted_fails_and_hints_at_the_label(project):
    floors(project, "pl.PESEL = { precision = 0.5 }")
    project.masks(*PESELS, label="Numer")
    project.run().stdout.fnmatch_lines(
        [
            "*nothing was predicted as PESEL",
            'hint: * labels = { NUMER = "PESEL" }',
            "detector labels in no*NUMER",
        ]
    )
    floors(project, "pl.PESEL = { precision = 0.5 }", 'labels = { NUMER = "PESEL" }')
    assert project.run().ret == 0


def test_an_ignored_label_masks_nothing(project):
    floors(project, "pl.PESEL = { recall = 1 }", 'labels = { ORG = "ignore" }')
    project.masks(*PESELS, label="ORG")
    assert project.run().ret == 1


def test_a_lower_bound_floor(project):
    floors(project, "pl.PESEL = { recall = 0.5 }", 'bound = "lower"')  # the bound of 4/4 is 0.51
    assert project.run().ret == 0
    project.masks(A, B, C)
    project.run().stdout.fnmatch_lines(["the lower bound of recall 0.750 *"])
    floors(project, "pl.PESEL = { recall = 0.9 }", 'bound = "lower"')
    project.run().stdout.fnmatch_lines(["recall: 4 cases are too few for the floor 0.90; *0.510"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pl.PESLE = { recall = 0.9 }", "no entity 'PESLE'; did you mean 'PESEL'?"),
        ("de.PESEL = { recall = 0.9 }", "no language 'de'; known: pl"),
        ("pl.PESEL = { recal = 0.9 }", "did you mean 'recall'?"),
        ("pl.PESEL = { negatives = 0.9 }", "unknown key"),
        ("pl.PESEL = { recall = 98 }", "between 0 and 1"),
        ("pl.PESEL = { recall = nan }", "between 0 and 1"),
        ('pl.PESEL = { recall = "0.9" }', "must be a number"),
        ("pl.PESEL = {}", "sets no limit"),
        ("PESEL = { recall = 0.9 }", "corpus.language.ENTITY"),
        ('pl.PESEL."parity=od" = { recall = 0.9 }', "did you mean 'parity=odd'?"),
    ],
)
def test_a_misspelt_floor_is_red_and_names_its_line(project, text, message):
    floors(project, text)
    result = project.run()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "pyproject.toml:6: " in result.stderr.str()
    assert message in result.stderr.str()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.piiguard]\nflors = {}", "did you mean 'floors'?"),
        ('[tool.piiguard]\nmatch = "mask"', 'must be "masked" or'),
        ("[tool.piiguard]\ncorpora = []", "is empty"),
        ('[tool.piiguard]\nlanguages = ["xx"]', "no 'xx' documents"),
        ('[tool.piiguard]\ncorpora = ["cor"]', "did you mean 'core'?"),
        ('[tool.piiguard.floors.cor]\n"*"."*".recall = 1', "no corpus 'cor'"),
        ("[tool.pytest-piiguard]\nbaseline = false", "call it [tool.piiguard]"),
    ],
)
def test_a_wrong_config_is_red(project, text, message):
    (project.path / "pyproject.toml").write_text(text)
    result = project.run()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert message in result.stderr.str()


def test_narrowing_is_no_error_and_the_summary_says_what_was_left_out(project):
    project.corpus([*tickets(), document("e", "Ask Ann", ("Ann", "PERSON"), language="en")])
    text = "[tool.piiguard.floors]\ntickets.en.PERSON.recall = 1\nabsent.pl.NIP.recall = 1\ncore.pl.NIP.recall = 1"
    project.config(f"baseline = false\n{text}", ["core", "tickets.jsonl", "absent.jsonl"])
    result = project.run("--piiguard-corpus=tickets.jsonl", "--piiguard-lang=pl", ITEM)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(
        ["*--piiguard-corpus: core, absent", "*--piiguard-lang: en", "left out by selection: 1 of 2 items"]
    )


def test_floors_survive_a_nested_rootdir(project, monkeypatch):
    floors(project, "pl.PESEL = { recall = 1 }")
    nested = project.pytester.mkdir("service")
    (nested / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    (nested / "mine.py").write_text("detect = lambda text: []")
    monkeypatch.chdir(nested)
    project.run().assert_outcomes(failed=1, passed=1)


def test_paths_in_a_named_config_are_relative_to_it(project):
    folder = project.pytester.mkdir("ci")
    (folder / "gate.toml").write_text('[tool.piiguard]\ncorpora = ["../tickets.jsonl"]\nbaseline = "kept"')
    project.record("--piiguard-config=ci/gate.toml")
    assert (folder / "kept/mine.detect/tickets/pl.txt").is_file()


@pytest.mark.parametrize(("entity", "status"), [("NIP", 0), ("PESLE", 4)])
def test_a_floor_on_every_corpus_is_checked_in_a_shard_of_one(project, entity, status):
    project.corpus([document("n", "NIP 5262605735", ("5262605735", "NIP"))], "other.jsonl")
    project.config(f'floors."*".pl.{entity}.recall = 1', ["tickets.jsonl", "other.jsonl"])
    assert project.run("--piiguard-corpus=tickets", "--snapshot-update").ret == status
