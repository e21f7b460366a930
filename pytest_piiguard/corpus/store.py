"""Reads the frozen corpora that ship with the package, and writes documents in their format.

Each version is a folder, `corpora/<name>@<version>/`, with these files:

- `manifest.json` lists the languages, and the entities and checksum of each file.
- `<language>.<split>.jsonl.gz` has the documents as JSON Lines, one on each line.
- `quick.json` lists for each language the ids that a quick run takes.

`CORPORA` is where those folders lie, and `PACKS` is where the language packs do.
"""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from ..collector import collector_paused
from ..errors import CorpusError
from ..model import FIELDS, NO_TAGS, SPELT_OUT, Document, Negative, Span, Tags
from .base import Corpus

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the data inside the package; in a checkout it lies beside it.
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

PACKS = _ROOT / "fixtures"
CORPORA = _ROOT / "corpora"

MANIFEST = "manifest.json"
QUICK_FILE = "quick.json"
_NO_JSON = msgspec.Raw()


def frozen_versions() -> dict[str, list[str]]:
    """Maps each frozen corpus's name to its versions from old to new, as "core" to ["core@1", "core@2"]."""
    versions: dict[str, list[str]] = {}
    folders = [path.parent.name for path in CORPORA.glob(f"*@*/{MANIFEST}")]
    for version in sorted(folders, key=_name_and_number):
        name, _ = _name_and_number(version)
        versions.setdefault(name, []).append(version)
    return versions


def is_frozen(version: str) -> bool:
    """Tells whether this release has a frozen corpus of this version: `is_frozen("core@1")` is `True`."""
    return re.fullmatch(r"[\w-]+@\d+", version) is not None and (CORPORA / version / MANIFEST).is_file()


def _name_and_number(version: str) -> tuple[str, int]:
    name, number = version.split("@")
    return name, int(number)


def manifest_of(version: str) -> dict[str, Any]:
    """Returns a frozen corpus's manifest: its seed, and the size, entities and sha256 of each file."""
    manifest: dict[str, Any] = json.loads((CORPORA / version / MANIFEST).read_bytes())
    return manifest


def open_frozen(version: str, split: str = "test") -> Corpus:
    """Opens a frozen corpus. It reads only the manifest, and a language's documents when they are wanted.

    A version that `includes` an earlier one stores only the documents that it adds.
    """
    manifest = manifest_of(version)
    files = {language: splits[split] for language, splits in manifest["languages"].items()}

    def documents(language: str) -> list[Document]:
        own = _read(CORPORA / version / f"{language}.{split}.jsonl.gz", files[language]["sha256"])
        if "includes" in manifest:
            return [*open_frozen(manifest["includes"], split).documents(language), *own]
        return list(own)

    entities = {language: file["entities"] for language, file in files.items()}
    return Corpus(version.partition("@")[0], entities, documents, version)


@lru_cache(maxsize=1)
@collector_paused()
def _read(path: Path, digest: str) -> list[Document]:
    """Reads the documents of one file, after checking its sha256.

    The last file's documents are cached, since their baseline needs them too.
    """
    try:
        data = gzip.decompress(path.read_bytes())
    except (OSError, EOFError, zlib.error):
        data = b""
    if sha256(data).hexdigest() != digest:
        raise CorpusError(f"{path} is missing or does not match its sha256; reinstall pytest-piiguard")
    # The checksum vouches for the content, so none of the checks on a user's file are needed.
    tags = _SharedTags()
    documents, payload = [], SPELT_OUT if path.parent.name.startswith(f"{FIELDS}@") else None
    for row in msgspec.json.Decoder(_Row).decode_lines(data):
        spans = [Span(one.start, one.end, one.entity, tags[bytes(one.tags)]) for one in row.spans]
        negatives = [Negative(one.start, one.end, one.kind, tags[bytes(one.tags)]) for one in row.negatives]
        marks = tuple(spans), tuple(negatives)
        documents.append(
            Document(row.id, row.language, row.text, *marks, tags[bytes(row.tags)], payload=payload)
        )
    return documents


class _Mark(msgspec.Struct, gc=False):
    """Is a gold value or a hard negative, as a line of a frozen corpus has it."""

    start: int
    end: int
    entity: str = ""
    kind: str = ""
    tags: msgspec.Raw = _NO_JSON


class _Row(msgspec.Struct, gc=False):
    """Is a line of a frozen corpus."""

    id: str
    language: str
    text: str
    spans: list[_Mark]
    negatives: list[_Mark]
    tags: msgspec.Raw = _NO_JSON


class _SharedTags(dict[bytes, Tags]):
    """Parses each set of tags once, since a few sets serve all documents."""

    def __missing__(self, written: bytes) -> Tags:
        self[written] = msgspec.json.decode(written) if written else NO_TAGS
        return self[written]


@cache
def quick_ids(version: str) -> Mapping[str, frozenset[str]]:
    """Maps each language to the ids of the documents that a quick run takes from a frozen corpus."""
    path = CORPORA / version / QUICK_FILE
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise CorpusError(f"{path} is missing or damaged; reinstall pytest-piiguard") from None
    return {language: frozenset(ids) for language, ids in stored.items()}


def dump_documents(documents: Iterable[Document]) -> bytes:
    """Returns documents in our own corpus format, which is JSON Lines with one document on each line."""
    lines = (json.dumps(_row(document), ensure_ascii=False) + "\n" for document in documents)
    return "".join(lines).encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape


def _row(document: Document) -> dict[str, Any]:
    """Returns a document as the JSON object of its line."""
    row = {
        "id": document.id,
        "language": document.language,
        "text": document.text,
        "spans": [_mark(span) for span in document.spans],
        "negatives": [_mark(negative) for negative in document.negatives],
    }
    return row | ({"tags": dict(sorted(document.tags.items()))} if document.tags else {})


def _mark(mark: Span | Negative) -> dict[str, Any]:
    """Returns a gold value or a hard negative as a JSON object, without `tags` if it has none."""
    fields = mark._asdict()
    tags = fields.pop("tags")
    return fields | ({"tags": dict(sorted(tags.items()))} if tags else {})
