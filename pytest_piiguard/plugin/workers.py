"""Deals the gate's items out to the workers of pytest-xdist."""

from typing import Any

import pytest
from xdist.scheduler import LoadScopeScheduling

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
