"""Identifiers with a structure that a pattern cannot express, one module for each country.

A pack names a scheme as `{@pl.pesel}`: the `Scheme` called PESEL in the module `pl`. The rules are written
from the standards and use no validation library, so that a corpus shares no mistake with a detector.
"""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from random import Random
from typing import NamedTuple


class Scheme(NamedTuple):
    make: Callable[[Random], str]
    """A valid value in its compact spelling."""
    passes: Callable[[str], bool] | None = None
    """Whether a string of ASCII digits and capitals has the length and checksum, if there is one."""


def all_schemes() -> dict[str, Scheme]:
    schemes = {}
    for module in iter_modules(__path__):
        for name, value in vars(import_module(f"{__name__}.{module.name}")).items():
            if isinstance(value, Scheme):
                schemes[f"{module.name}.{name.lower()}"] = value
    return schemes
