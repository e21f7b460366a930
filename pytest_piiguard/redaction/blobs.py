"""Hashes and cipher texts, in which any short string turns up by chance."""

import re
from collections.abc import Iterator
from typing import NamedTuple

BLOB = re.compile(r"[A-Za-z0-9+/_-]{32,}=*")

_DIGEST_SIZES = (32, 40, 56, 64, 96, 128)
_WORD = re.compile(r"[A-Za-z0-9]{32,}")
_HEX = re.compile(r"[0-9a-fA-F]{32}")
_REPEAT = re.compile(r"(.)\1{7}")


class Blob(NamedTuple):
    start: int
    end: int
    clinging: list[int]
    """Offsets that may hold a character of the text. The length shows whether any clings."""


def blobs(reply: str) -> Iterator[Blob]:
    rest = list(reply)
    for match in _WORD.finditer(reply):
        if _HEX.search(word := match[0]) and not _REPEAT.search(word):
            start, end = match.span()
            rest[start:end] = " " * len(word)
            between = [start + size for size in _DIGEST_SIZES if 2 * size < len(word)]
            whole = len(word) in _DIGEST_SIZES and bool(re.fullmatch("[0-9a-fA-F]+", word))
            yield Blob(start, end, [] if whole else [start, *between, end - 1])
    for match in BLOB.finditer("".join(rest)):
        if _is_base64(blob := match[0]):
            inner = [offset for offset, one in enumerate(blob, match.start()) if one.isalnum()]
            whole = len(blob) % 4 == 0 or len(blob.removeprefix("/")) % 4 == 0
            yield Blob(*match.span(), [] if whole else [inner[0], inner[-1]])


def _is_base64(blob: str) -> bool:
    mixed = re.search("[a-z]", blob) and (re.search("[0-9]", blob) or blob.endswith("="))
    return bool(mixed) and not _REPEAT.search(blob)
