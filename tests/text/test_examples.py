"""A docstring's example reads "`call` is `value`", and each one is run."""

import re
from importlib import import_module
from pathlib import Path

import pytest

import pytest_piiguard

PACKAGE = Path(pytest_piiguard.__file__).parent
EXAMPLE = re.compile(r"`(\w+\([^`\n]*)` is `([^`\n]+)`")


def examples():
    for pattern in ("entities.py", "text/*.py", "redaction/*.py", "leaks/*.py", "detectors/**/*.py"):
        for path in sorted(PACKAGE.glob(pattern)):
            module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
            for call, value in EXAMPLE.findall(path.read_text(encoding="utf-8")):
                yield pytest.param(module.removesuffix(".__init__"), call, value, id=call)


@pytest.mark.parametrize(("module", "call", "value"), list(examples()))
def test_an_example_gives_what_it_says(module, call, value):
    names = vars(import_module(module))
    assert eval(call, names) == eval(value, names)
