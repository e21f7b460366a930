"""Lets an xdist worker that has run out of items take parts of another worker's corpus.

Each worker has a channel of execnet to the controller, where the `Exchange` passes messages on. So workers
need share no folder. A worker that starts on a large corpus is its *owner*:

1. The owner tells all that it has an `offer`, and in which language.
2. A helper loads the detector, and asks the owner to `lend` a part.
3. The owner works through the parts itself. A thread of its own sends the next `part` to whoever asks.
4. The helper sends the `result` back, and asks again. If it fails or dies, it is `gone`, and the owner does
   that part after all.
5. The owner tells all to `withdraw` the offer. When every worker is `idle`, the exchange says `end`.

Who does which part depends on the clock, and nothing else does.
"""

import copyreg
import io
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from time import perf_counter
from types import MappingProxyType
from typing import Any, Literal, TypeVar

from ..detectors.timeouts import Alarm, Hang
from ..errors import PiiguardError
from ..gate.sharing import Job

P = TypeVar("P")
R = TypeVar("R")

Kind = Literal["offer", "withdraw", "lend", "part", "result", "idle", "gone", "end"]
_ALL = ""
_NO_LIMIT = 1e8
_WORTH_SENDING = 0.01
"""A part that takes fewer seconds is done sooner than it is sent."""


class Exchange:
    """Passes the workers' messages on, in the controlling process."""

    def __init__(self) -> None:
        self._channels: dict[str, Any] = {}
        self._busy: set[str] = set()
        # Sending from execnet's own threads could leave two of them waiting for each other.
        self._messages: SimpleQueue[tuple[str, str, Kind, Any] | None] = SimpleQueue()
        threading.Thread(target=self._pass_on, name="piiguard-exchange", daemon=True).start()

    def connect(self, gateway: Any) -> Any:
        """Opens a worker's channel, and returns it so that it can be sent there."""
        channel = self._channels[gateway.id] = gateway.newchannel()
        self._busy.add(gateway.id)
        channel.setcallback(lambda message: self._messages.put((gateway.id, *message)))
        return channel

    def disconnect(self, worker: str) -> None:
        """Tells the others that a worker has ended, or has died."""
        self._messages.put((worker, _ALL, "gone", None))

    def close(self) -> None:
        self._messages.put(None)

    def _pass_on(self) -> None:
        while message := self._messages.get():
            sender, to, kind, content = message
            self._send(sender, to, kind, content)
            if kind in ("idle", "gone"):
                self._busy.discard(sender)
                if not self._busy:
                    self._send("", _ALL, "end", None)

    def _send(self, sender: str, to: str, kind: Kind, content: object) -> None:
        for worker, channel in list(self._channels.items()):
            if worker != sender and to in (worker, _ALL):
                with suppress(OSError):  # it has gone, which all hear in turn
                    channel.send((sender, kind, content))


@dataclass
class _Work:
    """Holds the parts of the job that an owner is at."""

    job: Job
    parts: Sequence[Any]
    open: deque[int]
    lent: dict[str, int] = field(default_factory=dict)
    results: dict[int, Any] = field(default_factory=dict)
    """A helper's result stands here as the bytes that it sent."""
    is_worth_sending: bool = True


