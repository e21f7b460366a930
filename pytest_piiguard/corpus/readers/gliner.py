"""GLiNER's training data: `{tokenized_text: [...], ner: [[first token, last token, label]]}`."""

from .metadata import id_of, language_of
from .records import Draft, Fields, mark_of
from .tokens import joined
from .values import BadRow


def recognise(row: Fields) -> bool:
    is_doccanos = "text" in row and row.has("entities", "label", "labels", "annotations")
    return "tokenized_text" in row and not is_doccanos


def read(row: Fields) -> Draft:
    tokens = row.listed("text" if "text" in row.names else "tokenized_text")
    if not all(isinstance(token, str) for token in tokens):
        raise BadRow('"tokenized_text" must be a list of strings')
    row.require_labels(*row.spans_in("ner"))
    text, ranges = joined(tokens)
    marks = []
    for span in row.listed(*row.spans_in("ner")):
        for mark in map(mark_of, _one_label_each(span)):
            if not 0 <= mark.start <= mark.end < len(tokens):
                raise BadRow(
                    f"the span {mark.start}-{mark.end} is not within the {len(tokens)} tokens; "
                    "it gives the first and the last token, counted from 0"
                )
            (start, _), (_, end) = ranges[mark.start], ranges[mark.end]
            marks.append(mark._replace(start=start, end=end))
    return Draft(text, marks, id=id_of(row), language=language_of(row), unit="code-points", free_labels=True)


def _one_label_each(span: object) -> list[object]:
    match span:
        case [first, last, [_, *_] as labels]:
            return [[first, last, label] for label in labels]
    return [span]
