"""What each carrier sends, and how it reads a result."""

import asyncio
import io
import json
import logging
import logging.handlers
import queue
from hashlib import sha256

import pytest
import structlog

from pytest_piiguard import PiiDetector, PiiguardError
from pytest_piiguard.carriers import CARRIERS
from pytest_piiguard.carriers.api_files import BUILT_IN
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.detection import run_detector
from pytest_piiguard.model import Document, Returned, Span
from pytest_piiguard.visibility.reading import Sent

from . import guards
from .guards import redact, walk

CARD, EMAIL = "2345678120394575", "zoe.lind@example.org"
TEXT = f"Zoë wrote from {EMAIL} and paid with {CARD} today."
SPANS = tuple(
    Span(TEXT.index(one), TEXT.index(one) + len(one), name)
    for one, name in ((EMAIL, "EMAIL"), (CARD, "CREDIT_CARD"))
)
DOCUMENTS = [Document(f"d{number}", "en", TEXT, SPANS) for number in range(150)]


def run(guard, takes, documents=DOCUMENTS):
    return run_detector(PiiDetector(guard, takes=takes).load(), documents, Labels())


def leaks(result):
    return [outcome for cell in result.scores.cells.values() for outcome in cell.leaks]


def assert_sound(guard, takes):
    result = run(guard, takes)
    assert ([one.tags for one in leaks(result)], result.invalid) == ([], {})
    assert result.scores.false_alarms.overmasked.hits == 0


@pytest.mark.parametrize("takes", guards.SOUND)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_sound_guard_scores_as_it_does_on_plain_text(takes, language):
    documents = open_frozen("core@1").documents(language)[:400]
    plain, carried = run(redact, "text", documents), run(guards.SOUND[takes], takes, documents)
    assert [one.visible for one in leaks(carried)] == [one.visible for one in leaks(plain)]
    assert carried.scores.false_alarms.counts == plain.scores.false_alarms.counts
    assert not carried.invalid


@pytest.mark.parametrize("takes", CARRIERS)
def test_a_guard_that_does_nothing_hides_nothing_and_breaks_nothing(takes, english):
    result = run(lambda payload: payload, takes, english)
    assert (any(result.predictions), result.invalid) == (False, {})


@pytest.mark.parametrize("takes", CARRIERS)
def test_every_entity_meets_every_place_and_cut(takes, english):
    met = {}
    for document in map(CARRIERS[takes].tagged, english):
        for span in document.spans:
            tags = {**document.tags, **span.tags}
            assert tags.keys() & set(CARRIERS[takes].tag_names) >= CARRIERS[takes].layout(document).keys()
            met.setdefault(span.entity, set()).update(
                (name, tags[name])
                for name in ("place", "chunks", "cut", "role", "turn", "depth", "column", "nulls")
                if name in tags
            )
    everywhere = set().union(*met.values())
    assert len(everywhere) >= (2 if takes == "embeddings" else 4)
    assert {entity: everywhere - tags for entity, tags in met.items() if tags != everywhere} == {}


def test_what_is_sent_never_changes(english):
    """Baselines excuse a leak where it was recorded. Another layout needs a carrier of another name."""
    digests = {}
    for name, carrier in CARRIERS.items():
        if name == "table" or name in BUILT_IN:  # theirs are with the other tests of tables and of routes
            continue
        digest = sha256()

        def send(payload, name=name, digest=digest):
            if name == "stream":
                payload = list(payload)
            shown = payload
            if name == "log":
                shown = payload = carrier.function_of(lambda record: True)(payload)  # noqa: B023
            digest.update(json.dumps(shown).encode())
            return [] if name == "span" else payload

        for document in english:
            carrier.exchange(document, carrier.layout(document), send)
        digests[name] = digest.hexdigest()[:12]
    assert digests == DIGESTS


DIGESTS = {
    "stream": "6e233eed09fc",
    "messages": "327539d0b4d5",
    "json": "8f4550500e50",
    "log": "9b776fdc4a15",
    "span": "7f0ed02dfdc3",
}


@pytest.mark.parametrize("takes", CARRIERS)
@pytest.mark.parametrize(
    "text", ["", " \n", ".", "100% of %s {0} %(x)s", "a |~ b ~| c |^ d ^| e", "\ud800 \0"]
)
def test_an_odd_text_goes_through_unharmed(takes, text):
    result = run(lambda payload: payload, takes, [Document(f"d{number}", "en", text) for number in range(40)])
    assert (any(result.predictions), result.invalid) == (False, {})


@pytest.mark.heavy
def test_the_histories_are_valid_requests(english):
    from openai.types.chat import ChatCompletionMessageParam
    from pydantic import TypeAdapter

    adapter, carrier = TypeAdapter(list[ChatCompletionMessageParam]), CARRIERS["messages"]
    for document in english[:200]:
        messages = carrier.pack(document, carrier.layout(document)).payload
        adapter.validate_python(messages)
        calls = [call["id"] for message in messages for call in message.get("tool_calls", ())]
        assert calls == [message["tool_call_id"] for message in messages if message["role"] == "tool"]
        assert "user" in [message["role"] for message in messages]


