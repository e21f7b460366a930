"""Sends texts to a detector behind HTTP, with time-outs and retries.

`Client` posts JSON to one URL. `Service` is the base of the detectors that use it to ask about each text, a
few requests at a time.

No message quotes a header, a query or the prose of a reply, as services repeat keys and texts in their
errors.

Proxies and certificates are left to requests. Two things differ from its defaults, because private text is
sent: loopback never goes through a proxy, and a redirect is not followed.
"""

import ipaddress
import json
import math
import os
import re
import socket
import ssl
import time
from abc import abstractmethod
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http.client import responses
from multiprocessing.pool import ThreadPool
from time import sleep
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy

from ...config.tables import ConfigPlace
from ...errors import DetectorError
from ...model import Answer, Document
from ..base import Detector
from ..policy import NO_POLICY, Answered
from .urls import shown

LONGEST_WAIT = 300
"""A server that asks for a wait of more seconds than this is not tried again."""
_TRANSIENT = (408, 429, 500, 502, 503, 504, 529)
_FIRST_WAIT_AT_A_LIMIT = 5
"""This is the first wait in seconds after HTTP 429.

Rate limits count by the minute, and four waits that double from here outlast one.
"""
_CODE = re.compile(r"[A-Za-z][A-Za-z_.]{2,63}")
_NO_RECOGNIZERS = "No matching recognizers were found"


@dataclass(frozen=True)
class HttpOptions:
    """Holds what the config can set for any detector behind HTTP."""

    version: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """In a header's value, ${NAME} stands for an environment variable."""
    timeout: float = 60.0
    retries: int = 4
    concurrency: int = 4


class HttpError(Answered):
    """Says that a request failed.

    `status` is 0 if no reply came, and `param` is the field that the server refused. `transient` says that
    another try may help, and `wait` is the number of seconds that the server asked for.
    """

    def __init__(
        self, message: str, *, transient: bool, status: int = 0, param: str = "", wait: float | None = None
    ) -> None:
        super().__init__(message)
        self.transient, self.status, self.param, self.wait = transient, status, param, wait
        self.headers: Mapping[str, str] = {}
        """These are the reply's. Like its body, they may quote the text."""


