"""Moves a service's or a saved file's predictions to code points."""

from ..errors import DetectorError
from ..model import Prediction
from ..text.offsets import Unit, code_points_at, widths_in


def in_code_points(text: str, spans: list[Prediction], unit: Unit) -> list[Prediction]:
    if not spans:
        return spans
    points = code_points_at(widths_in(text, unit))
    for start, end, _, _ in spans:
        if start not in points or end not in points:
            raise DetectorError(
                f"the span {start}-{end} splits a character or lies outside the text, "
                f"counted in {unit}; check the option offsets"
            )
    return [one._replace(start=points[one.start], end=points[one.end]) for one in spans]
