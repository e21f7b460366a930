"""Reads text that is written with escapes: `Zo&#235;` can be read, and must not pass for hidden."""

import codecs
import html
import json
import re
from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

URL_ESCAPE = "%[0-9A-Fa-f]{2}"

# Any number of backslashes, for JSON inside JSON.
_BACKSLASH = re.compile(r"\\++(?:u([0-9a-fA-F]{4})|(x[0-9a-fA-F]{2}(?:\\+x[0-9a-fA-F]{2})*)|([nrt]))?")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_OCTAL = re.compile(r"\\(?<!\\\\)\\*+([0-3][0-7]{2})")
_MAY_BE_ESCAPED = re.compile(r"[&%\\\xc2-\xf4\U000e0020-\U000e007e]")
_MOST_SEARCHED = 5_000
_DECODERS: dict[str, Callable[[str], str]] = {
    r"(?:&#?\w{2,8};)+": html.unescape,
    f"(?:{URL_ESCAPE})+": unquote,
    r"(?:\\u[0-9A-Fa-f]{4}|\\[nrt])+": lambda run: json.loads(f'"{run}"'),
    r"(?:\\x[0-9A-Fa-f]{2})+": lambda run: codecs.decode(run, "unicode_escape"),
    r"(?:\\u\{[0-9A-Fa-f]{1,5}\})+": lambda run: "".join(
        chr(int(one, 16)) for one in run[3:-1].split("}\\u{")
    ),
    # Tag characters, which are invisible copies of ASCII.
    "[\U000e0020-\U000e007e]+": lambda run: "".join(chr(ord(one) - 0xE0000) for one in run),
    # UTF-8 that was read as Latin-1. It comes last, since \xNN decodes to it.
    r"(?:[\xc2-\xf4][\x80-\xbf]+)+": lambda run: run.encode("latin-1").decode(errors="replace"),
}


def without_added_escapes(text: str, reply: str) -> str:
    """Undoes the escapes that only the reply has: `without_added_escapes("Zoë", "Zo&#235;")` is `"Zoë"`."""
    if not _MAY_BE_ESCAPED.search(reply):
        return reply
    for pattern, decode in _DECODERS.items():
        if decode is unquote and reply.count("%") <= text.count("%") and "%25" not in reply:
            continue  # each % is the text's own, and only stands before a token
        own = "\n".join(dict.fromkeys(re.findall(pattern, text)))
        reply = re.sub(pattern, partial(_decoded, set(own.split("\n")), own[:_MOST_SEARCHED], decode), reply)
    return reply


def _decoded(runs: set[str], first_runs: str, decode: Callable[[str], str], run: re.Match[str]) -> str:
    """Decodes a run of escapes, unless the original text has the same run, or it is a part of one."""
    return run[0] if run[0] in runs or run[0] in first_runs else decode(run[0])


def without_backslashes(text: str) -> str:
    r"""Reads the escapes of JSON and `repr`, at any depth: `without_backslashes(r"Zo\\u00eb")` is `"Zoë"`."""
    return _BACKSLASH.sub(_unescaped, text)


def without_octal(text: str) -> str:
    r"""Reads octal bytes, as git and PostgreSQL write them, besides what `without_backslashes` reads.

    For example, `without_octal(r"Zo\303\253")` is `"Zoë"`.
    """
    return without_backslashes(_OCTAL.sub(lambda match: f"\\x{int(match[1], 8):02x}", text))


def _unescaped(escape: re.Match[str]) -> str:
    """Returns the text that one match of `_BACKSLASH` stands for. Backslashes alone stand for nothing."""
    code_point, hex_bytes, control = escape.groups()
    if code_point:
        return chr(int(code_point, 16))
    if not hex_bytes:
        return _CONTROLS.get(control, "")
    # The repr of bytes spells UTF-8 this way, and ascii() spells Latin-1.
    text = bytes.fromhex(re.sub(r"[\\x]", "", hex_bytes)).decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), text)
