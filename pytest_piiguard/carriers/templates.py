"""Builds a payload from a template, and reads a guard's result beside the same template.

A template is made of nested dicts and lists, with places for a text.

>>> template = {"level": "info", "notes": [TEXT]}
>>> filled(template, "I am Ann.")
{'level': 'info', 'notes': ['I am Ann.']}
>>> read(template, {"level": "info", "notes": ["I am ***."], "was": "Ann"})
Returned(texts=['I am ***.'], elsewhere=['was', 'Ann'], problem='')
"""

import json
from base64 import b64encode
from collections import deque
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from types import ModuleType
from typing import Any

from ..model import Returned
from ..text.escapes import without_backslashes
from .base import numbers_in
from .containers import NUMBER, Boxed, box, unbox

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
"""This is an image of one pixel, in Base64."""
_MOST_OBJECTS = 3


class TextPlace(Enum):
    """Marks a place in a template where the text, or a part of it, is put."""

    TEXT = auto()
    """This becomes the text, as a string."""
    KEY = auto()
    """This becomes a dict whose only key is the text."""
    NUMBERS = auto()
    """This becomes a dict with the text's long numbers as integers. A guard may replace them at will."""


TEXT, KEY, NUMBERS = TextPlace.TEXT, TextPlace.KEY, TextPlace.NUMBERS


@dataclass(frozen=True)
class Encoded:
    """Marks a template that is written as JSON inside a string."""

    template: Any
    ascii_only: bool = False


@dataclass(frozen=True)
class Fixed:
    """Marks a string that must come back unchanged, such as a role or the id of a tool call."""

    value: str


def filled(template: Any, text: str) -> Any:
    """Returns a new payload, made of a template with the text in its places."""
    if isinstance(template, str):
        return template
    if isinstance(template, Fixed):
        return template.value
    if isinstance(template, dict):
        return {key: filled(inner, text) for key, inner in template.items()}
    if isinstance(template, list):
        return [filled(inner, text) for inner in template]
    if isinstance(template, Encoded):
        return json.dumps(filled(template.template, text), ensure_ascii=template.ascii_only, default=str)
    if isinstance(template, Boxed):
        return box(template.container, filled(template.template, text))
    if template is TEXT:
        return text
    if template is KEY:
        return {text: True}
    if template is NUMBERS:
        return {f"n{index}": number for index, number in enumerate(numbers_in(text))}
    return template


def text_in(container: str) -> Any:
    """Returns the template for a text in one of `containers.CONTAINERS`, or by itself for ""."""
    if not container:
        return TEXT
    inner = {"tuple": ["ok", TEXT], "set": [TEXT], "bytes": TEXT}
    return Boxed(container, inner.get(container, {"text": TEXT}))


def with_only(containers: Container[str], template: Any) -> Any:
    """Returns a template in which a list, a dict or a string takes the place of any other container."""
    if isinstance(template, dict):
        return {key: with_only(containers, inner) for key, inner in template.items()}
    if isinstance(template, list):
        return [with_only(containers, inner) for inner in template]
    if not isinstance(template, Boxed):
        return template
    inner = with_only(containers, template.template)
    is_kept = template.container in containers or template.container == NUMBER
    return Boxed(template.container, inner) if is_kept else inner


def holds_text(template: Any) -> bool:
    """Tells whether the text has a place anywhere in a template."""
    if isinstance(template, Boxed | Encoded):
        return holds_text(template.template)
    if isinstance(template, dict | list):
        return any(map(holds_text, template.values() if isinstance(template, dict) else template))
    return template is TEXT


def flattened(template: dict[str, Any]) -> dict[str, Any]:
    """Joins the keys above the text with dots, for a shape that cannot be nested, such as a table's row.

    A list of strings stays a list, and anything else that is left becomes JSON in a string.

    >>> list(flattened({"user": {"password": TEXT}}))
    ['user.password']
    """
    flat = {}
    for key, inner in template.items():
        if isinstance(inner, dict) and holds_text(inner):
            flat.update({f"{key}.{name}": value for name, value in flattened(inner).items()})
        elif isinstance(inner, list) and holds_text(inner):
            is_strings = all(one is TEXT or isinstance(one, str) for one in inner)
            flat[key] = inner if is_strings else Encoded(inner)
        else:
            flat[key] = inner
    return flat


def read_field(template: dict[str, Any], result: Any) -> Returned:
    """Takes a result apart as `read` does, but lets a guard remove the text's field or what is around it.

    Scrubbers that work by name do that. Only a result with none of the template's keys is no longer valid.
    """
    returned = read(template, result)
    is_there = isinstance(result, Mapping) and any(key in result for key in template)
    returned.problem = "" if is_there else "lost_field"
    return returned


