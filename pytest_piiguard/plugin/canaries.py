"""Provides the `pii_canary` fixture and the `no_pii_leak` marker.

A marked test is watched in each of its phases, and fails if a canary that it planted shows in its logs,
warnings or output. The `leaks` package does the watching and the searching.
"""

import os
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import get_ident
from typing import Any, NamedTuple

import pytest

from ..api.canary import PiiCanary
from ..config.settings import load_config
from ..errors import PiiguardError, require, suggest
from ..leaks.canary import leak_message
from ..leaks.journal import Journal, Output, is_ignored
from ..leaks.scanner import Scanner, leaks_seen
from ..leaks.watch import Descriptors, Watch, running, wait_for
from ..text.printing import printable_lines
from ..visibility.decoding import as_text

MARKER = "no_pii_leak"
_NAME = "piiguard-canaries"
_CANARY = pytest.StashKey[PiiCanary]()
_OPTIONS = {"allow_last_four": (bool,), "allow_hashes": (bool,), "ignore_loggers": (list, tuple)}
_GRACE = 1.0
"""A test waits so many seconds for the threads and processes that it started."""
_LAST_GRACE = 3.0
"""The end of the run waits so many seconds for those that still run."""


def watch_marked_tests(config: pytest.Config) -> None:
    """Registers the hooks that watch marked tests, once."""
    if not config.pluginmanager.has_plugin(_NAME):
        watcher = _Watcher(config)
        config.pluginmanager.register(watcher, _NAME)
        config.pluginmanager.register(_InsideCapture(watcher), f"{_NAME}-streams")


def canary_for(request: pytest.FixtureRequest) -> PiiCanary:
    """Makes a test's `pii_canary`, with the options of its marker."""
    config, item = request.config, request.node
    watch_marked_tests(config)  # a fixture may yet add the marker
    project = load_config(config.invocation_params.dir, config.option.piiguard_config)
    options, settings = _options(item), project.settings
    # Not the node id, which changes with the rootdir.
    item.stash[_CANARY] = canary = PiiCanary(
        f"{request.path.name}::{item.name}",
        allow_last_four=options.get("allow_last_four", settings.allow_last_four),
        allow_hashes=options.get("allow_hashes", settings.allow_hashes),
        config=project,
    )
    return canary


def _options(item: pytest.Item) -> dict[str, Any]:
    """Reads the options of a test's markers, and fails the test for one that is wrong."""
    options: dict[str, Any] = {}
    for marker in reversed(list(item.iter_markers(MARKER))):
        if marker.args:
            pytest.fail(f"{MARKER} takes only keywords: {', '.join(_OPTIONS)}", pytrace=False)
        options |= marker.kwargs
    for name, value in options.items():
        if name not in _OPTIONS:
            pytest.fail(f"{MARKER}: unknown option {name!r}; {suggest(name, _OPTIONS)}", pytrace=False)
        if not isinstance(value, _OPTIONS[name]):
            pytest.fail(f"{MARKER}: {name} must be a {_OPTIONS[name][0].__name__}", pytrace=False)
    return options


def _ignored_loggers(item: pytest.Item) -> tuple[str, ...]:
    ignored: list[str] = []
    for marker in item.iter_markers(MARKER):
        if isinstance(names := marker.kwargs.get("ignore_loggers"), list | tuple):
            ignored += names
    return tuple(ignored)


class _Unfinished(NamedTuple):
    """Is a test that is over, but whose threads or child processes can still leak its canaries."""

    item: pytest.Item
    scanner: Scanner
    workers: set[object]


