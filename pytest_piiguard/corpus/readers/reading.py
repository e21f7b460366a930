"""Turns the drafts that a format's reader makes into the documents of a corpus.

`CorpusReading` checks each draft's offsets, joins the rows of one task, and counts what is left out.

Once all rows are read, it checks the gold labels. A label becomes part of an item's id and of a baseline, so
one that is or quotes the labelled text would give a value away.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

from ...config.settings import CorpusTable
from ...entities import LABEL_WORDS, Labels
from ...errors import CorpusError
from ...model import NO_TAGS, Document, Negative, Span
from ...text.folding import quotes, words_of
from ..metadata import with_metadata_hidden
from .files import DOCUMENT_CHARACTERS, DOCUMENTS, TOO_LONG, BadRow
from .records import Draft, LabelledRange, LeftOut, Notes, disputes, drift, field_key, place

DISAGREE = "with annotations that differ, of which every span counts"
_SPACES = re.compile(r"[^\S\r\n]")
_ID_HIDDEN = "with an id that holds a value, or a hash of one or of the text, and is not used"
_LIKE_A_LABEL = re.compile(r"[^\W\d]+(?:[.-][^\W\d]+)*")
_SHIFT = 2
"""Wrong offsets may miss the value that a label quotes by this many characters."""


def labelled_ranges(marks: Iterable[LabelledRange | Span]) -> frozenset[tuple[int, int, str]]:
    """Returns the offsets and labels of some marks. Two annotations of a text agree if these are equal."""
    return frozenset((start, end, label) for start, end, label, *_ in marks)


class CorpusReading:
    """Gathers the documents of one file or folder, and the notes on them.

    A reader calls `take` for each row, and `documents` gives the result at the end.
    """

    def __init__(self, root: Path, table: CorpusTable) -> None:
        self.table = table
        self.names = {ours: theirs for ours, theirs in asdict(table.fields).items() if theirs}
        if field_key(table.fields.id).lstrip("_") in ("inputhash", "taskhash"):
            raise CorpusError(f"{root}: fields.id names a hash of the text, which would give values away")
        self.notes = Notes(root.name)
        self._folder = root if root.is_dir() else root.parent
        self._last_file: tuple[Path | None, str] = None, ""
        self._labels = Labels(table.labels)
        self._documents: list[Document] = []
        self._with_free_labels: set[int] = set()
        self._tasks: dict[object, int] = {}

    def name_of(self, path: Path) -> str:
        """Returns the name of a file within the corpus, as a document's origin has it."""
        if path is not self._last_file[0]:
            self._last_file = path, path.relative_to(self._folder).as_posix()
        return self._last_file[1]

    def take(self, path: Path, line: int, draft: Callable[[], Draft]) -> None:
        """Adds the document that `draft` makes of one row.

        A row that is left out is counted. A bad row is an error, unless `skip_bad_rows` has it counted too.
        """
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
        if len(self._documents) > DOCUMENTS:
            raise CorpusError(f"{path}:{line}: more documents than the limit of {DOCUMENTS:,} a corpus")

    def documents(self) -> list[Document]:
        """Returns the documents, with their labels checked and with revealing metadata hidden.

        A tool's id that is not unique is dropped. The user's own is left for `identify` to refuse.
        """
        counts = Counter(document.id for document in self._documents)
        for index in self._tasks.values():
            if (document := self._documents[index]).id and counts[document.id] > 1:
                self._documents[index] = document._replace(id="")
        documents = with_free_labels_hidden(self._documents, self._with_free_labels, self.table, self.notes)
        documents = with_metadata_hidden(
            without_quoting_labels(documents, self._folder, self.table, self.notes)
        )
        for document in documents:
            if document.hidden_id:
                self.notes.add(_ID_HIDDEN, document.origin)
        note_doubtful_labels(documents, self.table.labels, self.notes)
        return documents

    def _add(self, draft: Draft, origin: str) -> None:
        """Checks a draft and makes it a document, or joins it to an earlier row of the same task."""
        if len(draft.text) > DOCUMENT_CHARACTERS:
            raise BadRow(TOO_LONG)
        given = [_with_true_label(draft.text, one, self._labels) for one in (*draft.spans, *draft.negatives)]
        marks, counted = place(draft.text, given, draft.unit or self.table.offsets, draft.had_bom)
        count = len(draft.spans)
        spans = tuple([Span(one.start, one.end, one.label, one.tags) for one in marks[:count]])
        negatives = tuple([Negative(one.start, one.end, one.label, one.tags) for one in marks[count:]])
        tags = draft.tags or NO_TAGS
        document = Document(
            draft.id, draft.language, draft.text, spans, negatives, tags, private=True, origin=origin
        )
        if counted:
            self.notes.add(f"with offsets that count {counted}, as the spans' text shows", origin)
        elif not (draft.unit_known or self.table.offsets):
            for note in disputes(draft.text, given):
                self.notes.add(note, origin)
        if shifted := drift(draft.text, marks):
            self.notes.add(shifted, origin)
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
        """Adds the marks of a later row to the document at `index`, and notes how the two relate."""
        first = self._documents[index]
        if partial:
            self.notes.add("joined to an earlier row of the same text", later.origin, "row")
        elif labelled_ranges(first.spans) != labelled_ranges(later.spans):
            self.notes.add(DISAGREE, later.origin)
        else:
            self.notes.add("merged with an earlier copy", later.origin)
        spans = later.spans if partial else tuple(span for span in later.spans if span not in first.spans)
        self._documents[index] = first._replace(
            text=max(first.text, later.text, key=len),
            spans=first.spans + spans,
            negatives=first.negatives + later.negatives,
        )


