"""Keeps pytest from compiling the gate's own modules again.

pytest rewrites the asserts of every module of an installed plugin, so it cannot use the bytecode that pip
made. In a fresh environment, which each CI job has, that costs about a quarter of a second. No assert of
ours is meant for the user, so nothing is lost.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import pytest

_OURS = "pytest_piiguard."


class _PlainFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path, target) if name.startswith(_OURS) else None


def import_without_rewriting(config: pytest.Config) -> None:
    """Until this run ends, Python's own finder comes before pytest's for this package, and for no other."""
    finder = _PlainFinder()
    sys.meta_path.insert(0, finder)

    def remove() -> None:
        sys.meta_path[:] = [other for other in sys.meta_path if other is not finder]

    config.add_cleanup(remove)
