"""Finds the user's files that a detector depends on, so that the cache never outlives an edit of one."""

import os
import sys
from collections.abc import Mapping
from hashlib import file_digest
from pathlib import Path
from types import FrameType
from typing import Any
from weakref import WeakSet

from ..probes.tracing import role_of, role_of_globals

_LARGEST_HASHED = 50_000_000
_NOT_THE_PROJECTS = ("site-packages", "dist-packages", "__pycache__")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")

_watching: WeakSet["Dependencies"] = WeakSet()
_has_hook = False


class Dependencies:
    """The project's imported modules but its tests, and the files that their code has read since this began.

    `module` is the detector's own, which counts even if it is named like a test.
    """

    def __init__(self, folder: Path, module: str) -> None:
        global _has_hook
        self._folder, self._module = folder, module
        self._read: set[str] = set()
        self._digests: dict[str, str] = {}
        self._current: dict[str, str] = {}
        self._sizes = (0, 0)
        _watching.add(self)
        if not _has_hook:  # Python cannot remove one, so all runs of a process share it
            _has_hook = True
            sys.addaudithook(_on_event)

    def close(self) -> None:
        _watching.discard(self)

    def current(self) -> Mapping[str, str]:
        """Gives a digest for each file by its path, which is relative if it lies in the project's folder."""
        if self._sizes != (len(sys.modules), len(self._read)):
            self._sizes = len(sys.modules), len(self._read)
            files = set(self._read)
            for name, module in list(sys.modules.items()):
                file = getattr(module, "__dict__", {}).get("__file__")
                if isinstance(file, str) and role_of(name, file) == "project" and not self._is_a_test(name):
                    files.add(file)
            names = sorted(file.removeprefix(f"{self._folder}{os.sep}") for file in files)
            self._current = {name: self._digest(name) for name in names}
        return self._current

    def are_unchanged(self, files: Mapping[str, str]) -> bool:
        return all(self._digest(name) == digest for name, digest in files.items())

    def note(self, path: str, frame: FrameType | None) -> None:
        """Keeps a file that is being opened, if the project's code asked for it, by whichever library."""
        while frame and not str(frame.f_globals.get("__name__")).startswith(("_pytest", "importlib")):
            role = role_of_globals(frame.f_globals)
            if role == "project" and not self._is_a_test(str(frame.f_globals.get("__name__"))):
                self._read.add(os.path.abspath(path))
            if role in ("project", "adapter"):
                return
            frame = frame.f_back

    def _is_a_test(self, module: str) -> bool:
        name = module.rpartition(".")[2]
        is_named_so = (
            name.startswith("test_") or name.endswith("_test") or name in ("__main__", "__mp_main__")
        )
        return is_named_so and module != self._module

    def _digest(self, name: str) -> str:
        """A model's weights would take seconds to hash, so a large file goes by its size and time."""
        if name not in self._digests:
            path = self._folder / name
            if not os.path.isfile(path):
                self._digests[name] = "absent"
            elif (status := path.stat()).st_size > _LARGEST_HASHED or not os.access(path, os.R_OK):
                self._digests[name] = f"{status.st_size} {status.st_mtime_ns}"
            else:
                with path.open("rb") as file:
                    self._digests[name] = file_digest(file, "sha256").hexdigest()
        return self._digests[name]


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _watching:
        return
    path, _, flags = arguments
    if isinstance(path, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    path = os.fsdecode(path)
    if not path.startswith(_SYSTEM_FOLDERS) and not any(part in path for part in _NOT_THE_PROJECTS):
        for dependencies in list(_watching):
            dependencies.note(path, sys._getframe(1))
