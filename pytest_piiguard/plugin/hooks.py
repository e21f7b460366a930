"""The hooks of a run with --piiguard."""

import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import pytest

from ..corpus.base import corpus_title
from ..detectors import registry
from ..errors import ConfigError, PiiguardError
from ..report.files import check_name
from ..text.printing import printable, printable_lines
from .arguments import listing_in, typed_options
from .exits import no_silent_success
from .folding import Folding
from .items import GateCollector, GateItem, path_for_nodes
from .options import Options, options_of
from .parcels import Parcel
from .parts import announcements, part_for, parts_of
from .placement import warnings_for, worker_device
from .progress import ProgressBar
from .quick import check_quick_run
from .results import Results
from .selection import chosen_by_user, put_back, select, take_targets


def switch_on(config: pytest.Config) -> None:
    if config.option.help or config.option.version:
        return
    targets = take_targets(config)
    with _usage_errors():
        config.pluginmanager.register(_Idle() if targets is None else Gate(config, targets), "piiguard-gate")


def status_after_success(config: pytest.Config) -> pytest.ExitCode:
    """The last word on a run that pytest would end with 0: a gate that was asked for must have passed."""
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
    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.write_line(
            "piiguard: not run, as only test files were named; add the argument piiguard"
        )


class Gate:
    """The plugin of one run: it adds the items to the collection, and has the last word on the status."""

    def __init__(self, config: pytest.Config, targets: Sequence[str]) -> None:
        options = self._options = options_of(config)
        _check_flags(options)
        self._config = config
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
            options.detector.spec = replace(
                options.detector.spec, device=worker_device(self._device, worker["workerid"])
            )
        if worker and worker["piiguard_config"] != options.config.place.text:
            for part in self._parts:
                part.execution.refuse(
                    "a worker has another piiguard config than the controller; copy it there"
                )
        self._results = Results(options, self._parts)
        config.pluginmanager.register(Folding(self._results, options.verbose), "piiguard-folding")
        self._collected: list[GateItem] = []
        self._left_out: set[str] = set()
        """The ids that the user deselected. Every other item must report a verdict."""
        self._overruled = False
        self.passed: bool | None = None
        """None until the session has ended with a verdict."""
        self._exit_guard = ExitStack()
        self._exit_guard.enter_context(no_silent_success())  # collection may import the detector
        config.add_cleanup(self._exit_guard.close)

    def pytest_report_header(self) -> str:
        plans = {key: part_for(key, self._parts).plan for key in self._keys}
        versions = {
            key.corpus: plan.corpus(key.corpus).version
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
                    run=lambda item: part_for(item.key, self._parts).execution.run(item),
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
        """Comes after every plugin has deselected, and before xdist or the terminal counts the items."""
        chosen = chosen_by_user(session, self._collected)
        put_back(session, chosen)
        self._left_out = {str(item.key) for item in set(self._collected).difference(session.items)}
        if self._is_worker:
            self._config.workeroutput["piiguard_left_out"] = sorted(self._left_out)  # type: ignore[attr-defined]
        items = [item for item in session.items if isinstance(item, GateItem)]
        for part in self._parts:
            part.execution.expect([item.key for item in items if part_for(item.key, self._parts) is part])

    def pytest_sessionstart(self) -> None:
        # Not a Python warning, which would show only after the models have loaded.
        terminal: Any = self._config.pluginmanager.get_plugin("terminalreporter")
        if not terminal or not self._options.gates_detector:
            return
        for line in warnings_for(self._config, self._options.detector.spec):
            terminal.write_line(line, yellow=True)
        for line in announcements(self._parts, self._keys):
            terminal.write_line(printable(line), yellow=True)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """A worker may be on another host. It judges by the controller's files, or not at all."""
        node.workerinput["piiguard_baselines"] = {
            part.name: part.snapshots.copies for part in self._parts if part.snapshots
        }
        node.workerinput["piiguard_versions"] = {
            part.name: part.snapshots.usual_versions for part in self._parts if part.snapshots
        }
        node.workerinput["piiguard_config"] = self._options.config.place.text

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """The controller collects nothing, so it learns from the workers what the user deselected."""
        self._left_out.update(getattr(node, "workeroutput", {}).get("piiguard_left_out", ()))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from .workers import scheduler_for

        return scheduler_for(config, log)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        with self._exit_guard:  # which ends with the last item
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, GateItem) and call.when == "call":
            # Not user_properties, which would end up in JUnit.
            report.piiguard = item.parcel and item.parcel.packed()  # type: ignore[attr-defined]
            item.parcel = None
            part_for(item.key, self._parts).execution.done(item.key)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not self._is_worker and (packed := vars(report).pop("piiguard", None)):
            self._results.add(report, Parcel.unpacked(packed))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not _owes_verdict(self._config) or session.exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        self._results.expect(key for key in self._keys if str(key) not in self._left_out)
        self.passed = self._results.finish()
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
