"""Compares a text with its reply, in the first of these ways that fits:

1. `exactly`, if the reply is the text with masks or placeholders in it;
2. as a deletion, if it only lacks some words;
3. edit by edit, if the guard is known to write fakes;
4. word by word, with all that `residue` knows of how a value can show.

All but the first take a short text only. `long_texts` cuts a long one into such parts.
"""

from collections.abc import Sequence
from itertools import chain

from ..model import Doubt, Edit, Range
from ..text.offsets import outside
from .alignment import Alignment
from .changes import Changes, with_letters, without
from .copies import plainly_shown
from .edits import WINDOW, edits_between, joined, shared_end, shared_start
from .exact import around_placeholders, under_a_mask, with_placeholders
from .last_digits import hide_last_digits
from .placeholders import Kind, Placeholder, Style, starred
from .relation import is_one_word, is_related, tells_of_failure
from .residue import hidden_ranges, spelt_out, visible_in
from .words import Words, keys_of, letters_of

_TELLING_RUN = 4
"""A fake or a token has so many characters in a row of its value only seldom."""
_INNER_RUN = 5
"""Away from the ends of a word, it takes so many."""
_LONGEST_FAKE = 60


def exactly(text: str, reply: str, style: Style, placeholders: Sequence[Placeholder]) -> Changes | None:
    """Reads a reply that is the text with masks or placeholders in it, or gives None for any other.

    A placeholder that is like what it replaced, as [CARD_4399] may be, is then lined up with just that.
    """
    if changes := under_a_mask(text, reply):
        return changes
    if not placeholders or (changes := around_placeholders(text, reply, placeholders)) is None:
        return None
    if all(one.kind is Kind.CONSTANT for one in placeholders):
        return changes
    written, unexplained, visible = [], [], []
    for edit, own in with_placeholders(changes.edits, placeholders):
        if fillings := " ".join(one.filling for one in own if one.filling):
            written.append(edit._replace(text=fillings))
        old = text[edit.start : min(edit.end, edit.start + WINDOW)]
        if new := " ".join(filter(None, (style.telling_part(one, old) for one in own))):
            unexplained.append(edit)
            visible += [(edit.start + start, edit.start + end) for start, end in _shown_by(new, old)]
    if visible and style.last_four:  # they may be the digits that the policy allows
        return None
    moved = [one.filling for one in placeholders if one.kind is Kind.GIVEN]
    return Changes(without(text, changes.hidden, visible), changes.edits, written, unexplained, moved)


def by_words(
    text: str, reply: str, style: Style, placeholders: Sequence[Placeholder], is_all: bool
) -> Changes:
    """Reads a short reply that `exactly` cannot. If `is_all`, it is whole, and may be an error page."""
    edits = edits_between(text, reply)
    if more := style.placeholders_among(edits, placeholders):
        placeholders = sorted([*placeholders, *more])
        if changes := exactly(text, reply, style, placeholders):
            return changes
    is_trusted = not is_all or (style.passes_text and bool(keys_of(reply)))
    if is_trusted and not style.writes_fakes and (deleted := _deleted(text, reply, edits)):
        return Changes(deleted, edits)
    if style.writes_fakes and not style.last_four:
        doubt = _doubt_about_fakes(text, reply, style, edits) if is_all else None
        return _among_fakes(text, style, edits)._replace(doubt=doubt)
    trusted = [
        one for one in placeholders if _says_nothing(one, text) and keys_of(reply[one.start : one.end])
    ]
    rest = starred(reply, trusted)
    rest, shown = hide_last_digits(text, rest) if style.last_four else (rest, [])
    alignment = Alignment(text, rest)
    doubt = None
    if is_all and not is_related(alignment, style):
        if not style.writes_in_place or 2 * len(reply) < len(text) or tells_of_failure(reply, text):
            return Changes(doubt=Doubt.UNRELATED)
        doubt = Doubt.ONLY_A_PLACEHOLDER  # it may be long tokens for many values
    hidden = [part for one in _hidden_in(alignment) for part in outside(one, shown)]
    unexplained = [
        edit for edit in edits if keys_of(edit.text) and (style.frames or not style.explains(edit.text))
    ]
    return Changes(hidden, edits, _written(text, edits, style), unexplained, doubt=doubt)


def _deleted(text: str, reply: str, edits: Sequence[Edit]) -> list[Range]:
    """Returns the stretches that a reply lacks, if that is all that it does and it has none of their words.

    Where a deletion ends inside a word, what is left of that word can be its start or its end.
    """
    lacking = []
    for start, end, new in edits:
        old = text[start:end]
        head, tail = shared_start(old, new), shared_end(old, new)
        if new[head : max(head, len(new) - tail)].strip() or head + tail >= len(old):
            return []
        lacking.append((start + head, end - tail))
    words = keys_of(" ".join(text[start:end] for start, end in lacking))
    return list(with_letters(text, lacking)) if set(keys_of(reply)).isdisjoint(words) else []


