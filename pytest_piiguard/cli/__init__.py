"""The `piiguard` command. Each module here adds its subcommands with `register(commands)`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import metadata

from ..errors import PiiguardError
from ..text.printing import printable_lines
from . import advice, corpora, curve, diff, merge, reports


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="piiguard", description="Tools around the gate. The gate itself is pytest --piiguard=DETECTOR."
    )
    parser.add_argument("--version", action="version", version=metadata.version("pytest-piiguard"))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    corpora.register(commands)
    merge.register(commands)
    diff.register(commands)
    reports.register(commands)
    curve.register(commands)
    advice.register(commands)
    options = parser.parse_args(arguments)
    try:
        status: int | None = options.run(options)
        sys.stdout.flush()
    except PiiguardError as error:
        print(printable_lines(f"piiguard: {error}"), file=sys.stderr)
        return 2
    except BrokenPipeError:  # as in `piiguard export core | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status or 0
