"""Provides `hf:ID_OR_DIR`, which runs any token classifier that transformers can load."""

from ..errors import ConfigError
from .base import Detector, Setup, Spec, needs_extra
from .neural.options import read_options


def load(spec: Spec) -> Detector:
    """Builds the detector. The options are checked first, as importing torch is slow."""
    if not spec.argument:
        raise ConfigError("hf needs a model id or a folder, as in --piiguard=hf:dslim/bert-base-NER")
    options = read_options(spec)
    with needs_extra("opf"):
        from .neural.detector import assemble

    return assemble(spec, spec.argument, options)


def survey(spec: Spec) -> Setup:
    """Returns the device and the revision that the model would run with, without loading it."""
    revision = read_options(spec).revision
    with needs_extra("opf"):
        from .neural.checkpoint import survey_model

    return survey_model(spec, spec.argument, revision)
