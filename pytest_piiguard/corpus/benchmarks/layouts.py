"""Lists the rows of a benchmark's file, in each of the three layouts.

- In "spans", a row has a text and a list of spans.
- In "conll", a row is a sentence of tagged tokens, which `readers.conll` reads.
- In "placeholders", which SPY uses, a row is a list of tokens with placeholders such as <NAME>. Generated
  values take their places, and one value of each kind fills a whole document.

A row is turned into a draft of a document only if the sample takes it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from ...errors import CorpusError
from ...model import Range
from ..generate.packs import shipped_pack
from ..generate.patterns import Slot
from ..generate.writer import Writer
from ..readers import conll
from ..readers.conll import TAG
from ..readers.files import BadRow, read_text
from ..readers.records import Draft, Fields, LabelledRange, Row, language_of, mark_of
from ..readers.rows import is_parquet, json_rows, parquet_rows
from ..readers.tokens import marks_from_tags
from .benchmark import Benchmark

LAYOUT_CHANGED = "the data set's layout is not the one that this release knows"
"""This ends each error whose likely cause is that the publisher changed the data set."""

_PLACEHOLDER = re.compile("<[A-Z_]+>")
_FULL_NAME = (("form", "full"), ("title", "no"))
_SLOTS = {
    "NAME": [Slot("PERSON", (), _FULL_NAME)],
    "EMAIL": [Slot("EMAIL", (), ())],
    "PHONE_NUM": [Slot("PHONE", (), ())],
    "ADDRESS": [Slot("ADDRESS", (), ())],
    "URL": [Slot("URL", (), ())],
    "USERNAME": [Slot("EMAIL", (), (("spelling", "initial,numbered"),))],
    "ID_NUM": [Slot(entity, (), ()) for entity in ("US_SSN", "PASSPORT", "BANK_ACCOUNT", "CREDIT_CARD")],
}
"""This lists, for each kind of placeholder, the slots of the English pack that can fill it."""


class BenchmarkRow(NamedTuple):
    """Stands for a row that the sample may take."""

    line: int
    language: str
    """This is empty where the file has no column for the language."""
    draft: Callable[[], Draft]
    """This reads the row, or raises BadRow."""


def benchmark_rows(benchmark: Benchmark, path: Path, encoding: str, seed: str) -> Iterator[BenchmarkRow]:
    """Yields the rows of a benchmark's file, in order. `seed` decides the values that fill placeholders."""
    if benchmark.layout == "conll":
        text = read_text(path, encoding)
        if layout := conll.layout_of(text, path):
            for sentence in conll.sentences_of(text, path, layout):
                yield BenchmarkRow(sentence[0].number, "", partial(conll.draft_of, sentence, layout))
    elif benchmark.layout == "placeholders":
        for number, (line, row) in enumerate(_rows(path, encoding, ["tokens"], every_column=True)):
            yield BenchmarkRow(line, "", partial(_placeholder_draft, row, f"{seed}/{number}"))
    else:
        for line, row in _rows(path, encoding, list(benchmark.columns.values())):
            yield BenchmarkRow(line, _language(benchmark, row), partial(_spans_draft, benchmark, row))


def _rows(path: Path, encoding: str, columns: Sequence[str], every_column: bool = False) -> Iterator[Row]:
    """Yields the rows of a Parquet or JSON file, each of which must have the `columns`."""
    if is_parquet(path):
        rows = parquet_rows(path, None if every_column else columns)
    else:
        rows = json_rows(read_text(path, encoding), path)
    for line, row in rows:
        if isinstance(row, BadRow):
            raise CorpusError(f"{path}:{line}: {row}")
        if missing := [column for column in columns if not (isinstance(row, dict) and column in row)]:
            raise CorpusError(f"{path}:{line}: there is no column {missing[0]!r}; {LAYOUT_CHANGED}")
        yield line, row if every_column else {column: row[column] for column in columns}


def _language(benchmark: Benchmark, row: dict[str, Any]) -> str:
    """Returns a row's language, "unknown" if it cannot be read, or "" if the file has no column for it."""
    if "language" not in benchmark.columns:
        return ""
    try:
        return language_of(Fields({"language": row[benchmark.columns["language"]]})) or "unknown"
    except BadRow:
        return "unknown"


def _spans_draft(benchmark: Benchmark, row: dict[str, Any]) -> Draft:
    """Reads a row that has a text and a list of spans."""
    fields = Fields(row, benchmark.columns)
    text = fields.string("text")
    if fields.parsed("spans") is None:
        raise BadRow("the row has no list of spans")
    spans = fields.listed("spans")
    if benchmark.search_values and any(isinstance(one, dict) and one.get("start") is None for one in spans):
        return Draft(
            text, _search_for_values(text, spans), notes=["without offsets, whose values were searched for"]
        )
    marks = [mark_of(span, label_field="label") for span in spans]
    if not benchmark.trust_offsets:
        return Draft(text, marks)
    draft = Draft(text, [mark._replace(value=None) for mark in marks])
    if any(mark.value not in (None, text[mark.start : mark.end]) for mark in marks):
        draft.notes = ["with a span whose own text is not what stands at its offsets, which were trusted"]
    return draft


