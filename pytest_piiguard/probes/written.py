"""Tells what a programmer wrote into the detector's source code from what the detector loaded at run time.

A pattern is written if it can be put together from the strings in that code. Comments, docstrings and files
of settings do not count, and how a word looks plays no part. In any doubt a pattern counts as loaded, which
costs only some detail in a failure.
"""

import ast
import re
import string
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from .holes import SEPARATORS
from .tracing import role_of

_MOST_FILES = 200
_SHORTEST_TELLING_WORD = 4
_OF_THE_STANDARD_LIBRARY = (string.ascii_letters, string.digits, string.punctuation, string.hexdigits)
_FORMAT_FIELD = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}|\$\{?\w+\}?")
_BETWEEN_ITEMS = re.compile(r"[\s,|]+")
_WORD = re.compile(r"\\[a-zA-Z]|\{[\d,]+\}|([^\W_]+)")
_SAYS_SOMETHING = re.compile(
    rf"\{{[\d,]+\}}|[|?*^$\[\]{{}}]|\\?[\s{re.escape(SEPARATORS)}]|(\\?.)", re.DOTALL
)
"""Its group takes every part of a pattern but counts, operators and separators, which give nothing away."""

Uncommitted = Callable[[Sequence[Path]], Collection[Path]]
"""Picks out those of the project's files that are kept out of its repository."""


class _Code(NamedTuple):
    """What one source file holds."""

    strings: frozenset[str]
    """Its strings and whole numbers, and the parts that formatting or splitting makes of a string."""
    names: frozenset[str]
    imports: tuple[tuple[int, str], ...]
    """The modules that it may import, each with the number of dots before it."""


class Written:
    """The detector's source code. `files` are those that it reaches, each with its module's name."""

    def __init__(self, files: Mapping[str, str], uncommitted: Uncommitted = lambda files: ()) -> None:
        self._files, self._uncommitted = files, uncommitted

    def has(self, text: str) -> bool:
        """Tells whether a text is one of the code's strings, or an item or a word in one."""
        return text in self._reached.strings or text in self._imported.strings

    def has_pattern(self, source: str) -> bool:
        """Tells whether a pattern is one of the code's strings, or is made of nothing else."""
        if source in self._reached.strings:
            return True
        strings = self._imported.strings
        words = [word for word in _words_in(source) if len(word) >= _SHORTEST_TELLING_WORD]
        if not strings.issuperset(words):  # which spares a long list the search below
            return False
        covered = bytearray(len(source))
        for piece in self._pieces:
            if piece in source:
                for start in _places_of(piece, source):
                    covered[start : start + len(piece)] = b"\1" * len(piece)
        return all(covered[part.end() - 1] for part in _SAYS_SOMETHING.finditer(source) if part[1])

    def has_name(self, name: str) -> bool:
        """Tells whether the code uses a name, for a module, a variable or a class, or as a string."""
        return name in self._reached.names or name in self._reached.strings or name in self._imported.names

    @cached_property
    def _reached(self) -> _Code:
        return self._together(self._files)

    @cached_property
    def _imported(self) -> _Code:
        """With the modules that those files import, from which a pattern or a part of one may come."""
        return self._together(_with_imports(self._files))

    @cached_property
    def _pieces(self) -> set[str]:
        """A single letter or digit is no piece, or any word could be put together."""
        pieces = {*self._imported.strings, *_OF_THE_STANDARD_LIBRARY}
        pieces.update([re.escape(one) for one in pieces])
        return {one for one in pieces if len(one) > 1 or (one and not one.isalnum())}

    def _together(self, files: Mapping[str, str]) -> _Code:
        own = [Path(file) for file, module in files.items() if role_of(module, file) == "project"]
        left_out = self._uncommitted(own)
        strings: set[str] = set()
        names: set[str] = set()
        for file, module in files.items():
            code = _code_in(file)
            names.update(code.names, module.split("."))
            if Path(file) not in left_out:
                strings.update(code.strings)
        return _Code(frozenset(strings), frozenset(names), ())


def _words_in(text: str) -> list[str]:
    r"""Gives the runs of letters and digits, where the `b` of `\b` and the `3` of `{3}` are none."""
    return [word for word in _WORD.findall(text) if word]


def _places_of(piece: str, source: str) -> Iterator[int]:
    """Gives the offsets of a piece in a pattern. A word counts only whole: "an" and "na" make no "anna"."""

    def splits_a_word(at: int) -> bool:
        return 0 < at < len(source) and source[at - 1 : at + 1].isalnum() and source[at - 2 : at - 1] != "\\"

    start = source.find(piece)
    while start >= 0:
        if not (piece.isalnum() and (splits_a_word(start) or splits_a_word(start + len(piece)))):
            yield start
        start = source.find(piece, start + 1)


def _with_imports(files: Mapping[str, str]) -> dict[str, str]:
    """Adds what the project's files import, and what a library's files import of that same library."""
    found = dict(files)
    waiting = list(files.items())
    for file, module in waiting:
        package = module.split(".") if Path(file).stem == "__init__" else module.split(".")[:-1]
        for dots, name in _code_in(file).imports:
            if dots:
                name = ".".join([*package[: len(package) - dots + 1], name]).replace("..", ".").strip(".")
            other = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if not isinstance(other, str) or other in found or len(found) >= len(files) + _MOST_FILES:
                continue
            is_related = role_of(module, file) == "project" or name.split(".")[0] == module.split(".")[0]
            if is_related and role_of(name, other) in ("project", "library"):
                found[other] = name
                waiting.append((other, name))
    return found


def _code_in(file: str) -> _Code:
    path = Path(file)
    return _parsed(path.read_bytes() if path.suffix == ".py" and path.is_file() else b"")


@lru_cache(maxsize=1024)
def _parsed(source: bytes) -> _Code:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # the file was edited after it had been imported
        nodes = []
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings: set[str] = set()
    names: set[str] = set()
    imports = []
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            text = node.value
            strings.update([text], _FORMAT_FIELD.split(text), _BETWEEN_ITEMS.split(text), _words_in(text))
        elif isinstance(node, ast.Constant) and type(node.value) is int and node.value < 10**30:
            strings.add(str(node.value))
        elif isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports.append((node.level, node.module or ""))
            imports += [(node.level, f"{node.module or ''}.{alias.name}") for alias in node.names]
        else:
            names.update(getattr(node, field, None) or "" for field in ("id", "attr", "name", "arg"))
    strings.update([one.lower() for one in strings])
    return _Code(frozenset(strings), frozenset(names), tuple(imports))
