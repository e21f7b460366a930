"""Checks for the private names of pytest that the gate uses, before any of its modules imports one."""

import sys

import pytest

from ..errors import PiiguardError
from ..private_names import require

_NAMES = (
    "_pytest.mark.KeywordMatcher.from_item",
    "_pytest.mark.MarkMatcher.from_markers",
    "_pytest.mark._parse_expression",
    "_pytest._code.code.ReprFileLocation",
    "_pytest._code.code.TerminalRepr",
    "_pytest.nodes.Node",
)


def check_pytest(config: pytest.Config) -> None:
    try:
        require("pytest", config, "Config._parser")
        for path in _NAMES:
            package, *names = path.split(".")
            owner = sys.modules[package]  # pytest has imported all of these modules
            for depth, name in enumerate(names, 1):
                require("pytest", owner, ".".join([package, *names[:depth]]))
                owner = getattr(owner, name)
    except PiiguardError as error:
        raise pytest.UsageError(f"piiguard: {error}") from None
