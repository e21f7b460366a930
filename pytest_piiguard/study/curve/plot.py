"""Draws a curve as SVG: F1 on the left and masked values on the right, against a logarithmic size."""

from collections.abc import Callable, Iterator
from html import escape
from math import log

from ...text.printing import clipped, printable
from ..measures import Figure
from .results import Score, crossover
from .summary import Curve

_WIDTH, _HEIGHT, _INSET = 340, 240, 24
_COLOURS = {"binary": "#c0392b", "per-class": "#1f6fb2"}
_GREY = "#555"
_TICK_GAP = 30


def plot(curve: Curve) -> str:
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
