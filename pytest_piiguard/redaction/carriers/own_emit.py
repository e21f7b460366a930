"""Reads from its source code what a logging handler's own `emit` does with a record."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import FunctionType
from typing import NamedTuple

LOGGING_MODULES = {"logging", "logging.handlers"}


class OwnEmit(NamedTuple):
    """What a handler's own code does with a record."""

    calls_super: bool = False
    may_format: bool = False
    """It uses its formatter, or hands itself to a function that may."""
    reads_message: bool = False
    """It takes the message from the record itself, past any formatter."""


@cache
def own_emit(kind: type) -> OwnEmit:
    """Reads a handler's methods. They are not run, since they may use the network."""
    found: set[str] = set()
    for base in kind.__mro__:
        for name, method in vars(base).items() if base.__module__ not in LOGGING_MODULES else ():
            if isinstance(method, FunctionType) and name not in ("__init__", "filter", "format"):
                with suppress(OSError, SyntaxError):  # without its source, it counts as sending the record
                    found.update(_uses_in(ast.parse(textwrap.dedent(inspect.getsource(method)))))
    reads_message = not found.isdisjoint(("record.getMessage", "record.msg", "record.args"))
    may_format = not found.isdisjoint(("self", "self.format", "self.formatter"))
    return OwnEmit("super().emit" in found, may_format, reads_message)


def _uses_in(method: ast.Module) -> Iterator[str]:
    """Gives what a method reads, as in "self.format" or "record.msg", and "self" if it passes that on."""
    nodes = list(ast.walk(method))
    own = next((node.arg for node in nodes if isinstance(node, ast.arg)), "")
    for node in nodes:
        if isinstance(node, ast.Call) and any(getattr(one, "id", None) == own for one in node.args):
            yield "self"
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            owner = ast.unparse(node.value).partition("(")[0]
            sort = {own: "self", "super": "super()"}.get(owner, "record")
            yield f"{sort}.{node.attr}"
