"""Finds a canary in a text that was written in another encoding than it was read in.

`as_text` keeps every byte of such a text. `misread_bytes` gives the bytes back, and `encoded_spellings` says
which bytes to look for.
"""

import re

from .canary import Canary

UNICODE = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
"""A value of any language may be written in these encodings."""
_MISREAD = re.compile(r"[\x00-\x08\udc80-\udcff]")
_NO_BYTE = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")


def misread_bytes(text: str) -> bytes:
    """Returns the bytes behind a text that is not plain UTF-8, and no bytes for one that is."""
    if not _MISREAD.search(text):
        return b""
    return _NO_BYTE.sub("?", text).encode(errors="surrogateescape")


def encoded_spellings(canary: Canary) -> dict[bytes, str]:
    """Maps each way to write a canary's non-ASCII spellings as bytes to the name of the code page."""
    encoded: dict[bytes, str] = {}
    for spelling in canary.spellings:
        if spelling.text.isascii():
            continue
        for text in (spelling.text, spelling.text.upper(), spelling.text.lower()):
            for page in canary.code_pages:
                # A page may lack a letter, which is then written as "?". A row of those is no leak.
                data = text.encode(page, errors="replace")
                if data.decode(page).count("?") <= len(text) // 3:
                    encoded.setdefault(data, page)
    return encoded
