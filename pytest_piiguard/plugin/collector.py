"""Keeps Python's cycle collector from walking through torch and transformers again and again.

They bring very many objects that live as long as the process. Each full collection would visit them all,
during the imports, between items and several times on the way out.
"""

import gc
import sys
from collections.abc import Callable, Sequence

from ..detectors.base import Detector


def sparing_the_collector(load: Callable[[Sequence[str]], Detector]) -> Callable[[Sequence[str]], Detector]:
    """Pauses the collector for the load that first imports transformers, and exempts what is then alive."""

    def spared(languages: Sequence[str]) -> Detector:
        if "transformers" in sys.modules or not gc.isenabled():
            return load(languages)
        gc.collect()  # what the user's tests have left must not be kept for good
        gc.disable()
        try:
            detector = load(languages)
            gc.freeze()
        finally:
            gc.enable()
        return detector

    return spared
