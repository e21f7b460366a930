"""Reads a user's file safely: from a path to text, from text to lines, and from a line or a cell to a value.

Two rules hold for everything here. A corpus that is past one of the limits of size is refused before it can
exhaust the memory. And no error quotes the file: the exceptions of the JSON and Python parsers hold the text
that they failed on, so none of them gets out.
"""

import ast
import gzip
import io
import json
import re
import warnings
import zlib
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import CorpusError

MIB = 2**20

FILE_BYTES = 512 * MIB
"""One file may be this large after unpacking."""
PACKED_RATIO = 100
PACKED_FLOOR = 64 * MIB
"""A gzip or Parquet file may unpack to PACKED_RATIO times its size, and always to PACKED_FLOOR."""
DOCUMENTS = 1_000_000
"""A corpus may have this many documents."""
DOCUMENT_CHARACTERS = 5_000_000
SENTENCE_LINES = 1_000_000
"""A CoNLL file may have this many lines between two blank ones."""
LINE_CHARACTERS = 64_000_000
"""A line of JSON Lines, with its spans and tokens, may be this long. So may a cell of a table."""
LITERAL_CHARACTERS = 1_000_000
"""A cell in Python's notation may be this long. Its parser needs some hundred times the memory."""
NESTING = 100
"""Lists and objects may be nested this many levels deep."""
BRACKETS_FLOOR = 2_000_000
CHARACTERS_A_BRACKET = 8
"""JSON with more lists and objects than both of these allow would take tens of times its size in memory."""

TOO_LONG = f"the document is longer than the limit of {DOCUMENT_CHARACTERS:,} characters"

BOM = "\ufeff"

# Not splitlines(), which also breaks at U+0085 and U+2028.
_LINE = re.compile(r"[^\r\n]+")

REPEATED = object()
"""This stands for the value of a key that occurs twice.

The parser alone would keep the last value, and say nothing.
"""

_TOO_DEEP = f"nested more than {NESTING} levels deep, which is the limit"


class BadRow(Exception):
    """Says that one document cannot be read. The message quotes nothing from it.

    `line` is the line of the fault where that is known, and 0 otherwise.
    """

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


class NumberedLine(NamedTuple):
    """Holds a line of a file, and its number counted from 1."""

    number: int
    text: str


def most_unpacked_bytes(packed: int) -> int:
    """Returns the most bytes to which a compressed file of `packed` bytes may unpack."""
    return min(FILE_BYTES, max(PACKED_FLOOR, PACKED_RATIO * packed))


def too_packed_message(packed: int) -> str:
    """Returns the end of the error for a file of `packed` bytes that unpacks to more than it may."""
    return f"unpacks to more than {most_unpacked_bytes(packed) // MIB} MiB, the limit for a file of its size"


def read_start(path: Path, count: int = 4) -> bytes:
    """Returns the first bytes of a file, after checking that it is a regular file within the size limit."""
    with _file_errors(path):
        if not path.is_file():
            raise CorpusError(f"{path}: not a regular file")
        if path.stat().st_size > FILE_BYTES:
            raise CorpusError(
                f"{path}: larger than the limit of {FILE_BYTES // MIB} MiB; split it into a folder of files"
            )
        with path.open("rb") as file:
            return file.read(count)


def starts_with(path: Path, start: bytes) -> bool:
    """Tells whether a file's content, unpacked and without a byte order mark, begins with these bytes."""
    with _file_errors(path), _unpacking(path) as file:
        return file.read(len(BOM_UTF8 + start)).removeprefix(BOM_UTF8).startswith(start)


def read_bytes(path: Path) -> bytes:
    """Returns the content of a file, unpacked if it is gzip data."""
    with _file_errors(path), _opened(path) as file:
        return file.read()


def read_text(path: Path, encoding: str = "") -> str:
    """Returns the text of a file without a byte order mark. The encoding is UTF-8 unless one is given."""
    return read_text_with_bom(path, encoding).removeprefix(BOM)


def read_text_with_bom(path: Path, encoding: str = "") -> str:
    """Returns the text of a file with its byte order mark, for formats whose offsets may count that."""
    with _encoding_errors(path, encoding, lambda: 0):
        return read_bytes(path).decode(encoding or "utf-8")


def stream_lines(path: Path, encoding: str = "") -> Iterator[NumberedLine]:
    """Yields the lines of a file as `lines_of` does. Of a file in UTF-8, it holds only a block at a time."""
    return lines_of(read_text(path, encoding), path) if encoding else _lines_in(_blocks(path), path)


def _blocks(path: Path) -> Iterator[str]:
    """Yields the text of a file in pieces that each end with a line, before what ends that line."""
    with _file_errors(path), _opened(path) as data, _encoding_errors(path, "", data.tell):
        file, rest = io.TextIOWrapper(data, "utf-8-sig", newline=""), ""
        while more := file.read(MIB):
            block = rest + more
            end = len(block[: max(block.rfind("\n"), block.rfind("\r"), 0)].rstrip("\r\n"))
            end = len(block) if len(block) - end > LINE_CHARACTERS + MIB else end
            yield block[:end]
            rest = block[end:]
        yield rest


