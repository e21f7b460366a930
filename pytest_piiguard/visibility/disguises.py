"""Finds the hashes and the short encodings of a known value.

A hash cannot be decoded, and neither can a few characters of Base64 be told from a word. But anyone can
compute both for each likely value, and so can we. `hashes_of` and `encodings_of` list these *disguises*, and
`Tokens` looks for them in a text.
"""

import hashlib
import re
import uuid
import zlib
from base64 import a85encode, b32encode, b32hexencode, b64encode, b85encode
from binascii import b2a_base64
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .edits import shared_start

_COMMON = {
    "an MD5 hash": hashlib.md5,
    "a SHA-1 hash": hashlib.sha1,
    "a SHA-256 hash": hashlib.sha256,
    "a SHA-512 hash": hashlib.sha512,
}
_RARE: Sequence[tuple[str, Callable[[bytes], Any]]] = (
    *((f"a SHA-{bits} hash", getattr(hashlib, f"sha{bits}")) for bits in (224, 384)),
    *((f"a SHA3-{bits} hash", getattr(hashlib, f"sha3_{bits}")) for bits in (224, 256, 384, 512)),
)
_BLAKES = (("a BLAKE2b hash", hashlib.blake2b, 64), ("a BLAKE2s hash", hashlib.blake2s, 32))
_USUAL_SIZES = frozenset((4, 8, 16, 32, 64))
"""A short BLAKE2 hash is not the start of a long one, so each size in bytes is a hash of its own."""
_ENDINGS = (6, 8, 10, 12, 16)
"""A common hash may also be cut down to so many of its last digits."""

_SHORTEST, _LIKELY, CERTAIN = 6, 8, 12
"""So many characters of a hash count in a value's place, anywhere in a short text, and anywhere at all."""
_SHORT_TEXT = 2_000
# Each of these patterns starts with a set of characters, since a look behind there would slow the search.
_WORD_STARTS = {size: re.compile(rf"[^a-z0-9](?=([a-z0-9+/]{{{size}}}))") for size in (_SHORTEST, CERTAIN)}
_IN_GROUPS = re.compile(r"[0-9a-f](?<![0-9a-z].)[0-9a-f]{1,7}+(?:[+:. ][0-9a-f]{2,12}+){2,}(?![0-9a-z])")
_UNGROUPED = str.maketrans("", "", "+:. ")

