"""Undoes the escapes, colours and encodings that can hide a value in a text.

`DECODERS` lists the decoders. Each takes a text and returns what it could decode, or the empty string if it
can change nothing. `layers` applies them one after another, as for JSON inside Base64.
"""

import html
import re
import zlib
from base64 import b32decode
from binascii import a2b_base64, a2b_qp
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple
from urllib.parse import unquote

from ..text.escapes import URL_ESCAPE, without_backslashes, without_octal

_MOST_LAYERS = 3

_FIELD = re.compile(r"""\b(\w++)["']?[:=] ?(?=b?(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'))""")

_INDEX = re.compile(r"""index["']?[:=] ?(\d+)""")

_PLAIN_EVENT = re.compile(r"data:(?<![^\n]data:) ?+(?!\{\")([^\r\n]*)")


# A pattern that starts with one plain character or set, not with a repeat, is searched several times faster.
_BASE64 = re.compile(r"[A-Za-z0-9+/_-][A-Za-z0-9+/_-]{10,}+(?:\r?\n[ \t]*[A-Za-z0-9+/_-]+)*")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_READABLE = re.compile(r"[^\x00-\x08\x0e-\x1f\ufffd][^\x00-\x08\x0e-\x1f\ufffd]{7,}")
# With each character of the alphabet as "2", a run starts with plain text, as those of hex below do.
_BASE32_SHAPES = [
    bytes.maketrans(f"{one}34567".encode(), b"2" * 31) for one in (ascii_uppercase, ascii_lowercase)
]
_BASE32_RUN = re.compile(b"2" * 15 + b"2*")
_SHORT_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{2,14}(?![A-Za-z0-9+/])")
_MOST_SHORT_WORDS = 500
_COMPRESSED = re.compile(r"(?:H4sI|e[AFJN](?<![A-Za-z0-9]..))[A-Za-z0-9+/_-]{16,}")  # how gzip and zlib start
_MOST_UNPACKED = 1 << 22
_HEX_DIGIT = "[0-9a-fA-F]"
# Logs are full of digits. With each hex digit as "0" and each separator as " ", a run starts with plain text.
_HEX_SHAPES = bytes.maketrans(b"123456789abcdefABCDEF:-\n", b"0" * 21 + b" " * 3)
_HEX_RUNS = (
    re.compile(b"0" * 16 + rb"0*+(?: 00++)*"),
    re.compile(b"00 " * 7 + rb"00(?: ++00)*"),
    re.compile(b"0000 " * 3 + rb"0000(?: (?:00)++)*"),
)
_HEX_LITERALS = re.compile(rf"0x{_HEX_DIGIT}{_HEX_DIGIT}(?:[\s,]*+0x{_HEX_DIGIT}{_HEX_DIGIT}){{7,}}")
_NOT_HEX = re.compile(r"0x|[\s,:-]+")
_DUMP_ROW = re.compile(
    rf"\n[ \t]*+{_HEX_DIGIT}{{4,8}}+:? ((?:  ?{_HEX_DIGIT}{_HEX_DIGIT}|{_HEX_DIGIT}{_HEX_DIGIT}){{1,16}})\b"
)
_BYTE_LIST = re.compile(r"\[\s*+\d{1,3}(?:[,\s]++\d{1,3}){7,}+")
_QUOTED_PRINTABLE = r"(?m)=(?:[C-F][0-9A-F]=[89AB][0-9A-F]|\r?$)"
_COLOUR = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)")
_TAG = re.compile(r"</?[A-Za-z][^<>\n]*>")


def as_text(data: bytes) -> str:
    """Reads UTF-8 and keeps every other byte, so that it can be searched for too."""
    return data.decode(errors="surrogateescape")


def _in_lines(escape: str, decode: Callable[[str], str]) -> Callable[[str], str]:
    """Returns a decoder that applies `decode` only to the lines that match the pattern `escape`.

    A chosen line that ends in "=" takes the next one along, as quoted-printable continues there.
    """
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
    """Decodes the runs that look like Base64, in its standard or URL-safe alphabet.

    Nothing says where in a run the encoding starts, so all four alignments are read.
    """
    runs = ("".join(run.split()) for run in _BASE64.findall(text))
    joined = "".join(run + "A" * (4 - len(run) % 4) + "////" for run in runs).encode().translate(_URL_SAFE)
    decoded = b"".join(a2b_base64(joined[shift:] + b"A" * shift) for shift in range(4) if joined)
    return _readable(decoded)


def _base32(text: str) -> str:
    data = text.encode("ascii", "replace")
    found = [run for shapes in _BASE32_SHAPES for run in _BASE32_RUN.finditer(data.translate(shapes))]
    runs = [text[run.start() : run.end()] for run in found]
    return _readable(b"\1".join(b32decode(run.upper() + "A" * (-len(run) % 8)) for run in runs))


