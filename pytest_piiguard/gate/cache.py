"""Keeps a detector's answers between runs, for --piiguard-cache.

A stale entry would hide the very upgrade under test, so the key errs on the side of too much. An entry is a
whole batch, because a model's arithmetic can depend on what else is in the batch.

A model need not even be loaded while the cache has its answers. Their key includes the detector's `Setup`,
which only the loaded detector can give. So the cache also keeps each `Setup`, under all that decides it: the
options, the installed packages, the files that are named, and the adapter's *survey* of what else can change,
such as the commit that the Hub now serves. `LazyDetector` answers from that.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from hashlib import file_digest, sha256
from importlib import metadata
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..detectors import registry
from ..detectors.base import Detector, Setup, Spec
from ..detectors.calling import guarded
from ..detectors.registry import ADAPTERS
from ..errors import ConfigError, DetectorError
from ..model import Answer, Document
from .dependencies import Dependencies, Reads
from .evidence import for_showing

_LOCK_SECONDS = 60
_TABLES = {"batch": "answers, seconds, files", "detector": "memory", "files": "listing"}


class LoadedSetup(NamedTuple):
    """Holds what a loaded detector said of itself in one language."""

    versions: Mapping[str, str]
    notes: tuple[str, ...]
    labelled: bool
    batch_size: int


class CachedBatches(NamedTuple):
    """Gives the cached answers of one detector, as it is set up for one language."""

    cache: "Cache"
    identity: str
    by_id: bool = False
    """If true, the key has each document's id and fingerprint, since a carrier's layout depends on them."""
    reads_replies: bool = False
    """If true, the detector may return text, and the key has the places of each document's values."""

    def get(self, batch: Sequence[Document]) -> tuple[Sequence[Answer], float] | None:
        """Gives a batch's answers, and the seconds that they took.

        So a cached run still reports the detector's speed.
        """
        with self.cache.database() as database:
            row = database.execute(
                "SELECT answers, seconds, files FROM batch WHERE key = ?", (self._key(batch),)
            ).fetchone()
        if row is None or not self.cache.are_unchanged(row[2]):
            return None
        return msgspec.convert(json.loads(row[0]), list[Answer]), row[1]

    def put(
        self,
        batch: Sequence[Document],
        answers: Sequence[Answer],
        seconds: float,
        may_know_private_text: bool,
    ) -> None:
        """Stores a batch's answers. What a guard wrote of the user's own text is stored only as shapes."""
        if any(one.edits or one.copies for one in answers):
            pairs = zip(batch, answers, strict=True)
            may_know_private_text |= self.cache.gates_private_text
            answers = [
                for_showing(answer, one.text, one.private or bool(one.origin), may_know_private_text)
                for one, answer in pairs
            ]
        row = (
            self._key(batch),
            json.dumps(answers, default=attrgetter("value")),
            seconds,
            self.cache.files_now(),
        )
        with self.cache.database() as database:
            database.execute("INSERT OR REPLACE INTO batch VALUES (?, ?, ?, ?)", row)

    def _key(self, batch: Sequence[Document]) -> bytes:
        sent = [(one.id, one.fingerprint, one.text) if self.by_id else one.text for one in batch]
        # A reply is read more closely where a value stands, so another label may give another answer.
        marks = (
            [[mark[:2] for mark in (*one.spans, *one.negatives)] for one in batch]
            if self.reads_replies
            else []
        )
        return sha256(json.dumps([self.identity, *sent, marks]).encode()).digest()


