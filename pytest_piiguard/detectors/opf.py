"""Provides `opf[:ID_OR_DIR]`, which runs OpenAI Privacy Filter or a fine-tune of it."""

from .base import Detector, Setup, Spec, needs_extra
from .neural.options import read_options

MODEL = "openai/privacy-filter"


def load(spec: Spec) -> Detector:
    """Builds the detector, and refuses a checkpoint of any other architecture."""
    options = read_options(spec)
    with needs_extra("opf"):
        from .neural.detector import assemble

    return assemble(spec, spec.argument or MODEL, options, privacy_filter_only=True)


def survey(spec: Spec) -> Setup:
    """Returns the device and the revision that the model would run with, without loading it."""
    revision = read_options(spec).revision
    with needs_extra("opf"):
        from .neural.checkpoint import survey_model

    return survey_model(spec, spec.argument or MODEL, revision)
