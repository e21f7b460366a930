import numpy as np
import pytest
import torch

from .support import (
    BERT_NER,
    SHORT_TEXTS,
    assert_close,
    load_hf,
    load_opf,
    long_text,
    stock_logits,
    tokens_of,
)

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")]

TEXTS = [*SHORT_TEXTS, long_text(120)]


@pytest.mark.parametrize("batch_tokens", [100, 10_000])
def test_logits_on_cuda_are_those_of_the_stock_pass_on_the_cpu(tiny, batch_tokens):
    detector = load_opf(tiny, "auto", batch_tokens=batch_tokens)
    assert detector.prepare("en").versions["device"] == "cuda"
    documents = tokens_of(detector, TEXTS)
    assert_close(detector.network.logits(documents), stock_logits(tiny, documents))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_ten_runs_on_cuda_are_identical(tiny, dtype):
    detector = load_opf(tiny, "cuda", dtype=dtype)
    documents = tokens_of(detector, TEXTS * 20)
    assert len({np.concatenate(detector.network.logits(documents)).tobytes() for _ in range(10)}) == 1


def test_bert_finds_the_same_spans_on_cuda():
    texts = ["Wolfgang Amadeus Mozart was born in Salzburg.", "Ask Ada."]
    on_cpu, on_cuda = (load_hf(BERT_NER, device).detect_batch(texts, "en") for device in ("cpu", "cuda"))
    assert [[one[:3] for one in spans] for spans in on_cuda] == [
        [one[:3] for one in spans] for spans in on_cpu
    ]
