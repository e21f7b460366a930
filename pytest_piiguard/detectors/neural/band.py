"""Computes Privacy Filter's attention only in the *band* near the diagonal that a token can see.

Queries go in *blocks* of fixed size. The keys of a block are one stretch of tokens, and blocks whose
stretches are about as long share their matrix products. No block holds two documents, so a document's sums
are made in the same order wherever it stands. A *sink* is a learned score that takes a share of a head's
attention, and has no value.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from .network import TokenWindow


class BlockGroup(NamedTuple):
    """Holds blocks of queries whose stretches of keys are equally long, and so share one matrix product."""

    queries: torch.Tensor
    """These are places in the slice, as [blocks, queries]."""
    keys: torch.Tensor
    """These are places in the slice, as [blocks, keys]. The last of each block makes room for the sink."""
    mask: torch.Tensor
    """This [blocks, queries, keys] is minus infinity beyond the band and in other documents, else 0."""


class Band(NamedTuple):
    """Holds the plan of attention for one slice: its groups of blocks, and where each result lands."""

    groups: list[BlockGroup]
    blocks: torch.Tensor
    """This says, for each token, where its block stands among those of the groups."""
    rows: torch.Tensor
    """This gives each token's place in that block."""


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
            keys = lows[:, :1] + torch.arange(width, device=device)
            unseen = (keys[:, None] < lows[..., None]) | (keys[:, None] >= highs[..., None])
            groups.append(
                BlockGroup(queries, keys.clamp(max=total - 1), torch.where(unseen, -torch.inf, 0.0))
            )
        first += count
    homes = np.zeros((2, total), np.int64)
    homes[:, tokens[by_width][~is_filler[by_width]]] = np.nonzero(~is_filler[by_width])
    return Band(groups, *torch.from_numpy(homes).to(device))


def band_attention(states: torch.Tensor, sinks: torch.Tensor, band: Band) -> torch.Tensor:
    """Computes attention for the blocks of a band, and returns it as [tokens, heads * size].

    `states` is [tokens, parts, size]. Its parts are a query for each head, the keys that the heads share,
    and as many values. Queries and keys must already be rotated and scaled.
    """
    total, parts, size = states.shape
    heads = len(sinks)
    shared = (parts - heads) // 2
    every = torch.arange(parts, device=states.device)
    of_queries, of_keys, of_values = torch.split(every, [heads, shared, shared])
    block = band.groups[0].queries.shape[1]
    output = states.new_empty(sum(len(group.keys) for group in band.groups), heads, block, size)
    first = 0
    for queries, places, mask in band.groups:
        count, width = places.shape
        # Heads that share their keys become more rows of one product.
        rows = _gather(states, queries, of_queries).view(count * shared, -1, size)
        scores = (rows @ _gather(states, places, of_keys).mT).float().view(count, heads, block, width)
        scores += mask[:, None]
        scores[..., -1] = sinks[:, None]
        values = _gather(states, places, of_values)
        values[:, -1] = 0
        weights = scores.softmax(-1).to(states.dtype).view(count * shared, -1, width)
        torch.bmm(weights, values, out=output[first : first + count].view_as(rows))
        first += count
    by_head = torch.arange(0, heads * block, block, device=states.device)
    homes = (band.blocks * (heads * block) + band.rows)[:, None] + by_head
    return output.view(-1, size).index_select(0, homes.flatten()).view(total, -1)


def _gather(states: torch.Tensor, places: torch.Tensor, parts: torch.Tensor) -> torch.Tensor:
    """Picks some parts of the states at [blocks, places], and returns [blocks * parts, places, size]."""
    _, every, size = states.shape
    rows = places[:, None] * every + parts[:, None]
    return states.view(-1, size).index_select(0, rows.flatten()).view(-1, places.shape[1], size)
