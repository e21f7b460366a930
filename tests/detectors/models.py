"""Tiny checkpoints of real architectures, whose weights are set so that they find digits and nothing else.

They show that an adapter reads all of a text and gets its offsets right. They say nothing of accuracy.
"""

import json
import shutil
import string

import torch
import transformers

from .neural.support import save_privacy_filter

POSITIONS = 128


def _bert_tokenizer(**settings):
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{one}" for one in letters)]
    return transformers.BertTokenizer(vocab={piece: id for id, piece in enumerate(pieces)}, **settings)


def _bert_config(tokenizer, **settings):
    return transformers.BertConfig(
        vocab_size=len(tokenizer), hidden_size=4, num_attention_heads=1, num_hidden_layers=1,
        intermediate_size=1, max_position_embeddings=POSITIONS, **settings,
    )  # fmt: skip


def _dictate(model, embeddings, tokenizer):
    """No layer adds anything, so a token comes out as (0, 1, 0, ...) if it is a digit, and else (1, 0, ...)."""
    for name, parameter in model.requires_grad_(False).named_parameters():
        parameter.fill_("norm" in name.lower() and name.endswith("weight"))
    embeddings.weight[:, 0] = 1
    for piece, id in tokenizer.get_vocab().items():
        if piece.isascii() and piece.lstrip("#").isdigit():
            embeddings.weight[id, :2] = torch.tensor([0, 1])


def save_bert(folder):
    tokenizer = _bert_tokenizer()
    model = transformers.BertForTokenClassification(_bert_config(tokenizer, id2label={0: "O", 1: "I-ID"}))
    _dictate(model, model.get_input_embeddings(), tokenizer)
    model.classifier.weight += 9 * torch.eye(2, 4)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_opf(folder):
    save_privacy_filter(folder, num_hidden_layers=1)
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    _dictate(model, model.get_input_embeddings(), transformers.AutoTokenizer.from_pretrained(folder))
    for id, label in model.config.id2label.items():
        model.score.weight[id, :2] = torch.tensor([9 * (label == "O"), 9 * label.endswith("account_number")])
        model.score.weight[id, 1] += label == "I-account_number"
    model.save_pretrained(folder)
    return folder


def save_gliner(folder, words=384, subwords=POSITIONS):
    """A word that starts with a digit scores 0.9, under every prompt."""
    from gliner import GLiNER, GLiNERConfig

    backbone = folder / "backbone"
    tokenizer = _bert_tokenizer(**({"model_max_length": subwords} if subwords else {}))
    tokenizer.save_pretrained(backbone)
    _bert_config(tokenizer).save_pretrained(backbone)
    config = GLiNERConfig(
        model_name=str(backbone), hidden_size=4, max_width=1, max_len=words, num_rnn_layers=0, span_mode="markerV0"
    )  # fmt: skip
    gliner = GLiNER.from_config(json.loads(config.to_json_string()), backbone_from_pretrained=False)
    model = gliner.model
    _dictate(model, model.token_rep_layer.get_input_embeddings(), tokenizer)
    spans = model.span_rep_layer.span_rep_layer
    spans.project_start[0].weight[0, 1] = 3**-0.5  # the layer norm makes the 1 a square root of 3
    spans.project_start[-1].weight[0, 0] = spans.out_project[0].weight[0, 0] = 1
    spans.out_project[-1].weight[0, 0], spans.out_project[-1].bias[0] = 12.2, -10
    model.prompt_rep_layer[-1].bias[0] = 1
    gliner.save_pretrained(folder)
    shutil.rmtree(backbone)
    return folder
