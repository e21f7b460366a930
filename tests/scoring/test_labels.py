"""The table of other tools' labels: it is whole, it gives credit, and it disturbs no recorded project."""

import gzip
import json
import re
import sys
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from random import Random

import pytest

from pytest_piiguard import entities
from pytest_piiguard.corpus.generate.world.entries import world_entities
from pytest_piiguard.entities import GROUP_OF, LABEL_SOURCES, Labels, broader, labels_of, listed_entity
from pytest_piiguard.model import Document, Prediction, Span
from pytest_piiguard.scoring.scorer import score

from ..support.project import PESELS, document

VENDORS = Path(sys.prefix, "releases/vendors")
SOURCES = [source for source in LABEL_SOURCES if source != "renamed"]


def presidios():
    folder = Path(find_spec("presidio_analyzer").origin).with_name("predefined_recognizers")
    source = "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*.py"))
    return set(re.findall(r'supported_entity(?:: \S+)? ?= ?"(\w+)"', source))


def awss():
    (path,) = VENDORS.glob("botocore/data/comprehend/*/service-2.json.gz")
    return set(json.loads(gzip.decompress(path.read_bytes()))["shapes"]["PiiEntityType"]["enum"]) - {"ALL"}


def azures():
    path = VENDORS / "azure/ai/textanalytics/_generated/v2023_04_01/models/_text_analytics_client_enums.py"
    enum = path.read_text(encoding="utf-8").split("class PiiEntityCategory")[1].split("\nclass ")[0]
    return set(re.findall(r'= \(?\s*"(\w+)"', enum)) - {"All", "Default"}


@pytest.mark.parametrize(
    ("source", "read", "least"), [("presidio", presidios, 93), ("aws", awss, 36), ("azure", azures, 171)]
)
def test_every_label_in_a_vendors_own_package_is_listed(source, read, least):
    assert len(read()) >= least
    assert read() - labels_of(source).keys() == set()


def test_each_label_has_one_entity_which_exists_and_keeps_its_group():
    world = world_entities()
    known = {*GROUP_OF, *world, "USERNAME", "ATTRIBUTE", "NOT_PERSONAL"}
    for source in SOURCES:
        for label, entity in labels_of(source).items():
            assert (entity in known, listed_entity(label)) == (True, entity), label
    for name, entity in world.items():
        assert GROUP_OF[broader(name)] == entity.format.group, name


def test_the_labels_that_rename_are_those_of_the_first_release():
    table = json.dumps(sorted(labels_of("renamed").items()))
    assert sha256(table.encode()).hexdigest()[:12] == "4bc00307edb2"


def cell(gold, label, table=None, tags=None):
    documents = [Document("d", "en", "Anna pisze", (Span(0, 4, gold, tags or {}),))]
    counts = score(documents, [[Prediction(0, 4, label)]], Labels(table)).cells[gold].counts
    return [name for name in ("masked", "found", "typed", "correct") if counts[name]]


@pytest.mark.parametrize(
    ("gold", "label"),
    [
        ("PERSON", "NAME"), ("PERSON", "PERSON_NAME"), ("PERSON", "B-PER"), ("PERSON", "I-GIVENNAME"),
        ("PHONE", "PhoneNumber"), ("PHONE", "phone number"), ("PESEL", "PLNationalID"),
        ("PASSPORT", "FRANCE_PASSPORT"), ("CREDIT_CARD", "CREDIT_DEBIT_NUMBER"), ("SECRET", "AWS_ACCESS_KEY"),
        ("NOMBRE_SUJETO_ASISTENCIA", "PER"), ("BRAZIL_CPF_NUMBER", "ID"),
    ],
)  # fmt: skip
def test_a_label_counts_as_what_it_means(gold, label):
    assert cell(gold, label) == ["masked", "found", "typed", "correct"]


def test_what_gets_less_credit():
    assert cell("PATIENT", "DOCTOR") == cell("PESEL", "DRIVER_ID") == ["masked", "found", "correct"]
    assert cell("PERSON", "ORG") == cell("PERSON", "DOCUMENT_TYPE/HR/RESUME") == ["masked"]
    assert cell("PERSON", "NAME", {"NAME": "NAME"}) == ["masked"]
    assert cell("PERSON", "NAME", {"*": "ignore"}) == []


@pytest.mark.parametrize(("gold", "label"), [("BR_CPF", "BRCPFNumber"), ("IT_VAT", "IT_VAT_CODE")])
def test_in_world_a_label_means_its_countrys_entity(gold, label):
    assert "typed" in cell(gold, label, tags={"group": "IDENTIFIER"})
    assert cell("AR_DNI", label, tags={"group": "IDENTIFIER"}) == ["masked", "found", "correct"]


def test_no_recall_or_precision_is_lower_than_without_the_tables(monkeypatch):
    names = [
        "PERSON",
        "PER",
        "NAME",
        "PATIENT",
        "PESEL",
        "ID",
        "UK_NHS",
        "US_NPI",
        "DRIVER_ID",
        "ORG",
        "AGE",
        "KUNDE",
    ]
    for seed in range(300):
        rng = Random(seed)
        spans = tuple(Span(at, at + 4, Labels()[rng.choice(names)]) for at in range(0, 30, 10))
        documents = [Document("d", "en", "abcd efgh " * 4, spans)]
        starts = rng.choices(range(0, 40, 5), k=5)
        predictions = [[Prediction(at, at + 4, rng.choice(names)) for at in starts]]
        new = score(documents, predictions)
        with monkeypatch.context() as patch:
            patch.setattr(entities, "listed_entity", lambda label: "")
            old = score(documents, predictions)
        assert (new.cells.keys(), new.false_alarms.strays) == (old.cells.keys(), old.false_alarms.strays)
        for entity, before in old.cells.items():
            after = new.cells[entity].counts
            assert all(after[name] >= count for name, count in before.counts.items()), seed
            assert before.precision.total in (0, after["predicted"]), seed


def test_a_project_recorded_without_the_tables_keeps_its_items_and_stays_green(project, monkeypatch):
    rows = [
        document("a", f"Anna Nowak ma PESEL {PESELS[0]}.", ("Anna Nowak", "NAME"), (PESELS[0], "PESEL")),
        document("b", "Jan Lis pisze o zamówieniu 77.", ("Jan Lis", "PERSON")),
    ]
    project.corpus(rows)
    project.detector(
        "FOUND = {'A': [(0, 10, 'NAME'), (20, 31, 'PESEL')], 'J': [(0, 7, 'PER'), (8, 13, 'PERSON_NAME'), (27, 29, 'UUID')]}\n"
        "def detect(text): return FOUND[text[0]]"
    )
    project.config('match = "typed"\nfloors.tickets.pl."*" = { recall = 1, precision = 1 }')
    with monkeypatch.context() as patch:
        patch.setattr(entities, "listed_entity", lambda label: "")
        assert "in no table" in project.record().stdout.str()
    recorded = project.baselines()
    result = project.run("--snapshot-update")
    result.assert_outcomes(passed=4)
    assert "in no table" not in result.stdout.str()
    assert project.baselines() == recorded
    assert project.baseline("NAME").is_file()
