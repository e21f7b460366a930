"""Divides documents into training and held-out ones that share no frame.

A *frame* is wording that two documents can have in common, such as a template or a sentence around a value. A
model could learn it by heart, and would then score too well on a held-out document that has it.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ...corpus.generate.packs import Pack, load_pack, shipped_languages, shipped_pack
from ...corpus.generate.patterns import Choice, Pattern, Slot, parts_of
from ...errors import CorpusError
from ...model import Document

FramesOf = Callable[[Document], frozenset[str]]

_BLANK = "\ue000"
_DIGITS = re.compile(r"\d+")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?؟।])\s|(?<=[。！？])")
_GENERATED_ID = re.compile(r"[^-]+-[0-9a-f]{10}")
_TITLE = ".{0,30}?"
"""This matches a title such as "Dr", which may stand before a value and is no part of the pattern."""


class Split(NamedTuple):
    """Holds the documents to train on, and those to score the models on."""

    training: Sequence[Document]
    """These are shuffled. A size takes the first ones, so a larger size only adds documents."""
    held_out: Sequence[Document]
    left_out: int
    """This counts the documents that would have given the two sides a frame in common."""


def divide(documents: Sequence[Document], frames_of: FramesOf, share: float, seed: int) -> Split:
    """Divides one corpus, and aims to hold out `share` of it.

    A document goes to the side that already has one of its frames, and is left out if both do. One with only
    new frames goes to the side that is short of its share.
    """
    framed = [(one, frames_of(one)) for one in _shuffled(documents, seed)]
    held: dict[str, bool] = {}
    sides: dict[bool, list[Document]] = {False: [], True: []}
    for document, frames in framed:
        taken = {held[frame] for frame in frames if frame in held}
        if len(taken) < 2:
            side = taken.pop() if taken else len(sides[True]) < share * (len(sides[False]) + len(sides[True]))
            held.update(dict.fromkeys(frames, side))
            sides[side].append(document)
    # Shuffled again: a document with new frames comes early, so the first ones are no fair sample.
    training = _shuffled(sides[False], seed + 1)
    return _checked(Split(training, sides[True], len(documents) - len(training) - len(sides[True])))


def keep_apart(
    documents: Sequence[Document], held_out: Sequence[Document], frames_of: FramesOf, seed: int
) -> Split:
    """Holds out all of a given test corpus, and drops the training documents that share a frame with it."""
    held = frozenset().union(*map(frames_of, held_out))
    training = [one for one in _shuffled(documents, seed) if held.isdisjoint(frames_of(one))]
    return _checked(Split(training, held_out, len(documents) - len(training)))


def _shuffled(documents: Sequence[Document], seed: int) -> list[Document]:
    """Shuffles documents by a hash of their ids, so that their order in the file makes no difference."""
    return sorted(documents, key=lambda one: sha256(ascii((seed, one.language, one.id)).encode()).digest())


def _checked(split: Split) -> Split:
    """Refuses a split in which one side has no gold value."""
    for side, documents in (("training", split.training), ("held-out", split.held_out)):
        if not any(one.spans for one in documents):
            raise CorpusError(
                f"no {side} document has a gold value, once those that share a text or a frame are kept "
                f"together ({len(split.training)} to train on, {len(split.held_out)} held out, "
                f"{split.left_out} left out); a curve needs more documents, or more varied ones"
            )
    return split


def template_of(document: Document) -> str:
    """Returns the text without its values and hard negatives, ignoring case, spacing and numbers."""
    return _plain(_DIGITS.sub("0", _blanked(document)))


class Frames:
    """Gives a document's frames. Two documents that share one must not lie on different sides of a split.

    Any document has its text and its template. A generated one also has each sentence around a value, and
    each pattern of the language pack that could have written it, since one pattern has many wordings.
    """

    def __init__(self, source: Path | None = None, *, generated: bool = False) -> None:
        """Loads the pack at `source`, which is where the corpus lies, if that is a pack's folder.

        `generated` makes every document count as a generated one.
        """
        self._own = load_pack(source) if source and (source / "pack.toml").is_file() else None
        self._generated = generated
        self._patterns: dict[str, list[re.Pattern[str]]] = {}

    def is_generated(self, document: Document) -> bool:
        return self._generated or ("split" in document.tags and bool(_GENERATED_ID.fullmatch(document.id)))

    def __call__(self, document: Document) -> frozenset[str]:
        frames = {_plain(document.text), template_of(document)}
        if self.is_generated(document):
            blanked = _blanked(document)
            sentences = _SENTENCE_END.split(_DIGITS.sub("0", blanked))
            frames.update(_plain(one) for one in sentences if _BLANK in one and _has_words(one))
            frames.update(one.pattern for one in self._patterns_of(document.language) if one.search(blanked))
        return frozenset(frames)

    def _patterns_of(self, language: str) -> list[re.Pattern[str]]:
        if language not in self._patterns:
            pack = self._own or (shipped_pack(language) if language in shipped_languages() else Pack())
            self._patterns[language] = [
                re.compile(_expression(one).removeprefix(".*?").removeprefix(_TITLE), re.DOTALL)
                for one in sentence_patterns(pack)
            ]
        return self._patterns[language]


def sentence_patterns(pack: Pack) -> Iterator[Pattern]:
    """Yields the patterns of a pack that put words around a gold value or a hard negative."""
    entries = [one for topic in pack.topics.values() for one in topic.sentences]
    entries += [one for own in pack.lists.values() for one in own]
    entries += [frame.entry for frame in pack.frames.values()]
    for entry in entries:
        yield from _with_values(entry.pattern)


def _with_values(pattern: Pattern) -> Iterator[Pattern]:
    """Yields the parts of a pattern that put words around a value.

    Where only some alternatives of a choice hold a value, each of those is a frame of its own.
    """
    if any(isinstance(part, Slot) for part in pattern):
        if any(isinstance(part, str) and _has_words(part) for part in parts_of(pattern)):
            yield pattern
        return
    for part in pattern:
        for option in part.options if isinstance(part, Choice) else ():
            yield from _with_values(option)


def _expression(pattern: Pattern) -> str:
    """Turns a pack's pattern into a regular expression that matches a blanked text."""
    pieces = []
    for part in pattern:
        match part:
            case str():
                pieces.append(re.escape(part))
            case Choice(options):
                pieces.append(f"(?:{'|'.join(map(_expression, options))})")
            case Slot():
                pieces.append(_TITLE + _BLANK)
            case _:
                pieces.append(".*?")
    return "".join(pieces)


def _blanked(document: Document) -> str:
    """Returns the text with `_BLANK` in place of each value and hard negative.

    A value that `labels` ignores is blanked too, or each would make its template look like a new one.
    """
    marked = [mark[:2] for mark in (*document.spans, *document.negatives)]
    pieces, done = [], 0
    for start, end in sorted([*marked, *document.ignored]):
        if start >= done:
            pieces += [document.text[done:start], _BLANK]
        done = max(done, end)
    return "".join([*pieces, document.text[done:]])


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))
