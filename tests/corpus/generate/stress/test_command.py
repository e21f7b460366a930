"""`piiguard generate stress`."""

import json

import pytest

from pytest_piiguard.cli import main

from ....support.project import PESELS, document


@pytest.fixture
def generate(project, capsysbinary):
    def run(*arguments, status=0):
        assert main(["generate", *arguments]) == status
        out, err = capsysbinary.readouterr()
        return [json.loads(line) for line in out.splitlines()], err.decode()

    return run


def entities(rows):
    return {span["entity"] for row in rows for span in row["spans"]}


def test_size_seed_and_language(generate):
    rows, _ = generate("stress", "--lang", "da", "--size", "40")
    other, _ = generate("stress", "--lang", "da", "--size", "40", "--seed", "2")
    assert [row["language"] for row in rows] == ["da"] * 40
    assert [row["text"] for row in rows] != [row["text"] for row in other]


def test_the_users_own_file_becomes_a_corpus_that_finds_what_the_file_did_not(project, generate):
    generate("stress", "--from", "tickets.jsonl", "-o", "hard.jsonl")
    project.config("baseline = false", corpora=("tickets.jsonl", "hard.jsonl"))
    cells = {cell["corpus"]: cell for cell in project.report()["cells"]}
    assert cells["tickets"]["masked"] == cells["tickets"]["gold"]
    assert 50 < cells["hard"]["masked"] < cells["hard"]["gold"] - 20


def test_ids_and_tags_hold_nothing_of_the_users_values(generate):
    rows, _ = generate("stress", "--from", "tickets.jsonl")
    assert entities(rows) == {"PESEL"}
    labels = json.dumps([[row["id"], row["tags"], row["spans"], row["negatives"]] for row in rows])
    assert not any(pesel[:6] in labels for pesel in PESELS)


def test_the_users_own_pack_gives_its_rare_forms(project, generate):
    (project.path / "staff").mkdir()
    (project.path / "staff" / "pack.toml").write_text(
        """extends = "pl"
        values.STAFF_ID = [{ pattern = "PR-{[0-9]:6}" }, { stress = true, pattern = "EX-{[0-9]:6}" }]
        topics.staff = { documents = 20, sentences = ["Numer pracownika: {STAFF_ID cue}."] }
        """,
        encoding="utf-8",
    )
    rows, _ = generate("stress", "--from", "staff")
    assert entities(rows) == {"STAFF_ID"}
    assert any(row["text"].startswith("Numer pracownika: EX-") for row in rows)
    assert any(row["id"] == "pl-STAFF_ID-thai_digits-1" for row in rows)


def test_an_entity_that_could_not_be_used_is_named(project, generate):
    nested = document("n", "Pisz na anna@poczta.pl dziś.", ("anna@poczta.pl", "EMAIL"), ("anna", "PERSON"))
    project.corpus([nested, document("p", f"PESEL {PESELS[0]}.", (PESELS[0], "PESEL"))])
    rows, errors = generate("stress", "--from", "tickets.jsonl")
    assert entities(rows) == {"PESEL"}
    assert "no 'pl' document has EMAIL, PERSON" in errors
    assert "anna" not in json.dumps(rows)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["core", "--from", "tickets.jsonl"], "--from goes with stress"),
        (["stress", "--from", "absent.jsonl"], "no such file"),
        (["stress", "--lang", "xx"], "no language pack 'xx'"),
    ],
)
def test_bad_arguments_are_explained(generate, arguments, message):
    assert message in generate(*arguments, status=2)[1]
