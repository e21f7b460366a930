"""Turns a name or a path into a corpus."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..config.settings import CorpusTable
from ..entities import Labels
from ..errors import CorpusError, suggest
from ..model import LIMITS, UNKNOWN_LANGUAGE, Document, language_code
from .base import Corpus, corpus_of, without_ignored
from .benchmarks.benchmark import benchmark_names
from .identity import identify
from .metadata import CorpusValues
from .store import frozen_versions, open_frozen

PROBES = "probes"
UNLABELLED = "unlabelled"

_RESERVED = ("core", "stress", "roundtrip", "pl-public")
"""No file of the user's takes these names. A later corpus's name may be one that a project has recorded."""
_FOR_OWN_FILES = ("format", "fields", "columns", "offsets", "skip_bad_rows")
_FOR_BENCHMARKS = ("cap", "seed", "revision")


def is_built_in(table: CorpusTable) -> bool:
    name, at, number = table.path.partition("@")
    return name in frozen_versions() and (not at or number.isdigit())


def is_limits(table: CorpusTable) -> bool:
    """It is built in too, but made on the fly. A file of that name has a full path by now."""
    return table.path in (LIMITS, f"{LIMITS}@1")


def is_probes(table: CorpusTable) -> bool:
    """Whether a table that has been `resolved` names the inputs that are made from the detector."""
    return table.path == PROBES


def unlabelled_path(table: CorpusTable) -> str:
    """The PATH of `unlabelled:PATH`. Empty for any other corpus."""
    kind, colon, path = table.path.partition(":")
    if kind != UNLABELLED or not colon:
        return ""
    if not path:
        raise CorpusError(f"{UNLABELLED}: needs a file or a folder, as in {UNLABELLED}:app.log")
    return path


def resolved(table: CorpusTable, folder: Path) -> CorpusTable:
    """With its path, if it has one, no longer relative to `folder`."""
    is_users = (folder / PROBES).exists() and not any((folder / PROBES).glob("*.py"))
    if is_probes(table) and not is_users:
        if table != CorpusTable(PROBES):
            raise CorpusError(f"{PROBES} takes its options in [tool.piiguard.{PROBES}]")
        return table
    if path := unlabelled_path(table):
        return replace(table, path=f"{UNLABELLED}:{os.path.normpath(folder / os.path.expanduser(path))}")
    kind, copy = _benchmark_in(table)
    if kind:
        return replace(table, path=f"{kind}:{os.path.normpath(folder / copy)}") if copy else table
    is_own = table.path not in _RESERVED and "@" not in table.path and (folder / table.path).exists()
    return (
        table
        if (is_built_in(table) or is_limits(table)) and not is_own
        else replace(table, path=os.path.normpath(folder / table.path))
    )


def name_of(table: CorpusTable) -> str:
    """A file's corpus name is its stem, unless that would give it a built-in corpus's baseline and floors."""
    if is_built_in(table) or is_limits(table):
        return table.path.partition("@")[0]
    stem = Path(Path(unlabelled_path(table) or table.path).name.removesuffix(".gz")).stem
    if stem.lower() in _RESERVED or (stem.lower() == PROBES and unlabelled_path(table)):
        stem = f"own-{stem}"
    benchmark, _ = _benchmark_in(table)
    return table.name or benchmark or stem


def open_corpus(
    table: CorpusTable,
    folder: Path,
    *,
    labels: Mapping[str, str] | None = None,
    language: str = "",
    pinned: Callable[[str], str | None] = lambda name: None,
) -> Corpus:
    """Opens a built-in corpus, a benchmark or the user's own file.

    `language` is that of documents that name none; `pinned` gives the version that a baseline holds.
    """
    name = name_of(table)
    if is_built_in(table):
        return open_frozen(_version(table, pinned(name)))
    if is_probes(table):
        raise CorpusError(f"{PROBES} are made from a detector, so only its gate has them")
    # Imported here, so that a run on the built-in corpora loads neither the generator nor the readers.
    from .readers.privacy import guarded

    kind, copy = _benchmark_in(table)
    path = folder / (copy if kind else unlabelled_path(table) or table.path)
    labels, language = {**(labels or {}), **table.labels}, language_code(table.language or language)
    if not kind and not path.exists():
        known = [*frozen_versions(), LIMITS, PROBES, *benchmark_names()]
        raise CorpusError(f"{path}: no such file, and no such built-in corpus; {suggest(name, known)}")
    if name in _RESERVED:
        raise CorpusError(f"{path}: {name!r} is the name of a built-in corpus; give it another `name`")
    if kind:
        from .benchmarks.loading import open_benchmark

        _refuse(table, _FOR_OWN_FILES, "your own files, not a benchmark")
        return open_benchmark(kind, name, path if copy else None, table, labels, language)
    _refuse(table, _FOR_BENCHMARKS, "a benchmark, not your own files")
    if unlabelled_path(table):
        return guarded(path, lambda: _open_unlabelled(name, path, table, language))
    if table.format in ("lines", "jsonl"):
        raise CorpusError(f'{path}: format = "{table.format}" is for {UNLABELLED}:PATH')
    return guarded(path, lambda: _open_own(name, path, replace(table, labels=labels), language))


def tables_for_version(table: CorpusTable, version: str) -> Iterator[CorpusTable]:
    """Ways to name the corpus of `table` that may give an earlier version of it."""
    if is_built_in(table):
        yield CorpusTable(version)
    elif drawn := re.search(r",seed=(-?\d+),cap=(\d+|none)$", version):
        seed, cap = drawn.groups()
        for revision in dict.fromkeys((table.revision, "")):
            yield replace(table, seed=int(seed), cap=False if cap == "none" else int(cap), revision=revision)


def _benchmark_in(table: CorpusTable) -> tuple[str, str]:
    """The benchmark that the table names, and the path of the user's copy. Either may be empty."""
    kind, _, copy = table.path.partition(":")
    return (kind, copy) if kind in benchmark_names() else ("", "")


