"""Every public name has an example in its docstring, and the example is right."""

import doctest
import sys

import pytest

import pytest_piiguard


@pytest.mark.parametrize("name", pytest_piiguard.__all__)
@pytest.mark.usefixtures("faker_installed")
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(pytest_piiguard, name)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for example in doctest.DocTestFinder().find(public, globs=vars(sys.modules[public.__module__])):
        runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