class Client:
    """Posts to one URL, from any thread.

    An example is `Client(url, HttpOptions(), ConfigPlace()).post({"text": text})`.
    """

    policy = NO_POLICY
    """A refusal that this policy names is not tried again, whatever its status."""
    successes: Container[int] = (200, 201)
    """A service that answers with another status of success, such as 202, has not given its result."""

    def __init__(
        self, url: str, options: HttpOptions, place: ConfigPlace, key_variable: str = "", plain: bool = False
    ) -> None:
        """Checks the options and sets up the session.

        `key_variable` names the environment variable that holds a bearer token. With `plain`, a reply may
        also be text/plain.
        """
        if not 0 < options.timeout < math.inf:
            raise (place / "timeout").error("must be a number of seconds above 0")
        for name, least in (("retries", 0), ("concurrency", 1)):
            if getattr(options, name) < least:
                raise (place / name).error(f"must be at least {least}")
        self._url, self.options, self._plain = url, options, plain
        self._down = False
        """If true, the last request used up its retries, so the next language is spared them."""
        self._session = session_for(url, options.concurrency)
        headers = self._session.headers
        headers.update({"Content-Type": "application/json", "Accept": "application/json"})
        if key_variable:
            headers["Authorization"] = _with_variables("Bearer ${" + key_variable + "}", place)
        for name, value in options.headers.items():
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise (place / "headers").error("a header's name is letters, digits and hyphens")
            headers[name] = _with_variables(value, place / "headers" / name)

    def post(self, body: object) -> Any:
        """Sends a body, and returns the reply's JSON, or its text where plain text is allowed."""
        response = self.send(body)
        try:
            if self._plain and response.headers.get("Content-Type", "").startswith("text/plain"):
                return response.content.decode()
            return json.loads(response.content.decode("utf-8-sig"))
        except ValueError:
            raise DetectorError(f"{shown(self._url)}: the reply is not JSON in UTF-8") from None

    def send(self, body: object) -> requests.Response:
        """Sends a body, and returns a reply with a status of success, read to its end.

        A transient failure is tried again. Anything else, and the last such failure, raises `HttpError`.
        """
        allowed = 1 if self._down else self.options.retries + 1
        tries = 0
        while True:
            tries += 1
            try:
                response = self._try(body)
            except HttpError as error:
                if error.transient and tries < allowed:
                    sleep(_backoff(error.status, tries) if error.wait is None else error.wait)
                    continue
                self._down = error.transient and error.status != 429
                after = f" after {tries} tries" if tries > 1 else ""
                error.args = (f"{shown(self._url)}: {error}{after}",)
                raise error from None
            self._down = False
            return response

    def _try(self, body: object) -> requests.Response:
        """Makes one attempt, and raises `HttpError` unless it succeeds."""
        try:
            response = self._session.post(self._url, json.dumps(body).encode(), timeout=self.options.timeout)
        except (OSError, ValueError) as error:  # requests' own errors are among these
            raise self._unanswered(error) from None
        if response.status_code not in self.successes:
            refusal = _status_error(response, sent=[body, dict(self._session.headers)])
            refusal.answer, refusal.headers = response.content.decode(errors="replace"), response.headers
            refusal.transient = refusal.transient and not self.policy.refusal_in(refusal)
            raise refusal
        return response

    def _unanswered(self, error: Exception) -> HttpError:
        """Says why no reply came, and whether another try can help."""
        *_, cause = _causes(error)
        reason = getattr(cause, "strerror", None) or type(cause).__name__
        if isinstance(cause, ssl.SSLCertVerificationError):
            hint = "REQUESTS_CA_BUNDLE can name a file of certificates to trust"
            return HttpError(f"TLS failed ({cause.verify_message}); {hint}", transient=False)
        if isinstance(error, requests.exceptions.SSLError):
            return HttpError(f"TLS failed ({reason})", transient=isinstance(cause, ssl.SSLEOFError))
        if isinstance(error, requests.exceptions.ProxyError):
            return HttpError(f"the proxy failed ({reason}); NO_PROXY can exempt this host", transient=True)
        if isinstance(error, ValueError) and self._session.proxies:
            advice = "it must be an http:// or https:// address, or socks5:// with PySocks installed"
            return HttpError(f"the environment's proxy cannot be used; {advice}", transient=False)
        if type(error) is OSError:
            return HttpError(f"there are no certificates at {self._session.verify}", transient=False)
        if isinstance(cause, TimeoutError):
            seconds = f"{self.options.timeout:g} seconds"
            return HttpError(f"no answer in {seconds}; the option timeout sets that", transient=True)
        connected = not any(type(one).__name__ == "MaxRetryError" for one in _causes(error))
        problem = "the connection failed" if connected else "cannot connect"
        return HttpError(f"{problem} ({reason})", transient=isinstance(error, OSError))


def _status_error(response: requests.Response, sent: object) -> HttpError:
    """Says what a reply's status and error code mean, and whether another try can help."""
    status, error, wait = response.status_code, _error_in(response), _wait_asked(response)
    transient = status in _TRANSIENT and error.get("code") != "insufficient_quota"
    message = f"HTTP {status} {responses.get(status, '')}".strip()
    if details := _details(error, sent):
        message += f" ({details})"
    if status in (401, 403):
        message += "; check the key or the option headers"
    elif 300 <= status < 400:
        message += "; a redirect is not followed, so name the final address"
    elif str(error.get("message")).startswith(_NO_RECOGNIZERS):
        message += "; this Presidio server lacks the language, so name its own, as in --piiguard-lang=en"
        transient = False
    elif transient and wait and wait > LONGEST_WAIT:
        message += f" asks for a wait of over {LONGEST_WAIT} seconds"
        transient = False
    return HttpError(
        message, transient=transient, status=status, param=str(error.get("param") or ""), wait=wait
    )


def _error_in(response: requests.Response) -> Mapping[str, Any]:
    """Returns the error object of a reply, which is empty if there is none.

    OpenAI, Azure and Google send an object under "error", Presidio a string, and vLLM only the object.
    """
    try:
        reply = json.loads(response.content)
        error = reply.get("error", reply)
    except (ValueError, AttributeError):
        return {}
    return error if isinstance(error, dict) else {"message": error}


def _details(error: Mapping[str, Any], sent: object) -> str:
    """Returns the codes of an error for a message, except any that may be a word of the text or a key."""
    private = "\n".join(_strings_in(sent)).casefold()
    details = []
    for name in ("code", "status", "param"):
        value = error.get(name)
        if isinstance(value, str) and _CODE.fullmatch(value) and value.casefold() not in private:
            details.append(f"{name} {value}")
    return ", ".join(details)


