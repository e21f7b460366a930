"""Ids, tags and file names that give a private value away stay out of every output."""

import hashlib

import pytest

from pytest_piiguard.corpus.metadata import repeating

from ..gate.test_privacy import everything_written
from ..support.project import PESELS, document

NAME, PESEL = "Nora Whitfield", PESELS[0]
TEXT = f"{NAME}, {PESEL}, zamówienie 123."
VALUES = (NAME, "PERSON"), (PESEL, "PESEL")
REPORTS = [f"--piiguard-report=run.{suffix}" for suffix in ("json", "md", "html")]


@pytest.mark.parametrize(
    "text",
    [
        "Whitfield_Nora",
        "noraW",
        "nwhitfield-7",
        "WHITFIELD",
        "case2nora",
        "dob850314",
        "2347",
        "LucjaZak",
        "王",
        "ŻAK",
    ],
)
def test_metadata_that_repeats_a_value(text):
    assert repeating([text], [NAME, PESEL, "Łucja Żak", "王小明"]) == {text}


@pytest.mark.parametrize("text", ["t1", "ticket-85", "panorama", "no", "genre", "47"])
def test_metadata_that_does_not(text):
    assert repeating([text], [NAME, PESEL]) == set()


ROWS = {
    "id": [document("Whitfield_Nora", TEXT, *VALUES)],
    "tag": [{**document("t", TEXT, *VALUES), "tags": {"customer": "n.whitfield"}}],
    "tag's name": [{**document("t", TEXT, *VALUES), "tags": {"Whitfield": "customer"}}],
    "negative's tag": [
        {
            **document("t", TEXT, *VALUES),
            "negatives": [{"start": 40, "end": 43, "kind": "order", "tags": {"of": NAME}}],
        }
    ],
    "another document's id": [
        document("t", TEXT, *VALUES),
        document("nora-whitfield-2", f"To {PESEL}", VALUES[1]),
    ],
}


@pytest.mark.parametrize("where", ROWS)
def test_no_value_gets_out_in_metadata(project, where):
    project.corpus([*ROWS[where], document("other", f"PESEL {PESELS[1]}", (PESELS[1], "PESEL"))])
    project.masks(NAME, *PESELS)
    project.record()
    project.masks(PESELS[1], "123")
    result = project.run("-v", "--junitxml=junit.xml", *REPORTS)
    assert result.ret == 1
    assert "whitfield" not in everything_written(project, result)


def test_a_misspelt_tag_floor_suggests_no_value(project):
    project.corpus(ROWS["tag"])
    project.config('floors.tickets.pl.PESEL."client=x" = { recall = 1 }')
    result = project.run()
    result.stderr.fnmatch_lines(["*no value has this tag*"])
    assert "whitfield" not in result.stderr.str()


def test_no_value_gets_out_in_a_files_name(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private") / "letters"
    folder.mkdir()
    (folder / "Nora_Whitfield.txt").write_text(TEXT, encoding="utf-8")
    (folder / "Nora_Whitfield.ann").write_text(f"T1\tPERSON 0 14\t{NAME}\n")
    (folder / "Omar_Haddad.txt").write_text("Nobody has labelled Omar Haddad.")
    project.config('languages = ["pl"]', [str(folder)])
    project.masks(NAME)
    project.record()
    project.masks()
    result = project.run(*REPORTS)
    result.stdout.fnmatch_lines(["*Aaaa_Aaaaaaaaa.aaa:1*"])
    written = everything_written(project, result)
    assert "whitfield" not in written
    assert "haddad" not in written
    project.run("--piiguard-show-values").stdout.fnmatch_lines(["*Nora_Whitfield.ann:1*"])


def test_a_hidden_id_matches_its_line_in_an_older_baseline(project):
    project.corpus([document("Whitfield_Nora", f"{NAME}, {PESEL}", *VALUES)])
    marks = ["0-14 PERSON", "16-27 PESEL"]
    parts = ["Whitfield_Nora", "pl", "Aaaa Aaaaaaaaa, 99999999999", *marks]
    fingerprint = hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]
    old = project.baseline().with_suffix("") / "PESEL.txt"
    old.parent.mkdir(parents=True)
    old.write_text(
        "# pytest-piiguard baseline, format 1\ncorpus: own\nmatch: masked\ngold: 1\nmasked: 0\nlines: 2\n\n"
        f"Whitfield_Nora 16-27 leak=22-27\nseen Whitfield_Nora as {fingerprint}\n"
    )
    item = "piiguard::tickets::pl::PESEL"
    project.masks(PESEL[:6])
    assert project.run(item).ret == 0
    project.masks()
    result = project.run(item, "--snapshot-update")
    result.stdout.fnmatch_lines(["1 value leaks more*"])
    assert "Whitfield" not in result.stdout.str()
    project.masks(PESEL[:6])
    project.record(item)
    assert "Whitfield" not in project.baseline().read_text()
    assert fingerprint not in project.baseline().read_text()
