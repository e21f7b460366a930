from types import SimpleNamespace

import pytest
import torch

from pytest_piiguard.detectors import devices
from pytest_piiguard.detectors.devices import resolve_device
from pytest_piiguard.errors import ConfigError


@pytest.fixture
def machine(monkeypatch):
    def fit(cuda, mps):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)

    return fit


@pytest.mark.parametrize(
    ("cuda", "mps", "requested", "device"),
    [
        (1, True, "auto", "cuda"),
        (0, True, "auto", "mps"),
        (0, False, "auto", "cpu"),
        (2, True, "cpu", "cpu"),
        (2, True, "mps", "mps"),
        (2, False, "cuda:1", "cuda:1"),
    ],
)
def test_choice(machine, cuda, mps, requested, device):
    machine(cuda, mps)
    assert resolve_device(requested) == device


@pytest.mark.parametrize(
    ("cuda", "requested", "message"),
    [
        (0, "cuda", "finds no CUDA device"),
        (1, "mps", "finds no MPS device"),
        (2, "cuda:2", "the last CUDA device is cuda:1"),
        (1, "gpu", "must be auto, cpu, cuda, cuda:N or mps"),
        (1, "cuda:-1", "must be auto"),
    ],
)
def test_an_absent_device_is_an_error(machine, cuda, requested, message):
    machine(cuda, False)
    with pytest.raises(ConfigError, match=message):
        resolve_device(requested)


@pytest.mark.parametrize(
    ("version", "driver", "device"),
    [
        ("2.9.0+cpu", True, "cpu"),
        ("2.9.0", False, "cpu"),
        ("2.9.0", True, None),
        ("2.9.0+rocm6.4", False, None),
    ],
)
def test_torch_is_asked_only_where_there_may_be_a_gpu(monkeypatch, version, driver, device):
    def open_library(name):
        if not driver:
            raise OSError(name)

    monkeypatch.setattr(devices, "sys", SimpleNamespace(modules={}, platform="linux"))
    monkeypatch.setattr(devices.metadata, "version", lambda name: version)
    monkeypatch.setattr(devices.ctypes, "CDLL", open_library)
    monkeypatch.setattr(devices.os.path, "exists", lambda path: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert resolve_device("auto") == (device or "cuda")
