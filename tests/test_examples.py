"""A docstring's example reads "`call` is `value`", and each one is run."""

import ast
import re
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

import pytest_piiguard

PACKAGE = Path(pytest_piiguard.__file__).parent
EXAMPLE = re.compile(r"`(\w+\([^`\n]*)` is `([^`\n]+)`")


def examples():
    for path in sorted(PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for call, value in EXAMPLE.findall(path.read_text(encoding="utf-8")):
            yield pytest.param(module.removesuffix(".__init__"), call, value, id=call)


@pytest.mark.parametrize(("module", "call", "value"), list(examples()))
def test_an_example_gives_what_it_says(module, call, value):
    names = vars(import_module(module))
    assert eval(call, names) == eval(value, names)


def test_every_module_can_be_the_first_to_be_imported():
    """mypy does not see a cycle of imports, which fails only when the modules are imported in some order."""
    imports = {}
    for path in PACKAGE.rglob("*.py"):
        package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
        nodes = [node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.ImportFrom)]
        module = f"{package}.{path.stem}".removesuffix(".__init__")
        imports[module] = {
            resolve_name("." * node.level + node.module, package) for node in nodes if node.module
        }
    assert len(list(TopologicalSorter(imports).static_order())) >= len(imports)
