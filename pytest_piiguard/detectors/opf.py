"""`opf[:ID_OR_DIR]`: OpenAI Privacy Filter, or a fine-tune of it."""

from .base import Detector, Setup, Spec, needs_extra
from .neural.options import read_options

MODEL = "openai/privacy-filter"


def load(spec: Spec) -> Detector:
    options = read_options(spec)
    with needs_extra("opf"):
        from .neural.assembly import assemble

    return assemble(spec, spec.argument or MODEL, options, privacy_filter_only=True)


def survey(spec: Spec) -> Setup:
    revision = read_options(spec).revision
    with needs_extra("opf"):
        from .neural.survey import survey_model

    return survey_model(spec, spec.argument or MODEL, revision)
