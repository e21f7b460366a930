"""Runs Privacy Filter's mixture of experts, with tokens sorted so that each expert's weights are read once.

`add_looped` and `add_grouped` do the same work for different devices. Each adds the experts' results to
`output`, and may overwrite `inputs`. Both of those are float32, as [tokens, size]. `module` is transformers'
experts module, and the router's `chosen` and `weights` are [tokens, active experts].
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch
from torch.nn import functional

from .products import Product, best_product, round_rows

_EXPERT_ROWS = 1024


def add_looped(
    module: Any, inputs: torch.Tensor, chosen: torch.Tensor, weights: torch.Tensor, output: torch.Tensor
) -> None:
    """Runs one expert after another, on as many rows at a time as fit the cache.

    It always computes in float32, as transformers does.
    """
    _, order, ends = _sort_by_expert(chosen, module.num_experts)
    tokens, shares = order // chosen.shape[1], weights.flatten()[order, None] / module.alpha**2
    inputs *= module.alpha
    product = best_product(inputs.device, inputs.dtype)
    for index, (start, end) in enumerate(pairwise([0, *ends.tolist()])):
        if start == end:
            continue
        expert, parts = _expert(module, index, product), math.ceil((end - start) / _EXPERT_ROWS)
        for some, share in zip(tokens[start:end].chunk(parts), shares[start:end].chunk(parts), strict=True):
            rows = inputs.index_select(0, _filled_rows(some))
            output.index_add_(0, some, expert(rows)[: len(some)].mul_(share))


def add_grouped(
    module: Any, inputs: torch.Tensor, chosen: torch.Tensor, weights: torch.Tensor, output: torch.Tensor
) -> None:
    """Runs all experts in two grouped products.

    The results are gathered, because a GPU scatters in no fixed order.
    """
    experts, order, ends = _sort_by_expert(chosen, module.num_experts)
    rows = inputs.to(module.gate_up_proj.dtype).index_select(0, order // chosen.shape[1])
    rows = functional.grouped_mm(rows, module.gate_up_proj, offs=ends)
    rows += module.gate_up_proj_bias.index_select(0, experts)
    rows = functional.grouped_mm(module._apply_gate(rows), module.down_proj, offs=ends)
    rows += module.down_proj_bias.index_select(0, experts)
    by_token = rows.index_select(0, order.argsort()).view(*chosen.shape, -1)
    output += (by_token * weights[..., None]).sum(1)


def has_grouped_product(device: torch.device) -> bool:
    """Tells whether torch can run `add_grouped` on a device."""
    return (
        device.type == "cuda"
        and hasattr(functional, "grouped_mm")  # from torch 2.10
        and torch.cuda.get_device_capability(device) >= (8, 0)
    )


def _filled_rows(tokens: torch.Tensor) -> torch.Tensor:
    """Returns the tokens with token 0 added up to a round number, so that no product has to copy its rows."""
    return functional.pad(tokens, (0, round_rows(len(tokens)) - len(tokens)))


def _expert(module: Any, index: int, product: Product) -> Callable[[torch.Tensor], torch.Tensor]:
    """Returns the function that applies one expert to some rows.

    It takes them times alpha, and gives the result times alpha squared. The clamped SwiGLU then needs four
    passes instead of seven, since gate * sigmoid(alpha * gate) is silu(alpha * gate) / alpha.
    """
    alpha, limit = module.alpha, module.limit
    first_weight, second_weight = module.gate_up_proj[index].float().T, module.down_proj[index].float().T
    first_bias = module.gate_up_proj_bias[index].float() * alpha
    first_bias.chunk(2)[1].add_(alpha)  # SwiGLU adds 1 to the second half
    second_bias = module.down_proj_bias[index].float() * alpha**2

    def apply(rows: torch.Tensor) -> torch.Tensor:
        gate, up = product(rows, first_weight, first_bias).chunk(2, 1)
        functional.silu(gate.clamp_(max=alpha * limit), inplace=True)
        gate *= up.clamp_(alpha * (1 - limit), alpha * (1 + limit))
        return product(gate, second_weight, second_bias)

    return apply


def _sort_by_expert(chosen: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Returns the choices in order of expert, where each came from, and where each expert's rows end."""
    experts, order = chosen.flatten().sort(stable=True)
    ends = torch.searchsorted(experts, torch.arange(count, device=chosen.device), right=True, out_int32=True)
    return experts, order, ends
