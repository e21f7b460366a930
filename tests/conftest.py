import gc
import os
import sys
import sysconfig
from importlib import metadata

import pytest
from hypothesis import HealthCheck, settings

from .support.project import Project

# A property test must give the same verdict on every run and on a busy machine.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

MAY_SKIP = ("gpu", "opf_weights")


@pytest.fixture(scope="session", autouse=True)
def _keep_libraries_loaded(tmp_path_factory):
    """pytester unloads all that an inner run imports, but numpy, torch and others cannot be loaded twice."""
    scratch = str(tmp_path_factory.getbasetemp())
    kept = {}  # there are thousands, so each is looked at once

    def unload_scratch_modules(snapshot):
        for name, module in sys.modules.copy().items():
            if kept.get(name) is module:
                continue
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(scratch):
                del sys.modules[name]
            else:
                kept[name] = module

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("_pytest.pytester.SysModulesSnapshot.restore", unload_scratch_modules)
        yield


@pytest.fixture(scope="session", autouse=True)
def _parse_installed_metadata_once():
    """Each inner run asks about every package. What a test installs lies elsewhere, and is read each time."""
    installed = os.path.join(sysconfig.get_path("purelib"), "")

    def once(parse):
        known = {}

        def get(distribution):
            folder = str(distribution._path)
            if not folder.startswith(installed):
                return parse(distribution)
            if folder not in known:
                known[folder] = parse(distribution)
            return known[folder]

        return property(get)

    with pytest.MonkeyPatch.context() as patch:
        for name in ("metadata", "entry_points", "files"):
            patch.setattr(metadata.PathDistribution, name, once(getattr(metadata.Distribution, name).fget))
        yield


@pytest.fixture(scope="module", autouse=True)
def _spare_the_collector():
    """What outlives a file's tests is libraries and caches, and each full collection would visit them all."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def project(pytester, monkeypatch):
    # A test rewrites its detector within one second, which a cached .pyc file would hide.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("COLUMNS", "160")
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    return Project(pytester)


def pytest_addoption(parser):
    parser.addoption(
        "--only-heavy-in",
        action="append",
        default=[],
        metavar="PATH",
        help="leave out the tests of this file or folder that the fast tier runs",
    )


def pytest_configure(config):
    # Hypothesis asks the collector who holds its own generator, and the collector does not see frozen objects.
    config.addinivalue_line("filterwarnings", "ignore:It looks like `register_random` was passed an object")


def pytest_collection_modifyitems(config, items):
    paths = {config.rootpath / path for path in config.getoption("--only-heavy-in")}
    kept, fast = [], []
    for item in items:
        in_tier = not paths.isdisjoint([item.path, *item.path.parents])
        (fast if in_tier and not item.get_closest_marker("heavy") else kept).append(item)
    if fast:
        config.hook.pytest_deselected(items=fast)
        items[:] = kept


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, a test that skips for a missing package or model fails."""
    report = yield
    excused = any(map(item.get_closest_marker, MAY_SKIP)) or "public data" in str(report.longrepr)
    if os.environ.get("CI") and report.skipped and not excused and item.nodeid.startswith("tests/"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
