"""The corpus as a whole: true tags, no stray values, its budget and its stability."""

import gzip
import os
import re
import subprocess
import sys
import unicodedata

import pytest

from pytest_piiguard.corpus.generate.packs import load_pack, shipped_languages, shipped_pack
from pytest_piiguard.corpus.generate.stress import values as containers
from pytest_piiguard.corpus.generate.stress.generation import stress, stress_pack
from pytest_piiguard.corpus.store import dump_documents
from pytest_piiguard.entities import IDENTIFIER, group_of
from pytest_piiguard.model import Document, Span
from pytest_piiguard.text.folding import compact, unaccented

from .support import both_splits, core, every_language, stressed, values

TRUTHS = {
    ("before", "start"): lambda before, value, after: not before,
    ("after", "end"): lambda before, value, after: not after,
    ("after", "number"): lambda before, value, after: after[0] == " " and after[1].isdigit(),
    ("after", "word"): lambda before, value, after: after[0] == " " and after[1].isalpha(),
    ("before", "digit"): lambda before, value, after: before[-1].isdigit(),
    ("after_case", "upper"): lambda before, value, after: after[1].isupper(),
    ("after_mark", "full_stop"): lambda before, value, after: after[0] == ".",
    ("letter_case", "lower"): lambda before, value, after: value == value.lower(),
    ("letter_case", "upper"): lambda before, value, after: value == value.upper(),
    ("numerals", "thai"): lambda before, value, after: re.search("[๐-๙]", value),
    ("diacritics", "folded"): lambda before, value, after: unaccented(value) == value,
    ("diacritics", "kept"): lambda before, value, after: unaccented(value) != value,
    ("diacritics", "decomposed"): lambda before, value, after: unicodedata.is_normalized("NFD", value),
    ("separator", "no_break_space"): lambda before, value, after: "\u00a0" in value,
    ("mention", "repeated"): lambda before, value, after: value in before,
    ("mention", "inside_word"): lambda before, value, after: value in before,
    ("past", "30000"): lambda before, value, after: len(before) >= 30_000,
    ("position", "after_crlf"): lambda before, value, after: "\r\n" in before,
    ("context", "cue"): lambda before, value, after: any(map(str.isalpha, before[-101:] + after[:101])),
}


@every_language
def test_tags_are_true(language):
    for before, value, after, span in values(stressed(language)):
        assert {"before", "after"} <= set(span.tags)
        for tag in span.tags.items():
            assert tag not in TRUTHS or TRUTHS[tag](before, value, after), (
                tag,
                before[-40:],
                value,
                after[:40],
            )
        if group_of(span.entity) == IDENTIFIER and span.tags.get("unusual") != "escaped":
            assert (span.tags["spelling"] == "grouped") == bool(re.search("[ \u00a0\u202f]", value)), value


@every_language
def test_no_value_of_core_stands_unlabelled(language):
    words = re.compile(r"[^\s\"'<>(),;]{8,}")
    known = {value for _, value, _, _ in values(core(language))}
    for one in stressed(language):
        text = list(one.text)
        for start, end, *_ in one.spans + one.negatives:
            text[start:end] = " " * (end - start)
        assert not known & {word.rstrip(".") for word in words.findall("".join(text))}, one


@every_language
def test_no_value_of_the_dev_split_is_used(language):
    dev = {
        value for _, value, _, _ in values(one for one in both_splits(language) if one.tags["split"] == "dev")
    }
    # A part of a name may be anybody's.
    used = {value for _, value, _, span in values(stressed(language)) if "mention" not in span.tags}
    numbers = {compact(value) for value in used if len(compact(value)) > 8 and compact(value).isdigit()}
    assert not numbers & set(map(compact, dev))
    untouched = [value for _, value, _, span in values(stressed(language)) if span.entity in ("PERSON", "EMAIL")
                 and not {"mention", "unusual"} & set(span.tags)]  # fmt: skip
    assert not dev & set(untouched)


