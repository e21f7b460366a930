"""Keeps predictions between runs, for --piiguard-cache.

A stale entry would hide the very upgrade under test, so the key errs on the side of too much. An entry is one
of the runner's batches, because a model's arithmetic can depend on what else is in the batch.
"""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from hashlib import file_digest, sha256
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from ..detectors.base import Detector, Setup, Spec
from ..detectors.registry import ADAPTERS
from ..errors import ConfigError
from ..model import Document, Prediction
from .dependencies import Dependencies, Reads

_LOCK_SECONDS = 60
_TABLES = {"batch": "spans, seconds, files", "detector": "memory", "files": "listing"}


Predictions = Sequence[Sequence[Prediction]]


class Memory(NamedTuple):
    """What a loaded detector said of itself in one language."""

    versions: Mapping[str, str]
    notes: tuple[str, ...]
    labelled: bool
    batch_size: int


class Shelf(NamedTuple):
    """The cache of one detector, as it is set up for one language."""

    cache: "Cache"
    identity: str
    by_id: bool = False
    """A carrier packs the same text in another way under another id, or with other labels."""

    def get(self, batch: Sequence[Document]) -> tuple[Predictions, float] | None:
        """With the seconds that the detector took, so that a cached run reports its speed and not ours."""
        with self.cache.database() as database:
            row = database.execute(
                "SELECT spans, seconds, files FROM batch WHERE key = ?", (self._key(batch),)
            ).fetchone()
        if row is None or not self.cache.are_unchanged(row[2]):
            return None
        return [[Prediction(*one) for one in spans] for spans in json.loads(row[0])], row[1]

    def put(self, batch: Sequence[Document], predictions: Predictions, seconds: float) -> None:
        row = (self._key(batch), json.dumps(predictions), seconds, self.cache.files_now())
        with self.cache.database() as database:
            database.execute("INSERT OR REPLACE INTO batch VALUES (?, ?, ?, ?)", row)

    def _key(self, batch: Sequence[Document]) -> bytes:
        sent = [(one.id, one.fingerprint, one.text) if self.by_id else one.text for one in batch]
        return sha256(json.dumps([self.identity, *sent]).encode()).digest()


class Cache:
    """SQLite commits each batch whole, which is what lets it survive a kill and concurrent writers."""

    def __init__(self, folder: Path, spec: Spec, reads: Reads | None = None) -> None:
        """`reads` notes what the user's own detector reads, if that is the detector."""
        self._path, self._spec = folder / "predictions-2.sqlite", spec
        self._connection: sqlite3.Connection | None = None
        self._dependencies = Dependencies(spec.folder, reads) if reads else None
        self._unchanged = {"": True}
        """For each list of files by its key, whether they still are as it has them."""
        self._files: tuple[Mapping[str, str], str] = ({}, "")

    def shelf(self, detector: Detector, setup: Setup, language: str) -> Shelf | str:
        """Or else the reason why this detector is not cached."""
        if not detector.cacheable:
            return "not cached: this detector reads saved predictions"
        if detector.declares_version and not setup.versions.get("version"):
            return 'not cached: a change to this detector cannot be seen, so declare one: version = "1"'
        spec = self._spec
        parts = [
            spec.kind,
            spec.argument,
            spec.options,
            spec.policy,
            language,
            dict(setup.versions),
            self._surroundings,
        ]
        identity = sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
        return Shelf(self, identity, by_id=detector.carrier is not None)

    def files_now(self) -> str:
        """Stores the list of the user's files that the detector depends on so far, and gives its key."""
        if self._dependencies and (files := self._dependencies.current()) is not self._files[0]:
            listing = json.dumps(files)
            self._files = files, sha256(listing.encode()).hexdigest()
            with self.database() as database:
                database.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (self._files[1], listing))
        return self._files[1]

    def are_unchanged(self, key: str) -> bool:
        if key not in self._unchanged:
            with self.database() as database:
                row = database.execute("SELECT listing FROM files WHERE key = ?", (key,)).fetchone()
            dependencies = self._dependencies
            self._unchanged[key] = bool(
                row and dependencies and dependencies.are_unchanged(json.loads(row[0]))
            )
        return self._unchanged[key]

    @property
    def spec(self) -> Spec:
        return self._spec

    def recall(self, survey: Setup, language: str) -> Memory | None:
        """What the detector said when it was last loaded with all else as it is now."""
        with self.database() as database:
            key = self._memory_key(survey, language)
            row = database.execute("SELECT memory FROM detector WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        memory = Memory(*json.loads(row[0]))
        return memory._replace(notes=tuple(memory.notes))

    def remember(self, survey: Setup, language: str, memory: Memory) -> None:
        row = (self._memory_key(survey, language), json.dumps(memory))
        with self.database() as database:
            database.execute("INSERT OR REPLACE INTO detector VALUES (?, ?)", row)

    def _memory_key(self, survey: Setup, language: str) -> bytes:
        spec = self._spec
        parts = [spec.kind, spec.argument, spec.options, language, dict(survey.versions), self._surroundings]
        return sha256(json.dumps(parts, sort_keys=True, default=str).encode()).digest()

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._connection is None:
                self._connection = sqlite3.connect(self._path, timeout=_LOCK_SECONDS, isolation_level=None)
                self._connection.execute("PRAGMA synchronous = OFF")  # safe against a kill, not a power cut
                for name, columns in _TABLES.items():
                    self._connection.execute(
                        f"CREATE TABLE IF NOT EXISTS {name} (key PRIMARY KEY, {columns})"
                    )
            yield self._connection
        except sqlite3.Error as error:
            remedy = "delete that file"
            if not os.access(self._path.parent, os.W_OK):
                remedy = "its folder is read-only, so name another with -o cache_dir=FOLDER"
            raise ConfigError(f"{self._path}: the cache cannot be used ({error}); {remedy}") from None

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @cached_property
    def _surroundings(self) -> list[str]:
        """Every installed package, our own adapters, and the files that the argument or an option names."""
        spec = self._spec
        named = [spec.option_path(text) for text in _strings(dict(spec.options))]
        if spec.kind in ADAPTERS and spec.argument:
            named.append(spec.folder / os.path.expanduser(spec.argument))
        files = [file for path in named for file in _files(path)]
        for folder in ("detectors", "redaction", "text"):
            files += sorted((Path(__file__).parent.parent / folder).rglob("*.py"))
        files.append(Path(__file__).with_name("refusals.py"))
        return [*_installed(), *map(_digest, files)]


def _installed() -> list[str]:
    """Of two copies of a package, the one that is imported comes first."""
    packages = [one.metadata for one in metadata.distributions()]
    packages.sort(key=lambda one: str(one["Name"]))
    return [f"{one['Name']} {one['Version']}" for one in packages]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
    elif isinstance(value, str) and value.strip("./ "):
        yield value


def _files(path: Path) -> list[Path]:
    if os.path.isdir(path):  # unlike Path's methods, these take any string, a long prompt too
        return sorted(file for file in path.rglob("*") if file.is_file() and ".git" not in file.parts)
    return [path] if os.path.isfile(path) else []


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"{path.name} {file_digest(file, 'sha256').hexdigest()}"
