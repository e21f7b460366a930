"""A baseline while its corpus changes."""

import shutil

import pytest

from freezing.files import freeze
from pytest_piiguard.corpus import store as shipped
from pytest_piiguard.model import Document, Span

from ..support.old_formats import as_old_format
from ..support.project import ORDER, PESELS, document, tickets

A, B, C, D = PESELS
NEW = "00010100008"


def without_ids(rows):
    return [{key: value for key, value in row.items() if key != "id"} for row in rows]


@pytest.mark.parametrize("prepare", [list, without_ids])
def test_reordering_and_adding_documents_leaves_the_rest_valid(project, prepare):
    project.masks(A, C, NEW)
    project.corpus(prepare(tickets()))
    project.record()
    twin = {**tickets()[0], "id": "new", "text": tickets()[0]["text"].replace(A, NEW)}
    project.corpus(prepare([twin, *reversed(tickets())]))
    project.run().assert_outcomes(passed=2)
    project.masks(A, NEW)
    project.run().assert_outcomes(failed=1, passed=1)
    project.masks(A, C)
    project.corpus(prepare(tickets()))
    project.run().assert_outcomes(passed=2)


def test_documents_without_ids_are_told_apart(project):
    project.corpus(without_ids(tickets()))
    project.masks(A, B, C)
    project.record()
    project.masks(B, C, D)
    assert project.run().ret == 1


def takes_accept(project, message):
    """Red, still red and unrecorded after a plain update, and green for good once accepted."""
    before = project.recorded()
    result = project.run()
    assert result.ret == 1
    result.stdout.fnmatch_lines([message, "to accept: *--piiguard-accept"])
    assert project.run("--snapshot-update").ret == 1
    assert project.recorded() == before
    project.record("--piiguard-accept")
    assert project.run().ret == 0


def with_first(rows, **fields):
    return [{**rows[0], **fields}, *rows[1:]]


def reworded(rows, prefix="", end="."):
    """The tickets with other text before and after their values."""
    return [
        document(
            row.get("id"),
            prefix + row["text"][:-1] + end,
            (pesel, "PESEL"),
            negatives=[(ORDER, "order_number")],
        )
        for row, pesel in zip(rows, PESELS, strict=True)
    ]


LOSSES = {
    "deleted": lambda rows: rows[1:],
    "unlabelled": lambda rows: with_first(rows, spans=[]),
    "relabelled": lambda rows: with_first(rows, spans=[{**rows[0]["spans"][0], "entity": "NIP"}]),
    "under another id": lambda rows: with_first(rows, id="other"),
    "replaced": lambda rows: [*rows[1:], document("new", f"Numer {B} jest mój.", (B, "PESEL"))],
}


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("prepare", [list, without_ids])
@pytest.mark.parametrize("loss", LOSSES)
def test_losing_a_recorded_value_takes_accept(project, loss, prepare, format):
    project.corpus(prepare(tickets()))
    project.record()
    if format == 1:
        as_old_format(project, 1)
    project.masks(B, C, D)
    project.corpus(LOSSES[loss](prepare(tickets())))
    takes_accept(project, "1 recorded value is gone from the corpus*")


@pytest.mark.parametrize("format", [1, 2])
def test_losing_one_of_the_values_of_a_document_takes_accept(project, format):
    project.corpus([document("t", f"{A} i {B}", (A, "PESEL"), (B, "PESEL"))])
    project.record()
    if format == 1:
        as_old_format(project, 1)
    project.masks(B)
    project.corpus([document("t", f"{A} i {B}", (B, "PESEL"))])
    takes_accept(project, "1 recorded value is gone from the corpus*")


@pytest.mark.parametrize("label", [B, A[:6]], ids=["to another value", "to a part of it"])
def test_moving_a_label_takes_accept(project, label):
    project.corpus([document("t", f"{A} i {B}", (A, "PESEL"))])
    project.record()
    project.masks(A[:6], B)
    project.corpus([document("t", f"{A} i {B}", (label, "PESEL"))])
    takes_accept(project, "1 recorded value is gone from the corpus*(t)")


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_an_export_without_an_entitys_labels_takes_accept(project, workers):
    project.record()
    project.masks()
    project.corpus([{**row, "spans": []} for row in tickets()])
    project.run(*workers, subprocess=bool(workers)).assert_outcomes(failed=1, passed=1)
    takes_accept(project, "what was recorded is gone: tickets has no PESEL value left in 'pl'")
    assert not project.stored()


def test_renaming_a_corpus_takes_accept(project):
    project.record()
    project.masks()
    project.corpus(tickets(), "renamed.jsonl")
    project.config("", ["renamed.jsonl"])
    result = project.run("--snapshot-update")
    result.assert_outcomes(failed=2, passed=2)
    result.stdout.fnmatch_lines(["*pyproject.toml has stopped asking for tickets in 'pl'"])
    project.record("--piiguard-accept")
    assert project.run().ret == 0


