"""Chooses the fastest float32 matrix product that torch has for this processor.

torch's wheels for x86 hold two libraries. MKL is the default, and the faster one up to AMD's Zen 3. On Zen 5
it leaves the wide registers unused, and oneDNN is over twice as fast. The two round differently, so the
choice follows from the processor's features alone. A choice by the clock could differ between two runs.
"""

from collections.abc import Callable, Mapping
from functools import partial

import torch
from torch.nn import functional

Product = Callable[[torch.Tensor, torch.Tensor, torch.Tensor | None], torch.Tensor]
"""This takes rows, weights as [outputs, inputs] and a bias, as `torch.nn.functional.linear` does."""

FEWEST_ROWS = 16
"""A product of fewer rows takes another kernel, which rounds differently, so it is filled up to this.

Otherwise a document's logits would depend, in their last bits, on what else is in its batch. Where two
experts nearly tie, that can change a span.
"""


def round_rows(count: int) -> int:
    """Rounds a number of rows up to one of a few sizes, by less than 16 rows or a sixteenth."""
    step = max(FEWEST_ROWS, (1 << (count - 1).bit_length()) // 32)
    return count + -count % step


def with_zero_rows(rows: torch.Tensor, count: int) -> torch.Tensor:
    """Returns the rows with this many rows of zeros after them, and makes no copy if that is none."""
    return functional.pad(rows, (0, 0, 0, count)) if count else rows


def onednn_product(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    """Multiplies in oneDNN. Its public interface would copy the rows in and the result out.

    oneDNN compiles a kernel for each number of rows, and keeps a thousand of them in about a gigabyte. So
    the rows are filled up to one of a few sizes.
    """
    flat = rows.reshape(-1, rows.shape[-1])
    count = len(flat)
    flat = with_zero_rows(flat, round_rows(count) - count)
    result: torch.Tensor = torch.ops.mkldnn._linear_pointwise(flat, weight, bias, "none", [], "")
    return result[:count].view(*rows.shape[:-1], len(weight))


def has_onednn() -> bool:
    """Tells whether this build of torch can run `onednn_product`."""
    return hasattr(torch.ops.mkldnn, "_linear_pointwise")


def favours_onednn(features: Mapping[str, object]) -> bool:
    """Tells whether a processor is AMD's Zen 5 or later, from what `torch.cpu.get_capabilities` gives.

    Only AMD has SSE4a, and Zen 5 is its first with VP2INTERSECT. Zen 4 has AVX-512 at the rate of AVX2.
    """
    return bool(features.get("sse4a") and features.get("avx512_vp2intersect"))


def best_product(device: torch.device, dtype: torch.dtype) -> Product:
    """Returns the product to use. An older torch does not tell the features, and keeps its default."""
    features: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    if (device.type, dtype) == ("cpu", torch.float32) and favours_onednn(features) and has_onednn():
        return onednn_product
    return functional.linear


def use_best_product(model: torch.nn.Module) -> None:
    """Makes each plain linear layer of a model use the best product."""
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            product = best_product(layer.weight.device, layer.weight.dtype)
            layer.forward = partial(product, weight=layer.weight, bias=layer.bias)  # type: ignore[method-assign, call-arg]
