"""Turns the results of the trained models into a learning curve.

`measure` sets each model beside the zero-shot detector, on the held-out documents. The finished `Curve` is
given as JSON (`curve_entry`), which `piiguard advise` reads, as tables (`curve_sheet`), and as SVG (`plot`).
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from html import escape
from math import log
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import ConfigError
from ...gate.evidence import Gold, Sample
from ...model import Document, Span
from ...report.schema import Report
from ...report.sheets import Sheet, Table
from ...scoring.statistics import Tally, figure, signed, with_interval
from ...text.characters import shape_of
from ...text.printing import clipped, counted, printable
from ..comparison import Difference, Figure, Scope, tallied
from .recipe import Labelling, Recipe, Step
from .split import Split, template_of

SCHEMA = "curve/1"
FILE = "curve.json"

Samples = Mapping[tuple[str, str], Sample]
"""This holds what a detector made of each document, by language and id."""

_WIDTH, _HEIGHT, _INSET = 340, 240, 24
_COLOURS = {"binary": "#c0392b", "per-class": "#1f6fb2"}
_GREY = "#555"
_TICK_GAP = 30


class Score(NamedTuple):
    """Holds one detector's figures. F1, precision and recall are by exact match, whatever the label."""

    f1: Figure
    precision: Figure | None
    recall: Figure
    masked: Figure


class Point(NamedTuple):
    """Holds one trained model's figures, and its leads over the zero-shot detector."""

    step: Step
    score: Score
    f1_lead: Difference
    masked_lead: Difference


@dataclass(frozen=True)
class Curve:
    """Holds a finished learning curve, with what it was made from."""

    corpus: str
    detector: str
    recipe: Recipe
    split: Split
    zero_shot: Score
    points: list[Point]

    @property
    def labellings(self) -> list[Labelling]:
        return list(dict.fromkeys(point.step.labelling for point in self.points))


class Crossover(NamedTuple):
    """Holds the smallest sizes from which F1 stays above the zero-shot detector's: at all, and beyond noise.

    Each is None if the largest model is not that far ahead.
    """

    ahead: int | None
    beyond_noise: int | None


def zero_shot_samples(name: str, report: Report, corpus: str, documents: Sequence[Document]) -> Samples:
    """Returns what the report's detector made of the documents.

    It refuses a report that was not made from these very documents.
    """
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
    """Returns the zero-shot detector's score, and a point for each trained model.

    Documents of one template succeed or fail together, so the bootstrap draws templates.
    """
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


def curve_entry(curve: Curve) -> dict[str, Any]:
    """Returns the contents of the curve's JSON file."""
    training, held_out, left_out = curve.split
    return {
        "schema": SCHEMA,
        "corpus": curve.corpus,
        "languages": sorted({one.language for one in held_out}),
        "recipe": asdict(curve.recipe),
        "documents": {"training": len(training), "held_out": len(held_out), "left_out": left_out},
        "zero_shot": {"detector": curve.detector, **_score_entry(curve.zero_shot)},
        "points": [
            {
                "labels": step.labelling,
                "size": step.size,
                "folder": str(step),
                **_score_entry(score),
                "f1_lead": _lead_entry(f1_lead),
                "masked_lead": _lead_entry(masked_lead),
            }
            for step, score, f1_lead, masked_lead in curve.points
        ],
        "crossover": {one: crossover(curve.points, one)._asdict() for one in curve.labellings},
    }


def read_curve(path: Path) -> dict[str, Any]:
    """Reads a curve's JSON file. `path` is the curve's folder, or the file in it."""
    path = path / FILE if path.is_dir() else path
    try:
        entry: dict[str, Any] = json.loads(path.read_bytes())
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise ConfigError(f"{path}:{getattr(error, 'lineno', 1)}: not JSON, or cut short") from None
    if not isinstance(entry, dict) or entry.get("schema") != SCHEMA:
        raise ConfigError(f"{path}:1: not a curve of this release; piiguard curve writes one")
    return entry


