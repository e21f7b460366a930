"""Turns a name or a path from the config into a corpus.

`resolved` first gives a `CorpusTable` its full path and its name. `open_corpus` then tells which kind of
source it names, and opens that. Most of the other functions answer a question about a table without opening
it.
"""

import os
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..collector import collector_paused
from ..config.settings import CorpusTable
from ..entities import Labels
from ..errors import CorpusError, suggest
from ..model import AS_A_FIELD, LIMITS, SENT_AS, SPELT_OUT, UNKNOWN_LANGUAGE, Document, language_code
from .base import Corpus, corpus_of, identify, without_ignored
from .benchmarks.benchmark import benchmark_names
from .metadata import CorpusValues
from .store import frozen_versions, open_frozen

PROBES = "probes"
UNLABELLED = "unlabelled"
RECORDS = "records"
_EXAMPLES = {UNLABELLED: "app.log", RECORDS: "customers.csv"}

_FOR_OWN_FILES = ("format", "fields", "columns", "offsets", "skip_bad_rows")
_FOR_BENCHMARKS = ("cap", "seed", "revision")


def built_in_names() -> list[str]:
    """Lists the names of the corpora that this release brings."""
    return [*frozen_versions(), LIMITS, PROBES]


def is_built_in(table: CorpusTable) -> bool:
    """Tells whether a table names a frozen corpus, with or without a version, such as `core@1`."""
    name, at, number = table.path.partition("@")
    return name in frozen_versions() and (not at or number.isdigit())


def is_limits(table: CorpusTable) -> bool:
    """Tells whether a table that has been `resolved` names the corpus `limits`.

    That corpus is built in too, but made on the fly. A file of the same name has a full path by then.
    """
    return table.path in (LIMITS, f"{LIMITS}@1")


def is_probes(table: CorpusTable) -> bool:
    """Tells whether a table that has been `resolved` names the inputs that are made from the detector."""
    return table.path == PROBES


def is_ours(table: CorpusTable) -> bool:
    """Tells whether a table names a corpus that comes with the plugin or is made by it."""
    return is_built_in(table) or is_limits(table) or is_probes(table)


def _prefixed(table: CorpusTable) -> tuple[str, str]:
    """Splits `unlabelled:PATH` and `records:PATH` at the colon.

    For any other corpus, both parts are empty.
    """
    kind, colon, path = table.path.partition(":")
    if kind not in _EXAMPLES or not colon:
        return "", ""
    if not path:
        raise CorpusError(f"{kind}: needs a file or a folder, as in {kind}:{_EXAMPLES[kind]}")
    return kind, path


def resolved(table: CorpusTable, folder: Path, own_names: Container[str] = ()) -> CorpusTable:
    """Returns the table with a path that is no longer relative to `folder`, and a name if it is a file.

    A file is called after its stem. That gets "own-" in front if it would take a built-in corpus's baseline
    and floors. But a file that was recorded under one of `own_names` keeps it, whatever a release adds.
    """
    if is_probes(table) and table != CorpusTable(PROBES) and PROBES not in own_names:
        raise CorpusError(f"{PROBES} takes its options in [tool.piiguard.{PROBES}]")
    is_recorded_file = table.path in own_names and (folder / table.path).exists()
    if is_ours(table) and not is_recorded_file:
        return table
    kind, path = _parts_of(table)
    if not path:
        return table
    stem = Path(Path(path).name.removesuffix(".gz")).stem
    taken = [name for name in built_in_names() if name not in own_names]
    path = os.path.normpath(folder / os.path.expanduser(path))
    if table.name in taken:
        raise CorpusError(f"{path}: {table.name!r} is the name of a built-in corpus; give it another `name`")
    name = (
        kind
        if kind in benchmark_names()
        else f"own-{stem}"
        if stem.lower() in taken and stem not in own_names
        else stem
    )
    return replace(table, path=f"{kind}:{path}" if kind else path, name=table.name or name)


def source_of(table: CorpusTable, folder: Path) -> str:
    """Returns what a config in `folder` would write for a table, which undoes `resolved`.

    For a file outside that folder, it returns "".
    """
    if not path_of(table):
        return name_of(table)
    kind, path = _parts_of(table)
    if not Path(path).is_relative_to(folder):
        return ""
    return f"{kind}:" * bool(kind) + f"./{Path(path).relative_to(folder).as_posix()}"


