"""Other token classifiers: real BERT weights, and a small XLM-RoBERTa whose tags the test dictates."""

from pathlib import Path

import pytest
import torch
import transformers

from pytest_piiguard.config.settings import CorpusTable
from pytest_piiguard.corpus.sources import open_corpus
from pytest_piiguard.errors import ConfigError

from .support import BERT_NER, load_hf, shared_file, surfaces

TAGS = ["O", "B-PER", "I-PER"]
DICTATED = {"▁Jan": "B-PER", "▁Kowal": "I-PER", "王": "B-PER", "小": "I-PER", "明": "I-PER"}


@pytest.fixture(scope="module")
def bert():
    return load_hf(BERT_NER)


@pytest.fixture(scope="module")
def roberta(tmp_path_factory):
    """Tags each token by the table above, whatever its context."""
    folder = tmp_path_factory.mktemp("roberta")
    pieces = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        "<mask>",
        *DICTATED,
        "▁tak",
        "czyk",
        "ow",
        "ski",
        *"▁,.我是的朋友",
    ]
    tokenizer = transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    tokenizer.save_pretrained(folder)  # like many fine-tunes, it declares no longest input
    config = transformers.XLMRobertaConfig(
        vocab_size=len(tokenizer), hidden_size=3, num_attention_heads=1, num_hidden_layers=1,
        intermediate_size=1, max_position_embeddings=66, id2label=dict(enumerate(TAGS)),
    )  # fmt: skip
    model = transformers.XLMRobertaForTokenClassification(config).requires_grad_(False)
    for name, parameter in model.named_parameters():
        parameter.fill_("LayerNorm.weight" in name)
    model.classifier.weight += torch.eye(3)
    embeddings = model.get_input_embeddings().weight
    embeddings[:, 0] = 1
    for token, tag in DICTATED.items():
        embeddings[tokenizer.convert_tokens_to_ids(token), TAGS.index(tag)] = 2
    model.save_pretrained(folder)
    return folder


def test_bert_agrees_with_the_stock_pipeline_on_uner(bert):
    path = shared_file("uner/English-EWT/en_ewt-ud-test.iob2")
    texts = [
        one.text for one in open_corpus(CorpusTable(str(path)), Path(), language="en").documents("en")[::35]
    ]
    pipeline = transformers.pipeline(
        "token-classification", BERT_NER, device="cpu", aggregation_strategy="first"
    )
    stock = [
        [
            (one["start"], one["end"], one["entity_group"], pytest.approx(one["score"], abs=1e-4))
            for one in spans
        ]
        for spans in pipeline(texts)
    ]
    assert [list(map(tuple, spans)) for spans in bert.detect_batch(texts, "en")] == stock
    assert sum(map(len, stock)) > 20


def test_bert_reads_past_its_512_tokens(bert):
    text = "The meeting was moved to the next week. " * 70 + "Please tell Wolfgang Kowalczyk."
    assert len(bert.tokenizer.encode(text)) > 600
    found, nothing = bert.detect_batch([text, ""], "en")
    assert (surfaces(text, found), nothing) == ([("Wolfgang Kowalczyk", "PER")], [])


def test_bert_is_recorded_by_commit(bert):
    versions = bert.prepare("en").versions
    assert (versions["model"], len(versions["revision"]), versions["decode"]) == (BERT_NER, 40, "argmax")


def test_subwords_join_but_not_punctuation_or_unspaced_text(roberta):
    texts = ["To Jan Kowalczykowski, tak.", "我是王小明的朋友", "tak " * 7 + "Jan Kowalski, tak. " * 100]
    found = load_hf(roberta).detect_batch(texts, "pl")
    assert list(map(surfaces, texts, found)) == [
        [("Jan Kowalczykowski", "PER")],
        [("王小明", "PER")],
        [("Jan Kowalski", "PER")] * 100,  # over many windows, each once and whole
    ]


def test_each_subword_can_keep_its_own_tag(roberta):
    text = "To Jan Kowalczykowski, tak."
    assert surfaces(text, load_hf(roberta, subwords="each").detect_batch([text], "pl")[0]) == [
        ("Jan Kowal", "PER")
    ]


def test_viterbi_needs_tags_that_mark_ends(roberta):
    with pytest.raises(ConfigError, match="viterbi needs BIOES or BILOU tags"):
        load_hf(roberta, decode="viterbi")
