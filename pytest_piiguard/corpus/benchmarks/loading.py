"""Opens a benchmark as a corpus. A language's file is fetched and read when it is first needed."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import file_digest, sha256
from pathlib import Path

from ...config.settings import CorpusTable
from ...entities import Labels
from ...errors import CorpusError
from ...model import Document
from ..base import Corpus, entities_in
from ..native import dump_documents
from ..readers.notes import Notes
from ..readers.privacy import guarded
from .benchmark import Benchmark, benchmark
from .layouts import CHANGED
from .locations import download, local_files
from .sample import Sampler

CAP = 2000
SEED = 1


def open_benchmark(
    kind: str, name: str, copy: Path | None, table: CorpusTable, labels: Mapping[str, str], language: str
) -> Corpus:
    """`kind` is the benchmark and `name` the corpus. `language` is that of a local file that names none."""
    known = benchmark(kind)
    _check(kind, known, copy, table)
    seed = SEED if table.seed is None else table.seed
    cap = CAP if table.cap is None else table.cap or None
    entity_of = _entities(known, labels)
    private = known.restricted or bool(copy)
    sampler = Sampler(kind, known, entity_of, Labels(labels), seed, cap, table.encoding, private)
    notes = [f"{name}: {copy.name if copy else known.title}; licence: {known.licence}"]
    if known.caveat:
        notes.append(f"{name}: {known.caveat}")
    revision = table.revision or known.revision
    files = local_files(kind, known, copy, language) if copy else {}
    drawn: dict[str, list[Document]] = {}

    def documents(language: str) -> list[Document]:
        if language not in drawn:
            path = files.get(language) or download(kind, known, known.files[language], revision)
            if not copy and revision == known.revision:
                notes.extend(_unexpected(name, known, path))
            found = Notes(f"{name} {language}")
            drawn[language] = guarded(path, lambda: sampler.draw(path, language, found))
            notes.extend(found.lines())
        if not drawn[language] and not copy:
            raise CorpusError(f"{kind}: {known.files[language]} has no {language!r} rows; {CHANGED}")
        return drawn[language]

    languages = sorted(filter(documents, files) if copy else known.files)
    if not languages:
        raise CorpusError(f"{copy}: holds no rows of {kind}")
    if copy or not revision or known.layout == "placeholders":
        # No revision vouches for these documents, or for the values filled in, so they vouch for themselves.
        source = "content-" + _digest(b"".join(dump_documents(documents(one)) for one in languages), 12)
    else:
        source = f"{revision[:12]},labels={_digest(repr(sorted(entity_of.items())).encode(), 6)}"
    version = f"{kind}@{source},seed={seed},cap={cap or 'none'}"
    return Corpus(name, _Entities(languages, documents), documents, version, notes, is_benchmark=True)


class _Entities(Mapping[str, Sequence[str]]):
    """For each language, its entities. Only asking for those reads the language's file."""

    def __init__(self, languages: Sequence[str], documents: Callable[[str], Sequence[Document]]) -> None:
        self._languages, self._documents = languages, documents

    def __getitem__(self, language: str) -> Sequence[str]:
        if language not in self._languages:
            raise KeyError(language)
        return entities_in(self._documents(language))

    def __contains__(self, language: object) -> bool:
        return language in self._languages

    def __iter__(self) -> Iterator[str]:
        return iter(self._languages)

    def __len__(self) -> int:
        return len(self._languages)


def _check(kind: str, known: Benchmark, copy: Path | None, table: CorpusTable) -> None:
    if not copy and not known.repository:
        raise CorpusError(
            f"{kind} may not be redistributed, so it needs your own copy: name the corpus {kind}:PATH, "
            f"with a file or a folder that holds {', '.join(known.files.values())}"
        )
    if table.cap is not None and table.cap is not False and table.cap < 1:
        raise CorpusError(f"{kind}: cap must be above 0, or false for all rows")
    if table.revision and (copy or not re.fullmatch("[0-9a-f]{40}", table.revision)):
        raise CorpusError(f"{kind}: revision is for a download, and is a commit's 40 hexadecimal digits")
    if table.language and not copy:
        raise CorpusError(f"{kind}: language is for a local file; choose languages with `languages`")


def _entities(known: Benchmark, table: Mapping[str, str]) -> dict[str, str]:
    """The user's table may name a benchmark's label, or the entity that we map it to."""
    theirs, labels = {label.upper() for label in table}, Labels(table)
    ours = {label: labels[entity] for label, entity in known.entity_of.items()}
    return ours | {label: labels[label] for label in theirs & ours.keys()}


def _unexpected(name: str, known: Benchmark, path: Path) -> list[str]:
    """Only a note: the revision pins the file, and the digests are as other projects recorded them."""
    if expected := known.sha256.get(path.name):
        with path.open("rb") as file:
            if file_digest(file, "sha256").hexdigest() != expected:
                return [f"{name}: {path.name} does not have the sha256 that is on record for this revision"]
    return []


def _digest(data: bytes, length: int) -> str:
    return sha256(data).hexdigest()[:length]
