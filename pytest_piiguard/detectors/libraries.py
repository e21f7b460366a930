"""Finds out what a detector's results depend on, so that a red run can name what changed.

`installed_libraries` and `source_files` find the libraries and the files that the user's code stands on. They
read import statements, because what a process has imported so far differs from one worker to the next.

`digest_of` and `digest_of_files` make short stand-ins for what decides a result but is too long, or too
private, to record.
"""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

# Upgrades of these are the usual cause of a change, also where another library stands between.
_USUAL = (
    "presidio-analyzer", "presidio-anonymizer", "spacy", "transformers", "torch", "gliner", "scrubadub",
    "phonenumbers",
)  # fmt: skip
_OURS = {"pytest", "pytest_piiguard"}
_MOST_FILES = 200


def installed_libraries(module: str = "") -> dict[str, str]:
    """Returns the versions of the usual libraries, and of those that a module of the user's imports.

    The module must have been imported already.
    """
    versions = {}
    for name in (*_USUAL, *imported_libraries(module)):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def imported_libraries(module: str) -> list[str]:
    """Names the installed libraries that a module of the user's imports. It must have been imported."""
    packages = sorted(_packages_behind(module) - _OURS - sys.stdlib_module_names)
    return [name for package in packages for name in _distributions_of(package)]


def source_files(module: str, folder: Path) -> list[Path]:
    """Gives the file of a module of the user's, and those of the project that it imports. It imports none."""
    for root in (folder, *map(Path, sys.path)):
        if files := files_of_module(root, module):
            return [] if _holds_libraries(root) else _follow_imports(files[0], root)[0]
    return []


def _packages_behind(module: str) -> set[str]:
    """Returns the packages that a module stands on.

    That is its own package if it is a library, and else all that it and the project's files import.
    """
    file = getattr(sys.modules.get(module), "__file__", None)
    if not file:
        return set()
    path, package = Path(file), module.partition(".")[0]
    depth = module.count(".") + 1 if path.stem == "__init__" else module.count(".")
    root = path.parents[min(depth, len(path.parents) - 1)]
    return {package} if _holds_libraries(root) else _follow_imports(path, root)[1]


def _holds_libraries(folder: Path) -> bool:
    """Tells whether packages are installed in a folder, as in site-packages."""
    return any(folder.glob("*.dist-info"))


def files_of_module(folder: Path, module: str) -> list[Path]:
    """Returns the existing files under a folder that a dotted module name can mean."""
    inner = folder.joinpath(*module.split("."))
    return [one for one in (Path(f"{inner}.py"), inner / "__init__.py") if one.is_file()]


def _follow_imports(path: Path, root: Path) -> tuple[list[Path], set[str]]:
    """Gives a file, the project's files that it leads to, and the other packages that they import."""
    packages, files = set(), [path]
    for source in files:
        for folder, name in _imports(source, root):
            if len(files) < _MOST_FILES:
                files += [one for one in files_of_module(folder, name) if one not in files]
            top = name.partition(".")[0]
            if folder == root and not ((root / top).is_dir() or (root / f"{top}.py").is_file()):
                packages.add(top)
    return files, packages - {""}


def _imports(file: Path, root: Path) -> Iterator[tuple[Path, str]]:
    """Yields each dotted name that a file may import, with the folder that the name starts from."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):  # compiled code names no imports
        return
    for dots, name in imports_in(ast.walk(tree)):
        if dots <= len(file.parents):
            yield file.parents[dots - 1] if dots else root, name


def imports_in(nodes: Iterable[ast.AST]) -> Iterator[tuple[int, str]]:
    """Gives each dotted name that some code may import, with the number of dots before it."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.level, node.module or ""
            yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)


def _distributions_of(package: str) -> list[str]:
    """Returns the names of the installed distributions that provide an importable package."""
    with suppress(metadata.PackageNotFoundError):
        return [_normalised_name(metadata.distribution(package).name)]
    return sorted(set(map(_normalised_name, _providers().get(package, ()))))


@cache
def _providers() -> dict[str, list[str]]:
    """Maps each importable package to its distributions.

    This is slow, so it is asked only about a package that is installed under another name, as yaml is.
    """
    return dict(metadata.packages_distributions())


def _normalised_name(name: str) -> str:
    return name.lower().replace("_", "-")


def digest_of(value: object) -> str:
    """Returns a short digest of anything that JSON can hold: `digest_of([])` is `"sha256:4f53cda18c2b"`."""
    data = json.dumps(value, sort_keys=True, default=str).encode()
    return "sha256:" + hashlib.sha256(data).hexdigest()[:12]


def digest_of_files(paths: Iterable[Path]) -> str:
    """Returns one short digest of the contents of some files, taken in the order of their paths."""
    digests = []
    for path in sorted(paths):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest_of(digests)
