"""These need no network. With PIIGUARD_DEVICE=cpu they run on the CPU, as a rehearsal."""

import copy
import os

import numpy as np
import pytest
import torch

from pytest_piiguard.detectors.devices import resolve_device
from pytest_piiguard.detectors.neural.network import reproducible

from ..models import save_bert
from .support import SHORT_TEXTS, assert_close, load_hf, load_opf, long_text, stock_logits, tokens_of

DEVICE = os.environ.get("PIIGUARD_DEVICE", "cuda")
HAS_DEVICE = DEVICE == "cpu" or torch.cuda.is_available()
pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not HAS_DEVICE, reason="no CUDA device")]

TEXTS = [*SHORT_TEXTS, long_text(120)]


@pytest.mark.parametrize("batch_tokens", [100, 10_000])
def test_logits_on_cuda_are_those_of_the_stock_pass_on_the_cpu(tiny, batch_tokens):
    detector = load_opf(tiny, "auto", batch_tokens=batch_tokens)
    assert detector.prepare("en").versions["device"] == ("cuda" if torch.cuda.is_available() else "cpu")
    documents = tokens_of(detector, TEXTS)
    assert_close(detector.network.logits(documents), stock_logits(tiny, documents))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_ten_runs_on_cuda_are_identical(tiny, dtype):
    detector = load_opf(tiny, DEVICE, dtype=dtype)
    documents = tokens_of(detector, TEXTS * 20)
    assert len({np.concatenate(detector.network.logits(documents)).tobytes() for _ in range(10)}) == 1


def test_bert_finds_the_same_spans_on_cuda(tmp_path):
    model = save_bert(tmp_path)
    on_cpu, on_cuda = (load_hf(model, device).detect_batch(TEXTS, "en") for device in ("cpu", DEVICE))
    assert any(on_cpu)
    assert [[one[:3] for one in spans] for spans in on_cuda] == [
        [one[:3] for one in spans] for spans in on_cpu
    ]


def test_an_lstm_such_as_gliners_keeps_float32_precision_in_cudnn():
    device = torch.device(resolve_device(DEVICE))
    torch.manual_seed(0)
    lstm, inputs = torch.nn.LSTM(512, 256, bidirectional=True), torch.randn(64, 8, 512)
    with torch.inference_mode():
        expected, _ = copy.deepcopy(lstm).double()(inputs.double())
    lstm.to(device)
    with torch.inference_mode(), reproducible(device):
        actual, _ = lstm(inputs.to(device))
    # TF32 keeps 10 bits of each factor, which would leave errors of about 1e-4.
    assert (actual.cpu() - expected).abs().max() < 2e-5
