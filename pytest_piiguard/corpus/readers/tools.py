"""Recognises and reads the rows of our own format, and of the tools whose rows are simple.

Each format has a pair of functions. `is_NAME` tells from a row's fields whether it is in that format, and
`read_NAME` makes a draft of it. `formats.ROW_FORMATS` tries them in order, so a test need not rule out the
formats that come before it there.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from .files import BadRow
from .records import (
    UNLABELLED,
    Draft,
    Fields,
    LabelledRange,
    LeftOut,
    checked_mark,
    id_of,
    labels_in,
    language_of,
    mark_of,
    tags_of,
)
from .tokens import join_tokens

_DOCCANO_LISTS = ("entities", "label", "labels", "annotations")
_DOCCANO_NO_SPANS = (
    "with no span, read as free of PII; doccano also exports unread ones, unless told only approved ones"
)

_PRODIGY_ANSWERS = ("accept", "reject", "ignore")

# The tags that hold a category. Any other field may hold a value.
_PL_PII_BENCH_TAGS = ("case", "id_format", "identifier_class")


def is_native(row: Fields) -> bool:
    """Tells whether a row has "spans", as our own format does."""
    return "spans" in row


def read_native(row: Fields) -> Draft:
    """Reads our own format, `{text, spans}`, which is also that of a table with those two columns."""
    text, spans = row.string("text"), row.get("spans")
    in_cell = isinstance(spans, str)
    if in_cell and not spans.strip():
        raise LeftOut(f"{UNLABELLED}, with an empty cell for the spans; [] stands for no PII")
    if spans is None:
        raise BadRow('"spans" must be a list; for a document without PII, an empty one')
    # Other fields are the user's own business, but a misspelt optional one would be lost without a word.
    for name in ("negatives", "language"):
        if name not in row and _has_one_near(tuple(row), name):
            raise BadRow(f'a field is named almost "{name}" and would be ignored; correct or remove it')
    marks, id = row.marks("spans"), id_of(row)
    return Draft(text, marks, id=id, language=language_of(row), tags=tags_of(row), unit_known=not in_cell)


@lru_cache(maxsize=1024)
def _has_one_near(keys: tuple[str, ...], name: str) -> bool:
    """Tells whether any key looks like a misspelling of the name, or is its first three letters."""
    short = [key for key in keys if len(key) < 2 * len(name)]
    return any(key == name[:3] or SequenceMatcher(None, key, name).ratio() >= 0.8 for key in short)


def is_presidio(row: Fields) -> bool:
    """Tells whether a row has the "full_text" of presidio-research."""
    return "full_text" in row


def read_presidio(row: Fields) -> Draft:
    """Reads a row of presidio-research.

    It is `{full_text, spans: [{entity_type, entity_value, start_position, end_position}]}`.
    """
    text = row.string("text" if "text" in row.names else "full_text")
    row.require_labels("spans")
    marks = [mark for mark in row.marks("spans") if mark.label != "O"]  # some sets label what is no value
    id = id_of(row)  # not `template_id`, which many documents share
    return Draft(text, marks, id=id, language=language_of(row), task=id or None)


def is_doccano(row: Fields) -> bool:
    """Tells whether a row has one of the fields in which doccano lists spans."""
    return row.has(*_DOCCANO_LISTS)


def read_doccano(row: Fields) -> Draft:
    """Reads a row of doccano, `{text, label: [[start, end, label]]}`.

    In projects with relations or intents, the spans are under `entities`.
    """
    text, id = row.string("text", "data"), id_of(row)
    lists = row.spans_in(*_DOCCANO_LISTS)
    row.require_labels(*lists)
    spans = next((row.listed(name) for name in lists if row.listed(name)), ())
    if any(isinstance(span, str) for span in spans):
        raise BadRow("the labels have no offsets: this is an export of a classification project")
    marks = [mark_of(_with_label_as_text(span), row.names, "label") for span in spans]
    notes = [] if marks else [_DOCCANO_NO_SPANS]
    return Draft(
        text, marks, id=id, language=language_of(row), task=id or None, unit_known=False, notes=notes
    )


def _with_label_as_text(span: Any) -> Any:
    """Returns a span with its label as text. Old doccano releases give a number, which `labels` can map."""
    if isinstance(span, dict) and type(span.get("label")) is int:
        return span | {"label": str(span["label"])}
    return span


def is_prodigy(row: Fields) -> bool:
    """Tells whether a row has Prodigy's hashes, or one of its answers."""
    return row.has("_input_hash", "_task_hash") or str(row.get("answer")).strip().lower() in _PRODIGY_ANSWERS


