"""The `presidio` and `presidio-en` detectors. Presidio is imported once all that it needs is there."""

from importlib.util import find_spec

from ..base import Detector, Setup, Spec
from .plan import read_plan


def load(spec: Spec) -> Detector:
    plan = read_plan(spec)
    from .detector import PresidioDetector

    return PresidioDetector(plan)


def survey(spec: Spec) -> Setup | None:
    """Which copy of each library would be imported. A config of Presidio's own can name any other file."""
    if read_plan(spec).config:
        return None
    found = map(find_spec, ("presidio_analyzer", "spacy", "phonenumbers", "tldextract"))
    return Setup({one.name: str(one.origin) for one in found if one})
