"""Puts one overview in front of the gate's failures in pytest's output, or in their place if they are many.

Only what the terminal prints changes. JUnit, `--lf` and the count of failures have every item.
"""

from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

import pytest
from _pytest._code.code import ReprFileLocation, TerminalRepr  # what a report's `longrepr` may be

from ..report.failure import overview
from .results import Results

_MOST_IN_FULL = 3


class _Overview(TerminalRepr):
    """Holds the overview as a failure. A plain string would be printed again in the short summary in CI."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.reprcrash = ReprFileLocation("piiguard", 0, text.partition("\n")[0])

    def toterminal(self, tw: Any) -> None:
        tw.line(self._text)


class Folding:
    """Swaps the list of failures that pytest prints, while it prints its summary.

    Other plugins that write a summary still see every failure.
    """

    def __init__(self, results: Results, verbose: bool) -> None:
        self._results, self._verbose = results, verbose
        self._all: list[pytest.TestReport] | None = None

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_terminal_summary")
    def pytest_terminal_summary_around_pytest(self, terminalreporter: Any) -> Generator[None, None, None]:
        self._all = terminalreporter.stats.get("failed")
        with _showing(terminalreporter, self._folded(self._all or [])):
            return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_terminal_summary")
    def pytest_terminal_summary_around_plugins(self, terminalreporter: Any) -> Generator[None, None, None]:
        with _showing(terminalreporter, self._all):
            return (yield)

    def _folded(self, failed: list[pytest.TestReport]) -> list[pytest.TestReport] | None:
        """Gives the failures with the overview first, or None if they are to stay as they are."""
        red = self._results.ids_with_findings
        ours = [one for one in failed if one.nodeid in red]
        if not ours:
            return None
        findings = self._results.findings
        stands_alone = len(ours) > _MOST_IN_FULL and not self._verbose
        # Where each item is one group, their own messages say it all.
        joins = any(len(cause.items) > 1 for cause in findings.causes)
        splits = len(findings.causes) > len({cause.items[0].key for cause in findings.causes})
        if not (stands_alone or joins or splits):
            return None
        text = overview(findings, stands_alone)
        first = pytest.TestReport(
            "piiguard", ("piiguard", 0, "piiguard"), {}, "failed", _Overview(text), "call"
        )
        return [first, *(one for one in failed if not (stands_alone and one.nodeid in red))]


@contextmanager
def _showing(terminal: Any, failed: list[pytest.TestReport] | None) -> Generator[None, None, None]:
    """Lets the terminal reporter see these failures for a while."""
    before = terminal.stats.get("failed")
    if failed is not None:
        terminal.stats["failed"] = failed
    try:
        yield
    finally:
        if before is not None:
            terminal.stats["failed"] = before
