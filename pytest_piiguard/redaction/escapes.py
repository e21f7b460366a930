"""Undoes the escapes that a redactor added: `Zo&#235;` can be read, and must not pass for hidden."""

import codecs
import html
import json
import re
from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

_DECODERS: dict[str, Callable[[str], str]] = {
    r"(?:&#?\w{2,8};)+": html.unescape,
    r"(?:%[0-9A-Fa-f]{2})+": unquote,
    r"(?:\\u[0-9A-Fa-f]{4}|\\[nrt])+": lambda run: json.loads(f'"{run}"'),
    r"(?:\\x[0-9A-Fa-f]{2})+": lambda run: codecs.decode(run, "unicode_escape"),
    # UTF-8 that was read as Latin-1. It comes last, since \xNN decodes to it.
    r"(?:[\xc2-\xf4][\x80-\xbf]+)+": lambda run: run.encode("latin-1").decode(errors="replace"),
}


def unescaped(text: str, reply: str) -> str:
    for pattern, decode in _DECODERS.items():
        reply = re.sub(pattern, partial(_decoded, text, decode), reply)
    return reply


def _decoded(text: str, decode: Callable[[str], str], run: re.Match[str]) -> str:
    return run[0] if run[0] in text else decode(run[0])
