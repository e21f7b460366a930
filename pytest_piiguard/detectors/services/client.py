"""JSON over HTTP, with time-outs and retries.

No message quotes a header, a query or the prose of a reply: services repeat keys and texts in their errors.
"""

import json
import math
import os
import re
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http.client import responses
from time import sleep
from typing import Any

import requests

from ...config.tables import Place
from ...errors import DetectorError
from ..policy import NO_POLICY, Answered
from .transport import session_for
from .urls import shown

LONGEST_WAIT = 300
_TRANSIENT = (408, 429, 500, 502, 503, 504, 529)
_FIRST_WAIT_AT_A_LIMIT = 5
"""Rate limits count by the minute, and four waits that double from here outlast one."""
_CODE = re.compile(r"[A-Za-z][A-Za-z_.]{2,63}")
_NO_RECOGNIZERS = "No matching recognizers were found"


@dataclass(frozen=True)
class HttpOptions:
    version: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 60.0
    retries: int = 4
    concurrency: int = 4


class HttpError(Answered):
    """A request failed. `status` is 0 if no reply came, and `param` is the field that the server refused."""

    def __init__(
        self, message: str, *, passing: bool, status: int = 0, param: str = "", wait: float | None = None
    ) -> None:
        super().__init__(message)
        self.passing, self.status, self.param, self.wait = passing, status, param, wait


class Client:
    """Posts to one URL, from any thread, as in `Client(url, HttpOptions(), Place()).post({"text": text})`."""

    policy = NO_POLICY
    """A refusal that it names is not tried again, whatever its status."""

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
        self._down = False
        """The last request used up its retries, so the next language is spared them."""
        self._session = session_for(url, options.concurrency)
        headers = self._session.headers
        headers.update({"Content-Type": "application/json", "Accept": "application/json"})
        if key_variable:
            headers["Authorization"] = _expanded("Bearer ${" + key_variable + "}", place)
        for name, value in options.headers.items():
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise (place / "headers").error("a header's name is letters, digits and hyphens")
            headers[name] = _expanded(value, place / "headers" / name)

    def post(self, body: object) -> Any:
        """The reply's JSON."""
        response = self.send(body)
        try:
            if self._plain and response.headers.get("Content-Type", "").startswith("text/plain"):
                return response.content.decode()
            return json.loads(response.content.decode("utf-8-sig"))
        except ValueError:
            raise DetectorError(f"{shown(self._url)}: the reply is not JSON in UTF-8") from None

    def send(self, body: object) -> requests.Response:
        """A reply with the status 200 or 201, read to its end. Anything else raises `HttpError`."""
        allowed = 1 if self._down else self.options.retries + 1
        tries = 0
        while True:
            tries += 1
            try:
                response = self._try(body)
            except HttpError as error:
                if error.passing and tries < allowed:
                    sleep(_backoff(error.status, tries) if error.wait is None else error.wait)
                    continue
                self._down = error.passing and error.status != 429
                after = f" after {tries} tries" if tries > 1 else ""
                error.args = (f"{shown(self._url)}: {error}{after}",)
                raise error from None
            self._down = False
            return response

    def _try(self, body: object) -> requests.Response:
        try:
            response = self._session.post(self._url, json.dumps(body).encode(), timeout=self.options.timeout)
        except (OSError, ValueError) as error:  # requests' own errors are among these
            raise self._unanswered(error) from None
        if response.status_code not in (200, 201):
            refusal = _refusal(response, sent=[body, dict(self._session.headers)])
            refusal.answer = response.content.decode(errors="replace")
            refusal.passing = refusal.passing and not self.policy.label_for(refusal)
            raise refusal
        return response

    def _unanswered(self, error: Exception) -> HttpError:
        *_, cause = _causes(error)
        reason = getattr(cause, "strerror", None) or type(cause).__name__
        if isinstance(cause, ssl.SSLCertVerificationError):
            hint = "REQUESTS_CA_BUNDLE can name a file of certificates to trust"
            return HttpError(f"TLS failed ({cause.verify_message}); {hint}", passing=False)
        if isinstance(error, requests.exceptions.SSLError):
            return HttpError(f"TLS failed ({reason})", passing=isinstance(cause, ssl.SSLEOFError))
        if isinstance(error, requests.exceptions.ProxyError):
            return HttpError(f"the proxy failed ({reason}); NO_PROXY can exempt this host", passing=True)
        if isinstance(error, ValueError) and self._session.proxies:
            advice = "it must be an http:// or https:// address, or socks5:// with PySocks installed"
            return HttpError(f"the environment's proxy cannot be used; {advice}", passing=False)
        if type(error) is OSError:
            return HttpError(f"there are no certificates at {self._session.verify}", passing=False)
        if isinstance(cause, TimeoutError):
            seconds = f"{self.options.timeout:g} seconds"
            return HttpError(f"no answer in {seconds}; the option timeout sets that", passing=True)
        connected = not any(type(one).__name__ == "MaxRetryError" for one in _causes(error))
        problem = "the connection failed" if connected else "cannot connect"
        return HttpError(f"{problem} ({reason})", passing=isinstance(error, OSError))


