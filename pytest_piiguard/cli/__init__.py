"""Runs the `piiguard` command, which holds the tools around the gate. The gate itself runs under pytest.

This package only parses arguments, reads inputs and prints or writes results. The work is done in `corpus`,
`diagnosis`, `report` and `study`.

- `check` has `check`, which finds what leaks today.
- `init` has `init`. `setting_up` takes its steps, `config_editing` adds to the user's TOML, and
  `workflows` writes the files for CI.
- `corpora` has `list`, `export` and `generate`.
- `reports` has `report`, `merge`, `compare`, `thresholds` and `floors`, which start from JSON reports, and
  `diff`, which starts from baselines.
- `curve` has `curve`.
- `advice` has `fertility` and `advise`.
- `arguments` has the options and messages that several commands share.

Each module of commands adds them in `register(commands)`, and sets `run` to the function that carries one
out. `main` calls that function with the parsed options. It may return an exit status, and None means 0.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import metadata

from ..errors import PiiguardError
from ..text.printing import printable_lines
from . import advice, check, corpora, curve, init, reports


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit status. A `PiiguardError` is printed, and gives the status 2."""
    parser = argparse.ArgumentParser(
        prog="piiguard", description="Tools around the gate. The gate itself is pytest --piiguard=DETECTOR."
    )
    parser.add_argument("--version", action="version", version=metadata.version("pytest-piiguard"))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    check.register(commands)
    init.register(commands)
    corpora.register(commands)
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
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `piiguard export core | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status or 0
