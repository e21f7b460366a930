"""Gives the labelled values of records as documents, so that they are scored as any corpus is."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from ...corpus.base import fingerprint_of_shape, identify
from ...corpus.records import HEAD, KEPT, Records
from ...entities import IGNORE
from ...model import FIELD, Answer, Document
from ...text.offsets import united
from ...visibility.changes import left_of
from .values import FieldValues


def labelled_values(
    records: Records, first: Sequence[Document], fields: Mapping[str, FieldValues], language: str
) -> tuple[list[Document], list[Answer]]:
    """Returns the documents and their answers. `first` are the labelled values of the first records.

    A document for each later value would take gigabytes. So all later values of one shape in a field make one
    document, which gets the worst of their answers.
    """
    in_turn = {name: iter(values.answers) for name, values in fields.items()}
    answers = [next(in_turn[document.tags[FIELD]]) for document in first]
    later = []
    for name, values in fields.items():
        if (label := records.label_of(name)) in ("", IGNORE):
            continue
        distinct: dict[str, dict[int, int]] = {}
        for index in range(bisect_left(values.records, HEAD), len(values.records)):
            distinct.setdefault(values.shapes[index], {}).setdefault(id(values.answers[index]), index)
        for shape, indexes in distinct.items():
            worst = (min if label == KEPT else max)(
                indexes.values(), key=lambda one: _visible(shape, values.answers[one])
            )
            document = records.document(name, values.texts[worst], values.records[worst], language)
            later.append(document._replace(id=f"later:{name}:{fingerprint_of_shape(shape)}"))
            answers.append(values.answers[worst])
    return [*first, *identify(later)], answers


def _visible(shape: str, answer: Answer) -> int:
    """Counts the characters of a value that an answer leaves."""
    hidden = united(one[:2] for one in answer.predictions)
    return sum(end - start for start, end in left_of(shape, [(0, len(shape))], hidden))
