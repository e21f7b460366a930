"""Runs Privacy Filter through transformers' own model, with documents end to end and no padding.

The tokens of one forward pass are called the *pack*. `PackedNetwork` makes the pack, and replaces three parts
of the model:

1. `SlicedLayer` runs an encoder layer with attention in slices and the experts over the whole pack. Experts
   need a large pack to earn the cost of reading their weights. Attention gains nothing from it, and on a CPU
   loses much to tensors that outgrow the cache and are mapped afresh each time.
2. `band_attention` computes attention with sinks only in the *band* near the diagonal that a token can see.
   Queries go in *blocks* of fixed size. The keys of a block are one stretch of the pack, and blocks whose
   stretches are about as long share their matrix products. No block holds two documents, so a document's sums
   are made in the same order wherever it stands in the pack.
3. `looped_experts` and `grouped_experts` run the mixture of experts, with tokens sorted so that each expert's
   weights are read once. In both, `module` is transformers' experts module, `hidden` is [tokens, size], and
   the router's `chosen` and `weights` are [tokens, active experts].
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional
from transformers import AttentionInterface
from transformers.integrations.moe import ExpertsInterface

from ...errors import require
from .network import FEWEST_ROWS, Network, Tokens, TokenWindow, cut_windows, group_within

_CPU_SLICE = 2048

_EXPERT_ROWS = 1024


class PackedNetwork(Network):
    """Runs Privacy Filter on windows that lie end to end. It changes the model that it is given."""

    def __init__(self, model: Any, budget: int | None) -> None:
        super().__init__(model, budget or (65536 if model.device.type == "cuda" else 32768))
        self.for_cpu = self.device.type == "cpu"
        config = model.config
        experts = model.base_model.layers[0].mlp.experts
        require("transformers", experts, f"{type(experts).__name__}._apply_gate")
        # Set directly: from_pretrained in transformers 5.6 accepts no name of experts but its own.
        config._attn_implementation = "piiguard_band"
        config._experts_implementation = (
            "piiguard_grouped" if has_grouped_product(self.device) else "piiguard_looped"
        )
        model.base_model.layers = torch.nn.ModuleList(map(SlicedLayer, model.base_model.layers))
        self._margin = config.sliding_window * config.num_hidden_layers
        """A token sees this far through all layers, so a window with this margin equals one full pass."""

    def batches(self, lengths: Sequence[int], budget: int) -> Iterable[list[TokenWindow]]:
        """Groups the windows into packs, in the order of the documents."""
        windows = cut_windows(lengths, max(budget, 3 * self._margin), self._margin)
        return group_within(windows, lambda window: window.size, budget)

    def forward(self, documents: Tokens, batch: list[TokenWindow]) -> tuple[torch.Tensor, Iterable[int]]:
        """Runs the windows end to end as one input, which is filled up if it is very short."""
        sizes = [window.size for window in batch]
        tokens = [documents[window.document][window.start : window.end] for window in batch]
        ids = np.fromiter(chain.from_iterable(tokens), np.int64)
        positions = np.concatenate([self._positions(window) for window in batch])
        rows = list(accumulate(sizes[:-1], initial=0))
        if filler := max(0, FEWEST_ROWS - len(ids)):
            sizes.append(filler)
            ids, positions = np.pad(ids, (0, filler)), np.pad(positions, (0, filler))
        output = self.model(
            input_ids=torch.from_numpy(ids)[None].to(self.device),
            position_ids=torch.from_numpy(positions)[None].to(self.device),
            slices=plan_slices(sizes, self.model.config.sliding_window, self.device, for_cpu=self.for_cpu),
            return_dict=True,
        )
        return output.logits[0], rows

    def _positions(self, window: TokenWindow) -> Any:
        """Returns the position of each token of a window."""
        # Only distances matter, but the document's own positions also round as they do in a full pass.
        if window.end <= self.model.config.max_position_embeddings:
            return np.arange(window.start, window.end)
        return np.arange(window.size)


class BlockGroup(NamedTuple):
    """Holds blocks of queries whose stretches of keys are equally long, and so share one matrix product."""

    queries: torch.Tensor
    """These are places in the pack, as [blocks, queries]."""
    keys: torch.Tensor
    """These are places in the pack, as [blocks, keys]. The last is one past its end, and stands for the sink.
    """
    mask: torch.Tensor
    """This [blocks, queries, keys] is minus infinity beyond the band and in other documents, else 0."""


class Band(NamedTuple):
    """Holds the plan of attention for one slice: its groups of blocks, and where each result lands."""

    groups: list[BlockGroup]
    blocks: torch.Tensor
    """This says, for each token, where its block stands among those of the groups."""
    rows: torch.Tensor
    """This gives each token's place in that block."""


class Slice(NamedTuple):
    """Holds a stretch of the pack whose attention is computed at once."""

    read: slice
    """These places in the pack are read. They are those that are written, and their margins."""
    written: slice
    band: Band
    filler: int
    """This many rows of zeros follow a very short slice."""


