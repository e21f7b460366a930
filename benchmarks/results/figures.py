"""One detector's reports, and the figures that the studies take from them. A figure is "" without data."""

from dataclasses import replace
from statistics import fmean

from pytest_piiguard.entities import group_of
from pytest_piiguard.report.files import read_report
from pytest_piiguard.scoring.exact import added_up, f1_of
from pytest_piiguard.scoring.statistics import Rate, Tally, f1, f1_interval


class Measured:
    def __init__(self, paths):
        self.runs = {run.unit: run for path in paths for run in read_report(path).runs}
        self._evidence = {unit: run.evidence for unit, run in self.runs.items()}

    def _parts(self, corpus, language):
        return [
            one for unit, one in self._evidence.items() if unit[0] == corpus and language in (None, unit[1])
        ]

    def samples(self, corpus, language=None, **tags):
        return [
            sample
            for part in self._parts(corpus, language)
            for sample in part.documents
            if tags.items() <= part.tags_of(sample).items()
        ]

    def gold(self, corpus, language=None, entity=None, **tags):
        return [
            gold
            for part in self._parts(corpus, language)
            for sample in part.documents
            for gold in sample.gold
            if entity in (None, gold.entity)
            and (not tags or tags.items() <= part.tags_of(sample, gold).items())
        ]

    def negatives(self, corpus, language=None):
        return [negative for sample in self.samples(corpus, language) for negative in sample.negatives]


def share(marks, measure, form=".2f"):
    return format(fmean(getattr(one, measure) for one in marks), form) if marks else ""


def count(marks, measure):
    return f"{sum(getattr(one, measure) for one in marks)}/{len(marks)}" if marks else ""


def group_f1(samples, group, without=()):
    """The Polish study's: found against correct, with a bootstrap over documents.

    Gold values of the entities in `without` are left out, and so are the predictions on them.
    """
    tallies = []
    for sample in samples:
        dropped = [one for one in sample.gold if one.entity in without]
        gold = [one.found for one in sample.gold if group_of(one.entity) == group and one not in dropped]
        predicted = [
            one.correct
            for one in sample.predictions
            if group_of(one.label) == group
            and not any(one.start < two.end and two.start < one.end for two in dropped)
        ]
        tallies.append(Tally(len(gold), sum(gold), len(predicted), sum(predicted)))
    if not tallies:
        return ""
    gold, found, predicted, correct = map(sum, zip(*tallies, strict=True))
    low, high = f1_interval(tallies)
    return f"{f1(Rate(found, gold), Rate(correct, predicted)):.3f} [{low:.3f}, {high:.3f}]" if found else "0"


def exact_f1(samples, group=None):
    """The paper's: equal offsets, whatever the label. With a group, only its gold values and predictions."""
    total = added_up((_within(sample, group) if group else sample).exact_tally for sample in samples)
    return f1_of(total) if total.gold + total.predicted else None


def _within(sample, group):
    return replace(
        sample,
        gold=[one for one in sample.gold if group_of(one.entity) == group],
        predictions=[one for one in sample.predictions if group_of(one.label) == group],
    )


def mean(figures):
    figures = [one for one in figures if one is not None]
    return f"{fmean(figures):.3f}" if figures else ""
