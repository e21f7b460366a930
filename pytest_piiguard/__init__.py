"""Fails the build when a PII detector starts to leak.

`plugin` adds items to a pytest run, `gate` takes the detector through their corpora and holds the results
against a `baseline`, and `report` explains them. `docs/architecture.md` has the map of all packages.

The names in `__all__` are the whole public Python API; `docs/reference/fixtures.md` describes them.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import (
        Case,
        Evaluation,
        PiiCanary,
        PiiDetector,
        PiiFaker,
        PiiguardError,
        PiiProvider,
        Pseudonymiser,
        evaluate,
        pii_corpus,
        pii_negatives,
    )

__all__ = [
    "Case",
    "Evaluation",
    "PiiCanary",
    "PiiDetector",
    "PiiFaker",
    "PiiProvider",
    "PiiguardError",
    "Pseudonymiser",
    "evaluate",
    "pii_corpus",
    "pii_negatives",
]


def __getattr__(name: str) -> object:
    # Every pytest run imports this package, so the API loads on first use.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)
