import pytest

from ...support.scrubbers import hides
from .support import CUSTOMERS, configure, save


@pytest.fixture
def customers(project):
    """A project with a file of records, and a scrubber that hides two of their fields."""
    save(project, CUSTOMERS)
    configure(project)
    hides(project, "ssn", "email")
    return project