def read_prodigy(row: Fields) -> Draft:
    """Reads a row of Prodigy, `{text, spans: [{start, end, label}], answer}`.

    A task that was rejected, ignored or only classified is left out.
    """
    text, answer = row.string("text"), str(row.get("answer") or "").strip().lower()
    if answer and answer not in _PRODIGY_ANSWERS:
        raise BadRow('"answer" must be accept, reject or ignore')
    if answer in ("reject", "ignore"):
        raise LeftOut("left out as rejected or ignored")
    # An accepted task with nothing marked has no "spans".
    if not answer:
        row.require_labels("spans")
    view = row.get("_view_id")
    if view in ("classification", "choice", "text") and not row.listed("spans"):
        raise LeftOut(f"{UNLABELLED} with spans, but classified")
    # `_input_hash` is a hash of the text, so it is never the id. The rows of one text are one document.
    draft = Draft(text, row.marks("spans"), id=id_of(row), language=language_of(row), task=id_of(row))
    if view == "ner":
        draft.partial, draft.notes = True, ["from a yes-or-no recipe, where values may be unmarked"]
    return draft


def spacy_pair_as_object(value: Any) -> Any:
    """Turns spaCy's training pair into an object with "text" and "ents". Anything else stays as it is.

    A training pair is `[text, {"entities": [[start, end, label]]}]`.
    """
    if isinstance(value, list) and [type(part) for part in value] == [str, dict]:
        text, annotations = value
        return {"text": text, "ents": Fields(annotations).get("entities")}
    return value


def is_spacy(row: Fields) -> bool:
    """Tells whether a row has spaCy's "ents", or its groups of spans."""
    return ("ents" in row and "spans" not in row.names) or bool(_spans_of_groups(row))


def read_spacy(row: Fields) -> Draft:
    """Reads what spaCy's `Doc.to_json()` gives, or a training pair that was turned into an object."""
    text, grouped = row.string("text"), _spans_of_groups(row)
    marks = [mark_of(span, row.names, "label") for span in grouped]
    if not (grouped and "spans" in row.names):
        lists = row.spans_in("ents", "entities")
        if not grouped:
            row.require_labels(*lists)
        marks += row.marks(*lists)
    id = id_of(row)
    return Draft(text, marks, id=id, language=language_of(row), task=id or None)


def _spans_of_groups(row: Fields) -> list[Any]:
    """Returns the spans of all of spaCy's span groups, as in `"spans": {"sc": [{...}]}`."""
    spans = []
    if isinstance(groups := row.get("spans"), dict):
        for group in groups.values():
            if isinstance(group, list):
                spans += group
    return spans if any(isinstance(span, dict) for span in spans) else []


def is_opf(row: Fields) -> bool:
    """Tells whether a row is from an evaluation file of OpenAI Privacy Filter."""
    spans = row.get("spans")
    if isinstance(spans, dict) or (isinstance(spans, str) and spans.startswith("{")):
        return True
    return not spans and row.has("spans", "info") and isinstance(row.get(*row.spans_in("label")), list)


def read_opf(row: Fields) -> Draft:
    """Reads a row of an evaluation file of OpenAI Privacy Filter.

    It is `{text, spans: {"label: value": [[start, end]]}, info: {id}}`, or has a list of spans under `label`.
    """
    text, spans = row.string("text"), row.parsed("spans")
    if spans is None and row.get("label") is None:
        raise LeftOut(UNLABELLED)
    id = id_of(row.inner("info")) or id_of(row)
    marks = list(_opf_marks(spans)) if spans else row.marks(*row.spans_in("label"))
    return Draft(text, marks, id=id, language=language_of(row), task=id or None)


