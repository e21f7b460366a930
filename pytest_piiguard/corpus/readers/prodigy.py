"""Prodigy: `{text, spans: [{start, end, label}], answer}`."""

from .metadata import id_of, language_of
from .records import UNLABELLED, Draft, Fields, LeftOut
from .values import BadRow

_ANSWERS = ("accept", "reject", "ignore")


def recognise(row: Fields) -> bool:
    return row.has("_input_hash", "_task_hash") or str(row.get("answer")).strip().lower() in _ANSWERS


def read(row: Fields) -> Draft:
    text, answer = row.string("text"), str(row.get("answer") or "").strip().lower()
    if answer and answer not in _ANSWERS:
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