def curve_sheet(curve: Curve) -> Sheet:
    """Makes the curve's table, with a row for the zero-shot detector and one for each model."""
    recipe, (training, held_out, left_out) = curve.recipe, curve.split
    rows = [[f"{curve.detector}, zero-shot", *_cells(curve.zero_shot, "", "")]]
    rows += [
        [str(step), *_cells(score, _lead(f1_lead), _lead(masked_lead))]
        for step, score, f1_lead, masked_lead in curve.points
    ]
    notes = [
        f"{counted(recipe.epochs, 'epoch')}, batch {recipe.batch_size}, "
        f"learning rate {recipe.learning_rate:g}, seed {recipe.seed}",
        f"{counted(len(training), 'document')} to train on; {len(held_out)} held out, of "
        f"{counted(len(set(map(template_of, held_out))), 'template')}, with "
        f"{counted(sum(len(one.spans) for one in held_out), 'value')}; "
        f"{left_out} left out for sharing a text or a frame",
    ]
    table = Table(
        "F1 by exact match, and the share of values masked",
        ["", "F1", "lead", "precision", "recall", "masked", "lead"],
        rows,
        [line for labelling in curve.labellings for line in _crossover_notes(curve, labelling)],
    )
    return Sheet(f"{recipe.model} against {curve.detector} on {curve.corpus}", notes, [table])


def _crossover_notes(curve: Curve, labelling: Labelling) -> list[str]:
    """Says where one kind of labels crosses over, and warns if its models leak more despite a higher F1."""
    own = [point for point in curve.points if point.step.labelling == labelling]
    ahead, beyond_noise = crossover(own, labelling)
    if ahead is None:
        return [f"{labelling}: no crossover up to {counted(own[-1].step.size, 'document')}"]
    behind = [point.step.size for point in own if point.step.size < ahead]
    line = f"{labelling}: crossover at {counted(ahead, 'document')}"
    line += f" (not ahead at {behind[-1]})" if behind else " or fewer"
    if beyond_noise != ahead:
        line += f"; beyond noise from {beyond_noise}" if beyond_noise else "; the lead is within noise"
    leakier = [str(one.step.size) for one in own if one.step.size >= ahead and one.masked_lead.value < 0]
    warning = f"{labelling}: at {', '.join(leakier)} it has the higher F1, but leaks more values"
    return [line, *[warning] * bool(leakier)]


def _cells(score: Score, f1_lead: str, masked_lead: str) -> list[str]:
    f1, masked = (with_interval(*one) for one in (score.f1, score.masked))
    precision, recall = (figure(one.value, 3) if one else "-" for one in (score.precision, score.recall))
    return [f1, f1_lead, precision, recall, masked, masked_lead]


def _lead(lead: Difference) -> str:
    word = "noise" if lead.is_noise else "better" if lead.value > 0 else "worse"
    return f"{signed(lead.value)} [{signed(lead.interval[0])}, {signed(lead.interval[1])}] {word}"


def _score_entry(score: Score) -> dict[str, Any]:
    return {name: figure and _figure_entry(figure) for name, figure in score._asdict().items()}


def _figure_entry(figure: Figure) -> dict[str, Any]:
    counts = figure.rate._asdict() if figure.rate else {}
    return {"value": figure.value, "interval": list(figure.interval), **counts}


def _lead_entry(lead: Difference) -> dict[str, Any]:
    return {"value": lead.value, "interval": list(lead.interval), "noise": lead.is_noise}


