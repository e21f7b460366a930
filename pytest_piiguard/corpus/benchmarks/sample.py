"""Draws one language's documents from a benchmark's file."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain
from pathlib import Path

from ...entities import Labels
from ...errors import CorpusError
from ...model import Document, Span
from ..base import without_ignored
from ..readers import offsets
from ..readers.notes import Notes
from ..readers.values import BadRow
from .benchmark import Benchmark
from .faults import faults_of
from .layouts import CHANGED, Candidate, candidates


@dataclass(frozen=True)
class Sampler:
    name: str
    benchmark: Benchmark
    entity_of: Mapping[str, str]
    """The benchmark's label map, with the user's changes."""
    strays: Labels
    """For the labels that the data set does not document."""
    seed: int
    cap: int | None
    encoding: str
    private: bool

    def draw(self, path: Path, language: str, notes: Notes) -> list[Document]:
        """The rows that come first by a hash of the seed and their number, so a larger cap only adds rows."""
        seed, cap = f"{self.name}/{self.seed}", self._cap(language)
        rows = self._in(language, path, candidates(self.benchmark, path, self.encoding, seed), notes)

        def rank(numbered: tuple[int, Candidate]) -> bytes:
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
            raise CorpusError(f"{path}: most rows cannot be read, such as {refused[0]}; {CHANGED}")
        self._check_labels(documents.values(), path)
        return [without_ignored(documents[number]) for number in sorted(documents)]

    def _cap(self, language: str) -> int | None:
        if self.cap is None or not self.benchmark.one_cap:
            return self.cap
        share, rest = divmod(self.cap, len(self.benchmark.files))
        takes_of_the_rest = language in list(self.benchmark.files)[:rest]
        return share + 1 if takes_of_the_rest else max(1, share)

    def _in(self, language: str, path: Path, rows: Iterable[Candidate], notes: Notes) -> Iterator[Candidate]:
        for row in rows:
            if row.language in ("", language):
                yield row
            elif row.language not in self.benchmark.files:
                notes.add("left out, in none of the known languages", f"{path.name}:{row.line}", "row")

    def _document(self, row: Candidate, id: str, language: str, path: Path, notes: Notes) -> Document:
        draft, origin = row.draft(), f"{path.name}:{row.line}"
        marks, counted = offsets.place(draft.text, draft.spans, None)
        labels = {}
        for mark in marks:
            entity = self.entity_of.get(mark.label.upper()) or self.strays[mark.label]
            labels[mark.start, mark.end, entity] = mark.label
        spans = tuple(Span(*key, {"label": labels[key]}) for key in sorted(labels))
        tags = {"domain": self.benchmark.domain}
        document = Document(id, language, draft.text, spans, (), tags, self.private, origin=origin)
        found = list(draft.notes)
        if counted:
            found.append(f"with offsets that count {counted}")
        found += faults_of(document, self.benchmark.faults)
        if not all(map(self._is_known, spans)):
            found.append("with a label that the data set does not document")
        for what in found:
            notes.add(what, origin)
        return document

    def _check_labels(self, documents: Collection[Document], path: Path) -> None:
        spans = list(chain.from_iterable(document.spans for document in documents))
        if documents and not spans:
            raise CorpusError(f"{path}: none of the {len(documents)} rows drawn has a span; {CHANGED}")
        if len(list(filter(self._is_known, spans))) < len(spans) / 2:
            raise CorpusError(f"{path}: most labels are not those of {self.name}; {CHANGED}")

    def _is_known(self, span: Span) -> bool:
        return span.tags["label"].upper() in self.benchmark.entity_of
