"""The message of a red item: what changed, what the values share, and the command to accept it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ..entities import Labels
from ..gate.baseline import FAILED, NEGATIVE, Fault, Record
from ..gate.changes import Changes, Gone
from ..gate.checks import Check, Judged
from ..gate.verdict import Breach
from ..scoring.figures import beside_limit, figure, limit_text
from ..scoring.outcomes import Cell, FalseAlarms, NegativeOutcome, Outcome
from ..scoring.statistics import Rate
from ..text.printing import counted, listed, printable
from .excerpts import excerpt
from .patterns import shared_tags, zero_hint

EXAMPLES = 3
NEW_LEAK, LARGER_LEAK, LOST_MATCH = "new leak", "larger leak", "lost match"


def failure_message(check: Check, labels: Labels, command: str, verbose: bool) -> str:
    """`command` runs this item. A missing baseline is not told here: all such items share one message."""

    def details(faults: Sequence[Fault]) -> Iterator[str]:
        faults = faults or (_behind(check.breaches[0], check) if check.breaches else ())
        yield from _details(check.result, faults, check.new.match, len(faults) if verbose else EXAMPLES)
        if hint := zero_hint(check, labels):
            yield f"hint: {hint}"

    return framed(check, command, details)


def framed(check: Judged, command: str, details: Callable[[Sequence[Fault]], Iterable[str]]) -> str:
    """`details` tells of the faults that the baseline does not excuse, or if given none, of a floor's."""
    headlines, faults, advice = _baseline_part(check, command) if not check.verdict.passed else ([], [], [])
    headlines += [_breach(breach, check) for breach in check.breaches]
    if check.breaches:
        advice.append(f"floors cannot be accepted; they are set in {check.breaches[0].floor.place}")
    lines = ["; ".join(headlines)]
    if isinstance(check.old, Record):
        lines += version_changes(check.old.versions, check.new.versions)
    return "\n".join(map(printable, [*lines, *details(faults), *advice]))


def version_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return [
        f"{name} {old.get(name, '(none)')} -> {new.get(name, '(none)')}"
        for name in sorted({*old, *new})
        if old.get(name) != new.get(name)
    ]


def _baseline_part(check: Judged, command: str) -> tuple[list[str], Sequence[Fault], list[str]]:
    old, new, verdict = check.old, check.new, check.verdict
    update, accept = f"{command} --snapshot-update", f"{command} --snapshot-update --piiguard-accept"
    if old is None:
        return [], [], []
    if not isinstance(old, Record):
        return [str(old)], [], [f"restore the file from version control, or regenerate it: {accept}"]
    if verdict.standing == "evidence gone":
        return (
            [gone_headline(verdict.changes.gone, new)],
            verdict.changes.unrecorded,
            [f"to accept: {accept}"],
        )
    record = f"to record: {accept if len(verdict.changes.worse) > len(verdict.changes.better) else update}"
    if verdict.standing == "not comparable":
        was, now = (
            (old.corpus, new.corpus)
            if old.corpus != new.corpus
            else (f"match={old.match}", f"match={new.match}")
        )
        if verdict.obstacle:
            record = f"{verdict.obstacle}; to record all the same: {accept}"
        return [f"not comparable: the baseline is for {was}, this run is {now}"], [], [record]
    if verdict.standing == "not yet recorded":
        faults = verdict.changes.unrecorded
        what = counted(len(faults), "false alarm" if faults[0].alarm else "leak")
        return [f"not yet recorded: {what} in new or edited documents"], faults, [record]
    headlines = [f"{_regression(verdict.changes, old)} ({_movement(old, new)})"]
    if verdict.changes.better:
        headlines.append(f"{len(verdict.changes.better)} improved")
    if verdict.p_value is not None:
        headlines.append(f"paired exact test p = {verdict.p_value:.2g}")
    if verdict.changes.unrecorded:
        headlines.append(f"{len(verdict.changes.unrecorded)} more not yet recorded")
    if verdict.changes.gone.size:
        headlines.append(gone_headline(verdict.changes.gone, new))
    return headlines, verdict.changes.worse, [f"to accept: {accept}"]


def kinds_of_loss(changes: Changes) -> list[str]:
    """How each value got worse. The terminal and the reports both go by this."""
    before = {(fault.document, fault.start, fault.end): fault.visible for fault in changes.before}
    kinds = []
    for fault in changes.worse:
        was_visible = before.get((fault.document, fault.start, fault.end), ())
        if not fault.visible:
            kinds.append(LOST_MATCH)
        elif not was_visible:
            kinds.append(NEW_LEAK)
        elif _offsets(fault.visible) <= _offsets(was_visible):
            kinds.append(LOST_MATCH)
        else:
            kinds.append(LARGER_LEAK)
    return kinds


def _offsets(ranges: Iterable[tuple[int, int]]) -> set[int]:
    offsets: set[int] = set()
    for start, end in ranges:
        offsets.update(range(start, end))
    return offsets


def gone_headline(gone: Gone, record: Record) -> str:
    one, many = ("value is", "values are") if "gold" in record.counts else ("document is", "documents are")
    where = f" ({listed(gone.documents)})" if gone.documents else ""
    what = counted(gone.size, f"recorded {one}", f"recorded {many}")
    return f"{what} gone from the corpus: deleted, relabelled or under another id{where}"


