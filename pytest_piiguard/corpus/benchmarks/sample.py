"""Draws one language's documents from a benchmark's file."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from ...entities import IGNORE, Labels
from ...errors import CorpusError
from ...model import Document, Span
from ..readers import offsets
from ..readers.notes import Notes
from ..readers.values import BadRow
from .benchmark import Benchmark
from .faults import FAULTS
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
        rows = enumerate(
            self._in(language, path, candidates(self.benchmark, path, self.encoding, seed), notes)
        )
        ranked = (
            (sha256(f"{seed}/{language}/{number}".encode()).digest(), number, row) for number, row in rows
        )
        documents: dict[int, Document] = {}
        refused: list[str] = []
        # Twice the cap, to make up for rows that are left out.
        for _, number, row in sorted(ranked) if cap is None else heapq.nsmallest(max(2 * cap, 100), ranked):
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
        return [_without_ignored(documents[number]) for number in sorted(documents)]

    def _cap(self, language: str) -> int | None:
        if self.cap is None or not self.benchmark.one_cap:
            return self.cap
        share, rest = divmod(self.cap, len(self.benchmark.files))
        return max(1, share + (list(self.benchmark.files).index(language) < rest))

    def _in(self, language: str, path: Path, rows: Iterable[Candidate], notes: Notes) -> Iterator[Candidate]:
        for row in rows:
            if row.language in ("", language):
                yield row
            elif row.language not in self.benchmark.files:
                notes.add("left out, in none of the known languages", f"{path.name}:{row.line}", "row")

    def _document(self, row: Candidate, id: str, language: str, path: Path, notes: Notes) -> Document:
        draft, origin = row.draft(), f"{path.name}:{row.line}"
        marks, counted = offsets.place(draft.text, draft.spans, None)
        labels = {
            (start, end, self.entity_of.get(label.upper()) or self.strays[label]): label
            for start, end, label, *_ in marks
        }
        spans = tuple(Span(*key, {"label": labels[key]}) for key in sorted(labels))
        tags = {"domain": self.benchmark.domain}
        document = Document(id, language, draft.text, spans, (), tags, self.private, origin=origin)
        found = [*draft.notes, *[f"with offsets that count {counted}"] * bool(counted)]
        found += [what for test, what in map(FAULTS.__getitem__, self.benchmark.faults) if test(document)]
        if not all(map(self._is_known, spans)):
            found.append("with a label that the data set does not document")
        for what in found:
            notes.add(what, origin)
        return document

    def _check_labels(self, documents: Iterable[Document], path: Path) -> None:
        known = [[self._is_known(span) for span in document.spans] for document in documents]
        flat = [one for own in known for one in own]
        if known and not flat:
            raise CorpusError(f"{path}: none of the {len(known)} rows drawn has a span; {CHANGED}")
        if 2 * sum(flat) < len(flat):
            raise CorpusError(f"{path}: most labels are not those of {self.name}; {CHANGED}")

    def _is_known(self, span: Span) -> bool:
        return span.tags["label"].upper() in self.benchmark.entity_of


def _without_ignored(document: Document) -> Document:
    return replace(document, spans=tuple(span for span in document.spans if span.entity != IGNORE))