def _refusal(response: requests.Response, sent: object) -> HttpError:
    """Says what a reply's status and error code mean, and whether another try can help."""
    status, error, wait = response.status_code, _error_in(response), _wait_asked(response)
    passing = status in _TRANSIENT and error.get("code") != "insufficient_quota"
    message = f"HTTP {status} {responses.get(status, '')}".strip()
    if details := _details(error, sent):
        message += f" ({details})"
    if status in (401, 403):
        message += "; check the key or the option headers"
    elif 300 <= status < 400:
        message += "; a redirect is not followed, so name the final address"
    elif str(error.get("message")).startswith(_NO_RECOGNIZERS):
        message += "; this Presidio server lacks the language, so name its own, as in --piiguard-lang=en"
        passing = False
    elif passing and wait and wait > LONGEST_WAIT:
        message += f" asks for a wait of over {LONGEST_WAIT} seconds"
        passing = False
    return HttpError(message, passing=passing, status=status, param=str(error.get("param") or ""), wait=wait)


def _error_in(response: requests.Response) -> Mapping[str, Any]:
    """OpenAI, Azure and Google send an object under "error", Presidio a string, and vLLM only the object."""
    try:
        reply = json.loads(response.content)
        error = reply.get("error", reply)
    except (ValueError, AttributeError):
        return {}
    return error if isinstance(error, dict) else {"message": error}


def _details(error: Mapping[str, Any], sent: object) -> str:
    """The codes of an error, but for one that may be a word of the text or a key."""
    private = "\n".join(_strings_in(sent)).casefold()
    details = []
    for name in ("code", "status", "param"):
        value = error.get(name)
        if isinstance(value, str) and _CODE.fullmatch(value) and value.casefold() not in private:
            details.append(f"{name} {value}")
    return ", ".join(details)


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _strings_in(inner)


def _wait_asked(response: requests.Response) -> float | None:
    """In seconds. OpenAI and Azure also send milliseconds, and the standard allows a date."""
    for header, per_second in (("Retry-After-Ms", 1000), ("Retry-After", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := response.headers.get(header, "").strip()):
            return float(value) / per_second
    with suppress(ValueError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None


def _backoff(status: int, tries: int) -> float:
    if status == 429:
        return float(min(_FIRST_WAIT_AT_A_LIMIT * 2 ** (tries - 1), 60))
    return 0 if tries == 1 else float(min(2 ** (tries - 2), 60))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _expanded(value: str, place: Place) -> str:
    def variable(match: re.Match[str]) -> str:
        if not (found := os.environ.get(match[1], "").strip()):
            raise place.error(f"the environment variable {match[1]} is not set")
        return found

    value = re.sub(r"\$\{(\w+)\}", variable, value).strip()
    if not (value.isascii() and value.isprintable()):
        raise place.error("a key or a header's value must be ASCII, on one line")
    return value
