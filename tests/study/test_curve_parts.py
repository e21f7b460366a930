"""The split, the tags and the statistics of a curve."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from pytest_piiguard.config.settings import CorpusTable
from pytest_piiguard.corpus.generate.documents import generate
from pytest_piiguard.corpus.generate.packs import shipped_languages, shipped_pack
from pytest_piiguard.corpus.generate.patterns import Slot, parts_of
from pytest_piiguard.corpus.generate.writer import Writer
from pytest_piiguard.corpus.sources import open_corpus
from pytest_piiguard.errors import CorpusError
from pytest_piiguard.gate.evidence import Gold, Predicted, Sample
from pytest_piiguard.model import Document, Span
from pytest_piiguard.report.sheets import as_text
from pytest_piiguard.study.curve.recipe import Recipe, Step
from pytest_piiguard.study.curve.split import Frames, Split, divide
from pytest_piiguard.study.curve.summary import Curve, crossover, curve_sheet, measure, plot
from pytest_piiguard.study.curve.training import UNSCORED, Tagger

from ..support.project import DATA, needs_data


def named(id, text, *values):
    return Document(
        id, "en", text, tuple(Span(text.index(one), text.index(one) + len(one), "PERSON") for one in values)
    )


@pytest.mark.parametrize("language", shipped_languages())
def test_no_sentence_of_a_pack_lies_on_both_sides(language, monkeypatch):
    """The generator is watched as it writes, which tells the truth that the split must work out from text."""
    used, write = {}, Writer.write

    def watched(writer, entry, body=None):
        write(writer, entry, body)
        own = used.setdefault(writer, set())
        worded = any(
            isinstance(part, str) and any(map(str.isalpha, part)) for part in parts_of(entry.pattern)
        )
        if worded and any(isinstance(part, Slot) for part in entry.pattern):
            own.add(entry.pattern)

    monkeypatch.setattr(Writer, "write", watched)
    documents = generate(shipped_pack(language))
    patterns = {writer.text: own for writer, own in used.items()}
    split = divide(documents, Frames(), 0.2, 1)
    training, held_out = ({one for document in side for one in patterns[document.text]} for side in split[:2])
    assert len(held_out) > 10
    assert not training & held_out
    assert len(split.training) > len(documents) / 4


def test_a_value_with_an_ignored_label_is_no_part_of_the_template(tmp_path):
    lines = ["[Nora](PERSON) moved to [Oslo](CITY).", "[Omar](PERSON) moved to [Lima](CITY)."]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    corpus = open_corpus(CorpusTable("a.txt", labels={"CITY": "ignore"}), tmp_path, language="en")
    first, second = map(Frames(), corpus.documents("en"))
    assert first & second


@needs_data
@pytest.mark.parametrize("ignored", [(), ("GPE", "ORGANIZATION", "TITLE", "AGE", "NRP")])
def test_no_template_of_a_public_generated_set_lies_on_both_sides(ignored):
    path = DATA / "presidio-research" / "synth_dataset_v2.json"
    template = {row["full_text"]: row["template_id"] for row in json.loads(path.read_bytes())}
    table = CorpusTable(str(path), labels=dict.fromkeys(ignored, "ignore"))
    split = divide(open_corpus(table, DATA, language="en").documents("en"), Frames(), 0.2, 1)
    training, held_out = ({template[one.text] for one in side} for side in split[:2])
    assert len(held_out) > 20
    assert not training & held_out


@settings(max_examples=50)
@given(
    st.lists(
        st.tuples(st.sampled_from("abcdefg"), st.sampled_from("hijklmn"), st.sampled_from(["Ann", "Bo Li"])),
        min_size=10,
        max_size=30,
    ),
    st.integers(0, 9),
)
def test_sentences_stay_apart_whatever_the_order_of_the_file(parts, seed):
    documents = [
        named(str(at), f"Ask {a} for {name}. Tell {b} of Cy.", name, "Cy")
        for at, (a, b, name) in enumerate(parts)
    ]
    try:
        split = divide(documents, Frames(generated=True), 0.3, seed)
    except CorpusError:
        return
    assert split == divide(documents[::-1], Frames(generated=True), 0.3, seed)
    training, held_out = ({word for one in side for word in parts[int(one.id)][:2]} for side in split[:2])
    assert not training & held_out
    assert len(split.training) + len(split.held_out) + split.left_out == len(documents)


def test_a_copy_is_known_in_another_case_or_with_other_labels_and_a_greeting_joins_only_generated_text():
    one, frames = named("1", "Hi Ann.\nOrder 12 is late.", "Ann"), Frames()
    assert frames(one) & frames(named("2", "hi ann.  ORDER 12 is late."))
    assert frames(one) & frames(named("3", "Hi Bo Li.\nOrder 345 is late.", "Bo Li"))
    other = named("4", "Hi Bo.\nThe parcel came.", "Bo")
    assert not frames(one) & frames(other)
    assert Frames(generated=True)(one) & Frames(generated=True)(other)


@pytest.mark.parametrize("longest", [6, 12, 512])
def test_each_word_is_scored_once_on_its_first_subword_however_long_the_document(longest):
    tokens = ["[UNK]", "[CLS]", "[SEP]", "to", "An", "##na", "Li", ","]
    tokenizer = Tokenizer(models.WordPiece({one: at for at, one in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    line = "to Anna Li Anna, \ud83d "
    spans = [
        Span(at + start, at + end, name)
        for at in range(0, 5 * len(line), len(line))
        for start, end, name in ((3, 10, "PERSON"), (8, 10, "CITY"), (11, 15, "PERSON"))
    ]
    tagger = Tagger(
        tokenizer, "per-class", [Document("1", "en", line * 5, tuple(spans)), Document("2", "en", "")]
    )
    examples = list(tagger.examples(longest))
    assert all(len(one["input_ids"]) <= longest and one["input_ids"][0] == 1 for one in examples)
    scored = [
        f"{tokens[id]}/{tagger.names[tag]}"
        for one in examples
        for id, tag in zip(one["input_ids"], one["labels"], strict=True)
        if tag != UNSCORED
    ]
    assert scored == ["to/O", "An/B-PERSON", "Li/I-PERSON", "An/B-PERSON", ",/O", "[UNK]/O"] * 5


DOCUMENTS = [named(str(at), f"Ann {'x' * at}", "Ann") for at in range(40)]


def finding(count, documents=DOCUMENTS, masked=None):
    """What a detector made of the documents, if it hit the first `count` exactly and masked the first `masked`."""
    return {
        ("en", one.id): Sample(one.id, one.text, False, "", (), [Gold(0, 3, "PERSON", (), int(at < (masked or count)), 0, 0, 0, (), ())], [], [Predicted(0, 3, "PII", None, 0)] * (at < count), [])
        for at, one in enumerate(documents)
    }  # fmt: skip


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ((10, 21, 40), (500, 1000)),
        ((35, 10, 40), (1000, 1000)),
        ((40, 40, 20), (None, None)),
        ((21, 22, 22), (100, None)),
    ],
)
def test_the_crossover_is_where_the_lead_starts_to_last(hits, expected):
    trained = {
        Step("binary", size): finding(count) for size, count in zip((100, 500, 1000), hits, strict=True)
    }
    assert crossover(measure(DOCUMENTS, finding(20), trained)[1], "binary") == expected


def test_documents_of_one_template_are_one_piece_of_evidence():
    alike = [one._replace(text="Ann" + " x" * (at // 10)) for at, one in enumerate(DOCUMENTS)]
    for documents, is_noise in ((DOCUMENTS, False), (alike, True)):
        _, (point,) = measure(documents, finding(20, documents), {Step("binary", 1): finding(40, documents)})
        assert point.f1_lead.is_noise is is_noise


def test_a_higher_f1_that_leaks_more_is_pointed_out_and_names_stay_text():
    scores = measure(DOCUMENTS, finding(10, masked=40), {Step("binary", 9): finding(30)})
    curve = Curve("<b>&\x1b", "</svg>", Recipe(), Split(DOCUMENTS, DOCUMENTS, 0), *scores)
    assert "binary: at 9 it has the higher F1, but leaks more values" in as_text(curve_sheet(curve), 200)
    assert ElementTree.fromstring(plot(curve)).findtext("{*}title").endswith("against </svg> on <b>&\\x1b")
