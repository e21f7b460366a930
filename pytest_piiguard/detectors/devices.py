"""Turns the device that the user asked for into one that this machine has."""

import ctypes
import os
import re
import sys
from importlib import metadata

from ..errors import ConfigError
from .base import needs_extra


def check_device(requested: str) -> None:
    """Raises unless the string is a valid name of a device. It does not look whether the device exists."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]*))?", requested):
        raise ConfigError(f"--piiguard-device={requested}: must be auto, cpu, cuda, cuda:N or mps")


def resolve_device(requested: str) -> str:
    """Returns the device to run on: `resolve_device("cpu")` is `"cpu"`.

    `auto` means CUDA, then MPS, then the CPU. Any other device must exist.
    """
    check_device(requested)
    flag = f"--piiguard-device={requested}"
    if requested == "cpu" or (requested == "auto" and _surely_no_gpu()):
        return "cpu"
    with needs_extra("opf"):
        import torch

    cuda = torch.cuda.device_count() if torch.cuda.is_available() else 0
    kind, _, index = requested.partition(":")
    if kind == "auto":
        kind = "cuda" if cuda else "mps" if _mps_works() else "cpu"
    elif not (_mps_works() if kind == "mps" else cuda):
        raise ConfigError(f"{flag}: torch {torch.__version__} finds no {kind.upper()} device that it can use")
    if index and int(index) >= cuda:
        raise ConfigError(f"{flag}: the last CUDA device is cuda:{cuda - 1}")
    if kind == "cuda":
        # Deterministic products need this. torch 2.8 and 2.9 read it only once, at their first product.
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    return kind if requested == "auto" else requested


def _mps_works() -> bool:
    """Tells whether a tensor can really be made on Apple's GPU.

    A virtual Mac, such as GitHub's runner, reports the device and then cannot allocate on it.
    """
    import torch

    try:
        return torch.backends.mps.is_available() and bool(torch.ones(1, device="mps").item())
    except RuntimeError:
        return False


def _surely_no_gpu() -> bool:
    """Tells, without importing torch, whether this machine certainly has no GPU for it.

    That spares a run from the cache the seconds that the import takes. In any doubt it is false, and torch is
    asked.
    """
    if "torch" in sys.modules or sys.platform == "darwin":
        return False
    try:
        _, _, build = metadata.version("torch").partition("+")
    except metadata.PackageNotFoundError:
        return False
    if build == "cpu":
        return True
    if build.startswith("rocm") or os.path.exists("/dev/kfd"):  # AMD's cards pass for CUDA devices
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return True
    return False
