"""The summary for a pull request, from a JSON report."""

from collections.abc import Iterator, Sequence

from ..corpus.base import corpus_title
from ..scoring.figures import figure
from ..text.printing import clipped, counted
from .escaping import code, fenced, prose, table_row, within_limit
from .evidence import Entry
from .findings import Example, Finding, evidence_of, find, unit_of
from .tables import pooled_precision, pooled_rate, round_trip_rows, speed

_EXAMPLES = 3
_ITEMS_WITH_EXAMPLES = 8
_ITEMS = 30

PURPOSES = {"reproduce": "To reproduce", "accept": "To accept", "record": "To record the baseline"}


def markdown(report: Entry) -> str:
    findings = find(report, evidence_of(report), _EXAMPLES)
    verdict = "✅ piiguard passed" if report["passed"] else "❌ piiguard failed"
    blocks = [f"## {verdict}: {code(clipped(report['detector']['name']))}", prose(findings.headline)]
    if findings.versions:
        blocks.append(_list("Versions changed", [code(clipped(one)) for one in findings.versions]))
    # Before the lists, which may be long: whatever is cut, these are not.
    commands = report.get("commands") or {}
    blocks += [
        f"{title}:\n\n{fenced([commands[name]])}" for name, title in PURPOSES.items() if commands.get(name)
    ]
    if findings.problems:
        lines = [f"{code(clipped(id))} {prose(clipped(cause))}" for id, cause in findings.problems]
        blocks.append(_list("Floors, errors and missing baselines", lines))
    for title, found in findings.changes.items():
        lines = [_finding(one, rank < _ITEMS_WITH_EXAMPLES) for rank, one in enumerate(found)]
        blocks.append(_list(f"{title} ({sum(one.size for one in found)})", lines))
    if report["notes"]:
        blocks.append(_list("Notes", [prose(clipped(note, 400)) for note in report["notes"]]))
    if rows := [table_row(list(map(clipped, row))) for row in round_trip_rows(report)]:
        blocks.append("\n".join(["### Round trip\n", rows[0], "|---|--:|--:|--:|--:|---|", *rows[1:]]))
    if report["runs"]:
        table = "\n".join(_standing(report))
        blocks.append(f"<details><summary>Where the detector stands</summary>\n\n{table}\n\n</details>")
    return within_limit(blocks, "Parts were left out to fit a comment. The HTML report has them.")


def marked(example: Example) -> str:
    return "".join(f"⟦{text}⟧" if is_marked else text for text, is_marked in example.pieces)


def _list(title: str, lines: Sequence[str]) -> str:
    more = [f"… and {len(lines) - _ITEMS} more"] * (len(lines) > _ITEMS)
    return f"### {title}\n\n" + "\n".join(f"- {line}" for line in [*lines[:_ITEMS], *more])


def _finding(finding: Finding, with_examples: bool) -> str:
    facts = "; ".join(filter(None, [finding.movement, clipped(finding.why)]))
    lines = [f"**{finding.size}** in {code(clipped(finding.id))}" + (f": {prose(facts)}" if facts else "")]
    for one in finding.examples if with_examples else ():
        text = f"{code(marked(one))} " if one.pieces else ""
        lines.append(f"  - {text}{prose(clipped(one.remark))}, in {code(clipped(one.where))}")
    if with_examples and (rest := finding.size - len(finding.examples)):
        lines.append(f"  - … and {counted(rest, 'other')}")
    return "\n".join(lines)


def _standing(report: Entry) -> Iterator[str]:
    match = report["settings"]["match"]
    head = ["Corpus", "Language", f"Recall ({match})", "Precision", "Hard negatives masked"]
    yield table_row([*head, "ms per 1,000 characters"])
    yield "|---|---|--:|--:|--:|--:|"
    for run in report["runs"]:
        own = [one for one in report["cells"] + report["false_alarms"] if unit_of(one) == unit_of(run)]
        rates = [pooled_rate(own, "recall"), pooled_precision(run, own), pooled_rate(own, "negatives_rate")]
        shown = [
            f"{figure(rate.value, 3)} ({rate.hits}/{rate.total})" if rate.total else "-" for rate in rates
        ]
        name = corpus_title(run["corpus"], run.get("corpus_version"))
        yield table_row([clipped(name), clipped(run["language"]), *shown, speed(run)])
