"""Defines the hooks of a run with --piiguard, from collecting its items to the exit status."""

import json
import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import pytest

from ..corpus.base import corpus_title
from ..detectors import registry
from ..detectors.base import Spec
from ..detectors.registry import ADAPTERS
from ..errors import ConfigError, PiiguardError
from ..report.causes import losses_named
from ..report.files import check_name, decoded, encoded
from ..text.printing import printable, printable_lines
from ..text.progress import ProgressBar
from .afterwards import Explained
from .exits import no_silent_success
from .folding import Folding
from .items import GateCollector, GateItem, ItemResult, path_for_nodes
from .options import Options, options_of
from .parts import check_quick_run, for_workers, part_for, parts_of
from .results import Results
from .selection import chosen_by_user, put_back, select, take_targets
from .startup import listing_in, typed_options

if TYPE_CHECKING:
    from .sharing import Exchange, Sharing


def switch_on(config: pytest.Config) -> None:
    """Plans the gate and registers its hooks. A mistake in the flags or the config is a usage error."""
    if config.option.help or config.option.version:
        return
    targets = take_targets(config)
    with _usage_errors():
        config.pluginmanager.register(_Idle() if targets is None else Gate(config, targets), "piiguard-gate")


def status_after_success(config: pytest.Config) -> pytest.ExitCode:
    """Gives the status of a run that pytest would end with 0. A gate that was asked for must have passed."""
    if config.option.help or config.option.version or not _owes_verdict(config):
        return pytest.ExitCode.OK
    gate = config.pluginmanager.get_plugin("piiguard-gate")
    if isinstance(gate, _Idle) or (gate and gate.passed):
        return pytest.ExitCode.OK
    if gate and gate.passed is False:
        reason = "the gate did not pass, though a plugin or a conftest.py set the status to 0"
    else:
        reason = _why_not_run(config)
    print(f"piiguard: the run is red, because {reason}", file=sys.stderr)
    return pytest.ExitCode.TESTS_FAILED


def _owes_verdict(config: pytest.Config) -> bool:
    """Tells whether this process must end with a verdict. A worker need not, nor a run that only lists."""
    return not hasattr(config, "workerinput") and not listing_in(typed_options(config))


def _why_not_run(config: pytest.Config) -> str:
    if flag := listing_in(config.option):
        return f"{flag}, which is not on the command line, kept the gate from running; take it out of addopts"
    return "a plugin, a conftest.py, a skip mark or pytest.exit() kept items of the gate from running"


@contextmanager
def _usage_errors() -> Iterator[None]:
    try:
        yield
    except PiiguardError as error:
        raise pytest.UsageError(printable_lines(f"piiguard: {error}")) from None


class _Idle:
    """Stands in for the gate when the flag is in addopts and the user has named only test files."""

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.write_line(
            "piiguard: not run, as only test files were named; add the argument piiguard"
        )


