"""Gets the text out of objects and files, so that it can be searched.

- `texts_in` walks everything that an object holds, and `texts_logged` only what a log handler could write.
- `texts_in_bytes` and `texts_in_path` read compressed bytes, files and folders.
- `names_a_path` and `refuse_mistyped_paths` tell a path that was given as a string from text.
"""

import bz2
import gc
import gzip
import inspect
import io
import logging
import lzma
import os
import re
import zipfile
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import NonCallableMock

from ..visibility.decoding import as_text
from .canary import CanaryError

_Part = tuple[str, object]
_EXPORTS = ("tolist", "to_pylist", "to_dict")  # of arrays and tables, whose repr leaves rows out
_LOGGED_DEPTH = 2
_ADDRESS_ONLY = re.compile(r"<.* at 0x[0-9a-fA-F]+>")

# "content": "851" in JSON, content='851' in a repr, 0:"851". It looks ahead, as a value may hold more fields.

# Rotated logs and request bodies are often compressed, and would otherwise pass unread.
_COMPRESSED = {b"\x1f\x8b\x08": gzip.decompress, b"BZh91AY": bz2.decompress, b"\xfd7zXZ\0": lzma.decompress}
_ZIP = b"PK\x03\x04"

_FILE_SUFFIX = re.compile(
    r"(?i)[^/\\]\.(?:log|txt|out|err|jsonl?|ndjson|[ct]sv|xml|html|ya?ml|eml|db|sqlite3?|gz|bz2|xz|zip)"
    r"(?:\.[\d-]+)?$"
)
_LONGEST_PATH = 1024


class Text(NamedTuple):
    """Holds a text and where it was found, such as `reply['choices'][0]` or the path of a file."""

    where: str
    text: str
    has_lines: bool = False
    """If true, `where` is a file, and a line number can follow it."""


def texts_in(target: object, name: str) -> Iterator[Text]:
    """Yields every text that an object holds, with places that start from `name`.

    What cannot be read raises `CanaryError`, since a leak could hide in it.
    """
    if target is None:
        raise CanaryError("got None, which holds nothing to check")
    yield from _Walk(logged=False).texts(target, name)


def texts_logged(target: object, name: str) -> Iterator[Text]:
    """Yields the texts that a log handler could write for an object.

    An object with its own str() or repr() is taken at its word. No file is opened, and what cannot be read is
    passed over.
    """
    return _Walk(logged=True).texts(target, name)


