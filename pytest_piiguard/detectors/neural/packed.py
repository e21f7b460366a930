"""Runs Privacy Filter through transformers' own model, with documents end to end and no padding.

The tokens of one forward pass are called the *pack*. `PackedNetwork` makes the pack, and puts a `SlicedLayer`
in the place of each encoder layer. That runs attention (`band`) in slices, and the experts (`experts`) over
the whole pack. Experts need a large pack to earn the cost of reading their weights. Attention gains nothing
from it, and on a CPU loses much to tensors that outgrow the cache and are mapped afresh each time.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ...errors import require
from .band import CPU_TILING, GPU_TILING, Band, band_attention, plan_band
from .experts import add_grouped, add_looped, has_grouped_product
from .network import Network, Tokens, TokenWindow, cut_windows, group_within
from .products import FEWEST_ROWS, best_product, with_zero_rows

_CPU_SLICE = 2048


class PackedNetwork(Network):
    """Runs Privacy Filter on windows that lie end to end. It changes the model that it is given."""

    def __init__(self, model: Any, budget: int | None) -> None:
        super().__init__(model, budget or (65536 if model.device.type == "cuda" else 32768))
        self.for_cpu = self.device.type == "cpu"
        config = model.config
        experts = model.base_model.layers[0].mlp.experts
        require("transformers", experts, f"{type(experts).__name__}._apply_gate")
        config._attn_implementation = "piiguard_band"  # for a name that it does not know, it makes no mask
        layers = [SlicedLayer(layer, has_grouped_product(self.device)) for layer in model.base_model.layers]
        model.base_model.layers = torch.nn.ModuleList(layers)
        model.base_model.norm.forward = partial(_normalize_in_place, model.base_model.norm)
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
            normed=torch.empty(
                len(ids), self.model.config.hidden_size, dtype=torch.float32, device=self.device
            ),
            return_dict=True,
        )
        return output.logits[0], rows

    def _positions(self, window: TokenWindow) -> Any:
        """Returns the position of each token of a window."""
        # Only distances matter, but the document's own positions also round as they do in a full pass.
        if window.end <= self.model.config.max_position_embeddings:
            return np.arange(window.start, window.end)
        return np.arange(window.size)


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
    """Does the work of an encoder layer with its weights, in as few passes over memory as it can."""

    def __init__(self, layer: Any, is_grouped: bool) -> None:
        super().__init__()
        self.layer, self.is_grouped = layer, is_grouped
        attention = layer.self_attn
        parts = attention.q_proj, attention.k_proj, attention.v_proj
        self.weight = torch.nn.Buffer(torch.cat([part.weight.data for part in parts]))
        """This makes the queries, the keys and the values in one product."""
        has_bias = attention.q_proj.bias is not None
        self.bias = torch.nn.Buffer(torch.cat([part.bias.data for part in parts])) if has_bias else None

    def forward(
        self,
        hidden: torch.Tensor,
        *,
        position_embeddings: Sequence[torch.Tensor],
        slices: list[Slice],
        normed: torch.Tensor,
        **unused: Any,
    ) -> torch.Tensor:
        """Applies the layer to `hidden`, in place if that is float32, and returns the result.

        `normed` is room for the normalized pack. All layers share it, as new memory is slow to touch.
        """
        layer, states = self.layer, hidden[0].float()
        cos, sin = (one[0].float() * layer.self_attn.head_dim**-0.25 for one in position_embeddings)
        rotation = torch.complex(cos, sin)
        for one in slices:
            _normalize(layer.input_layernorm, states[one.written], normed[one.written])
        for read, written, band, filler in slices:
            inputs, turns = with_zero_rows(normed[read], filler), with_zero_rows(rotation[read], filler)
            update = self._attend(inputs, turns, band)
            states[written] += update[written.start - read.start : written.stop - read.start]
        for one in slices:
            _normalize(layer.post_attention_layernorm, states[one.written], normed[one.written])
        router = layer.mlp.router
        # This product is small, and filling it up for oneDNN would copy the whole pack.
        scores = functional.linear(normed, router.weight.float(), router.bias.float())
        best, chosen = scores.topk(router.top_k)
        add_experts = add_grouped if self.is_grouped else add_looped
        add_experts(layer.mlp.experts, normed, chosen, best.softmax(1), states)
        return states.to(hidden.dtype)[None]

    def _attend(self, normed: torch.Tensor, rotation: torch.Tensor, band: Band) -> torch.Tensor:
        """Returns what attention adds to the tokens of one slice.

        The rotary embedding turns each pair of neighbouring numbers, so it is one complex multiplication.
        """
        attention, dtype = self.layer.self_attn, self.weight.dtype
        product = best_product(normed.device, dtype)
        parts = product(normed.to(dtype), self.weight, self.bias).float()
        pairs = torch.view_as_complex(parts.view(len(normed), -1, attention.head_dim // 2, 2))
        pairs[:, : -attention.config.num_key_value_heads] *= rotation[:, None]
        mixed = band_attention(
            parts.view(len(normed), -1, attention.head_dim).to(dtype), attention.sinks, band
        )
        return product(mixed, attention.o_proj.weight, attention.o_proj.bias)


def _normalize(norm: Any, states: torch.Tensor, result: torch.Tensor) -> None:
    """Writes into `result` what one of transformers' RMS norms gives, and makes no copy on the way."""
    mean_square = torch.linalg.vector_norm(states, dim=1, keepdim=True).square_() / states.shape[1]
    torch.div(states, (mean_square + norm.variance_epsilon).sqrt_(), out=result).mul_(norm.weight)


def _normalize_in_place(norm: Any, hidden: torch.Tensor) -> torch.Tensor:
    """Applies the model's last norm to `hidden`, in place if that is float32, and returns the result."""
    states = hidden[0].float()
    _normalize(norm, states, states)
    return states.to(hidden.dtype)[None]
