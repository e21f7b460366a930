"""Escapes users' text for Markdown.

The text must stay text. It may not become a link, an image, a mention, a tag or a new table cell.
"""

import re
from itertools import groupby

from ..text.printing import printable

COMMENT_LIMIT = 65_000
"""This is in UTF-8 bytes. GitHub refuses a comment of more than 65,536 characters."""

_WORD = r"[^\W_]+(?:[_'-][^\W_]+)*"
_NUMBER = r"[-+]?\d[\d.,/%-]*"
_HARMLESS = re.compile(rf"\(?(?:{_WORD}|{_NUMBER})\)?[,;:.]?|\[{_NUMBER}|{_NUMBER}\]|[→…-]|")
_LINKED = re.compile(r"GH-\d", re.IGNORECASE)  # GitHub takes it for an issue
_OPENS_A_BLOCK = re.compile(r"(?:-|\d+[.)]) ")
_JOINER = re.compile(r"((?<![\x00-\x7f\d])[\u200c\u200d])")


def legible(text: str) -> str:
    """Escapes text as `printable` does, but keeps the joiners that Persian and Hindi spelling needs."""
    return "".join(part if at % 2 else printable(part) for at, part in enumerate(_JOINER.split(text)))


def code(text: str) -> str:
    """Puts text in a code span, with more backticks around it than any run of them inside it."""
    text = legible(text)
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " * (text[:1] in "` " or text[-1:] in "` ")
    return f"{ticks}{pad}{text}{pad}{ticks}"


def prose(text: str) -> str:
    """Keeps plain words and numbers as they are, and puts all else in code spans, where no markup acts."""
    text = legible(text).strip()
    if _OPENS_A_BLOCK.match(text):
        return code(text)
    runs = groupby(text.split(" "), lambda word: bool(_HARMLESS.fullmatch(word)) and not _LINKED.search(word))
    return " ".join(" ".join(words) if harmless else _quoted(" ".join(words)) for harmless, words in runs)


def _quoted(text: str) -> str:
    """Puts text in a code span, but leaves a final comma, semicolon or colon outside it."""
    return code(text[:-1]) + text[-1] if len(text) > 1 and text[-1] in ",;:" else code(text)


def table_row(cells: list[str]) -> str:
    return "| " + " | ".join(prose(cell).replace("|", r"\|") for cell in cells) + " |"


def fenced(lines: list[str]) -> str:
    """Puts shell commands in a code block that no backticks inside them can close."""
    text = "\n".join(map(printable, lines))
    ticks = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks}sh\n{text}\n{ticks}"


def within_limit(blocks: list[str], notice: str) -> str:
    """Joins as many blocks as fit in a comment, and ends with `notice` if some did not.

    It leaves out whole blocks, so that no code span is cut open.
    """
    kept, room = [], COMMENT_LIMIT - len(notice.encode()) - 2
    for block in blocks:
        if (size := len(block.encode()) + 2) <= room:
            kept.append(block)
            room -= size
    return "\n\n".join(kept + [notice] * (len(kept) < len(blocks))) + "\n"
