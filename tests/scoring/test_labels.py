"""The table of other tools' labels: it is whole, it gives credit, and it disturbs no recorded project."""

import gzip
import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from pytest_piiguard import pii_corpus
from pytest_piiguard.corpus.generate.world import world_entities
from pytest_piiguard.entities import GROUP_OF, LABEL_SOURCES, Labels, broader, labels_of, listed_entity
from pytest_piiguard.model import Document, Prediction, Span
from pytest_piiguard.scoring.scorer import score

from ..support.old_formats import as_old_format
from ..support.project import PESELS, document

VENDORS = Path(sys.prefix, "releases/vendors")
SOURCES = [source for source in LABEL_SOURCES if source != "common"]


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


def test_no_other_table_changes_what_a_common_label_is():
    for label, entity in labels_of("common").items():
        assert Labels()[label] == entity, label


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
    assert cell("PESEL", "DRIVER_ID") == ["masked", "found", "correct"]
    assert cell("PERSON", "ORG") == cell("PERSON", "DOCUMENT_TYPE/HR/RESUME") == ["masked"]
    assert cell("PERSON", "NAME", {"NAME": "NAME"}) == ["masked"]
    assert cell("PERSON", "NAME", {"NAM*": "ignore"}) == cell("PERSON", "AGE", {"*": "ignore"}) == []
    assert "typed" in cell("PERSON", "NAME", {"*": "ignore"})


@pytest.mark.parametrize(("gold", "label"), [("BR_CPF", "BRCPFNumber"), ("IT_VAT", "IT_VAT_CODE")])
def test_in_world_a_label_means_its_countrys_entity(gold, label):
    assert "typed" in cell(gold, label, tags={"group": "IDENTIFIER"})
    assert cell("AR_DNI", label, tags={"group": "IDENTIFIER"}) == ["masked", "found", "correct"]


@pytest.fixture
def named(project):
    rows = [
        document("a", f"Anna Nowak ma PESEL {PESELS[0]}.", ("Anna Nowak", "NAME"), (PESELS[0], "PESEL")),
        document("b", "Jan Lis pisze o zamówieniu 77.", ("Jan Lis", "PATIENT")),
    ]
    project.corpus(rows)
    project.detector(
        "FOUND = {'A': [(0, 10, 'NAME'), (20, 31, 'PESEL')], 'J': [(0, 7, 'PER')]}\n"
        "def detect(text): return FOUND[text[0]]"
    )
    return project


def cells_of(project, *flags):
    report = project.report(*flags)
    assert report["passed"]
    return {cell["entity"]: cell["typed"] for cell in report["cells"]}


def test_every_known_gold_label_gives_the_item_of_its_entity(named):
    assert cells_of(named, "--snapshot-update") == {"PERSON": 2, "PESEL": 1}


def test_a_gold_label_that_a_floor_names_keeps_its_item(named):
    named.config("baseline = false\nfloors.tickets.pl.PATIENT = { recall = 1 }")
    assert cells_of(named) == {"PATIENT": 1, "PERSON": 1, "PESEL": 1}


def test_gold_labels_that_were_recorded_under_their_own_names_keep_them(named):
    named.config('match = "typed"\nfloors.tickets.pl = { NAME.recall = 1, PATIENT.recall = 1 }')
    named.record()
    as_old_format(named, 2)
    named.config('match = "typed"')
    for flags in ([], ["--snapshot-update"], []):
        assert cells_of(named, *flags) == {"NAME": 1, "PATIENT": 1, "PESEL": 1}
    assert [case.value for case in pii_corpus("pl", "NAME", corpus="tickets")] == ["Anna Nowak"]
