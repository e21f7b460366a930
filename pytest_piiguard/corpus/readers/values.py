"""Parses JSON and Python literals. Their own exceptions hold the text, so none of them gets out."""

import ast
import json
import warnings
from collections import Counter
from typing import Any

from . import limits

REPEATED = object()
"""Stands for the value of a key that occurs twice. The parser alone would keep the last, and say nothing."""

_TOO_DEEP = f"nested more than {limits.NESTING} levels deep, which is the limit"


class BadRow(Exception):
    """One document cannot be read. The message quotes nothing from it."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        values.update((key, REPEATED) for key in counts if counts[key] > 1)
    return values


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def check_density(text: str) -> None:
    most = max(limits.BRACKETS_FLOOR, len(text) // limits.CHARACTERS_A_BRACKET)
    if len(text) > most and text.count("[") + text.count("{") > most:
        raise BadRow(f"more than {most:,} lists and objects, the limit for JSON of its size")


def parse_json_at(text: str, start: int) -> tuple[Any, int]:
    """One value, and where it ends. A BadRow has the line within `text`, where that is known."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise BadRow(f"not valid JSON: {cause} (column {error.colno})", error.lineno) from None
    except RecursionError:
        raise BadRow(_TOO_DEEP) from None
    except ValueError:
        raise BadRow("not valid JSON: a number has thousands of digits") from None
    if text.count("[", start, end) + text.count("{", start, end) > limits.NESTING:
        _check_nesting(value)
    return value, end


def parse_json(line: str) -> Any:
    value, end = parse_json_at(line, len(line) - len(line.lstrip().removeprefix("\ufeff")))
    if line[end:].strip():
        raise BadRow(f"not valid JSON: Extra data (column {end + 1})")
    return value


def parse_cell(cell: str, name: str) -> Any:
    """JSON, or the Python notation in which pandas writes a list."""
    if not (cell := cell.strip()):
        return None
    check_density(cell)
    try:
        return parse_json(cell)
    except BadRow as error:
        if str(error) == _TOO_DEEP:
            raise
    if len(cell) > limits.LITERAL_CHARACTERS:
        raise BadRow(
            f'"{name}" is not JSON, and too long for Python\'s notation '
            f"(the limit is {limits.LITERAL_CHARACTERS:,} characters)"
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # a warning about an escape quotes it
            value = ast.literal_eval(cell)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise BadRow(f'"{name}" must be a list, in JSON or in Python\'s notation') from None
    _check_nesting(value)
    return value


def _check_nesting(value: Any) -> None:
    level = [value] if isinstance(value, dict | list | tuple) else []
    for _ in range(limits.NESTING):
        inside: list[Any] = []
        for outer in level:
            inside += outer.values() if isinstance(outer, dict) else outer
        level = [one for one in inside if isinstance(one, dict | list | tuple)]
        if not level:
            return
    raise BadRow(_TOO_DEEP)
