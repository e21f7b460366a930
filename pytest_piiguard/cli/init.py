"""Runs `piiguard init`, which records a detector and writes the config and the workflow that fit it."""

import argparse
from typing import Any

from .arguments import add_detector_options, in_our_flags


def register(commands: Any) -> None:
    command = commands.add_parser("init", help="record a detector, and write its config and a CI workflow")
    add_detector_options(command, "default: those of the config, or en")
    command.add_argument("--ci", choices=("github", "gitlab"), help="write a workflow too")
    command.set_defaults(run=_init)


def _init(options: argparse.Namespace) -> None:
    from .setting_up import set_up  # imported here, so that the other commands start without it

    with in_our_flags():
        set_up(options)