def _refuse(table: CorpusTable, keys: Sequence[str], for_what: str) -> None:
    for key in keys:
        if getattr(table, key) != getattr(CorpusTable(""), key):
            raise CorpusError(f"{table.path}: {key} is for {for_what}")


def _version(table: CorpusTable, pinned: str | None) -> str:
    versions = frozen_versions()[name_of(table)]
    if table != CorpusTable(table.path):
        raise CorpusError(f"{table.path} is built in and takes no options")
    if "@" not in table.path:
        if not pinned:
            return versions[0]
        return pinned if pinned in versions else versions[-1]
    if table.path not in versions:
        raise CorpusError(f"there is no {table.path} in this release, only {', '.join(versions)}")
    return table.path


def _open_own(name: str, path: Path, table: CorpusTable, language: str) -> Corpus:
    labels = Labels(table.labels)
    if (path / "pack.toml").is_file():
        from .generate.documents import generate
        from .generate.packs import load_pack

        documents = [one for one in generate(load_pack(path)) if one.tags["split"] == "test"]
        notes: list[str] = []
    else:
        from .readers import read_documents

        documents, notes = read_documents(path, table)
    if not documents:
        raise CorpusError("; ".join([f"{path}: holds no documents", *notes]))
    language = language or UNKNOWN_LANGUAGE
    if language == UNKNOWN_LANGUAGE and not all(document.language for document in documents):
        notes.append(_no_language(path))
    documents = identify([_mapped(document, labels, language) for document in documents])
    if documents[0].private and CorpusValues(documents).named_by(name):
        notes.append("a corpus is called after one of its values, in every report; give it another `name`")
    if not any(document.spans or document.negatives for document in documents):
        notes.append(f"{path.name} has no gold values, so it tests only for false alarms")
    return corpus_of(name, documents, tuple(notes))


def _open_unlabelled(name: str, path: Path, table: CorpusTable, language: str) -> Corpus:
    from .readers.unlabelled import read_unlabelled

    _refuse(table, ("labels", "columns", "offsets"), "a corpus with labels")
    if name == PROBES:
        raise CorpusError(f"{path}: {name!r} is the name of a built-in corpus; give it another `name`")
    documents, notes = read_unlabelled(path, table, language or UNKNOWN_LANGUAGE)
    if not documents:
        raise CorpusError("; ".join([f"{path}: holds no text", *notes]))
    corpus = replace(corpus_of(name, documents, tuple(notes)), is_pinned=True)
    if not language and UNKNOWN_LANGUAGE in corpus.entities:
        return replace(corpus, notes=(*notes, _no_language(path)))
    return corpus


def _no_language(path: Path) -> str:
    return f"{path.name} names no language, so it ran as {UNKNOWN_LANGUAGE!r}; set one with --piiguard-lang"


def _mapped(document: Document, labels: Labels, language: str) -> Document:
    """In our entities, in order, and with a value that was labelled twice counted once."""
    spans = {}
    for span in document.spans:
        entity = labels[span.entity]
        spans[span.start, span.end, entity] = span._replace(entity=entity)
    negatives = {(negative.start, negative.end): negative for negative in document.negatives}
    mapped = replace(
        document,
        language=document.language or language,
        spans=tuple(spans[key] for key in sorted(spans)),
        negatives=tuple(negatives[key] for key in sorted(negatives)),
    )
    return without_ignored(mapped)
