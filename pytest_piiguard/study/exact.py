"""A report's F1 by exact match, which is the measure of Uppala's evaluation of OpenAI Privacy Filter."""

from ..report.breakdowns import exact_tally
from ..report.evidence import Entry, read_evidence
from ..scoring.statistics import Rate, f1


def exact_f1(run: Entry) -> float | None:
    """Of one corpus and language. None if it has no gold values."""
    tallies = [exact_tally(sample) for sample in read_evidence(run["evidence"]).samples]
    gold, hits, predicted = (sum(one[part] for one in tallies) for part in range(3))
    return f1(Rate(hits, gold), Rate(hits, predicted)) if gold else None
