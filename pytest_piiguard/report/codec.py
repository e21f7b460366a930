"""The edge at which a report's values become JSON, and JSON is checked and becomes values again."""

import json
import re
from dataclasses import fields, replace
from typing import Any, TypeVar

import msgspec

from ..gate.entries import Item, Unscored
from ..gate.evidence import Row
from ..gate.kinds.base import Scored
from .kinds import KINDS
from .schema import Report

SCHEMA = 1
SECTIONS: dict[str, type[Item]] = {kind.section: kind for kind in KINDS} | {"unscored": Unscored}
_IN_EVERY_REPORT = ("cells", "false_alarms", "unscored")
"""The section of any other kind is absent from the reports of releases that came before it."""

T = TypeVar("T")


class Malformed(ValueError):
    """Says which field is missing or has the wrong form."""


def section_of(item: Item) -> str:
    return item.section if isinstance(item, Scored) else "unscored"


def encoded(value: object, ensure_ascii: bool = True) -> str:
    """Any part of a report as compact JSON."""
    return json.dumps(value, default=_plain, separators=(",", ":"), ensure_ascii=ensure_ascii)


def decoded(data: object, shape: type[T]) -> T:
    """Checks parsed JSON against a shape. Fields and columns that a later release added are ignored."""
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise Malformed(
            re.sub(r"Object missing required field `(.+?)`", r"it lacks '\1'", str(error))
        ) from None


def report_text(report: Report) -> str:
    """A line for each item and run. Indenting all of it would triple the size."""
    parts: dict[str, Any] = {"schema": SCHEMA}
    for name, value in _plain(report).items():
        if name == "items":
            parts |= {section: report.of(kind) for section, kind in SECTIONS.items()}
        else:
            parts[name] = value
    lines = [f"{json.dumps(name)}: {_laid_out(value)}" for name, value in parts.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def report_from(data: dict[str, Any]) -> Report:
    report = decoded({**data, "items": []}, Report)
    items: list[Item] = []
    for section, kind in SECTIONS.items():
        if section not in data and section in _IN_EVERY_REPORT:
            raise Malformed(f"it lacks {section!r}")
        try:
            items += decoded(data.get(section, []), list[kind])  # type: ignore[valid-type]
        except Malformed as error:
            raise Malformed(str(error).replace("`$", f"`$.{section}")) from None
    return replace(report, items=items)


def _plain(value: Any) -> Any:
    """A row as a tuple, and a dataclass as a dict without the fields that have their default."""
    if isinstance(value, Row):
        return msgspec.structs.astuple(value)
    return {one.name: own for one in fields(value) if (own := getattr(value, one.name)) != one.default}


def _laid_out(value: object) -> str:
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(" " + encoded(one) for one in value) + "\n]"
    return json.dumps(value, default=_plain)
