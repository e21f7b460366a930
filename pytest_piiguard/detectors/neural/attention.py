"""Attention with sinks over packed documents, computed only near the diagonal.

Queries go in blocks of fixed size. The keys of a block are one stretch of the pack, as far as its
tokens can see, and blocks whose stretches are about as long share their matrix products. No block holds
two documents, so a document's sums are made in the same order wherever it stands in the pack.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from .windows import Window


class Tiling(NamedTuple):
    block: int
    """Queries in a block."""
    step: int
    """Stretches of keys are rounded up to a multiple of this."""
    pairs: int
    """Query-key pairs in one product."""


CPU_TILING = Tiling(block=32, step=16, pairs=1 << 15)  # little waste, and scores that fit the cache
GPU_TILING = Tiling(block=32, step=64, pairs=1 << 22)  # few kernels, each of which fills the device


class Group(NamedTuple):
    queries: torch.Tensor
    """[blocks, queries]: places in the pack."""
    keys: torch.Tensor
    """[blocks, keys]: places in the pack. The last is one past its end, and stands for the sink."""
    mask: torch.Tensor
    """[blocks, queries, keys]: minus infinity beyond the band and in other documents, else 0."""


class Band(NamedTuple):
    groups: list[Group]
    blocks: torch.Tensor
    """For each token, where its block stands among those of the groups."""
    rows: torch.Tensor
    """For each token, its place in that block."""


def plan_band(windows: Sequence[Window], reach: int, tiling: Tiling, device: torch.device) -> Band:
    """Made once for all layers, from the windows' sizes alone, so it reads nothing back from the device.

    The tokens in a window's margins serve only as keys, and their own results mean nothing.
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
            groups.append(Group(queries, keys, torch.where(unseen, -torch.inf, 0.0)))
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
    """Takes [1, heads, tokens, size] and returns [1, tokens, heads, size], as transformers expects."""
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


def _gather(states: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """From [1, heads, tokens, size] and [blocks, places] to [blocks * heads, places, size], in one copy."""
    _, heads, total, size = states.shape
    rows = places[:, None] + torch.arange(0, heads * total, total, device=places.device)[:, None]
    return states.view(-1, size).index_select(0, rows.flatten()).view(-1, places.shape[1], size)
