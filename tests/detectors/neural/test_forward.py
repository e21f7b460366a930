"""The tuned path against transformers' own forward pass, on random weights."""

import threading

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.utils._python_dispatch import TorchDispatchMode

from pytest_piiguard.detectors.neural.packed import plan_slices
from pytest_piiguard.errors import DetectorError

from .reference import stock_spans
from .support import (
    SHORT_TEXTS,
    assert_close,
    load_hf,
    load_opf,
    long_text,
    save_privacy_filter,
    stock_logits,
    tokens_of,
)

TEXTS = [*SHORT_TEXTS, long_text(120), *SHORT_TEXTS[:1]]


def as_on_cuda(detector):
    detector.network.for_cpu = False
    for layer in detector.network.model.base_model.layers:
        layer.is_grouped = True
    return detector


def passes_of(detector):
    """Fills with the number of tokens in each forward pass."""
    sizes = []
    embeddings = detector.network.model.get_input_embeddings()
    embeddings.register_forward_pre_hook(lambda module, inputs: sizes.append(inputs[0].numel()))
    return sizes


@pytest.mark.parametrize("path", [lambda detector: detector, as_on_cuda], ids=["cpu", "cuda"])
@pytest.mark.parametrize("batch_tokens", [1, 100, 10_000])
def test_logits_are_those_of_one_full_pass(tiny, path, batch_tokens):
    detector = path(load_opf(tiny, batch_tokens=batch_tokens))
    documents = tokens_of(detector, TEXTS)
    passes = passes_of(detector)
    assert_close(detector.network.logits(documents), stock_logits(tiny, documents))
    if batch_tokens == 10_000:
        assert passes == [sum(map(len, documents))]  # no padding
    else:
        assert len(passes) > 10
        assert max(passes) <= max(batch_tokens, 72)


def test_the_real_band_across_slices_of_a_pack(tmp_path):
    folder = save_privacy_filter(tmp_path, sliding_window=128, num_hidden_layers=2, num_attention_heads=2)
    random = np.random.default_rng(0)
    documents = [random.integers(300, size=size).tolist() for size in (129, 2300, 130, 16, 1, 257)]
    expected = stock_logits(folder, documents)
    assert_close(load_opf(folder).network.logits(documents), expected)
    assert_close(as_on_cuda(load_opf(folder)).network.logits(documents), expected)


def test_a_text_beyond_the_models_last_position_is_read_to_its_end(tmp_path):
    rope = {"rope_type": "default", "rope_theta": 150000.0}
    folder = save_privacy_filter(tmp_path, max_position_embeddings=128, rope_parameters=rope)
    detector = load_opf(folder, batch_tokens=100)
    documents = tokens_of(detector, [long_text(30)])
    assert len(documents[0]) > 256
    assert_close(detector.network.logits(documents), stock_logits(folder, documents), within=1e-3)


def test_a_bfloat16_file_gives_float32_results_without_being_widened(tmp_path):
    folder = save_privacy_filter(tmp_path, torch.bfloat16)
    detector = load_opf(folder)
    documents = tokens_of(detector, TEXTS)
    assert_close(detector.network.logits(documents), stock_logits(folder, documents))
    assert {one.dtype for one in detector.network.model.parameters() if one.dim() == 3} == {torch.bfloat16}


def test_a_float32_file_is_not_rounded_where_its_config_says_bfloat16(tiny, copy):
    config = copy / "config.json"
    config.write_text(config.read_text().replace('"float32"', '"bfloat16"'))
    detector = load_opf(copy)
    documents = tokens_of(detector, SHORT_TEXTS)
    assert_close(detector.network.logits(documents), stock_logits(tiny, documents))


@pytest.mark.parametrize("path", [lambda detector: detector, as_on_cuda], ids=["cpu", "cuda"])
def test_bfloat16_is_near_float32(tiny, path):
    detector = path(load_opf(tiny, dtype="bfloat16"))
    documents = tokens_of(detector, TEXTS)
    errors = np.abs(
        np.concatenate(detector.network.logits(documents)) - np.concatenate(stock_logits(tiny, documents))
    )
    assert 1e-4 < np.median(errors) < 0.1
    assert detector.prepare("en").versions["dtype"] == "bfloat16"


def test_spans_are_those_of_the_stock_pass(tiny):
    biases = {"background_to_start": 0.5, "inside_to_continue": 1.25, "end_to_start": -2.0}
    found = load_opf(tiny, biases=biases, batch_tokens=200).detect_batch(TEXTS, "en")
    assert [[one[:3] for one in spans] for spans in found] == [
        stock_spans(tiny, text, biases) for text in TEXTS
    ]
    assert found == load_hf(tiny, biases=biases).detect_batch(TEXTS, "en")
    assert found != load_opf(tiny).detect_batch(TEXTS, "en")
    assert {one.score for spans in found for one in spans} == {None}


