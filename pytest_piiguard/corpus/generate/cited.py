"""Makes the `pl-public` corpus: real numbers in our own sentences, each with the page that prints it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...config.tables import Place, load_toml, read_table
from ...errors import CorpusError
from ...model import Document, Negative, Span
from ..shipped import PACKS

PAGES = PACKS / "pl" / "public" / "pages.toml"


@dataclass(frozen=True)
class _Page:
    body: str
    source: str
    text: str
    values: Mapping[str, str]
    """By entity."""
    negatives: Mapping[str, str] = field(default_factory=dict)
    """By kind."""


def cited_documents(path: Path = PAGES) -> list[Document]:
    """Sorted by id. They are too few to spare a dev split."""
    tables, place = load_toml(path, CorpusError)
    return [
        _document(name, read_table(_Page, tables[name], place / name), place / name)
        for name in sorted(tables)
    ]


def _document(name: str, page: _Page, place: Place) -> Document:
    spans = tuple(Span(*mark) for mark in _marks(page.text, page.values, place / "values"))
    negatives = tuple(Negative(*mark) for mark in _marks(page.text, page.negatives, place / "negatives"))
    tags = {"body": page.body, "source": page.source, "split": "test"}
    return Document(f"pl-{name}", "pl", page.text, spans, negatives, tags)


def _marks(text: str, numbers: Mapping[str, str], place: Place) -> list[tuple[int, int, str]]:
    marks = []
    for label, number in numbers.items():
        if text.count(number) != 1:
            raise (place / label).error("must stand in the text exactly once")
        start = text.index(number)
        marks.append((start, start + len(number), label))
    return sorted(marks)