class Cache:
    """Stores answers in SQLite, which commits each batch whole and so survives a kill and other writers."""

    def __init__(self, folder: Path, spec: Spec, reads: Reads | None = None) -> None:
        """Sets the cache up in a folder. `reads` notes the files that a user's own detector reads."""
        self._path, self._spec = folder / "answers-1.sqlite", spec
        self._connection: sqlite3.Connection | None = None
        self._dependencies = Dependencies(spec.folder, reads) if reads else None
        self._unchanged = {"": True}
        """This says for each list of files, by its key, whether they still are as it has them."""
        self._files: tuple[Mapping[str, str], str] = ({}, "")
        self.gates_private_text = False
        """The project has private text, which another worker or run may have given to the detector."""

    def why_not_used(self, detector: Detector, setup: Setup) -> str:
        """Says why this detector's answers cannot be kept. It is empty if they can."""
        if not detector.cacheable:
            return "not cached: this detector reads saved predictions"
        if detector.declares_version and not setup.versions.get("version"):
            return 'not cached: a change to this detector cannot be seen, so declare one: version = "1"'
        return ""

    def batches(self, detector: Detector, setup: Setup, language: str) -> CachedBatches:
        """Opens the cached answers of the detector as it is set up for one language."""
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
        return CachedBatches(
            self, identity, by_id=detector.carrier is not None, reads_replies=spec.kind not in ADAPTERS
        )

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

    def recall(self, survey: Setup, language: str) -> LoadedSetup | None:
        """Gives what the detector said when it was last loaded with all else as it is now."""
        with self.database() as database:
            key = self._memory_key(survey, language)
            row = database.execute("SELECT memory FROM detector WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        memory = LoadedSetup(*json.loads(row[0]))
        return memory._replace(notes=tuple(memory.notes))

    def remember(self, survey: Setup, language: str, memory: LoadedSetup) -> None:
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
        """Lists every installed package, our own adapters, and the files that the options name."""
        spec = self._spec
        named = [spec.option_path(text) for text in _strings(dict(spec.options))]
        if spec.kind in ADAPTERS and spec.argument:
            named.append(spec.folder / os.path.expanduser(spec.argument))
        if spec.kind == registry.EXEC:
            from ..detectors.command import words_of

            named += [path for word in words_of(spec) if os.path.isfile(path := spec.folder / word)]
        files = [file for path in named for file in _files(path)]
        for folder in ("detectors", "carriers", "visibility", "text"):
            ours = (Path(__file__).parent.parent / folder).rglob("*")
            files += sorted(file for file in ours if file.suffix in (".py", ".toml"))
        return [*_installed(), *map(_digest, files)]


def _installed() -> list[str]:
    """Lists the installed packages. Of two copies, the one that is imported comes first."""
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


Load = Callable[[Sequence[str]], Detector]
"""This loads a detector, and takes the languages that will be asked for."""


class LazyLoad:
    """Takes the place of `load`, and gives a `LazyDetector` where the adapter can make a survey."""

    def __init__(self, load: Load, cache: Cache) -> None:
        self._load, self._cache = load, cache

    def __call__(self, languages: Sequence[str]) -> Detector:
        if self._lazy is None:
            return self._load(languages)
        if not all(map(self._lazy.recall, languages)):
            self._load(languages)  # now, so that a failure is told once and not for each language
        return self._lazy

    @cached_property
    def _lazy(self) -> "LazyDetector | None":
        failed = "the detector could not be loaded"
        survey = guarded(lambda: registry.survey(self._cache.spec), failed, private=False)
        return LazyDetector(self._load, self._cache, survey) if survey else None


class LazyDetector(Detector):
    """Answers `prepare` from the cache, and loads the real detector only when it is given a text."""

    def __init__(self, load: Load, cache: Cache, survey: Setup) -> None:
        self._load, self._cache, self._survey = load, cache, survey
        self._loaded_for = ""
        self.policy = cache.spec.policy

    def recall(self, language: str) -> LoadedSetup | None:
        return self._cache.recall(self._survey, language)

    def prepare(self, language: str) -> Setup:
        memory = self.recall(language)
        if memory is None:
            memory = self._ask(language)
            self._cache.remember(self._survey, language, memory)
        self.batch_size = memory.batch_size
        return Setup(memory.versions, (*self._survey.notes, *memory.notes), memory.labelled)

    def load_now(self, language: str) -> None:
        """Loads the detector, and makes sure that it is the one under which its answers will be filed."""
        if self._loaded_for != language and self._ask(language) != self.recall(language):
            raise DetectorError("it is not the one that the cache remembers; run again with --cache-clear")
        self._loaded_for = language

    def answer(self, documents: Sequence[Document]) -> Sequence[Answer]:
        return self._load(()).answer(documents)

    def plainest(self) -> Detector:
        return self._load(()).plainest()

    def _ask(self, language: str) -> LoadedSetup:
        detector = self._load(())
        setup = detector.prepare(language)
        versions = dict(setup.versions)
        if "device" in versions:  # which of several GPUs a worker has is no part of the result
            versions["device"] = versions["device"].partition(":")[0]
        surveyed = self._survey.versions.get("revision")
        if surveyed and surveyed != versions["revision"]:
            raise DetectorError("the model changed on the Hub while it was loading; run again")
        notes = tuple(note for note in setup.notes if note not in self._survey.notes)
        return LoadedSetup(versions, notes, setup.labelled, detector.batch_size)