def test_texts_without_tokens_and_half_an_emoji(tiny):
    detector = load_opf(tiny)
    assert detector.detect_batch([], "en") == []
    assert detector.detect_batch(["", ""], "en") == [[], []]
    broken, replaced = detector.detect_batch(["Ada \ud83d Quill", "Ada \ufffd Quill"], "en")
    assert broken == replaced != []


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.count = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.count += 1
        return operation(*args, **kwargs or {})


def test_the_cuda_path_reads_nothing_back_and_loops_over_no_expert_or_document(tmp_path):
    """A meta tensor has no values, so whatever would wait for a GPU raises.

    In float32, torch's own grouped product reads the experts' offsets back, once a call.
    """

    def operations(experts, documents):
        folder = save_privacy_filter(tmp_path / f"{experts}", num_local_experts=experts)
        model = as_on_cuda(load_opf(folder, dtype="bfloat16")).network.model.to("meta")
        ids = torch.zeros(1, 50 * documents, dtype=torch.long, device="meta")
        with torch.no_grad(), Operations() as seen:
            slices = plan_slices([50] * documents, 8, ids.device, for_cpu=False)
            normed = torch.empty(50 * documents, model.config.hidden_size, device="meta")
            model(ids, position_ids=ids, slices=slices, normed=normed)
        return seen.count

    assert operations(experts=8, documents=4) == operations(experts=64, documents=400)


def fail_above(detector, limit, error):
    def check(module, inputs):
        if inputs[0].numel() > limit:
            raise error

    detector.network.model.get_input_embeddings().register_forward_pre_hook(check)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA"),
        RuntimeError("MPS backend out of memory"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory"),
    ],
)
def test_out_of_memory_halves_the_batch_for_that_call_only(tiny, error):
    detector = load_opf(tiny, batch_tokens=800)
    expected = detector.detect_batch(TEXTS, "en")
    passes = passes_of(detector)
    fail_above(detector, 150, error)
    assert detector.detect_batch(TEXTS[-2:], "en") == expected[-2:]
    first_call = passes.copy()
    assert first_call[:5] == [800, 400, 200, 100, 100]
    detector.detect_batch(TEXTS[-2:], "en")
    assert passes == first_call * 2


def test_a_failure_that_halving_cannot_cure_is_an_error(tiny):
    detector = load_opf(tiny)
    fail_above(detector, 0, MemoryError())
    with pytest.raises(DetectorError, match="out of memory on cpu, even with one window"):
        detector.detect_batch(TEXTS, "en")
    detector = load_opf(tiny)
    fail_above(detector, 0, RuntimeError("device lost"))
    with pytest.raises(RuntimeError, match="device lost"):
        detector.detect_batch(TEXTS, "en")


def test_nan_is_an_error_not_an_empty_result(tiny, copy):
    weights = load_file(tiny / "model.safetensors")
    weights["score.bias"] = torch.full_like(weights["score.bias"], torch.nan)
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(DetectorError, match="NaN"):
        load_opf(copy).detect_batch(SHORT_TEXTS, "en")


def test_the_users_torch_settings_are_set_aside_and_put_back(tiny):
    def settings():
        return torch.get_float32_matmul_precision(), torch.are_deterministic_algorithms_enabled()

    detector = load_opf(tiny)
    during = []
    detector.network.model.register_forward_pre_hook(lambda *_: during.append(settings()))
    torch.set_float32_matmul_precision("medium")
    try:
        detector.detect_batch(SHORT_TEXTS, "en")
        assert (during, settings()) == ([("highest", True)], ("medium", False))
        torch.set_float32_matmul_precision("highest")
        torch.backends.cuda.matmul.fp32_precision = "tf32"
        detector.detect_batch(SHORT_TEXTS, "en")
        assert (during[1], torch.backends.cuda.matmul.fp32_precision) == (("highest", True), "tf32")
    finally:
        torch.set_float32_matmul_precision("highest")


def test_overlapping_the_host_with_the_device_changes_no_span(tiny, monkeypatch):
    monkeypatch.setattr("pytest_piiguard.detectors.neural.detector._CHARACTERS_IN_FLIGHT", 60)
    detector = load_opf(tiny)
    expected = detector.detect_batch(TEXTS, "en")
    detector.overlaps = True
    passes = passes_of(detector)
    assert detector.detect_batch(TEXTS, "en") == expected
    assert len(passes) > 3
    assert detector.detect_batch([], "en") == []


def test_the_host_decodes_while_the_device_works_and_its_error_is_raised(tiny, monkeypatch):
    monkeypatch.setattr("pytest_piiguard.detectors.neural.detector._CHARACTERS_IN_FLIGHT", 1)
    detector = load_opf(tiny)
    detector.overlaps = True
    meeting, calls = threading.Barrier(2, timeout=60), []

    def network(documents):
        calls.append(documents)
        if len(calls) == 2:
            meeting.wait()
        return [np.zeros((len(tokens), 33), np.float32) for tokens in documents]

    def failing_decoder(*arguments):
        meeting.wait()
        raise ValueError("met")

    detector.network.logits, detector.decoder = network, failing_decoder
    with pytest.raises(ValueError, match="met"):
        detector.detect_batch(["one", "two"], "en")
