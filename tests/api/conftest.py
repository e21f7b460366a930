import sys
from pathlib import Path

import pytest

FAKER = Path(sys.prefix) / "releases" / "faker"


@pytest.fixture
def faker_installed(monkeypatch):
    """Faker lies aside, or its pytest plugin would load into every inner run."""
    assert FAKER.is_dir(), "run scripts/setup, which installs Faker"
    monkeypatch.syspath_prepend(FAKER)
