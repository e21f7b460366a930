"""Other people's guards, each with its default settings, and with nothing sent anywhere.

    pytest --piiguard=benchmarks.real_guards:secretmask --piiguard-takes=text

Each function puts its library's folder on the path and imports it at the first call. Those folders hold
releases that clash, so give each guard a process of its own. `scripts/setup` installs most of the libraries,
and `install` adds the rest.
"""

import os
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

RELEASES = Path(sys.prefix) / "releases"
_SERVICES = ("SENTRY", "LANGCHAIN", "LANGSMITH", "LOGFIRE", "OTEL", "DATAFOG")
_NODE = """
const { createRequire } = require("node:module");
const { pathToFileURL } = require("node:url");
const entry = createRequire(process.argv[1] + "/").resolve("@redactpii/node");
import(pathToFileURL(entry)).then(async ({ Redactor }) => {
  const redactor = new Redactor();
  for await (const line of require("node:readline").createInterface({ input: process.stdin }))
    console.log(JSON.stringify(redactor.redact(JSON.parse(line).input)));
});
"""


class Guard(NamedTuple):
    distribution: str
    """This is a pinned requirement if `scripts/setup` does not install the library."""
    folder: str | None
    detector: str
    takes: str


def install(name):
    """Installs a guard's library if it is pinned here and its folder is missing."""
    requirement, folder, *_ = GUARDS[name]
    if "==" in requirement and not (RELEASES / folder).is_dir():
        part = RELEASES / f"{folder}.part"
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade"]
        subprocess.run([*pip, "--target", str(part), requirement], check=True)
        part.rename(RELEASES / folder)


@cache
def _use(*folders):
    """Turns telemetry off, and puts the folders first on the path."""
    for name in [name for name in os.environ if name.startswith(_SERVICES)]:
        del os.environ[name]
    os.environ.update(DO_NOT_TRACK="1", LANGSMITH_TRACING="false")
    sys.path[:0] = [str(RELEASES / folder) for folder in folders]


def scrubadub(text):
    _use("scrubadub")
    from scrubadub import clean

    return clean(text)


def datafog(text):
    _use("datafog")
    from datafog import sanitize

    return sanitize(text, engine="regex")


def commonregex(text):
    """The library only finds values, so this replaces the matches of all its patterns."""
    _use("commonregex")
    from commonregex import regexes

    found = [(*one.span(), name) for name, regex in regexes.items() for one in regex.finditer(text)]
    parts, at = [], 0
    for start, end, name in sorted(found, key=lambda one: (one[0], -one[1])):
        if start >= at:
            parts += [text[at:start], f"[{name.upper()}]"]
        at = max(at, end)
    return "".join(parts) + text[at:]


@cache
def _middlewares():
    _use("langchain")
    from langchain.agents.middleware import PIIMiddleware

    return [PIIMiddleware(kind) for kind in ("email", "credit_card", "ip", "mac_address", "url")]


def langchain_messages(messages):
    """Runs one middleware for each built-in type, as an agent does before it calls the model."""
    middlewares = _middlewares()
    from langchain_core.messages import convert_to_messages, convert_to_openai_messages

    state = {"messages": convert_to_messages(messages)}
    for middleware in middlewares:
        state |= middleware.before_model(state, None) or {}
    return convert_to_openai_messages(state["messages"])


def langchain(text):
    return langchain_messages([{"role": "user", "content": text}])[0]["content"]


def sentry(data):
    """Scrubs the data as a request's body. By default the scrubber does not look into nested values."""
    _use("sentry-2")
    from sentry_sdk.scrubber import EventScrubber
    from sentry_sdk.serializer import serialize

    event = {"request": {"data": data}}
    EventScrubber().scrub_event(event)
    return serialize(event, max_request_body_size="always")["request"]["data"]


def django(data):
    from django.conf import settings
    from django.views.debug import SafeExceptionReporterFilter

    if not settings.configured:
        settings.configure()
    cleanse = SafeExceptionReporterFilter().cleanse_setting
    return {key: cleanse(key, value) for key, value in data.items()}


@cache
def _logfire():
    _use("logfire", "logfire/_logfire_sdk")
    from logfire import configure
    from logfire.testing import SimpleSpanProcessor, TestExporter

    exporter = TestExporter()
    processors = [SimpleSpanProcessor(exporter)]
    return configure(send_to_logfire=False, console=False, additional_span_processors=processors), exporter


def logfire(data):
    logger, exporter = _logfire()
    exporter.clear()
    logger.info("saved", data=data)
    return exporter.exported_spans_as_dict(parse_json_attributes=True)[0]["attributes"]["data"]


def pii_guard(text):
    _use("pii-guard")
    from pii_guard import redact

    return redact(text)


def secretmask(text):
    _use("secretmask")
    from secretmask import mask_text

    return mask_text(text)


def secretmask_json(data):
    _use("secretmask")
    from secretmask import mask

    return mask(data)


def llm_redacted(text):
    _use("llm-redacted")
    from llm_redacted import sanitize_output

    return sanitize_output(text)


_HERE = "benchmarks.real_guards"
# With no API key, this library sends nothing anywhere.
_REDACTPII = "exec:" + shlex.join(["node", "-e", " ".join(_NODE.split()), str(RELEASES / "npm")])

GUARDS = {
    "scrubadub": Guard("scrubadub", "scrubadub", f"{_HERE}:scrubadub", "text"),
    "datafog": Guard("datafog", "datafog", f"{_HERE}:datafog", "text"),
    "commonregex": Guard("commonregex", "commonregex", f"{_HERE}:commonregex", "text"),
    "langchain": Guard("langchain", "langchain", f"{_HERE}:langchain", "text"),
    "langchain-messages": Guard("langchain", "langchain", f"{_HERE}:langchain_messages", "messages"),
    "sentry": Guard("sentry-sdk", "sentry-2", f"{_HERE}:sentry", "json"),
    "django": Guard("django", None, f"{_HERE}:django", "json"),
    "logfire": Guard("logfire", "logfire", f"{_HERE}:logfire", "json"),
    "redactpii": Guard("@redactpii/node", "npm", _REDACTPII, "text"),
    "pii-guard": Guard("pii-guard==0.1.0", "pii-guard", f"{_HERE}:pii_guard", "text"),
    "secretmask": Guard("secretmask==1.0.0", "secretmask", f"{_HERE}:secretmask", "text"),
    "secretmask-json": Guard("secretmask==1.0.0", "secretmask", f"{_HERE}:secretmask_json", "json"),
    "llm-redacted": Guard("llm-redacted==0.2.2", "llm-redacted", f"{_HERE}:llm_redacted", "text"),
}
