"""What users call from their own tests. `pytest_piiguard.__all__` lists it."""

from ..errors import PiiguardError
from ..roundtrip.pseudonyms.strategies import Pseudonymiser
from .canary import PiiCanary
from .cases import Case, pii_corpus, pii_negatives
from .detector import PiiDetector, evaluate
from .evaluation import Evaluation
from .faker import PiiFaker
from .provider import PiiProvider