class _Walk:
    """Walks an object for its texts: as a log handler would if `logged`, and otherwise in full."""

    def __init__(self, logged: bool) -> None:
        self._logged = logged

    def texts(self, target: object, name: str) -> Iterator[Text]:
        """Yields the texts of an object and of all that it leads to. A cycle is followed only once."""
        seen: dict[int, object] = {}  # holds the objects too, so that no id is reused
        waiting = [(name, target, 0)]  # the depth counts attributes, not items
        while waiting:
            where, value, depth = waiting.pop()
            if isinstance(value, str):
                yield Text(where, value)
                if not (depth or self._logged) and _is_path(value, where):
                    yield from texts_in_path(Path(value))
            elif isinstance(value, bytes) or (value is not None and id(value) not in seen):
                seen[id(value)] = value
                try:
                    if isinstance(value, NonCallableMock) and not self._logged:
                        waiting.append((f"{where}.mock_calls", list(value.mock_calls), depth))
                    elif isinstance(value, bytes | bytearray | memoryview):
                        yield from texts_in_bytes(bytes(value), where)
                    elif isinstance(value, os.PathLike) and not (depth or self._logged):
                        yield from texts_in_path(Path(os.fsdecode(value)))
                    elif (items := self._items(value, where, depth)) is not None:
                        waiting += [(*item, depth) for item in reversed(items)]
                    else:
                        waiting += [(*part, depth + 1) for part in self._parts(value, where, depth)]
                except Exception as error:
                    if self._logged:  # then a handler cannot write it either
                        continue
                    if isinstance(error, CanaryError):
                        raise
                    raise CanaryError(f"{where} cannot be read: {type(error).__name__}: {error}") from None

    def _items(self, value: Any, where: str, depth: int) -> list[_Part] | None:
        """Returns the contents of a container, a buffer or an open file, and None for anything else."""
        if isinstance(value, io.StringIO | io.BytesIO):
            return [(where, value.getvalue())]
        if isinstance(value, Mapping):
            if isinstance(value, dict) and type(value.get("index")) is int:  # choices take turns in a stream
                where = f"{where}(index={value['index']})"
            keys = [(f"a key of {where}", key) for key in value]
            return [*keys, *((f"{where}[{key!r}]", inner) for key, inner in value.items())]
        if isinstance(value, list | tuple | set | frozenset):
            return _numbered(value, where)
        if not (self._logged or depth) and hasattr(value, "fileno") and hasattr(value, "flush"):
            value.flush()
            return [(where, Path(value.name))]
        return None

    def _parts(self, value: Any, where: str, depth: int) -> list[_Part]:
        """Returns what to read of an object that is no plain container: its repr, attributes and so on.

        It raises if the test handed over something with nothing to read, such as a function or an iterator.
        """
        kind: Any = type(value)
        has_own_text = kind.__repr__ is not object.__repr__ or kind.__str__ is not object.__str__
        is_code = inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value)
        shown: list[_Part] = [(where, repr(value)), (where, str(value))] if has_own_text else []
        if self._logged:
            return shown if has_own_text or depth >= _LOGGED_DEPTH else _attributes(value, where)
        if depth and (is_code or isinstance(value, logging.Logger | io.IOBase)):
            return shown
        if is_code or isinstance(value, Iterator | AsyncIterator) or inspect.isawaitable(value):
            raise CanaryError(f"{where} is a {kind.__name__}, which holds no text yet; pass what it gives")
        if known := _http_message(value, where) or _xml(value, where):
            return known
        parts = _attributes(value, where) or _held_in_native_code(value, where)
        for export in _EXPORTS:
            if hasattr(kind, export) and hasattr(kind, "shape"):
                return [(where, getattr(value, export)())]
        if isinstance(value, Collection):
            parts += _numbered(value, where)
        if isinstance(value, BaseException):
            for name in ("args", "__cause__", "__context__"):
                parts.append((f"{where}.{name}", getattr(value, name)))
        if not (parts or depth) and all(_ADDRESS_ONLY.fullmatch(str(text)) for _, text in shown):
            raise CanaryError(f"{where} is a {kind.__name__}, which shows nothing of what it holds")
        return shown + parts


def _is_path(text: str, where: str) -> bool:
    """Tells whether a string names a file or a folder that should be read too.

    Under a key only a file counts: a reply's {"next": "/home"} names no folder to search.
    """
    return os.path.isfile(text) if "'" in where else names_a_path(text)


def _numbered(values: Iterable[object], where: str) -> list[_Part]:
    return [(f"{where}[{index}]", inner) for index, inner in enumerate(values)]


def _attributes(value: object, where: str) -> list[_Part]:
    """Returns the instance attributes of an object, from its `__dict__` and its slots."""
    state = object.__getstate__(value)  # the __dict__, or that and the slots
    tables: Any = state if isinstance(state, tuple) else (state,)
    fields = chain.from_iterable(table.items() for table in tables if table)
    return [(f"{where}.{name}", inner) for name, inner in fields]


def _held_in_native_code(value: Any, where: str) -> list[_Part]:
    """Gives the data in an object that has no attributes, such as a `SimpleQueue` or a buffer of ctypes."""
    with suppress(TypeError, ValueError):
        return [(where, bytes(memoryview(value)))]
    held = [one for one in gc.get_referents(value) if type(one) in (str, bytes, list, tuple, set, dict)]
    is_running_code = inspect.isframe(value) or inspect.isgenerator(value) or inspect.isawaitable(value)
    return (
        [] if is_running_code else [(where, one) for one in held if one and "__builtins__" not in _keys(one)]
    )


def _keys(value: object) -> Collection[object]:
    return value if isinstance(value, dict) else ()


