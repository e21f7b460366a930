"""The quick parts of the frozen corpora."""

from random import Random

import pytest

from freezing.cover import LONG, choose_quick
from pytest_piiguard.corpus.base import entities_in
from pytest_piiguard.corpus.store import (
    CORPORA,
    QUICK_FILE,
    frozen_versions,
    manifest_of,
    open_frozen,
    quick_ids,
)
from pytest_piiguard.errors import CorpusError
from pytest_piiguard.model import Document, Span

VERSIONS = [version for versions in frozen_versions().values() for version in versions]


def part_of(version, language):
    ids = quick_ids(version)[language]
    documents = open_frozen(version).documents(language)
    return [one for one in documents if one.id in ids], documents


@pytest.mark.parametrize("version", VERSIONS)
def test_every_frozen_corpus_has_a_quick_part_of_at_most_a_tenth(version):
    assert (CORPORA / version / QUICK_FILE).exists(), "run: python scripts/freeze.py quick"
    languages = manifest_of(version)["languages"]
    assert quick_ids(version).keys() == languages.keys()
    for language, splits in languages.items():
        part, whole = part_of(version, language)
        assert {one.id for one in part} == quick_ids(version)[language]
        assert entities_in(part) == splits["test"]["entities"]
        assert 0 < sum(len(one.text) for one in part) <= sum(len(one.text) for one in whole) / 10


@pytest.mark.parametrize("language", ["pl", "en", "zh"])
@pytest.mark.parametrize("version", [one for one in VERSIONS if one.startswith(("core", "stress"))])
def test_a_default_corpus_keeps_every_entity_and_kind_of_negative_and_a_long_text(version, language):
    def names(documents):
        return {mark[2] for one in documents for mark in (*one.spans, *one.negatives)}

    part, whole = part_of(version, language)
    assert names(part) == names(whole)
    assert any(len(one.text) >= LONG for one in part) == version.startswith("stress")


@pytest.mark.parametrize("seed", range(5))
def test_what_is_rare_is_chosen_whatever_the_order(seed):
    def document(id, entity, form):
        return Document(id, "pl", "Numer 12345", (Span(6, 11, entity, {"form": form}),))

    documents = [document(f"usual{number}", "PESEL", "plain") for number in range(38)]
    documents += [document("entity", "NIP", "plain"), document("form", "PESEL", "spaced")]
    chosen = {one.id for one in choose_quick({"pl": documents})["pl"]}
    assert len(chosen) == 4
    assert chosen >= {"entity", "form"}
    Random(seed).shuffle(documents)
    assert {one.id for one in choose_quick({"pl": documents})["pl"]} == chosen


def test_a_corpus_too_small_for_its_entities_is_not_given_a_part():
    with pytest.raises(CorpusError, match="no room for NIP"):
        choose_quick({"pl": [Document("only", "pl", "Numer 12345", (Span(6, 11, "NIP"),))]})
