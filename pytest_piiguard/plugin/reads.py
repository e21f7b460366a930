"""Keeps the one `Reads` of a run, which starts before a conftest.py can import the detector."""

import pytest

from ..gate.dependencies import Reads

_KEY = pytest.StashKey[Reads]()


def reads_of(config: pytest.Config) -> Reads:
    if _KEY not in config.stash:
        config.stash[_KEY] = Reads()
        config.add_cleanup(config.stash[_KEY].close)
    return config.stash[_KEY]