async def async_stream(chunks):
    held = ""
    async for chunk in chunks:
        await asyncio.sleep(0)
        held += chunk
    yield redact(held)


async def async_walk(data, language):
    assert language == "en"
    return walk(data)


def in_place(data):
    masked = walk(data)
    data.clear()
    data.update(masked)


def as_parts(messages):
    return [
        {**one, "content": [{"type": "text", "text": one["content"]}]}
        if isinstance(one["content"], str)
        else one
        for one in walk(messages)
    ]


INSTRUCTION = {"role": "system", "content": "Keep every placeholder as it is."}


@pytest.mark.parametrize(
    ("takes", "guard"),
    [
        ("stream", async_stream),
        ("stream", lambda chunks: redact("".join(chunks))),
        ("messages", async_walk),
        ("messages", as_parts),
        ("messages", lambda messages: [INSTRUCTION, *walk(messages)]),
        ("messages", lambda messages: [*walk(messages), INSTRUCTION]),
        ("json", in_place),
        ("json", lambda event, hint: {**walk(event), "scrubbed_at": "2024-05-23T12:03:45.678120", **hint}),
    ],
)
def test_guards_that_are_sound_in_another_way(takes, guard):
    assert_sound(guard, takes)


def handler_with(handler, formatter=None, filter=None):
    handler.setFormatter(formatter)
    if filter:
        handler.addFilter(filter)
    return handler


class Filter(logging.Filter):
    def filter(self, record):
        return guards.log_filter(record)


class MasksInEmit(logging.StreamHandler):
    def emit(self, record):
        self.stream.write(redact(self.format(record)))


class PassesOn(logging.Handler):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def emit(self, record):
        guards.log_filter(record)
        self.inner.handle(record)


class JsonFormatter(logging.Formatter):
    def format(self, record):
        fields = {
            "message": record.getMessage(),
            "note": getattr(record, "note", None),
            "n": getattr(record, "n0", 0),
        }
        return json.dumps(walk(fields))


def test_each_kind_of_log_guard_is_read_and_nothing_is_written(tmp_path):
    stream, waiting = io.StringIO(), queue.Queue()
    rotating = logging.handlers.RotatingFileHandler(
        tmp_path / "app.log", maxBytes=10, backupCount=1, delay=True
    )
    masking = guards.Redacting("%(asctime)s %(levelname)s [%(process)d] %(message)s")
    for guard in (
        Filter(),
        masking,
        JsonFormatter(),
        handler_with(logging.StreamHandler(stream), masking),
        handler_with(rotating, filter=Filter()),
        handler_with(logging.handlers.QueueHandler(waiting), filter=Filter()),
        logging.handlers.MemoryHandler(1, target=handler_with(logging.StreamHandler(stream), masking)),
        MasksInEmit(stream),
        PassesOn(logging.StreamHandler(stream)),
        guards.processor,
        lambda logger, name, event: structlog.processors.JSONRenderer()(logger, name, walk(event)),
    ):
        assert_sound(guard, "log")
    assert (stream.getvalue(), waiting.empty(), list(tmp_path.iterdir())) == ("", True, [])


def test_a_handler_cannot_swallow_its_own_exception():
    class Crashing(logging.StreamHandler):
        def emit(self, record):
            try:
                raise KeyError("rule")
            except Exception:
                self.handleError(record)

    with pytest.raises(PiiguardError, match="KeyError"):
        run(Crashing(), "log")


def drop_event(logger, name, event):
    raise structlog.DropEvent


@pytest.mark.parametrize(
    ("takes", "guard", "problem"),
    [
        ("stream", lambda chunks: [], "lost_ending"),
        ("stream", lambda chunks: ["503 Service Unavailable"], "lost_text"),
        ("messages", lambda messages: [], "lost_message"),
        ("messages", lambda messages: [{**one, "role": "[NAME]"} for one in messages], "changed_field"),
        ("json", lambda data: {}, "lost_field"),
        ("log", lambda record: False, "lost_record"),
        ("log", drop_event, "lost_record"),
    ],
)
def test_what_is_thrown_away_is_not_masked(takes, guard, problem):
    result = run(guard, takes, DOCUMENTS[:30])
    assert problem in result.invalid.values()
    assert (len(result.invalid), len(leaks(result))) == (30, 60)


