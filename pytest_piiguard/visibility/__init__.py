"""Works out which characters of a text can still be read in its redacted form.

A redactor returns a new text and no offsets, but scoring needs to know what was hidden. This package recovers
that from the input, called the *text*, and the output, called the *reply*. What is in doubt counts as
visible, so that a doubt never passes for protection.

`recover` takes these steps:

1. `last_digits` sets aside the last four digits of numbers, if a policy lets the redactor leave them.
2. `words` splits both sides into words, and finds the hashes and cipher texts in the reply.
3. `alignment` works out which words of the reply can have come from each word of the text.
4. `relation` checks that the reply is a redaction of the text at all, and not an error page.
5. `residue` finds the characters that still show, and joins all the others into hidden ranges.

These terms are used throughout:

- A word's *key* is the word without case and accents, and with ASCII digits. Words are compared by key.
- A *tag* is a placeholder in brackets, such as <PERSON_1>.
- A *blob* is a hash or a cipher text, in which any short string turns up by chance.
- A *new word* is a word of the reply that is not certainly an unchanged word of the text.
"""

from ..entities import REDACTED
from ..errors import DetectorError
from ..model import Answer, Prediction
from ..text.escapes import without_added_escapes
from ..text.offsets import outside
from .alignment import Alignment, unchanged_ends
from .last_digits import hide_last_digits
from .relation import LONG, doubt_about, is_cut_off, is_related
from .residue import hidden_ranges, spelt_out, visible_in


def recover(text: str, reply: str, last_four: bool = False) -> Answer | None:
    """Finds the stretches of a text that a reply hides, such as 3 to 6 for "Hi Ann" and "Hi ***".

    It returns None if the reply cannot be told from an error page and the text is so short that it may be all
    PII. For a longer text such a reply raises `DetectorError`, as does a reply that is cut off.

    `last_four` says that the redactor is known to leave the last four digits of some numbers.
    """
    if reply == text:
        return Answer([])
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
    visible = visible_in(alignment) | spelt_out(alignment)
    predictions = []
    for hidden in hidden_ranges(alignment, visible):
        predictions += [
            Prediction(head + start, head + end, REDACTED) for start, end in outside(hidden, shown)
        ]
    return Answer(predictions, doubt=doubt_about(alignment))
