"""The quick part of a frozen corpus: `quick.json` beside its files, which lists ids for each language."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from ..errors import CorpusError
from ..model import Document
from . import shipped

FILE = "quick.json"


@cache
def quick_ids(version: str) -> Mapping[str, frozenset[str]]:
    """For each language, the ids of the documents that a quick run takes: `quick_ids("core@1")["pl"]`."""
    path = shipped.CORPORA / version / FILE
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise CorpusError(f"{path} is missing or damaged; reinstall pytest-piiguard") from None
    return {language: frozenset(ids) for language, ids in stored.items()}


def write_quick_ids(folder: Path, languages: Mapping[str, Sequence[Document]]) -> None:
    """Takes the chosen documents, and writes one line for each language."""
    lines = []
    for language, documents in languages.items():
        lines.append(f" {json.dumps(language)}: {json.dumps([document.id for document in documents])}")
    (folder / FILE).write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())
