"""Which device each process uses, and how many copies of a model a run would load."""

from collections.abc import Iterator

import pytest

from ..detectors.base import Spec
from ..detectors.registry import ADAPTERS


def worker_device(device: str, worker: str) -> str:
    """Deals the visible GPUs out to xdist's workers, gw0 onward. A device chosen by number stays."""
    number = worker.removeprefix("gw")
    if device != "cuda" or not number.isdecimal():
        return device
    import torch

    return f"cuda:{int(number) % torch.cuda.device_count()}"


def warnings_for(config: pytest.Config, spec: Spec) -> Iterator[str]:
    # xdist has replaced "auto" by a number in config.option.
    asked = getattr(config.known_args_namespace, "numprocesses", None)
    workers = len(getattr(config.option, "tx", ()))
    is_large = spec.kind in ADAPTERS and (ADAPTERS[spec.kind].uses_device or "presidio" in spec.kind)
    if asked in ("auto", "logical") and workers > 1 and is_large:
        yield (
            f"piiguard: -n {asked} loads up to {workers} copies of the model, one in each worker; "
            "if memory is short, give a number, such as one for each GPU"
        )