_HEX_RUNS = {size: re.compile(rf"[0-9a-f]{{{size},}}") for size in (_SHORTEST, CERTAIN)}
_GLUED = 3
"""A label such as "id" may end in fewer hexadecimal digits than these."""
_MAY_BE_BASE64 = re.compile(r"[a-z][A-Z]|[G-Zg-z]\d|\d[G-Zg-z]|[A-Z]{7}|=|[a-z]{12}")
_LONG_NUMBER = re.compile(r"\d{18}")
_UUID = re.compile(r"[0-9a-fA-F]{8}-?[0-9a-fA-F]{4}-?[35]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


Disguises = dict[str, str]
"""This maps each way to write a value to the name of that form, such as "Base64" or "an MD5 hash"."""


class Looks(NamedTuple):
    """Says which spellings of a hash a text may hold, so that no time goes on the others."""

    base64: bool = True
    number: bool = True
    uuid: bool = True
    sizes: frozenset[int] = _USUAL_SIZES

    @classmethod
    def of(cls, text: str) -> "Looks":
        sizes = {len(run) // 2 for run in _HEX_RUNS[_SHORTEST].findall(text[:_SHORT_TEXT].lower())}
        base64 = bool(_MAY_BE_BASE64.search(text))
        usual = _USUAL_SIZES if base64 or len(text) > _SHORT_TEXT else frozenset({32, 64})
        return cls(base64, bool(_LONG_NUMBER.search(text)), bool(_UUID.search(text)), usual | sizes)


def hashes_of(value: str, looks: Looks = Looks()) -> Disguises:  # noqa: B008  (it is a tuple)
    """Lists the unkeyed standard hashes of a value in the spelling of `Tokens`.

    The common ones are also taken of the value in another case, and without its separators.

    >>> hashes_of("")["d41d8cd98f00b204e9800998ecf8427e"]
    'an MD5 hash'
    """
    bare, data = _NOT_ALPHANUMERIC.sub("", value), _bytes(value)
    spellings = map(_bytes, dict.fromkeys([value, value.lower(), value.upper(), bare, bare.lower()]))
    common = {
        new(one, usedforsecurity=False).digest(): name for one in spellings for name, new in _COMMON.items()
    }
    digests = common | {new(data).digest(): name for name, new in _RARE}
    digests |= {shake(data).digest(32): "a SHAKE hash" for shake in (hashlib.shake_128, hashlib.shake_256)}
    for name, blake, most in _BLAKES:
        digests |= {blake(data, digest_size=size).digest(): name for size in looks.sizes if size <= most}
    found = {digest.hex(): name for digest, name in digests.items()}
    found |= {digest.hex()[-size:]: name for digest, name in common.items() for size in _ENDINGS}
    if looks.base64:
        found |= {
            b2a_base64(digest).decode().lower().strip("=+/\n"): name for digest, name in digests.items()
        }
        found |= {b32encode(digest[:10]).decode().lower(): name for digest, name in list(common.items())[:3]}
    if looks.number:
        found |= {
            str(int.from_bytes(part)): name
            for digest, name in common.items()
            for part in (digest, digest[:8])
        }
    if looks.uuid:
        spaces = (uuid.NAMESPACE_DNS, uuid.NAMESPACE_URL, uuid.NAMESPACE_OID, uuid.NAMESPACE_X500)
        name = data.decode(errors="replace")
        found |= {
            new(space, name).hex: "a UUID made of it" for new in (uuid.uuid3, uuid.uuid5) for space in spaces
        }
    crc = zlib.crc32(data)
    return found | dict.fromkeys([f"{crc:08x}", f"{crc:x}", str(crc)], "a CRC-32")


def encodings_of(value: str, with_base85: bool = True) -> Disguises:
    """Lists the usual encodings of a whole value: `encodings_of("Ann")["QW5u"]` is `"Base64"`."""
    data = _bytes(value)
    encoded = {b64encode(data, alphabet).rstrip(b"="): "Base64" for alphabet in (b"+/", b"-_")}
    for text, form in (
        (b32encode(data), "Base32"),
        (b32hexencode(data), "Base32"),
        (data.hex().encode(), "hex"),
    ):
        encoded |= dict.fromkeys([text.rstrip(b"=").upper(), text.rstrip(b"=").lower()], form)
    if with_base85:
        encoded |= dict.fromkeys([b85encode(data), a85encode(data)], "Base85")
    return {text.decode(): form for text, form in encoded.items()}


def _bytes(value: str) -> bytes:
    return value.encode(errors="surrogatepass")


class Found(NamedTuple):
    """Says which disguise a text has, and how many of its characters."""

    form: str
    text: str


class Tokens:
    """Holds the starts of a text's tokens, so that looking for a hash takes no longer in a long text.

    The text is read in lower case, and with the standard characters of Base64 for the URL-safe ones. The
    longer it is, the more characters of a hash it has by chance, and so the more it must have.
    """

    def __init__(self, text: str) -> None:
        self._text = text.lower().replace("-", "+").replace("_", "/")
        if in_groups := _IN_GROUPS.findall(self._text):  # as in b1:28:1d, or in a UUID
            self._text = "\n".join(in_groups).translate(_UNGROUPED) + "\n" + self._text
        self._size = size = _SHORTEST if len(text) <= _SHORT_TEXT else CERTAIN
        self._starts = set(_WORD_STARTS[size].findall(f" {self._text}"))
        runs = set(_HEX_RUNS[size].findall(self._text))
        for start in range(_GLUED):
            self._starts.update([run[start : start + size] for run in runs])
        self._starts.update(self._text[start : start + size] for start in range(1, size))

    def first_of(self, hashes: Disguises, in_place: bool = False) -> Found | None:
        """Returns the first of some hashes that stands in the text, whole or cut short, or None.

        `in_place` says that the text is what replaced the value, where fewer characters are evidence enough.
        """
        for digest in [one for one in hashes if one[: self._size] in self._starts]:
            if self._size == CERTAIN:
                return Found(hashes[digest], digest[:CERTAIN])
            at = self._text.find(digest[:_SHORTEST])
            shared = shared_start(digest, self._text[at : at + len(digest)])
            is_whole_token = not self._text[at + shared : at + shared + 1].isalnum()
            if shared >= _LIKELY or (in_place and is_whole_token):
                return Found(hashes[digest], digest[:shared])
        return None
