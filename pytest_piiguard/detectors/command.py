"""Provides `exec:COMMAND`, which runs a guard in any language as one long-lived process.

Each line to its standard input is `{"input": ..., "language": ...}`. It answers each with one line: as JSON,
what a Python function would have returned. Anything else is an error, which shows its standard error unless
the process has been given private text.
"""

import json
import math
import os
import shlex
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO, Any, NoReturn

from ..errors import DetectorError
from ..model import Answer, Document
from ..text.offsets import OffsetUnit
from .base import TEXT, Detector, Setup, Spec
from .calling import Stopped
from .carried import CarriedDetector, carrier_for
from .results import ResultReader

_LINES_SHOWN = 12
_LONGEST_LINE = 300
_SECONDS_TO_END = 1.0
_LEAST_WAIT, _LONGEST_WAIT = 0.03, 5.0
_TIMES_KEPT = 20
_ONE_TOO_MANY = "wrote a line that nothing had asked for; logs and greetings belong on its standard error"
_WATCHDOG = 'read _; kill -9 "-$1"'
"""This waits for its input to close, which happens however we end, and then kills a group of processes."""


@dataclass(frozen=True)
class CommandOptions:
    """Holds what the config can set for a command."""

    version: str = ""
    timeout: float = 60.0
    """It has so many seconds for each line. The first line's include its start."""
    offsets: OffsetUnit | None = None
    """Its spans count in this unit, if not as a Python function's would. JavaScript's are "utf-16"."""


class Command:
    """Asks a process one line at a time. It starts the process when that is needed, also after a failure."""

    def __init__(self, words: Sequence[str], folder: Path, timeout: float) -> None:
        self._words, self._folder, self._timeout = words, folder, timeout
        self._process: _Process | None = None
        self.has_hung = False
        """If this is set, nothing more is sent, since each further text might take the whole time-out."""

    def __call__(self, payload: Any, language: str) -> Any:
        """Returns the process's result for a payload. A stream's chunks go as a list."""
        if self.has_hung:
            raise Stopped("nothing more is sent, since the command has hung")
        payload = list(payload) if isinstance(payload, Iterator) else payload
        line = json.dumps({"input": payload, "language": language}, default=str).encode() + b"\n"
        process = self._process = self._process or _Process(self._words, self._folder)
        if not process.replies.empty():
            self._fail(process, process.replies.get(), _ONE_TOO_MANY)
        try:
            started = monotonic()
            process.questions.put(line)
            reply = process.replies.get(timeout=self._timeout)
            process.seconds.append(monotonic() - started)
        except Empty:
            self.has_hung = True
            problem = f"gave no line in {self._timeout:g} seconds, which timeout sets; is its output flushed?"
            self._fail(process, None, problem)
        except BaseException:  # its late reply would be taken for the next text's
            self.close()
            raise
        try:
            return json.loads(reply.decode("utf-8-sig"))
        except ValueError:
            self._fail(
                process, reply, "wrote a line that is not JSON in UTF-8; logs belong on its standard error"
            )

    def settle(self) -> None:
        """Raises if one more line comes in twice the time that an answer has taken of late.

        After a line that nothing asked for, such as a greeting, each answer is taken for the next text's.
        The last one is then still to come.
        """
        if (process := self._process) and process.seconds:
            slowest = max(
                list(process.seconds)[1:], default=_SECONDS_TO_END / 4
            )  # the first may have its start
            process.seconds.clear()
            with suppress(Empty):
                if line := process.replies.get(timeout=min(2 * slowest + _LEAST_WAIT, _LONGEST_WAIT)):
                    self._fail(process, line, _ONE_TOO_MANY)
                self.close()

    def close(self) -> None:
        """Ends the process, with all that it has started."""
        if self._process:
            self._process.stop()
            self._process = None

    def _fail(self, process: "_Process", line: bytes | None, problem: str) -> NoReturn:
        """Ends the process and raises. An empty `line` says that it has closed its output."""
        self.close()
        if line == b"":
            problem = f"ended with status {process.status} and gave no answer"
        error = (Stopped if self.has_hung else DetectorError)(f"the command {problem}")
        shown = [f"  stdout: {_clipped(line)}"] if line else []
        shown += [f"  stderr: {_clipped(one)}" for one in process.errors if one.strip()]
        error.quoted = "\n".join(shown)
        raise error from None


