"""Lays out, for the terminal, what all of a run's red items come to."""

from collections.abc import Iterator

from ..text.printing import counted, listed, printable
from .causes import Cause, can_be_accepted_by_cause
from .explain import EXAMPLES, FIXES, UNRECORDED
from .failure import example_lines
from .findings import Findings
from .schema import Report

_CAUSES = 6
_FEW_CAUSES = 3
"""With more, only the first gets all of its examples. So many more get one each, and the rest none."""
_PROBLEMS = 12


def overview(report: Report, findings: Findings, stands_alone: bool) -> str:
    """`stands_alone` says that the items' own messages are left out, so this has examples and remedies."""
    lines = [findings.in_all]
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
        elif stands_alone and number <= 1 + _FEW_CAUSES:
            lines += _examples(cause, most=1, prefix=f"group {number}, ")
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
        lines += ["", "-v shows each item's own failure"]
    return "\n".join(map(printable, lines))


def _examples(cause: Cause, most: int | None = None, prefix: str = "") -> Iterator[str]:
    for item, example in cause.examples[:most]:
        example = example._replace(remark=f"{prefix}{item.entity}: {example.remark}")
        yield from (f"  {line}" for line in example_lines(example))
    if cause.advice:
        yield f"hint: {cause.advice}"


def _other_faults(findings: Findings) -> Iterator[str]:
    """Those of no group: in new documents, in a corpus that must pass, or beside lost evidence."""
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