def _xml(value: Any, where: str) -> list[_Part]:
    """Reads a tree or an element of ElementTree or lxml. Its text is also read whole, across inner tags."""
    if hasattr(type(value), "getroot"):
        root = value.getroot()
        beside = [*root.itersiblings(preceding=True), *root.itersiblings()] if hasattr(root, "nsmap") else []
        return [(where, root), *((where, one.text) for one in beside)]  # lxml keeps comments around the root
    if not hasattr(type(value), "itertext"):
        return []
    parts: list[_Part] = []
    for element in value.iter():
        texts = [element.tag, element.text, None if element is value else element.tail, dict(element.attrib)]
        texts += [getattr(element, "nsmap", None), getattr(element, "__dict__", None)]
        parts += [(where, one) for one in texts if not callable(one)]
    return [*parts, (where, "".join(one for one in value.itertext() if isinstance(one, str)))]


def _http_message(value: Any, where: str) -> list[_Part]:
    """Returns the headers and the body of an HTTP response, and nothing for any other object.

    A response keeps its request, where the canary belongs, so only what was sent back is read.
    """
    if not (hasattr(value, "status_code") and hasattr(value, "headers")):
        return []
    body = next((name for name in ("content", "data", "body") if name in dir(value)), None)
    return [(f"{where}.{name}", getattr(value, name)) for name in ("headers", body) if name and body]


def texts_in_bytes(data: bytes, where: str, has_lines: bool = False) -> Iterator[Text]:
    """Yields the text in some bytes, after unpacking gzip, bzip2, xz and zip to any depth."""
    unpack = next((unpack for magic, unpack in _COMPRESSED.items() if data.startswith(magic)), None)
    try:
        if unpack:
            members = [(where, unpack(data))]
        elif data.startswith(_ZIP):
            with zipfile.ZipFile(BytesIO(data)) as archive:
                members = [(f"{where}/{one.filename}", archive.read(one)) for one in archive.infolist()]
                yield Text(f"a name in {where}", "\n".join(archive.namelist()))
        else:
            members = None
    except Exception as error:
        raise CanaryError(f"{where} cannot be unpacked: {error}") from None
    if members is None:
        yield Text(where, as_text(data), has_lines)
    for name, member in members or ():
        yield from texts_in_bytes(member, name, has_lines)


def texts_in_path(path: Path, seen: set[Path] | None = None) -> Iterator[Text]:
    """Yields the name and the contents of a file, or those of everything in a folder.

    `seen` holds the real paths that were read already, so that links cannot lead in a circle.
    """
    seen = set() if seen is None else seen
    yield Text(f"the name of {path}", path.name)
    try:
        real = path.resolve(strict=True)
        if real in seen:
            return
        seen.add(real)
        if real.is_dir():
            for inner in sorted(path.iterdir()):
                yield from texts_in_path(inner, seen)
        elif real.is_file():
            yield from texts_in_bytes(path.read_bytes(), str(path), has_lines=True)
        else:
            raise CanaryError(f"{path} is neither a file nor a folder")
    except OSError as error:
        raise CanaryError(f"{path} cannot be read: {error.strerror}") from None


def names_a_path(text: str) -> bool:
    """Tells whether a string names an existing file or folder. Dots and slashes alone do not count."""
    return bool(text.strip("./\\")) and (os.path.isfile(text) or os.path.isdir(text))


def refuse_mistyped_paths(target: object) -> None:
    """Raises if the target looks like a path, but there is no such file or folder.

    A path with a typo would be searched as text, and pass. A list counts if it holds only paths.
    """
    given = target if isinstance(target, list | tuple | set | frozenset) else [target]
    missing = []
    for one in given:
        if isinstance(one, os.PathLike) or (isinstance(one, str) and names_a_path(one)):
            continue
        if not (isinstance(one, str) and _looks_like_a_path(one)):
            return
        missing.append(one)
    if missing:
        raise CanaryError(
            f"{missing[0]!r} looks like a path, but there is no such file or folder; "
            "to check it as text, pass it as bytes"
        )


def _looks_like_a_path(text: str) -> bool:
    """Tells whether a string was probably meant as a path, going by its suffix, start or folders."""
    if len(text) > _LONGEST_PATH or not text.isprintable() or "://" in text:
        return False
    path = Path(text)
    if _FILE_SUFFIX.search(text) and " " not in text:
        return True
    if " " in path.name and not _FILE_SUFFIX.search(text):
        return False
    if text.startswith(("./", "../", "~/")):
        return True
    # The route /home/feed starts in a folder that exists, so an absolute path needs two of them.
    least = 3 if path.is_absolute() else 1
    return any(len(folder.parts) >= least and os.path.isdir(folder) for folder in path.parents)