def _doubt_about_fakes(text: str, reply: str, style: Style, edits: Sequence[Edit]) -> Doubt | None:
    """Says why a reply with little of the text may be a failure. It may also be fakes for many values."""
    if 2 * sum(end - start for start, end, _ in edits) <= len(text) or is_related(
        Alignment(text, reply), style
    ):
        return None
    is_an_error = not reply.strip() or (tells_of_failure(reply, text) and 2 * len(reply) < len(text))
    if is_an_error:
        return Doubt.UNRELATED
    return None if is_one_word(text) else Doubt.ONLY_A_PLACEHOLDER


def _among_fakes(text: str, style: Style, edits: Sequence[Edit]) -> Changes:
    """Reads the edits of a guard that writes fakes, one by one.

    A fake has a few letters of nearly any value, so it shows only whole words and long runs of its own one.
    `chance` looks at its first and last characters.
    """
    visible, unexplained, moved = [], [], []
    own_words = set(keys_of(text))
    for edit in edits:
        old, new = text[edit.start : edit.end], style.without_constants(edit.text)
        shown = _copied_by(new, old) if style.is_a_fake(edit.text, old) else _shown_by(new, old)
        visible += [(edit.start + start, edit.start + end) for start, end in shown]
        if keys_of(new) or not edit.text:
            unexplained.append(edit)
        is_no_fake = (
            not old.strip() or own_words.issuperset(keys_of(new)) or len(new) > _LONGEST_FAKE + 2 * len(old)
        )
        if is_no_fake and keys_of(new):
            moved.append(new)
    hidden = without(text, list(with_letters(text, [edit[:2] for edit in edits])), visible)
    return Changes(hidden, edits, _written(text, edits, style), unexplained, moved)


def _shown_by(new: str, old: str) -> list[Range]:
    """Returns the parts of a replaced text that its replacement shows, if only by their initials."""
    if not (keys_of(new) and keys_of(old)):
        return []
    return [
        *with_letters(old, outside((0, len(old)), _hidden_in(Alignment(old, new)))),
        *_copied_by(new, old),
    ]


def _copied_by(new: str, old: str) -> list[Range]:
    """Returns the whole words, the long runs and the ends of words that a replacement has of its text."""
    shown = [copy[:2] for copy in plainly_shown(old, new)]
    words, others = Words(old), [key for key in keys_of(new) if len(key) >= _TELLING_RUN]
    by_head = {one[:_TELLING_RUN]: one for one in others}
    by_tail = {one[-_TELLING_RUN:]: one for one in others}
    for key, offsets in zip(words.keys, words.offsets, strict=True):
        if other := by_head.get(key[:_TELLING_RUN]):
            shown.append((offsets[0], offsets[shared_start(key, other) - 1] + 1))
        if other := by_tail.get(key[-_TELLING_RUN:]):
            shown.append((offsets[-shared_end(key, other)], offsets[-1] + 1))
        if key in others and key.isdigit():
            shown.append((offsets[0], offsets[-1] + 1))
    letters, offsets, new_letters = "".join(words.keys), list(chain(*words.offsets)), letters_of(new)
    runs = {new_letters[at : at + _INNER_RUN] for at in range(len(new_letters) - _INNER_RUN + 1)}
    inner = (at for at in range(len(letters)) if letters[at : at + _INNER_RUN] in runs)
    shown += [(offsets[at], offsets[at + _INNER_RUN - 1] + 1) for at in inner]
    return shown


def _hidden_in(alignment: Alignment) -> list[Range]:
    return list(hidden_ranges(alignment, visible_in(alignment) | spelt_out(alignment)))


def _written(text: str, edits: Sequence[Edit], style: Style) -> list[Edit]:
    """Returns the edits without their constant placeholders, if a word is left."""
    written = (edit._replace(text=style.without_constants(edit.text)) for edit in joined(text, edits))
    return [edit for edit in written if keys_of(edit.text)]


def _says_nothing(placeholder: Placeholder, text: str) -> bool:
    """Tells whether the alignment can do without a placeholder's letters, wherever it stands."""
    if placeholder.kind is not Kind.FRAME:
        return placeholder.kind is Kind.CONSTANT
    filling, letters = letters_of(placeholder.filling), letters_of(text)
    if filling.isalpha() and len(filling) <= _TELLING_RUN:  # they may be initials
        return False
    return not any(
        filling[at : at + _TELLING_RUN] in letters for at in range(len(filling) - _TELLING_RUN + 1)
    )
