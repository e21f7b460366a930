"""Looks for a canary of each Polish entity in logs that hold none."""

import logging
from pathlib import Path

import pytest


def read(name):
    return Path(name).read_text(encoding="utf-8", errors="surrogateescape")


@pytest.fixture
def planted(pii_canary):
    for entity in read("entities.txt").split():
        pii_canary(entity, "pl")
    return pii_canary


@pytest.mark.parametrize("name", ["plain", "disguised"])
def test_absent(planted, name):
    planted.assert_absent(read(f"{name}.log"))


def test_unwatched():
    for line in read("plain.log").splitlines()[::10]:
        logging.getLogger("shop").warning("handled %s", line)


@pytest.mark.no_pii_leak
def test_watched(planted):
    test_unwatched()
