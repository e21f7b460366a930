"""Gathers the documents of a corpus: checks each, joins the rows of a task, and counts what is left out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path

from ...config.settings import CorpusTable
from ...errors import CorpusError
from ...model import Document, Negative, Span
from ..metadata import with_metadata_hidden
from . import limits, offsets
from .gold_labels import note_doubtful_labels, with_free_labels_hidden, with_one_spelling, with_true_labels
from .notes import Notes
from .records import Draft, LeftOut, Mark, field_key
from .values import BadRow

DISAGREE = "with annotations that differ, of which every span counts"
_SPACES = re.compile(r"[^\S\r\n]")
_ID_HIDDEN = "with an id that holds a value, or a hash of one or of the text, and is not used"


def labelled_ranges(marks: Iterable[Mark | Span]) -> frozenset[tuple[int, int, str]]:
    """What two annotations of one text must share to agree."""
    return frozenset((start, end, label) for start, end, label, *_ in marks)


class Reading:
    def __init__(self, root: Path, table: CorpusTable) -> None:
        self.table = table
        self.names = {ours: theirs for ours, theirs in asdict(table.fields).items() if theirs}
        if field_key(table.fields.id).lstrip("_") in ("inputhash", "taskhash"):
            raise CorpusError(f"{root}: fields.id names a hash of the text, which would give values away")
        self.notes = Notes(root.name)
        self._folder = root if root.is_dir() else root.parent
        self._documents: list[Document] = []
        self._with_free_labels: set[int] = set()
        self._tasks: dict[object, int] = {}

    def name_of(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def take(self, path: Path, line: int, draft: Callable[[], Draft]) -> None:
        """Adds the document that `draft` makes of one row."""
        origin = f"{self.name_of(path)}:{line}"
        try:
            self._add(draft(), origin)
        except LeftOut as reason:
            self.notes.add(str(reason), origin)
        except BadRow as error:
            line = error.line or line
            if not self.table.skip_bad_rows:
                raise CorpusError(f"{path}:{line}: {error} (skip_bad_rows = true skips such rows)") from None
            self.notes.add("skipped as bad", f"{self.name_of(path)}:{line}: {error}", "row")
        if len(self._documents) > limits.DOCUMENTS:
            raise CorpusError(
                f"{path}:{line}: more documents than the limit of {limits.DOCUMENTS:,} a corpus"
            )

    def documents(self) -> list[Document]:
        """A tool's id that is not unique is dropped. The user's own is left for `identify` to refuse."""
        counts = Counter(document.id for document in self._documents)
        for index in self._tasks.values():
            if (document := self._documents[index]).id and counts[document.id] > 1:
                self._documents[index] = replace(document, id="")
        documents = with_free_labels_hidden(self._documents, self._with_free_labels, self.table, self.notes)
        documents = with_one_spelling(documents, self.notes)
        documents = with_metadata_hidden(with_true_labels(documents, self._folder, self.table, self.notes))
        for document in documents:
            if document.hidden_id:
                self.notes.add(_ID_HIDDEN, document.origin)
        note_doubtful_labels(documents, self.table.labels, self.notes)
        return documents

    def _add(self, draft: Draft, origin: str) -> None:
        if len(draft.text) > limits.DOCUMENT_CHARACTERS:
            raise BadRow(limits.TOO_LONG)
        given = [*draft.spans, *draft.negatives]
        marks, counted = offsets.place(draft.text, given, draft.unit or self.table.offsets, draft.had_bom)
        count = len(draft.spans)
        spans = tuple(Span(one.start, one.end, one.label, one.tags) for one in marks[:count])
        negatives = tuple(Negative(one.start, one.end, one.label, one.tags) for one in marks[count:])
        tags = draft.tags or {}
        document = Document(
            draft.id, draft.language, draft.text, spans, negatives, tags, private=True, origin=origin
        )
        if counted:
            self.notes.add(f"with offsets that count {counted}, as the spans' text shows", origin)
        elif not (draft.unit_known or self.table.offsets):
            for note in offsets.disputes(draft.text, given):
                self.notes.add(note, origin)
        if drift := offsets.drift(draft.text, marks):
            self.notes.add(drift, origin)
        for note in draft.notes:
            self.notes.add(note, origin)
        index = len(self._documents)
        if draft.task is not None:
            # Where a text is repeated for each span, one copy may have a no-break space, or one at its end.
            text = _SPACES.sub(" ", draft.text).rstrip() if draft.partial else draft.text
            index = self._tasks.setdefault((draft.task, draft.language, text), index)
        if draft.free_labels:
            self._with_free_labels.add(index)
        if index == len(self._documents):
            self._documents.append(document)
        else:
            self._join(index, document, draft.partial)

    def _join(self, index: int, later: Document, partial: bool) -> None:
        first = self._documents[index]
        if partial:
            self.notes.add("joined to an earlier row of the same text", later.origin, "row")
        elif labelled_ranges(first.spans) != labelled_ranges(later.spans):
            self.notes.add(DISAGREE, later.origin)
        else:
            self.notes.add("merged with an earlier copy", later.origin)
        spans = later.spans if partial else tuple(span for span in later.spans if span not in first.spans)
        self._documents[index] = replace(
            first,
            text=max(first.text, later.text, key=len),
            spans=first.spans + spans,
            negatives=first.negatives + later.negatives,
        )
