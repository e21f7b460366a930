"""Reads one result of a guard: which stretches of the text it hides, and which it gives away after all."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..model import Copy, Doubt, Edit, Range, Returned
from ..text.characters import character_map
from ..text.escapes import without_added_escapes
from ..text.offsets import outside, overlapping, united
from .alignment import Alignment
from .copies import Copies, plainly_shown
from .decoding import kind_of_escapes
from .edits import (
    WINDOW,
    Window,
    blocks,
    edits_between,
    in_the_case_of,
    is_lopsided,
    joined,
    shared_start,
    windows,
)
from .exact import Changes, around_placeholders, under_a_mask, with_letters, with_placeholders
from .last_digits import hide_last_digits
from .placeholders import Kind, Placeholder, Style, replaced
from .relation import (
    SCRUBBED,
    doubt_about,
    is_cut_off,
    is_related,
    is_scrubbed_whole,
    size_of,
    tells_of_failure,
)
from .residue import hidden_ranges, spelt_out, visible_in
from .words import Words, keys_of, letters_of

_MASK = "***"
"""The alignment sees this in place of a known placeholder."""
_TELLING_RUN = 4
_WORDS_OF_A_NAME = 4
_LONGEST_FAKE = 60
_LONGEST_SHOWN = 300


class Reading(NamedTuple):
    """Says what one result shows of its text."""

    hidden: Sequence[Range] = ()
    """These stretches cannot be read anywhere in the result. They are in order and apart."""
    edits: Sequence[Edit] = ()
    copies: Sequence[Copy] = ()
    doubt: Doubt | None = None
    unexplained: Sequence[Edit] = ()
    """These edits are not known placeholders, so what they share with the text may be chance."""
    shown_edits: Sequence[Edit] = ()
    """These are the edits with their escapes, if the reply has any. The others are without."""


class _Place(NamedTuple):
    """Holds the reading of the reply that stands at one place, before the search for copies."""

    changes: Changes
    doubt: Doubt | None = None
    unexplained: Sequence[Edit] = ()
    moved: Sequence[str] = ()
    """These parts of the reply are still to be searched for words of the text."""
    shown_edits: Sequence[Edit] = ()
    """These are the edits with their escapes, if the reply has any. The others are without."""
    escaped: Sequence[Copy] = ()


class Sent(NamedTuple):
    """Holds a text that went to a guard, and all that is known for reading a result."""

    text: str
    style: Style = Style()
    values: Sequence[Range] = ()
    """This is where its values are known to stand, in order and apart."""
    is_field: bool = False
    """It went in a payload, where a scrubber may hide a field whole."""

    def read(self, returned: Returned, with_copies: bool = True) -> Reading:
        """Reads a result. A character is hidden if every place of the text hides it, and no copy shows it.

        >>> Sent("I am Ann Lee.").read(Returned(["I am <name>."])).hidden
        [(5, 12)]
        >>> Sent("I am Ann Lee.").read(Returned(["I am <name>."], elsewhere=["from Lee"])).hidden
        [(5, 8)]
        """
        text, style = self.text, self.style
        replies, elsewhere = list(dict.fromkeys(returned.texts)), returned.elsewhere
        if not replies:  # the result has another shape, but may still hold the text
            *elsewhere, longest = sorted(elsewhere, key=len) or [""]
            replies = [longest]
        if text in replies:
            return Reading()
        places = [_read_place(text, reply, style, self.is_field) for reply in replies]
        if unrelated := [one for one in places if one.doubt is Doubt.UNRELATED]:
            return Reading(edits=unrelated[0].changes.edits, doubt=Doubt.UNRELATED)
        if len(places) > 1:  # a failure shows the place that hides least
            places.sort(key=lambda one: sum(end - start for start, end in one.changes.hidden))
        (hidden, edits, _), doubt = places[0][:2]
        for place in places[1:]:
            hidden = in_both(hidden, place.changes.hidden)
        others = [
            *map(style.without_own_pieces, elsewhere),
            *(string for one in places for string in one.moved),
        ]
        written = [edit for one in places for edit in one.changes.written]
        copies = []
        if with_copies and (written or others):
            copies = Copies(text, written, filter(str.strip, others), style.hashes).among(hidden, self.values)
        unexplained = sorted({edit for one in places for edit in one.unexplained})
        hidden = without(text, hidden, copies)
        return Reading(
            hidden, edits, [*copies, *places[0].escaped], doubt, unexplained, places[0].shown_edits
        )


def without(text: str, hidden: Sequence[Range], shown: Iterable[Range | Copy]) -> Sequence[Range]:
    """Takes some stretches that can be read out of the hidden ones."""
    if not (holes := united(one[:2] for one in shown)):
        return hidden
    return list(
        with_letters(text, [part for one in hidden for part in outside(one, overlapping(holes, *one))])
    )


def in_both(first: Sequence[Range], second: Sequence[Range]) -> list[Range]:
    """Returns what two lists of stretches, each in order and apart, have in common."""
    return [
        (max(start, low), min(end, high))
        for start, end in first
        for low, high in overlapping(second, start, end)
    ]


def _read_place(text: str, reply: str, style: Style, is_field: bool, is_plain: bool = False) -> _Place:
    """Reads the reply at one place, and says if it may be a failure. If `is_plain`, its escapes are undone."""
    if reply == text:
        return _Place(Changes([], [], []))
    all_of_it = Edit(0, len(text), reply[:_LONGEST_SHOWN])
    is_whole = is_scrubbed_whole(text, reply, style) or (is_field and bool(SCRUBBED.fullmatch(reply)))
    if is_whole and (size_of(text) > _WORDS_OF_A_NAME or SCRUBBED.fullmatch(reply) or style.is_given(reply)):
        moved = [] if SCRUBBED.fullmatch(reply) else [" ".join(_fillings(text, reply, style))]
        return _Place(Changes([(0, len(text))] if text else [], [all_of_it], []), moved=moved)
    placeholders = style.placeholders_in(text, reply)
    place = _read_exactly(text, reply, style, placeholders)
    if place is None and not is_plain and (plain := without_added_escapes(text, reply)) != reply:
        return _with_escapes(text, reply, _read_place(text, plain, style, is_field, is_plain=True))
    if place is None and (recased := in_the_case_of(reply, text)) != text:
        return _read_place(recased, reply, style, is_field, is_plain=True)
    if place is None:
        is_short = not is_lopsided(Window(0, len(text), 0, len(reply)))
        place = (
            _read_by_words(text, reply, style, placeholders, True)
            if is_short
            else _read_long(text, reply, style)
        )
    hidden, edits, _ = place.changes
    if not place.doubt and hidden and _hides_all(text, hidden):
        place = place._replace(doubt=None if is_whole else doubt_about(text, reply, placeholders, style))
    elif not place.doubt and edits:
        in_last = sum(
            one.start >= len(reply) - len(edits[-1].text) - (len(text) - edits[-1].end)
            for one in placeholders
        )
        place = place._replace(doubt=Doubt.CUT_OFF if is_cut_off(text, edits, in_last) else None)
    return _Place(Changes([], [all_of_it], []), place.doubt) if place.doubt is Doubt.UNRELATED else place


def _with_escapes(text: str, reply: str, place: _Place) -> _Place:
    """Makes the reading of a reply without its escapes show them, and name them where they disguise a word."""
    if max(len(text), len(reply)) > 4 * WINDOW or place.doubt:
        return place
    edits = joined(text, edits_between(text, reply))
    escaped = []
    for start, end, new in edits:
        old = letters_of(text[start:end])
        if old not in letters_of(new) and not overlapping(place.changes.hidden, start, end):
            escaped.append(Copy(start, end, f"as {kind_of_escapes(new)}"))
    return place._replace(shown_edits=edits, escaped=escaped)


def _fillings(text: str, reply: str, style: Style) -> list[str]:
    """Returns what varies in a reply that is one placeholder. If that is not known, it is all of it."""
    return [one.filling for one in style.placeholders_in(text, reply)] or [reply]


def _hides_all(text: str, hidden: Sequence[Range]) -> bool:
    return not any(1 in character_map(text[start:end]) for start, end in outside((0, len(text)), hidden))


def _read_exactly(text: str, reply: str, style: Style, placeholders: Sequence[Placeholder]) -> _Place | None:
    """Reads a reply that is the text with masks or placeholders in it, or gives None for any other.

    A placeholder that is like what it replaced, as [CARD_4399] may be, is then lined up with just that.
    """
    if changes := under_a_mask(text, reply):
        return _Place(changes)
    if not placeholders or (changes := around_placeholders(text, reply, placeholders)) is None:
        return None
    if all(one.kind is Kind.CONSTANT for one in placeholders):
        return _Place(changes)
    unexplained, visible = [], []
    for edit, own in with_placeholders(changes.edits, placeholders):
        if fillings := " ".join(one.filling for one in own if one.filling):
            changes.written.append(edit._replace(text=fillings))
        old = text[edit.start : min(edit.end, edit.start + WINDOW)]
        if new := " ".join(filter(None, (style.telling_part(one, old) for one in own))):
            unexplained.append(edit)
            visible += [(edit.start + start, edit.start + end) for start, end in _shown_by(new, old)]
    if visible and style.last_four:
        return None
    changes = changes._replace(hidden=list(without(text, changes.hidden, visible)))
    return _Place(changes, None, unexplained, [one.filling for one in placeholders if one.kind is Kind.GIVEN])


def _shown_by(new: str, old: str) -> list[Range]:
    """Returns the parts of a replaced text that its replacement shows, if only by their initials."""
    if not (keys_of(new) and keys_of(old)):
        return []
    shown = with_letters(old, list(outside((0, len(old)), _hidden_by_words(Alignment(old, new)))))
    return [*shown, *_copied_by(new, old)]


def _copied_by(new: str, old: str) -> list[Range]:
    """Returns the whole words, the long runs and the ends of words that a replacement has of its text."""
    shown = [copy[:2] for copy in plainly_shown(old, new)]
    words, others = Words(old), [key for key in keys_of(new) if len(key) >= _TELLING_RUN]
    by_head, by_tail = (
        {one[:_TELLING_RUN]: one for one in others},
        {one[-_TELLING_RUN:]: one for one in others},
    )
    for key, offsets in zip(words.keys, words.offsets, strict=True):
        if other := by_head.get(key[:_TELLING_RUN]):
            shown.append((offsets[0], offsets[shared_start(key, other) - 1] + 1))
        if other := by_tail.get(key[-_TELLING_RUN:]):
            shown.append((offsets[-shared_start(key[::-1], other[::-1])], offsets[-1] + 1))
    return shown


def _hidden_by_words(alignment: Alignment) -> list[Range]:
    return list(hidden_ranges(alignment, visible_in(alignment) | spelt_out(alignment)))


def _read_by_words(
    text: str, reply: str, style: Style, placeholders: Sequence[Placeholder], is_all: bool
) -> _Place:
    """Lines a short reply up with its text.

    If `is_all`, it is the whole reply, which may be some other message.
    """
    edits = edits_between(text, reply)
    if more := style.placeholders_among(edits, placeholders):
        placeholders = sorted([*placeholders, *more])
        if exact := _read_exactly(text, reply, style, placeholders):
            return exact
    if _only_deletes(text, reply, edits) and (not is_all or (style.passes_text and keys_of(reply))):
        return _Place(Changes(list(with_letters(text, [edit[:2] for edit in edits])), edits, []))
    if style.writes_fakes and not style.last_four:
        return _read_fakes(text, reply, style, edits, is_all)
    trusted = [
        one for one in placeholders if _says_nothing(one, text) and keys_of(reply[one.start : one.end])
    ]
    rest = replaced(reply, trusted, _MASK)
    rest, shown = hide_last_digits(text, rest) if style.last_four else (rest, [])
    alignment = Alignment(text, rest)
    if is_all and not is_related(alignment, style):
        return _Place(Changes([], edits, []), Doubt.UNRELATED)
    hidden = [part for one in _hidden_by_words(alignment) for part in outside(one, shown)]
    unexplained = [
        edit for edit in edits if keys_of(edit.text) and (style.frames or not style.explains(edit.text))
    ]
    moved = [one.filling for one in trusted if one.kind is Kind.GIVEN]
    return _Place(Changes(hidden, edits, _written(text, edits, style)), None, unexplained, moved)


def _only_deletes(text: str, reply: str, edits: Sequence[Edit]) -> bool:
    """Tells whether a reply only lacks some words, none of which it has in another place."""
    if any(edit.text for edit in edits):
        return False
    return set(keys_of(reply)).isdisjoint(keys_of(" ".join(text[start:end] for start, end, _ in edits)))


def _read_fakes(text: str, reply: str, style: Style, edits: list[Edit], is_all: bool) -> _Place:
    """Reads the reply of a guard that writes fakes, edit by edit.

    A fake has a few letters of nearly any value, so it shows only whole words and long runs of its own one.
    `chance` looks at its first and last characters.
    """
    doubt = None
    if (
        is_all
        and 2 * sum(end - start for start, end, _ in edits) > len(text)
        and not is_related(Alignment(text, reply), style)
    ):
        if not reply.strip() or (tells_of_failure(reply, text) and 2 * len(reply) < len(text)):
            return _Place(Changes([], edits, []), Doubt.UNRELATED)
        doubt = Doubt.ONLY_A_PLACEHOLDER  # it may be all fakes, if the text is all values
    visible, moved = [], []
    for start, end, new in edits:
        old, rest = text[start:end], style.without_constants(new)
        shown = _copied_by(rest, old) if style.is_a_fake(new, old) else _shown_by(rest, old)
        visible += [(start + first, start + last) for first, last in shown]
        if (
            not old.strip()
            or (keys_of(rest) and rest.strip() in text)
            or len(rest) > _LONGEST_FAKE + 2 * len(old)
        ):
            moved.append(rest)
    hidden = list(without(text, list(with_letters(text, [edit[:2] for edit in edits])), visible))
    unexplained = [edit for edit in edits if not edit.text or keys_of(style.without_constants(edit.text))]
    return _Place(Changes(hidden, edits, _written(text, edits, style)), doubt, unexplained, moved)


def _written(text: str, edits: Sequence[Edit], style: Style) -> list[Edit]:
    """Returns the edits without their constant placeholders, if a word is left."""
    written = (edit._replace(text=style.without_constants(edit.text)) for edit in joined(text, edits))
    return [edit for edit in written if keys_of(edit.text)]


def _says_nothing(placeholder: Placeholder, text: str) -> bool:
    """Tells whether the alignment can do without a placeholder's letters, wherever it stands."""
    if placeholder.kind is not Kind.FRAME:
        return placeholder.kind is not Kind.GUESSED
    filling, letters = letters_of(placeholder.filling), letters_of(text)
    if filling.isalpha() and len(filling) <= _TELLING_RUN:  # they may be initials
        return False
    return not any(
        filling[at : at + _TELLING_RUN] in letters for at in range(len(filling) - _TELLING_RUN + 1)
    )


