"""The mixture of experts, with tokens sorted so that each expert's weights are read once.

`module` is transformers' experts module, `hidden` is [tokens, size], and the router's `chosen` and
`weights` are [tokens, active experts].
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch
from torch.nn import functional

from .windows import FEWEST_ROWS

_ROWS = 1024


def has_grouped_product(device: torch.device) -> bool:
    return (
        device.type == "cuda"
        and hasattr(functional, "grouped_mm")  # from torch 2.10
        and torch.cuda.get_device_capability(device) >= (8, 0)
    )


def grouped_experts(
    module: Any, hidden: torch.Tensor, chosen: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    """Two grouped products for all experts. Results are gathered: a GPU scatters in no fixed order."""
    experts, order, ends = _sort(chosen, module.num_experts)
    rows = hidden.index_select(0, order // chosen.shape[1])
    rows = functional.grouped_mm(rows, module.gate_up_proj, offs=ends)
    rows += module.gate_up_proj_bias.index_select(0, experts)
    rows = functional.grouped_mm(module._apply_gate(rows), module.down_proj, offs=ends)
    rows += module.down_proj_bias.index_select(0, experts)
    by_token = rows.index_select(0, order.argsort()).view(*chosen.shape, -1)
    return (by_token * weights[..., None]).sum(1).to(hidden.dtype)


def looped_experts(
    module: Any, hidden: torch.Tensor, chosen: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    """One expert after another, a cacheful of rows at a time. Always float32, as in transformers."""
    _, order, ends = _sort(chosen, module.num_experts)
    tokens, shares = order // chosen.shape[1], weights.flatten()[order, None]
    inputs = hidden.float()
    output = torch.zeros_like(inputs)
    for index, (start, end) in enumerate(pairwise([0, *ends.tolist()])):
        if start == end:
            continue
        expert, parts = _expert(module, index), math.ceil((end - start) / _ROWS)
        for some, share in zip(tokens[start:end].chunk(parts), shares[start:end].chunk(parts), strict=True):
            rows = inputs.index_select(0, _filled(some))
            output.index_add_(0, some, expert(rows)[: len(some)].mul_(share))
    return output.to(hidden.dtype)


def _filled(tokens: torch.Tensor) -> torch.Tensor:
    """With token 0 added until the usual kernel has enough rows, and no odd rest."""
    return functional.pad(tokens, (0, max(FEWEST_ROWS - len(tokens), -len(tokens) % 4)))


def _expert(module: Any, index: int) -> Callable[[torch.Tensor], torch.Tensor]:
    """The clamped SwiGLU in four passes instead of seven: its constants ride on the matrix products.

    gate * sigmoid(alpha * gate) is silu(alpha * gate) / alpha.
    """
    alpha, limit = module.alpha, module.limit
    gate_weight, up_weight = (half.float() for half in module.gate_up_proj[index].chunk(2, 1))
    gate_bias, up_bias = module.gate_up_proj_bias[index].float().chunk(2)
    gate_bias, up_bias = gate_bias * alpha, up_bias + 1
    down_weight, down_bias = module.down_proj[index].float(), module.down_proj_bias[index].float()

    def apply(rows: torch.Tensor) -> torch.Tensor:
        gate = torch.addmm(gate_bias, rows, gate_weight, alpha=alpha)
        functional.silu(gate.clamp_(max=alpha * limit), inplace=True)
        gate *= torch.addmm(up_bias, rows, up_weight).clamp_(1 - limit, 1 + limit)
        return torch.addmm(down_bias, gate, down_weight, alpha=1 / alpha)

    return apply


def _sort(chosen: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The choices in order of expert, where each came from, and where each expert's rows end."""
    experts, order = chosen.flatten().sort(stable=True)
    ends = torch.searchsorted(experts, torch.arange(count, device=chosen.device), right=True, out_int32=True)
    return experts, order, ends
