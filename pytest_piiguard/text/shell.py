"""Commands and paths that a person will paste into a shell, on Windows too."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path


def command_line(words: Iterable[str]) -> str:
    """Quotes what needs it: `command_line(["pytest", "-k", "pl"])` is `"pytest -k pl"`."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(map(_quoted_for_windows, words))


def command_words(line: str) -> list[str]:
    """The reverse of `command_line`."""
    if sys.platform != "win32":
        return shlex.split(line)
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape, words.quotes = True, "", "", '"'
    return list(words)


def relative(path: Path | str, folder: Path | str = os.curdir) -> str:
    """A path as it is typed in a folder. On Windows, one on another drive stays whole."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return str(path)


def _quoted_for_windows(word: str) -> str:
    """cmd.exe knows only double quotes, and a backslash is part of a path."""
    return word if re.fullmatch(r"[\w@+=:,./\\-]+", word) else '"' + word.replace('"', '""') + '"'
