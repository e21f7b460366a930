"""JSON over HTTP, with time-outs, retries and a bounded number of requests at once.

No message quotes a header, a query or a reply: services repeat keys and texts in their errors.
"""

import json
import math
import os
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http.client import responses
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions

from ...config.tables import Place
from ...errors import DetectorError
from ...model import Prediction
from ..base import Detector
from .urls import shown

LONGEST_WAIT = 300
_TRANSIENT = (408, 429, 500, 502, 503, 504, 529)


@dataclass(frozen=True)
class HttpOptions:
    version: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 60.0
    retries: int = 4
    concurrency: int = 4


class _Retry(urllib3.Retry):
    def get_retry_after(self, response: urllib3.BaseHTTPResponse) -> float | None:
        try:
            seconds = super().get_retry_after(response)
        except exceptions.InvalidHeader:
            return None
        if seconds and seconds > LONGEST_WAIT:
            raise DetectorError(f"HTTP {response.status} asks for a wait of over {LONGEST_WAIT} seconds")
        return seconds


class Client:
    def __init__(
        self, url: str, options: HttpOptions, place: Place, key_variable: str = "", plain: bool = False
    ) -> None:
        """With `plain`, a reply may also be text/plain."""
        if not 0 < options.timeout < math.inf:
            raise (place / "timeout").error("must be a number of seconds above 0")
        for name, least in (("retries", 0), ("concurrency", 1)):
            if getattr(options, name) < least:
                raise (place / name).error(f"must be at least {least}")
        self._url, self.options, self._plain = url, options, plain
        self._silent = False
        """The last request got no reply at all, so the next language is spared the retries."""
        headers = urllib3.HTTPHeaderDict({"Content-Type": "application/json", "Accept": "application/json"})
        if key_variable:
            headers["Authorization"] = _expanded("Bearer ${" + key_variable + "}", place)
        for name, value in options.headers.items():
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise (place / "headers").error("a header's name is letters, digits and hyphens")
            headers[name] = _expanded(value, place / "headers" / name)
        self._retry = _Retry(
            total=options.retries,
            other=0,
            allowed_methods=None,
            status_forcelist=_TRANSIENT,
            backoff_factor=0.5,
            raise_on_status=False,
        )
        self._pool = _pool(
            url,
            headers=headers,
            timeout=options.timeout,
            maxsize=options.concurrency,
            block=True,
        )

    def post(self, body: object) -> Any:
        where = shown(self._url)
        retry = self._retry.new(connect=0, read=0) if self._silent else self._retry
        try:
            # A redirect is not followed: it would carry the text and the headers to another address.
            response = self._pool.request(
                "POST", self._url, body=json.dumps(body).encode(), retries=retry, redirect=False
            )
        except exceptions.HTTPError as error:
            self._silent = True
            raise DetectorError(
                f"{where}: {self._describe(getattr(error, 'reason', None) or error)}"
            ) from None
        self._silent = False
        if response.status not in (200, 201):
            tries = len(response.retries.history) + 1 if response.retries else 1
            status = f"HTTP {response.status} {responses.get(response.status, '')}".strip()
            hint = "; check the key or the option headers" if response.status in (401, 403) else ""
            raise DetectorError(f"{where}: {status}{f' after {tries} tries' if tries > 1 else ''}{hint}")
        try:
            if self._plain and response.headers.get("Content-Type", "").startswith("text/plain"):
                return response.data.decode()
            return response.json()
        except ValueError:
            raise DetectorError(f"{where}: the reply is not JSON in UTF-8") from None

    def _describe(self, error: BaseException) -> str:
        if isinstance(error, exceptions.NewConnectionError):
            return f"cannot connect ({getattr(error.__cause__, 'strerror', None) or 'no reason given'})"
        if isinstance(error, exceptions.TimeoutError):
            return f"no answer in {self.options.timeout:g} seconds; the option timeout sets that"
        if isinstance(error, exceptions.SSLError):
            return f"TLS failed ({error})"
        return f"the connection failed ({type(error).__name__})"


class Service(Detector):
    """Makes one request for each text. An empty text is not sent: it holds nothing, and some refuse it."""

    declares_version = True

    def __init__(self, client: Client) -> None:
        self._client = client
        self.batch_size = 8 * client.options.concurrency
        self._answered: dict[tuple[str, str], Any] = {}
        """Of a batch that failed. The runner then asks for each text again, and none is paid for twice."""

    @abstractmethod
    def request(self, text: str, language: str) -> object: ...

    @abstractmethod
    def read(self, text: str, reply: Any) -> list[Prediction]: ...

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        if len(texts) == 1 and (texts[0], language) in self._answered:
            answer = self._answered.pop((texts[0], language))
            if isinstance(answer, DetectorError):
                self._answered.clear()
                raise answer
            return [list(answer)]
        answers: dict[tuple[str, str], Any] = {("", language): []}
        wanted = list(dict.fromkeys(filter(None, texts)))
        # Its threads are daemons, so Ctrl-C does not wait for a slow reply.
        with ThreadPool(self._client.options.concurrency) as threads:
            replies = threads.imap(lambda text: self._client.post(self.request(text, language)), wanted)
            for text in wanted:
                try:
                    answers[text, language] = self.read(text, next(replies))
                except DetectorError as error:
                    self._answered = answers | {(text, language): error} if len(texts) > 1 else {}
                    raise
        return [answers[text, language] for text in texts]


def _expanded(value: str, place: Place) -> str:
    def variable(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1], "").strip()):
            raise place.error(f"the environment variable {match[1]} is not set")
        return found

    value = re.sub(r"\$\{(\w+)\}", variable, value).strip()
    if not (value.isascii() and value.isprintable()):
        raise place.error("a key or a header's value must be ASCII, on one line")
    return value


def _pool(url: str, **settings: Any) -> urllib3.PoolManager:
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc):
        return urllib3.PoolManager(**settings)
    try:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=unquote(address.auth)) if address.auth else None
        return urllib3.ProxyManager(address._replace(auth=None).url, proxy_headers=login, **settings)
    except exceptions.HTTPError:
        raise DetectorError(f"{parts.scheme.upper()}_PROXY must be an http:// or https:// address") from None
