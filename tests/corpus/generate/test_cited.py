"""The `pl-public` corpus."""

import json
from collections import Counter
from urllib.parse import urlsplit

import pytest
from stdnum.pl import nip, regon

from freezing.cited import cited_documents
from pytest_piiguard.cli import main
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.errors import CorpusError

DOCUMENTS = open_frozen("pl-public@1").documents("pl")
VALUES = [(span.entity, one.text[span.start : span.end]) for one in DOCUMENTS for span in one.spans]


def test_it_holds_26_different_numbers_with_valid_checksums():
    valid = {(entity, {"NIP": nip, "REGON": regon}[entity].validate(value)) for entity, value in VALUES}
    assert len(VALUES) == 26
    assert Counter(entity for entity, _ in valid) == {"NIP": 14, "REGON": 12}


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda one: one.id)
def test_every_value_has_a_source_and_every_digit_a_label(document):
    address = urlsplit(document.tags["source"])
    assert address.scheme in ("http", "https")
    assert address.hostname
    assert document.tags["body"]
    labelled = Counter(at for mark in document.spans + document.negatives for at in range(*mark[:2]))
    assert {labelled[at] for at, character in enumerate(document.text) if character.isdigit()} == {1}


def test_it_is_what_its_source_file_gives():
    assert cited_documents() == DOCUMENTS


@pytest.mark.parametrize("text", ["NIP 675-000-62-57", "6750006257 i 6750006257"])
def test_a_number_must_stand_in_its_sentence_once(tmp_path, text):
    path = tmp_path / "pages.toml"
    path.write_text(f'[one]\nbody = "b"\nsource = "s"\ntext = "{text}"\nvalues = {{ NIP = "6750006257" }}\n')
    with pytest.raises(
        CorpusError, match=r"pages\.toml:5: one\.values\.NIP: must stand in the text exactly once"
    ):
        cited_documents(path)


def test_it_gates_a_detector(project):
    project.config("", corpora=["pl-public"])
    project.masks(*(value for _, value in VALUES))
    project.record().assert_outcomes(passed=3)
    project.masks(*(value for _, value in VALUES if value != "00124 15 40"))
    result = project.run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*REGON 00124 15 40*", "FAILED piiguard::pl-public::pl::REGON*"])


def test_it_is_listed_and_exported(project, capsys):
    main(["list"])
    assert "pl-public@1, test split" in capsys.readouterr().out.splitlines()
    main(["export", "pl-public"])
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["text"], row["tags"]) for row in rows] == [(one.text, one.tags) for one in DOCUMENTS]
