"""Defines the gate's pytest nodes, and the result that an item sends to the process that controls the run.

The nodes are no files or functions, so the user's autouse fixtures do not apply to them.
"""

import json
import sys
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pytest
from _pytest.nodes import Node

from ..diagnosis.scope import Attempt
from ..gate.evidence import Evidence
from ..gate.items import Item, RunEntry
from ..model import ItemKey
from ..report.files import SECTIONS, decoded, section_of


class ItemResult(NamedTuple):
    """Is what an item sends to the controlling process, which alone explains failures and writes files."""

    item: Item
    run: RunEntry | None = None
    """This describes the item's corpus and language, and comes with the first item of those."""
    evidence: Evidence | None = None
    """This has their documents, if a report or a red item needs them and no earlier item has brought them."""
    update: list[tuple[str, ...]] | None = None
    """These paragraphs are to replace the item's record. If there are none, the record is to be deleted."""
    remark: str = ""
    """This follows the explanation of a red item."""
    protects: bool | None = None
    """The detector masks some of the item's values. This is None if it has no values."""
    attempts: Sequence[Attempt] = ()
    """In a first recording, these say what the detector made of the values of its corpus and language."""
    is_left_out: bool = False
    """--piiguard-cause names none of its losses, so it stays as it is and this run has no verdict on it."""

    def packed(self) -> str:
        """Gives it as one string, which xdist carries far faster than nested lists."""
        return json.dumps(msgspec.to_builtins([section_of(self.item), *self]))

    @classmethod
    def unpacked(cls, text: str) -> "ItemResult":
        section, item, *rest = json.loads(text)
        return cls(
            decoded(item, SECTIONS[section]),
            *decoded(
                rest,
                tuple[
                    RunEntry | None,
                    Evidence | None,
                    list[tuple[str, ...]] | None,
                    str,
                    bool | None,
                    list[Attempt],
                    bool,
                ],
            ),
        )


class GateFailure(Exception):
    """Fails an item. Its message is all that pytest shows."""


def path_for_nodes(config: pytest.Config) -> Path:
    """Picks a path for the items. `--nf` and many plugins expect one that exists and lies in the rootdir."""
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
        """Leaves out the hooks that a conftest.py has for its folder, since the gate lies in no folder."""
        return self.session.gethookproxy(self.config.rootpath / "piiguard")


class GateItem(_Node, pytest.Item):
    """Is one item of the gate, as pytest sees it."""

    def __init__(self, *, key: ItemKey, run: Callable[["GateItem"], None], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.originalname = self.name
        self.fixturenames: list[str] = []
        self.funcargs: dict[str, object] = {}
        self.key, self._run = key, run
        self.result: ItemResult | None = None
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
    """Collects the whole gate, one corpus, or one language of that."""

    def __init__(
        self,
        *,
        keys: Sequence[ItemKey],
        run_for: Callable[[ItemKey], Callable[[GateItem], None]],
        level: int = 0,
        **arguments: Any,
    ) -> None:
        super().__init__(**arguments)
        self._keys, self._run_for, self._level = keys, run_for, level

    def collect(self) -> list[pytest.Item | pytest.Collector]:
        if ItemKey._fields[self._level] == "entity":
            return [
                GateItem.from_parent(self, name=key.entity, key=key, run=self._run_for(key))
                for key in self._keys
            ]
        return [
            GateCollector.from_parent(
                self, name=name, keys=list(keys), run_for=self._run_for, level=self._level + 1
            )
            for name, keys in groupby(self._keys, lambda key: key[self._level])
        ]
