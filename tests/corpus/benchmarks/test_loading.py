import re
import subprocess
import sys

import pytest

from pytest_piiguard.corpus.benchmarks.benchmark import benchmark, benchmark_names
from pytest_piiguard.entities import GROUP_OF
from pytest_piiguard.errors import CorpusError

from ..readers.support import opened, read, values
from .support import TEXT, publish, row, span, write

DOWNLOADED = [name for name in benchmark_names() if name != "conll"]


def english(name, **options):
    corpus = opened(name, **options)
    return corpus.documents("en"), "\n".join(corpus.notes)


def test_there_are_the_papers_32():
    counts = {
        name: 1 if benchmark(name).one_cap else len(benchmark(name).files) for name in benchmark_names()
    }
    assert counts == {
        "ai4privacy": 1,
        "nemotron": 1,
        "kiji": 6,
        "gretel": 7,
        "spy-medical": 1,
        "spy-legal": 1,
        "conll": 3,
        "multiconer": 12,
    }


@pytest.mark.parametrize(
    ("name", "labels"),
    [("ai4privacy", 28), ("nemotron", 55), ("kiji", 26), ("gretel", 29), ("multiconer", 33)],
)
def test_every_documented_label_is_mapped_once(name, labels):
    known = benchmark(name)
    assert len(known.entity_of) == sum(map(len, known.labels.values())) == labels
    assert set(known.labels) <= {*GROUP_OF, "USERNAME", "ORG", "ATTRIBUTE", "IGNORE"}


@pytest.mark.parametrize("name", DOWNLOADED)
def test_download(hub, name, capsys):
    known = benchmark(name)
    publish(hub, name)
    documents = read(name)
    assert [one.language for one in documents] == sorted([*known.files] * 3)
    assert {tuple(span.entity for span in one.spans) for one in documents} == {("PERSON",)}
    assert name.startswith("spy") or values(name) == [[("Nora", "PERSON")]] * len(documents)
    assert {(one.tags["domain"], one.private) for one in documents} == {(known.domain, name == "ai4privacy")}
    assert sorted(hub.fetched) == sorted({(known.revision or "main", file) for file in known.files.values()})
    assert capsys.readouterr().err.count(f"licence: {known.licence}") == len(hub.fetched)


@pytest.mark.parametrize("name", benchmark_names())
def test_a_local_copy(hub, name):
    folder = publish(hub, name)
    assert len(read(f"{name}:{folder}")) == 3 * len(benchmark(name).files)
    assert english(f"{name}:{folder / benchmark(name).files['en']}")[0][0].private
    assert hub.fetched == []


def test_the_command_reaches_the_hub_through_its_endpoint_variable(hub):
    publish(hub, "ai4privacy")
    command = [sys.executable, "-m", "pytest_piiguard.cli", "export", "ai4privacy", "--lang", "it"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=hub.folder)
    assert done.stdout.count('"language": "it"') == 3
    assert "non-commercial" in done.stderr
    assert [name for _, name in hub.fetched] == ["data/validation/italian_openpiii_8k.jsonl"]


def test_the_language_of_a_single_file(tmp_path):
    assert read(f"conll:{write(tmp_path / 'ned.testa', [row('conll')])}")[0].language == "nl"
    path = write(tmp_path / "test.txt", [row("conll")])
    assert read(f"conll:{path}", language="ES")[0].language == "es"
    with pytest.raises(CorpusError, match=r"say which of conll's languages \(en, es, nl\)"):
        opened(f"conll:{path}")


def test_the_sample_is_seeded_and_grows_with_the_cap(hub):
    publish(hub, "nemotron", count=2100)

    def ids(**options):
        return [one.id for one in read("nemotron", **options)]

    assert ids(cap=3) == ["en-000354", "en-001741", "en-001911"]
    assert set(ids(cap=3)) < set(ids(cap=50))
    assert ids(cap=3, seed=2) != ids(cap=3)
    assert (len(ids()), len(ids(cap=False))) == (2000, 2100)


def test_the_languages_of_ai4privacy_share_the_cap(hub):
    publish(hub, "ai4privacy")
    assert "".join(one.language for one in read("ai4privacy", cap=8)) == "dedeenenesfritnl"


def test_whatever_changes_the_documents_changes_the_version(hub):
    folder = publish(hub, "kiji")
    changes = [{}, {"cap": 5}, {"seed": 2}, {"revision": "a" * 40}, {"labels": {"age": "ignore"}}]
    versions = [opened("kiji", **change).version for change in changes] + [opened(f"kiji:{folder}").version]
    publish(hub, "kiji", count=4)
    versions.append(opened(f"kiji:{folder}").version)
    assert len(set(versions)) == len(versions)
    assert re.fullmatch(r"kiji@0275550f0b1f,labels=\w+,seed=1,cap=2000", versions[0])
    assert opened("kiji", labels={"a_detectors_label": "PERSON"}).version == versions[0]


