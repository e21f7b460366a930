"""Holds what users call from their own tests. `pytest_piiguard.__all__` lists the public names.

The gate tests a detector on whole corpora. A user's own test often needs less: one valid identifier, a few
labelled cases, or one figure. This package offers the gate's corpora, generators and scoring for that. It
does not need a run of pytest, and the plugin's fixtures are built on it.

- `faker` makes valid values (`PiiFaker`), also through the Faker library (`PiiProvider`). `packs` finds the
  language pack that can write each one.
- `cases` lists the gold values and the hard negatives of a corpus (`pii_corpus`, `pii_negatives`).
- `detector` runs a detector on a text (`PiiDetector`), or scores it on a corpus (`evaluate`).
- `canary` makes values to plant in an application, and looks for them in its output (`PiiCanary`).

`docs/reference/fixtures.md` describes them all. The examples in the docstrings are run as tests.
"""

from ..errors import PiiguardError
from ..roundtrip.pseudonyms.strategies import Pseudonymiser
from .canary import PiiCanary
from .cases import Case, pii_corpus, pii_negatives
from .detector import Evaluation, PiiDetector, evaluate
from .faker import PiiFaker, PiiProvider
