"""What escapes, colours and encodings hide. A decoder returns nothing for text that it cannot change."""

import html
import re
import zlib
from base64 import b32decode
from binascii import a2b_base64, a2b_qp
from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import unquote

from .code_pages import as_text
from .pieces import joined_fields

# Any number of backslashes, for JSON inside JSON.
_BACKSLASH = re.compile(r"\\++(?:u([0-9a-fA-F]{4})|(x[0-9a-fA-F]{2}(?:\\+x[0-9a-fA-F]{2})*)|([nrt]))?")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{11,}(?:\r?\n[ \t]*[A-Za-z0-9+/_-]+)*")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_READABLE = re.compile(r"[^\x00-\x08\x0e-\x1f\ufffd]{8,}")
_BASE32 = re.compile(r"[A-Z2-7]{15,}")
_PACKED = re.compile(r"\b(?:H4sI|e[AFJN])[A-Za-z0-9+/_-]{16,}")  # how gzip and zlib start in base64
_MOST_UNPACKED = 1 << 22
_HEX = re.compile(r"(?i)[0-9a-f]{2}(?:(?:[:-]|,?\s*+(?:0x)?)[0-9a-f]{2}){7,}+[0-9a-f]?")
_NOT_HEX = re.compile(r"(?i)0x|[^0-9a-f]")
_DUMP_ROW = re.compile(
    r"(?im)^[ \t]*[0-9a-f]{4,8}:? +((?:[0-9a-f]{2} ?){1,8}(?: ?[0-9a-f]{2} ?){0,8})(?= |$)"
)
_BYTE_LIST = re.compile(r"\[\s*+\d{1,3}(?:[,\s]++\d{1,3}){7,}+")
_OCTAL = re.compile(r"\\(?<!\\\\)\\*+([0-3][0-7]{2})")
_COLOUR = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\(B")
_TAG = re.compile(r"</?[A-Za-z][^<>\n]*>")


def _in_lines(escape: str, decode: Callable[[str], str]) -> Callable[[str], str]:
    search = re.compile(escape).search

    def decoder(text: str) -> str:
        if not search(text):
            return ""
        lines = text.split("\n")
        chosen = {number for number, line in enumerate(lines) if search(line)}
        chosen.update([number + 1 for number in chosen if lines[number].endswith(("=", "=\r"))])
        escaped = "\n".join(line for number, line in enumerate(lines) if number in chosen)
        decoded = decode(escaped)
        return decoded if decoded != escaped else ""

    return decoder


def _backslash(match: re.Match[str]) -> str:
    if match[1]:
        return chr(int(match[1], 16))
    if not match[2]:
        return _CONTROLS.get(match[3], "")
    # The repr of bytes spells UTF-8 this way, and ascii() spells Latin-1.
    text = bytes.fromhex(re.sub(r"[\\x]", "", match[2])).decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), text)


def _quoted_printable(text: str) -> str:
    return as_text(a2b_qp(text.encode(errors="replace")))


def _base64(text: str) -> str:
    """Nothing says where in a run the encoding starts, so all four alignments are read."""
    runs = ("".join(run.split()) for run in _BASE64.findall(text))
    joined = "".join(run + "A" * (4 - len(run) % 4) + "////" for run in runs).encode().translate(_URL_SAFE)
    decoded = b"".join(a2b_base64(joined[shift:] + b"A" * shift) for shift in range(4) if joined)
    return _readable(decoded)


def _base32(text: str) -> str:
    return _readable(b"\1".join(b32decode(run + "A" * (-len(run) % 8)) for run in _BASE32.findall(text)))


def _packed(text: str) -> str:
    unpacked = []
    for run in _PACKED.findall(text):
        data = a2b_base64(run.encode().translate(_URL_SAFE) + b"A" * (-len(run) % 4))
        with suppress(zlib.error):  # it only began like compressed data
            unpacked.append(as_text(zlib.decompressobj(wbits=47).decompress(data, _MOST_UNPACKED)))
    return "\n".join(unpacked)


def _hex(text: str) -> str:
    """Runs of bytes, read at both alignments, and the rows of a hex dump without their margins."""
    runs = [*_HEX.findall(text), *_DUMP_ROW.findall(text)]
    digits = _NOT_HEX.sub("", "".join(runs))
    even = len(digits) // 2 * 2
    return _readable(bytes.fromhex(digits[:even]) + bytes.fromhex(f"{digits}0"[1 : even + 1]))


def _byte_lists(text: str) -> str:
    numbers = re.findall(r"\d+", " ".join(_BYTE_LIST.findall(text)))
    return _readable(bytes(min(int(number), 255) for number in numbers))


def _octal(text: str) -> str:
    as_hex = _OCTAL.sub(lambda match: f"\\x{int(match[1], 8):02x}", text)
    return _BACKSLASH.sub(_backslash, as_hex)


def _without_colours(text: str) -> str:
    plain, count = _COLOUR.subn("", text)
    return plain if count else ""


def _readable(data: bytes) -> str:
    """The stretches that are text. Without its zero bytes, Latin UTF-16 is text too."""
    return "\n".join(_READABLE.findall(data.replace(b"\0", b"").decode(errors="replace")))


DECODERS: Mapping[str, Callable[[str], str]] = {
    "JSON-escaped": _in_lines(r"\\[uxnrt/]", lambda text: _BACKSLASH.sub(_backslash, text)),
    "URL-escaped": _in_lines(r"%[0-9a-fA-F]{2}", lambda text: unquote(text, errors="surrogateescape")),
    "HTML-escaped": _in_lines(r"&(?:#\w{1,8}|[A-Za-z]\w{1,30};)", html.unescape),
    "quoted-printable": _in_lines(r"(?m)=(?:[C-F][0-9A-F]=[89AB][0-9A-F]|\r?$)", _quoted_printable),
    "octal-escaped": _in_lines(r"\\[0-3][0-7]{2}", _octal),
    "in base64": _base64,
    "in base32": _base32,
    "compressed, in base64": _packed,
    "in hex": _hex,
    "as a list of bytes": _byte_lists,
    "between colour codes": _without_colours,
    "between tags": _in_lines(_TAG.pattern, lambda text: _TAG.sub("", text)),
    "in pieces": joined_fields,
}
