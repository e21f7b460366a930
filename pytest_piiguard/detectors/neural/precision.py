"""Keeps the results of a model apart from whatever the user's own tests have set in torch."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import torch
import torch.utils.deterministic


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
