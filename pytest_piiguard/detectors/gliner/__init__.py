"""`gliner[:ID_OR_DIR]`: a zero-shot model that is told in words what to look for."""

from ..base import Detector, Setup, Spec, needs_extra
from .options import read_options

MODEL = "knowledgator/gliner-pii-edge-v1.0"


def load(spec: Spec) -> Detector:
    options = read_options(spec)
    with needs_extra("gliner"):
        from .detector import GlinerDetector

    return GlinerDetector(spec, spec.argument or MODEL, options)


def survey(spec: Spec) -> Setup:
    revision = read_options(spec).revision
    with needs_extra("gliner"):
        from ..neural.survey import survey_model

    return survey_model(spec, spec.argument or MODEL, revision)
