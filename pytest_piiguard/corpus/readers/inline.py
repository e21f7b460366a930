"""Reads text in which the values are marked in place, as Markdown marks a link.

    Call [Nora Whitfield](PERSON) about order [40017723519](!order)

A label that starts with "!" is the kind of a hard negative. What looks like a mistyped mark is an error,
since its value would otherwise pass for clean text.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

from ...entities import GROUP_OF
from .files import DOCUMENT_CHARACTERS, TOO_LONG, BadRow, NumberedLine, lines_of
from .reading import CorpusReading
from .records import Draft, LabelledRange

_LABEL = r"\( *(?P<label>!? *[^\W\d][\w-]*) *\)"
_LINK = r"\((?!!|[A-Z_]+(?:\.\)|[/#@]|:(?!//)))[^\s()]*[./:#@][^\s()]*\)"
_LIKELY_LABEL = rf"(?:[!！]\w+|[A-Z][A-Z_]+|(?i:{'|'.join(GROUP_OF)}))"
MARK = re.compile(rf"\]{_LABEL}")

_TOKEN = re.compile(
    r"(?P<slashes>(?<!\\)\\+)(?=[\[\]])"
    rf"|\]{_LABEL}"
    # What was probably meant as a mark: a label that is none, a space before it, the brackets swapped,
    # or the brackets of a Chinese keyboard.
    rf"|(?P<slip>\](?!{_LINK})\(|[\]】］]\s*[(（]{_LIKELY_LABEL}[)）]|(?<=\))\[{_LIKELY_LABEL}\](?!\())"
    r"|(?P<open>\[)|\]"
)
_RULE = re.compile(r"^---+[ \t]*(?:\n|\Z)", re.MULTILINE)
_HOW = r"a mark is [value](ENTITY) or [value](!kind), and a bracket that is only text is \[ or \]"


def read_inline(text: str, path: Path, reading: CorpusReading) -> None:
    """Adds each document of a file with inline marks to the reading."""
    for line, marked in _documents(re.sub("\r\n?", "\n", text), path):
        reading.take(path, line, partial(_draft, marked, line))


def _documents(text: str, path: Path) -> Iterator[NumberedLine]:
    """Yields the marked text of each document, with the line on which it starts.

    A document is a line or, in a file that has lines of "---", what stands between those.
    """
    if not _RULE.search(text):
        for number, content in lines_of(text, path):
            yield NumberedLine(number, content.strip(" \t"))
        return
    line = 1
    for part in _RULE.split(text):
        if marked := part.strip(" \t\n"):
            yield NumberedLine(line + part.count("\n", 0, part.index(marked)), marked)
        line += part.count("\n") + 1


def _draft(marked: str, line: int) -> Draft:
    """Takes the marks out of a text, and returns the plain text with the ranges that they enclosed."""
    if len(marked) > DOCUMENT_CHARACTERS:
        raise BadRow(TOO_LONG)
    pieces: list[str] = []  # of the text, in which a mark's own brackets and label are left empty
    opened: list[int] = []  # of each "[" that is still open, its piece
    found: list[LabelledRange] = []  # with offsets that count pieces
    position = 0
    while match := _TOKEN.search(marked, position):
        pieces.append(marked[position : match.start()])
        position, piece = match.end(), match[0]
        if slashes := match["slashes"]:  # two stand for one, and an odd one makes the bracket text
            piece = slashes[: len(slashes) // 2] + marked[position : position + len(slashes) % 2]
            position += len(slashes) % 2
        elif match["slip"] or (match["label"] and not opened):
            raise _malformed("a mark is malformed", match, line)
        elif match["label"]:
            pieces[opened[-1]] = piece = ""
            if pieces[-1] in GROUP_OF and not match["label"].isupper():  # the value would become a label
                raise _malformed("a mark has its label first", match, line)
            found.append(LabelledRange(opened.pop(), len(pieces), match["label"].replace(" ", "")))
        elif match["open"]:
            opened.append(len(pieces))
        elif opened:
            opened.pop()
        pieces.append(piece)
    pieces.append(marked[position:])
    starts = [0, *accumulate(map(len, pieces))]
    spans, negatives = [], []
    for mark in found:
        placed = LabelledRange(starts[mark.start], starts[mark.end], mark.label.removeprefix("!"))
        if mark.label.startswith("!"):
            negatives.append(placed)
        else:
            spans.append(placed)
    return Draft("".join(pieces), spans, negatives)


def _malformed(cause: str, match: re.Match[str], first_line: int) -> BadRow:
    """Returns the error for a mistyped mark, with the line on which it stands."""
    return BadRow(f"{cause}; {_HOW}", first_line + match.string.count("\n", 0, match.start()))
