"""Reads and writes report files."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import ConfigError
from .codec import SCHEMA, Malformed, report_from, report_text
from .schema import Report

SUFFIXES = (".json", ".md", ".html")


def check_name(path: Path, suffixes: Sequence[str] = SUFFIXES) -> None:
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
    """For work on files that may have been edited, so that their fields contradict each other."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field has the wrong form"
        raise ConfigError(f"{' or '.join(map(str, paths))}: not a whole report: {cause}") from error


def write_report(report: Report, path: Path) -> None:
    check_name(path)
    write_text(path, rendered(report, path.suffix.lower()))


def rendered(report: Report, suffix: str) -> str:
    # Imported here, so that a run with no such report loads neither.
    if suffix == ".html":
        from .html import run_page

        return run_page(report)
    if suffix == ".md":
        from .markdown import markdown

        return markdown(report)
    return report_text(report)


def write_text(path: Path, text: str, mode: str = "w") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode, encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise ConfigError(f"{path}: the report cannot be written: {error.strerror}") from None