class Gate:
    """Adds the gate's items to the collection of one run, and has the last word on its status."""

    def __init__(self, config: pytest.Config, targets: Sequence[str]) -> None:
        options = self._options = options_of(config)
        _check_flags(options)
        self._config, self._process = config, os.getpid()
        worker = getattr(config, "workerinput", None)
        self._is_worker = worker is not None
        progress = ProgressBar(enabled=not self._is_worker)
        config.add_cleanup(progress.close)
        self._parts = parts_of(config, progress)
        self._keys = select([key for part in self._parts for key in part.plan.items], targets)
        if options.quick:
            check_quick_run(options, self._parts, self._keys)
        self._device = registry.device_of(options.detector.spec) if options.gates_detector else None
        if worker and self._device:
            from .workers import take_share_of_machine

            device = take_share_of_machine(self._device, *options.from_controller["place"])
            options.detector.spec = replace(options.detector.spec, device=device)
        self._exchange: Exchange | None = None
        self._sharing: Sharing | None = None
        self._why_no_help = ""
        if channel := options.from_controller.get("channel"):
            from . import sharing

            self._sharing = sharing.Sharing(channel)
            self._parts[0].execution.share_through(self._sharing)
        if worker and options.from_controller["config"] != options.config.place.text:
            for part in self._parts:
                part.execution.refusal = (
                    "a worker has another piiguard config than the controller; copy it there"
                )
        self._results = Results(options, self._parts)
        config.pluginmanager.register(Folding(self._results, options.verbose), "piiguard-folding")
        self._collected: list[GateItem] = []
        self._left_out: set[str] = set()
        """The user has deselected these ids. Every other item must report a verdict."""
        self._overruled = False
        self.passed: bool | None = None
        """This is None until the session has ended with a verdict."""
        self._exit_guard = ExitStack()
        self._exit_guard.enter_context(no_silent_success())  # collection may import the detector
        config.add_cleanup(self._exit_guard.close)

    def pytest_report_header(self) -> str:
        plans = {key: part_for(key, self._parts).plan for key in self._keys}
        versions = {
            key.corpus: plan.corpora.open(key.corpus).version
            for key, plan in plans.items()
            if key not in plan.vanished
        }
        corpora = [corpus_title(name, version) for name, version in versions.items()]
        device = f" on {self._device}" if self._device else ""
        config = self._options.config.place.path or "none"
        return printable(f"piiguard: {self._options.name}{device}; {', '.join(corpora)}; config: {config}")

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result.append(
                GateCollector.from_parent(
                    collector,
                    name="piiguard",
                    nodeid="piiguard",
                    path=path_for_nodes(self._config),
                    keys=self._keys,
                    run_for=lambda key: part_for(key, self._parts).execution.run,
                )
            )
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        self._collected.clear()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item, GateItem):
            self._collected.append(item)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Puts back what others have deselected. It runs before xdist or the terminal counts the items."""
        chosen = chosen_by_user(session, self._collected)
        put_back(session, chosen)
        self._left_out = {str(item.key) for item in set(self._collected).difference(session.items)}
        if self._is_worker:
            self._config.workeroutput["piiguard_left_out"] = sorted(self._left_out)  # type: ignore[attr-defined]
        items = [item for item in session.items if isinstance(item, GateItem)]
        for part in self._parts:
            part.execution.expect([item.key for item in items if part_for(item.key, self._parts) is part])
        if cause := self._options.cause:
            red = (one for part in self._parts for one in part.execution.explain_all())
            losses = cache(partial(losses_named, cause, red))
            for part in self._parts:
                part.execution.losses_to_accept = losses

    def pytest_sessionstart(self) -> None:
        # Not a Python warning, which would show only after the models have loaded.
        terminal: Any = self._config.pluginmanager.get_plugin("terminalreporter")
        if not terminal or not self._options.gates_detector:
            return
        for line in _warnings_for(self._config, self._options.detector.spec):
            terminal.write_line(line, yellow=True)
        for line in self._parts[0].runner.announcements(self._keys):
            terminal.write_line(printable(line), yellow=True)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        from .sharing import Exchange
        from .workers import can_share, place_on_its_machine

        if (
            not self._exchange
            and self._options.gates_detector
            and can_share(node, self._options.detector.spec)
        ):
            self._exchange = Exchange()
            self._config.add_cleanup(self._exchange.close)
        node.workerinput["piiguard"] = {
            **for_workers(self._parts, self._options),
            "place": place_on_its_machine(node),
            "channel": self._exchange and self._exchange.connect(node.gateway),
        }

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Learns from a worker what the user deselected, and what its further calls have shown."""
        if self._exchange:
            self._exchange.disconnect(node.gateway.id)
        output = getattr(node, "workeroutput", {})
        self._left_out.update(output.get("piiguard_left_out", ()))
        if explained := output.get("piiguard_explained"):
            self._results.explained.append(decoded(json.loads(explained), Explained))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from .workers import scheduler_for

        return scheduler_for(config, log)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        if _owes_verdict(self._config) and not listing_in(self._config.option):
            self._results.begin()
        with self._exit_guard:  # which ends with the last item
            result = yield
            if self._sharing and not (session.shouldfail or session.shouldstop):
                self._sharing.retire()
                self._why_no_help = self._parts[0].execution.help_others()
            return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, GateItem) and call.when == "call":
            # Not user_properties, which would end up in JUnit.
            travels = self._is_worker or os.getpid() != self._process  # as under pytest-forked
            report.piiguard = item.result.packed() if item.result and travels else item.result  # type: ignore[attr-defined]
            item.result = None
            part_for(item.key, self._parts).execution.done(item.key)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not self._is_worker and (result := vars(report).pop("piiguard", None)):
            self._results.add(report, ItemResult.unpacked(result) if isinstance(result, str) else result)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._sharing:
            self._sharing.retire()
        may_ask = self._options.gates_detector and session.exitstatus != pytest.ExitCode.INTERRUPTED
        afterwards = self._parts[0].execution.afterwards if may_ask else None
        if afterwards and (worker := getattr(self._config, "workerinput", None)):
            explained = afterwards.explain(may_check=worker["workerid"] == "gw0")
            explained = explained._replace(note=explained.note or self._why_no_help)
            self._config.workeroutput["piiguard_explained"] = encoded(explained)  # type: ignore[attr-defined]
        if not _owes_verdict(self._config) or session.exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        self._results.expect(key for key in self._keys if str(key) not in self._left_out)
        self.passed = self._results.finish(afterwards)
        if not self.passed and session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
            self._overruled = True

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.passed is None:
            return
        terminalreporter.section(printable(f"piiguard: {self._options.name}"))
        for line in self._results.lines():
            terminalreporter.write_line(line)
        if self._overruled:
            terminalreporter.write_line("the run is red because of the gate, which no mark excuses", red=True)
            if self._results.lacks_verdicts:
                terminalreporter.write_line(_why_not_run(self._config), red=True)


