"""Small random checkpoints of real architectures, and the stock way to run them."""

import random
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from pytest_piiguard.detectors import hf, opf
from pytest_piiguard.detectors.base import Spec

DATA = Path(__file__).resolve().parents[4] / "shared" / "data"
BERT_NER = "dslim/bert-base-NER"

SHORT_TEXTS = [
    "Write to Ada Quill at ada.quill@example.org, or call +44 20 7946 0958.",
    "",
    "Zoë waved 👋🏽 at the 👨‍👩‍👧‍👦 and paid £20 🎉🎉",
    "王小明住在北京市朝阳区，電話は０３です。",
    " \n\t ",
    "x",
    "Mój PESEL to 85031412347,\r\n  zamówienie 40017723519. ",
]


def long_text(words, seed=0):
    return " ".join(random.Random(seed).choices(" ".join(SHORT_TEXTS).split(), k=words))


def shared_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"the public data is absent: {name}")
    return DATA / name


def load_opf(model="", device="cpu", **options):
    return opf.load(Spec("opf", str(model), options, device=device))


def load_hf(model, device="cpu", **options):
    return hf.load(Spec("hf", str(model), options, device=device))


def save_tokenizer(folder):
    """Byte-level like o200k, and so small that it splits most characters outside ASCII."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=300, initial_alphabet=alphabet, special_tokens=["<|endoftext|>"], show_progress=False
    )
    tokenizer.train_from_iterator(SHORT_TEXTS[:1], trainer)
    tokenizer.enable_truncation(64)  # saved in tokenizer.json, as it is in many fine-tunes
    wrapper = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<|endoftext|>")
    wrapper.save_pretrained(folder)


def save_privacy_filter(folder, dtype=torch.float32, **changes):
    sizes = {
        "vocab_size": 300, "pad_token_id": 0, "eos_token_id": 0, "hidden_size": 32, "intermediate_size": 48,
        "head_dim": 8, "num_attention_heads": 6, "num_key_value_heads": 2, "num_hidden_layers": 3,
        "num_local_experts": 16, "sliding_window": 8,
    }  # fmt: skip
    torch.manual_seed(0)
    config = transformers.OpenAIPrivacyFilterConfig(**sizes | changes)
    model = transformers.AutoModelForTokenClassification.from_config(config, dtype=dtype)
    # A fresh model has zero biases, and weights too small to reach the experts' clamps or to attend sharply.
    for name, parameter in model.named_parameters():
        if name.endswith("sinks"):
            parameter.data = torch.randn(parameter.shape)
        else:
            spread = 1.0 if "embed" in name else 0.6 if "gate_up" in name else 0.02 if "down" in name else 0.2
            parameter.data.normal_(1.0 if "norm" in name else 0.0, spread)
    model.save_pretrained(folder)
    save_tokenizer(folder)
    return folder


def stock_logits(folder, documents):
    """transformers' own forward pass in float32, over each whole document alone."""
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder, dtype=torch.float32)
    with torch.inference_mode():
        return [
            model(torch.tensor([ids])).logits[0].numpy() if ids else np.empty((0, model.config.num_labels))
            for ids in documents
        ]


def tokens_of(detector, texts):
    return [one.ids for one in detector.tokenizer.encode_batch(texts, add_special_tokens=False)]


def assert_close(actual, expected, within=1e-4):
    for ours, theirs in zip(actual, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=within)


def surfaces(text, predictions):
    return [(text[one.start : one.end], one.label) for one in predictions]
