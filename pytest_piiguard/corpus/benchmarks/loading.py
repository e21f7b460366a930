"""Opens a benchmark as a corpus, by drawing a repeatable sample of its rows.

A language's file is fetched and read when it is first needed. `Sampler` then draws that language's documents
from it and maps their labels to our entities.

Some benchmarks have known faults in their labels. Those are not corrected, but counted in the notes, so that
a figure is read with care.
"""

import heapq
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import file_digest, sha256
from itertools import chain
from pathlib import Path

from stdnum import iban, luhn

from ...config.settings import CorpusTable
from ...entities import Labels
from ...errors import CorpusError
from ...model import Document, Span
from ..base import Corpus, entities_in, without_ignored
from ..readers import guarded
from ..readers.files import BadRow
from ..readers.records import Notes, place
from ..store import dump_documents
from .benchmark import Benchmark, benchmark, download, local_files
from .layouts import LAYOUT_CHANGED, BenchmarkRow, benchmark_rows

DEFAULT_CAP = 2000
DEFAULT_SEED = 1

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.\w")
_CHECKSUMS: Mapping[str, Callable[[str], bool]] = {
    "iban": lambda value: iban.is_valid(value, check_country=False),
    "credit_card_number": lambda value: luhn.is_valid(re.sub("[ -]", "", value)),
}


def open_benchmark(
    kind: str, name: str, copy: Path | None, table: CorpusTable, labels: Mapping[str, str], language: str
) -> Corpus:
    """Opens the benchmark `kind` as the corpus `name`, from the user's `copy` or else from the Hub.

    `labels` holds the user's changes to the map of labels, and `language` is that of a local file that names
    none. The corpus's version names all that decides its documents: the revision and the labels, or else the
    content, and then the seed and the cap.
    """
    known = benchmark(kind)
    _check_table(kind, known, copy, table)
    seed = DEFAULT_SEED if table.seed is None else table.seed
    cap = DEFAULT_CAP if table.cap is None else table.cap or None
    entity_of = _label_map(known, labels)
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
                notes.extend(_digest_notes(name, known, path))
            found = Notes(f"{name} {language}")
            drawn[language] = guarded(path, lambda: sampler.draw(path, language, found))
            notes.extend(found.lines())
        if not drawn[language] and not copy:
            raise CorpusError(f"{kind}: {known.files[language]} has no {language!r} rows; {LAYOUT_CHANGED}")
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
    return Corpus(name, _LazyEntities(languages, documents), documents, version, notes, is_benchmark=True)


class _LazyEntities(Mapping[str, Sequence[str]]):
    """Maps each language to its entities, and reads a language's file only when those are asked for."""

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


def _check_table(kind: str, known: Benchmark, copy: Path | None, table: CorpusTable) -> None:
    """Raises CorpusError if the options in the corpus's table do not suit the benchmark or each other."""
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


def _label_map(known: Benchmark, table: Mapping[str, str]) -> dict[str, str]:
    """Maps each of the benchmark's labels to an entity, with the user's changes.

    The user's table may name a benchmark's label, or the entity that we map it to.
    """
    theirs, labels = {label.upper() for label in table}, Labels(table)
    ours = {label: labels[entity] for label, entity in known.entity_of.items()}
    return ours | {label: labels[label] for label in theirs & ours.keys()}


def _digest_notes(name: str, known: Benchmark, path: Path) -> list[str]:
    """Returns a note if a downloaded file does not have the sha256 that is on record.

    That is no error: the revision pins the file, and the digests are as other projects recorded them.
    """
    if expected := known.sha256.get(path.name):
        with path.open("rb") as file:
            if file_digest(file, "sha256").hexdigest() != expected:
                return [f"{name}: {path.name} does not have the sha256 that is on record for this revision"]
    return []


def _digest(data: bytes, length: int) -> str:
    return sha256(data).hexdigest()[:length]


