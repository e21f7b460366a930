"""Defines sheets, which are titled tables of plain text, and lays them out for a terminal and as Markdown.

`html.sheet_page` shows the same sheet as a page.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..text.printing import printable
from .escaping import prose, table_row, within_limit

_GAP = "  "


class ChartPoint(NamedTuple):
    """Holds one point of a chart. The `chosen` one is highlighted."""

    x: float
    y: float
    label: str
    chosen: bool = False


class Chart(NamedTuple):
    """Holds the points of a line chart and the names of its axes.

    Only HTML draws it, so the table beside it must hold the same figures.
    """

    x: str
    y: str
    points: Sequence[ChartPoint]


class Table(NamedTuple):
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    curve: Chart | None = None
    section: str = ""
    """This names what the table shares with its neighbours, such as a corpus."""

    @property
    def heading(self) -> str:
        return f"{self.section}: {self.title}" if self.section else self.title


class Sheet(NamedTuple):
    """Holds the whole output of a command such as `piiguard compare`."""

    title: str
    notes: Sequence[str]
    tables: Sequence[Table]
    lead: Sequence[str] = ()
    """This says what the tables come to. It stands before the notes."""


def as_text(sheet: Sheet, width: int) -> str:
    """Lays out a sheet for a terminal that is `width` columns wide."""
    blocks = ["\n".join(map(printable, [sheet.title, *sheet.lead, *sheet.notes]))]
    for table in sheet.tables:
        lines = [printable(f"== {table.heading}"), *_columns(table, width), *map(printable, table.notes)]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def as_markdown(sheet: Sheet) -> str:
    """Lays out a sheet as Markdown, cut down to fit a comment on GitHub."""
    notes = [f"- {prose(note)}" for note in (*sheet.lead, *sheet.notes)]
    blocks = [f"## {prose(sheet.title)}", "\n".join(notes)]
    for table in sheet.tables:
        rows = [table_row(list(table.head)), "|---" * len(table.head) + "|"]
        rows += [table_row(list(row)) for row in table.rows]
        parts = [
            f"### {prose(table.heading)}",
            *["\n".join(rows)] * bool(table.rows),
            *map(prose, table.notes),
        ]
        blocks.append("\n\n".join(parts))
    return within_limit(blocks, "Tables were left out to fit a comment. The HTML output has them.")


def _columns(table: Table, width: int) -> Iterator[str]:
    """Yields a table's lines. Columns that do not fit go on below, with the first one repeated."""
    if not table.rows:
        return
    rows = [list(map(printable, row)) for row in (table.head, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    parts = [[0]]
    for column in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[one] + len(_GAP) for one in parts[-1]) + widths[column] > width:
            parts.append([0])
        parts[-1].append(column)
    for number, part in enumerate(parts):
        yield from [""] * bool(number)
        yield from (_GAP.join(row[one].ljust(widths[one]) for one in part).rstrip() for row in rows)
