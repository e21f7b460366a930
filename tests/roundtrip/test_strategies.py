"""The reference strategies."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.roundtrip import bench_documents, on_the_bench
from pytest_piiguard import PiiguardError, Pseudonymiser
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.roundtrip import pseudonyms
from pytest_piiguard.roundtrip.running import gold_spans

from ..support.project import DATA, needs_data


def mask(marked, strategy="inflected", language="pl"):
    """The names stand in square brackets."""
    found = enumerate(re.finditer(r"\[.*?\]", marked))
    spans = [(one.start() - 2 * before, one.end() - 2 * before - 2) for before, one in found]
    return Pseudonymiser(strategy).mask(re.sub(r"[\[\]]", "", marked), spans, language)


def people(marked, *arguments):
    return "".join(re.findall(r"<PERSON_(\d+)>", mask(marked, *arguments)[0]))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Jan Kowalski], [Jana Kowalskiego], z [Janem Kowalskim], o [Janie Kowalskim]", "1111"),
        ("[Paweł Orzeł], [Pawłowi Orłowi], [Orła]", "111"),
        (
            "[Zbigniew Dudek], ze [Zbigniewem Dudkiem], [Dudek Zbigniew], [Z. Dudka], [ZBIGNIEWA DUDKA]",
            "11111",
        ),
        ("[Róża Żółtowska], [Rozy Zoltowskiej], [Pani Żółtowska]", "111"),
        ("[Stefan Bielak] i [Stefania Bielak], pan [Bielak], pani [Bielak], panu [Bielakowi]", "12121"),
        ("[Stanisław Rola] i pani [Stanisława Rola], panu [Stanisławowi Roli], panią [Rolę]", "1212"),
        ("[Leon Duda] i [Leon Sadowski], [Leona Dudy], [Sadowskiemu]", "1212"),
        ("[Ida Kos-Lipska], [Idzie Kos-Lipskiej], panią [Kos-Lipską]", "111"),
        ("[Ida Kos-Lipska], z [Idą] [Kos]-[Lipską]", "11"),
        # In doubt, a mention gets a placeholder of its own.
        ("[Leon Duda] i [Igor Duda], pan [Duda], pan [Duda]", "1233"),
        ("[Irena Bielak] i pan [Bielak]", "12"),
        ("[Igor Bielak] i pani [Bielak]", "12"),
        ("[Igor Kowal] i [Igor Kowalski]", "12"),
        ("[123] i [456], [123]", "121"),
    ],
)
def test_inflected_links_polish_forms(marked, expected):
    assert people(marked) == expected


def test_inflected_links_ukrainian_forms():
    marked = "[Гнатенко Степан Ілліч], [Степанові Гнатенку], [Світлана Гнатенко], пані [Гнатенко], [Степаном Іллічем]"
    assert people(marked, "inflected", "uk") == "11221"


def test_exact_and_lemma():
    marked = "Był tu [Jan Kowalski]. Nie ma [Jana Kowalskiego]. Wróci [Jan Kowalski]."
    assert (people(marked, "exact"), people(marked, "lemma")) == ("121", "111")


def test_a_reply_gets_the_form_that_followed_the_same_words():
    masked, vault = mask("[Jan Kowalski] pisze. Rozmowa z [Janem Kowalskim]. List do [Anny Nowak].")
    assert masked == "<PERSON_1> pisze. Rozmowa z <PERSON_1>. List do <PERSON_2>."
    reply = "Napisz do <PERSON_2>, że <PERSON_1> czeka. Spotkanie z <PERSON_1> i <PERSON_9>."
    assert (
        vault.restore(reply)
        == "Napisz do Anny Nowak, że Jan Kowalski czeka. Spotkanie z Janem Kowalskim i <PERSON_9>."
    )
    assert "Kowalsk" not in repr(vault)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["<PERSON_1>", "<PERSON_2>", "<PERSON_", "1>", " ", "Jan", "Jana", "İ"])
            | st.text(min_size=1),
            st.booleans(),
        )
    )
)
def test_any_text_is_restored_with_more_text_after_it(pieces):
    text, spans = "", []
    for piece, is_name in pieces:
        spans += [(len(text), len(text) + len(piece))] * is_name
        text += piece
    for strategy in ("inflected", "exact"):
        masked, vault = Pseudonymiser(strategy).mask(text, spans, "pl")
        assert vault.restore(masked) == text
    assert vault.restore(f"{masked}\n!") == f"{text}\n!"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Pseudonymiser("lema"), "did you mean 'lemma'"),
        (lambda: Pseudonymiser().mask("Jan", [(0, 3)], "de"), "no grammar for 'de'"),
        (lambda: Pseudonymiser().mask("Jan", [(0, 4)], "pl"), "0-4 is no part"),
        (lambda: Pseudonymiser("lemma").mask("Jan", [(0, 3)], "lt"), "spacy download lt_core_news_lg"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(PiiguardError, match=message):
        call()


def test_the_grammar_holds_no_name_of_the_corpus():
    source = (Path(pseudonyms.__file__).parent / "grammar.py").read_text(encoding="utf-8").lower()
    corpus = open_frozen("roundtrip@1")
    names = {
        word
        for language in corpus.entities
        for one in corpus.documents(language)
        for span in one.spans
        for word in one.text[span.start : span.end].lower().split()
    }
    assert names & set(re.findall(r"\w+", source)) == set()


@needs_data
def test_on_the_entity_ids_of_pl_pii_bench():
    documents = bench_documents(DATA / "pl-pii-bench" / "core")
    exact, inflected = (
        on_the_bench(documents, name, gold_spans(documents)) for name in ("exact", "inflected")
    )
    forms = "one placeholder, people in several forms"
    assert exact[forms].hits == 0
    assert inflected[forms].value > 0.9
    assert inflected["pairs kept apart"].value == inflected["restored"].value == 1
