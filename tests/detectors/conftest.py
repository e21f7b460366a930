import os

import pytest

from .support import Server


@pytest.fixture(autouse=True)
def _no_account(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def server():
    server = Server()
    yield server
    server.close()


@pytest.fixture
def waits(monkeypatch):
    """The seconds between retries, which are noted and not slept."""
    seconds = []
    monkeypatch.setattr("pytest_piiguard.detectors.services.client.sleep", seconds.append)
    return seconds