class Sharing:
    """Is a worker's end of the exchange. It serves as an owner first, and as a helper afterwards."""

    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._changed = threading.Condition()
        """This guards all of the following."""
        self._is_offering = False
        self._unsent_offer: str | None = None
        self._work: _Work | None = None
        self._asking: list[str] = []
        """These helpers wait for a part of ours."""
        self._offers: dict[str, str] = {}
        """This has the language of each other worker's offer."""
        self._part: bytes | None = None
        self._lender: str | None = None
        """This worker has lent us the part, and still waits for its result."""
        self._gone: set[str] = set()
        self._has_ended = False
        threading.Thread(target=self._listen, name="piiguard-sharing", daemon=True).start()

    def _send(self, to: str, kind: Kind, content: object = None) -> None:
        with suppress(OSError):  # the controller has gone, and `_listen` ends all waiting
            self._channel.send((to, kind, content))

    def _listen(self) -> None:
        try:
            for sender, kind, content in self._channel:
                with self._changed:
                    self._receive(sender, kind, content)
                    self._lend()
                    self._changed.notify_all()
        finally:
            with self._changed:
                self._has_ended = True
                for helper in list(self._work.lent) if self._work else ():
                    self._receive(helper, "gone", None)
                self._changed.notify_all()

    def _receive(self, sender: str, kind: Kind, content: Any) -> None:
        if kind == "offer":
            self._offers[sender] = content
        elif kind == "lend":
            self._asking.append(sender)
        elif kind == "part":
            self._part, self._lender = content, sender
        elif kind == "end":
            self._has_ended = True
        if kind in ("withdraw", "gone"):
            self._offers.pop(sender, None)
            self._lender = None if sender == self._lender else self._lender
        if kind == "gone":
            self._gone.add(sender)
            self._asking = [one for one in self._asking if one != sender]
        if kind in ("result", "gone") and self._work and sender in self._work.lent:
            number = self._work.lent.pop(sender)
            if kind == "result":
                self._work.results[number] = content
            else:
                self._work.open.appendleft(number)

    # The owner

    @contextmanager
    def offering(self, language: str, at_once: bool) -> Iterator[None]:
        """Has the helpers get ready for a language, and stand by for parts until the block ends.

        Unless `at_once`, they hear of it only when this worker has done a part. By then its detector has
        taken whatever only one process can have, such as a lock or a port.
        """
        self._is_offering, self._unsent_offer = True, language
        if at_once:
            self._send_offer()
        try:
            yield
        finally:
            self._send(_ALL, "withdraw")
            with self._changed:
                self._is_offering, self._unsent_offer, self._work = False, None, None
                self._lend()

    def _send_offer(self) -> None:
        if self._unsent_offer is not None:
            self._send(_ALL, "offer", self._unsent_offer)
            self._unsent_offer = None

    def map(self, job: Job, work: Callable[[P], R], parts: Sequence[P]) -> Iterator[R]:
        """Yields the result of each part. It raises the error of the first part that has one."""
        shared = _Work(job, parts, deque(range(1, len(parts))))
        with self._changed:
            self._work = shared
            self._lend()
        own: int | None = 0
        for number in range(len(parts)):
            while own is not None or (own := self._next_own(shared, number)) is not None:
                started = perf_counter()
                result = _attempt(partial(work, parts[own]))
                self._send_offer()
                with self._changed:
                    # The first part of a search may be empty, and so says nothing of the others.
                    shared.is_worth_sending = own == 0 or perf_counter() - started > _WORTH_SENDING
                    shared.results[own], own = result, None
                    self._lend()
            result = shared.results.pop(number)
            result = pickle.loads(result) if isinstance(result, bytes) else result
            if isinstance(result, PiiguardError):
                raise result
            yield result

    def _next_own(self, work: _Work, wanted: int) -> int | None:
        """Takes the next open part, or waits for one. It gives None once the `wanted` result is there."""
        with self._changed:
            self._changed.wait_for(lambda: wanted in work.results or work.open)
            return None if wanted in work.results else work.open.popleft()

    def _lend(self) -> None:
        """Answers the helpers that wait: each with a part, or with nothing if the offer is over."""
        work = self._work
        while self._asking and not self._is_offering:
            self._send(self._asking.pop(), "part", b"")
        while self._asking and work and work.open and work.is_worth_sending:
            helper = self._asking.pop()
            work.lent[helper] = work.open.popleft()
            self._send(helper, "part", _pickled((work.job, work.parts[work.lent[helper]])))

    # The helper

    def retire(self) -> None:
        """Says that this worker will make no more offers."""
        self._send(_ALL, "idle")

    def help(self, get_ready: Callable[[str], object], do: Callable[[Job, Any], object]) -> None:
        """Does parts for the other workers, until all have run out of items.

        An error is raised here and ends the help, since the owner's detector may not have it. No test's time
        limit covers a helper, so a call is cut short once nobody waits for it. The detector may then be in
        any state, and gets no further part.
        """
        try:
            with Alarm() as alarm, suppress(Hang):
                while offer := self._next_offer():
                    owner, language = offer
                    alarm.within(_NO_LIMIT, partial(get_ready, language), lambda: self._has_ended)
                    while self._offers.get(owner) == language and (part := self._borrow(owner)):
                        work = partial(do, *pickle.loads(part))
                        result = alarm.within(_NO_LIMIT, work, lambda: self._lender is None)
                        self._send(owner, "result", _pickled(result))
        finally:
            self._send(_ALL, "gone")

    def _next_offer(self) -> tuple[str, str] | None:
        """Waits for an offer, and gives the latest, of which the most is likely to be left."""
        with self._changed:
            self._changed.wait_for(lambda: self._offers or self._has_ended)
            return None if self._has_ended else list(self._offers.items())[-1]

    def _borrow(self, owner: str) -> bytes | None:
        with self._changed:
            self._part = None
            self._send(owner, "lend")
            self._changed.wait_for(lambda: self._part is not None or owner in self._gone or self._has_ended)
            return self._part


def _attempt(work: Callable[[], object]) -> Any:
    """Gives the result of some work, or its error, which is raised when the part's turn has come."""
    try:
        return work()
    except PiiguardError as error:
        return error


def _pickled(value: object) -> bytes:
    """Packs a value for another worker. Pickle does not know the read-only mappings that hold tags."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.dispatch_table = {**copyreg.dispatch_table, MappingProxyType: lambda tags: (dict, (dict(tags),))}
    try:
        pickler.dump(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        raise PiiguardError("its detector's answers cannot be sent to another process") from None
    return file.getvalue()
