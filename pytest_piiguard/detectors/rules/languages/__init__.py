"""One table for each language, imported when the language is first used."""

from importlib import import_module
from itertools import chain
from pkgutil import iter_modules

from ..table import Identifier, Language

LANGUAGES = tuple(module.name for module in iter_modules(__path__) if module.name != "common")


def identifiers_of(language: str) -> list[Identifier]:
    return list(chain.from_iterable(table.identifiers for table in tables_for(language)))


def tables_for(language: str) -> list[Language]:
    """The language's own table, if it has one, and then the common one."""
    names = (language, "common") if language in LANGUAGES else ("common",)
    return [import_module(f"{__name__}.{name}").TABLE for name in names]
