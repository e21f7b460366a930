"""Does what must happen before the gate's own modules are imported, or without them.

That is checking the private names of pytest that the gate uses, starting to watch what a detector reads, and
telling what the user typed for this run from what an ini file, the environment or an @file added.
"""

import os
import shlex
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

import pytest

from ..errors import PiiguardError, require

if TYPE_CHECKING:
    from ..gate.dependencies import Reads


_PRIVATE_NAMES = (
    "_pytest.mark.KeywordMatcher.from_item",
    "_pytest.mark.MarkMatcher.from_markers",
    "_pytest.mark._parse_expression",
    "_pytest._code.code.ReprFileLocation",
    "_pytest._code.code.TerminalRepr",
    "_pytest.nodes.Node",
)
_LISTINGS = {
    "collectonly": "--collect-only",
    "setupplan": "--setup-plan",
    "setuponly": "--setup-only",
    "showfixtures": "--fixtures",
    "show_fixtures_per_test": "--fixtures-per-test",
    "cacheshow": "--cache-show",
    "markers": "--markers",
}
_READS = pytest.StashKey["Reads"]()


def check_pytest(config: pytest.Config) -> None:
    """Refuses a release of pytest that lacks a private name which the gate uses."""
    try:
        require("pytest", config, "Config._parser")
        for path in _PRIVATE_NAMES:
            package, *names = path.split(".")
            owner = sys.modules[package]  # pytest has imported all of these modules
            for depth, name in enumerate(names, 1):
                require("pytest", owner, ".".join([package, *names[:depth]]))
                owner = getattr(owner, name)
    except PiiguardError as error:
        raise pytest.UsageError(f"piiguard: {error}") from None


def reads_of(config: pytest.Config) -> "Reads":
    """Gives the run's one watcher of read files. It starts before a conftest.py can import the detector."""
    from ..gate.dependencies import Reads

    if _READS not in config.stash:
        config.stash[_READS] = Reads()
        config.add_cleanup(config.stash[_READS].close)
    return config.stash[_READS]


def typed_options(config: pytest.Config) -> Namespace:
    """Gives the options of the command line alone. The arguments of pytest.main() count as that."""
    words = [str(word) for word in config.invocation_params.args]
    return config._parser.parse_known_args([word for word in words if not word.startswith("@")])


def flag_is_for_this_run(config: pytest.Config) -> bool:
    """Tells whether anything but the project's ini file switches the gate on."""
    words = [*shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *map(str, config.invocation_params.args)]
    given = config._parser.parse_known_args(words)
    if given.piiguard is not None or given.piiguard_roundtrip is not None:
        return True
    return any("--piiguard" in override for override in given.override_ini or ())


def listing_in(options: Namespace) -> str | None:
    """Names the flag, if any, that makes pytest list something and run no test."""
    for name, flag in _LISTINGS.items():
        if getattr(options, name, None):
            return flag
    return None
