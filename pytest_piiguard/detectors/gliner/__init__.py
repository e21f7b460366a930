"""Provides `gliner[:ID_OR_DIR]`, a zero-shot model that is told in words what to look for.

The library drops the end of a long text without a word, which would count as "found nothing". So this package
makes sure that the model reads all of it.

1. `options` reads the config, with the *prompts*: the phrases that say what to find, such as "email address".
2. `windows` cuts a text into *windows*: overlapping stretches that each fit the model.
3. `detector` loads the model, runs it on the windows, and moves the spans back into the text.
"""

from ..base import Detector, Setup, Spec, needs_extra
from .options import read_options

MODEL = "knowledgator/gliner-pii-edge-v1.0"


def load(spec: Spec) -> Detector:
    """Builds the detector. The options are checked first, as importing the library is slow."""
    options = read_options(spec)
    with needs_extra("gliner"):
        from .detector import GlinerDetector

    return GlinerDetector(spec, spec.argument or MODEL, options)


def survey(spec: Spec) -> Setup:
    """Returns the device and the revision that the model would run with, without loading it."""
    revision = read_options(spec).revision
    with needs_extra("gliner"):
        from ..neural.checkpoint import survey_model

    return survey_model(spec, spec.argument or MODEL, revision)
