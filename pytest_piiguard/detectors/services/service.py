"""A detector that asks a server about each text, with a bounded number of requests at once."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
from typing import Any

from ...errors import DetectorError
from ...model import Prediction
from ..base import Detector
from .client import Client


class Service(Detector):
    """Makes one request for each text. An empty text is not sent: it holds nothing, and some refuse it."""

    declares_version = True

    def __init__(self, client: Client) -> None:
        self._client = client
        self.batch_size = 8 * client.options.concurrency
        self._answered: dict[tuple[str, str], Any] = {}
        """Of a batch that failed. The runner then asks for each text again, and none is paid for twice."""

    @abstractmethod
    def request(self, text: str, language: str) -> object:
        """The JSON body to send."""

    @abstractmethod
    def read(self, text: str, reply: Any) -> list[Prediction]:
        """The predictions in the reply's JSON. It is called from one thread, in the order of the texts."""

    def ask(self, text: str, language: str) -> Any:
        """The reply for one text. It is called from several threads."""
        return self._client.post(self.request(text, language))

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        if len(texts) == 1 and (texts[0], language) in self._answered:
            answer = self._answered.pop((texts[0], language))
            if isinstance(answer, DetectorError):
                self._answered.clear()
                raise answer
            return [list(answer)]
        answers: dict[tuple[str, str], Any] = {("", language): []}
        wanted = list(dict.fromkeys(filter(None, texts)))
        first_failed = math.inf

        def ask_unless_too_late(number: int) -> Any:
            nonlocal first_failed
            try:
                return self.ask(wanted[number], language) if number < first_failed else None
            except DetectorError:
                first_failed = min(first_failed, number)  # no reply after this one will be read
                raise

        # Its threads are daemons, so Ctrl-C does not wait for a slow reply.
        with ThreadPool(self._client.options.concurrency) as threads:
            replies = threads.imap(ask_unless_too_late, range(len(wanted)))
            for text in wanted:
                try:
                    answers[text, language] = self.read(text, next(replies))
                except DetectorError as error:
                    self._answered = answers | {(text, language): error} if len(texts) > 1 else {}
                    raise
        return [answers[text, language] for text in texts]
