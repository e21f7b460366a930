"""Tells the words that a programmer wrote down from those that the detector loaded at run time."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from .tracing import is_compiled, role_of

_SETTINGS = (".yaml", ".yml", ".toml", ".json", ".ini", ".cfg", ".conf")
_LARGEST_FILE = 1_000_000
_MOST_FOLDERS = 2_000


class Written:
    """The detector's source files, and the project's modules and settings."""

    def __init__(self, files: Iterable[str], folder: Path | None) -> None:
        self._files = [Path(file) for file in files if file.endswith(".py")]
        self._folder = folder
        self._added = ""

    def add(self, source: str) -> None:
        self._added += "\n" + source.casefold()

    def has(self, text: str) -> bool:
        """A word counts only in code, since settings may list names. A whole pattern counts in either."""
        folded = text.casefold()
        if folded in self._code or folded in self._added:
            return True
        if not set(text) & set("\\[|"):
            return False
        spellings = [_joined(folded), _joined(json.dumps(folded, ensure_ascii=False))]
        return any(one in self._patterns for one in spellings)

    @cached_property
    def _code(self) -> str:
        files = list(self._files)
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            is_test = name.rpartition(".")[2].startswith("test_")
            if self._folder and isinstance(file, str) and role_of(name, file) == "project" and not is_test:
                files += [Path(file)] if Path(file).is_relative_to(self._folder) else []
        return _text_of(dict.fromkeys(files)).casefold()

    @cached_property
    def _patterns(self) -> str:
        settings = _text_of(_settings_in(self._folder)) if self._folder else ""
        return _joined(self._code + settings.casefold())


def homes_of(sources: set[str]) -> list[str]:
    """The files of the modules that have one of some compiled patterns as a global or as a class's attribute.

    After `from commonregex import link`, nothing else leads from the detector to where that was written.
    """
    files = []
    for name, module in list(sys.modules.items()):
        names = dict(getattr(module, "__dict__", {}))
        file = names.get("__file__")
        if not isinstance(file, str) or role_of(name, file) not in ("project", "library"):
            continue
        values = list(names.values())
        for value in names.values():
            values += vars(value).values() if issubclass(type(value), type) else []
        if any(is_compiled(value) and value.pattern in sources for value in values):
            files.append(file)
    return files


def _joined(text: str) -> str:
    """Without quotes and spaces, so that a pattern reads the same when it is written over several lines."""
    return re.sub(r"""\br?["']|["'\s]""", "", text)


def _settings_in(folder: Path) -> Iterator[Path]:
    for _, (parent, folders, names) in zip(range(_MOST_FOLDERS), os.walk(folder), strict=False):
        folders[:] = sorted(
            one for one in folders if one[0] != "." and one not in ("node_modules", "site-packages")
        )
        yield from (Path(parent, name) for name in names if name.endswith(_SETTINGS))


def _text_of(files: Iterable[Path]) -> str:
    texts = []
    for file in files:
        if file.is_file() and file.stat().st_size <= _LARGEST_FILE:
            texts.append(file.read_text(encoding="utf-8", errors="replace"))
    return "\n".join(texts)