def _search_for_values(text: str, spans: Sequence[Any]) -> list[LabelledRange]:
    """Marks each place where a span's value stands as whole words, and not within a longer value."""
    labels: dict[str, str] = {}
    for span in spans:
        value, label = (span.get("value"), span.get("label")) if isinstance(span, dict) else (None, None)
        if not (isinstance(value, str) and value and isinstance(label, str) and label):
            raise BadRow('a span needs the strings "value" and "label"')
        if not re.search(_as_words([value]), text):
            raise BadRow("a value does not occur in the text")
        labels.setdefault(value, label)
    return [
        LabelledRange(*match.span(), labels[match[0]]) for match in re.finditer(_as_words(list(labels)), text)
    ]


def _as_words(values: Sequence[str]) -> str:
    """Returns a regular expression that matches any of the values as whole words, the longest first."""
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(values, key=len, reverse=True)))})(?!\w)"


def _placeholder_draft(row: dict[str, Any], seed: str) -> Draft:
    """Reads a row of tagged tokens, and fills its placeholders."""
    fields = Fields(row)
    tokens, tags = fields.listed("tokens"), fields.listed("ent_tags", "labels")
    if len(tokens) != len(tags) or not all(isinstance(one, str) for one in (*tokens, *tags)):
        raise BadRow('"tokens" and "ent_tags" must be lists of strings, of the same length')
    if not all(map(TAG.fullmatch, tags)):
        raise BadRow("a tag is not one such as O or B-NAME")
    flags = fields.listed("trailing_whitespaces", "trailing_whitespace")
    notes = []
    if len(flags) != len(tokens):
        notes.append("with more or fewer whitespace flags than tokens, which were not used")
        flags = [not any(token != token.strip() for token in tokens)] * len(tokens)
    # The older release is already filled, and has its tags in "labels".
    text, ranges, faults = _join_and_fill(tokens, tags, flags, seed if "ent_tags" in fields else None)
    return Draft(text, marks_from_tags(tags, ranges), notes=[*notes, *faults])


def _join_and_fill(
    tokens: Sequence[str], tags: Sequence[str], flags: Sequence[Any], seed: str | None
) -> tuple[str, list[Range], list[str]]:
    """Joins tokens into a text, with a value in place of each tagged placeholder.

    It returns the text, the range of each token, and notes on the row's faults. A flag says that a space
    follows its token. With no seed, the tokens are already filled and stay as they are.
    """
    text, ranges = "", []
    faults: dict[str, None] = {}
    is_spaced = after_value = False

    def write(piece: str, is_value: bool = False) -> None:
        nonlocal text, is_spaced, after_value
        if not piece:
            return
        if is_spaced and not (text[-1:].isspace() or piece[0].isspace()):
            text += " "
        elif (after_value and piece[0].isalnum()) or (is_value and text[-1:].isalnum()):
            faults["with a placeholder glued to a word, from which a space now parts it"] = None
            text += " "
        text += piece
        is_spaced, after_value = False, is_value

    for token, tag, flag in zip(tokens, tags, flags, strict=True):
        placeholder = _PLACEHOLDER.search(token)
        if seed is not None and tag != "O":
            if not placeholder or tag[2:] not in _SLOTS:
                raise BadRow("a tagged token is no placeholder of a known kind")
            write(token[: placeholder.start()])
            write(value := placeholder_value(tag[2:], seed), is_value=True)
            ranges.append((len(text) - len(value), len(text)))
            write(token[placeholder.end() :])
        else:
            if placeholder and placeholder[0][1:-1] in _SLOTS:
                faults["with a placeholder that has no tag, and was left as it is"] = None
            write(token)
            start = len(text) - len(token.lstrip())
            ranges.append((start, start + len(token.strip())))
        is_spaced = is_spaced or bool(flag)
    return text, ranges, list(faults)


def placeholder_value(label: str, seed: str) -> str:
    """Generates the value that fills the placeholders with this label in one document.

    Each document and label has its own random stream, so the cap and other rows change no value.
    """
    pack, rng = shipped_pack("en"), Random(f"{seed}/{label}")
    writer = Writer(pack, rng)
    value = writer.value(writer.pick(pack.forms_for(rng.choice(_SLOTS[label])))).text
    return value.partition("@")[0] if label == "USERNAME" else value
