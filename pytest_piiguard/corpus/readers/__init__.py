"""Reads a user's labelled file or folder. No message quotes its text, which may hold real PII.

`formats` tells what kind of file it is, and `shapes` which tool wrote a row. That format's module makes a
`Draft` of each row, and `Reading` checks the drafts and turns them into documents.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...config.settings import CorpusTable
from ...model import Document
from ...text.characters import shape_of
from ..metadata import CorpusValues, repeating
from .formats import read_file, read_folder
from .reading import Reading


def read_documents(path: Path, table: CorpusTable) -> tuple[list[Document], list[str]]:
    """The documents, with the file's labels, and notes for the summary. Ids and languages may be empty."""
    reading = Reading(path, table)
    if path.is_dir():
        read_folder(path, reading)
    else:
        read_file(path, reading)
    documents = reading.documents()
    return documents, reading.notes.lines(partial(_shown_name, path, documents))


def _shown_name(root: Path, documents: Sequence[Document], file: str) -> str:
    """A file's name as a note may print it: only its shape, if it gives a value away."""
    if any(file in document.hidden for document in documents) or CorpusValues(documents).named_by(file):
        return shape_of(file)
    is_unlabelled = file.lower().endswith(".txt") and all(document.file != file for document in documents)
    if is_unlabelled and (root / file).is_file():  # it has no known values, so any of its words may be one
        text = (root / file).read_text(encoding="utf-8", errors="replace")
        if repeating([file.removesuffix(".txt")], [text]):
            return shape_of(file)
    return file
