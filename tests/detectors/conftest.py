import os
import threading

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
    """The seconds between retries, which are noted and not slept.

    A request of an earlier test may still be retrying in its thread, and that does not count.
    """
    seconds, earlier = [], set(threading.enumerate()) - {threading.current_thread()}

    def note(wait):
        if threading.current_thread() not in earlier:
            seconds.append(wait)

    monkeypatch.setattr("pytest_piiguard.detectors.services.client.sleep", note)
    return seconds
