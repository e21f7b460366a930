"""The roundtrip corpus."""

import re
from collections import Counter

import morfeusz2
import pymorphy3
import pytest

from freezing.conversations import generate_conversations
from freezing.people import generate_people, people_packs
from pytest_piiguard.corpus.store import CORPORA, manifest_of, open_frozen, quick_ids
from pytest_piiguard.text.folding import unaccented

every_language = pytest.mark.parametrize("language", ["pl", "uk"])


def documents(language, split="test"):
    return open_frozen("roundtrip@1", split).documents(language)


def words(documents):
    """Each word of each name, with the mention's tags."""
    return [
        (word, span.tags)
        for one in documents
        for span in one.spans
        for word in re.split("[ -]", one.text[span.start : span.end])
    ]


@every_language
def test_it_is_what_the_packs_generate(language):
    made = generate_people(people_packs()[language], manifest_of("roundtrip@1")["seed"])
    for split in ("test", "dev"):
        assert documents(language, split) == [one for one in made if one.tags["split"] == split]


@every_language
def test_each_person_is_mentioned_in_three_cases_and_once_in_full(language):
    found = documents(language)
    assert len({one.text for one in found}) == 600
    assert Counter(one.tags["people"] for one in found) == {"1": 300, "2": 300}
    assert {"couple", "first_name"} < {one.tags["relation"] for one in found}
    for one in found:
        for person in "12"[: int(one.tags["people"])]:
            tags = [span.tags for span in one.spans if span.tags["person"] == person]
            assert len(tags) == len({own["case"] for own in tags}) == 3
            assert {"full", "official"} & {own["form"] for own in tags}


@every_language
def test_a_shared_part_of_a_name_never_stands_without_what_tells_them_apart(language):
    for one in documents(language):
        shown = {(span.tags["form"], span.tags["title"]) for span in one.spans}
        unclear = {
            "couple": {("last", "no")},
            "twin_names": {pair for pair in shown if pair[1] == "no"},
            "siblings": {("last", "yes"), ("last", "no")},
            "first_name": {("first", "yes"), ("first", "no")},
        }
        assert not shown & unclear.get(one.tags["relation"], set()), one.text


@every_language
def test_the_splits_share_no_name(language):
    def names(split):
        two_parts = [
            one
            for one in documents(language, split)
            if all(span.tags["form"] != "official" for span in one.spans)
        ]
        return {unaccented(word) for word, tags in words(two_parts) if tags["case"] == "nom"}

    assert len(names("dev")) > 40
    assert names("dev").isdisjoint(names("test"))


def test_morfeusz_agrees_with_the_polish_cases():
    morfeusz = morfeusz2.Morfeusz()
    unknown = set()
    for word, tags in words(one for one in documents("pl") if one.tags["diacritics"] == "kept"):
        wanted = {{"ins": "inst"}.get(tags["case"], tags["case"]), {"m": "m1", "f": "f"}[tags["gender"]]}
        readings = [one[2][2] for one in morfeusz.analyse(word) if {"imię", "nazwisko"} & set(one[2][3])]
        if not any(wanted <= set(re.split("[:.]", reading)) for reading in readings):
            unknown.add((word, tags["gender"]))
    assert unknown <= {("Matyko", "f")}  # the dictionary has only the man


def test_pymorphy_agrees_with_the_cases_of_ukrainian_given_names():
    analyzer = pymorphy3.MorphAnalyzer(lang="uk")
    cases = dict(
        zip(people_packs()["uk"].cases, ("nomn", "gent", "datv", "accs", "ablt", "loct", "voct"), strict=True)
    )
    given = {(word, tags["case"]) for word, tags in words(documents("uk")) if tags["form"] == "first"}
    known = {
        pair: [one.tag for one in analyzer.parse(pair[0].replace("’", "'")) if one.is_known] for pair in given
    }
    assert len(known) > 100
    assert [pair for pair, tags in known.items() if not any(cases[pair[1]] in tag for tag in tags)] == []


@every_language
def test_the_second_version_is_the_first_and_what_the_packs_add(language):
    made = generate_conversations(people_packs()[language], manifest_of("roundtrip@2")["seed"])
    for split in ("test", "dev"):
        added = [one for one in made if one.tags["split"] == split]
        both = open_frozen("roundtrip@2", split).documents(language)
        assert both == documents(language, split) + added
        assert len({one.id for one in both}) == len(both)
    assert quick_ids("roundtrip@1")[language] < quick_ids("roundtrip@2")[language]


@every_language
def test_conversations_interleave_and_their_people_come_back(language):
    for one in open_frozen("roundtrip@2").documents(language)[600:]:
        speakers = "".join(line[0] for line in one.text.splitlines())
        assert re.search("1.*2.*1" if one.tags["conversations"] == "2" else "^1{3,}$", speakers)
        assert len({span.tags["person"] for span in one.spans}) == int(one.tags["people"])
        turns, whose = {}, {}
        for span in one.spans:
            turn, person = one.text.count("\n", 0, span.start), span.tags["person"]
            assert (span.tags["turn"], span.tags["conversation"]) == (str(turn + 1), speakers[turn])
            assert whose.setdefault(one.text[span.start : span.end], person) == person
            turns.setdefault((speakers[turn], person), set()).add(turn)
        assert len([own for own in turns.values() if len(own) > 1]) == 2 * len(set(speakers))


def test_the_conversations_take_under_100_kb():
    assert sum(path.stat().st_size for path in (CORPORA / "roundtrip@2").iterdir()) < 100_000
