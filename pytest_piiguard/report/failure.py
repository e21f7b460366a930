"""Lays out failures for the terminal.

`failure_message` gives the message of one red item, and `overview` says what all the red items come to.
"""

from collections.abc import Iterator, Sequence

from ..baseline.record import FAILED
from ..gate.items import Comparison, FaultEntry
from ..gate.verdict import Remedy, Verdict
from ..text.printing import counted, listed, printable, width
from .calls import Reproduction
from .causes import Cause, can_be_accepted_by_cause
from .excerpts import Example
from .explain import EXAMPLES, FIXES, UNRECORDED, Explanation
from .findings import Findings
from .schema import ACCEPT, UPDATE, Report

_CONTEXT = 30

_CAUSES = 6
_FEW_CAUSES = 3
"""Up to this many causes each get all of their examples.

If there are more, only the first gets all. This many further causes get one each, and the rest get none.
"""
_PROBLEMS = 12


def failure_message(
    explanation: Explanation,
    command: str,
    floors_are_in: str,
    verbose: bool,
    reproductions: Sequence[Reproduction] = (),
) -> str:
    """Returns the message of a red item: what went wrong, some examples, and what to do.

    `command` runs this item, and `floors_are_in` names where the floors are set. A missing baseline is not
    mentioned here, since all such items share one message.
    """
    item, failing_faults = explanation.item, explanation.failing_faults
    baseline_is_red = not item.baseline.passed and item.baseline.standing is not Verdict.MISSING
    headlines = list(_headlines(explanation)) if baseline_is_red else []
    lines = ["; ".join(headlines + explanation.floor_problems), *item.baseline.versions_changed]
    if failing_faults.why:
        lines.append(failing_faults.why)
    examples = list(map(explanation.example, failing_faults.faults)) if verbose else failing_faults.examples
    for example in examples:
        lines += [f"  {line}" for line in example_lines(example)]
    if more := len(failing_faults.faults) - len(examples):
        lines.append(f"  ... {more} more (-v shows all)")
    lines += _reproduction_lines(reproductions)
    if advice := explanation.wording.advice:
        lines.append(f"hint: {advice}")
    if baseline_is_red:
        lines.append(_remedy(item.baseline, command))
    if item.floors_failed:
        lines.append(f"floors cannot be accepted; they are set in {floors_are_in}")
    return "\n".join(map(printable, lines))


def example_lines(example: Example) -> list[str]:
    """Returns the line around a value, a line with carets under what is marked, and what came out.

    Without the document, it returns one line with the remark and the document's id.
    """
    if example.sample is None:
        return [f"{example.remark}  [{example.place.document}]"]
    shown = carets = ""
    for text, is_marked in example.pieces(_CONTEXT, "..."):
        shown += printable(text)
        carets += ("^" if is_marked else " ") * width(printable(text))
    lines = [shown, f"{carets.rstrip()} {example.remark}  [{example.where}]"]
    return (
        [*lines, f"came out: {printable(reply)}"] if (reply := example.came_out(_CONTEXT, "...")) else lines
    )


def _reproduction_lines(reproductions: Sequence[Reproduction]) -> Iterator[str]:
    """Yields what the guard was given and returned in each shortest call, with a line to paste."""
    for one in reproductions:
        lines = [*one.lines("shortest input"), *([("in Python", one.python)] if one.python else ())]
        yield from (f"  {title + ':':<16}{text}" for title, text in lines)


def _headlines(explanation: Explanation) -> Iterator[str]:
    """Yields the clauses that say how an item differs from its baseline."""
    baseline = explanation.item.baseline
    if baseline.standing is Verdict.NOT_YET_RECORDED:
        yield f"not yet recorded: {_counted_faults(baseline.unrecorded)} in new or edited documents"
    if baseline.standing is Verdict.MUST_PASS:
        yield _counted_faults(baseline.worse)
    if baseline.standing is Verdict.REGRESSED:
        moves = "; ".join(move.text("->") for move in explanation.moves)
        yield f"{explanation.losses} ({moves})" if moves else explanation.losses
        if baseline.better:
            yield f"{len(baseline.better)} improved"
        if baseline.p_value is not None:
            yield f"paired exact test p = {baseline.p_value:.2g}"
        if baseline.unrecorded:
            yield f"{len(baseline.unrecorded)} more not yet recorded"
    if explanation.baseline_problem:
        yield explanation.baseline_problem


def _counted_faults(faults: Sequence[FaultEntry]) -> str:
    nouns = {"": "leak", FAILED: "fault"}
    return counted(len(faults), nouns.get(faults[0].alarm, "false alarm"))