def path_of(table: CorpusTable) -> Path | None:
    """Returns the user's file or folder that a table names after `resolved`, or None if it names none."""
    return Path(path) if not is_ours(table) and (path := _parts_of(table)[1]) else None


def _parts_of(table: CorpusTable) -> tuple[str, str]:
    """Splits a prefix, such as "records" or a benchmark's name, from its path.

    A plain path has nothing before it.
    """
    if (prefixed := _prefixed(table))[0]:
        return prefixed
    benchmark, copy = _benchmark_in(table)
    return (benchmark, copy) if benchmark else ("", table.path)


def name_of(table: CorpusTable) -> str:
    """Returns the name that a corpus's items have, from a table that has been `resolved`."""
    return table.path.partition("@")[0] if is_built_in(table) else table.name or table.path.partition("@")[0]


def open_corpus(
    table: CorpusTable,
    folder: Path,
    *,
    labels: Mapping[str, str] | None = None,
    language: str = "",
    recorded: str = "",
) -> Corpus:
    """Opens a built-in corpus, a benchmark or the user's own file.

    `language` is that of documents that name none; `recorded` is the version that a manifest has.
    """
    table = table if table.name else resolved(table, folder)
    name = name_of(table)
    if is_built_in(table):
        return open_frozen(_version(table, recorded))
    if is_probes(table):
        raise CorpusError(f"{PROBES} are made from a detector, so only its gate has them")
    # Imported here, so that a run on the built-in corpora loads neither the generator nor the readers.
    from .readers import guarded

    kind, copy = _benchmark_in(table)
    prefix, own = _prefixed(table)
    path = folder / (copy if kind else own or table.path)
    if prefix != RECORDS:
        _refuse_keys(table, ("protect", "keep"), f"{RECORDS}:PATH")
    labels, language = {**(labels or {}), **table.labels}, language_code(table.language or language)
    if not kind and not path.exists():
        known = [*built_in_names(), *benchmark_names()]
        raise CorpusError(f"{path}: no such file, and no such built-in corpus; {suggest(name, known)}")
    if kind:
        from .benchmarks.loading import open_benchmark

        _refuse_keys(table, _FOR_OWN_FILES, "your own files, not a benchmark")
        return open_benchmark(kind, name, path if copy else None, table, labels, language)
    _refuse_keys(table, _FOR_BENCHMARKS, "a benchmark, not your own files")
    if prefix == RECORDS:
        return guarded(path, lambda: _open_records(name, path, table, Labels(labels), language))
    if prefix:
        return guarded(path, lambda: _open_unlabelled(name, path, table, language))
    if table.format in ("lines", "jsonl"):
        raise CorpusError(f'{path}: format = "{table.format}" is for {UNLABELLED}:PATH')
    return guarded(path, lambda: _open_own(name, path, replace(table, labels=labels), language))


def tables_for_version(table: CorpusTable, version: str) -> Iterator[CorpusTable]:
    """Yields the tables that may give an earlier version of the same corpus.

    A frozen corpus is named by its version. A benchmark's version says with which seed and cap it was drawn.
    """
    if is_built_in(table):
        yield CorpusTable(version)
    elif drawn := re.search(r",seed=(-?\d+),cap=(\d+|none)$", version):
        seed, cap = drawn.groups()
        for revision in dict.fromkeys((table.revision, "")):
            yield replace(table, seed=int(seed), cap=False if cap == "none" else int(cap), revision=revision)


def _benchmark_in(table: CorpusTable) -> tuple[str, str]:
    """Returns the benchmark that a table names, and the path of the user's copy. Either may be empty."""
    kind, _, copy = table.path.partition(":")
    return (kind, copy) if kind in benchmark_names() else ("", "")


def _refuse_keys(table: CorpusTable, keys: Sequence[str], for_what: str) -> None:
    """Raises if a table sets any of these keys, which are meant for another kind of corpus."""
    for key in keys:
        if getattr(table, key) != getattr(CorpusTable(""), key):
            raise CorpusError(f"{table.path}: {key} is for {for_what}")


