"""Reads files, folders and compressed bytes as text."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from .canary import CanaryError
from .code_pages import as_text

# Rotated logs and request bodies are often compressed, and would otherwise pass unread.
_COMPRESSED = {b"\x1f\x8b\x08": gzip.decompress, b"BZh91AY": bz2.decompress, b"\xfd7zXZ\0": lzma.decompress}
_ZIP = b"PK\x03\x04"


class Text(NamedTuple):
    where: str
    text: str
    has_lines: bool = False
    """`where` is a file, and a line number can follow it."""


def texts_in_bytes(data: bytes, where: str, has_lines: bool = False) -> Iterator[Text]:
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
