"""Provides `takes = "table"`, which puts the text into a column of a data frame.

Each document gets a frame of its own, filled up with harmless rows. A guard often decides by a sample what a
column holds, so documents that shared a frame would decide each other's verdicts.

narwhals builds and reads the frames, so pandas, Polars and PyArrow get the same tables. Only pandas has an
index and a type `object`. For the others, those tags change nothing.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from importlib import import_module
from types import MappingProxyType
from typing import Any

from ..config.settings import Frames
from ..errors import DetectorError, install_command
from ..model import Document, Returned, Tags
from ..text.characters import without_surrogates
from .base import Shipment, numbers_in, pick, travels_as_number, wrong_type
from .data import DataCarrier
from .templates import TEXT, Encoded, filled, flattened, holds_text, read, strings_in

Columns = dict[str, list[Any]]

COLUMNS = ("note", "note", "Customer comment", "e-mail body", "2024", "class", "_raw", "uwagi.treść")
TYPES = ("string", "string", "object", "category")
INDEXES = ("default", "default", "labels", "reversed", "repeated")
_ROWS = (*["every", "every", "first", "last"] * 61, *["1100"] * 5, "10100")
"""Few documents stand in a late row, since a guard may have to read all rows before it."""
_SMALL = 8
_NULL_ROWS = (1, 4)
_FILLER = "ok"
_INDEX = "(index)"
_OUR_LABEL = re.compile(r"r?\d{1,5}")


class TableCarrier(DataCarrier):
    """Puts a text into one or all rows of a column, beside two clean columns."""

    name = "table"
    is_json = False
    tag_names = ("type", "row", "column", "nulls", "index")
    plainest = MappingProxyType(
        {"type": "string", "row": "every", "column": "note", "nulls": "none", "index": "default"}
    )
    plainest_is = "in every row of a column of strings"

    def __init__(self, frames: Frames = "pandas") -> None:
        self.frames = frames

    def layout_of_text(self, document: Document) -> Tags:
        id = document.id
        return {
            "type": "integer" if travels_as_number(document) else pick(id, "type", TYPES),
            "row": pick(id, "row", _ROWS),
            "column": pick(id, "column", COLUMNS),
            "nulls": pick(id, "nulls", ("none", "none", "some")),
            "index": pick(id, "index", INDEXES),
        }

    def pack_text(self, text: str, layout: Tags) -> Shipment:
        row, name = layout["row"], layout["column"]
        size = int(row) + _SMALL if row.isdecimal() else _SMALL
        nulls = _NULL_ROWS if layout["nulls"] == "some" else ()
        rows = {"every": range(size), "first": [0], "last": [size - 1]}.get(row) or [int(row)]
        rows = [one for one in rows if one not in nulls]

        def column(usual: Any, in_the_rows: Any) -> list[Any]:
            cells = [usual] * size
            for number in (*rows, *nulls):
                cells[number] = None if number in nulls else in_the_rows
            return cells

        clean = {"line": _line_numbers(size), "status": column(_FILLER, _FILLER)}
        # No frame can hold half of an emoji.
        columns = {**clean, name: column(_FILLER, without_surrogates(text))}
        if layout["type"] == "integer":
            numbers = [number for number in numbers_in(text) if number < 2**63]
            columns |= {f"n{index}": [one] * size for index, one in enumerate(numbers)}
        frame = self.frame(columns, [name] if layout["type"] == "category" else ())
        if self.frames == "pandas":
            if layout["type"] == "object":
                frame[name] = frame[name].astype(object)
            frame.index = _index(layout["index"], size) or frame.index
        return Shipment(frame, partial(self._unpack, frame, clean, name, TEXT, rows))

    def pack_field(self, template: dict[str, Any], text: str) -> Shipment:
        row = flattened(template)
        name = next(key for key, inner in row.items() if holds_text(inner))
        row[name] = Encoded(row[name]) if isinstance(row[name], list) else row[name]
        clean = {"line": _line_numbers(_SMALL)} if len(row) == 1 and name != "line" else {}
        cells = filled(row, without_surrogates(text))
        others = {key: [cell] * _SMALL for key, cell in cells.items()}
        frame = self.frame({**clean, **others})

        def unpack(result: Any) -> Returned:
            returned = self._unpack(frame, clean, name, row[name], range(_SMALL), result, others)
            if returned.problem in ("lost_column", "lost_text", "broken_json"):  # it was scrubbed by its name
                returned.problem = ""
            return returned

        return Shipment(frame, unpack)

    def frame(self, columns: Mapping[str, Sequence[Any]], categories: Collection[str] = ()) -> Any:
        """Builds a frame of the guard's library, in which the columns of `categories` have that type."""
        nw = self._narwhals()
        frame = nw.from_dict(columns, backend=self.frames)
        if categories:
            frame = frame.with_columns(frame.get_column(name).cast(nw.Categorical()) for name in categories)
        return frame.to_native()

    def columns_of(self, frame: Any) -> Columns:
        """Returns the cells of a frame by column, with None for every sort of null.

        An index that holds more than small numbers is returned too, as a guard may have moved a column there.
        """
        nw = self._narwhals()
        table = nw.from_native(frame, pass_through=True)
        if isinstance(table, nw.LazyFrame):
            table = table.collect()
        if not isinstance(table, nw.DataFrame):
            raise wrong_type(frame, "a data frame, or None after changing it in place")
        columns = {}
        for series in table.iter_columns():
            cells = series.to_list()
            if series.null_count():
                cells = [
                    None if is_null else one
                    for one, is_null in zip(cells, series.is_null().to_list(), strict=True)
                ]
            columns[str(series.name)] = cells
        if (index := nw.maybe_get_index(table)) is not None and type(index).__name__ != "RangeIndex":
            labels = [str(one) for one in index]
            if not all(map(_OUR_LABEL.fullmatch, labels)):
                columns[_INDEX] = labels
        return columns

    def strings_beside_the_cells(self, frame: Any) -> list[str]:
        """Returns a frame's `attrs` and its categories that no cell has. Both are saved with it.

        Polars keeps its categories outside the frame.
        """
        nw = self._narwhals()
        table = nw.from_native(frame)
        if not isinstance(table, nw.DataFrame) or table.implementation.is_polars():
            return []
        strings = list(strings_in(frame.attrs)) if table.implementation.is_pandas() else []
        for series in table.iter_columns():
            if series.dtype in (nw.Categorical, nw.Enum):
                in_use = set(series.to_list())
                strings += [str(one) for one in _categories_of(series.to_native()) if one not in in_use]
        return strings

    def _unpack(
        self,
        sent: Any,
        clean: Columns,
        name: str,
        template: Any,
        rows: Sequence[int],
        result: Any,
        others: Mapping[str, list[Any]] = MappingProxyType({}),
    ) -> Returned:
        """Reads the text's cells, in the column `name`, and checks the rest of a frame.

        The `clean` columns must be as they were. The `others` are the user's, which a guard may change.
        """
        frame = sent if result is None else result
        columns, returned = self.columns_of(frame), Returned(elsewhere=self.strings_beside_the_cells(frame))
        size = len(next(iter(clean.values()), rows))
        if any(len(cells) != size for cells in columns.values()):
            returned.fail("lost_row")
        elif any(columns.get(key) != cells for key, cells in clean.items()):
            returned.fail("changed_column")
        if name not in columns:
            returned.fail("lost_column")
        elif returned.problem != "lost_row" and columns.get("line") == clean.get("line", columns.get("line")):
            cells = columns.pop(name)
            for cell in {str(cells[row]): cells[row] for row in rows}.values():
                read(template, cell, returned)
            columns[name] = [cell for row, cell in enumerate(cells) if cell != _FILLER and row not in rows]
        for key, cells in columns.items():
            if cells != clean.get(key) and (key == name or cells != others.get(key)):
                is_new = key != name and key not in clean and key not in others
                returned.elsewhere += dict.fromkeys([*[key] * is_new, *strings_in(cells)])
        return returned

    def _narwhals(self) -> Any:
        """Imports narwhals and the guard's library, or raises with the command that installs them."""
        try:
            import_module(self.frames)
            return import_module("narwhals")
        except ModuleNotFoundError as error:
            command = install_command("tables") if error.name == "narwhals" else f"pip install {error.name}"
            raise DetectorError(
                f'takes = "table" needs {error.name}, which is not installed\nto install: {command}'
            ) from None


def _categories_of(column: Any) -> list[Any]:
    """Returns all categories of a column of pandas or PyArrow. Narwhals gives only those that are in use."""
    if hasattr(column, "chunks"):
        return [one for chunk in column.chunks for one in chunk.dictionary.to_pylist()]
    return list(column.cat.categories) if hasattr(column, "cat") else []


def _line_numbers(size: int) -> list[int]:
    """Returns a clean column that shows the order of rows. A model would take a larger number for a year."""
    return [number % _SMALL for number in range(size)]


def _index(sort: str, size: int) -> list[Any] | None:
    """Returns the labels of a pandas index, or None for the default."""
    if sort == "labels":
        return [f"r{number}" for number in range(size)]
    if sort == "repeated":
        return [number // 2 for number in range(size)]
    return list(reversed(range(size))) if sort == "reversed" else None