def _regression(changes: Changes, old: Record) -> str:
    worse = changes.worse
    if worse[0].alarm:
        return counted(len(worse), "new fault" if worse[0].alarm == FAILED else "new false alarm")
    losses = Counter(kinds_of_loss(changes))
    kinds = [
        (losses[NEW_LEAK], "value newly leaks", "values newly leak"),
        (losses[LARGER_LEAK], "value leaks more", "values leak more"),
        (losses[LOST_MATCH], f"value is no longer {old.match}", f"values are no longer {old.match}"),
    ]
    return ", ".join(counted(*kind) for kind in kinds if kind[0])


def _movement(old: Record, new: Record) -> str:
    if "gold" in new.counts:
        rates = [(name, name, "gold") for name in dict.fromkeys(("masked", new.match))]
    elif "passed" in new.counts:
        rates = [("rate", "passed", "documents")]
    else:
        rates = [
            ("negatives", "negatives_masked", "negatives"),
            ("overmasked", "overmasked_chars", "clean_chars"),
        ]
    parts = []
    for name, hits, total in rates:
        was, now = (Rate(record.counts.get(hits, 0), record.counts.get(total, 0)) for record in (old, new))
        places = 2 if was == now or figure(was.value) != figure(now.value) else 3
        if now.total:
            parts.append(
                f"{name} {figure(was.value, places)} -> {figure(now.value, places)}, {now.hits}/{now.total}"
            )
    return "; ".join(parts)


def _breach(breach: Breach, check: Judged) -> str:
    floor, rate, cause = breach
    name = floor.metric + (f" at {'='.join(floor.tag)}" if floor.tag else "")
    limit = f"{'ceiling' if floor.is_ceiling else 'floor'} {limit_text(floor.limit)}"
    if cause == "no labels":
        return f"{name} has the {limit}, but is unavailable: this detector gives no labels"
    if cause == "nothing to count":
        lacking = (
            f"nothing was predicted as {check.key.entity}"
            if floor.metric == "precision"
            else "the corpus has none"
        )
        return f"{name} has the {limit}, but {lacking}"
    if cause == "too few":
        best = (
            Rate(0, rate.total).interval[1] if floor.is_ceiling else Rate(rate.total, rate.total).interval[0]
        )
        return (
            f"{name}: {rate.total} cases are too few for the {limit}; the best 95% bound is {figure(best, 3)}"
        )
    bound = f"the {'upper' if floor.is_ceiling else 'lower'} bound of " if check.bound == "lower" else ""
    side = "over" if floor.is_ceiling else "under"
    return f"{bound}{name} {beside_limit(rate, floor.limit)} is {side} the {limit}"


def _behind(breach: Breach, check: Check) -> Sequence[Fault]:
    """The faults that count against a floor."""
    floor, match = breach.floor, check.new.match
    if breach.cause != "beyond" or floor.metric == "precision":
        return []
    if floor.is_ceiling:
        faults = [
            fault for fault in check.new.faults if (fault.alarm == NEGATIVE) == (floor.metric == "negatives")
        ]
        faults = faults or list(check.new.faults)
    else:
        faults = [fault for fault in check.new.faults if match == "masked" or fault.missed]
    if floor.tag:
        outcomes = _by_place(check.result)
        faults = [
            one for one in faults if one[:3] in outcomes and floor.tag in outcomes[one[:3]].tags.items()
        ]
    return faults


def _by_place(result: Cell | FalseAlarms) -> Mapping[tuple[str, int, int], Outcome | NegativeOutcome]:
    return {(one.document.id, one[1].start, one[1].end): one for one in result.outcomes}


def _details(result: Cell | FalseAlarms, faults: Sequence[Fault], match: str, shown: int) -> Iterator[str]:
    outcomes = _by_place(result)
    failing = [outcomes[fault[:3]] for fault in faults if fault[:3] in outcomes]
    tagged = [one.document.shown_tags(one.tags) for one in failing]
    if shared := shared_tags(tagged, [one.document.shown_tags(one.tags) for one in result.outcomes]):
        yield shared if len(tagged) == len(faults) else f"of the hard negatives, {shared}"
    strays = (
        {stray.document.id: stray.document for stray in result.strays}
        if isinstance(result, FalseAlarms)
        else {}
    )
    for fault in faults[:shown]:
        outcome = outcomes.get(fault[:3])
        if outcome is None:
            document, remark = strays[fault.document], "masked, but no PII"
        elif isinstance(outcome, NegativeOutcome):
            document, remark = (
                outcome.document,
                f"masked, but is {outcome.document.shown(outcome.negative.kind)}",
            )
        else:
            labelled = f", labelled {'/'.join(dict.fromkeys(outcome.labels))}" if outcome.labels else ""
            document, remark = outcome.document, "left visible" if fault.visible else f"not {match}{labelled}"
        place = (fault.start, fault.end)
        yield from (f"  {line}" for line in excerpt(document, place, fault.visible or [place], remark))
    if len(faults) > shown:
        yield f"  ... {len(faults) - shown} more (-v shows all)"