def _check_flags(options: Options) -> None:
    """Refuses flags that do not go together, or that would do nothing."""
    if options.accept and not options.update:
        raise ConfigError("--piiguard-accept goes with --snapshot-update")
    if (options.cause or options.reason is not None) and not options.accept:  # reading the cause checks it
        raise ConfigError(f"--piiguard-{'cause' if options.cause else 'reason'} goes with --piiguard-accept")
    if options.reason == "":
        raise ConfigError("--piiguard-reason is empty")
    if options.accept and options.config.settings.require_reason and not options.reason:
        raise (options.config.place / "require_reason").error(
            "--piiguard-accept needs --piiguard-reason=TEXT"
        )
    if not options.gates_detector and options.thresholds:
        raise ConfigError("--piiguard-thresholds does nothing without --piiguard=DETECTOR")
    if not options.gates_detector and options.cache_is_typed:
        raise ConfigError("--piiguard-cache does nothing without --piiguard=DETECTOR")
    options.cache  # noqa: B018  (a cache that cannot be had is a usage error)
    for path in options.reports:
        check_name(path)
    if options.thresholds and not any(path.suffix.lower() == ".json" for path in options.reports):
        raise ConfigError("--piiguard-thresholds goes with --piiguard-report=FILE.json")


def _warnings_for(config: pytest.Config, spec: Spec) -> Iterator[str]:
    """Warns if the run would load many copies of a model."""
    # xdist has replaced "auto" by a number in config.option.
    asked = getattr(config.known_args_namespace, "numprocesses", None)
    workers = len(getattr(config.option, "tx", ()))
    is_large = spec.kind in ADAPTERS and (ADAPTERS[spec.kind].uses_device or "presidio" in spec.kind)
    if asked in ("auto", "logical") and workers > 1 and is_large:
        yield (
            f"piiguard: -n {asked} loads up to {workers} copies of the model, one in each worker; "
            "if memory is short, give a number, such as one for each GPU"
        )
