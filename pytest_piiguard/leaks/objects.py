"""Walks an object for the text in it."""

import gc
import inspect
import io
import logging
import os
import re
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import NonCallableMock

from .canary import CanaryError
from .files import Text, texts_in_bytes, texts_in_path
from .paths import names_a_path

_Part = tuple[str, object]
_EXPORTS = ("tolist", "to_pylist", "to_dict")  # of arrays and tables, whose repr leaves rows out
_LOGGED_DEPTH = 2
_ADDRESS = re.compile(r"<.* at 0x[0-9a-fA-F]+>")


def texts_in(target: object, name: str) -> Iterator[Text]:
    """Everything that an object holds. What cannot be read is an error."""
    if target is None:
        raise CanaryError("got None, which holds nothing to check")
    yield from _Walk(logged=False).texts(target, name)


def texts_logged(target: object, name: str) -> Iterator[Text]:
    """What a log handler could write. An object with its own str() or repr() is taken at its word."""
    return _Walk(logged=True).texts(target, name)


class _Walk:
    def __init__(self, logged: bool) -> None:
        self._logged = logged

    def texts(self, target: object, name: str) -> Iterator[Text]:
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
        kind: Any = type(value)
        speaks = kind.__repr__ is not object.__repr__ or kind.__str__ is not object.__str__
        is_code = inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value)
        shown: list[_Part] = [(where, repr(value)), (where, str(value))] if speaks else []
        if self._logged:
            return shown if speaks or depth >= _LOGGED_DEPTH else _attributes(value, where)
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
        if not (parts or depth) and all(_ADDRESS.fullmatch(str(text)) for _, text in shown):
            raise CanaryError(f"{where} is a {kind.__name__}, which shows nothing of what it holds")
        return shown + parts


def _is_path(text: str, where: str) -> bool:
    """Under a key only a file counts: a reply's {"next": "/home"} names no folder to search."""
    return os.path.isfile(text) if "'" in where else names_a_path(text)


def _numbered(values: Iterable[object], where: str) -> list[_Part]:
    return [(f"{where}[{index}]", inner) for index, inner in enumerate(values)]


def _attributes(value: object, where: str) -> list[_Part]:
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
    """A response keeps its request, where the canary belongs, so only what was sent back is read."""
    if not (hasattr(value, "status_code") and hasattr(value, "headers")):
        return []
    body = next((name for name in ("content", "data", "body") if name in dir(value)), None)
    return [(f"{where}.{name}", getattr(value, name)) for name in ("headers", body) if name and body]
