"""A document's result must not depend on what else is in its batch, or quick and full runs would disagree."""

from random import Random

import numpy as np
import pytest
import torch

from pytest_piiguard.corpus.store import open_frozen, quick_ids
from pytest_piiguard.detectors.neural.products import best_product

from .support import BERT_NER, SHORT_TEXTS, load_hf, load_opf, long_text, save_privacy_filter, tokens_of
from .test_forward import as_on_cuda


def places(found):
    return [[one[:3] for one in spans] for spans in found]


@pytest.mark.parametrize("path", [lambda detector: detector, as_on_cuda], ids=["cpu", "cuda"])
def test_the_quick_part_has_the_spans_that_it_has_in_the_whole(tiny, path):
    detector, documents = path(load_opf(tiny)), open_frozen("core@1").documents("da")[:300]
    chosen = [number for number, one in enumerate(documents) if one.id in quick_ids("core@1")["da"]]
    whole = detector.detect_batch([one.text for one in documents], "da")
    quick = detector.detect_batch([documents[number].text for number in chosen], "da")
    assert sum(map(len, quick)) > 100
    assert quick == [whole[number] for number in chosen]


def test_padding_changes_no_span_of_bert():
    detector, texts = load_hf(BERT_NER), [one.text for one in open_frozen("core@1").documents("en")[:12]]
    together = places(detector.detect_batch(texts, "en"))
    assert any(together)
    assert together == places(detector.detect_batch([text], "en")[0] for text in texts)


@pytest.fixture
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def is_row_by_row(width):
    """Whether this machine's matrix product gives a row the same bits, however many rows there are."""
    product, rows = best_product(torch.device("cpu"), torch.float32), torch.randn(2100, width)
    for outputs in (8, width, 2 * width):
        weights, bias = torch.randn(outputs, width), torch.randn(outputs)
        for laid_out in (weights, weights.T.contiguous().T):
            whole = product(rows, laid_out, bias)
            for count in (*range(16, 300, 4), 1023, 2048):
                if not torch.equal(product(rows[:count], laid_out, bias), whole[:count]):
                    return False
    return True


def test_logits_are_the_same_to_the_bit_where_the_matrix_product_allows(tmp_path, one_thread):
    sizes = {"hidden_size": 128, "intermediate_size": 128, "head_dim": 64, "num_hidden_layers": 2}
    detector = load_opf(save_privacy_filter(tmp_path, sliding_window=128, **sizes))
    documents = tokens_of(detector, [*SHORT_TEXTS, long_text(330), "ab", long_text(330, 1), "c"])
    alone = [detector.network.logits([tokens])[0] for tokens in documents]
    allowed = 0 if is_row_by_row(128) else 1e-3
    for seed in range(3):
        order = Random(seed).sample(range(len(documents)), len(documents))
        for number, logits in zip(order, detector.network.logits([documents[n] for n in order]), strict=True):
            np.testing.assert_allclose(logits, alone[number], rtol=0, atol=allowed)