def _opf_marks(spans: object) -> Iterator[LabelledRange]:
    """Yields the marks of an object that maps "label: value" to ranges."""
    wrong = BadRow(
        '"spans" must be a list, or an object that gives each label once, with its [start, end] pairs'
    )
    if not isinstance(spans, dict):
        raise wrong
    for key, ranges in spans.items():
        label, _, value = str(key).partition(": ")
        if not isinstance(ranges, list) or not all(isinstance(one, list) and len(one) == 2 for one in ranges):
            raise wrong
        if ":" in label:  # the value would become part of the label, which is printed
            raise BadRow('a key of "spans" is the label, then a colon and a space, then the value')
        yield from (checked_mark(start, end, label, value) for start, end in ranges)


def is_gliner(row: Fields) -> bool:
    """Tells whether a row has GLiNER's "tokenized_text", and is not one of doccano that also has it."""
    is_doccanos = "text" in row and row.has("entities", "label", "labels", "annotations")
    return "tokenized_text" in row and not is_doccanos


def read_gliner(row: Fields) -> Draft:
    """Reads GLiNER's training data, `{tokenized_text: [...], ner: [[first token, last token, label]]}`."""
    tokens = row.listed("text" if "text" in row.names else "tokenized_text")
    if not all(isinstance(token, str) for token in tokens):
        raise BadRow('"tokenized_text" must be a list of strings')
    row.require_labels(*row.spans_in("ner"))
    text, ranges = join_tokens(tokens)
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
    """Splits a span that has a list of labels into one span for each label."""
    match span:
        case [first, last, [_, *_] as labels]:
            return [[first, last, label] for label in labels]
    return [span]


def is_pl_pii_bench(row: Fields) -> bool:
    """Tells whether a row is a document of pl-pii-bench."""
    return "decoys" in row or ("doc_id" in row and "entities" in row)


def read_pl_pii_bench(row: Fields) -> Draft:
    """Reads a document of pl-pii-bench, which has a file for each.

    It is `{doc_id, text, entities: [{start, end, label, text, protection}], decoys}`. The decoys, and the
    entities whose protection is "keep", become hard negatives.
    """
    text, lists = row.string("text"), row.spans_in("entities", "spans")
    row.require_labels(*lists)
    spans = []
    negatives = list(_decoys(text, row.listed("decoys"), str(row.get("category") or "decoy")))
    for entity in row.listed(*lists):
        fields = Fields(entity if isinstance(entity, dict) else {})
        mark = mark_of(entity, row.names, "label")
        if str(fields.get("protection")).strip().lower() == "keep":
            negatives.append(mark._replace(label="keep"))
        else:
            tags = {name: value for name in _PL_PII_BENCH_TAGS if isinstance(value := fields.get(name), str)}
            spans.append(mark._replace(tags=tags))
    return Draft(text, spans, negatives, id_of(row, "doc_id"), language_of(row))


def _decoys(text: str, decoys: Sequence[Any], kind: str) -> Iterator[LabelledRange]:
    """Yields a mark wherever a decoy stands and is not part of a longer one. A decoy is a bare string."""
    if not all(isinstance(decoy, str) and decoy and decoy in text for decoy in decoys):
        raise BadRow('"decoys" must be strings that occur in the text')
    if decoys:
        for match in re.finditer("|".join(map(re.escape, sorted(decoys, key=len, reverse=True))), text):
            yield LabelledRange(*match.span(), kind, match[0])


def is_span_rows(row: Fields) -> bool:
    """Tells whether a row has a start and an end of its own, and so is one span."""
    return row.has("start", "start_offset") and row.has("end", "end_offset")


def read_span_rows(row: Fields) -> Draft:
    """Reads a row of a table that has one for each span: text, start, end, label, and perhaps value."""
    text = row.string("text")
    start, end = row.get("start", "start_offset"), row.get("end", "end_offset")
    label, other = labels_in(row, "label", "entity", "type")
    if all(cell in (None, "") for cell in (start, end, label)):
        raise LeftOut(UNLABELLED)
    mark = checked_mark(start, end, label, row.get("value"))._replace(other_label=other)
    # The id may be the span's and not the document's, so rows join by their text, and the id is not used.
    return Draft(text, [mark], language=language_of(row), task="", partial=True, unit_known=False)
