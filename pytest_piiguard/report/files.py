"""Reads and writes report files.

Only here does a report become JSON, and only here is JSON checked and turned back into values.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ..entities import GROUPS
from ..errors import ConfigError
from ..gate.checks import CHECKS
from ..gate.checks.base import Scored
from ..gate.evidence import NO_EVIDENCE, Evidence, Row, precision_of
from ..gate.items import Item, RateEntry, Unscored
from ..gate.verdict import Verdict
from .findings import Findings
from .schema import Report

SCHEMA = 1
SECTIONS: dict[str, type[Item]] = {check.section: check for check in CHECKS} | {"unscored": Unscored}
_IN_EVERY_REPORT = ("cells", "false_alarms", "unscored")
"""Any other section may be absent, since the report may be older than its check."""

_UNSTATED_CAUSES = {
    Verdict.DAMAGED: "the baseline file is damaged",
    Verdict.NOT_COMPARABLE: "not comparable: the baseline is for another corpus version or match",
}
_FLOOR = re.compile(
    r"(?P<pattern>.+?\..+?\..+?) (?P<metric>[a-z]+)(?: at (?P<tag>.+=.*))? [<>]= (?P<limit>\S+)"
)
T = TypeVar("T")

SUFFIXES = (".json", ".md", ".html")


class Malformed(ValueError):
    """Says which field is missing or has the wrong form."""


def check_name(path: Path, suffixes: Sequence[str] = SUFFIXES) -> None:
    """Refuses a file name that has none of these suffixes."""
    if path.suffix.lower() not in suffixes:
        raise ConfigError(f"{path.name}: a report's name must end in {' or '.join(suffixes)}")


def read_report(path: Path) -> Report:
    """Opens a JSON report, and checks every field of it."""
    try:
        report = json.loads(path.read_bytes())
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}:{getattr(error, 'lineno', 1)}: not a JSON report, or cut short") from None
    if not isinstance(report, dict) or "schema" not in report:
        raise ConfigError(f"{path}:1: not a report; --piiguard-report=FILE.json writes one")
    if report["schema"] != SCHEMA:
        raise ConfigError(
            f"{path}:1: the report has schema {report['schema']}, and this release reads {SCHEMA}"
        )
    try:
        return report_from(report)
    except Malformed as error:
        raise ConfigError(f"{path}:1: not a whole report: {error}") from None


@contextmanager
def reading(*paths: Path) -> Iterator[None]:
    """Turns the errors that a bad report causes in this block into a `ConfigError` that names the files.

    A file may have been edited, so that each field is well formed but they contradict each other.
    """
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field has the wrong form"
        raise ConfigError(f"{' or '.join(map(str, paths))}: not a whole report: {cause}") from error


def write_report(findings: Findings, path: Path) -> None:
    """Writes a report in the format that the file's suffix names."""
    check_name(path)
    write_text(path, rendered(findings, path.suffix.lower()))


def rendered(findings: Findings, suffix: str) -> str:
    """Returns a report as HTML, Markdown or JSON, according to the suffix."""
    # Imported here, so that a run with no such report loads neither.
    if suffix == ".html":
        from .html import run_page

        return run_page(findings)
    if suffix == ".md":
        from .markdown import markdown

        return markdown(findings)
    return report_text(findings.report)


def write_text(path: Path, text: str, mode: str = "w") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode, encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise ConfigError(f"{path}: the report cannot be written: {error.strerror}") from None


def section_of(item: Item) -> str:
    return item.section if isinstance(item, Scored) else "unscored"


def encoded(value: object, ensure_ascii: bool = True) -> str:
    """Returns any part of a report as compact JSON."""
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
    """Returns a report as JSON, with a line for each item and run. Full indenting would triple the size."""
    parts: dict[str, Any] = {"schema": SCHEMA}
    for name, value in _plain(report).items():
        if name == "items":
            parts |= {section: report.of(kind) for section, kind in SECTIONS.items()}
        else:
            parts[name] = value
    lines = [f"{json.dumps(name)}: {_laid_out(value)}" for name, value in parts.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def report_from(data: dict[str, Any]) -> Report:
    """Checks a parsed JSON report, and turns it into values."""
    with suppress(
        LookupError, TypeError, AttributeError, ValueError
    ):  # the check below says what is malformed
        upgrade(data)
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


def upgrade(data: dict[str, Any]) -> None:
    """Adds to a parsed report what earlier releases left out, as far as the rest of it tells."""
    for run in data["runs"]:
        if "group_precision" not in run:
            evidence = decoded(run["evidence"], Evidence) if run.get("evidence") else NO_EVIDENCE
            predictions = [one for sample in evidence.documents for one in sample.predictions]
            rates = {
                group: precision_of([one for one in predictions if one.label == group]) for group in GROUPS
            }
            run["group_precision"] = {
                group: asdict(RateEntry.of(rate)) for group, rate in rates.items() if rate.total
            }
    for section in SECTIONS.keys() & data.keys() - {"unscored"}:
        for item in data[section]:
            baseline = item["baseline"]
            if not baseline.get("cause") and baseline["standing"] in _UNSTATED_CAUSES:
                baseline["cause"] = _UNSTATED_CAUSES[baseline["standing"]]
            for fault in baseline["worse"]:
                if "loss" not in fault and not fault["alarm"]:
                    fault["loss"] = "new leak" if fault["visible"] else "lost match"
    if (provenance := data.get("provenance")) and "limits" not in provenance:
        provenance["limits"] = [
            match.groupdict() for match in map(_FLOOR.fullmatch, provenance["floors"]) if match
        ]
        for limit in provenance["limits"]:
            limit["pattern"], limit["limit"] = limit["pattern"].rsplit(".", 2), float(limit["limit"])
            limit["tag"] = limit["tag"] and limit["tag"].split("=", 1)


def _plain(value: Any) -> Any:
    """Turns a row into a tuple, and a dataclass into a dict without the fields that have their default."""
    if isinstance(value, Row):
        return msgspec.structs.astuple(value)
    return {one.name: own for one in fields(value) if (own := getattr(value, one.name)) != one.default}


def _laid_out(value: object) -> str:
    """Returns a value as JSON. A list gets a line for each element."""
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(" " + encoded(one) for one in value) + "\n]"
    return json.dumps(value, default=_plain)