def _strings_in(value: object) -> Iterator[str]:
    """Yields the strings in nested dicts and lists, without the keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _strings_in(inner)


def _wait_asked(response: requests.Response) -> float | None:
    """Returns the seconds that a reply asks us to wait, or None.

    OpenAI and Azure also send milliseconds, and the standard allows a date.
    """
    for header, per_second in (("Retry-After-Ms", 1000), ("Retry-After", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := response.headers.get(header, "").strip()):
            return float(value) / per_second
    with suppress(ValueError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None


def _backoff(status: int, tries: int) -> float:
    """Returns the seconds to wait after this many tries, where the server has not said."""
    if status == 429:
        return float(min(_FIRST_WAIT_AT_A_LIMIT * 2 ** (tries - 1), 60))
    return 0 if tries == 1 else float(min(2 ** (tries - 2), 60))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yields an exception, and then each that led to it."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _with_variables(value: str, place: ConfigPlace) -> str:
    """Returns a header's value with each ${NAME} replaced by that environment variable."""

    def variable(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1], "").strip()):
            raise place.error(f"the environment variable {match[1]} is not set")
        return found

    value = re.sub(r"\$\{(\w+)\}", variable, value).strip()
    if not (value.isascii() and value.isprintable()):
        raise place.error("a key or a header's value must be ASCII, on one line")
    return value


class _Session(requests.Session):
    """Makes requests, and follows no redirect."""

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Names no target, as a redirect would carry the text and the headers to another address."""


def session_for(url: str, connections: int = 1) -> requests.Session:
    """Returns a session for one server, as in `session_for(url).post(url, json=body, timeout=60)`."""
    session = _Session()
    session.trust_env = False  # else a ~/.netrc would replace the user's Authorization header
    if proxy := proxy_for(url):
        session.proxies = {"all": proxy}
    session.verify = _certificates()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(pool_maxsize=connections))
    return session


def proxy_for(url: str) -> str | None:
    """Returns the environment's proxy for a URL, without connecting.

    Loopback has none, so `proxy_for("http://[::1]/")` is `None`.
    """
    if is_loopback(urlsplit(url).hostname or ""):
        return None
    return select_proxy(url, get_environ_proxies(url))


def is_loopback(host: str) -> bool:
    """Tells whether a host is this machine, however it is written: `is_loopback("127.1")` is `True`."""
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host.removesuffix('.')}".endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their address


def _certificates() -> str | bool:
    """Returns the certificates to trust: those that the environment names, the system's, or requests' own."""
    named = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    if named or os.environ.get("SSL_CERT_FILE"):
        return named or os.environ["SSL_CERT_FILE"]
    return os.environ.get("SSL_CERT_DIR") or ssl.get_default_verify_paths().cafile or True


class Service(Detector):
    """Makes one request for each text. An empty text is not sent: it holds nothing, and some refuse it."""

    declares_version = True

    def __init__(self, client: Client) -> None:
        self._client = client
        self.batch_size = 8 * client.options.concurrency
        self._answered: dict[tuple[str, str], Any] = {}
        """This keeps the answers and the error of a batch that failed.

        The runner then asks for each text again, and none of these is paid for twice.
        """

    @abstractmethod
    def request(self, text: str, language: str) -> object:
        """Returns the JSON body to send for a text."""

    @abstractmethod
    def read(self, text: str, reply: Any) -> Answer:
        """Reads the answer from the reply's JSON. It is called from one thread, in the order of the texts."""

    def ask(self, text: str, language: str) -> Any:
        """Returns the reply for one text. It is called from several threads."""
        return self._client.post(self.request(text, language))

    def answer(self, documents: Sequence[Document]) -> list[Answer]:
        """Asks about each different text once, side by side, and raises the first failure in their order."""
        texts, language = [one.text for one in documents], documents[0].language_for_detectors
        if len(texts) == 1 and (texts[0], language) in self._answered:
            answer = self._answered.pop((texts[0], language))
            if isinstance(answer, DetectorError):
                self._answered.clear()
                raise answer
            return [answer]
        answers: dict[tuple[str, str], Any] = {("", language): Answer()}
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
