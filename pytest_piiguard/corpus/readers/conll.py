"""Reads CoNLL and IOB files, in which each line is a token with its tag, and each sentence is a document.

    # text = Call Nora.
    Call  O
    Nora  B-PER
    .     O

The columns differ from file to file, so `layout_of` first finds those of the token and the tag. The comments
`# text` and `# sent_id` are optional, and give a sentence's exact text and its id. In CoNLL-U, the tag may be
one of the attributes in the last column, as in `SpaceAfter=No|name=B-PER`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from ...errors import CorpusError
from .files import SENTENCE_LINES, BadRow, NumberedLine, lines_of
from .reading import CorpusReading
from .records import Draft
from .tokens import align_tokens, join_tokens, marks_from_tags

TAG = re.compile(r"O|[BIESLU]-\S+", re.IGNORECASE)
_SPACE = "[ \u00a0]"
_FIELD = re.compile(
    rf"#{_SPACE}?(?P<name>text|sent_id){_SPACE}?={_SPACE}?(?P<value>.*)"
    rf"|#{_SPACE}id{_SPACE}(?P<id>\S+)\s+domain=\S+"
)
_HEADING = re.compile(
    r"(?:.*\s)?(?:token|word)s?\s(?:.*\s)?(?:tag|label|ner|ner_tag)s?(?:\s.*)?", re.IGNORECASE
)
_CHUNKS = {"NP", "VP", "PP"}
_SAMPLE_LINES = 5000
_CONLLU_WIDTH = 10
_CONLLU_ID = re.compile(r"\d+(?:[-.]\d+)?")
_TAG_ATTRIBUTE = re.compile(r"name|ner?(?:_?tag)?|(?:named_?)?entity", re.IGNORECASE)

Sentence = list[NumberedLine]
"""A sentence is the list of its lines, comments included."""


class Layout(NamedTuple):
    """Holds how many columns a file has, and the indexes of the two that are read."""

    width: int
    token: int
    tag: int
    attribute: str = ""
    """This names the attribute that holds the tag, where the tag's column is a list of attributes."""


class _Token(NamedTuple):
    """Holds a token with its tag, the number of its line, and the first cell of that line."""

    text: str
    tag: str
    line: int
    id: str


def read_conll(text: str, path: Path, reading: CorpusReading) -> None:
    """Adds each sentence of a file to the reading."""
    if layout := layout_of(text, path, reading.table.columns):
        for sentence in sentences_of(text, path, layout):
            first = next(line for line in sentence if _is_token(line.text, layout))
            reading.take(path, first.number, partial(draft_of, sentence, layout))


def layout_of(text: str, path: Path, columns: Sequence[int] = ()) -> Layout | None:
    """Works out a file's columns from its first lines, or returns None for a file without tokens.

    `columns` are the user's choice of the token's and the tag's column, counted from 1.
    """
    lines = (line for line in _lines(text, path) if not line.text.startswith(("#", "-DOCSTART")))
    if not (sample := list(islice(lines, _SAMPLE_LINES))):
        return None
    where = f"{path}:{sample[0].number}"
    rows = [cells_of(line.text) for line in sample]
    width = mode(map(len, rows))
    rows = [row for row in rows if len(row) == width]
    attribute = _tag_attribute(rows)
    if columns:
        if len(columns) != 2 or not all(0 < column <= width for column in columns):
            raise CorpusError(f"{where}: columns must be [token, tag], each from 1 to {width}")
        return Layout(width, columns[0] - 1, columns[1] - 1, attribute if columns[1] == width else "")
    if attribute:
        return Layout(width, token=1, tag=width - 1, attribute=attribute)
    tag = _tag_column(list(zip(*rows, strict=True)), where)
    is_numbered = tag > 1 and all(row[0].isdecimal() for row in rows)
    return Layout(width, token=1 if is_numbered else 0, tag=tag)


def sentences_of(text: str, path: Path, layout: Layout) -> Iterator[Sentence]:
    """Yields the sentences of a file.

    A sentence ends at a blank line, at a DOCSTART line, or at a comment that gives the next one's text or id.
    """
    sentence: Sentence = []
    has_tokens, previous = False, 0
    for number, line in _lines(text, path):
        is_marker = line.startswith(("-DOCSTART", "#DOCSTART"))
        follows_a_blank = number > previous + 1
        if follows_a_blank or is_marker or (has_tokens and _FIELD.fullmatch(line)):
            if has_tokens:
                yield sentence
            sentence, has_tokens = [], False
        if not is_marker:
            sentence.append(NumberedLine(number, line))
            has_tokens = has_tokens or _is_token(line, layout)
            if len(sentence) > SENTENCE_LINES:
                raise CorpusError(
                    f"{path}:{sentence[0].number}: the sentence is longer than the limit of "
                    f"{SENTENCE_LINES:,} lines; a blank line ends one"
                )
        previous = number
    if has_tokens:
        yield sentence