def _with_true_label(text: str, mark: LabelledRange, labels: Labels) -> LabelledRange:
    """Gives a mark its other label if the first is its value, as in {"entity": "Nora", "type": "PERSON"}."""
    if not mark.other_label:
        return mark
    label, covered = mark.label, text[mark.start : mark.end]
    if label == covered and (labels.knows(mark.other_label) or not labels.knows(label)):
        is_verbatim = True
    elif labels.knows(label) or (label.isupper() and label.replace("-", "_").isidentifier()):
        return mark
    else:
        # The offsets may be shifted, or the value may have been tidied, as a date often is.
        is_verbatim = len(label) == mark.end - mark.start and label in text
        is_no_label = labels.knows(mark.other_label) and not _LIKE_A_LABEL.fullmatch(label)
        if not (is_verbatim or is_no_label or words_of(label) == words_of(covered)):
            return mark
    return mark._replace(label=mark.other_label, value=mark.value or (label if is_verbatim else None))


def without_quoting_labels(
    documents: list[Document], folder: Path, table: CorpusTable, notes: Notes
) -> list[Document]:
    """Returns the documents in which no label quotes the labelled text.

    Any other document is an error, or with `skip_bad_rows` is skipped and counted.
    """
    faults: dict[int, Span | Negative] = {}
    for index, mark in _quoting_marks(documents, table.labels):
        faults.setdefault(index, mark)
    for index, mark in faults.items():
        origin = documents[index].origin
        what = "label of the span" if isinstance(mark, Span) else "kind of the negative"
        cause = f"the {what} {mark.start}-{mark.end} is or quotes the labelled text"
        if not table.skip_bad_rows:
            raise CorpusError(
                f'{folder / origin}: {cause}; give a kind of value, as in [5, 19, "PERSON"], '
                "or if it is one, name it in this corpus's `labels`"
            )
        notes.add("skipped as bad", f"{origin}: {cause}", "row")
    return [document for index, document in enumerate(documents) if index not in faults]


def with_free_labels_hidden(
    documents: list[Document], indexes: Collection[int], table: CorpusTable, notes: Notes
) -> list[Document]:
    """Replaces each label that quotes its value by OTHER, in the documents at `indexes`.

    Their labels are free text, so such a label is no mistake.
    """
    documents = list(documents)
    for index, mark in _quoting_marks(documents, table.labels) if indexes else ():
        if index in indexes:
            document = documents[index]
            spans = [span._replace(entity="OTHER") if span == mark else span for span in document.spans]
            documents[index] = document._replace(spans=tuple(spans))
            notes.add("labelled OTHER, since the file's label repeats labelled text", document.origin, "span")
    return documents


def note_doubtful_labels(documents: Sequence[Document], table: Mapping[str, str], notes: Notes) -> None:
    """Counts the marks that are given twice, and labels such as "PERSON." that just miss a known one."""
    labels = Labels(table)
    near_misses = cache(partial(_near_miss, labels))
    for document in documents:
        spans = {(span.start, span.end, labels[span.entity]) for span in document.spans}
        negatives = {(negative.start, negative.end) for negative in document.negatives}
        for _ in range(len(document.spans) - len(spans) + len(document.negatives) - len(negatives)):
            notes.add("given twice, and counted once", document.origin, "span")
        for span in document.spans:
            if note := near_misses(span.entity):
                notes.add(note, document.origin, "span")


def _near_miss(labels: Labels, label: str) -> str:
    """Returns a note if a label is unknown but would be known with a tidier spelling, and else ""."""
    tidied = "_".join(words_of(label))
    if labels.knows(label) or not labels.knows(tidied):
        return ""
    meant = labels[tidied]
    return f"labelled {label!r}, an entity of its own; if {meant} is meant, map it in `labels`"


def _quoting_marks(
    documents: Sequence[Document], table: Mapping[str, str]
) -> list[tuple[int, Span | Negative]]:
    """Returns each mark whose label gives a value away, with the index of its document.

    A label that quotes a value anywhere does so in all its uses, unless it looks like a label and mostly
    stands on other text.
    """
    marks = list(_unknown_labels(documents, table))
    uses: Counter[str] = Counter()
    quoting: Counter[str] = Counter()
    for index, mark, label in marks:
        uses[label] += 1
        if _is_quoted(documents[index].text, mark, label):
            quoting[label] += 1
    faults = []
    for index, mark, label in marks:
        # A HOSPITAL that mostly stands on other values is a true label, though one value is "hospital".
        is_true = quoting[label] < uses[label] / 2 and _LIKE_A_LABEL.fullmatch(label)
        if quoting[label] and not is_true:
            faults.append((index, mark))
    return faults


def _unknown_labels(
    documents: Sequence[Document], table: Mapping[str, str]
) -> Iterator[tuple[int, Span | Negative, str]]:
    """Yields the document's index, the mark and the label for each label that no table knows.

    A label that the user's table or a built-in one names can give nothing away.
    """
    is_known = cache(Labels(table).knows)
    # A kind is printed as it stands, so no pattern can vouch for it.
    kinds = Labels({label: entity for label, entity in table.items() if "*" not in label})
    for index, document in enumerate(documents):
        for span in document.spans:
            if not is_known(span.entity):
                yield index, span, span.entity
        for negative in document.negatives:
            if not kinds.knows(negative.kind):
                yield index, negative, negative.kind


def _is_quoted(text: str, mark: Span | Negative, label: str) -> bool:
    """Tells whether a label quotes the text that its mark covers, or nearly covers."""
    value = text[mark.start : mark.end]
    if "".join(words_of(value)) in LABEL_WORDS:  # "password" as a DEFAULT_PASSWORD
        return False
    around = text[max(mark.start - _SHIFT, 0) : mark.end + _SHIFT]
    return quotes(label, value) or (len(label) >= len(value) > _SHIFT and label in around)