def _remedy(baseline: Comparison, command: str) -> str:
    """Returns the line that says what would make the item green."""
    if baseline.remedy is Remedy.MEND:
        return "fix the detector: --piiguard-accept does not apply here"
    if baseline.standing is Verdict.IN_CONFLICT:
        return f"this run holds against both sides; to settle the merge: {command} {UPDATE}"
    if baseline.standing is Verdict.DAMAGED:
        return f"restore the file from version control, or regenerate it: {command} {ACCEPT}"
    if baseline.obstacle:
        return f"{baseline.obstacle}; to record all the same: {command} {ACCEPT}"
    if baseline.standing.remedy is Remedy.ACCEPT:
        return f"to accept: {command} {ACCEPT}"
    return f"to record: {command} {ACCEPT if baseline.needs_accept else UPDATE}"


def overview(findings: Findings, stands_alone: bool) -> str:
    """Sums up all the red items of a run by cause, with the command that accepts each cause.

    `stands_alone` says that the items' own messages are left out, so this must give examples and remedies
    too.
    """
    report, lines = findings.report, [findings.in_all]
    if findings.versions:
        lines.append(f"what changed: {listed(findings.versions, 6)}")
    causes = findings.causes
    for number, cause in enumerate(causes[:_CAUSES], 1):
        lines += [f"group {number} of {len(causes)}: {cause.headline}", f"  {cause.extent}"]
    if rest := causes[_CAUSES:]:
        losses = sum(len(cause.losses) for cause in rest)
        lines.append(
            f"... and {counted(len(rest), 'smaller group')}, with {counted(losses, 'loss', 'losses')}"
        )
    for number, cause in enumerate(causes[:_CAUSES], 1):
        if stands_alone and (number == 1 or len(causes) <= _FEW_CAUSES):
            lines += ["", f"group {number}, for example:", *_examples(cause)]
            lines += _reproduction_lines(findings.reproductions_for(cause)[: 1 if causes[1:] else None])
        elif stands_alone and number <= 1 + _FEW_CAUSES:
            lines += _examples(cause, most=1, prefix=f"group {number}, ")
            lines += _reproduction_lines(findings.reproductions_for(cause)[:1])
        which = f"group {number}" if len(causes) > 1 else "all of this"
        if command := findings.command_to_accept(cause):
            lines.append(f"to accept {which}: {command}")
    if causes and not findings.command_to_accept(causes[0]):
        lines.append(f"a full run shows every loss, and how to accept it: {report.commands.reproduce}")
    elif whole := findings.one_change:
        lines.append(f"to accept every group: {findings.command_to_accept(whole)}")
    if stands_alone:
        lines += _other_faults(findings)
        lines += _other_problems(report, findings)
        lines += _reproduction_lines(findings.other_reproductions[:1])
        lines.append("-v shows each item's own failure")
    return "\n".join(map(printable, lines))


def _examples(cause: Cause, most: int | None = None, prefix: str = "") -> Iterator[str]:
    for item, example in cause.examples[:most]:
        example = example._replace(remark=f"{prefix}{item.entity}: {example.remark}")
        yield from (f"  {line}" for line in example_lines(example))
    if cause.advice:
        yield f"hint: {cause.advice}"


def _other_faults(findings: Findings) -> Iterator[str]:
    """Yields lines on the faults that belong to no cause.

    Those are the faults in new documents, in a corpus that must pass, or in an item that has lost evidence.
    """
    for change, found in findings.changes.items():
        found = [one for one in found if not one.item.baseline.passed]
        if change != UNRECORDED:
            found = [one for one in found if not can_be_accepted_by_cause(one.item)]
        if found and change != FIXES:
            size = counted(sum(one.size for one in found), *change.noun)
            yield from ("", f"{size}, in {listed([one.item.id for one in found], 3)}, for example:")
            for one in found[:EXAMPLES]:
                yield from (f"  {line}" for line in example_lines(one.examples[0]))


def _other_problems(report: Report, findings: Findings) -> Iterator[str]:
    """Yields lines on broken floors, errors and baseline problems, and the commands that are left to give."""
    problems, commands = findings.problems, report.commands
    if problems:
        yield ""
    yield from (f"{id} {cause}" for id, cause in problems[:_PROBLEMS])
    if len(problems) > _PROBLEMS:
        yield f"... {len(problems) - _PROBLEMS} more"
    if any(item.floors_failed for item in report.scored):
        yield "floors cannot be accepted; they are set in the config"
    if commands.accept and findings.needs_wider_accept:
        yield f"to accept everything in these items: {commands.accept}"
    if commands.record and (problems or UNRECORDED in findings.changes):
        yield f"to record: {commands.record}"
