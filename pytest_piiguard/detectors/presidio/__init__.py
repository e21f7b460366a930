"""The `presidio` and `presidio-en` detectors. Presidio is imported once all that it needs is there."""

from ..base import Detector, Spec
from .plan import read_plan


def load(spec: Spec) -> Detector:
    plan = read_plan(spec)
    from .detector import PresidioDetector

    return PresidioDetector(plan)
