"""The tables of `piiguard thresholds`."""

from collections.abc import Iterator

from ..errors import ConfigError
from ..gate.entries import RunEntry
from ..report.schema import Report
from ..report.sheets import Curve, Point, Sheet, Table
from ..scoring.figures import figure, with_interval
from ..scoring.statistics import Rate
from ..text.printing import counted, listed
from .pairing import Scope
from .thresholds import Standing, Study, study

_LOW_SCORE = 0.1


def thresholds_sheet(name: str, report: Report, scope: Scope, leak_cost: float) -> Sheet:
    match, runs = report.settings.match, scope.runs(name, report)
    found = {" ".join(unit): (run, study(run, match, leak_cost)) for unit, run in runs.items()}
    studies = {title: (run, one) for title, (run, one) in found.items() if one}
    if not studies:
        raise ConfigError(f"{name}: {report.detector.name} gave no scores, so it has no threshold")
    notes = [
        "A threshold drops the predictions that score under it. Those with no score stay.",
        f"The one recommended costs least on the dev split, where a missed value costs as much as "
        f"{leak_cost:g} false alarms (--leak-cost). The test split takes no part in the choice.",
    ]
    if unscored := [title for title in found if title not in studies]:
        notes.append(f"No scores in {listed(unscored)}")
    head = ["", "threshold", f"test recall ({match})", "recall now"]
    head += ["test false alarms", "false alarms now", "split by"]
    rows = [_recommendation(title, one) for title, (_, one) in studies.items()]
    tables = [_curve(title, run, one, match) for title, (run, one) in studies.items()]
    return Sheet(f"Thresholds of {report.detector.name}", notes, [Table("Recommended", head, rows), *tables])


def _rate(rate: Rate) -> str:
    return with_interval(rate.value, rate.interval, rate) if rate.total else "-"


def _recommendation(title: str, one: Study) -> list[str]:
    chosen, now = one.test[one.chosen or 0], one.test[0]
    threshold = "none" if one.chosen is None else f"{chosen.threshold:g}" if one.chosen else "do not raise"
    figures = [
        _rate(chosen.recall),
        figure(now.recall.value, 3),
        str(chosen.false_alarms),
        str(now.false_alarms),
    ]
    return [title, threshold, *figures, one.splits.source]


def _curve(title: str, run: RunEntry, one: Study, match: str) -> Table:
    def row(at: int, dev: Standing, test: Standing) -> list[str]:
        return [
            *(f"{dev.threshold:g}", figure(dev.recall.value, 3), str(dev.false_alarms)),
            *(_rate(test.recall), str(test.false_alarms), _rate(test.negatives)),
            *(figure(test.overmasked.value, 4), "recommended" * (at == one.chosen)),
        ]

    head = ["threshold", "dev recall", "dev false alarms", f"test recall ({match})", "test false alarms"]
    head += ["test hard negatives masked", "test overmasked", ""]
    points = [
        Point(test.false_alarms, test.recall.value or 0, f"{test.threshold:g}", at == one.chosen)
        for at, test in enumerate(one.test)
    ]
    rows = [row(at, *both) for at, both in enumerate(zip(one.dev, one.test, strict=True))]
    return Table(title, head, rows, list(_notes(run, one)), Curve("test false alarms", "test recall", points))


def _notes(run: RunEntry, one: Study) -> Iterator[str]:
    dev, test, source = one.splits
    sizes = f"{counted(len(dev), 'dev document')} and {counted(len(test), 'test document')}"
    if source == "hash":
        yield f"The report has no dev split, so a hash of the id gave {sizes}."
        if (run.corpus_version or "").startswith("core@"):
            yield "A run with --piiguard-thresholds scores this corpus's own dev split."
    else:
        yield f"{sizes}, by the {'tag split=dev' if source == 'tag' else 'split of the corpus'}."
    if one.chosen is None:
        yield "The dev split has no gold value, so nothing is recommended."
    own, lowest = run.versions.get("threshold"), one.dev[0].threshold
    if own not in (None, "0"):
        yield (
            f"The detector's own threshold of {own} cuts off the curve: nothing under it was returned. "
            "Run it with threshold = 0 to see the rest."
        )
    elif own is None and lowest > _LOW_SCORE:
        yield f"No score is under {lowest:g}. A threshold inside the detector may cut off the curve."
