import shutil

import pytest

from .support import save_privacy_filter


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return save_privacy_filter(tmp_path_factory.mktemp("models") / "tiny-filter")


@pytest.fixture
def copy(tiny, tmp_path):
    """A checkpoint that the test may damage."""
    return shutil.copytree(tiny, tmp_path / "copy")
