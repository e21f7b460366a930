"""Tells a path that was given as a string from text."""

import os
import re
from pathlib import Path

from .canary import CanaryError

_SUFFIX = re.compile(
    r"(?i)[^/\\]\.(?:log|txt|out|err|jsonl?|ndjson|[ct]sv|xml|html|ya?ml|eml|db|sqlite3?|gz|bz2|xz|zip)"
    r"(?:\.[\d-]+)?$"
)
_LONGEST = 1024


def names_a_path(text: str) -> bool:
    return bool(text.strip("./\\")) and (os.path.isfile(text) or os.path.isdir(text))


def refuse_mistyped_paths(target: object) -> None:
    """A path with a typo would be searched as text, and pass. A list counts if it holds only paths."""
    given = target if isinstance(target, list | tuple | set | frozenset) else [target]
    missing = []
    for one in given:
        if isinstance(one, os.PathLike) or (isinstance(one, str) and names_a_path(one)):
            continue
        if not (isinstance(one, str) and _looks_like_a_path(one)):
            return
        missing.append(one)
    if missing:
        raise CanaryError(
            f"{missing[0]!r} looks like a path, but there is no such file or folder; "
            "to check it as text, pass it as bytes"
        )


def _looks_like_a_path(text: str) -> bool:
    if len(text) > _LONGEST or not text.isprintable() or "://" in text:
        return False
    path = Path(text)
    if _SUFFIX.search(text) and " " not in text:
        return True
    if " " in path.name and not _SUFFIX.search(text):
        return False
    if text.startswith(("./", "../", "~/")):
        return True
    # The route /home/feed starts in a folder that exists, so an absolute path needs two of them.
    least = 3 if path.is_absolute() else 1
    return any(len(folder.parts) >= least and os.path.isdir(folder) for folder in path.parents)