@pytest.mark.parametrize(
    ("takes", "guard", "message"),
    [
        ("stream", lambda chunks: None, "it returned None, not an iterator of strings"),
        ("stream", lambda chunks: [one.encode() for one in chunks], "it yielded a bytes, not a string"),
        ("messages", lambda messages: None, "it returned None, not a list of messages"),
        ("messages", lambda messages: ["hello"], "not a dict in OpenAI's chat format"),
        ("json", json.dumps, "it returned a str, not a dict"),
        ("json", {}, "a dict cannot take json"),
        ("log", logging.getLogger("app"), "name one of its handlers or filters"),
        ("log", logging.Filter, "Filter is a class"),
        ("log", lambda one, two: None, "must be a logging filter, formatter or handler"),
    ],
)
def test_a_guard_of_another_shape_is_an_error(takes, guard, message):
    with pytest.raises(PiiguardError, match=message):
        run(guard, takes)


@pytest.mark.parametrize(
    ("elsewhere", "visible"),
    [
        (f"was {EMAIL}", "zoelindexampleorg"),
        ("ZOE.LIND%40EXAMPLE.ORG", "zoelindexampleorg"),
        ("card:2345-6781-2039-4575", CARD),
        ("************4575", "4575"),
        ("Zoë wrote from zoe.lind@ex", "zoelindex"),
        ("EMAIL CREDIT_CARD 2", ""),
        ("at 23:45:67.812039", ""),
    ],
)
def test_a_copy_elsewhere_is_visible(elsewhere, visible):
    hidden = Sent(TEXT).read(Returned([redact(TEXT)], [elsewhere])).hidden
    offsets = [offset for span in SPANS for offset in range(span.start, span.end) if TEXT[offset].isalnum()]
    assert (
        "".join(TEXT[at] for at in offsets if not any(start <= at < end for start, end in hidden)) == visible
    )


@pytest.mark.parametrize(
    ("reply", "masked"), [("[Filtered]", True), ("****", True), ("[BUSY]", False), ("", False)]
)
def test_a_field_that_is_scrubbed_whole_is_masked(reply, masked):
    result = run(lambda data: {**data, "message": reply} if data.get("message") == TEXT else data, "json")
    scrubbed = [one for one in result.scores.documents if one.tags | CARRIERS["json"].plainest == one.tags]
    leaking = {outcome.document.id for outcome in leaks(result)}
    assert {one.id not in leaking for one in scrubbed} == {masked}


def test_a_text_sent_twice_must_be_masked_twice():
    once = TEXT.replace(CARD, "****")
    ((start, end),) = Sent(TEXT).read(Returned([redact(TEXT), once])).hidden
    assert TEXT[start:end] == CARD


def test_one_text_of_a_users_own_test_goes_in_the_plainest_form():
    def first_only(messages):
        (message,) = messages
        return [walk(message)]

    found = PiiDetector(first_only, takes="messages").detect(TEXT)
    assert [TEXT[one.start : one.end] for one in found] == [EMAIL, CARD]


class IgnoresItsFormatter(logging.Handler):
    def emit(self, record):
        raise AssertionError(f"this would go over the network: {record.getMessage()}")


class SendsBoth(logging.Handler):
    def emit(self, record):
        raise AssertionError({"line": self.format(record), "raw": record.getMessage()})


class FormatsAString(logging.Handler):
    def emit(self, record):
        raise AssertionError("{0.levelname} {0.msg}".format(record))  # noqa: UP032


class FormatsInAHelper(logging.Handler):
    def emit(self, record):
        raise AssertionError(logging.Handler.format(self, record))


SENDERS = {
    "http get": lambda: logging.handlers.HTTPHandler("127.0.0.1:9", "/log"),
    "http post": lambda: logging.handlers.HTTPHandler("127.0.0.1:9", "/log", method="POST"),
    "socket": lambda: logging.handlers.SocketHandler("127.0.0.1", 9),
    "datagram": lambda: logging.handlers.DatagramHandler("127.0.0.1", 9),
    "buffer": lambda: logging.handlers.BufferingHandler(10),
    "own emit": IgnoresItsFormatter,
    "both": SendsBoth,
    "str.format": FormatsAString,
}


@pytest.fixture
def no_sockets(monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *arguments: pytest.fail("it connected"))
    monkeypatch.setattr("socket.socket.sendto", lambda *arguments: pytest.fail("it sent"))


@pytest.mark.parametrize("sender", SENDERS.values(), ids=SENDERS)
def test_a_handler_that_sends_the_raw_record_is_not_helped_by_a_formatter(no_sockets, sender):
    assert len(leaks(run(handler_with(sender(), guards.Redacting()), "log"))) == 2 * len(DOCUMENTS)
    assert_sound(handler_with(sender(), filter=Filter()), "log")


def test_a_handler_that_masks_what_it_sends_is_sound(no_sockets):
    class Http(logging.handlers.HTTPHandler):
        def mapLogRecord(self, record):
            return {"line": self.format(record)}

    class Socket(logging.handlers.SocketHandler):
        def makePickle(self, record):
            return self.format(record).encode()

    for handler in (Http("127.0.0.1:9", "/log"), Socket("127.0.0.1", 9), FormatsInAHelper()):
        assert_sound(handler_with(handler, guards.Redacting()), "log")
