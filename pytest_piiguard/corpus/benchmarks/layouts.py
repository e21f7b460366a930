"""The rows of a benchmark's file. A row is turned into a document only if the sample takes it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import CorpusError
from ..readers import conll
from ..readers.files import read_text
from ..readers.json_rows import json_rows
from ..readers.metadata import language_of
from ..readers.parquet_rows import is_parquet, parquet_rows
from ..readers.records import Draft, Fields, Mark, Row, mark_of
from ..readers.values import BadRow
from . import spy
from .benchmark import Benchmark

CHANGED = "the data set's layout is not the one that this release knows"


class Candidate(NamedTuple):
    """A row that the sample may take."""

    line: int
    language: str
    """Empty where the file has no column for it."""
    draft: Callable[[], Draft]


def candidates(benchmark: Benchmark, path: Path, encoding: str, seed: str) -> Iterator[Candidate]:
    if benchmark.layout == "conll":
        text = read_text(path, encoding)
        if layout := conll.layout_of(text, path):
            for sentence in conll.sentences_of(text, path, layout):
                yield Candidate(sentence[0].number, "", partial(conll.draft_of, sentence, layout))
    elif benchmark.layout == "placeholders":
        for number, (line, row) in enumerate(_rows(path, encoding, ["tokens"], every_column=True)):
            yield Candidate(line, "", partial(spy.draft_of, row, f"{seed}/{number}"))
    else:
        for line, row in _rows(path, encoding, list(benchmark.columns.values())):
            yield Candidate(line, _language(benchmark, row), partial(_draft, benchmark, row))


def _rows(path: Path, encoding: str, columns: Sequence[str], every_column: bool = False) -> Iterator[Row]:
    if is_parquet(path):
        rows = parquet_rows(path, None if every_column else columns)
    else:
        rows = json_rows(read_text(path, encoding), path)
    for line, row in rows:
        if isinstance(row, BadRow):
            raise CorpusError(f"{path}:{line}: {row}")
        if missing := [column for column in columns if not (isinstance(row, dict) and column in row)]:
            raise CorpusError(f"{path}:{line}: there is no column {missing[0]!r}; {CHANGED}")
        yield line, row if every_column else {column: row[column] for column in columns}


def _language(benchmark: Benchmark, row: dict[str, Any]) -> str:
    if "language" not in benchmark.columns:
        return ""
    try:
        return language_of(Fields({"language": row[benchmark.columns["language"]]})) or "unknown"
    except BadRow:
        return "unknown"


def _draft(benchmark: Benchmark, row: dict[str, Any]) -> Draft:
    fields = Fields(row, benchmark.columns)
    text = fields.string("text")
    if fields.parsed("spans") is None:
        raise BadRow("the row has no list of spans")
    spans = fields.listed("spans")
    if benchmark.search_values and any(isinstance(one, dict) and one.get("start") is None for one in spans):
        return Draft(text, _searched(text, spans), notes=["without offsets, whose values were searched for"])
    marks = [mark_of(span, label_field="label") for span in spans]
    if not benchmark.trust_offsets:
        return Draft(text, marks)
    draft = Draft(text, [mark._replace(value=None) for mark in marks])
    if any(mark.value not in (None, text[mark.start : mark.end]) for mark in marks):
        draft.notes = ["with a span whose own text is not what stands at its offsets, which were trusted"]
    return draft


def _searched(text: str, spans: Sequence[Any]) -> list[Mark]:
    """Each place where a value stands as whole words, and not within a longer value."""
    labels: dict[str, str] = {}
    for span in spans:
        value, label = (span.get("value"), span.get("label")) if isinstance(span, dict) else (None, None)
        if not (isinstance(value, str) and value and isinstance(label, str) and label):
            raise BadRow('a span needs the strings "value" and "label"')
        if not re.search(_as_words([value]), text):
            raise BadRow("a value does not occur in the text")
        labels.setdefault(value, label)
    return [Mark(*match.span(), labels[match[0]]) for match in re.finditer(_as_words(list(labels)), text)]


def _as_words(values: Sequence[str]) -> str:
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(values, key=len, reverse=True)))})(?!\w)"
