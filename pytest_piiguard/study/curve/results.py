"""Sets each trained model beside the zero-shot detector, on the held-out documents."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from ...errors import ConfigError
from ...gate.evidence import Gold, Sample
from ...model import Document, Span
from ...report.schema import Report
from ...scoring.statistics import Tally
from ...text.characters import shape_of
from ..measures import Difference, Figure, tallied
from ..pairing import Scope
from .frames import template_of
from .recipe import Labelling, Step

Samples = Mapping[tuple[str, str], Sample]
"""By language and id."""


class Score(NamedTuple):
    """F1, precision and recall are by exact match, whatever the label."""

    f1: Figure
    precision: Figure | None
    recall: Figure
    masked: Figure


class Point(NamedTuple):
    step: Step
    score: Score
    f1_lead: Difference
    masked_lead: Difference


class Crossover(NamedTuple):
    """The smallest sizes from which F1 stays above the zero-shot detector's. None if it ends below."""

    ahead: int | None
    beyond_noise: int | None


def zero_shot_samples(name: str, report: Report, corpus: str, documents: Sequence[Document]) -> Samples:
    """Refuses a report that was not made from these very documents."""
    runs = Scope([corpus], {one.language for one in documents}).runs(name, report)
    samples = {(unit.language, one.id): one for unit in runs for one in report.evidence(unit).documents}
    for document in documents:
        sample = samples.get((document.language, document.id))
        if sample is None:
            cause = "it lacks"
        elif sample.text != (shape_of(document.text) if sample.private else document.text):
            cause = "it has another text for"
        elif _labels(sample.gold) != _labels(document.spans):
            cause = "it has other labels for"
        else:
            continue
        raise ConfigError(
            f"{name} is not a report of this corpus: {cause} the document {document.id}; "
            "write it again with --piiguard-report, under the same config"
        )
    return samples


def _labels(values: Sequence[Gold | Span]) -> list[tuple[int, int, str]]:
    return sorted((one.start, one.end, one.entity) for one in values)


def measure(
    documents: Sequence[Document], zero_shot: Samples, trained: Mapping[Step, Samples]
) -> tuple[Score, list[Point]]:
    """Documents of one template succeed or fail together, so the bootstrap draws templates."""
    templates: dict[str, list[Document]] = {}
    for document in documents:
        templates.setdefault(template_of(document), []).append(document)
    detectors = [zero_shot, *trained.values()]

    def counted(tally: Callable[[Sample], Tally]) -> Counter[tuple[Tally, ...]]:
        def total(samples: Samples, own: Sequence[Document]) -> Tally:
            tallies = [tally(samples[one.language, one.id]) for one in own]
            return Tally._make(map(sum, zip(*tallies, strict=True)))

        return Counter(tuple(total(samples, own) for samples in detectors) for own in templates.values())

    exact, masked = (
        tallied(counted(tally), len(templates), [True] * len(detectors))
        for tally in (attrgetter("exact_tally"), _masked_tally)
    )
    scores = []
    for f1, precision, recall, hidden in zip(
        *(one.figures for one in (exact["F1"], exact["precision"], exact["recall"], masked["recall"])),
        strict=True,
    ):
        assert f1 and recall and hidden  # a split always holds out a gold value  # noqa: PT018
        scores.append(Score(f1, precision, recall, hidden))
    leads = (filter(None, one.differences) for one in (exact["F1"], masked["recall"]))
    return scores[0], [Point(*parts) for parts in zip(trained, scores[1:], *leads, strict=True)]


def crossover(points: Sequence[Point], labelling: Labelling) -> Crossover:
    own = sorted((one for one in points if one.step.labelling == labelling), key=lambda one: one.step.size)

    def holds_from(test: Callable[[Difference], bool]) -> int | None:
        sizes = (one.step.size for at, one in enumerate(own) if all(test(it.f1_lead) for it in own[at:]))
        return next(sizes, None)

    return Crossover(
        holds_from(lambda lead: lead.value > 0), holds_from(lambda lead: lead.value > 0 and not lead.is_noise)
    )


def _masked_tally(sample: Sample) -> Tally:
    return Tally(len(sample.gold), sum(one.masked for one in sample.gold), 0, 0)
