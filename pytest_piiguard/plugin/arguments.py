"""Tells what the user typed for this run from what an ini file, the environment or an @file added."""

import os
import shlex
from argparse import Namespace

import pytest

_LISTINGS = {
    "collectonly": "--collect-only",
    "setupplan": "--setup-plan",
    "setuponly": "--setup-only",
    "showfixtures": "--fixtures",
    "show_fixtures_per_test": "--fixtures-per-test",
    "cacheshow": "--cache-show",
    "markers": "--markers",
}


def typed_options(config: pytest.Config) -> Namespace:
    """The options of the command line alone. The arguments of pytest.main() are that run's command line."""
    words = [str(word) for word in config.invocation_params.args]
    return config._parser.parse_known_args([word for word in words if not word.startswith("@")])


def flag_is_for_this_run(config: pytest.Config) -> bool:
    """False if only the project's ini file switches the gate on."""
    words = [*shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *map(str, config.invocation_params.args)]
    given = config._parser.parse_known_args(words)
    if given.piiguard is not None or given.piiguard_roundtrip is not None:
        return True
    return any("--piiguard" in override for override in given.override_ini or ())


def listing_in(options: Namespace) -> str | None:
    """The flag, if any, that makes pytest list something and run no test."""
    for name, flag in _LISTINGS.items():
        if getattr(options, name, None):
            return flag
    return None
