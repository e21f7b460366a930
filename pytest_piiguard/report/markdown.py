"""Lays out a report as the summary for a pull request."""

from collections.abc import Iterator, Sequence

from ..corpus.base import corpus_title
from ..gate.checks.cells import CellItem
from ..gate.checks.false_alarms import FalseAlarmsItem
from ..scoring.statistics import Rate, figure
from ..text.printing import clipped, counted
from .calls import Reproduction
from .causes import Cause
from .check_output import call_markdown
from .escaping import code, fenced, prose, table_row, within_limit
from .excerpts import Example
from .findings import Changed, Findings, covers, stands_for
from .schema import WHOLE, Report, pooled, pooled_precision, speed
from .wording import Listing

_ITEMS_WITH_EXAMPLES = 8
_ITEMS = 30
_CAUSES = 6


def markdown(findings: Findings) -> str:
    """Returns the summary of a run, cut down to fit a comment on GitHub."""
    report = findings.report
    verdict = "✅ piiguard passed" if report.passed else "❌ piiguard failed"
    blocks = [f"## {verdict}: {code(clipped(report.detector.name))}", prose(findings.headline)]
    if report.provenance and WHOLE not in report.provenance.extent:
        blocks.append(prose(clipped(f"This run covers {covers(report)}.", 400)))
    if findings.versions:
        blocks.append(_list("Versions changed", [code(clipped(one)) for one in findings.versions]))
    causes = dict(enumerate(findings.causes[:_CAUSES], 1))
    blocks += [
        _cause(cause, f"{number} of {len(findings.causes)}", findings) for number, cause in causes.items()
    ]
    blocks += map(_reproduction, findings.other_reproductions)
    # Before the lists, which may be long: whatever is cut, these are not.
    blocks += [f"{title}:\n\n{fenced([command])}" for title, command in report.commands.by_purpose.items()]
    for number, cause in causes.items() if len(causes) > 1 else ():
        if command := findings.command_to_accept(cause):
            blocks.append(f"To accept group {number} alone:\n\n{fenced([command])}")
    if findings.problems:
        lines = [f"{code(clipped(id))} {prose(clipped(cause))}" for id, cause in findings.problems]
        blocks.append(_list("Floors, errors and missing baselines", lines))
    for change, found in findings.changes.items():
        lines = [_changed(one, rank < _ITEMS_WITH_EXAMPLES) for rank, one in enumerate(found)]
        blocks.append(_list(f"{change.title} ({sum(one.size for one in found)})", lines))
    if report.notes:
        blocks.append(_list("Notes", [prose(clipped(note, 400)) for note in report.notes]))
    blocks += map(_listing, report.listings)
    if report.runs:
        table = "\n".join(_figures_table(report))
        blocks.append(f"<details><summary>Where the detector stands</summary>\n\n{table}\n\n</details>")
    facts = [
        f"- {title}: {prose(clipped('; '.join(lines), 2000))}" for title, lines in stands_for(report).items()
    ]
    blocks.append(
        "<details><summary>What this report stands for</summary>\n\n" + "\n".join(facts) + "\n\n</details>"
    )
    return within_limit(blocks, "Parts were left out to fit a comment. The HTML report has them.")


def _list(title: str, lines: Sequence[str]) -> str:
    if len(lines) > _ITEMS:
        lines = [*lines[:_ITEMS], f"… and {len(lines) - _ITEMS} more"]
    return f"### {title}\n\n" + "\n".join(f"- {line}" for line in lines)


def _cause(cause: Cause, number: str, findings: Findings) -> str:
    lines = [
        f"### Group {number}: {prose(clipped(cause.headline))}",
        "",
        prose(clipped(cause.extent, 400)),
        "",
    ]
    lines += [f"- {_example(example)}" for _, example in cause.examples]
    return "\n\n".join(["\n".join(lines), *map(_reproduction, findings.reproductions_for(cause)[:1])])


def _reproduction(reproduction: Reproduction) -> str:
    return f"The shortest input for {code(clipped(reproduction.item))}:\n\n{call_markdown(reproduction)}"


def _example(example: Example) -> str:
    text = f"{code(example.bracketed())} " if example.sample else ""
    came_out = f"; came out as {code(clipped(reply))}" if (reply := example.came_out()) else ""
    return f"{text}{prose(clipped(example.remark))}, in {code(clipped(example.where))}{came_out}"


def _changed(changed: Changed, with_examples: bool) -> str:
    """Lays out the changes of one sort in one item, as an entry of a list."""
    lines = [f"**{changed.size}** in {code(clipped(changed.item.id))}"]
    if facts := "; ".join(filter(None, [changed.movement, clipped(changed.why)])):
        lines[0] += f": {prose(facts)}"
    if with_examples:
        lines += [f"  - {_example(example)}" for example in changed.examples]
        if rest := changed.size - len(changed.examples):
            lines.append(f"  - … and {counted(rest, 'other')}")
    return "\n".join(lines)


def _listing(listing: Listing) -> str:
    """Lays out a check's table. The first column names a row, the last flags it, and the rest are figures."""
    head, *rows = [table_row(list(map(clipped, row))) for row in listing.rows]
    rule = "|---|" + "--:|" * (len(listing.rows[0]) - 2) + "---|"
    return "\n".join([f"### {listing.title}\n", head, rule, *rows])


def _figures_table(report: Report) -> Iterator[str]:
    """Yields the table of recall, precision, false alarms and speed for each corpus and language."""
    head = ["Corpus", "Language", f"Recall ({report.settings.match})", "Precision", "Hard negatives masked"]
    yield table_row([*head, "ms per 1,000 characters"])
    yield "|---|---|--:|--:|--:|--:|"
    for run in report.runs:
        cells = report.of(CellItem, run.unit)
        rates = [
            pooled(cell.recall for cell in cells),
            pooled_precision(run, cells),
            pooled(alarms.negatives_rate for alarms in report.of(FalseAlarmsItem, run.unit)),
        ]
        name = corpus_title(run.corpus, run.corpus_version)
        yield table_row([clipped(name), clipped(run.language), *map(_rate, rates), speed(run)])


def _rate(rate: Rate) -> str:
    return f"{figure(rate.value, 3)} ({rate.hits}/{rate.total})" if rate.total else "-"
