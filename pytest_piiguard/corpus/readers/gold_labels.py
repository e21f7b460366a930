"""Refuses a gold label that is the labelled text. It would become an item's id and a baseline's name."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...config.settings import CorpusTable
from ...entities import LABEL_WORDS, Labels
from ...errors import CorpusError
from ...model import Document, Negative, Span
from ...text.words import quotes, words_of
from .notes import Notes

_LIKE_A_LABEL = re.compile(r"[^\W\d]+(?:[.-][^\W\d]+)*")
_SHIFT = 2
"""Characters by which wrong offsets may miss the value that the label quotes."""


def with_true_labels(
    documents: list[Document], folder: Path, table: CorpusTable, notes: Notes
) -> list[Document]:
    """Any other document is an error, or is skipped and counted where the table says so."""
    faults = _faults(documents, table.labels)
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


def _faults(documents: Sequence[Document], table: Mapping[str, str]) -> dict[int, Span | Negative]:
    """By the index of its document, the first mark whose label is a value."""
    marks = list(_unknown_labels(documents, table))
    uses: Counter[str] = Counter()
    quoting: Counter[str] = Counter()
    for index, mark, label in marks:
        uses[label] += 1
        if _is_quoted(documents[index].text, mark, label):
            quoting[label] += 1
    faults: dict[int, Span | Negative] = {}
    for index, mark, label in marks:
        # A HOSPITAL that mostly stands on other values is a true label, though one value is "hospital".
        is_true = quoting[label] < uses[label] / 2 and _LIKE_A_LABEL.fullmatch(label)
        if quoting[label] and not is_true:
            faults.setdefault(index, mark)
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