@contextmanager
def _encoding_errors(path: Path, encoding: str, position: Callable[[], int]) -> Iterator[None]:
    """Turns a failure to decode into a CorpusError with its line. A stream tells how far it has been read."""
    try:
        yield
    except LookupError:
        raise CorpusError(f"{path}: there is no text encoding {encoding!r}") from None
    except UnicodeError as error:
        piece_start = max(position() - len(getattr(error, "object", b"")), 0)
        line = read_bytes(path).count(b"\n", 0, piece_start + getattr(error, "start", 0)) + 1
        raise CorpusError(
            f"{path}:{line}: not {encoding or 'UTF-8'}; save the file as UTF-8, "
            'or declare what it is in the corpus table, as in encoding = "cp1252"'
        ) from None


def lines_of(text: str, path: Path) -> Iterator[NumberedLine]:
    """Yields the lines that are not blank, each with its number. `path` serves only for the error."""
    return _lines_in([text], path)


def _lines_in(pieces: Iterable[str], path: Path) -> Iterator[NumberedLine]:
    number = 1
    for text in pieces:
        position = 0
        for match in _LINE.finditer(text):
            start, end = match.span()
            number += text.count("\n", position, start) or text.count("\r", position, start)
            position = end
            if end - start > LINE_CHARACTERS:
                raise CorpusError(
                    f"{path}:{number}: the line is longer than the limit of {LINE_CHARACTERS:,} characters"
                )
            if not match[0].isspace():
                yield NumberedLine(number, match[0])


def suffix_of(path: Path) -> str:
    """Returns the ending that tells a file's format, in lower case: ".csv" for `Notes.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _unpacking(path: Path) -> io.BufferedReader | gzip.GzipFile:
    """Opens a file for reading its bytes, which are unpacked if it is gzip data."""
    return gzip.open(path) if read_start(path, 2) == b"\x1f\x8b" else path.open("rb")


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """Opens a file that will be read to its end, after checking that it does not unpack to too much."""
    with _unpacking(path) as file:
        is_packed, size = isinstance(file, gzip.GzipFile), path.stat().st_size
        while is_packed and file.read(MIB):  # measured first, so that a bomb never lies in memory
            if file.tell() > most_unpacked_bytes(size):
                raise CorpusError(f"{path}: the gzip data {too_packed_message(size)}")
        file.seek(0)
        yield file


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    """Turns a failure to read or unpack the file into a CorpusError that names it."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise CorpusError(f"{path}: the gzip data is damaged or cut short") from None
    except OSError as error:
        raise CorpusError(f"{path}: {error.strerror}") from None


def _object_marking_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Makes a dict of a JSON object's pairs, with REPEATED as the value of a key that occurs twice."""
    values = dict(pairs)
    if len(values) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        values.update((key, REPEATED) for key in counts if counts[key] > 1)
    return values


_DECODER = json.JSONDecoder(object_pairs_hook=_object_marking_repeats)


def check_density(text: str) -> None:
    """Raises BadRow if JSON has so many lists and objects that parsing it could exhaust the memory."""
    most = max(BRACKETS_FLOOR, len(text) // CHARACTERS_A_BRACKET)
    if len(text) > most and text.count("[") + text.count("{") > most:
        raise BadRow(f"more than {most:,} lists and objects, the limit for JSON of its size")


def parse_json_at(text: str, start: int) -> tuple[Any, int]:
    """Parses the JSON value that begins at `start`, and returns it with the offset at which it ends.

    A BadRow has the line within `text`, where that is known.
    """
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise BadRow(f"not valid JSON: {cause} (column {error.colno})", error.lineno) from None
    except RecursionError:
        raise BadRow(_TOO_DEEP) from None
    except ValueError:
        raise BadRow("not valid JSON: a number has thousands of digits") from None
    if text.count("[", start, end) + text.count("{", start, end) > NESTING:
        _check_nesting(value)
    return value, end


def parse_json(line: str) -> Any:
    """Parses a line that holds exactly one JSON value, or raises BadRow."""
    value, end = parse_json_at(line, len(line) - len(line.lstrip().removeprefix("\ufeff")))
    if line[end:].strip():
        raise BadRow(f"not valid JSON: Extra data (column {end + 1})")
    return value


def parse_cell(cell: str, name: str) -> Any:
    """Parses a table's cell as JSON, or as the Python notation in which pandas writes a list.

    An empty cell gives None. `name` is that of the column, for the error.
    """
    if not (cell := cell.strip()):
        return None
    check_density(cell)
    try:
        return parse_json(cell)
    except BadRow as error:
        if str(error) == _TOO_DEEP:
            raise
    if len(cell) > LITERAL_CHARACTERS:
        raise BadRow(
            f'"{name}" is not JSON, and too long for Python\'s notation '
            f"(the limit is {LITERAL_CHARACTERS:,} characters)"
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # a warning about an escape quotes it
            value = ast.literal_eval(cell)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise BadRow(f'"{name}" must be a list, in JSON or in Python\'s notation') from None
    _check_nesting(value)
    return value


def _check_nesting(value: Any) -> None:
    """Raises BadRow if a value is nested more deeply than the limit."""
    level = [value] if isinstance(value, dict | list | tuple) else []
    for _ in range(NESTING):
        inside: list[Any] = []
        for outer in level:
            inside += outer.values() if isinstance(outer, dict) else outer
        level = [one for one in inside if isinstance(one, dict | list | tuple)]
        if not level:
            return
    raise BadRow(_TOO_DEEP)
