"""Notices that a detector has been renamed.

A baseline's folder is named after its detector. So after a rename the detector looks new, and a first
recording would excuse whatever it leaks by then. The sign of that is a folder whose own detector no longer
exists.
"""

import re
import sys
from collections.abc import Container, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from symtable import symtable
from urllib.parse import unquote

from ..config.settings import Config
from ..detectors.libraries import files_of_module, source_files
from .folder import Baseline, baselines_in

_ANY_NAME = ("*", "__getattr__")
"""A module with one of these may have any attribute."""


def orphaned_folders(
    config: Config, folder: Path, known: Container[str], new_name: str
) -> list[tuple[Path, Baseline]]:
    """Finds the folders whose detector or pseudonymiser is gone, without importing any code.

    `folder` is where the user's modules lie, `known` has the names that need neither code nor a table, and
    `new_name` is that of the detector which has no baseline.
    """
    orphans = []
    for path, baseline in baselines_in(config.baseline_folder).items():
        name, record = unquote(path.name), next(filter(None, map(baseline.record, baseline.keys)), None)
        if not record or name in known or name in config.settings.detectors or "url" in record.versions:
            continue
        if "." in name:
            is_gone = not _is_defined(name, new_name, [folder, config.folder])
        else:  # it was the name of a table, which only the same config can have dropped
            is_gone = baseline.manifest is not None and baseline.manifest.config == config.file_name
        if is_gone:
            orphans.append((path, baseline))
    return orphans


def _is_defined(name: str, new_name: str, folders: Sequence[Path]) -> bool:
    """Tells whether a dotted name may be a module with an attribute. The module may end at any dot."""
    parts = name.split(".")
    roots = [*folders, *map(Path, sys.path)]
    with suppress(ImportError, ValueError):  # an editable install need not be on sys.path
        if (spec := find_spec(parts[0])) and spec.origin:
            roots.append(Path(spec.origin).parents[1 if spec.submodule_search_locations else 0])
    for size in range(1, len(parts)):
        module = ".".join(parts[:size])
        files = [file for root in roots for file in files_of_module(root, module)]
        if files and not _names_in(files[0]).isdisjoint([parts[size], *_ANY_NAME]):
            is_a_method = size + 1 < len(parts)
            return not (
                is_a_method and _is_a_renamed_method(name, new_name, source_files(module, folders[0]))
            )
    return False


def _is_a_renamed_method(name: str, new_name: str, files: Sequence[Path]) -> bool:
    """Tells whether the project's classes have the new name's last part, and no longer the old one's.

    A method that they lack proves nothing by itself, since the object may come from a library.
    """
    (owner, _, old), (new_owner, _, new) = name.rpartition("."), new_name.rpartition(".")
    defined = {one for file in files for one in _names_in(file, with_classes=True)}
    return owner == new_owner and new in defined and old not in defined


def _names_in(file: Path, with_classes: bool = False) -> set[str]:
    """Gives the names that a module binds at its top level, and if asked those in its classes."""
    try:
        scope = symtable(file.read_text("utf-8-sig"), str(file), "exec")
    except (OSError, SyntaxError, ValueError):
        return set(_ANY_NAME)
    names = {one.get_name() for one in scope.get_symbols() if one.is_local() or one.is_declared_global()}
    classes = [one for one in scope.get_children() if with_classes and one.get_type() == "class"]
    names.update(name for one in classes for name in one.get_identifiers())
    return names | {"*"} if re.search(rb"import\s+\*", file.read_bytes()) else names
