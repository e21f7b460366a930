"""Makes the `pl-public` corpus, which has real numbers in our own sentences, each with the page that prints
it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pytest_piiguard.config.tables import ConfigPlace, load_toml, read_table
from pytest_piiguard.corpus.store import PACKS
from pytest_piiguard.errors import CorpusError
from pytest_piiguard.model import Document, Negative, Span

PAGES = PACKS / "pl" / "public" / "pages.toml"


@dataclass(frozen=True)
class _Page:
    """Holds one table of `pages.toml`: our text, the numbers in it, and the page that prints them."""

    body: str
    source: str
    text: str
    values: Mapping[str, str]
    """These are the gold values in the text, by entity."""
    negatives: Mapping[str, str] = field(default_factory=dict)
    """These are the hard negatives in the text, by kind."""


def cited_documents(path: Path = PAGES) -> list[Document]:
    """Returns a document for each page, sorted by id. They are too few to spare a dev split."""
    tables, place = load_toml(path, CorpusError)
    return [
        _document(name, read_table(_Page, tables[name], place / name), place / name)
        for name in sorted(tables)
    ]


def _document(name: str, page: _Page, place: ConfigPlace) -> Document:
    spans = tuple(Span(*mark) for mark in _marks(page.text, page.values, place / "values"))
    negatives = tuple(Negative(*mark) for mark in _marks(page.text, page.negatives, place / "negatives"))
    tags = {"body": page.body, "source": page.source, "split": "test"}
    return Document(f"pl-{name}", "pl", page.text, spans, negatives, tags)


def _marks(text: str, numbers: Mapping[str, str], place: ConfigPlace) -> list[tuple[int, int, str]]:
    """Returns the start, the end and the label of each number, which must stand in the text exactly once."""
    marks = []
    for label, number in numbers.items():
        if text.count(number) != 1:
            raise (place / label).error("must stand in the text exactly once")
        start = text.index(number)
        marks.append((start, start + len(number), label))
    return sorted(marks)