def _version(table: CorpusTable, recorded: str) -> str:
    """Chooses the version that the table names, or else the recorded one, or else the newest."""
    versions = frozen_versions()[name_of(table)]
    if table != CorpusTable(table.path):
        raise CorpusError(f"{table.path} is built in and takes no options")
    if "@" not in table.path:
        return recorded if recorded in versions else versions[-1]
    if table.path not in versions:
        raise CorpusError(f"there is no {table.path} in this release, only {', '.join(versions)}")
    return table.path


def _as_sent(document: Document) -> Document:
    """Makes a field of a document whose tag `sent_as` says that it is one."""
    is_field = document.tags.get(SENT_AS, "").endswith(f" {AS_A_FIELD}")
    return document._replace(payload=SPELT_OUT) if is_field else document


@collector_paused()
def _open_own(name: str, path: Path, table: CorpusTable, language: str) -> Corpus:
    """Opens the user's labelled file or folder, or makes the `test` documents of their language pack."""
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
        from .readers.records import IF_IT_HAS_NO_LABELS

        hint = [IF_IT_HAS_NO_LABELS] if notes else []  # an empty file has no notes
        raise CorpusError("; ".join([f"{path}: holds no documents", *notes, *hint]))
    language = language or UNKNOWN_LANGUAGE
    if language == UNKNOWN_LANGUAGE and not all(document.language for document in documents):
        notes.append(_no_language(path))
    documents = identify([_as_sent(_mapped(document, labels, language)) for document in documents])
    if documents[0].private and CorpusValues(documents).named_by(name):
        notes.append("a corpus is called after one of its values, in every report; give it another `name`")
    if not any(document.spans or document.negatives for document in documents):
        notes.append(f"{path.name} has no gold values, so it tests only for false alarms")
    return corpus_of(name, documents, tuple(notes))


@collector_paused()
def _open_unlabelled(name: str, path: Path, table: CorpusTable, language: str) -> Corpus:
    """Opens the user's text that has no labels, as a corpus that is pinned."""
    from .readers.unlabelled import read_unlabelled

    _refuse_keys(table, ("labels", "columns", "offsets"), "a corpus with labels")
    if name == PROBES:
        raise CorpusError(f"{path}: {name!r} is the name of a built-in corpus; give it another `name`")
    documents, notes = read_unlabelled(path, table, language or UNKNOWN_LANGUAGE)
    if not documents:
        raise CorpusError("; ".join([f"{path}: holds no text", *notes]))
    entities: dict[str, Sequence[str]] = dict.fromkeys(sorted(set(documents.languages)), ())

    def in_language(code: str) -> Sequence[Document]:
        return documents if len(entities) == 1 else [one for one in documents if one.language == code]

    corpus = Corpus(name, entities, cache(in_language), notes=tuple(notes), is_pinned=True)
    if not language and UNKNOWN_LANGUAGE in corpus.entities:
        return replace(corpus, notes=(*notes, _no_language(path)))
    return corpus


def _open_records(name: str, path: Path, table: CorpusTable, labels: Labels, language: str) -> Corpus:
    """Opens the user's payloads or rows."""
    from .records import open_records

    _refuse_keys(
        table, ("fields", "columns", "offsets"), "texts; the fields of records go in `protect` and `keep`"
    )
    corpus = open_records(name, path, table, labels, language or UNKNOWN_LANGUAGE)
    return corpus if language else replace(corpus, notes=(*corpus.notes, _no_language(path)))


def _no_language(path: Path) -> str:
    """Returns the note for a file that does not say which language it is in."""
    return f"{path.name} names no language, so it ran as {UNKNOWN_LANGUAGE!r}; set one with --piiguard-lang"


def _mapped(document: Document, labels: Labels, language: str) -> Document:
    """Returns a document with its labels mapped to our entities, and with a language if it has none.

    Its values and negatives are put in order, and one that was labelled twice is counted once.
    """
    spans = {}
    for span in document.spans:
        entity = labels[span.entity]
        spans[span.start, span.end, entity] = span if entity == span.entity else span._replace(entity=entity)
    negatives = {(negative.start, negative.end): negative for negative in document.negatives}
    mapped = document._replace(
        language=document.language or language,
        spans=tuple([spans[key] for key in sorted(spans)]),
        negatives=tuple([negatives[key] for key in sorted(negatives)]),
    )
    return without_ignored(mapped)
