"""Lines up reports document by document, or refuses them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..errors import ConfigError, suggest
from ..gate.entries import RunEntry
from ..gate.evidence import Sample
from ..model import Unit
from ..report.schema import Report
from ..text.characters import shape_of
from ..text.printing import listed


class Scope(NamedTuple):
    """The corpora and languages to look at. Empty means all."""

    corpora: Collection[str] = ()
    languages: Collection[str] = ()

    def runs(self, name: str, report: Report) -> dict[Unit, RunEntry]:
        """Those of a report that are in scope. `name` is its file's."""
        runs = {run.unit: run for run in report.runs}
        for part, wanted in (("corpus", self.corpora), ("language", self.languages)):
            known = {getattr(unit, part) for unit in runs}
            if missing := sorted(set(wanted) - known):
                raise ConfigError(f"{name} has no {part} {missing[0]!r}; {suggest(missing[0], known)}")
            runs = {unit: run for unit, run in runs.items() if not wanted or getattr(unit, part) in wanted}
        if not runs or not all(run.evidence for run in runs.values()):
            raise ConfigError(f"{name} holds no scored documents; write it again with --piiguard-report")
        return runs


class Paired(NamedTuple):
    """One corpus and language. Each sequence has an element for each report."""

    corpus: str
    language: str
    runs: Sequence[RunEntry]
    documents: Sequence[Sequence[Sample]]
    """For each document, what each report made of it."""


def pair(reports: Mapping[str, Report], scope: Scope) -> list[Paired]:
    """`reports` are by file name."""
    runs = {name: scope.runs(name, report) for name, report in reports.items()}
    (first_name, first), *_ = runs.items()
    for name, own in runs.items():
        if own.keys() != first.keys():
            shared = set(first).intersection(*runs.values())
            raise ConfigError(_different_parts(first_name, name, set(first), set(own), shared))
    paired = []
    for unit in first:
        samples = {name: report.evidence(unit).by_id for name, report in reports.items()}
        for name, own in list(runs.items())[1:]:
            was, now = (run.corpus_version or "a corpus of your own" for run in (first[unit], own[unit]))
            cause = f"{was} and {now}" if was != now else _difference(samples[first_name], samples[name])
            if cause:
                raise ConfigError(
                    f"{first_name} and {name} ran on different corpora: in {' '.join(unit)}, {cause}"
                )
        documents = [[own[id] for own in samples.values()] for id in sorted(samples[first_name])]
        paired.append(Paired(*unit, [own[unit] for own in runs.values()], documents))
    return paired


def _different_parts(one: str, other: str, ours: set[Unit], theirs: set[Unit], shared: set[Unit]) -> str:
    only = [
        f"only {name} has {listed(map(' '.join, sorted(units)), 4)}"
        for name, units in ((one, ours - theirs), (other, theirs - ours))
        if units
    ]
    message = f"{one} and {other} ran on different corpora: {'; '.join(only)}"
    if not shared:
        return message
    corpus = min(shared).corpus
    languages = ",".join(sorted(language for name, language in shared if name == corpus))
    return f"{message}\nto compare a part that all have: --corpus={corpus} --lang={languages}"


def _difference(ours: Mapping[str, Sample], theirs: Mapping[str, Sample]) -> str:
    if odd := sorted(ours.keys() ^ theirs.keys()):
        return f"only one has the document {odd[0]}"
    for id, one in ours.items():
        other = theirs[id]
        same_text = one.text == other.text or (
            one.private != other.private and shape_of(one.text) == shape_of(other.text)
        )
        if not same_text or _labels(one) != _labels(other):
            return f"the document {id} has {'other labels' if same_text else 'another text'}"
    return ""


def _labels(sample: Sample) -> object:
    return [(one.place, one.entity) for one in sample.gold], [
        (one.place, one.kind) for one in sample.negatives
    ]
