"""A finished curve as JSON, which `piiguard advise` reads, and as tables."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...errors import ConfigError
from ...report.sheets import Sheet, Table
from ...scoring.figures import figure, signed, with_interval
from ...text.printing import counted
from ..measures import Difference, Figure
from .frames import template_of
from .recipe import Labelling, Recipe
from .results import Point, Score, crossover
from .split import Split

SCHEMA = "curve/1"
FILE = "curve.json"


@dataclass(frozen=True)
class Curve:
    corpus: str
    detector: str
    recipe: Recipe
    split: Split
    zero_shot: Score
    points: list[Point]

    @property
    def labellings(self) -> list[Labelling]:
        return list(dict.fromkeys(point.step.labelling for point in self.points))


def curve_entry(curve: Curve) -> dict[str, Any]:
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
    """`path` is a curve's folder, or the file in it."""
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
        [line for labelling in curve.labellings for line in _verdict(curve, labelling)],
    )
    return Sheet(f"{recipe.model} against {curve.detector} on {curve.corpus}", notes, [table])


def _verdict(curve: Curve, labelling: Labelling) -> list[str]:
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
