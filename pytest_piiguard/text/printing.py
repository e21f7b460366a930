"""Prepares text for people to read.

`printable` makes sure that nothing in a user's text can act on a terminal, or hide. `command_line` and
`relative` write commands and paths that a person can paste into a shell, on Windows too. The rest helps to
word and lay out messages.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from ..model import Range

LISTED = 8


def printable(text: str) -> str:
    r"""Spells out control and invisible characters: `printable("a\x1b")` is `r"a\x1b"`."""
    if text.isprintable():
        return text
    return "".join(one if one.isprintable() else one.encode("unicode_escape").decode() for one in text)


def printable_lines(text: str) -> str:
    """Does what `printable` does, but keeps the line breaks."""
    return "\n".join(map(printable, text.split("\n")))


def counted(count: int, one: str, many: str = "") -> str:
    """Returns a number with its noun: `counted(2, "leak")` is `"2 leaks"`."""
    plural = many or f"{one}s"
    return f"{count} {one if count == 1 else plural}"


def clipped(text: str, most: int = 200) -> str:
    """Cuts a text to at most so many characters: `clipped("abcdef", 4)` is `"abc…"`."""
    return text if len(text) <= most else text[: most - 1] + "…"


def around(text: str, start: int, end: int, context: int) -> Range:
    r"""Widens a range on each side, but not past a line break: `around("a\nbcdef", 3, 4, 2)` is `(2, 6)`."""
    before = text[max(start - context, 0) : start].rpartition("\n")[2]
    after = text[end : end + context].partition("\n")[0]
    return start - len(before), min(end + len(after), len(text))


def listed(names: Iterable[str], most: int | None = LISTED) -> str:
    """Lists the first few distinct names: `listed(["a", "a", "b", "c"], 2)` is `"a, b and 1 more"`."""
    distinct = list(dict.fromkeys(names))
    shown = distinct[:most]
    left_out = len(distinct) - len(shown)
    return ", ".join(shown) + (f" and {left_out} more" if left_out else "")


def width(text: str) -> int:
    """Counts the columns that a printable text takes in a terminal: `width("王 é")` is `4`."""
    from wcwidth import wcswidth  # only a failure needs it

    return wcswidth(text)


def command_line(words: Iterable[str]) -> str:
    """Joins words into a command, and quotes those that need it.

    For example, `command_line(["pytest", "-k", "pl"])` is `"pytest -k pl"`.
    """
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(map(_quoted_for_windows, words))


def command_words(line: str) -> list[str]:
    """Splits a command into its words, which is the reverse of `command_line`."""
    if sys.platform != "win32":
        return shlex.split(line)
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape, words.quotes = True, "", "", '"'
    return list(words)


def toml_key(name: str) -> str:
    """Writes a name as a TOML key, in quotes if it needs them."""
    if re.fullmatch(r"[A-Za-z0-9_-]+", name):
        return name
    plain = (one if one.isprintable() and one not in '"\\' else f"\\U{ord(one):08X}" for one in name)
    return f'"{"".join(plain)}"'


def relative(path: Path | str, folder: Path | str = os.curdir) -> str:
    """Returns a path as it is typed in a folder. On Windows, one on another drive stays whole."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return str(path)


def relative_posix(path: Path | str, folder: Path | str = os.curdir) -> str:
    """Returns a `relative` path with forward slashes, for a file or a command that any system may use."""
    return Path(relative(path, folder)).as_posix()


def _quoted_for_windows(word: str) -> str:
    """Quotes a word for cmd.exe, which knows only double quotes and takes a backslash as part of a path."""
    return word if re.fullmatch(r"[\w@+=:,./\\-]+", word) else '"' + word.replace('"', '""') + '"'
