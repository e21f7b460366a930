"""Says in words what a report covers and stands for."""

from ..corpus.base import corpus_title
from ..model import PINNED
from ..text.printing import counted, listed
from .provenance import QUICK, SELECTED, SHARDED, WHOLE
from .schema import Report

_EXTENTS = {
    WHOLE: "the whole gate",
    QUICK: "only the quick part of the built-in corpora",
    SHARDED: "only the corpora and languages that the command line named",
    SELECTED: "only the selected items",
}


def covers(report: Report) -> str:
    """Such as "the whole gate: core@1, stress@1 in de, pl; 40 items"."""
    titles = [corpus_title(run.corpus, run.corpus_version) for run in report.runs]
    corpora = listed([*titles, *(item.corpus for item in report.scored if item.entity == PINNED)])
    languages = listed(sorted({item.language for item in report.items} - {"*"}), None)
    what = f"{corpora or 'items'} in {languages}; {counted(len(report.items), 'item')}"
    if report.provenance is None:
        return f"{what}; {len(report.left_out)} left out" if report.left_out else what
    return f"{' and '.join(_EXTENTS.get(one, one) for one in report.provenance.extent)}: {what}"


def stands_for(report: Report) -> dict[str, list[str]]:
    """The facts that a reviewer or an auditor needs beside the verdict, by their titles."""
    versions = [f"{name} {value}" for name, value in report.detector.versions.items()]
    facts = {"Covers": [covers(report)], "Detector": [report.detector.name, *versions]}
    digests: dict[str, list[str]] = {}
    for run in report.runs:
        if run.corpus_digest:
            title = corpus_title(run.corpus, run.corpus_version)
            digests.setdefault(title, []).append(f"{run.language} {run.corpus_digest}")
    facts["Corpora and digests"] = [f"{title}: {', '.join(own)}" for title, own in digests.items()]
    facts["Known faults"] = (
        [counted(known, "fault") + " that the baseline excuses"] if (known := _known(report)) else []
    )
    if provenance := report.provenance:
        facts["Commit"] = [provenance.commit or "none: not a git repository"]
        facts["Entities"] = list(provenance.entities or ())
        facts["Floors"] = list(provenance.floors) or ["none"]
        facts["Accepted"] = []
        for one in provenance.accepted:
            faults = sum(one.items.values())
            what = counted(faults, "fault") if faults else "evidence given up"
            facts["Accepted"].append(f"{one.reason} ({what} in {listed(one.items, 3)})")
        facts["pytest-piiguard"] = [provenance.piiguard]
    return {title: lines for title, lines in facts.items() if lines}


def _known(report: Report) -> int:
    known = 0
    for item in report.scored:
        baseline = item.baseline
        if baseline.recorded:
            known += len(item.faults or ())
        elif baseline.standing in ("held", "regressed", "not yet recorded", "evidence gone"):
            known += len(item.faults or ()) - len(baseline.worse) - len(baseline.unrecorded)
    return known
