"""Provides `replay:FILE`, which answers with predictions that were made elsewhere.

The file has one JSON object on each line. A line is matched to a document by its text, and by its language if
it names one.
"""

import gzip
import json
import os
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import DetectorError
from ..model import Answer, Document, Prediction, language_code
from ..text.offsets import OffsetUnit
from .base import Detector, Setup, Spec
from .results import ResultReader, UnknownShape, read_spans, unwrapped

_place_and_label = attrgetter("start", "end", "label")

_MOST_TO_LEARN_FROM = 1_000


@dataclass(frozen=True)
class ReplayOptions:
    """Holds what the config can set for `replay`."""

    version: str = ""
    offsets: OffsetUnit = "code-points"
    """This is the unit in which the file counts its offsets."""


class _Saved(NamedTuple):
    """Holds the spans or the redacted text that a line gives, with the number of that line."""

    line: int
    result: list[Prediction] | str


class SavedPredictions(Detector):
    """Answers from a file of predictions. A document that has no line there is an error."""

    cacheable = False

    def __init__(self, path: Path, options: ReplayOptions) -> None:
        self._path, self._unit = path, options.offsets
        self._saved: dict[tuple[str, str], _Saved] = {}
        self._notes: tuple[str, ...] = ()
        for number, line in _lines(path):
            try:
                self._add(json.loads(line), number)
            except json.JSONDecodeError as error:
                raise DetectorError(f"{path}:{number}: not valid JSON: {error.msg}") from None
            except DetectorError as error:
                raise DetectorError(f"{path}:{number}: {error}") from None
        if not self._saved:
            raise DetectorError(f"{path}: holds no predictions")
        self._results = ResultReader()
        self._versions = {"version": options.version} if options.version else {}

    def prepare(self, language: str) -> Setup:
        """Returns the configured version, with any notes on the file."""
        setup = self._results.setup(self._versions)
        return setup._replace(notes=(*setup.notes, *self._notes))

    def answer(self, documents: Sequence[Document]) -> list[Answer]:
        """Looks each document up, and reads its saved result as an answer."""
        return [
            self._results.read(one.text, self._find(one.text, one.language_for_detectors))
            for one in documents
        ]

    def saved_replies(self) -> list[tuple[str, str]]:
        """Returns redacted texts from all over the file, which is the same whatever is selected."""
        replies = [
            (text, one.result) for (text, _), one in self._saved.items() if isinstance(one.result, str)
        ]
        return replies[:: 1 + len(replies) // _MOST_TO_LEARN_FROM]

    def _find(self, text: str, language: str) -> list[Prediction] | str:
        """Returns the result that was saved for a text in this language, or else with no language."""
        if saved := self._saved.get((text, language)) or self._saved.get((text, "")):
            return saved.result
        raise DetectorError(
            f"{self._path.name} has no line with exactly its text in {language}; "
            "a document without PII needs one too"
        )

    def _add(self, row: Any, number: int) -> None:
        """Keeps the result of one line, and refuses it if an earlier line says otherwise of the same text."""
        if not isinstance(row, dict) or not isinstance(text := row.get("text"), str):
            raise DetectorError('a line is an object with a string "text"')
        saved = _Saved(number, _result(row, text, self._unit))
        first = self._saved.setdefault((text, language_code(str(row.get("language") or ""))), saved)
        if _without_scores(first.result) != _without_scores(saved.result):
            raise DetectorError(f"line {first.line} has the same text and other predictions")
        spans = () if row.keys() & {"predicted_spans", "redacted"} else row.get("spans", ())
        if any("tags" in one for one in spans):
            self._notes = (f"spans in {self._path.name} have tags, as gold values do: are they predictions?",)


def load(spec: Spec) -> Detector:
    """Reads the file that the spec names, and builds the detector."""
    return SavedPredictions(spec.folder / os.path.expanduser(spec.argument), spec.read_options(ReplayOptions))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yields the number and the text of each line that is not blank. The file may be gzipped."""
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        lines = data.decode("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise DetectorError(f"{path}: not UTF-8; save the file as UTF-8") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise DetectorError(f"{path}: the gzip data is damaged or cut short") from None
    except OSError as error:
        raise DetectorError(f"{path}: {error.strerror}") from None
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _result(row: dict[str, Any], text: str, unit: OffsetUnit) -> list[Prediction] | str:
    """Returns the redacted text or the spans of one line.

    `spans` comes last, as a line that was copied from a corpus still has the gold ones there.
    """
    if isinstance(redacted := row.get("redacted"), str):
        return redacted
    spans: Any
    try:
        if "predicted_spans" in row:  # OpenAI's runtime: from "label" or "label: value" to offsets
            spans = []
            for key, places in row["predicted_spans"].items():
                spans += [(start, end, key.partition(":")[0]) for start, end in places]
        elif "redacted" in row:
            spans = None
        else:
            spans = row["spans"] if "spans" in row else unwrapped(row)
        predictions = read_spans(text, spans, unit)
    except (AttributeError, TypeError, ValueError, UnknownShape):
        raise DetectorError(
            'a line needs "spans": [{"start": 0, "end": 3, "entity": "PERSON"}], '
            '"predicted_spans": {"private_person": [[0, 3]]}, or a string "redacted"'
        ) from None
    for start, end, _, _ in predictions:
        if end <= start:
            raise DetectorError(f"the span {start}-{end} is empty or runs backwards")
    return sorted(predictions, key=_place_and_label)


def _without_scores(result: list[Prediction] | str) -> object:
    return result if isinstance(result, str) else list(map(_place_and_label, result))
