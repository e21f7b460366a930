"""Joins the gate, the fixtures and the canaries to pytest. No other package imports pytest.

Every pytest run imports this module, so it holds the flags and the fixtures and little else. The rest is
loaded only if a flag, a fixture or a marker asks for it. A run with --piiguard then goes like this:

1. `startup` checks the release of pytest, and `options` reads the command line and the config.
2. `parts` makes the plan and the runner, for the detector and for a pseudonymiser.
3. `hooks` adds the `items` to the collection, and `selection` keeps anything but the user from dropping one.
4. `execution` runs and judges each item. Under xdist a worker does that, as `workers` schedules it.
   Through `sharing`, a worker that has no items left takes parts of the others' corpora.
5. `results` gathers them in the controlling process. It explains failures, has `snapshots` write the
   baseline, and writes the reports. `folding` shortens a long list of failures.
6. `afterwards` asks the detector for the shortest inputs that explain a red run.
7. `hooks` and `exits` see to it that a gate which did not pass never ends with the status 0.

`canaries` is the `no_pii_leak` marker, which needs no gate.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from collections.abc import Callable, Generator

    from ..api import Case, PiiCanary, PiiDetector, PiiFaker


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # To rewrite our asserts, pytest would compile each module anew: a quarter of a second in every CI job.
    getattr(pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("pytest_piiguard")

    add = parser.getgroup("piiguard", "piiguard: what to test").addoption
    add("--piiguard", metavar="DETECTOR", help="gate this detector; `piiguard list` names the built-in ones")
    add(
        "--piiguard-takes",
        metavar="SHAPE",
        help="your guard takes text, stream, messages, json, log, table, span, "
        "or the request of an API: anthropic, responses, gemini, mcp",
    )
    add(
        "--piiguard-roundtrip",
        metavar="MODULE:ATTRIBUTE",
        help="gate these mask and restore functions, or the strategy exact, lemma or inflected",
    )
    add("--piiguard-corpus", metavar="NAME_OR_PATH", action="append", help="replaces `corpora`; repeatable")
    add("--piiguard-lang", metavar="pl,de", action="append", help="replaces `languages`")
    add("--piiguard-config", metavar="FILE", help="default: the nearest pyproject.toml with [tool.piiguard]")

    add = parser.getgroup("piiguard-baseline", "piiguard: accepting a change").addoption
    add("--piiguard-accept", action="store_true", help="with --snapshot-update: also record regressions")
    add("--piiguard-cause", metavar="CAUSE", help="accept only this group of losses, as a failure prints it")
    add("--piiguard-reason", metavar="TEXT", help="why it is accepted; this is kept with the baseline")

    add = parser.getgroup("piiguard-speed", "piiguard: running faster").addoption
    add("--piiguard-quick", action="store_true", help="run a fixed tenth of each built-in corpus")
    add("--piiguard-cache", action="store_true", help="keep predictions in pytest's cache and reuse them")
    add("--piiguard-device", metavar="DEVICE", default="auto", help="auto, cpu, cuda[:N] or mps")

    add = parser.getgroup("piiguard-reports", "piiguard: reading the results").addoption
    add("--piiguard-report", metavar="FILE", action="append", help="write .json, .md or .html; repeatable")
    add("--piiguard-show-values", action="store_true", help="print values from your own corpora")
    add(
        "--piiguard-thresholds", action="store_true", help="also run the dev split, for `piiguard thresholds`"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options = early_config.known_args_namespace
    if options.piiguard_cache and options.piiguard is not None:
        from .startup import reads_of

        reads_of(early_config)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "piiguard: an item of the PII detector gate")
    config.addinivalue_line(
        "markers",
        "no_pii_leak(allow_last_four, allow_hashes, ignore_loggers): "
        "fail if a canary is logged, printed or warned",
    )
    if _gate_is_on(config) or config.option.piiguard_cache or config.option.piiguard_quick:
        from .startup import check_pytest

        check_pytest(config)
    if _gate_is_on(config):
        from .hooks import switch_on

        switch_on(config)
    elif any(one.partition("::")[0] == "piiguard" for one in config.args) and not os.path.exists("piiguard"):
        raise pytest.UsageError("the piiguard items need a detector: add --piiguard=DETECTOR")
    elif flags := [
        name
        for name in ("corpus", "lang", "report", "accept", "cause", "reason", "thresholds", "takes")
        if config.getoption(f"piiguard_{name}")
    ]:
        raise pytest.UsageError(f"--piiguard-{flags[0]} does nothing without --piiguard=DETECTOR")
    elif config.option.piiguard_cache or config.option.piiguard_quick:
        from .startup import typed_options

        for name in ("cache", "quick"):  # in addopts they are settings for the runs that do gate
            if getattr(typed_options(config), f"piiguard_{name}"):
                raise pytest.UsageError(f"--piiguard-{name} does nothing without --piiguard=DETECTOR")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    status = yield
    if status == pytest.ExitCode.OK and _gate_is_on(config):
        from .hooks import status_after_success

        return status_after_success(config)
    return status


def _gate_is_on(config: pytest.Config) -> bool:
    return config.option.piiguard is not None or config.option.piiguard_roundtrip is not None


def pytest_collection_finish(session: pytest.Session) -> None:
    if any(item.get_closest_marker("no_pii_leak") for item in session.items):
        from .canaries import watch_marked_tests

        watch_marked_tests(session.config)


@pytest.fixture
def pii_canary(request: pytest.FixtureRequest) -> PiiCanary:
    """Plants a value that no_pii_leak and assert_absent() look for: pii_canary("PESEL", language="pl")."""
    from .canaries import canary_for

    return canary_for(request)


@pytest.fixture(scope="session")
def pii_corpus(pytestconfig: pytest.Config) -> Callable[..., list[Case]]:
    """Selects gold values: pii_corpus(language="pl", entity="PERSON", case="loc")."""
    from .options import options_of

    return options_of(pytestconfig).cases.values


@pytest.fixture(scope="session")
def pii_negatives(pytestconfig: pytest.Config) -> Callable[..., list[Case]]:
    """Selects hard negatives: pii_negatives(language="pl", kind="order_number")."""
    from .options import options_of

    return options_of(pytestconfig).cases.negatives


@pytest.fixture
def pii_faker(request: pytest.FixtureRequest) -> PiiFaker:
    """Makes valid values, the same for this test on every run: pii_faker("PESEL", language="pl")."""
    from ..api import PiiFaker
    from ..config.settings import load_config

    config = load_config(request.config.invocation_params.dir, request.config.option.piiguard_config)
    # Not the node id, which changes with the rootdir.
    return PiiFaker(seed=f"{request.path.name}::{request.node.name}", config=config)


@pytest.fixture(scope="session")
def pii_detector(pytestconfig: pytest.Config) -> PiiDetector:
    """Gives the detector of --piiguard, or else the config's `detector`, with detect() and evaluate()."""
    from .options import options_of

    return options_of(pytestconfig).detector
