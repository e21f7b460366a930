"""Writes the folder of a frozen corpus: its documents, its manifest and its quick part."""

import gzip
import json
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from pytest_piiguard.corpus.base import entities_in
from pytest_piiguard.corpus.store import MANIFEST, QUICK_FILE, dump_documents
from pytest_piiguard.model import Document

SPLITS = ("test", "dev")
_EVERY = 3  # characters; no vendor's prefix, and no run of a key, is left whole


def freeze(
    folder: Path,
    seed: int | None,
    languages: Mapping[str, Sequence[Document]],
    dump: Callable[[Sequence[Document]], bytes] = dump_documents,
    includes: str = "",
) -> None:
    """Writes a new folder with a gzipped file for each language and split, and their manifest.

    `dump` turns documents into JSON Lines. `includes` names an earlier version whose documents belong to this
    one too, and are not stored again.
    """
    folder.mkdir(parents=True)
    manifest: dict[str, Any] = {"seed": seed, "languages": {language: {} for language in languages}}
    if includes:
        manifest["includes"] = includes
    for language, documents in languages.items():
        for split in SPLITS:
            chosen = [document for document in documents if document.tags["split"] == split]
            data = dump(chosen)
            (folder / f"{language}.{split}.jsonl.gz").write_bytes(gzip.compress(data, mtime=0))
            manifest["languages"][language][split] = {
                "sha256": sha256(data).hexdigest(),
                "documents": len(chosen),
                "characters": sum(len(document.text) for document in chosen),
                "values": sum(len(document.spans) for document in chosen),
                "negatives": sum(len(document.negatives) for document in chosen),
                "entities": entities_in(chosen),
            }
    (folder / MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")


def write_quick_ids(folder: Path, languages: Mapping[str, Sequence[Document]]) -> None:
    """Writes the ids of the documents chosen for the quick part, with one line for each language."""
    lines = []
    for language, documents in languages.items():
        lines.append(f" {json.dumps(language)}: {json.dumps([document.id for document in documents])}")
    (folder / QUICK_FILE).write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def dump_with_keys_escaped(documents: Sequence[Document]) -> bytes:
    """Returns JSON Lines in which a part of each secret key's characters are JSON escapes.

    Any reader gives the key back, but a secret scanner does not see it.
    """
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