def test_the_users_labels_name_the_benchmarks_label_or_our_entity(hub):
    publish(
        hub, "kiji", [row("kiji", spans=[span("AGE", 0, 5), span("FIRSTNAME"), span("USERNAME", 12, 15)])]
    )
    (one,), _ = english("kiji", labels={"attribute": "ignore", "username": "PERSON"})
    assert [(span.entity, span.tags["label"]) for span in one.spans] == [
        ("PERSON", "FIRSTNAME"),
        ("PERSON", "USERNAME"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "spans", "kept", "note"),
    [
        ("ai4privacy", TEXT, [span("GIVENNAME1", value="Nora_A(")], None, "1 row left out as faulty"),
        ("nemotron", TEXT, [span("first_name", text="nora")], ["Nora"], "whose own text is not what stands"),
        (
            "nemotron",
            "PIN: 0042",
            [span("pin", 5, 9, text=42)],
            ["0042"],
            "whose own text is not what stands",
        ),
        (
            "kiji",
            TEXT,
            [span("COLONY", value="Nora")],
            ["Nora"],
            "a label that the data set does not document",
        ),
        ("kiji", "Hello Nora\0", None, ["Nora"], "1 document with garbled characters"),
        ("kiji", "Hello Nora. Nora?", None, ["Nora"], "1 document with a name that recurs unlabelled"),
        ("gretel", "Hello Nora n@example.org", None, ["Nora"], "1 document with an unlabelled e-mail"),
        ("gretel", "DE00123456", [span("iban", 0, 10)], ["DE00123456"], "fails its checksum"),
        ("gretel", TEXT, [span("name", 6, 99)], None, "1 row left out as faulty"),
    ],
)
def test_known_faults_are_counted(hub, name, text, spans, kept, note):
    publish(hub, name, [row(name), row(name), row(name, text=text, spans=spans)])
    documents, notes = english(name)
    assert [[one.text[a:b] for a, b, *_ in one.spans] for one in documents[2:]] == ([kept] if kept else [])
    assert note in notes
    assert "does not have the sha256 that is on record" in notes


def test_a_faulty_row_makes_room_for_another(hub):
    bad = row("gretel", spans=[span("name", 6, 99)])
    publish(hub, "gretel", [row("gretel"), row("gretel"), bad] * 20)
    assert len(english("gretel", cap=30)[0]) == 30


def test_kiji_without_offsets(hub):
    spans = [{"value": "Nora", "label": "FIRSTNAME"}, {"value": "Nora Road", "label": "STREET"}]
    publish(hub, "kiji", [row("kiji", text="Nora of Nora Road, Norad. Bye, Nora", spans=spans)])
    (one,), notes = english("kiji")
    assert [span[:3] for span in one.spans] == [(0, 4, "PERSON"), (8, 17, "ADDRESS"), (31, 35, "PERSON")]
    assert "1 document without offsets" in notes


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("nemotron", [{"text": TEXT, "entities": "[]"}], "there is no column 'spans'"),
        ("ai4privacy", [{"text": TEXT}], "there is no column 'source_text'"),
        ("ai4privacy", [row("ai4privacy", spans=[span("GIVENNAME")])], "most labels are not those of"),
        ("gretel", [row("gretel", spans=[{"from": 1}])], "most rows cannot be read"),
        ("gretel", [row("gretel") | {"pii_spans": "[]"}], "none of the 1 rows drawn has a span"),
        ("kiji", [row("kiji") | {"language": "Englisch"}], "has no 'en' rows"),
        ("spy-legal", [{"tokens": ["a"], "tags": ["O"]}], "most rows cannot be read"),
        ("multiconer", ["Nora _ _ 3\n"], "no column holds tags"),
        ("multiconer", ["\n"], "has no 'en' rows"),
    ],
)
def test_a_changed_schema_is_an_error(hub, name, rows, message):
    publish(hub, name, rows)
    with pytest.raises(CorpusError, match=message):
        english(name)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("conll", {}, "needs your own copy: name the corpus conll:PATH"),
        ("conll:nowhere", {}, "no such file or folder"),
        ("nemotron", {}, "cannot be downloaded from nvidia/Nemotron-PII .*nemotron:PATH"),
        ("nemotorn", {}, "did you mean 'nemotron'"),
        ("kiji", {"cap": 0}, "cap must be above 0"),
        ("kiji", {"revision": "main"}, "40 hexadecimal digits"),
        ("kiji", {"language": "en"}, "language is for a local file"),
        ("kiji", {"skip_bad_rows": True}, "skip_bad_rows is for your own files"),
        (__file__, {"cap": 5}, "cap is for a benchmark"),
    ],
)
def test_refusals(name, options, message):
    with pytest.raises(CorpusError, match=message):
        read(name, **options)


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(CorpusError, match=r'pip install "path/to/pytest-piiguard\[benchmarks\]"'):
        read("kiji")


def test_a_stray_label_can_be_mapped(hub):
    spans = [span("FIRSTNAME"), span("BUILDNUM", 12, 15)]
    publish(hub, "kiji", [row("kiji", spans=spans)])
    (document,) = opened("kiji", labels={"buildnum": "ADDRESS"}).documents("en")
    assert [one.entity for one in document.spans] == ["PERSON", "ADDRESS"]
