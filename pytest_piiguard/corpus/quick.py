"""The quick part of a frozen corpus: `quick.json` beside its files, which names documents by their ids."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..errors import CorpusError
from ..model import Document
from . import shipped
from .base import entities_in

FILE = "quick.json"


class QuickPart(NamedTuple):
    """What a quick run takes of one language."""

    ids: frozenset[str]
    entities: frozenset[str]


@cache
def quick_parts(version: str) -> Mapping[str, QuickPart]:
    """By language, as in `quick_parts("core@1")["pl"].ids`."""
    path = shipped.CORPORA / version / FILE
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise CorpusError(f"{path} is missing or damaged; reinstall pytest-piiguard") from None
    return {
        code: QuickPart(frozenset(own["ids"]), frozenset(own["entities"])) for code, own in stored.items()
    }


def write_quick_parts(folder: Path, languages: Mapping[str, Sequence[Document]]) -> None:
    """Takes the chosen documents, and writes one line for each language."""
    lines = []
    for language, documents in languages.items():
        part = {"entities": entities_in(documents), "ids": [document.id for document in documents]}
        lines.append(f" {json.dumps(language)}: {json.dumps(part)}")
    (folder / FILE).write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())