def _read_long(text: str, reply: str, style: Style) -> _Place:
    """Reads a long or shortened reply window by window."""
    found = list(windows(text, reply))
    kept = len(text) - sum(one.end - one.start for one in found)
    if kept < len(text) / 2 and not _has_related_ends(text, reply, style):
        return _Place(Changes([], [], []), Doubt.UNRELATED)
    changes, unexplained, moved = Changes([], [], []), [], []
    for window in found:
        start, end, low, high = window
        if is_lopsided(window):
            own = _read_blocks(text, reply, style, window)
        else:
            own = _read_window(text[start:end], reply[low:high], style)
        changes.hidden.extend((start + first, start + last) for first, last in own.changes.hidden)
        changes.edits.extend(_shifted(own.changes.edits, start))
        changes.written.extend(_shifted(own.changes.written, start))
        unexplained += _shifted(own.unexplained, start)
        moved += own.moved
        if (len(found) > 1 and not style.writes_fakes) or is_lopsided(
            window
        ):  # a word may have gone to another window
            moved += [edit.text for edit in own.unexplained]
    return _Place(changes._replace(hidden=united(changes.hidden)), None, unexplained, moved)


def _has_related_ends(text: str, reply: str, style: Style) -> bool:
    """Tells whether the start or the end of a reply is a redaction of that of a long text."""
    size = min(WINDOW, max(2 * len(reply), WINDOW // 10))
    ends = [(text[:size], reply[:WINDOW]), (text[-size:], reply[-WINDOW:])]
    for old, new in ends:
        new = replaced(
            new, [one for one in style.placeholders_in(old, new) if one.kind is not Kind.GUESSED], _MASK
        )
        alignment = Alignment(old, new)
        if (alignment.pairs or len(reply) > WINDOW) and is_related(alignment, style):
            return True
    return False


def _read_window(text: str, reply: str, style: Style) -> _Place:
    placeholders = style.placeholders_in(text, reply)
    return _read_exactly(text, reply, style, placeholders) or _read_by_words(
        text, reply, style, placeholders, False
    )


def _read_blocks(text: str, reply: str, style: Style, window: Window) -> _Place:
    """Reads a window that is too long to line up at once. Its offsets count from the window's start."""
    old, new = text[window.start : window.end], reply[window.low : window.high]
    placeholders = style.placeholders_in(old, new)
    if exact := _read_exactly(old, new, style, placeholders):
        return exact
    hidden: list[Range] = []
    for start, end, low, high in blocks(Window(0, len(old), 0, len(new))):
        part = new[low:high]
        if keys_of(part):
            own = _read_by_words(
                old[start:end], part, style, style.placeholders_in(old[start:end], part), False
            )
            hidden += [(start + first, start + last) for first, last in own.changes.hidden]
        else:
            hidden.append((start, end))
    edit = Edit(0, len(old), new)
    rest = style.without_constants(new)
    written = [edit._replace(text=rest)] if keys_of(rest) else []
    return _Place(Changes(list(with_letters(old, united(hidden))), [edit], written), None, written)


def _shifted(edits: Iterable[Edit], by: int) -> list[Edit]:
    return [Edit(start + by, end + by, new) for start, end, new in edits]
