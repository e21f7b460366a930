"""Runs a model over documents of any length, in batches that depend on those documents alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch

from ...errors import DetectorError
from .precision import reproducible
from .tags import Floats
from .windows import Window

Tokens = Sequence[Sequence[int]]


class Network(ABC):
    def __init__(self, model: Any, budget: int) -> None:
        self.model = model
        self.device: torch.device = model.device
        self.budget = budget
        """Tokens in one forward pass."""

    @abstractmethod
    def batches(self, lengths: Sequence[int], budget: int) -> Iterable[list[Window]]: ...

    @abstractmethod
    def forward(self, documents: Tokens, batch: list[Window]) -> tuple[torch.Tensor, Iterable[int]]:
        """Logits as [rows, classes], and the row at which each window's first token stands."""

    def logits(self, documents: Tokens) -> list[Floats]:
        """[tokens, classes] for each document.

        The next call starts from the whole budget again: what ran earlier must not shape its batches.
        """
        lengths = [len(tokens) for tokens in documents]
        budget, failed = self.budget, None
        while budget:
            batches = list(self.batches(lengths, budget))
            if batches != failed:
                try:
                    return self._run(documents, batches)
                except (RuntimeError, MemoryError) as error:
                    if not _is_out_of_memory(error):
                        raise
                failed = batches
            budget //= 2
        raise DetectorError(
            f"out of memory on {self.device}, even with one window at a time\n"
            'try dtype = "bfloat16", fewer workers, or another --piiguard-device'
        )

    def _run(self, documents: Tokens, batches: list[list[Window]]) -> list[Floats]:
        results = [np.empty((len(tokens), self.model.config.num_labels), np.float32) for tokens in documents]
        with torch.inference_mode(), reproducible(self.device):
            for batch in batches:
                output, rows = self.forward(documents, batch)
                logits = output.float().cpu().numpy()
                for row, window in zip(rows, batch, strict=True):
                    shift = row - window.start
                    kept = logits[shift + window.keep_start : shift + window.keep_end]
                    results[window.document][window.keep_start : window.keep_end] = kept
        return results


def _is_out_of_memory(error: Exception) -> bool:
    # Only CUDA's allocator has an exception of its own. The others are those of MPS, the CPU and cuBLAS.
    words = ("out of memory", "DefaultCPUAllocator", "CUBLAS_STATUS_ALLOC_FAILED")
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(one in str(error) for one in words)
