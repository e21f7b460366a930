"""Finds a detector's labels that give a value of the user's corpus away.

Some detectors put the matched text into the label. Labels are printed and cached, so such a label is replaced
by `MATCHED_TEXT`.
"""

from collections.abc import Sequence
from functools import cache

from ..entities import IGNORE, LABEL_WORDS, REDACTED, Labels
from ..model import Answer, Document, Prediction
from ..text.folding import quotes, words_of

MATCHED_TEXT = "MATCHED_TEXT"

_SHORTEST_PART = 4


class QuotingLabels:
    """Finds and replaces the labels that quote a value.

    It is made once for the documents of a run. `labels` has the user's table of labels.
    """

    def __init__(self, documents: Sequence[Document], labels: Labels) -> None:
        self._labels, self._built_in = labels, Labels()
        self._printed_anyway = {IGNORE, REDACTED}
        for document in documents:
            for span in document.spans:
                self._printed_anyway.add(span.entity)
        self._is_public = cache(self._is_public)  # type: ignore[method-assign]

    def among(self, document: Document, predictions: Sequence[Prediction]) -> set[str]:
        """Returns the labels of these predictions that hold the text under them or a gold value."""
        if not (document.origin or document.private):
            return set()
        text = document.text
        unknown = [one for one in predictions if not self._is_public(one.label)]
        if not unknown:
            return set()
        quoting = {one.label for one in unknown if _shows(one.label, text[one.start : one.end])}
        for label in {one.label for one in unknown} - quoting:
            if any(quotes(label, text[span.start : span.end]) for span in document.spans):
                quoting.add(label)
        return quoting

    def renamed(self, document: Document, answer: Answer) -> Answer:
        """Returns the answer with `MATCHED_TEXT` in place of each label that gives a value away.

        A label that the user maps to an entity stays, as it is never printed.
        """
        hidden = {
            label for label in self.among(document, answer.predictions) if not self._labels.knows(label)
        }
        if not hidden:
            return answer
        predictions = [
            one._replace(label=MATCHED_TEXT) if one.label in hidden else one for one in answer.predictions
        ]
        return answer._replace(predictions=predictions)

    def _is_public(self, label: str) -> bool:
        """Tells whether a label is a built-in one or names an entity that is printed anyway."""
        return self._built_in.knows(label) or self._built_in[label] in self._printed_anyway


def _shows(label: str, matched: str) -> bool:
    """Tells whether a label holds the matched text, or a part such as a surname or the last four digits."""
    bare = "".join(words_of(matched))
    parts = [word for word in words_of(label) if len(word) >= _SHORTEST_PART and word not in LABEL_WORDS]
    return quotes(label, matched) or any(part in bare for part in parts)