def draft_of(sentence: Sentence, layout: Layout) -> Draft:
    """Makes a draft of a sentence. Its text is that of its `# text` comment, or else its tokens joined."""
    fields: dict[str, str] = {}
    found: list[_Token] = []
    for number, line in sentence:
        if match := _FIELD.fullmatch(line):
            fields[match["name"] or "sent_id"] = match["id"] or match["value"]
        elif _is_token(line, layout):
            if len(cells := cells_of(line)) != layout.width:
                raise BadRow(f"{len(cells)} columns, where the other lines have {layout.width}", number)
            tag = cells[layout.tag]
            if layout.attribute:
                tag = _attributes_in(tag).get(layout.attribute, "O")
            if not TAG.fullmatch(tag):
                raise BadRow(f"column {layout.tag + 1} is not a tag such as O or B-PER", number)
            found.append(_Token(cells[layout.token], tag, number, cells[0]))
    if layout.attribute and not (found := list(_as_written(found))):
        raise BadRow("the sentence has only empty nodes")
    tokens, tags = [one.text for one in found], [one.tag for one in found]
    if "text" in fields:
        text, ranges = fields["text"], align_tokens(tokens, fields["text"], [one.line for one in found])
    else:
        text, ranges = join_tokens(tokens)
    # A task of its own: a sentence that recurs under the same id counts again, as in published counts.
    return Draft(text, marks_from_tags(tags, ranges), id=fields.get("sent_id", ""), task=object())


def _as_written(tokens: Sequence[_Token]) -> Iterator[_Token]:
    """Yields the tokens of a CoNLL-U sentence that stand in its text, which empty nodes such as 8.1 do not.

    A token such as 3-4 is followed by its words. They stand for it if they spell it, as "Nora" and "'s" do.
    If not, as with "zu" and "dem" for "zum", it takes the first of their tags that is not O.
    """
    rest = (token for token in tokens if "." not in token.id)
    for token in rest:
        first, dash, last = token.id.partition("-")
        is_joined = dash and first.isdecimal() and last.isdecimal()
        words = list(islice(rest, max(int(last) - int(first) + 1, 0))) if is_joined else []
        if token.tag.upper() != "O" or not words:
            yield token
        elif "".join(word.text for word in words) == token.text:
            yield from words
        else:
            yield token._replace(tag=next((word.tag for word in words if word.tag.upper() != "O"), "O"))


def is_conllu(cells: Sequence[str]) -> bool:
    """Tells whether these are the cells of a CoNLL-U line, which has ten, with a number and a head."""
    if len(cells) != _CONLLU_WIDTH or not _CONLLU_ID.fullmatch(cells[0]):
        return False
    return cells[6] == "_" or cells[6].isdecimal()


def _attributes_in(cell: str) -> dict[str, str]:
    """Returns the attributes in a cell such as `SpaceAfter=No|name=O`."""
    return {name: value for name, _, value in (one.partition("=") for one in cell.split("|"))}


def _tag_attribute(rows: Sequence[Sequence[str]]) -> str:
    """Returns the name of the attribute that holds the tags in CoNLL-U's last column, or "" if none does."""
    for row in filter(is_conllu, rows):
        for name, value in _attributes_in(row[-1]).items():
            if _TAG_ATTRIBUTE.fullmatch(name) and TAG.fullmatch(value):
                return name
    return ""


def cells_of(line: str) -> list[str]:
    """Splits a line into its columns, at tabs if it has any and else at spaces.

    So where there are tabs, a token may hold a space.
    """
    line = line.strip(" \t")
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else re.split(" +", line)


def _lines(text: str, path: Path) -> Iterator[NumberedLine]:
    """Yields the lines that are not blank, without a first line that only names the columns."""
    for index, (number, line) in enumerate(lines_of(text, path)):
        line = line.strip(" \t")
        is_heading = index == 0 and len(line) < 200 and _HEADING.fullmatch(line)
        if not is_heading:
            yield NumberedLine(number, line)


def _is_token(line: str, layout: Layout) -> bool:
    """Tells whether a line is a token and not a comment.

    "#" is a token too, so a line that starts with it is a comment only if it has no tag.
    """
    if not line.startswith("#"):
        return True
    cells = cells_of(line)
    has_tag = len(cells) == layout.width and TAG.fullmatch(cells[layout.tag]) is not None
    return has_tag and not _FIELD.fullmatch(line)


def _tag_column(columns: Sequence[Sequence[str]], where: str) -> int:
    """Returns the index of the column that mostly holds tags, other than CoNLL-2003's chunk tags."""
    tagged = {}  # for each such column, its labels
    for index, cells in enumerate(columns[1:], 1):
        if len(list(filter(TAG.fullmatch, cells))) >= len(cells) / 2:
            tagged[index] = {cell[2:].upper() for cell in cells} - {""}
    if not tagged:
        raise CorpusError(f"{where}: no column holds tags such as O and B-PER")
    named = [index for index, labels in tagged.items() if labels and not labels & _CHUNKS]
    if len({columns[index] for index in named}) > 1:
        raise CorpusError(
            f"{where}: columns {named[0] + 1} and {named[1] + 1} both hold tags; "
            f"choose one with columns = [token, tag], as in [1, {named[0] + 1}]"
        )
    return named[0] if named else max(tagged)