def test_a_corpus_that_another_job_records_by_its_flag_is_only_mentioned(project):
    project.corpus(tickets(), "nightly.jsonl")
    project.record("--piiguard-corpus=nightly.jsonl")
    project.record().stdout.fnmatch_lines(["recorded, but not among `corpora`, so not checked: nightly"])


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("prepare", [list, without_ids])
@pytest.mark.parametrize("edit", [{"end": "!"}, {"prefix": "Dzień dobry. "}], ids=["in place", "shifted"])
def test_a_drop_on_edited_documents_takes_accept(project, edit, prepare, format):
    project.corpus(prepare(tickets()))
    project.record()
    if format == 1:
        as_old_format(project, 1)
    project.masks()
    project.corpus(reworded(prepare(tickets()), **edit))
    takes_accept(project, "4 *")


@pytest.mark.parametrize("format", [1, 2])
def test_an_edit_that_loses_nothing_is_green_though_it_moves_a_known_leak(project, format):
    project.masks(B, C, D, "reklamacji")
    project.record()
    if format == 1:
        as_old_format(project, 1)
    project.corpus(reworded(tickets(), prefix="Dzień dobry. "))
    assert project.run().ret == 0


def test_an_edit_cannot_swap_a_known_leak_for_a_new_one(project):
    values = (A, "PESEL"), (B, "PESEL")
    project.corpus([document("t", f"{A} i {B}", *values)])
    project.masks(A)
    project.record()
    project.corpus([document("t", f"Oto {A} oraz {B}", *values)])
    project.masks(B)
    takes_accept(project, "1 value newly leaks*")


def test_a_regional_pack_is_gated_under_its_language(project):
    pack = project.path / "brasil"
    shutil.copytree(shipped.PACKS / "pt", pack)
    table = (pack / "pack.toml").read_text(encoding="utf-8")
    (pack / "pack.toml").write_text(table.replace('language = "pt"', 'language = "pt-BR"'), encoding="utf-8")
    project.config('languages = ["pt-BR"]', ["core", "brasil"])
    result = project.run("--collect-only", "-q")
    assert "piiguard::brasil::pt-BR::PERSON" in result.stdout.lines


@pytest.mark.parametrize("id", ["new", ""])
def test_a_leak_in_an_added_document_is_recorded_by_a_plain_update(project, id):
    project.record()
    project.corpus([document(id, f"Numer {NEW} jest mój.", (NEW, "PESEL")), *tickets()])
    result = project.run()
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["not yet recorded: 1 leak in new or edited documents", "to record: *-update"]
    )
    project.record()
    assert project.run().ret == 0


def test_a_baseline_is_the_same_for_any_values_of_the_same_shape(project):
    """So no guess at a value can be checked against it."""
    project.masks()
    baselines = []
    for name, other, pesel in [("Anna", "Ewa", A), ("Olga", "Iza", B)]:
        project.corpus([document("", f"{name} i {other}: {pesel}", (pesel, "PESEL"), (name, "PERSON"))])
        project.record("--piiguard-accept")
        baselines.append(project.baselines())
    assert baselines[0] == baselines[1]


def freeze_version(number, value):
    only = Document("pl-1", "pl", f"PESEL {value}", (Span(6, 17, "PESEL"),), tags={"split": "test"})
    freeze(shipped.CORPORA / f"core@{number}", 1, {"pl": [only]})


def test_a_baseline_pins_the_version_of_a_built_in_corpus(project, monkeypatch):
    monkeypatch.setattr(shipped, "CORPORA", project.path / "shipped")
    project.config("", ["core"])
    freeze_version(1, A)
    project.record()
    freeze_version(2, NEW)
    result = project.run()
    assert result.ret == 0
    result.stdout.fnmatch_lines(["piiguard: mine.detect; core@1;*"])

    project.config("", ["core@2"])
    result = project.run()
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["not comparable: the baseline is for core@1, this run is core@2"])
    result.stdout.no_fnmatch_line("*left visible*")
    project.record()
    project.config("", ["core"])
    project.run().stdout.fnmatch_lines(["piiguard: mine.detect; core@2;*", "*2 passed*"])


def test_a_newly_named_version_is_recorded_only_if_the_old_one_holds(project, monkeypatch):
    monkeypatch.setattr(shipped, "CORPORA", project.path / "shipped")
    project.config("", ["core"])
    freeze_version(1, A)
    project.record()
    freeze_version(2, NEW)
    project.config("", ["core@2"])
    project.masks(NEW)
    result = project.run("--snapshot-update")
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(["the detector got worse on core@1*--piiguard-accept"])
    project.record("--piiguard-accept")
    assert project.run().ret == 0


def test_a_built_in_corpus_that_fails_its_checksum_is_red(project, monkeypatch):
    monkeypatch.setattr(shipped, "CORPORA", project.path / "shipped")
    project.config("", ["core"])
    freeze_version(1, A)
    freeze_version(2, B)
    (shipped.CORPORA / "core@1/pl.test.jsonl.gz").replace(shipped.CORPORA / "core@2/pl.test.jsonl.gz")
    result = project.run("--snapshot-update")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*does not match its sha256*"])
