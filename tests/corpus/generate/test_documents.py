import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_piiguard.cli import main
from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.packs import load_pack, shipped_pack
from pytest_piiguard.errors import CorpusError

STAFF = """\
extends = "pl"

[values]
EMPLOYEE_NUMBER = [
  { pattern = "PR-{[0-9]:6}" },
]

[topics.staff]
documents = 30
sentences = [
  "Numer: {EMPLOYEE_NUMBER cue}.",
  "Przepustka dla {PERSON gen} 😀 ({EMPLOYEE_NUMBER bare}).",
]
"""
BADGES = '[values]\nBADGE = [{ pattern = "{1-9}" }]\n[topics.a_badge]\ndocuments = 9\nsentences = ["{BADGE}"]'


def pack_folder(parent, text=STAFF):
    folder = parent / "staff"
    folder.mkdir(exist_ok=True)
    (folder / "pack.toml").write_text(text, encoding="utf-8")
    return folder


@settings(max_examples=15)
@given(st.integers(), st.integers(1, 40))
def test_any_seed_and_size(seed, size):
    documents = generate(shipped_pack("pl"), seed, size)
    assert len({document.id for document in documents}) == len(documents) == size
    for document in documents:
        marks = sorted(mark[:2] for mark in document.spans + document.negatives)
        edges = [0, *(edge for mark in marks for edge in mark), len(document.text)]
        assert edges == sorted(edges)


def test_generate_is_byte_identical_under_any_hash_seed():
    def output(hash_seed, seed):
        command = [
            sys.executable,
            "-m",
            "pytest_piiguard.cli",
            "generate",
            "--lang=pl,en",
            "--size=200",
            seed,
        ]
        return subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": hash_seed})

    assert output("1", "--seed=5") == output("2", "--seed=5") != output("1", "--seed=6")


def test_adding_an_entity_or_documents_reshuffles_nothing(tmp_path):
    folder = pack_folder(tmp_path)
    before = generate(load_pack(folder))
    (folder / "more.toml").write_text(BADGES)
    for size in (None, 100):
        after = generate(load_pack(folder), size=size)
        assert len(after) > len(before)
        assert all(document in after for document in before)


def test_a_pack_folder_is_a_corpus(project):
    pack_folder(project.path)
    project.config("", ["staff"])
    project.detector(
        "import re\ndetect = lambda t: [(*m.span(), 'EMPLOYEE_NUMBER') for m in re.finditer(r'PR-\\d+', t)]"
    )
    cells = {cell["entity"]: cell for cell in project.report("--snapshot-update")["cells"]}
    assert cells["EMPLOYEE_NUMBER"]["exact"] == cells["EMPLOYEE_NUMBER"]["gold"] > 15
    project.masks()
    project.run().stdout.fnmatch_lines(["*PR-*", "FAILED piiguard::staff::pl::EMPLOYEE_NUMBER*"])


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("{PERSON gen}", "{PERSN gen}", r"pack.toml:12: .*did you mean 'PERSON'"),
        ("{PERSON gen}", "{PERSON genitive}", r"pack.toml:12: .*no context or case"),
        ("{PERSON gen}", "{PERSON gender=x}", r"pack.toml:12: .*no form of PERSON has gender=x"),
        ("NUMBER cue}", "NUMBER cue", r"pack.toml:11: .*a \{ has no \}"),
        ("{[0-9]:6}", "{nothing}", r"pack.toml:5: .*no list 'nothing'"),
        ("{[0-9]:6}", "{EMPLOYEE_NUMBER}", r"pack.toml:5: .*refers to itself"),
        (':6}" }', ':6}", layout = "###" }', r"pack.toml:5: .*3 places, for a value of 9"),
        ("documents = 30", "document = 30", r"pack.toml:9: .*did you mean 'documents'"),
        ("documents = 30", "documents 30", r"pack.toml:9: not valid TOML"),
        ('"pl"', '"pol"', r"pack.toml:1: .*did you mean 'pl'"),
    ],
)
def test_a_bad_pack_names_its_file_and_line(tmp_path, right, wrong, message):
    with pytest.raises(CorpusError, match=message):
        generate(load_pack(pack_folder(tmp_path, STAFF.replace(right, wrong))))


def test_export_prints_the_test_split_and_list_names_it(capsysbinary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["export", "core", "--lang", "pl"]) == 0
    rows = [json.loads(line) for line in capsysbinary.readouterr().out.splitlines()]
    assert {(row["language"], row["tags"]["split"]) for row in rows} == {("pl", "test")}
    assert main(["list"]) == 0
    assert f"pl  {len(rows):5} documents".encode() in capsysbinary.readouterr().out
    assert main(["export", "cor"]) == 2
    assert b"did you mean 'core'?" in capsysbinary.readouterr().err
