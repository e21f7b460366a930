"""Provides `presidio`, which is set up for each language, and `presidio-en`, which is stock English Presidio.

Left to itself, Presidio downloads missing models, answers most mistakes in a config with its English
defaults, and goes on when a pattern times out. A gate can allow none of that.

1. `plan` reads the options and the user's YAML, chooses each language's spaCy model, and checks that all is
   installed. The result is called the *plan*.
2. `detector` builds an analyzer for each language and runs it. Only this step imports Presidio.

The *blank* model is a spaCy pipeline with only a tokenizer. With it, Presidio runs its patterns and finds no
names.
"""

from importlib.util import find_spec

from ..base import Detector, Setup, Spec
from .plan import read_plan


def load(spec: Spec) -> Detector:
    """Builds the detector. Presidio is imported only once all that it needs is known to be there."""
    plan = read_plan(spec)
    from .detector import PresidioDetector

    return PresidioDetector(plan)


def survey(spec: Spec) -> Setup | None:
    """Returns which copy of each library would be imported.

    It returns None if there is a config of Presidio's own, as that can name any other file.
    """
    if read_plan(spec).config:
        return None
    found = map(find_spec, ("presidio_analyzer", "spacy", "phonenumbers", "tldextract"))
    return Setup({one.name: str(one.origin) for one in found if one})
