"""Runs a model over documents of any length, in batches that depend on those documents alone.

`cut_windows` cuts long documents into overlapping windows, and `group_within` groups pieces of work under a
budget. `Network` runs the batches and puts each document's logits together again. `PaddedNetwork` is the
network for any token classifier. `reproducible` keeps the results apart from whatever the user's own tests
have set in torch.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
import torch.utils.deterministic
from tokenizers import Tokenizer

from ...errors import DetectorError
from .decoding import Floats
from .products import use_best_product

Tokens = Sequence[Sequence[int]]

T = TypeVar("T")

_LONGEST_WINDOW = 8192
"""No window is longer, whatever a model allows, as attention is quadratic in the window."""
_USUAL_WINDOW = 512


class TokenWindow(NamedTuple):
    """Holds a stretch of one document that the model reads at once.

    The model reads the tokens start:end, and its answer counts for keep_start:keep_end.
    """

    document: int
    start: int
    end: int
    keep_start: int
    keep_end: int

    @property
    def size(self) -> int:
        """Gives the number of tokens that the model reads."""
        return self.end - self.start


def cut_windows(lengths: Iterable[int], size: int, margin: int) -> list[TokenWindow]:
    """Cuts documents of these lengths into windows of at most `size` tokens.

    Every token is kept once, from a window with `margin` tokens on each side of it, or all there are.
    """
    windows = []
    for document, length in enumerate(lengths):
        kept = 0
        while kept < length:
            start = max(0, kept - margin)
            end = min(length, start + size)
            keep_end = end if end == length else end - margin
            windows.append(TokenWindow(document, start, end, kept, keep_end))
            kept = keep_end
    return windows


def group_within(items: Iterable[T], cost: Callable[[T], int], budget: int) -> Iterator[list[T]]:
    """Groups items in their order, so that each group costs at most the budget. A dearer item stands alone.

    `list(group_within(["ab", "c", "defg"], len, 3))` is `[["ab", "c"], ["defg"]]`.
    """
    group: list[T] = []
    total = 0
    for item in items:
        if group and total + cost(item) > budget:
            yield group
            group, total = [], 0
        group.append(item)
        total += cost(item)
    if group:
        yield group


class Network(ABC):
    """Gives the logits of whole documents. A subclass says how windows are batched and run."""

    def __init__(self, model: Any, budget: int) -> None:
        self.model = model
        self.device: torch.device = model.device
        self.budget = budget
        """This is the number of tokens in one forward pass."""

    @abstractmethod
    def batches(self, lengths: Sequence[int], budget: int) -> Iterable[list[TokenWindow]]:
        """Cuts documents of these lengths into windows, and groups those into forward passes."""

    @abstractmethod
    def forward(self, documents: Tokens, batch: list[TokenWindow]) -> tuple[torch.Tensor, Iterable[int]]:
        """Runs one batch, and returns logits as [rows, classes] and the row of each window's first token."""

    def logits(self, documents: Tokens) -> list[Floats]:
        """Returns logits as [tokens, classes] for each document.

        If memory runs out, it halves the budget and tries again. The next call starts from the whole budget,
        as what ran earlier must not shape its batches.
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

    def _run(self, documents: Tokens, batches: list[list[TokenWindow]]) -> list[Floats]:
        """Runs the batches, and copies the kept part of each window into its document's logits."""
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


class PaddedNetwork(Network):
    """Runs any token classifier, with windows of like length side by side and padded."""

    def __init__(self, model: Any, tokenizer: Tokenizer, declared_length: int, budget: int | None) -> None:
        super().__init__(model, budget or (1024 if model.device.type == "cpu" else 16384))
        use_best_product(model)
        sample = tokenizer.encode("a")
        inner = [index for index, sequence in enumerate(sample.sequence_ids) if sequence is not None]
        self._prefix, self._suffix = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        self._special = len(self._prefix) + len(self._suffix)
        self._window = longest_input(model, declared_length) - self._special

    def batches(self, lengths: Sequence[int], budget: int) -> Iterator[list[TokenWindow]]:
        """Yields the windows in batches, the longest first, so that they need little padding."""
        windows = sorted(cut_windows(lengths, self._window, self._window // 8), key=lambda one: -one.size)
        first = 0
        while first < len(windows):
            count = max(1, budget // (windows[first].size + self._special))
            yield windows[first : first + count]
            first += count

    def forward(self, documents: Tokens, batch: list[TokenWindow]) -> tuple[torch.Tensor, Iterable[int]]:
        """Runs the windows as the rows of one input, each between the tokenizer's special tokens."""
        width = batch[0].size + self._special
        ids = np.full((len(batch), width), getattr(self.model.config, "pad_token_id", None) or 0, np.int64)
        mask = np.zeros_like(ids)
        for row, window in enumerate(batch):
            tokens = [*self._prefix, *documents[window.document][window.start : window.end], *self._suffix]
            ids[row, : len(tokens)] = tokens
            mask[row, : len(tokens)] = 1
        output = self.model(
            input_ids=torch.from_numpy(ids).to(self.device),
            attention_mask=torch.from_numpy(mask).to(self.device),
            return_dict=True,
        )
        return output.logits.flatten(0, 1), range(len(self._prefix), ids.size, width)


def longest_input(model: Any, declared_length: int) -> int:
    """Returns the most tokens that a model is given at once, counting its special tokens."""
    positions = getattr(model.config, "max_position_embeddings", None) or 0
    if positions <= 0:  # relative positions, and a tokenizer that declares no limit gives a huge one
        return declared_length if declared_length <= _LONGEST_WINDOW else _USUAL_WINDOW
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1  # RoBERTa counts positions from there
    return min(positions, declared_length, _LONGEST_WINDOW)


@contextmanager
def reproducible(device: torch.device) -> Iterator[None]:
    """Makes kernels deterministic, and keeps TF32 and bfloat16 out of float32 work. All is put back after."""
    with ExitStack() as undo:
        backends: Any = torch.backends
        operations = [backends.cuda.matmul]
        for backend in (backends.cudnn, backends.mkldnn):
            operations += [getattr(backend, name, None) for name in ("matmul", "conv", "rnn")]
        operations = [one for one in operations if hasattr(one, "fp32_precision")]  # from torch 2.9
        for operation in operations:
            undo.callback(setattr, operation, "fp32_precision", operation.fp32_precision)
        # The older switches cannot be read once fp32_precision has been set.
        with suppress(RuntimeError):
            undo.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
        with suppress(RuntimeError):
            undo.callback(setattr, backends.cudnn, "allow_tf32", backends.cudnn.allow_tf32)
        torch.set_float32_matmul_precision("highest")
        backends.cudnn.allow_tf32 = False  # it is on by default, and GLiNER's LSTM runs in cuDNN
        for operation in operations:
            operation.fp32_precision = "ieee"

        if device.type != "mps":  # it declares few of its kernels deterministic, and would refuse the rest
            undo.callback(torch.set_deterministic_debug_mode, torch.get_deterministic_debug_mode())
            torch.set_deterministic_debug_mode("error")
            # That mode also fills every new tensor with NaN, which only costs time here.
            settings: Any = torch.utils.deterministic
            undo.callback(setattr, settings, "fill_uninitialized_memory", settings.fill_uninitialized_memory)
            settings.fill_uninitialized_memory = False
        yield
