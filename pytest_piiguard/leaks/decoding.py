"""What escapes, colours and encodings hide. A decoder returns nothing for text that it cannot change."""

import html
import re
import zlib
from base64 import b32decode
from binascii import a2b_base64, a2b_qp
from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import unquote

from ..text.escapes import URL_ESCAPE, without_backslashes, without_octal
from .code_pages import as_text
from .pieces import joined_fields

# A pattern that starts with one plain character or set, not with a repeat, is searched several times faster.
_BASE64 = re.compile(r"[A-Za-z0-9+/_-][A-Za-z0-9+/_-]{10,}+(?:\r?\n[ \t]*[A-Za-z0-9+/_-]+)*")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_READABLE = re.compile(r"[^\x00-\x08\x0e-\x1f\ufffd][^\x00-\x08\x0e-\x1f\ufffd]{7,}")
_BASE32 = re.compile(r"[A-Z2-7][A-Z2-7]{14,}")
_PACKED = re.compile(r"(?:H4sI|e[AFJN](?<![A-Za-z0-9]..))[A-Za-z0-9+/_-]{16,}")  # how gzip and zlib start
_MOST_UNPACKED = 1 << 22
_DIGIT = "[0-9a-fA-F]"
# Logs are full of digits. With each hex digit as "0" and each separator as " ", a run starts with plain text.
_HEX_SHAPES = bytes.maketrans(b"123456789abcdefABCDEF:-\n", b"0" * 21 + b" " * 3)
_HEX_RUNS = (
    re.compile(b"0" * 16 + rb"0*+(?: 00++)*"),
    re.compile(b"00 " * 7 + rb"00(?: ++00)*"),
    re.compile(b"0000 " * 3 + rb"0000(?: (?:00)++)*"),
)
_HEX_LITERALS = re.compile(rf"0x{_DIGIT}{_DIGIT}(?:[\s,]*+0x{_DIGIT}{_DIGIT}){{7,}}")
_NOT_HEX = re.compile(r"0x|[\s,:-]+")
_DUMP_ROW = re.compile(rf"\n[ \t]*+{_DIGIT}{{4,8}}+:? ((?:  ?{_DIGIT}{_DIGIT}|{_DIGIT}{_DIGIT}){{1,16}})\b")
_BYTE_LIST = re.compile(r"\[\s*+\d{1,3}(?:[,\s]++\d{1,3}){7,}+")
_COLOUR = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)")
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
    shapes = text.encode("ascii", "replace").translate(_HEX_SHAPES)
    runs = []
    for pattern in _HEX_RUNS:
        runs += [text[run.start() : run.end()] for run in pattern.finditer(shapes)]
    runs += _HEX_LITERALS.findall(text)
    runs.append("".join(_DUMP_ROW.findall(f"\n{text}")))
    digits = _NOT_HEX.sub("", "ffff".join(runs))  # no text holds that byte, so it parts the runs
    even = len(digits) // 2 * 2
    return _readable(bytes.fromhex(digits[:even]) + bytes.fromhex(f"{digits}0"[1 : even + 1]))


def _byte_lists(text: str) -> str:
    numbers = re.findall(r"\d+", " ".join(_BYTE_LIST.findall(text)))
    return _readable(bytes(min(int(number), 255) for number in numbers))


def _without_colours(text: str) -> str:
    plain, count = _COLOUR.subn("", text)
    return plain if count else ""


def _readable(data: bytes) -> str:
    """The stretches that are text. Without its zero bytes, Latin UTF-16 is text too."""
    return "\n".join(_READABLE.findall(data.replace(b"\0", b"").decode(errors="replace")))


DECODERS: Mapping[str, Callable[[str], str]] = {
    "JSON-escaped": _in_lines(r"\\[uxnrt/]", without_backslashes),
    "URL-escaped": _in_lines(URL_ESCAPE, lambda text: unquote(text, errors="surrogateescape")),
    "HTML-escaped": _in_lines(r"&(?:#\w{1,8}|[A-Za-z]\w{1,30};)", html.unescape),
    "quoted-printable": _in_lines(r"(?m)=(?:[C-F][0-9A-F]=[89AB][0-9A-F]|\r?$)", _quoted_printable),
    "octal-escaped": _in_lines(r"\\[0-3][0-7]{2}", without_octal),
    "in base64": _base64,
    "in base32": _base32,
    "compressed, in base64": _packed,
    "in hex": _hex,
    "as a list of bytes": _byte_lists,
    "between colour codes": _without_colours,
    "between tags": _in_lines(_TAG.pattern, lambda text: _TAG.sub("", text)),
    "in pieces": joined_fields,
}
