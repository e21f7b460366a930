"""Finds a detector's labels that give a value of the user's corpus away. Labels are printed and cached."""

from collections.abc import Sequence

from ..entities import (
    BLOCKED,
    IGNORE,
    INVALID,
    LABEL_WORDS,
    ONLY_A_PLACEHOLDER,
    ONLY_UNKNOWN_TAGS,
    REDACTED,
    TOO_LONG,
    Labels,
)
from ..model import Document, Prediction
from ..text.words import quotes, words_of

MATCHED_TEXT = "MATCHED_TEXT"

_SHORTEST_PART = 4


class QuotingLabels:
    """Made once for the documents of a run. `labels` has the user's table."""

    def __init__(self, documents: Sequence[Document], labels: Labels) -> None:
        self._labels, self._built_in = labels, Labels()
        self._printed_anyway = {IGNORE, REDACTED}
        for document in documents:
            self._printed_anyway.update(span.entity for span in document.spans)

    def among(self, document: Document, predictions: Sequence[Prediction]) -> set[str]:
        """The labels that hold the text under them or a gold value."""
        if not (document.origin or document.private):
            return set()
        text = document.text
        unknown = [one for one in predictions if not self._is_public(one.label)]
        quoting = {one.label for one in unknown if _shows(one.label, text[one.start : one.end])}
        for label in {one.label for one in unknown} - quoting:
            if any(quotes(label, text[span.start : span.end]) for span in document.spans):
                quoting.add(label)
        return quoting

    def renamed(self, document: Document, predictions: Sequence[Prediction]) -> Sequence[Prediction]:
        """A label that the user maps keeps its meaning: only what it is mapped to is printed."""
        hidden = {label for label in self.among(document, predictions) if not self._labels.knows(label)}
        return [one._replace(label=MATCHED_TEXT) if one.label in hidden else one for one in predictions]

    def _is_public(self, label: str) -> bool:
        if label in (ONLY_A_PLACEHOLDER, ONLY_UNKNOWN_TAGS, BLOCKED, TOO_LONG) or label.startswith(INVALID):
            return True
        return self._built_in.knows(label) or self._built_in[label] in self._printed_anyway


def _shows(label: str, matched: str) -> bool:
    """All of the matched text, or a part such as a surname or the last four digits."""
    bare = "".join(words_of(matched))
    parts = [word for word in words_of(label) if len(word) >= _SHORTEST_PART and word not in LABEL_WORDS]
    return quotes(label, matched) or any(part in bare for part in parts)
