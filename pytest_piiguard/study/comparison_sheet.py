"""Puts a comparison of detectors into the sentences and tables of `piiguard compare`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, zip_longest
from pathlib import PurePath

from ..gate.checks.base import Scored
from ..gate.checks.cells import CellItem
from ..gate.checks.false_alarms import FalseAlarmsItem
from ..gate.checks.pinned import PinnedItem
from ..gate.items import Unscored
from ..model import Place
from ..report.excerpts import Example
from ..report.explain import losses_of
from ..report.findings import covers
from ..report.schema import Report, pooled, speed
from ..report.sheets import Sheet, Table
from ..scoring.statistics import RESAMPLES, Rate, figure, signed, with_interval
from ..text.printing import counted, listed
from .comparison import ALL, DetectorComparison, Difference, Leak, Measure, Paired, Scope, compare, pair


def comparison_sheet(reports: Mapping[str, Report], scope: Scope, match: str, examples: int) -> Sheet:
    """Compares each report with the first, corpus by corpus. `reports` are given by their file names."""
    names, paired = _names(reports), pair(reports, scope)
    tables: list[Table] = []
    lead: list[str] = []
    findings: list[str] = []
    for _, group in groupby(
        sorted(paired, key=lambda part: (part.corpus, part.language)), lambda part: part.corpus
    ):
        parts = list(group)
        title, comparison = parts[0].runs[0].corpus_version or parts[0].corpus, compare(parts, match)
        lead += _who_does_better(title, names, comparison, match)
        findings += _main_differences(title, names, comparison, match)
        own = [
            *_measures(names, comparison, match),
            _overlap(names, comparison),
            *(_examples(*one, examples) for one in zip(names, comparison.only, strict=True)),
            _costs(names, parts, list(reports.values())),
        ]
        tables += [table._replace(section=title) for table in own if table.rows]
    languages = listed(sorted(part.language for part in paired), None)
    lead.append(f"Compared: {listed(part.corpus for part in paired)} in {languages}")
    lead += _left_out(dict(zip(names, reports.values(), strict=True)), scope)
    notes = [
        *findings,
        *map(_covers, names, reports.values()),
        *_versions(names, list(reports.values())),
        *(
            f"{name} did not score {listed(str(one.unit) for one in report.of(Unscored))} in full"
            for name, report in zip(names, reports.values(), strict=True)
            if report.of(Unscored)
        ),
        f"Intervals are 95%. A difference is from {names[0]}, with a paired bootstrap of {RESAMPLES:,} "
        "resamples of the documents.",
        "(+3 -2) counts the values that moved each way.",
        "Noise: the interval holds 0, or too few values changed for an exact test. One row in 20 may escape "
        "that label by chance.",
    ]
    return Sheet(" against ".join(names), notes, tables, lead)


def _names(reports: Mapping[str, Report]) -> list[str]:
    """Returns a distinct name for each report: its detector's, or else its file's stem, or else its path."""
    detectors = [report.detector.name for report in reports.values()]
    choices = (detectors, [PurePath(name).stem for name in reports], list(reports))
    return next(names for names in choices if len(set(names)) == len(names))


def _left_out(reports: Mapping[str, Report], scope: Scope) -> Iterator[str]:
    """Names the items that no table compares, such as probes, and says what each detector lost in them."""
    others = {
        name: [item for item in report.scored if scope.holds(item.unit) and _is_left_out(item)]
        for name, report in reports.items()
    }
    if kinds := sorted({f"{item.corpus} ({item.entity})" for own in others.values() for item in own}):
        yield f"Not compared: {listed(kinds, None)}"
    for name, own in others.items():
        if losses := [(item, fault) for item in own for fault in item.baseline.worse]:
            what, where = losses_of(losses, reports[name].settings.match), listed(one.id for one, _ in losses)
            yield f"Against the baseline of {name}, {what}, in {where}"


def _is_left_out(item: Scored) -> bool:
    """Tells whether an item has tested something that no table shows."""
    if isinstance(item, PinnedItem):
        return item.texts > 0
    return not isinstance(item, CellItem | FalseAlarmsItem)


def _covers(name: str, report: Report) -> str:
    commit = report.provenance and report.provenance.commit
    return f"{name} covers {covers(report)}" + (f"; commit {commit}" if commit else "")


def _versions(names: Sequence[str], reports: Sequence[Report]) -> Iterator[str]:
    """Yields a line for each detector on the versions in which it differs from the others."""
    versions = [{"detector": one.detector.name, **one.detector.versions} for one in reports]
    for name, own in zip(names, versions, strict=True):
        differing = [key for key in own if any(other.get(key) != own[key] for other in versions)]
        if shown := [f"{key} {own[key]}" for key in differing if (key, own[key]) != ("detector", name)]:
            yield f"{name} ran with {'; '.join(shown)}"


def _who_does_better(
    title: str, names: Sequence[str], comparison: DetectorComparison, match: str
) -> Iterator[str]:
    """Says, for each detector after the first, which of the two does better, in plain counts."""
    missing = "leaks fewer values" if match == "masked" else f"has fewer values that are not {match}"
    recall, negatives = comparison.entities.get(ALL), comparison.negatives.get("masked")
    for at, name in enumerate(names[1:], 1):
        clauses = [
            _who_has_fewer(recall, names, at, missing, hits_are_faults=False),
            _who_has_fewer(negatives, names, at, "masks fewer hard negatives", hits_are_faults=True),
        ]
        if any(clauses):
            pair = f", of {names[0]} and {name}" if len(names) > 2 else ""
            yield f"On {title}{pair}, {', and '.join(filter(None, clauses))}."
        ahead: dict[str, list[str]] = {}
        for entity, measure in comparison.entities.items():
            difference = measure.differences[at - 1]
            if entity != ALL and difference and not difference.is_noise:
                ahead.setdefault(name if difference.value > 0 else names[0], []).append(entity)
        if len(ahead) > 1:
            yield "; ".join(f"{who} is ahead on {listed(entities)}" for who, entities in ahead.items()) + "."


def _who_has_fewer(
    measure: Measure | None, names: Sequence[str], at: int, what: str, hits_are_faults: bool
) -> str:
    """Says which of two detectors has fewer faults, as in "rules leaks fewer values (12 against 40 of 500)".

    It is empty if one of them has no figure.
    """
    if measure is None:
        return ""
    faults, total = {}, 0
    for number in (0, at):
        one = measure.figures[number]
        if one is None or one.rate is None:
            return ""
        hits, total = one.rate
        faults[names[number]] = hits if hits_are_faults else total - hits
    best, other = sorted(faults, key=faults.__getitem__)
    difference = measure.differences[at - 1]
    if difference is None or difference.is_noise:
        counts = " against ".join(map(str, faults.values()))
        return f"neither surely {what} ({counts} of {total})"
    return f"{best} {what} ({faults[best]} against {faults[other]} of {total})"


def _main_differences(
    title: str, names: Sequence[str], comparison: DetectorComparison, match: str
) -> Iterator[str]:
    """Yields a line for each detector after the first, with its main differences and their intervals."""
    headlines = [
        (f"recall ({match})", comparison.entities.get(ALL), 1),
        ("hard negatives masked", comparison.negatives.get("masked"), -1),
    ]
    for at, name in enumerate(names[1:]):
        parts = [
            f"{what} {_difference(measure.differences[at], good)}"
            for what, measure, good in headlines
            if measure
        ]
        worse = [
            entity
            for entity, measure in comparison.entities.items()
            if entity != ALL and (one := measure.differences[at]) and one.value < 0 and not one.is_noise
        ]
        parts += [f"lower recall for {listed(worse)}"] * bool(worse)
        if parts:
            yield f"On {title}, {name}: {'; '.join(parts)}"


def _measures(names: Sequence[str], comparison: DetectorComparison, match: str) -> Iterator[Table]:
    """Yields the tables that have a column for each detector and for each difference."""

    def table(title: str, what: str, measures: Mapping[str, Measure], note: str, good: int = 1) -> Table:
        rows = [
            [
                name,
                *(with_interval(*one) if one else "n/a" for one in measure.figures),
                *(_difference(one, good) for one in measure.differences),
            ]
            for name, measure in measures.items()
        ]
        return Table(title, [what, *names, *(f"{name} less {names[0]}" for name in names[1:])], rows, [note])

    wilson, bootstrap = "Wilson intervals.", "Bootstrap intervals."
    yield table(f"recall ({match}) by entity", "entity", comparison.entities, wilson)
    yield table(
        "precision, recall and F1",
        "measure",
        {f"{group} {name}": one for group, own in comparison.groups.items() for name, one in own.items()},
        f"{bootstrap} Exact match is by offsets, whatever the label. A group's recall counts found values.",
    )
    recalls = {language: recall for language, (recall, _) in comparison.languages.items() if recall}
    yield table(f"recall ({match}) by language", "language", recalls, wilson)
    note = f"{wilson} Lower is better."
    yield table("hard negatives masked by language", "language", comparison.negatives_by_language, note, -1)
    scores = {language: score for language, (_, score) in comparison.languages.items()}
    yield table("exact-match F1 by language", "language", scores, bootstrap)
    negatives = {
        name: measure
        for name, measure in comparison.negatives.items()
        if ":" not in name or any(one and one.value for one in measure.figures)
    }
    note = f"{wilson} Lower is better. Kinds that no detector masks are left out."
    yield table("hard negatives", "hard negatives", negatives, note, good=-1)


def _difference(difference: Difference | None, good: int) -> str:
    """Writes a difference with its interval. `good` is 1 if higher is better, and -1 if lower is."""
    if difference is None:
        return "n/a"
    if not difference.changed:
        return "same"
    value, (low, high), _, lost, gained = difference
    verdict = "noise" if difference.is_noise else "better" if value * good > 0 else "worse"
    moves = f" (+{gained} -{lost})" if lost is not None else ""
    return f"{signed(value)} [{signed(low)}, {signed(high)}]{moves} {verdict}"


def _rate(rate: Rate) -> str:
    return with_interval(rate.value, rate.interval, rate)


def _overlap(names: Sequence[str], comparison: DetectorComparison) -> Table:
    """Makes the table of which detector leaks what, and of what they would mask together."""
    rows = [
        [entity, *(str(one.only[at]) for at in range(len(names))), str(one.every), _rate(one.union)]
        for entity, one in comparison.overlaps.items()
        if one.values
    ]
    notes = ["The union masks every character that any of them masks."]
    if comparison.union_negatives.total:
        notes.append(f"Hard negatives that the union masks: {_rate(comparison.union_negatives)}")
    head = ["entity", *(f"only {name} leaks" for name in names), "all leak", "the union masks"]
    return Table("who leaks what", head, rows, notes)


def _examples(name: str, leaks: Sequence[Leak], most: int) -> Table:
    """Makes the table of values that only one detector leaks.

    It takes one from each entity in turn, starting with the entity that has the most.
    """
    by_entity: dict[str, list[Leak]] = {}
    for leak in leaks:
        by_entity.setdefault(leak.gold.entity, []).append(leak)
    turns = zip_longest(*sorted(by_entity.values(), key=len, reverse=True))
    rows = []
    for language, sample, gold in [leak for turn in turns for leak in turn if leak][:most]:
        example = Example(Place(sample.id, gold.start, gold.end), gold.visible, sample)
        rows.append([f"{language} {gold.entity}, {example.where}", example.bracketed()])
    notes = [f"… and {len(leaks) - len(rows)} more (--examples=N)"] * (len(leaks) > len(rows))
    title = f"{counted(len(leaks), 'value')} that only {name} leaks"
    return Table(title, ["value", "left visible, in brackets"], rows, notes)


def _costs(names: Sequence[str], parts: Sequence[Paired], reports: Sequence[Report]) -> Table:
    """Makes the table of each detector's overmasking and speed."""
    rows = []
    for at, (name, report) in enumerate(zip(names, reports, strict=True)):
        runs = [part.runs[at] for part in parts]
        alarms = [one for run in runs for one in report.of(FalseAlarmsItem, run.unit)]
        overmasked = pooled(one.overmasked_rate for one in alarms).value if len(alarms) == len(runs) else None
        device = listed(run.versions.get("device", "-") for run in runs)
        rows.append([name, figure(overmasked, 4), speed(*runs), device])
    head = ["detector", "clean characters masked", "ms per 1,000 characters", "device"]
    return Table("costs", head, rows, ["Speed is one timing, on whatever machine wrote each report."])
