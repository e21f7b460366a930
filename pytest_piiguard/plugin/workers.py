"""Deals the gate's items out to the workers of pytest-xdist, and each machine's devices to its workers."""

import os
import sys
from typing import Any

import pytest
from xdist.scheduler import LoadScopeScheduling

from ..detectors.base import Spec
from ..detectors.registry import GATEWAY

_OURS = "piiguard::"


class _ByLanguage(LoadScopeScheduling):  # type: ignore[misc]
    """Keeps the items of one corpus and language on one worker, so the detector sees each document once."""

    def _split_scope(self, nodeid: str) -> str:
        return "::".join(nodeid.split("::")[:3]) if nodeid.startswith(_OURS) else nodeid

    def remove_node(self, node: Any) -> str | None:
        """Gives up the gate's other items when one has killed its worker.

        The cause, such as a model too large for memory, would kill each replacement too.
        """
        workload = self.assigned_work[node]
        pending = (nodeid for unit in workload.values() for nodeid, done in unit.items() if not done)
        crashed: str = next(pending, "")
        if not crashed.startswith(_OURS):
            return super().remove_node(node)  # type: ignore[no-any-return]
        for units in (workload, self.workqueue):
            for scope in [scope for scope in units if scope.startswith(_OURS)]:
                del units[scope]
        super().remove_node(node)
        return crashed


class _AllTogether(_ByLanguage):
    """Keeps all items on one worker, which must see every loss to know those that --piiguard-cause names."""

    def _split_scope(self, nodeid: str) -> str:
        return _OURS if nodeid.startswith(_OURS) else nodeid


def scheduler_for(config: pytest.Config, log: Any) -> Any:
    """Gives our scheduler in place of xdist's default. A mode that the user chose for their own tests
    stays.
    """
    scheduler = _AllTogether if config.getvalue("piiguard_cause") else _ByLanguage
    return scheduler(config, log) if config.getvalue("dist") == "load" else None


def can_share(node: Any, spec: Spec) -> bool:
    """Tells whether workers can take parts of one another's corpora.

    A gateway has one upstream, which serves one worker at a time, and `replay:` has no work to share. `llm`
    sends requests side by side already, and its notes count over a whole corpus.
    """
    has_others = len(node.nodemanager.specs) > 1 and node.config.getvalue("dist") == "load"
    return has_others and spec.kind not in (GATEWAY, "replay", "llm")


def place_on_its_machine(node: Any) -> tuple[int, int]:
    """Gives a worker's number among those that --tx or -n starts on its machine, and how many those are."""

    def machine(spec: Any) -> object:
        return spec.ssh or spec.vagrant_ssh or (spec.socket or "").partition(":")[0] or spec.via or ""

    own = node.gateway.spec
    together = [spec for spec in node.nodemanager.specs if machine(spec) == machine(own)]
    # A worker that replaces a dead one is started from the same object.
    return next((number for number, spec in enumerate(together) if spec is own), 0), max(len(together), 1)


def take_share_of_machine(device: str, number: int, workers: int) -> str:
    """Gives a worker its device. The visible GPUs are dealt in turn, and one that is chosen by number stays.

    On a CPU the cores are divided, since torch's threads slow to a crawl when they outnumber those.
    """
    if device == "cpu" and workers > 1 and "OMP_NUM_THREADS" not in os.environ:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        threads = max(cores // workers, 1)
        os.environ["OMP_NUM_THREADS"] = str(threads)
        if "torch" in sys.modules:  # a conftest.py has imported it, so it has read the variable already
            sys.modules["torch"].set_num_threads(threads)
    if device != "cuda":
        return device
    import torch

    return f"cuda:{number % torch.cuda.device_count()}"
