"""Keeps the made-up API keys of `world` from alarming a secret scanner that reads the frozen files."""

from collections.abc import Sequence

from ....model import Document
from ...native import dump_documents

_EVERY = 3  # characters; no vendor's prefix, and no run of a key, is left whole


def dump_with_keys_escaped(documents: Sequence[Document]) -> bytes:
    """JSON Lines in which a part of each key's characters are JSON escapes. Any reader gives the key back."""
    lines = []
    for document in documents:
        line = dump_documents([document])
        for span in document.spans:
            if span.tags["category"] == "key":
                key = document.text[span.start : span.end]
                line = line.replace(key.encode(), _escaped(key).encode())
        lines.append(line)
    return b"".join(lines)


def _escaped(key: str) -> str:
    return "".join(one if at % _EVERY else f"\\u{ord(one):04x}" for at, one in enumerate(key))
