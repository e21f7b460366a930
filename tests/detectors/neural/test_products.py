"""The choice of the matrix product, and oneDNN's results on whatever processor this is."""

import pytest
import torch

from pytest_piiguard.detectors.neural import products

from ..models import save_bert
from .support import SHORT_TEXTS, assert_close, load_hf, load_opf, long_text, stock_logits, tokens_of

ZEN_5 = {"sse4a": True, "avx512_f": True, "avx512_vp2intersect": True}
TEXTS = [*SHORT_TEXTS, long_text(60)]


def pretend(monkeypatch, features):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features, raising=False)


@pytest.mark.parametrize(
    ("features", "is_onednn"),
    [
        (ZEN_5, True),
        ({"sse4a": True, "avx512_f": True}, False),
        ({"sse4a": True, "avx2": True}, False),
        ({"avx512_f": True, "avx512_vp2intersect": True}, False),
        ({"neon": True}, False),
    ],
    ids=["Zen 5", "Zen 4", "Zen 3", "Tiger Lake", "Arm"],
)
def test_only_float32_on_zen_5_takes_onednn(monkeypatch, features, is_onednn):
    pretend(monkeypatch, features)

    def takes_it(device, dtype):
        return products.best_product(torch.device(device), dtype) is products.onednn_product

    assert takes_it("cpu", torch.float32) == is_onednn
    assert not takes_it("cpu", torch.bfloat16)
    assert not takes_it("cuda", torch.float32)


@pytest.mark.parametrize("features", [ZEN_5, {}], ids=["oneDNN", "default"])
def test_either_product_gives_the_logits_of_the_stock_pass(tiny, tmp_path, monkeypatch, features):
    bert = save_bert(tmp_path)
    pretend(monkeypatch, {})
    expected = load_hf(bert).network.logits([[5, 6, 7, 8]])
    pretend(monkeypatch, features)
    calls, product = [], products.onednn_product
    monkeypatch.setattr(
        products, "onednn_product", lambda *given, **named: calls.append(1) or product(*given, **named)
    )

    detector = load_opf(tiny)
    documents = tokens_of(detector, TEXTS)
    assert_close(detector.network.logits(documents), stock_logits(tiny, documents))
    assert bool(calls) == bool(features)
    calls.clear()
    assert_close(load_hf(bert).network.logits([[5, 6, 7, 8]]), expected)
    assert bool(calls) == bool(features)


def test_onednn_sees_few_numbers_of_rows_and_gives_each_row_its_result(monkeypatch):
    """It keeps a kernel for each number, which took Privacy Filter's gate over 4 GB."""
    seen, multiply = set(), torch.ops.mkldnn._linear_pointwise

    def noting(rows, *others):
        seen.add(len(rows))
        return multiply(rows, *others)

    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", noting)
    torch.manual_seed(0)
    rows, weight, bias = torch.randn(1, 2048, 8), torch.randn(5, 8), torch.randn(5)
    for count in range(1, 2049):
        some = rows[:, :count]
        expected = torch.nn.functional.linear(some, weight, bias)
        torch.testing.assert_close(products.onednn_product(some, weight, bias), expected)
        assert products.round_rows(count) - count < max(16, count / 16)
    assert len(seen) == 64
    assert min(seen) == products.FEWEST_ROWS
