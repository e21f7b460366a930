"""What two documents can have in common that a model could learn by heart."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ...corpus.generate.pack_parts import Pack
from ...corpus.generate.packs import load_pack, shipped_languages, shipped_pack
from ...corpus.generate.patterns import Choice, Pattern, Slot, parts_of
from ...model import Document

_BLANK = "\ue000"
_DIGITS = re.compile(r"\d+")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?؟।])\s|(?<=[。！？])")
_GENERATED_ID = re.compile(r"[^-]+-[0-9a-f]{10}")
_TITLE = ".{0,30}?"
"""A title such as "Dr" stands before a value, and is no part of the pattern."""


def template_of(document: Document) -> str:
    """The text without its values and hard negatives, and with nothing left of case, spacing or numbers."""
    return _plain(_DIGITS.sub("0", _blanked(document)))


class Frames:
    """Gives a document's frames. Two documents that share one must not lie on different sides of a split.

    Any document has its text and its template. A generated one also has each sentence around a value, and
    each pattern of the language pack that could have written it, since one pattern has many wordings.
    """

    def __init__(self, source: Path | None = None, *, generated: bool = False) -> None:
        """`source` is where the corpus lies, which may be a pack's folder."""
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
    """Those that put words around a gold value or a hard negative."""
    entries = [one for topic in pack.topics.values() for one in topic.sentences]
    entries += [one for own in pack.lists.values() for one in own]
    entries += [frame.entry for frame in pack.frames.values()]
    for entry in entries:
        yield from _with_values(entry.pattern)


def _with_values(pattern: Pattern) -> Iterator[Pattern]:
    """Where only some alternatives of a choice hold a value, each of those is a frame of its own."""
    if any(isinstance(part, Slot) for part in pattern):
        if any(isinstance(part, str) and _has_words(part) for part in parts_of(pattern)):
            yield pattern
        return
    for part in pattern:
        for option in part.options if isinstance(part, Choice) else ():
            yield from _with_values(option)


def _expression(pattern: Pattern) -> str:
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
    """A value that `labels` ignores is blanked too, or each would make its template look like a new one."""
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
