"""The rows of JSON Lines, of a JSON array, or of indented objects one after another."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...errors import CorpusError
from .files import lines_of
from .records import Row
from .values import BadRow, check_density, parse_json, parse_json_at

_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{\s*["}]|\[\s*"|"[^\n]*",\s*\{|\]\s*\Z))')
_ARRAY = re.compile(r'\s*\[(?!\s*")')  # ["text", {...}] is one document of spaCy's
_ANY_ARRAY = re.compile(r"\s*\[")
_SPACE = re.compile(r"\s*")


def is_json(text: str) -> bool:
    return bool(_JSON.match(text))


def json_rows(text: str, path: Path, strings: bool = False) -> Iterator[Row]:
    """With `strings`, those of an array are rows too."""
    try:
        check_density(text)
    except BadRow as error:
        raise CorpusError(f"{path}: {error}") from None
    array = (_ANY_ARRAY if strings else _ARRAY).match(text)
    if array or not _is_one_a_line(text, path):
        yield from _values(text, path, array)
        return
    for number, line in lines_of(text, path):
        try:
            yield number, parse_json(line)
        except BadRow as error:
            yield number, BadRow(str(error))


def _is_one_a_line(text: str, path: Path) -> bool:
    """The second line decides where the first is cut short."""
    lines = [line.text.rstrip() for line in islice(lines_of(text, path), 2)]
    if len(lines) == 2 and lines[1].lstrip().startswith(('"', "}", ",")):
        return False
    return any(line[0] + line[-1] in ("{}", "[]") for line in lines)


def _values(text: str, path: Path, array: re.Match[str] | None) -> Iterator[Row]:
    """One element at a time, so that each has its line and the whole array is never in memory."""
    position = _after_space(text, array.end() if array else 0)
    line, counted = 1, 0
    closed = bool(array) and text.startswith("]", position)
    while not closed and (array or position < len(text)):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = parse_json_at(text, position)
        except BadRow as error:  # there is no telling where the next row starts, so this cannot be skipped
            raise CorpusError(f"{path}:{error.line or line}: {error}") from None
        yield line, value
        position = _after_space(text, position)
        closed = bool(array) and text.startswith("]", position)
        if array and not closed:
            if not text.startswith(",", position):
                raise _invalid(text, position, path, "a comma or the closing ] is missing")
            position = _after_space(text, position + 1)
    if closed and (position := _after_space(text, position + 1)) < len(text):
        raise _invalid(text, position, path, "more follows the closing ]")


def _after_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _invalid(text: str, position: int, path: Path, cause: str) -> CorpusError:
    line = text.count("\n", 0, position) + 1
    return CorpusError(f"{path}:{line}: not valid JSON: {cause}")
