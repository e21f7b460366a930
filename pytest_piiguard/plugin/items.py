"""The gate's nodes. They are no files or functions, so the user's autouse fixtures do not apply to them."""

import sys
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest
from _pytest.nodes import Node

from ..model import ItemKey
from .parcels import Parcel


class GateFailure(Exception):
    """Its message is the whole report."""


def path_for_nodes(config: pytest.Config) -> Path:
    """`--nf` and many plugins expect an item's path to exist, and to lie in the rootdir."""
    for path in (config.inipath, config.rootpath / "conftest.py"):
        if path and path.parent == config.rootpath and path.is_file():
            return path
    return config.rootpath


def piiguard() -> None:
    """An item of the PII detector gate."""


class _Node(Node):
    """Has what conftests and plugins read from any test, as a plain function without parameters has it."""

    module = sys.modules[__name__]
    cls = instance = None
    function = obj = staticmethod(piiguard)

    @property
    def ihook(self) -> Any:
        """The gate lies in no folder, so it gets no conftest's hooks for the tests of a folder."""
        return self.session.gethookproxy(self.config.rootpath / "piiguard")


class GateItem(_Node, pytest.Item):
    def __init__(self, *, key: ItemKey, run: Callable[["GateItem"], None], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.originalname = self.name
        self.fixturenames: list[str] = []
        self.funcargs: dict[str, object] = {}
        self.key, self._run = key, run
        self.parcel: Parcel | None = None
        self.add_marker("piiguard")

    def runtest(self) -> None:
        self._run(self)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, GateFailure):
            return str(excinfo.value)
        # Never pytest's own traceback: with --showlocals it would print the documents.
        return excinfo.getrepr(style="native")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / "piiguard", 0, str(self.key)


class GateCollector(_Node, pytest.Collector):
    """The gate, one corpus, or one language of it."""

    def __init__(
        self, *, keys: Sequence[ItemKey], run: Callable[[GateItem], None], level: int = 0, **arguments: Any
    ) -> None:
        super().__init__(**arguments)
        self._keys, self._run, self._level = keys, run, level

    def collect(self) -> list[pytest.Item | pytest.Collector]:
        if ItemKey._fields[self._level] == "entity":
            return [GateItem.from_parent(self, name=key.entity, key=key, run=self._run) for key in self._keys]
        return [
            GateCollector.from_parent(self, name=name, keys=list(keys), run=self._run, level=self._level + 1)
            for name, keys in groupby(self._keys, lambda key: key[self._level])
        ]
