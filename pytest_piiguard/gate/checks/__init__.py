"""Holds the checks. A check is one sort of item, such as a cell or the false alarms of a corpus.

Each module here defines one or two, as subclasses of `base.Scored`. A new module is found by itself, and its
items get floors, baselines, workers and reports. `valid_results` is a short model. Checks measure and never
present: `report/wording.py` may give a check its own words and tables, and has plain ones for any other.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ...model import ItemKey
from .base import Check, Scored


def _all_checks() -> tuple[Check, ...]:
    found = set()
    for module in iter_modules(__path__):
        for value in vars(import_module(f"{__name__}.{module.name}")).values():
            if isinstance(value, type) and issubclass(value, Scored) and "section" in vars(value):
                found.add(value)
    return tuple(sorted(found, key=lambda check: (check.position, check.section)))


CHECKS = _all_checks()
"""These are all checks, in the order of their items and of a report's sections."""


@cache
def check_of(key: ItemKey) -> Check:
    """Finds an item's check. Of several that claim it, the last has it, since a cell may have any name."""
    return next(check for check in reversed(CHECKS) if check.claims(key))
