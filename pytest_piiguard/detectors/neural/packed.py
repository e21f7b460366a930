"""Runs Privacy Filter: documents end to end with no padding, through transformers' own model."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
import torch
from transformers import AttentionInterface
from transformers.integrations.moe import ExpertsInterface

from ...private_names import require
from .attention import band_attention
from .experts import grouped_experts, has_grouped_product, looped_experts
from .layer import SlicedLayer, plan_slices
from .network import Network, Tokens
from .windows import FEWEST_ROWS, Window, cut_windows, fill

AttentionInterface.register("piiguard_band", band_attention)
ExpertsInterface.register("piiguard_looped", looped_experts)
ExpertsInterface.register("piiguard_grouped", grouped_experts)


class PackedNetwork(Network):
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
        """How far a token sees through all layers, so a window with this margin equals one full pass."""

    def batches(self, lengths: Sequence[int], budget: int) -> Iterable[list[Window]]:
        windows = cut_windows(lengths, max(budget, 3 * self._margin), self._margin)
        return fill(windows, lambda window: window.size, budget)

    def forward(self, documents: Tokens, batch: list[Window]) -> tuple[torch.Tensor, Iterable[int]]:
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

    def _positions(self, window: Window) -> Any:
        # Only distances matter, but the document's own positions also round as they do in a full pass.
        if window.end <= self.model.config.max_position_embeddings:
            return np.arange(window.start, window.end)
        return np.arange(window.size)