def plot(curve: Curve) -> str:
    """Draws a curve as SVG: F1 on the left and masked values on the right, against a logarithmic size."""
    title = f"{curve.recipe.model} against {curve.detector} on {curve.corpus}"
    keys = [(f"{one} labels", _COLOURS[one]) for one in curve.labellings]
    keys.append((f"{clipped(curve.detector, 24)}, zero-shot", _GREY))
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 385" role="img" '
        'font-family="sans-serif" font-size="12" text-anchor="middle">',
        f"<title>{escape(printable(title))}</title>",
        '<rect width="820" height="385" fill="white"/>',
        _text(410, 22, clipped(title, 100), 'font-size="14"'),
        '<g transform="translate(50 60)">',
        *_panel(curve, "F1 by exact match", lambda score: score.f1, crossovers=True),
        '</g><g transform="translate(455 60)">',
        *_panel(curve, "share of values masked", lambda score: score.masked, crossovers=False),
        "</g>",
    ]
    for at, (name, colour) in enumerate(keys):
        lines.append(f'<path d="M{50 + 140 * at} 364h20" stroke="{colour}" stroke-width="3"/>')
        lines.append(_text(76 + 140 * at, 368, name, 'text-anchor="start"'))
    lines.append(_text(795, 368, "bars and band: 95%; ring: crossover", f'text-anchor="end" fill="{_GREY}"'))
    return "\n".join([*lines, "</svg>\n"])


def _panel(curve: Curve, name: str, pick: Callable[[Score], Figure], *, crossovers: bool) -> Iterator[str]:
    """Yields the SVG of one half of the plot. `pick` takes its figure from a score."""
    sizes = sorted({point.step.size for point in curve.points})

    def x(size: int) -> float:
        part = log(size / sizes[0]) / log(sizes[-1] / sizes[0]) if len(sizes) > 1 else 0.5
        return _INSET + part * (_WIDTH - 2 * _INSET)

    yield _text(_WIDTH / 2, -12, name, 'font-weight="bold"')
    yield _text(_WIDTH / 2, _HEIGHT + 44, "training documents")
    for value in (0, 0.2, 0.4, 0.6, 0.8, 1):
        yield f'<path d="M0 {_y(value)}h{_WIDTH}" stroke="#e3e3e3"/>'
        yield _text(-6, _y(value) + 4, f"{value:.1f}", 'text-anchor="end"')
    lowered = False
    for before, size in zip([0, *sizes], sizes, strict=False):
        lowered = bool(before) and not lowered and x(size) - x(before) < _TICK_GAP
        yield f'<path d="M{x(size):.1f} {_HEIGHT}v{16 if lowered else 4}" stroke="{_GREY}"/>'
        yield _text(x(size), _HEIGHT + (28 if lowered else 16), str(size))
    level, (low, high), _ = pick(curve.zero_shot)
    yield f'<path d="M0 {_y(high)}h{_WIDTH}V{_y(low)}H0z" fill="{_GREY}" opacity="0.15"/>'
    yield f'<path d="M0 {_y(level)}h{_WIDTH}" stroke="{_GREY}" stroke-width="2" stroke-dasharray="6 4"/>'
    for at, labelling in enumerate(curve.labellings):
        shift = 4 * at - 2 * (len(curve.labellings) - 1)  # so that one bar does not hide the other
        own = {one.step.size: pick(one.score) for one in curve.points if one.step.labelling == labelling}
        places = {size: (round(x(size) + shift, 1), _y(figure.value)) for size, figure in own.items()}
        yield f'<g stroke="{_COLOURS[labelling]}" stroke-width="1.5" fill="none">'
        yield f'<polyline points="{" ".join(f"{left},{top}" for left, top in places.values())}"/>'
        for size, (left, top) in places.items():
            low, high = own[size].interval
            yield f'<path d="M{left} {_y(low)}V{_y(high)}"/>'
            yield f'<circle cx="{left}" cy="{top}" r="2.5" fill="{_COLOURS[labelling]}"/>'
            if crossovers and size == crossover(curve.points, labelling).ahead:
                yield f'<circle cx="{left}" cy="{top}" r="8"><title>crossover at {size}</title></circle>'
        yield "</g>"


def _y(value: float) -> float:
    return round(_HEIGHT * (1 - value), 1)


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(printable(text))}</text>'
