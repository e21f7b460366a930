"""Lays out the explanation of a red item for the terminal."""

from collections.abc import Iterator, Sequence

from ..gate.baseline import FAILED
from ..gate.entries import Comparison, FaultEntry
from ..text.printing import counted, printable, width
from .commands import ACCEPT, UPDATE
from .excerpts import Example
from .explain import Explanation

_CONTEXT = 30


def failure_message(explanation: Explanation, command: str, floors_are_in: str) -> str:
    """`command` runs this item. A missing baseline is not told here: all such items share one message."""
    item, culprits = explanation.item, explanation.culprits
    baseline_is_red = not item.baseline.passed and item.baseline.standing != "missing"
    headlines = list(_headlines(explanation)) if baseline_is_red else []
    lines = ["; ".join(headlines + explanation.floor_problems), *item.baseline.versions_changed]
    if culprits.why:
        lines.append(culprits.why)
    for example in culprits.examples:
        lines += [f"  {line}" for line in example_lines(example)]
    if more := len(culprits.faults) - len(culprits.examples):
        lines.append(f"  ... {more} more (-v shows all)")
    if item.advice:
        lines.append(f"hint: {item.advice}")
    if baseline_is_red:
        lines.append(_remedy(item.baseline, command))
    if item.floors_failed:
        lines.append(f"floors cannot be accepted; they are set in {floors_are_in}")
    return "\n".join(map(printable, lines))


def example_lines(example: Example) -> list[str]:
    """The line around a value, and a line of carets under what is marked."""
    if example.sample is None:
        return [f"{example.remark}  [{example.place.document}]"]
    shown = carets = ""
    for text, is_marked in example.pieces(_CONTEXT, "..."):
        shown += printable(text)
        carets += ("^" if is_marked else " ") * width(printable(text))
    return [shown, f"{carets.rstrip()} {example.remark}  [{example.where}]"]


def _headlines(explanation: Explanation) -> Iterator[str]:
    baseline = explanation.item.baseline
    if baseline.standing == "not yet recorded":
        yield f"not yet recorded: {_counted_faults(baseline.unrecorded)} in new or edited documents"
    if baseline.standing == "must pass":
        yield _counted_faults(baseline.worse)
    if baseline.standing == "regressed":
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
    if baseline.standing == "must pass":
        return "fix the detector: --piiguard-accept does not apply here"
    if baseline.standing == "in conflict":
        return f"this run holds against both sides; to settle the merge: {command} {UPDATE}"
    if baseline.standing == "damaged":
        return f"restore the file from version control, or regenerate it: {command} {ACCEPT}"
    if baseline.obstacle:
        return f"{baseline.obstacle}; to record all the same: {command} {ACCEPT}"
    if baseline.standing in ("regressed", "evidence gone"):
        return f"to accept: {command} {ACCEPT}"
    return f"to record: {command} {ACCEPT if baseline.needs_accept else UPDATE}"
