"""Recovers what a redactor hid from its input and its output. What is in doubt counts as visible."""

from ..errors import DetectorError
from ..model import Prediction
from ..text.escapes import without_added_escapes
from ..text.ranges import outside
from .alignment import Alignment
from .extents import hidden_ranges
from .last_digits import hide_last_digits
from .relation import LONG, is_cut_off, is_related, label_for
from .residue import visible_in
from .spelling import spelt_out
from .unchanged import unchanged_ends


def recover(text: str, reply: str, last_four: bool = False) -> list[Prediction] | None:
    """The spans that the reply hides: `recover("Hi Ann", "Hi ***")` is `[Prediction(3, 6, "REDACTED")]`.

    None if the reply cannot be told from an error page, and the text is so short that it may be all PII.
    `last_four` says that the redactor is known to leave the last four digits of some numbers.
    """
    if reply == text:
        return []
    head, tail = unchanged_ends(text, reply)
    text, reply = text[head : len(text) - tail], reply[head : len(reply) - tail]
    reply, shown = hide_last_digits(text, reply) if last_four else (reply, [])
    alignment = Alignment(text, without_added_escapes(text, reply))
    if not (head or tail or is_related(alignment)):
        if alignment.text.size() < LONG:
            return None
        found = "has next to nothing in common with the text" if reply.strip() else "is empty"
        raise DetectorError(f"the redacted text {found}, so it is taken for a failure and not for masking")
    if is_cut_off(alignment):
        raise DetectorError("the redacted text stops long before the text does, so it is taken as cut off")
    label, visible = label_for(alignment), visible_in(alignment) | spelt_out(alignment)
    predictions = []
    for hidden in hidden_ranges(alignment, visible):
        predictions += [Prediction(head + start, head + end, label) for start, end in outside(hidden, shown)]
    return predictions