class _Process:
    """Runs the command, with a thread on each pipe so that no read or write can block us."""

    def __init__(self, words: Sequence[str], folder: Path) -> None:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(words, -1, None, pipe, pipe, pipe, cwd=folder, start_new_session=True)
        except OSError as error:
            raise DetectorError(f"the command {words[0]} cannot be started: {error.strerror}") from None
        self._process = process
        self.questions: SimpleQueue[bytes] = SimpleQueue()
        self.replies: SimpleQueue[bytes] = SimpleQueue()
        """This gets each line of its output, and an empty one at the end."""
        self.seconds: deque[float] = deque(maxlen=_TIMES_KEPT)
        """The last answers took so long."""
        self.errors: deque[bytes] = deque(maxlen=_LINES_SHOWN)
        watchdog = None
        if os.name == "posix":
            command = ["/bin/sh", "-c", _WATCHDOG, "sh", str(process.pid)]
            nowhere = subprocess.DEVNULL
            watchdog = subprocess.Popen(command, -1, None, pipe, nowhere, nowhere, start_new_session=True)
        _in_a_thread(_write_lines, process.stdin, self.questions)
        output_reader = _in_a_thread(_read_lines, process.stdout, self.replies.put)
        _in_a_thread(_report_the_end, process, output_reader, self.replies)
        reader = _in_a_thread(_read_lines, process.stderr, self.errors.append)
        self.stop = weakref.finalize(self, _stop, process, watchdog, self.questions, reader)

    @property
    def status(self) -> int:
        return self._process.returncode


def _in_a_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _write_lines(pipe: IO[bytes], lines: "SimpleQueue[bytes]") -> None:
    with suppress(OSError), pipe:
        while line := lines.get():
            pipe.write(line)
            pipe.flush()


def _read_lines(pipe: IO[bytes], take: Callable[[bytes], None]) -> None:
    with pipe:
        for line in pipe:
            take(line)
    take(b"")


def _report_the_end(
    process: "subprocess.Popen[bytes]", output_reader: threading.Thread, replies: "SimpleQueue[bytes]"
) -> None:
    """Says that a process has ended, even if a child of it keeps its output open."""
    process.wait()
    output_reader.join(_SECONDS_TO_END / 4)
    replies.put(b"")


def _stop(
    process: "subprocess.Popen[bytes]",
    watchdog: "subprocess.Popen[bytes] | None",
    questions: "SimpleQueue[bytes]",
    error_reader: threading.Thread,
) -> None:
    """Closes a process's input, gives it a moment to end by itself, and kills what is left of its group."""
    questions.put(b"")
    with suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_END)
    if watchdog:
        watchdog.communicate()
    process.kill()
    process.wait()
    error_reader.join(_SECONDS_TO_END)


def _clipped(line: bytes) -> str:
    return line.decode(errors="replace").rstrip()[:_LONGEST_LINE]


class CommandDetector(Detector):
    """Gives plain text to a command, which answers with spans or with the redacted text."""

    declares_version = True

    def __init__(self, command: Command, options: CommandOptions, versions: dict[str, str]) -> None:
        self._command, self._versions = command, versions
        self._results = ResultReader(unit=options.offsets)

    def prepare(self, language: str) -> Setup:
        """Returns the versions, and whether the results so far had labels."""
        return self._results.setup(self._versions)

    def answer(self, documents: Sequence[Document]) -> list[Answer]:
        return [
            self._results.read(one.text, self._command(one.text, one.language_for_detectors), self.policy)
            for one in documents
        ]

    def settle(self) -> None:
        self._command.settle()

    def close(self) -> None:
        self._command.close()


class CarriedCommand(CarriedDetector):
    """Gives a command the payloads of a carrier."""

    send: Command

    def settle(self) -> None:
        self.send.settle()

    def close(self) -> None:
        self.send.close()


def load(spec: Spec) -> Detector:
    """Builds the detector, with the carrier that its spec names. The first text starts the process."""
    options = spec.read_options(CommandOptions)
    if not 0 < options.timeout < math.inf:
        raise (spec.place / "timeout").error("must be a number of seconds above 0")
    command = Command(words_of(spec), spec.folder, options.timeout)
    versions = {"version": options.version} if options.version else {}
    if spec.takes == TEXT:
        return CommandDetector(command, options, versions)
    return CarriedCommand(carrier_for(spec), command, versions)


def words_of(spec: Spec) -> list[str]:
    """Splits the command as a shell would. No shell runs it."""
    try:
        words = shlex.split(spec.argument, posix=os.name == "posix")
    except ValueError as error:
        raise spec.place.error(f"the command cannot be read: {str(error).lower()}") from None
    if not words:
        raise spec.place.error("the detector 'exec' is written exec:COMMAND")
    return words
