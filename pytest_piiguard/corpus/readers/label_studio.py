"""Reads the exports of Label Studio.

In its full JSON export a row is a task, with the text under `data` and a list of `annotations`. Each
annotation has a list of results, some of which are spans. In JSON-MIN and CSV a row is flat, and holds one
annotation.
"""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from .files import BadRow
from .reading import DISAGREE, labelled_ranges
from .records import (
    UNLABELLED,
    Draft,
    Fields,
    LabelledRange,
    LeftOut,
    checked_mark,
    field_key,
    id_of,
    language_of,
    mark_of,
    object_of,
)

_BOOKKEEPING = {"id", "annotator", "annotationid", "createdat", "updatedat", "leadtime", "language", "lang"}
"""These fields never hold the text. They are spelt as `field_key` spells them."""
_ADDRESS = re.compile(r"(?:(?:https?|s3|gs|azure-blob)://|/data/)\S+")
_SPAN_CELL = re.compile(r"""\s*\[\s*\{.*["'](?:start|labels)["']\s*:""", re.DOTALL | re.IGNORECASE)


def is_label_studio(row: Fields) -> bool:
    """Tells whether a row is a task of Label Studio, or a flat row of one of its annotations."""
    is_task = isinstance(row.get("data"), dict) and (
        row.has("annotations", "completions") or "text" not in row
    )
    return is_task or row.has("annotation_id", "lead_time")


def read_label_studio(row: Fields) -> Draft:
    """Makes a draft of a task or a flat row. Where annotations differ, the spans of all of them count."""
    is_task = isinstance(row.get("data"), dict)
    data = row.inner("data") if is_task else row
    annotations, targets = _annotations_of_task(row) if is_task else ([_marks_of_flat_row(row)], set())
    text = _text(data, targets)
    marks = list(chain.from_iterable(annotations))
    if _ADDRESS.fullmatch(text) and not any(mark.value and mark.value in text for mark in marks):
        raise BadRow("the task holds the address of its text, not the text; import the text itself")
    notes = [DISAGREE] if len(set(map(labelled_ranges, annotations))) > 1 else []
    id = id_of(data if "id" in row.names else row)
    return Draft(
        text, marks, id=id, language=language_of(row), task=id or None, unit_known=False, notes=notes
    )


def _annotations_of_task(task: Fields) -> tuple[list[list[LabelledRange]], set[str]]:
    """Returns the marks of each annotation that counts, and the names of the texts that they label.

    Cancelled annotations do not count, and if some are marked as ground truth, only those do. Predictions are
    not gold.
    """
    given = [object_of(one, "an annotation") for one in task.listed("annotations", "completions")]
    done = [one for one in given if not (_is_true(one, "was_cancelled") or _is_true(one, "skipped"))]
    if not done:
        raise LeftOut(UNLABELLED)
    annotations = []
    targets: set[str] = set()
    for annotation in [one for one in done if _is_true(one, "ground_truth")] or done:
        if annotation.get("result") is None:
            raise BadRow('an annotation needs a list "result"')
        results = [object_of(one, "a result") for one in annotation.listed("result")]
        regions = {_region(one) for one in results} - {None}
        results = [one for one in results if _is_span(one)]
        if regions.difference(map(_region, results)):
            raise BadRow('a result marks a span of the text and gives it no "labels", as a Taxonomy does')
        annotations.append(_marks(one.get("value") for one in results))
        targets.update(str(one.get("to_name") or "") for one in results)
    return annotations, targets


def _is_true(fields: Fields, name: str) -> bool:
    return str(fields.get(name)).lower() in ("true", "1")


def _is_span(result: Fields) -> bool:
    """Tells whether a result labels a span. Choices and relations do not, even where they are about one."""
    kind = str(result.get("type") or "labels").strip().lower()
    return kind.endswith("labels") or "labels" in result.inner("value")


def _region(result: Fields) -> str | None:
    """Returns the offsets that a result is about, such as "5-9", or None if it has none."""
    value = result.inner("value")
    return f"{value.get('start')}-{value.get('end')}" if "start" in value else None


def _marks_of_flat_row(row: Fields) -> list[LabelledRange]:
    """Returns the marks in all of a flat row's fields, or raises LeftOut if nobody labelled the row."""
    if _is_true(row, "was_cancelled"):
        raise LeftOut(UNLABELLED)
    controls = ["spans"] if "spans" in row.names else [key for key in row if _holds_spans(row.get(key))]
    marks = _marks(chain.from_iterable(map(row.listed, controls)))
    if not marks and row.get("annotation_id", "annotator") in (None, ""):
        raise LeftOut(UNLABELLED)
    return marks


def _holds_spans(value: Any) -> bool:
    """Tells whether a field holds a list of spans, either parsed or as the text of a cell."""
    if isinstance(value, str):
        return bool(_SPAN_CELL.match(value))
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and Fields(first).has("start", "labels")


def _marks(values: Iterable[Any]) -> list[LabelledRange]:
    """Returns a mark for each label of each result's value."""
    marks = []
    for value in values:
        if isinstance(value, list | tuple):
            marks.append(mark_of(value))
            continue
        span = object_of(value, "a result's value")
        if span.has("globalOffsets", "startOffset"):
            raise BadRow(
                "the offsets of an HTML or paragraphs task do not count in its text; label it as plain text"
            )
        for label in span.listed("labels") or [None]:
            marks.append(checked_mark(span.get("start"), span.get("end"), label, span.get("text"), "labels"))
    return marks


def _text(data: Fields, targets: set[str]) -> str:
    """Returns the text that was labelled.

    The project chooses the key of the text, and the export does not say which it is. So this takes the field
    that the user names, or the one that the results point to, or the only string, or else "text".
    """
    if len(targets) > 1:
        raise BadRow("the task labels more than one text")
    strings = []
    for key in data:
        value = None if key in _BOOKKEEPING else data.get(key)
        if isinstance(value, str) and value and not _holds_spans(value):
            strings.append(key)
    if "text" not in data.names and (named := [one for one in targets if field_key(one) in strings]):
        return data.string(named[0])
    if len(strings) == 1 and "text" not in data and "text" not in data.names:
        return data.string(strings[0])
    return data.string("text")
