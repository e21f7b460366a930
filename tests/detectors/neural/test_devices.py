import os
from types import SimpleNamespace

import pytest
import torch

from pytest_piiguard.detectors import devices
from pytest_piiguard.detectors.devices import resolve_device
from pytest_piiguard.detectors.neural.network import reproducible
from pytest_piiguard.errors import ConfigError


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.setattr(os, "environ", {})

    def fit(cuda, mps, has_memory=True):
        def allocate(size, device):
            if not has_memory:
                raise RuntimeError("MPS backend out of memory")
            return torch.tensor([1.0])

        monkeypatch.setattr(torch, "ones", allocate)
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


def test_an_mps_device_that_cannot_allocate_is_passed_over(machine):
    machine(0, True, has_memory=False)
    assert resolve_device("auto") == "cpu"
    with pytest.raises(ConfigError, match="no MPS device that it can use"):
        resolve_device("mps")


@pytest.mark.parametrize("requested", ["auto", "cuda:0"])
def test_cublas_is_set_up_as_soon_as_cuda_is_chosen_and_so_before_any_training(machine, requested):
    machine(1, False)
    resolve_device(requested)
    assert os.environ["CUBLAS_WORKSPACE_CONFIG"] == ":4096:8"


def test_tf32_is_off_in_cudnn_while_a_model_runs():
    cudnn = torch.backends.cudnn

    def settings():
        return cudnn.allow_tf32, cudnn.rnn.fp32_precision, cudnn.conv.fp32_precision

    before = settings()
    with reproducible(torch.device("cpu")):
        assert settings() == (False, "ieee", "ieee")
    assert settings() == before == (True, "tf32", "tf32")