def short_base64(text: str) -> str:
    """Decodes each word that is the Base64 of a few characters: `short_base64("QW5u.MQ==")` is `"Ann 1"`.

    Many an ordinary word is, so this serves only where a short string is known to stand for a value.
    """
    decoded = []
    for word in _SHORT_BASE64.findall(text) if len(text) <= _MOST_SHORT_WORDS else ():
        if len(word) % 4 != 1 and (part := a2b_base64(word + "==").decode(errors="replace")).isprintable():
            decoded.append(part)
    return " ".join(one for one in decoded if "\ufffd" not in one)


def _compressed(text: str) -> str:
    """Decodes and unpacks the runs of Base64 that start as gzip or zlib data does."""
    unpacked = []
    for run in _COMPRESSED.findall(text):
        data = a2b_base64(run.encode().translate(_URL_SAFE) + b"A" * (-len(run) % 4))
        with suppress(zlib.error):  # it only began like compressed data
            unpacked.append(as_text(zlib.decompressobj(wbits=47).decompress(data, _MOST_UNPACKED)))
    return "\n".join(unpacked)


def _hex(text: str) -> str:
    """Decodes runs of hexadecimal bytes at both alignments, and the rows of a hex dump without margins."""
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
    """Decodes lists of decimal bytes, such as [74, 97, 110, ...]."""
    numbers = re.findall(r"\d+", " ".join(_BYTE_LIST.findall(text)))
    return _readable(bytes(min(int(number), 255) for number in numbers))


def _without_colours(text: str) -> str:
    plain, count = _COLOUR.subn("", text)
    return plain if count else ""


def _readable(data: bytes) -> str:
    """Returns the stretches of some bytes that are text. Without its zero bytes, Latin UTF-16 is text too."""
    return "\n".join(_READABLE.findall(data.replace(b"\0", b"").decode(errors="replace")))


def joined_fields(text: str) -> str:
    """Returns one line for each field name in a text, with all the values of that field in order.

    A streamed reply spreads a value over many chunks, and this makes it whole again.
    """
    fields: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    fields["data",] = _PLAIN_EVENT.findall(text)
    for line in text.split("\n"):
        if '"' not in line and "'" not in line:
            continue
        # Several choices or tool calls may take turns in one stream, each with its own index.
        indexes = _INDEX.findall(line)[:2]
        for name, double_quoted, single_quoted in _FIELD.findall(line):
            fields[name,].append(double_quoted or single_quoted)
            if indexes:
                fields[name, *indexes].append(double_quoted or single_quoted)
    lines = ["".join(values) for values in fields.values() if len(set(values)) > 1]
    return "\n".join(dict.fromkeys(lines))


class Decoder(NamedTuple):
    """Holds a function that undoes one form of writing, and the words for that form in a failure."""

    decode: Callable[[str], str]
    how: str
    """This describes a canary that was found, as in "stdout: in base64"."""
    form: str = ""
    """This names what a guard left, as in "left as Base64". Markup that only parts a value has no name."""


DECODERS = (
    Decoder(_in_lines(r"\\[uxnrt/]", without_backslashes), "JSON-escaped", "backslash escapes"),
    Decoder(_in_lines(URL_ESCAPE, partial(unquote, errors="surrogateescape")), "URL-escaped", "URL escapes"),
    Decoder(_in_lines(r"&(?:#\w{1,8}|[A-Za-z]\w{1,30};)", html.unescape), "HTML-escaped", "HTML escapes"),
    Decoder(_in_lines(_QUOTED_PRINTABLE, _quoted_printable), "quoted-printable", "quoted-printable"),
    Decoder(_in_lines(r"\\[0-3][0-7]{2}", without_octal), "octal-escaped", "octal escapes"),
    Decoder(_base64, "in base64", "Base64"),
    Decoder(_base32, "in base32", "Base32"),
    Decoder(_compressed, "compressed, in base64", "compressed Base64"),
    Decoder(_hex, "in hex", "hex"),
    Decoder(_byte_lists, "as a list of bytes", "a list of bytes"),
    Decoder(_without_colours, "between colour codes"),
    Decoder(_in_lines(_TAG.pattern, partial(_TAG.sub, "")), "between tags"),
    Decoder(joined_fields, "in pieces"),
)


class Layer(NamedTuple):
    """Holds a text after some decoding, and the decoders that led to it, the last one first."""

    text: str
    decoders: tuple[Decoder, ...] = ()


def layers(text: str, decoders: Sequence[Decoder] = DECODERS) -> Iterator[Layer]:
    """Yields a text, and then each different text that up to three decoders in a row make of it.

    >>> [layer.text for layer in layers("Zo%26%23235%3B")]
    ['Zo%26%23235%3B', 'Zo&#235;', 'Zoë']
    """
    found, known = [Layer(text)], {"", text}
    for layer in found:  # it grows meanwhile
        yield layer
        for decoder in decoders if len(layer.decoders) < _MOST_LAYERS else ():
            if (decoded := decoder.decode(layer.text)) not in known:
                known.add(decoded)
                found.append(Layer(decoded, (decoder, *layer.decoders)))


def kind_of_escapes(text: str) -> str:
    """Names the escapes that a text has: `kind_of_escapes("a%40b")` is `"URL escapes"`."""
    return next((one.form for one in DECODERS if one.form.endswith("escapes") and one.decode(text)), "")