@dataclass(frozen=True)
class Sampler:
    """Draws one language's documents from a benchmark's file."""

    name: str
    benchmark: Benchmark
    entity_of: Mapping[str, str]
    """This is the benchmark's map of labels, with the user's changes."""
    undocumented: Labels
    """This maps the labels that the data set does not document."""
    seed: int
    cap: int | None
    encoding: str
    private: bool

    def draw(self, path: Path, language: str, notes: Notes) -> list[Document]:
        """Returns the sampled documents in the file's order, and counts faulty rows in `notes`.

        It takes the rows that come first by a hash of the seed and their number, so a larger cap only adds
        rows. If most rows cannot be read, the layout has probably changed, and it raises CorpusError.
        """
        seed, cap = f"{self.name}/{self.seed}", self._cap(language)
        rows = self._rows_in(language, path, benchmark_rows(self.benchmark, path, self.encoding, seed), notes)

        def rank(numbered: tuple[int, BenchmarkRow]) -> bytes:
            number, _ = numbered
            return sha256(f"{seed}/{language}/{number}".encode()).digest()

        if cap is None:
            ranked = sorted(enumerate(rows), key=rank)
        else:  # twice the cap, to make up for rows that are left out
            ranked = heapq.nsmallest(max(2 * cap, 100), enumerate(rows), key=rank)
        documents: dict[int, Document] = {}
        refused: list[str] = []
        for number, row in ranked:
            if len(documents) == cap:
                break
            try:
                documents[number] = self._document(row, f"{language}-{number:06}", language, path, notes)
            except BadRow as error:
                refused.append(f"{path.name}:{error.line or row.line}: {error}")
                notes.add("left out as faulty", refused[-1], "row")
        if len(refused) > max(len(documents), 5) or (refused and not documents):
            raise CorpusError(f"{path}: most rows cannot be read, such as {refused[0]}; {LAYOUT_CHANGED}")
        self._check_labels(documents.values(), path)
        return [without_ignored(documents[number]) for number in sorted(documents)]

    def _cap(self, language: str) -> int | None:
        """Returns the most documents to draw in a language, which is its share if all have one cap."""
        if self.cap is None or not self.benchmark.one_cap:
            return self.cap
        share, rest = divmod(self.cap, len(self.benchmark.files))
        takes_of_the_rest = language in list(self.benchmark.files)[:rest]
        return share + 1 if takes_of_the_rest else max(1, share)

    def _rows_in(
        self, language: str, path: Path, rows: Iterable[BenchmarkRow], notes: Notes
    ) -> Iterator[BenchmarkRow]:
        """Yields the rows of one language, and notes those in a language that the catalog does not list."""
        for row in rows:
            if row.language in ("", language):
                yield row
            elif row.language not in self.benchmark.files:
                notes.add("left out, in none of the known languages", f"{path.name}:{row.line}", "row")

    def _document(self, row: BenchmarkRow, id: str, language: str, path: Path, notes: Notes) -> Document:
        """Makes a document of a row, and notes its faults. Each span keeps the benchmark's label as a tag."""
        draft, origin = row.draft(), f"{path.name}:{row.line}"
        marks, counted = place(draft.text, draft.spans, None)
        labels = {}
        for mark in marks:
            entity = self.entity_of.get(mark.label.upper()) or self.undocumented[mark.label]
            labels[mark.start, mark.end, entity] = mark.label
        spans = tuple(Span(*key, {"label": labels[key]}) for key in sorted(labels))
        tags = {"domain": self.benchmark.domain}
        document = Document(id, language, draft.text, spans, (), tags, self.private, origin=origin)
        found = list(draft.notes)
        if counted:
            found.append(f"with offsets that count {counted}")
        found += _fault_notes(document, self.benchmark.faults)
        if not all(map(self._is_known, spans)):
            found.append("with a label that the data set does not document")
        for what in found:
            notes.add(what, origin)
        return document

    def _check_labels(self, documents: Collection[Document], path: Path) -> None:
        """Raises CorpusError if the sample has no spans, or if most of its labels are not the benchmark's."""
        spans = list(chain.from_iterable(document.spans for document in documents))
        if documents and not spans:
            raise CorpusError(f"{path}: none of the {len(documents)} rows drawn has a span; {LAYOUT_CHANGED}")
        if len(list(filter(self._is_known, spans))) < len(spans) / 2:
            raise CorpusError(f"{path}: most labels are not those of {self.name}; {LAYOUT_CHANGED}")

    def _is_known(self, span: Span) -> bool:
        return span.tags["label"].upper() in self.benchmark.entity_of


def _fault_notes(document: Document, known: Iterable[str]) -> Iterator[str]:
    """Yields a note for each of a benchmark's `known` faults that this document has."""
    for name in known:
        has_it, note = _FAULTS[name]
        if has_it(document):
            yield note


def _is_garbled(document: Document) -> bool:
    return bool(re.search("[\x00-\x08\x0e-\x1f\ufffd]", document.text))


def _has_unlabelled_repeat(document: Document) -> bool:
    """Tells whether a labelled name also stands somewhere in the text without a label."""
    rest = _unlabelled(document)
    names = {document.text[span.start : span.end] for span in document.spans if span.entity == "PERSON"}
    return any(name in rest and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", rest) for name in names)


def _has_unlabelled_email(document: Document) -> bool:
    return bool(_EMAIL.search(_unlabelled(document)))


def _fails_a_checksum(document: Document) -> bool:
    for span in document.spans:
        is_valid = _CHECKSUMS.get(span.tags["label"])
        if is_valid and not is_valid(document.text[span.start : span.end]):
            return True
    return False


def _unlabelled(document: Document) -> str:
    """Returns the text with spaces in place of its values."""
    characters = list(document.text)
    for span in document.spans:
        characters[span.start : span.end] = " " * (span.end - span.start)
    return "".join(characters)


_FAULTS = {
    "garbled": (_is_garbled, "with garbled characters"),
    "repeats": (_has_unlabelled_repeat, "with a name that recurs unlabelled, which lowers precision"),
    "emails": (_has_unlabelled_email, "with an unlabelled e-mail address, which lowers precision"),
    "checksums": (_fails_a_checksum, "with an IBAN or card number that fails its checksum"),
}
"""This gives the test and the note for each fault that the catalog may name."""
