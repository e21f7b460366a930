"""Checks gold labels. One that is the labelled text would become an item's id and a baseline's name."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ...config.settings import CorpusTable
from ...entities import LABEL_WORDS, Labels
from ...errors import CorpusError
from ...model import Document, Negative, Span, composed
from ...text.words import quotes, words_of
from .notes import Notes

_LIKE_A_LABEL = re.compile(r"[^\W\d]+(?:[.-][^\W\d]+)*")
_RESPELT = "with a label whose accents are written apart, counted with the label that has them composed"
_SHIFT = 2
"""Characters by which wrong offsets may miss the value that the label quotes."""


def with_true_labels(
    documents: list[Document], folder: Path, table: CorpusTable, notes: Notes
) -> list[Document]:
    """Any other document is an error, or is skipped and counted where the table says so."""
    faults: dict[int, Span | Negative] = {}
    for index, mark in _faults(documents, table.labels):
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
    """In the documents at `indexes`, a label that quotes its value is no mistake. It becomes OTHER."""
    documents = list(documents)
    for index, mark in _faults(documents, table.labels) if indexes else ():
        if index in indexes:
            document = documents[index]
            spans = [span._replace(entity="OTHER") if span == mark else span for span in document.spans]
            documents[index] = replace(document, spans=tuple(spans))
            notes.add("labelled OTHER, since the file's label repeats labelled text", document.origin, "span")
    return documents


def with_one_spelling(documents: list[Document], notes: Notes) -> list[Document]:
    """Makes one label of two that differ only in whether their accents are composed.

    A label that the corpus always writes decomposed stays so, since a recorded item has its name.
    """
    labels = {span.entity.upper() for document in documents for span in document.spans}
    twins = {label for label in labels if label != composed(label) and composed(label) in labels}
    if not twins:
        return documents
    respelt = []
    for document in documents:
        spans = []
        for span in document.spans:
            if span.entity.upper() in twins:
                notes.add(_RESPELT, document.origin, "span")
                span = span._replace(entity=composed(span.entity))
            spans.append(span)
        respelt.append(replace(document, spans=tuple(spans)))
    return respelt


def note_doubtful_labels(documents: Sequence[Document], table: Mapping[str, str], notes: Notes) -> None:
    """Counts the marks that are given twice, and labels such as "PERSON." that just miss a known one."""
    labels = Labels(table)
    near_misses = cache(partial(_near_miss, labels))
    for document in documents:
        spans = Counter((span.start, span.end, labels[span.entity]) for span in document.spans)
        negatives = Counter((negative.start, negative.end) for negative in document.negatives)
        for _ in range(spans.total() - len(spans) + negatives.total() - len(negatives)):
            notes.add("given twice, and counted once", document.origin, "span")
        for span in document.spans:
            if note := near_misses(span.entity):
                notes.add(note, document.origin, "span")


def _near_miss(labels: Labels, label: str) -> str:
    tidied = "_".join(words_of(label))
    if labels.knows(label) or not labels.knows(tidied):
        return ""
    meant = labels.meaning(labels[tidied])
    return f"labelled {label!r}, an entity of its own; if {meant} is meant, map it in `labels`"


def _faults(documents: Sequence[Document], table: Mapping[str, str]) -> list[tuple[int, Span | Negative]]:
    """Each mark whose label is a value, with the index of its document."""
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
    """A label that the user's table or the built-in one names says nothing new."""
    labels = Labels(table)
    # A kind is printed as it stands, so no pattern can vouch for it.
    kinds = Labels({label: entity for label, entity in table.items() if "*" not in label})
    for index, document in enumerate(documents):
        for span in document.spans:
            if not labels.knows(span.entity):
                yield index, span, span.entity
        for negative in document.negatives:
            if not kinds.knows(negative.kind):
                yield index, negative, negative.kind


def _is_quoted(text: str, mark: Span | Negative, label: str) -> bool:
    value = text[mark.start : mark.end]
    if "".join(words_of(value)) in LABEL_WORDS:  # "password" as a DEFAULT_PASSWORD
        return False
    around = text[max(mark.start - _SHIFT, 0) : mark.end + _SHIFT]
    return quotes(label, value) or (len(label) >= len(value) > _SHIFT and label in around)
