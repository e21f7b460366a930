"""Puts data into Python's own containers, which JSON lacks, and takes it out of them again.

A guard that walks dicts and lists often passes over a tuple, a set, bytes or an object, or stumbles on a key
that is no string. In a template, `Boxed` marks a part that travels in one of those.

>>> box("tuple", ["ok", "Ann"])
('ok', 'Ann')
>>> unbox(Boxed("bytes", "Ann"), b"Ann")
'Ann'
"""

import re
from collections import namedtuple
from collections.abc import Mapping, Set
from dataclasses import dataclass, make_dataclass
from functools import cache
from typing import Any

CONTAINER = "container"
"""This tag names the container in which a text travels."""
CONTAINERS = ("bytes", "bytes_key", "dataclass", "named_tuple", "number_key", "object", "set", "tuple")
NUMBER = "number"
"""This is no container, but it is filled and read as one: a string of digits travels as an integer."""
NUMBER_KEY = 7
_HIDDEN = "[REDACTED]"
"""A guard that prints a plain object has hidden all that it holds, as if it had written this."""


@dataclass(frozen=True)
class Boxed:
    """Marks a part of a template that travels in a container.

    `template` is a list for a tuple or a set, a string for bytes or a number, and else a dict.
    """

    container: str
    template: Any


class Account:
    """Stands for a plain object of the application's own, which does not show its attributes when printed."""

    def __init__(self, **attributes: Any) -> None:
        vars(self).update(attributes)

    def __repr__(self) -> str:
        return "<Account>"


def box(container: str, content: Any) -> Any:
    """Returns a list, a dict or a string in a container."""
    match container:
        case "tuple":
            return tuple(content)
        case "set":
            return set(content)
        case "bytes":
            return content.encode(errors="replace")
        case "bytes_key":
            return {key.encode(): inner for key, inner in content.items()}
        case "number_key":
            return {NUMBER_KEY: content}
        case "dataclass":
            return _dataclass_with(tuple(content))(**content)
        case "named_tuple":
            return _named_tuple_with(tuple(content))(*content.values())
        case "object":
            return Account(**content)
    return int(content) if content.isdecimal() else content


def unbox(boxed: Boxed, result: Any) -> Any:
    """Undoes `box` on what a guard returned. Whatever the guard has made something else of stays as it is."""
    container = boxed.container
    if isinstance(result, bytes | bytearray):
        return result.decode(errors="replace")
    if container == "object" and result == repr(Account()):
        return _HIDDEN
    if isinstance(result, Set):
        result = sorted(result, key=str)
    if container == "named_tuple" and isinstance(result, list | tuple) and len(result) == len(boxed.template):
        return dict(zip(boxed.template, result, strict=True))
    if not isinstance(result, Mapping):
        return getattr(result, "__dict__", result) if container in ("dataclass", "object") else result
    if container == "number_key" and len(result) == 1:
        return next(iter(result.values()))
    # A key that was bytes may also have become their repr.
    return {re.sub(r"^b'(.*)'$", r"\1", str(key)): inner for key, inner in result.items()}


@cache
def _dataclass_with(fields: tuple[str, ...]) -> type:
    return make_dataclass("Entry", fields)


@cache
def _named_tuple_with(fields: tuple[str, ...]) -> type:
    return namedtuple("Row", fields, rename=True)  # a name such as _csrf is not allowed, and gets a number
