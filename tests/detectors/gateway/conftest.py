import pytest

from .support import Gated, Gateway


@pytest.fixture
def gated(project):
    """A project with a gateway that serves only chats, until a test gives it more `paths`."""
    with Gateway() as gateway:
        yield Gated(project, gateway)
