"""brat: a `.txt` file, and beside it an `.ann` file with lines such as `T1<TAB>PER 5 9<TAB>Nora`."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import CorpusError
from .files import BOM, lines_of, read_text, read_text_with_bom
from .reading import Reading
from .records import Draft, Mark, checked_mark
from .values import BadRow

_RECORD = re.compile(r"(?:[TREAMN#]\d+\S*|[#*])\t")
# Some corpora put tabs between all fields.
_SPAN = re.compile(r"T\S+\t(?P<label>\S+)[ \t](?P<ranges>\d+[ \t]\d+(?:;\d+ \d+)*)(?:\t(?P<value>.*))?", re.S)
_EMPTY = "with no span, read as free of PII; brat also writes an empty .ann file for an unread text"


def beside(path: Path, suffix: str) -> Path | None:
    """The file of the same name with this ending, in either letter case."""
    for ending in (suffix, suffix.upper()):
        if path.with_suffix(ending).exists():
            return path.with_suffix(ending)
    return None


def read_brat(path: Path, reading: Reading) -> None:
    """`path` is the .ann file."""
    if not (text_path := beside(path, ".txt")):
        raise CorpusError(f"{path}: there is no {path.stem}.txt beside it")
    text = read_text_with_bom(text_path, reading.table.encoding)
    annotations = read_text(path, reading.table.encoding)
    reading.take(path, 1, partial(_draft, text, annotations, path))


def _draft(text: str, annotations: str, path: Path) -> Draft:
    records: dict[int, str] = {}  # by the line on which each starts
    start = 0
    for number, line in lines_of(annotations, path):
        if _RECORD.match(line):
            start = number
            records[start] = line
        elif records and records[start].startswith("T"):  # a value that holds a line break
            records[start] += f"\n{line}"
        else:
            raise BadRow("not a line of brat's, which starts with an id such as T1 and a tab", number)
    marks: list[Mark] = []
    for number, record in records.items():
        if record.startswith("T"):
            marks += _marks(record, number)
    # A file is often named after the person it is about, so its name is not the id.
    notes = [] if marks else [_EMPTY]
    return Draft(text.removeprefix(BOM), marks, unit_known=False, had_bom=text.startswith(BOM), notes=notes)


def _marks(record: str, line: int) -> Iterator[Mark]:
    """Each fragment of a discontinuous span is a value, and their text is joined by spaces."""
    if not (match := _SPAN.fullmatch(record)):
        raise BadRow("a span is its id, a tab, its label, start and end, a tab and its text", line)
    fragments = match["ranges"].split(";")
    rest = match["value"] or ""
    for index, fragment in enumerate(fragments, 1):
        start, end = fragment.split()
        mark = checked_mark(start, end, match["label"])
        length = len(rest) if index == len(fragments) else mark.end - mark.start
        yield mark._replace(value=rest[:length] or None, line=line)
        rest = rest[length + 1 :]