class _Watcher:
    """Watches and judges marked tests. Its hooks lie outside pytest's capture, so all output is in by
    then.
    """

    def __init__(self, config: pytest.Config) -> None:
        folder = TemporaryDirectory(ignore_cleanup_errors=True)
        path = Path(folder.name, "children.jsonl")
        path.touch()
        self.watch = Watch(Journal(path, os.getpid()))
        self.marked = False
        """The running test has the marker."""
        self._config, self._test_stack = config, ExitStack()
        self._captured: list[Output] = []
        self._descriptors: Descriptors | None = None
        self._workers_before: set[object] = set()
        self._leaked = False
        self._problem = ""
        """This says why the running test cannot be watched."""
        self._unfinished: list[_Unfinished] = []
        self._late_leaks: list[str] = []
        for cleanup in (folder.cleanup, self.watch.stop, self._test_stack.close):
            config.add_cleanup(cleanup)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        with self._phase(item, "setup"):
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        with self._judged(item, "call"), self._phase(item, "call"):
            yield
        if item.get_closest_marker(MARKER):
            _options(item)
            if not self.marked:
                pytest.fail(f"{MARKER} was added after the test began, so nothing was watched", pytrace=False)
            if not _planted(item):
                pytest.fail(f"{MARKER}: the test planted no canary; call pii_canary(ENTITY)", pytrace=False)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None]:
        left: set[object] = set()
        try:
            with self._judged(item, "teardown"):
                with self._phase(item, "teardown"):
                    yield
                if self.marked and _planted(item):
                    left = running() - self._workers_before
                if nextitem is None:
                    wait_for(left.union(*(one.workers for one in self._unfinished)), _LAST_GRACE)
        finally:
            if left and not self._leaked:
                self._unfinished.append(_Unfinished(item, item.stash[_CANARY].scanner(), left))
            self._test_stack.close()
            self.marked, self._leaked, self._captured = False, False, []
            if not self._unfinished:
                self.watch.stop()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self) -> Generator[None, object, object]:
        """Notes what a test reads from capsys or capfd, or writes with one disabled, which pytest never
        sees.
        """
        fixture = yield
        if self.marked and isinstance(fixture, pytest.CaptureFixture):
            read, disabled = fixture.readouterr, fixture.disabled

            def read_and_note() -> Any:
                result = read()
                for name, data in zip(("stdout", "stderr"), result, strict=True):
                    self._note(name, data if isinstance(data, str) else as_text(data))
                return result

            @contextmanager
            def disabled_and_copied() -> Iterator[None]:
                with disabled(), self._copied() if self._pytest_has_descriptors else nullcontext():
                    yield

            fixture.readouterr = read_and_note  # type: ignore[method-assign]
            fixture.disabled = disabled_and_copied  # type: ignore[method-assign]
        return fixture

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Notes the output of a subtest, which has a capture of its own that only its report holds."""
        if self.marked and hasattr(report, "context"):
            for name in ("stdout", "stderr"):
                for _, text in report.get_sections(f"Captured {name} call"):
                    self._note(f"{name} of the subtest {report.head_line}", text)

    @property
    def _pytest_has_descriptors(self) -> bool:
        return getattr(self._config.option, "capture", "no") == "fd"

    def _copied(self) -> AbstractContextManager[None]:
        if not self._descriptors:
            self._descriptors = Descriptors()
            self._config.add_cleanup(self._descriptors.close)
        return self._descriptors.copied(self._note)

    def start(self, item: pytest.Item) -> None:
        """Watches all that is not watched yet. If that cannot be done, the test fails when the phase ends."""
        try:
            require("pytest", item, "Item._report_sections")
            self.watch.start()
        except PiiguardError as error:
            self._problem, self.marked = str(error), False

    def _note(self, stream: str, text: str) -> None:
        self._captured.append(Output(None, stream, text))

    @contextmanager
    def _phase(self, item: pytest.Item, when: str) -> Iterator[None]:
        if not self.marked and when != "teardown" and item.get_closest_marker(MARKER):
            self.marked, self._workers_before = True, running()
            self.watch.journal.owner = os.getpid()  # a plugin may run each test in a fork
            self.watch.logs.ignored = _ignored_loggers(item)
            self._test_stack.enter_context(self.watch.all_warnings())
        if self.marked:
            self.start(item)  # here, for the streams of capsys.disabled()
        with self._listening(item) if self.marked else nullcontext():
            yield
        problem, self._problem = self._problem, ""
        if problem:
            pytest.fail(f"{MARKER}: {problem}", pytrace=False)

    @contextmanager
    def _listening(self, item: pytest.Item) -> Iterator[None]:
        with ExitStack() as stack:
            self.watch.journal.muted = None
            stack.callback(setattr, self.watch.journal, "muted", get_ident())
            stack.callback(self._read_sections, item, len(item._report_sections))
            if not self._pytest_has_descriptors:
                stack.enter_context(self._copied())
            yield
            if self._pytest_has_descriptors and self._descriptors:
                with self._copied():  # takes in what a child wrote after the `disabled()` that started it
                    pass

    def _read_sections(self, item: pytest.Item, first: int) -> None:
        for _, name, text in item._report_sections[first:]:
            if name in ("stdout", "stderr"):
                self._note(name, text)

    @contextmanager
    def _judged(self, item: pytest.Item, when: str) -> Iterator[None]:
        """Fails a phase that leaks. A test that fails by itself keeps that failure, with its leaks beside
        it.
        """
        try:
            yield
        except BaseException:
            item.add_report_section(when, "canaries", self._leaks(item))
            raise
        messages = [self._leaks(item)]
        if when == "teardown":
            messages += self._late_leaks
            self._late_leaks = []
        if any(messages):
            pytest.fail("\n".join(filter(None, messages)), pytrace=False)

    def _leaks(self, item: pytest.Item) -> str:
        """Describes the test's own leaks. Those of earlier tests are kept for the teardown."""
        planted = self.marked and _planted(item)
        if not (planted or self._unfinished):
            return ""
        alive = running()  # asked first, so that all that an ended worker wrote is taken below
        seen, captured, self._captured = self.watch.journal.take(), self._captured, []
        for earlier in self._unfinished[:]:
            if message := _message(earlier.item, earlier.scanner, seen, captured):
                title = f"{earlier.item.nodeid} left a thread or process running, and after that test"
                self._late_leaks.append(f"{printable_lines(title)}\n{message}")
            if message or not earlier.workers & alive:
                self._unfinished.remove(earlier)
        if not planted:
            return ""
        message = _message(item, item.stash[_CANARY].scanner(), seen, captured)
        self._leaked = self._leaked or bool(message)
        return message


class _InsideCapture:
    """Starts the watch inside pytest's capture, where sys.stdout is what the test will write to."""

    def __init__(self, watcher: _Watcher) -> None:
        self._watcher = watcher

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        if self._watcher.marked:
            self._watcher.start(item)
        return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        if not self._watcher.marked:
            return (yield)
        self._watcher.start(item)
        before = running()
        yield
        wait_for(running() - before, _GRACE)
        return None

    pytest_runtest_teardown = pytest_runtest_setup


def _planted(item: pytest.Item) -> bool:
    return _CANARY in item.stash and bool(item.stash[_CANARY].values)


def _message(item: pytest.Item, scanner: Scanner, seen: list[Output], captured: list[Output]) -> str:
    ignored = _ignored_loggers(item)
    counted = [one for one in seen if not is_ignored(one.logger, ignored)]
    return printable_lines(leak_message(leaks_seen(counted, captured, scanner)))
