import pytest

from pytest_piiguard.corpus import store


@pytest.fixture
def short(monkeypatch):
    """Forty documents and eight of conversations, for runs in this process."""
    read = store._read

    def shortened(path, digest):
        return read(path, digest)[: 8 if path.parent.name == "roundtrip@2" else 40]

    monkeypatch.setattr(store, "_read", shortened)
