"""From a path to text, and from text to lines."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...errors import CorpusError
from . import limits

BOM = "\ufeff"

# Not splitlines(), which also breaks at U+0085 and U+2028.
_LINE = re.compile(r"[^\r\n]+")


class Line(NamedTuple):
    number: int
    text: str


def read_start(path: Path, count: int = 4) -> bytes:
    """The first bytes of a file that is within the size limit."""
    with _file_errors(path):
        if not path.is_file():
            raise CorpusError(f"{path}: not a regular file")
        if path.stat().st_size > limits.FILE_BYTES:
            raise CorpusError(
                f"{path}: larger than the limit of {limits.FILE_BYTES // limits.MIB} MiB; "
                "split it into a folder of files"
            )
        with path.open("rb") as file:
            return file.read(count)


def read_bytes(path: Path) -> bytes:
    with _file_errors(path):
        return _unpacked(path) if read_start(path, 2) == b"\x1f\x8b" else path.read_bytes()


def read_text(path: Path, encoding: str = "") -> str:
    return read_text_with_bom(path, encoding).removeprefix(BOM)


def read_text_with_bom(path: Path, encoding: str = "") -> str:
    data = read_bytes(path)
    try:
        return data.decode(encoding or "utf-8")
    except LookupError:
        raise CorpusError(f"{path}: there is no text encoding {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise CorpusError(
            f"{path}:{line}: not {encoding or 'UTF-8'}; save the file as UTF-8, "
            'or declare what it is in the corpus table, as in encoding = "cp1252"'
        ) from None


def lines_of(text: str, path: Path) -> Iterator[Line]:
    """The lines that are not blank."""
    number, position = 1, 0
    for match in _LINE.finditer(text):
        start, end = match.span()
        number += text.count("\n", position, start) or text.count("\r", position, start)
        position = end
        if end - start > limits.LINE_CHARACTERS:
            raise CorpusError(
                f"{path}:{number}: the line is longer than the limit of {limits.LINE_CHARACTERS:,} characters"
            )
        if not match[0].isspace():
            yield Line(number, match[0])


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _unpacked(path: Path) -> bytes:
    packed = path.stat().st_size
    with gzip.open(path) as file:
        while file.read(limits.MIB):  # measured first, so that a bomb never lies in memory
            if file.tell() > limits.unpacked_bytes(packed):
                raise CorpusError(f"{path}: the gzip data {limits.too_packed(packed)}")
        file.seek(0)
        return file.read()


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise CorpusError(f"{path}: the gzip data is damaged or cut short") from None
    except OSError as error:
        raise CorpusError(f"{path}: {error.strerror}") from None
