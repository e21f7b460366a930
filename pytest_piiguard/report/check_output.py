"""Lays out the findings of `piiguard check`: for the terminal, and as JSON, Markdown or a page."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from ..text.printing import clipped, counted, listed, printable
from .calls import Checked, Finding, ShownCall
from .escaping import code, prose, within_limit

SCHEMA = 1
MOST_LINES = 80

_WIDTH = 110
_TITLE_WIDTH = 8


def headline(checked: Checked) -> str:
    """Counts the findings by their kind, as in "3 findings: 2 leaks, 1 false alarm"."""
    kinds = [one.kind for one in checked.findings]
    parts = [counted(kinds.count(kind), kind) for kind in ("leak", "false alarm", "failure") if kind in kinds]
    return f"{counted(len(kinds), 'finding')}: {', '.join(parts)}" if kinds else "no findings"


def scope_lines(checked: Checked) -> list[str]:
    """Says what the guard attempts, what it never does, and how far the search got."""
    lines = [f"it masks {listed(checked.attempted, 12)}"]
    if checked.never_attempted:
        lines.append(f"it never attempts {listed(checked.never_attempted, 12)}")
    if checked.left_out:
        lines.append(f"not checked, since `entities` leaves it out: {listed(checked.left_out, 12)}")
    if checked.untried:
        lines.append(f"{checked.untried:,} rarer inputs were not tried; --calls raises the budget")
    if checked.unconfirmed:
        what = counted(checked.unconfirmed, "more fault")
        lines.append(f"{what} showed once and not again; does it answer differently from call to call?")
    return lines


def call_lines(call: ShownCall, title: str = "input", width: int = _TITLE_WIDTH) -> list[str]:
    """Lays out what was sent and what came back, with the titles in a column."""
    return [f"{name:<{width}}{text}" for name, text in call.lines(title)]


def terminal_lines(checked: Checked, next_steps: Sequence[str]) -> list[str]:
    """Returns at most `MOST_LINES` lines. Findings that have no room for their call get one line, or none."""
    languages = ", ".join(checked.languages)
    head = [f"{checked.detector} in {languages}, after {checked.calls:,} calls: {headline(checked)}"]
    head += scope_lines(checked)
    room = MOST_LINES - len(head) - len(next_steps) - 3
    blocks = [
        [clipped(f"{number}. {one.summary}", 2 * _WIDTH), *(f"   {line}" for line in call_lines(one))]
        for number, one in enumerate(checked.findings, 1)
    ]
    in_full = len(blocks)
    while in_full and sum(map(len, blocks[:in_full])) + min(len(blocks) - in_full, room // 6) > room:
        in_full -= 1
    lines = [line for block in blocks[:in_full] for line in block]
    brief = [block[0] for block in blocks[in_full:]][: room - len(lines)]
    if blocks[in_full:]:
        rest = len(blocks) - in_full - len(brief)
        more = f"... and {rest} more; " if rest else ""
        brief.append(f"{more}-o findings.html shows each with its input")
    body = ["", *lines, *brief] if blocks else []
    return [printable(line) for line in (*head, *body, "", *next_steps)]


def rendered_check(checked: Checked, suffix: str) -> str:
    """Returns the findings as HTML, Markdown or JSON, according to the suffix."""
    if suffix == ".html":
        from .html import check_page

        return check_page(checked)
    if suffix == ".json":
        return json.dumps({"schema": SCHEMA, **asdict(checked)}, indent=1) + "\n"
    blocks = [f"## piiguard check: {code(clipped(checked.detector))}", prose(headline(checked))]
    blocks.append("\n".join(f"- {prose(line)}" for line in scope_lines(checked)))
    blocks += finding_blocks(checked.findings)
    return within_limit(blocks, "Findings were left out to fit a comment. The JSON has them all.")


def finding_blocks(findings: Sequence[Finding]) -> Iterator[str]:
    """Yields each finding as Markdown."""
    for number, one in enumerate(findings, 1):
        yield f"### {number}. {prose(one.summary)}\n\n{call_markdown(one)}"


def call_markdown(call: ShownCall, title: str = "input") -> str:
    """Returns a call as a Markdown list."""
    lines = [*call.lines(title), *([("in Python", call.python)] if call.python else [])]
    return "\n".join(f"- {name}: {code(text)}" for name, text in lines)
