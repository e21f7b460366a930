"""Rewrites the patterns of the `regex` package, JavaScript, Java, Go and PCRE for Python's own parser."""

import re
import unicodedata
from functools import cache

_PROPERTY = r"\\[pP](?:\{[^}]*\}|[A-Z])"
_ESCAPE = rf"{_PROPERTY}|\\[xu]\{{[0-9a-fA-F]+\}}|\\k<\w+>|\\Q.*?\\E|\\."
_CLASS = r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]"
_FUZZY = r"\{[\d<=]*[eids](?:<=?\d[^}]*)?\}"
_TOKEN = re.compile(
    rf"{_ESCAPE}|{_CLASS}|\(\?[a-zA-Z01]+\)|\(\?<(?![=!])|\(\?\||{_FUZZY}|\(\?#[^)]*\)|.", re.DOTALL
)
_IN_CLASS = re.compile(rf"\\[dwsDWS]-|-\\[dwsDWS]|{_ESCAPE}|\[:\w+:\]|[\[&~|]", re.DOTALL)
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE, "a": re.ASCII}
_SPELLINGS = {
    r"\z": r"\Z",
    r"\h": r"[ \t\xa0]",
    r"\R": r"(?:\r\n|[\n\r])",
    r"\K": "",
    r"\m": r"\b",
    r"\M": r"\b",
}
_POSIX = {
    "alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": r"\s",
    "blank": r" \t", "punct": r"!-/:-@\[-`{-~", "xdigit": "0-9a-fA-F", "word": r"\w", "graph": "!-~",
    "print": " -~", "ascii": r"\x00-\x7f",
}  # fmt: skip
_ALIASES = {
    "letter": "l", "alphabetic": "l", "uppercaseletter": "lu", "lowercaseletter": "ll", "uppercase": "lu",
    "lowercase": "ll", "number": "n", "decimalnumber": "nd", "mark": "m", "punctuation": "p", "han": "cjk",
}  # fmt: skip
# Python's parser merges what alternatives have in common. This matches everywhere, and keeps them apart.
_APART = "|(?=)"


def for_python(source: str, flags: int) -> tuple[str, int]:
    """The pattern in Python's syntax, and its flags with those that were written inside it.

    >>> for_python(r"\\b(?i)(?<id>[[:digit:]]+)", 0)
    ('\\\\b(?P<id>[0-9]+)', 2)
    """
    rewritten = []
    at = 0
    while found := _TOKEN.match(source, at):
        token, at = found[0], found.end()
        if token == "#" and flags & re.VERBOSE:
            at += len(source[at:].partition("\n")[0])
        elif re.fullmatch(r"\(\?(?:[a-zA-QS-Z]|V[01])+\)", token):
            flags |= flags_of(token)
        else:
            rewritten.append(_rewritten(token))
    return "".join(rewritten), flags


def flags_of(letters: str) -> int:
    """The flags that letters such as "im" stand for. Those that change no match are passed over."""
    flags = 0
    for letter in letters:
        flags |= _FLAGS.get(letter, 0)
    return int(flags)


def _rewritten(token: str) -> str:
    if token == "|":
        return _APART
    if token == "(?<":
        return "(?P<"
    if token == "(?|":
        return "(?:"
    if re.fullmatch(_FUZZY, token):
        raise re.error("fuzzy matching is not supported")
    if token == "[^]":
        return r"[\s\S]"
    if token.startswith("[") and len(token) > 1:
        return "[" + _IN_CLASS.sub(lambda found: _in_class(found[0]), token[1:])
    if token.startswith((r"\p", r"\P")):
        return f"[{_in_class(token)}]"
    if token.startswith(r"\k<"):
        return f"(?P={token[3:-1]})"
    return _SPELLINGS.get(token, _escape(token))


def _in_class(token: str) -> str:
    if token.startswith("[:"):
        return _property(token[2:-2], negated=False)
    if token.startswith((r"\p", r"\P")):
        name = token[2:].strip("{}")
        return _property(name.lstrip("^"), negated=token.startswith(r"\P") != name.startswith("^"))
    if len(token) == 1:
        return "\\" + token
    if len(token) == 3:  # the hyphen of `[\w-.]` makes no range
        return token.replace("-", r"\-")
    return r" \t\xa0" if token == r"\h" else _escape(token)


def _escape(token: str) -> str:
    if token.startswith((r"\x{", r"\u{")):
        return re.escape(chr(int(token[3:-1], 16)))
    if token.startswith(r"\Q"):
        return re.escape(token[2:-2])
    return token


@cache
def _property(written: str, negated: bool) -> str:
    """A Unicode category or script as the inside of a class, for the Basic Multilingual Plane."""
    name = re.sub(r"^(?:.*=|is)|[_ ]", "", written.lower())
    if name in _POSIX and not negated:
        return _POSIX[name]
    name = _ALIASES.get(name, name)
    inside = bytearray(0xD800)
    for code in range(len(inside)):
        character = chr(code)
        if len(name) <= 2:
            inside[code] = unicodedata.category(character).lower().startswith(name)
        else:
            inside[code] = unicodedata.name(character, "").lower().startswith(name)
    if not any(inside):
        raise re.error(f"the Unicode property {written} is not known")
    runs = re.finditer(b"\0+" if negated else b"\1+", inside)
    return "".join(rf"\u{run.start():04x}-\u{run.end() - 1:04x}" for run in runs)
