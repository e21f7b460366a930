"""Schedules one of transformers' encoder layers: attention in slices, the experts over the whole pack.

Experts need a large pack to earn the cost of reading their weights. Attention gains nothing from it,
and on a CPU loses much to tensors that outgrow the cache and are mapped afresh each time.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import torch

from .attention import CPU_TILING, GPU_TILING, Band, plan_band
from .windows import FEWEST_ROWS, Window, cut_windows, fill

_CPU_SLICE = 2048


class Slice(NamedTuple):
    read: slice
    """Places in the pack."""
    written: slice
    band: Band
    filler: int
    """Rows of zeros that follow a very short slice."""


def plan_slices(sizes: Sequence[int], reach: int, device: torch.device, *, for_cpu: bool) -> list[Slice]:
    starts = list(accumulate(sizes, initial=0))
    size = max(_CPU_SLICE, 4 * reach) if for_cpu else starts[-1]
    tiling = CPU_TILING if for_cpu else GPU_TILING
    slices = []
    # A window with a margin at its end fills a slice, and one with a margin at its start follows such a
    # window. So the windows of one slice adjoin.
    for windows in fill(cut_windows(sizes, size, reach), lambda window: window.size, size):
        first, last = windows[0], windows[-1]
        read = slice(starts[first.document] + first.start, starts[last.document] + last.end)
        written = slice(starts[first.document] + first.keep_start, starts[last.document] + last.keep_end)
        filler = max(0, FEWEST_ROWS - (read.stop - read.start))
        if filler:
            windows.append(Window(len(sizes), 0, filler, 0, filler))
        slices.append(Slice(read, written, plan_band(windows, reach, tiling, device), filler))
    return slices


class SlicedLayer(torch.nn.Module):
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
        """Changes `hidden` in place."""
        normed = torch.empty_like(hidden)
        for one in slices:
            normed[:, one.written] = self.layer.input_layernorm(hidden[:, one.written])
        for read, written, band, filler in slices:
            states, *rotation = (_filled(one[:, read], filler) for one in (normed, *position_embeddings))
            update, _ = self.layer.self_attn(states, position_embeddings=rotation, band=band)
            hidden[:, written] += update[:, written.start - read.start : written.stop - read.start]
        for one in slices:
            normed[:, one.written] = self.layer.post_attention_layernorm(hidden[:, one.written])
        return hidden.add_(self.layer.mlp(normed)[0])


def _filled(states: torch.Tensor, rows: int) -> torch.Tensor:
    return torch.nn.functional.pad(states, (0, 0, 0, rows)) if rows else states
