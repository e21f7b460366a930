"""Runs the `piiguard` command as `python -m pytest_piiguard.cli`."""

from . import main

raise SystemExit(main())