@every_language
def test_ids_are_unique_and_all_is_in_the_test_split(language):
    documents = stressed(language)
    assert len({one.id for one in documents}) == len(documents) <= 1_300
    assert {one.tags["split"] for one in documents} == {"test"}


def test_it_is_no_larger_than_core():
    def characters(make):
        return sum(len(one.text) for language in shipped_languages() for one in make(language))

    assert characters(stressed) <= characters(core)
    assert sum(len(gzip.compress(dump_documents(stressed(one)))) for one in shipped_languages()) <= 2_700_000


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_another_process_makes_the_same_bytes(hash_seed):
    command = [sys.executable, "-m", "pytest_piiguard.cli", "generate", "stress", "--lang", "zh"]
    made = subprocess.run(
        command, env={**os.environ, "PYTHONHASHSEED": hash_seed}, capture_output=True, check=True
    )
    assert made.stdout == dump_documents(stressed("zh"))


def test_a_new_transformation_changes_no_other_document(monkeypatch):
    old = stressed("sv")
    monkeypatch.setitem(
        containers.CONTAINERS, "comment", lambda excerpt, draw: excerpt.within("<!-- ", " -->")
    )
    new = stress(both_splits("sv"), pack=shipped_pack("sv"))
    assert [one for one in new if "-comment-" not in one.id] == old != new


def test_a_new_entity_changes_no_other_entitys_documents():
    added = [
        Document(f"n{number}", "sv", f"E-{number:06}", (Span(0, 8, "STAFF_ID"),)) for number in range(20)
    ]
    new = stress([*both_splits("sv"), *added], pack=shipped_pack("sv"))

    def others(documents):
        return [one for one in documents if "STAFF_ID" not in one.id and one.tags["family"] != "length"]

    assert others(new) == others(stressed("sv"))
    assert sum("STAFF_ID" in one.id for one in new) > 60


def test_a_larger_size_only_adds_documents_and_another_seed_changes_them():
    source = [one._replace(spans=one.spans[:1]) for one in core("da") if len(one.spans) == 1][:30]
    small, whole = stress(source, size=50), stress(source)
    large = stress(source, size=len(whole) + 10)
    assert (len(small), len(large)) == (50, len(whole) + 10)
    assert all(one in whole for one in small)
    assert all(one in large for one in whole)
    assert sum(one in whole for one in stress(source, seed=2)) < len(whole) / 2


def test_a_rare_name_is_put_only_in_a_case_that_it_has_and_never_before_a_suffix(tmp_path):
    (tmp_path / "pack.toml").write_text(
        """language = "xx"
        cases = ["nom", "gen"]
        endings = { a = ["a", "y"] }
        [values]
        PERSON = [
          { pattern = "{[A-Z]:1}{[a-z]:5}{~a}" },
          { stress = true, pattern = "Fixed", tags = { form = "fixed" } },
          { stress = true, pattern = "Bent{~a}", tags = { form = "bent" } },
        ]
        [topics.all]
        documents = 30
        sentences = ["Here is {PERSON nom} now.", "Of {PERSON gen}.", "With {PERSON nom}ko."]
        """,
        encoding="utf-8",
    )
    rare = [one for one in stress_pack(load_pack(tmp_path)) if one.tags["family"] == "range"]
    lines = {line for one in rare for line in one.text.split("\n")}
    assert (
        {"Here is Fixed now.", "Of Benty."}
        <= lines
        <= {"Here is Fixed now.", "Of Benty.", "Here is Benta now."}
    )


def test_a_cue_in_an_earlier_sentence_is_not_claimed():
    text = "Her PESEL is 44051401359. Mine is 85031412347."
    spans = (Span(13, 24, "PESEL", {"context": "cue"}), Span(34, 45, "PESEL", {"context": "cue"}))
    found = values(stress([Document("a", "en", text, spans)]))
    cued = {compact(value) for _, value, _, span in found if span.tags.get("context") == "cue"}
    assert "44051401359" in cued
    assert "85031412347" not in cued