def read(template: Any, result: Any, into: Returned | None = None) -> Returned:
    """Takes a result apart by walking it beside its template.

    A guard may add to the payload, but what it takes away is a problem. The parts are added to `into`, if
    that is given.
    """
    returned = Returned() if into is None else into
    if isinstance(template, Fixed):
        if result != template.value:
            _set_aside(result, returned, "changed_field")
    elif isinstance(template, dict):
        _read_dict(template, result, returned)
    elif isinstance(template, list):
        _read_list(template, result, returned)
    elif isinstance(template, Encoded):
        _read_encoded(template, result, returned)
    elif isinstance(template, Boxed):
        _read_boxed(template, result, returned)
    elif template is TEXT or template is KEY:
        _read_text(result, returned)
    elif template is NUMBERS or template is None:
        returned.elsewhere += strings_in(result)
    elif not isinstance(result, type(template)):
        _set_aside(result, returned, "changed_type")
    elif result != template:
        returned.elsewhere.append(str(result))
    return returned


def strings_in(value: Any, objects: int = _MOST_OBJECTS) -> Iterator[str]:
    """Yields every key and every leaf of a nested value as a string, except None and booleans.

    A plain object does not show its attributes as a string, but whoever gets it can read them. They are
    followed through up to `objects` objects in a row, since those may refer to each other.
    """
    if isinstance(value, str | int | float | None):
        if value is not None and not isinstance(value, bool):
            yield str(value)
    elif isinstance(value, bytes | bytearray | memoryview):
        yield from (
            bytes(value).decode(errors="replace"),
            b64encode(value).decode(),
        )  # it may be packed or hashed
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield str(key)
            yield from strings_in(inner, objects)
    elif isinstance(value, list | tuple | set | frozenset | deque):
        for inner in value:
            yield from strings_in(inner, objects)
    else:
        if (shown := str(value)) != object.__repr__(value):  # an address would differ between runs
            yield shown
        if objects and not isinstance(value, type | ModuleType | Enum) and not callable(value):
            yield from strings_in(object.__getstate__(value), objects - 1)


def _set_aside(result: Any, returned: Returned, problem: str) -> None:
    """Notes a problem with a part of the result, and keeps its strings to be searched for copies."""
    returned.fail(problem)
    returned.elsewhere += strings_in(result)


def _read_text(result: Any, returned: Returned) -> None:
    """Reads what stands where the text stood, and takes the longest string there for the text.

    A guard may have wrapped the text, or have added keys beside it.
    """
    strings = sorted(strings_in(result), key=len)
    if strings:
        returned.texts.append(strings.pop())
        returned.elsewhere += strings
    else:
        returned.fail("lost_text")


def _read_dict(template: dict[str, Any], result: Any, returned: Returned) -> None:
    if not isinstance(result, dict | Mapping):
        _set_aside(result, returned, "changed_type")
        return
    for key, inner in template.items():
        if key in result:
            read(inner, result[key], returned)
        elif inner is not None:
            returned.fail("lost_field")
    for key in result:
        if key not in template:
            returned.elsewhere += [str(key), *strings_in(result[key])]


def _read_list(template: list[Any], result: Any, returned: Returned) -> None:
    if not isinstance(result, list | tuple):
        _set_aside(result, returned, "changed_type")
    elif len(result) < len(template):
        _set_aside(result, returned, "lost_item")
    else:
        for inner, found in zip(template, result, strict=False):
            read(inner, found, returned)
        returned.elsewhere += strings_in(result[len(template) :])


def _read_boxed(template: Boxed, result: Any, returned: Returned) -> None:
    """Reads a container. A guard may have made JSON's nearest type of it, or one string."""
    result = unbox(template, result)
    read(TEXT if isinstance(result, str) else template.template, result, returned)


def _read_encoded(template: Encoded, result: Any, returned: Returned) -> None:
    """Reads JSON inside a string, and notes a problem if it is no longer a string or no longer parses."""
    if not isinstance(result, str):
        returned.fail("changed_type")
        read(template.template, result, returned)
        return
    try:
        decoded = json.loads(result)
    except ValueError:
        returned.fail("broken_json")
        _read_broken(template, result, returned)
    else:
        read(template.template, decoded, returned)


def _read_broken(template: Encoded, result: str, returned: Returned) -> None:
    """Cuts the text out of JSON that no longer parses, by what the template has on either side of it.

    What the guard masked is then still scored, so that broken JSON is not also reported as a leak.
    """
    before, has_the_text, after = filled(template, "@").partition("@")
    if not has_the_text:
        returned.elsewhere.append(without_backslashes(result))
        return
    text, closing, rest = result.removeprefix(before).rpartition(after.rstrip("]}"))
    returned.texts.append(without_backslashes(text if closing else rest))
    if closing:
        returned.elsewhere.append(rest)
