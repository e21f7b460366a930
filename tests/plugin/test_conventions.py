"""The gate's items keep to what pytest's flags, plugins and conftests expect of any test."""

import pytest

from ..support.project import PESELS


@pytest.mark.parametrize("has_config", [True, False])
@pytest.mark.parametrize("flag", ["--nf", "--ff", "--sw", "--durations=0", "--setup-show"])
def test_pytests_own_flags(project, flag, has_config):
    if not has_config:
        (project.path / "pyproject.toml").unlink()
    project.record(flag, "--piiguard-corpus=tickets.jsonl").assert_outcomes(passed=2)


@pytest.mark.parametrize(
    "expression",
    [
        "item.module.__name__, item.module.__file__, item.cls, item.instance",
        "item.function.__name__, item.function.__doc__.strip(), inspect.signature(item.obj), item.obj.__code__",
        "item.originalname.lower(), item.funcargs.get('page'), item.fixturenames + ['db']",
        "item.parent.obj.__doc__, getattr(item, 'callspec', None)",
        "item.fspath.mtime(), item.path.read_text(), item.path.relative_to(config.rootpath).parts[0]",
    ],
)
def test_a_conftest_may_read_what_any_test_has(project, expression):
    project.pytester.makeconftest(
        f"import inspect\ndef pytest_collection_modifyitems(config, items):\n    for item in items: {expression}"
    )
    project.record().assert_outcomes(passed=2)


def test_a_conftests_setup_for_its_own_tests_does_not_apply(project):
    project.pytester.makeconftest("def pytest_runtest_setup():\n    1 / 0")
    project.record().assert_outcomes(passed=2)


def test_every_worker_may_record_the_same_baseline(project):
    project.record("-n2", "--dist=each", subprocess=True).assert_outcomes(passed=4)
    project.run().assert_outcomes(passed=2)


def test_a_leak_on_one_worker_stays_in_the_report(project):
    project.record()
    project.detector(
        "import os, time\ndef detect(text):\n    if os.environ['PYTEST_XDIST_WORKER'] == 'gw0':\n        return []\n"
        f"    time.sleep(0.2)\n    return [(13, 24, 'PESEL')] * (text[13:24] in {PESELS})"
    )
    assert not project.report("-n2", "--dist=each", subprocess=True)["passed"]


def test_an_update_removes_what_a_killed_update_left(project):
    project.pytester.makeconftest("import os\nos.replace = lambda *paths: os.kill(os.getpid(), 9)")
    project.run("--snapshot-update", subprocess=True)
    assert [path.suffix for path in project.baselines()] == [".tmp"]
    (project.path / "conftest.py").unlink()
    project.record()
    assert sorted(path.name for path in project.baselines()) == ["manifest.json", "pl.txt"]


def test_a_cache_folder_that_cannot_be_made_is_a_usage_error(project):
    result = project.run("--piiguard-cache", "-o", "cache_dir=mine.py/cache")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--piiguard-cache cannot write to *mine.py*-o cache_dir=FOLDER"])


@pytest.mark.parametrize("others", [[], ["--piiguard-roundtrip=exact"]])
def test_a_typed_cache_flag_needs_a_detector(project, others):
    result = project.pytester.runpytest("--piiguard-cache", *others)
    result.stderr.fnmatch_lines(["*--piiguard-cache does nothing without --piiguard=DETECTOR"])


def test_the_cache_flag_may_wait_in_addopts(project):
    project.pytester.makeini("[pytest]\naddopts = --piiguard-cache")
    project.pytester.makepyfile("def test_own():\n    assert 1 + 1 == 2")
    project.pytester.runpytest().assert_outcomes(passed=1)
