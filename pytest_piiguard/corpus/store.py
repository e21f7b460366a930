"""The built-in corpora: `corpora/<name>@<version>/`, a manifest and a file for each language and split."""

import gzip
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..errors import CorpusError
from ..model import NO_TAGS, Document, Negative, Span, Tags
from . import shipped
from .base import Corpus, entities_in
from .native import dump_documents

SPLITS = ("test", "dev")
_MANIFEST = "manifest.json"


def frozen_versions() -> dict[str, list[str]]:
    """For each name, such as "core", its versions from old to new, such as ["core@1"]."""
    versions: dict[str, list[str]] = {}
    folders = [path.parent.name for path in shipped.CORPORA.glob(f"*@*/{_MANIFEST}")]
    for version in sorted(folders, key=_name_and_number):
        name, _ = _name_and_number(version)
        versions.setdefault(name, []).append(version)
    return versions


def _name_and_number(version: str) -> tuple[str, int]:
    name, number = version.split("@")
    return name, int(number)


def manifest_of(version: str) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((shipped.CORPORA / version / _MANIFEST).read_bytes())
    return manifest


def open_frozen(version: str, split: str = "test") -> Corpus:
    """Reads only the manifest; a language's documents are read when they are asked for.

    A version that `includes` an earlier one stores only the documents that it adds.
    """
    manifest = manifest_of(version)
    files = {language: splits[split] for language, splits in manifest["languages"].items()}

    def documents(language: str) -> list[Document]:
        own = _read(shipped.CORPORA / version / f"{language}.{split}.jsonl.gz", files[language]["sha256"])
        if "includes" in manifest:
            return [*open_frozen(manifest["includes"], split).documents(language), *own]
        return own

    entities = {language: file["entities"] for language, file in files.items()}
    return Corpus(version.partition("@")[0], entities, documents, version)


def freeze(
    folder: Path,
    seed: int | None,
    languages: Mapping[str, Sequence[Document]],
    dump: Callable[[Sequence[Document]], bytes] = dump_documents,
    includes: str = "",
) -> None:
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
    (folder / _MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")


def _read(path: Path, digest: str) -> list[Document]:
    try:
        data = gzip.decompress(path.read_bytes())
    except (OSError, EOFError, zlib.error):
        data = b""
    if sha256(data).hexdigest() != digest:
        raise CorpusError(f"{path} is missing or does not match its sha256; reinstall pytest-piiguard")
    # The checksum vouches for the content, so none of the checks on a user's file are needed.
    rows = json.loads(b"[" + data.rstrip().replace(b"\n", b",") + b"]")
    shared: dict[tuple[tuple[str, str], ...], Tags] = {}

    def tags(row: dict[str, Any]) -> Tags:
        return shared.setdefault(tuple(row["tags"].items()), row["tags"]) if "tags" in row else NO_TAGS

    documents = []
    for row in rows:
        spans = [Span(one["start"], one["end"], one["entity"], tags(one)) for one in row["spans"]]
        negatives = [Negative(one["start"], one["end"], one["kind"], tags(one)) for one in row["negatives"]]
        marks = tuple(spans), tuple(negatives)
        documents.append(Document(row["id"], row["language"], row["text"], *marks, tags(row)))
    return documents
