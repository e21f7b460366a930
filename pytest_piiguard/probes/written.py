"""Tells what a programmer wrote into the detector's source code from what the detector loaded at run time.

A pattern is written if it can be put together from the strings in that code. Comments, docstrings and files
of settings do not count, and how a word looks plays no part. In any doubt a pattern counts as loaded, which
costs only some detail in a failure.
"""

import ast
import re
import string
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..detectors.libraries import imports_in
from .holes import needs_hole
from .tracing import file_of, role_of

_MOST_FILES = 200
_OF_THE_STANDARD_LIBRARY = (string.ascii_letters, string.digits, string.punctuation, string.hexdigits)
_FORMAT_FIELD = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}|\$\{?\w+\}?")
_BETWEEN_ITEMS = re.compile(r"[\s,|]+")
_OPERATOR = r"\\[bBdDsSwWAZ]|\(\?[a-zA-Z]*[:=!)]|\(\?<[=!]|\{[\d,]+\}|[|?*+^$()\[\]]"
_TOKEN = re.compile(rf"({_OPERATOR})|\\?(.)", re.DOTALL)
"""This takes a pattern apart into operators, in the first group, and characters, in the second."""
_SYNTAX = re.compile(r"\\[a-zA-Z]|(?<!\\)[|()\[\]]|\{[\d,]+\}|^(?:\w-\w)+$")
"""A string that matches this is a part of a pattern, and no word or phrase."""

Uncommitted = Callable[[Sequence[Path]], Collection[Path]]
"""Such a function picks out those of the project's files that are kept out of its repository."""


class _Code(NamedTuple):
    """Holds what is written in one source file, or in several together."""

    strings: frozenset[str]
    """These are its strings, and the parts that formatting or splitting makes of them."""
    names: frozenset[str]
    """These are its identifiers and whole numbers."""
    imports: tuple[tuple[int, str], ...]
    """These are the modules that it may import, each with the number of dots before it."""


class Written:
    """Tells whether something stands in the detector's source code.

    `files` are those that the detector reaches, each with its module's name. The files that they import count
    too, and are read only when they are needed.
    """

    def __init__(self, files: Mapping[str, str], uncommitted: Uncommitted = lambda files: ()) -> None:
        self._files, self._uncommitted = files, uncommitted

    def has(self, text: str) -> bool:
        """Tells whether a text is one of the code's strings, or an item of one that it splits."""
        return text in self._reached.strings or text in self._imported.strings

    def has_pattern(self, source: str) -> bool:
        """Tells whether a pattern is one of the code's strings, or is made of nothing else."""
        if source in self._reached.strings:
            return True
        covered = bytearray(len(source))
        for piece in self._parts_of_patterns:
            start = source.find(piece)
            while start >= 0:
                covered[start : start + len(piece)] = b"\1" * len(piece)
                start = source.find(piece, start + 1)
        # What lies between those parts must be whole strings: "admin" and "2024" make no "admin@2024".
        return all(
            not any(map(needs_hole, one)) or self._has_phrase(one) for one in _phrases(source, covered)
        )

    def has_number(self, number: int) -> bool:
        """Tells whether a whole number stands in the code."""
        return str(number) in self._imported.names

    def has_name(self, name: str) -> bool:
        """Tells whether the code uses a name, for a module, a variable or a class, or as a string."""
        return name in self._reached.names or name in self._reached.strings or name in self._imported.names

    @cached_property
    def _reached(self) -> _Code:
        """Returns what the files that the detector reaches hold."""
        return self._together(self._files)

    @cached_property
    def _imported(self) -> _Code:
        """Returns what those files and their imports hold, since a pattern may come from an import."""
        return self._together(_with_imports(self._files))

    @cached_property
    def _parts_of_patterns(self) -> list[str]:
        return [one for one in self._imported.strings if len(one) > 1 and _SYNTAX.search(one)]

    def _has_phrase(self, phrase: str) -> bool:
        """Tells whether a run of plain characters is a whole string of the code, or a standard alphabet.

        A single letter or digit does not count, or any word could be put together from such.
        """
        is_single = len(phrase) == 1 and phrase.isalnum()
        return not is_single and (phrase in self._imported.strings or phrase in _OF_THE_STANDARD_LIBRARY)

    def _together(self, files: Mapping[str, str]) -> _Code:
        """Merges what some files hold. A file that is not committed gives its names but not its strings."""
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


def _phrases(source: str, covered: bytes | bytearray) -> Iterator[str]:
    """Yields the runs of plain characters in a pattern, unescaped, apart from those that are `covered`."""
    phrase = ""
    for token in _TOKEN.finditer(source):
        if token[1] or covered[token.start()]:
            yield phrase
            phrase = ""
        else:
            phrase += token[2]
    yield phrase


def _with_imports(files: Mapping[str, str]) -> dict[str, str]:
    """Returns the files with those that they import. From a library, only that same library is followed."""
    found = dict(files)
    waiting = list(files.items())
    for file, module in waiting:
        package = module.split(".") if Path(file).stem == "__init__" else module.split(".")[:-1]
        for dots, name in _code_in(file).imports:
            if dots:
                name = ".".join([*package[: len(package) - dots + 1], name]).replace("..", ".").strip(".")
            other = file_of(name)
            if not other or other in found or len(found) >= len(files) + _MOST_FILES:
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
    """Returns what a Python source holds, without its docstrings. Each string counts in lower case too."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # the file was edited after it had been imported
        nodes = []
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    lists = _split_strings(nodes)
    strings: set[str] = set()
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            text = node.value
            strings.update([text], _FORMAT_FIELD.split(text))
            if node in lists:
                strings.update(_BETWEEN_ITEMS.split(text), map(str.strip, re.split("[\n,;|]", text)))
            elif "|" in text:
                strings.update(_phrases(text, bytes(len(text))))
        elif isinstance(node, ast.Constant) and type(node.value) is int and node.value < 10**30:
            names.add(str(node.value))
        else:
            names.update(getattr(node, field, None) or "" for field in ("id", "attr", "name", "arg"))
    strings.update([one.lower() for one in strings])
    return _Code(frozenset(strings), frozenset(names), tuple(imports_in(nodes)))


def _split_strings(nodes: Sequence[ast.AST]) -> set[ast.AST]:
    """Returns the strings that the code splits into items, at once or by way of a variable."""
    split: set[ast.AST] = set()
    for node in nodes:
        if isinstance(node, ast.Attribute) and node.attr in ("split", "splitlines"):
            split.update(ast.walk(node.value))
    variables = {node.id for node in split if isinstance(node, ast.Name)}
    for node in nodes:
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", None) in variables:
            split.add(node.value)
    return split