def plan_slices(sizes: Sequence[int], reach: int, device: torch.device, *, for_cpu: bool) -> list[Slice]:
    """Cuts a pack of windows of these sizes into slices. Only on a CPU is there more than one.

    `reach` is how far a token sees to either side in one layer.
    """
    starts = list(accumulate(sizes, initial=0))
    size = max(_CPU_SLICE, 4 * reach) if for_cpu else starts[-1]
    tiling = CPU_TILING if for_cpu else GPU_TILING
    slices = []
    # A window with a margin at its end fills a slice, and one with a margin at its start follows such a
    # window. So the windows of one slice adjoin.
    for windows in group_within(cut_windows(sizes, size, reach), lambda window: window.size, size):
        first, last = windows[0], windows[-1]
        read = slice(starts[first.document] + first.start, starts[last.document] + last.end)
        written = slice(starts[first.document] + first.keep_start, starts[last.document] + last.keep_end)
        filler = max(0, FEWEST_ROWS - (read.stop - read.start))
        if filler:
            windows.append(TokenWindow(len(sizes), 0, filler, 0, filler))
        slices.append(Slice(read, written, plan_band(windows, reach, tiling, device), filler))
    return slices


class SlicedLayer(torch.nn.Module):
    """Wraps an encoder layer, to run its attention slice by slice and its experts on the whole pack."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer = layer

    def forward(
        self,
        hidden: torch.Tensor,
        *,
        position_embeddings: Sequence[torch.Tensor],
        slices: list[Slice],
        **unused: Any,
    ) -> torch.Tensor:
        """Applies the layer to `hidden` in place, and returns it."""
        normed = torch.empty_like(hidden)
        for one in slices:
            normed[:, one.written] = self.layer.input_layernorm(hidden[:, one.written])
        for read, written, band, filler in slices:
            states, *rotation = (
                _with_zero_rows(one[:, read], filler) for one in (normed, *position_embeddings)
            )
            update, _ = self.layer.self_attn(states, position_embeddings=rotation, band=band)
            hidden[:, written] += update[:, written.start - read.start : written.stop - read.start]
        for one in slices:
            normed[:, one.written] = self.layer.post_attention_layernorm(hidden[:, one.written])
        return hidden.add_(self.layer.mlp(normed)[0])


def _with_zero_rows(states: torch.Tensor, rows: int) -> torch.Tensor:
    return torch.nn.functional.pad(states, (0, 0, 0, rows)) if rows else states


class Tiling(NamedTuple):
    """Holds the sizes in which attention is computed on one kind of device."""

    block: int
    """This is the number of queries in a block."""
    step: int
    """Stretches of keys are rounded up to a multiple of this."""
    pairs: int
    """This is the number of query-key pairs in one product."""


CPU_TILING = Tiling(block=32, step=16, pairs=1 << 15)  # little waste, and scores that fit the cache
GPU_TILING = Tiling(block=32, step=64, pairs=1 << 22)  # few kernels, each of which fills the device


def plan_band(windows: Sequence[TokenWindow], reach: int, tiling: Tiling, device: torch.device) -> Band:
    """Divides the tokens of some windows into blocks, and groups the blocks by how many keys they see.

    The plan is made once for all layers, from the windows' sizes alone, so it reads nothing back from the
    device. The tokens in a window's margins serve only as keys, and their own results mean nothing.
    """
    sizes = np.array([window.size for window in windows])
    kept = np.array([window.keep_end - window.keep_start for window in windows])
    ends = np.cumsum(sizes)
    starts, total = ends - sizes, int(ends[-1])
    first_kept = starts + np.array([window.keep_start - window.start for window in windows])

    counts = -(-kept // tiling.block)
    window_of = np.repeat(np.arange(len(windows)), counts)[:, None]
    number_in_window = np.arange(counts.sum())[:, None] - (np.cumsum(counts) - counts)[window_of]
    offsets = number_in_window * tiling.block + np.arange(tiling.block)
    is_filler = offsets >= kept[window_of]  # these repeat the window's last query
    tokens = first_kept[window_of] + np.minimum(offsets, kept[window_of] - 1)
    low = np.maximum(starts[window_of], tokens - reach)
    high = np.minimum(ends[window_of], tokens + reach + 1)
    widths = ((high[:, -1] - low[:, 0]) // tiling.step + 1) * tiling.step  # with a place to spare
    by_width = np.argsort(widths, kind="stable")
    blocks = torch.from_numpy(np.stack([tokens, low, high], 1)[by_width]).to(device)

    groups = []
    first = 0
    for width, count in np.stack(np.unique(widths, return_counts=True), 1).tolist():
        at_once = max(1, tiling.pairs // (tiling.block * width))
        for part in torch.split(blocks[first : first + count], at_once):
            queries, lows, highs = part.unbind(1)
            keys = (lows[:, :1] + torch.arange(width, device=device)).clamp_(max=total)
            keys[:, -1] = total
            unseen = (keys[:, None] < lows[..., None]) | (keys[:, None] >= highs[..., None])
            groups.append(BlockGroup(queries, keys, torch.where(unseen, -torch.inf, 0.0)))
        first += count
    homes = np.zeros((2, total), np.int64)
    homes[:, tokens[by_width][~is_filler[by_width]]] = np.nonzero(~is_filler[by_width])
    return Band(groups, *torch.from_numpy(homes).to(device))


def band_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    scaling: float,
    s_aux: torch.Tensor,
    band: Band,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    """Computes attention for the blocks of a band. `s_aux` holds the score of each head's sink.

    It takes [1, heads, tokens, size] and returns [1, tokens, heads, size], as transformers expects.
    """
    _, heads, total, size = query.shape
    shared = key.shape[1]
    block = band.groups[0].queries.shape[1]
    query = query.contiguous()
    keys, values = (functional.pad(one, (0, 0, 0, 1)).contiguous() for one in (key * scaling, value))
    output = query.new_empty(sum(len(group.keys) for group in band.groups), heads, block, size)
    first = 0
    for queries, places, mask in band.groups:
        count, width = places.shape
        # Heads that share their keys become more rows of one product.
        rows = _gather(query, queries).view(count * shared, -1, size)
        scores = (rows @ _gather(keys, places).mT).float().view(count, heads, block, width)
        scores += mask[:, None]
        scores[..., -1] = s_aux[:, None]  # the sink, whose value is zero
        weights = scores.softmax(-1).to(value.dtype).view(count * shared, -1, width)
        torch.bmm(weights, _gather(values, places), out=output[first : first + count].view_as(rows))
        first += count
    by_head = torch.arange(0, heads * block, block, device=query.device)
    homes = (band.blocks * (heads * block) + band.rows)[:, None] + by_head
    return output.view(-1, size).index_select(0, homes.flatten()).view(1, total, heads, size), None


AttentionInterface.register("piiguard_band", band_attention)


def _gather(states: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """Picks the states at some places, in one copy.

    It takes [1, heads, tokens, size] and [blocks, places], and returns [blocks * heads, places, size].
    """
    _, heads, total, size = states.shape
    rows = places[:, None] + torch.arange(0, heads * total, total, device=places.device)[:, None]
    return states.view(-1, size).index_select(0, rows.flatten()).view(-1, places.shape[1], size)


def looped_experts(
    module: Any, hidden: torch.Tensor, chosen: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    """Runs one expert after another, on as many rows at a time as fit the cache.

    It always computes in float32, as transformers does.
    """
    _, order, ends = _sort_by_expert(chosen, module.num_experts)
    tokens, shares = order // chosen.shape[1], weights.flatten()[order, None]
    inputs = hidden.float()
    output = torch.zeros_like(inputs)
    for index, (start, end) in enumerate(pairwise([0, *ends.tolist()])):
        if start == end:
            continue
        expert, parts = _expert(module, index), math.ceil((end - start) / _EXPERT_ROWS)
        for some, share in zip(tokens[start:end].chunk(parts), shares[start:end].chunk(parts), strict=True):
            rows = inputs.index_select(0, _filled_rows(some))
            output.index_add_(0, some, expert(rows)[: len(some)].mul_(share))
    return output.to(hidden.dtype)


ExpertsInterface.register("piiguard_looped", looped_experts)


def grouped_experts(
    module: Any, hidden: torch.Tensor, chosen: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    """Runs all experts in two grouped products.

    The results are gathered, because a GPU scatters in no fixed order.
    """
    experts, order, ends = _sort_by_expert(chosen, module.num_experts)
    rows = hidden.index_select(0, order // chosen.shape[1])
    rows = functional.grouped_mm(rows, module.gate_up_proj, offs=ends)
    rows += module.gate_up_proj_bias.index_select(0, experts)
    rows = functional.grouped_mm(module._apply_gate(rows), module.down_proj, offs=ends)
    rows += module.down_proj_bias.index_select(0, experts)
    by_token = rows.index_select(0, order.argsort()).view(*chosen.shape, -1)
    return (by_token * weights[..., None]).sum(1).to(hidden.dtype)


ExpertsInterface.register("piiguard_grouped", grouped_experts)


def has_grouped_product(device: torch.device) -> bool:
    """Tells whether torch can run `grouped_experts` on a device."""
    return (
        device.type == "cuda"
        and hasattr(functional, "grouped_mm")  # from torch 2.10
        and torch.cuda.get_device_capability(device) >= (8, 0)
    )


def _filled_rows(tokens: torch.Tensor) -> torch.Tensor:
    """Returns the tokens with token 0 added until the usual kernel has enough rows, and no odd rest."""
    return functional.pad(tokens, (0, max(FEWEST_ROWS - len(tokens), -len(tokens) % 4)))


def _expert(module: Any, index: int) -> Callable[[torch.Tensor], torch.Tensor]:
    """Returns the function that applies one expert to some rows.

    It computes the clamped SwiGLU in four passes instead of seven, as its constants ride on the matrix
    products: gate * sigmoid(alpha * gate) is silu(alpha * gate) / alpha.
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


def _sort_by_expert(chosen: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Returns the choices in order of expert, where each came from, and where each expert's rows end."""
    experts, order = chosen.flatten().sort(stable=True)
    ends = torch.searchsorted(experts, torch.arange(count, device=chosen.device), right=True, out_int32=True)
    return experts, order, ends
