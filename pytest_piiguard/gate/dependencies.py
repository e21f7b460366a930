"""Finds the user's files that a detector depends on, so that the cache never outlives an edit of one."""

import os
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any
from weakref import WeakSet

from ..detectors.libraries import digest_of, digest_of_files
from ..probes.tracing import file_of, role_of, role_of_globals

_LARGEST_HASHED = 50_000_000
_NOT_THE_PROJECTS = ("site-packages", "dist-packages", "__pycache__")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")

_watching: WeakSet["Reads"] = WeakSet()


class Reads:
    """Notes the files and folders that the project's code reads from now on, by whichever library."""

    def __init__(self) -> None:
        self.paths: set[tuple[str, str]] = set()
        """Each comes with the module that asked for it."""
        _watching.add(self)
        _add_hook_once()

    def close(self) -> None:
        _watching.discard(self)


class Dependencies:
    """Lists the project's imported modules, apart from its tests, and what their code has read."""

    def __init__(self, folder: Path, reads: Reads) -> None:
        self._folder, self._reads = folder, reads
        self._digests: dict[str, str] = {}
        self._current: dict[str, str] = {}
        self._sizes = (0, 0)

    def current(self) -> Mapping[str, str]:
        """Gives a digest for each file by its path, which is relative if it lies in the project's folder."""
        if self._sizes != (len(sys.modules), len(self._reads.paths)):
            self._sizes = len(sys.modules), len(self._reads.paths)
            files = {path for path, module in list(self._reads.paths) if not _is_a_test(module)}
            for name in list(sys.modules):
                if (file := file_of(name)) and role_of(name, file) == "project" and not _is_a_test(name):
                    files.add(file)
            names = sorted(file.removeprefix(f"{self._folder}{os.sep}") for file in files)
            self._current = {name: self._digest(name) for name in names}
        return self._current

    def are_unchanged(self, files: Mapping[str, str]) -> bool:
        return all(self._digest(name) == digest for name, digest in files.items())

    def _digest(self, name: str) -> str:
        """Gives a file's digest.

        A model's weights would take seconds, so a large file goes by size and time.
        """
        if name not in self._digests:
            path = self._folder / name
            if os.path.isdir(path) and os.access(path, os.R_OK):
                self._digests[name] = digest_of(sorted(set(os.listdir(path)).difference(_NOT_THE_PROJECTS)))
            elif not os.path.isfile(path):
                self._digests[name] = "absent"
            elif (status := path.stat()).st_size > _LARGEST_HASHED or not os.access(path, os.R_OK):
                self._digests[name] = f"{status.st_size} {status.st_mtime_ns}"
            else:
                self._digests[name] = digest_of_files([path])
        return self._digests[name]


def _is_a_test(module: str) -> bool:
    """Tells a module with tests, or the program that runs them, from one that is only named like one."""
    name = module.rpartition(".")[2]
    if name.startswith("test_") or name.endswith("_test"):
        return any(one.startswith(("test", "Test")) for one in dir(sys.modules.get(module)))
    return name in ("__main__", "__mp_main__")


@cache
def _add_hook_once() -> None:
    """Adds the audit hook. Python cannot remove one, so all runs of a process share it."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.scandir", "os.listdir") or not _watching:
        return
    path = arguments[0] or "."
    if isinstance(path, int) or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        return
    path = os.path.abspath(os.fsdecode(path))
    is_foreign = path.startswith(_SYSTEM_FOLDERS) or any(part in path for part in _NOT_THE_PROJECTS)
    if not is_foreign and (module := _asking_module(sys._getframe(1))):
        for reads in list(_watching):
            reads.paths.add((path, module))


def _asking_module(frame: FrameType | None) -> str:
    """Gives the nearest caller that is the project's, unless pytest, an import or our code comes first."""
    while frame:
        module, role = str(frame.f_globals.get("__name__")), role_of_globals(frame.f_globals)
        if role == "project":
            return module
        if role == "adapter" or module.startswith(("_pytest", "importlib._bootstrap", "_frozen_importlib")):
            break
        frame = frame.f_back
    return ""
