"""Reads the user's own files as documents.

People label text in many tools, each of which has its own format and its own way of counting offsets. A span
that is misread would make the gate test the wrong thing, so whatever is doubtful is refused or noted. The
text may hold real PII, so no message quotes it.

`read_documents` takes a labelled file or folder through these steps:

1. `formats` finds the files and tells what kind each is. `files` reads them, within limits of size.
2. `rows` splits JSON, CSV, Parquet and Excel files into rows, and `formats` tells which tool wrote a row.
3. The format's reader makes a `Draft` of each row. The readers are in `tools`, `label_studio`, `standoff`,
   `conll` and `inline`. They share the types in `records`, and `tokens` serves those that have no plain text.
4. `reading` checks each draft's offsets and labels, joins the rows of one task, and makes the documents.

Text with no labels takes a shorter way, through `unlabelled`, and the user's records one through
`user_records`. A caller wraps each way in `guarded`, which keeps the text out of tracebacks.

These terms are used throughout:

- A *row* is the part of a file that describes one text, such as a line of JSON Lines or a CoNLL sentence.
- A *mark* is a labelled range as the file gives it, and a *draft* is a text with marks that are not yet
  checked.
- A *task* is one text in an annotation tool, which may be exported as several rows.
- A *note* is a line of the run's summary that counts what was left out or put right.

A row that cannot be read raises `BadRow`, which is an error unless `skip_bad_rows` is set. A row that is
sound but has no known labels raises `LeftOut`, and is only counted.
"""

import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from ...config.settings import CorpusTable
from ...errors import CorpusError
from ...model import Document
from ...text.characters import shape_of
from ..metadata import CorpusValues, repeating
from .formats import read_file, read_folder
from .reading import CorpusReading

T = TypeVar("T")


def read_documents(path: Path, table: CorpusTable) -> tuple[list[Document], list[str]]:
    """Reads a labelled file or folder, and returns its documents and the notes for the summary.

    The documents still have the file's own labels, and their ids and languages may be empty.
    """
    reading = CorpusReading(path, table)
    if path.is_dir():
        read_folder(path, reading)
    else:
        read_file(path, reading)
    documents = reading.documents()
    return documents, reading.notes.lines(partial(_shown_name, path, documents))


def guarded(path: Path, read: Callable[[], T]) -> T:
    """Calls `read`, and turns any failure into a CorpusError that holds none of the file's text.

    A library's error may quote the file, and --showlocals would print it from the frames that read it.
    """
    try:
        return read()
    except CorpusError as error:
        message = str(error)
    except MemoryError:
        message = f"{path}: there is not enough memory to read it"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        message = f"{path}: cannot be read: {type(error).__name__} at {frame.filename}:{frame.lineno}"
    raise CorpusError(message)  # outside the handler, so that it carries neither the original nor its frames


def _shown_name(root: Path, documents: Sequence[Document], file: str) -> str:
    """Returns a file's name as a note may print it, which is only its shape if it gives a value away."""
    if any(file in document.hidden for document in documents) or CorpusValues(documents).named_by(file):
        return shape_of(file)
    is_unlabelled = file.lower().endswith(".txt") and all(document.file != file for document in documents)
    if is_unlabelled and (root / file).is_file():  # it has no known values, so any of its words may be one
        text = (root / file).read_text(encoding="utf-8", errors="replace")
        if repeating([file.removesuffix(".txt")], [text]):
            return shape_of(file)
    return file
