"""What services and LLMs share: retries, time-outs, concurrency and secrets."""

import threading
import time
from email.utils import formatdate

import pytest

from pytest_piiguard.errors import DetectorError

from ...support.project import PESELS
from ..support import HANG_UP, Response, completion, load, run, written

KEY = "sk-test-0123456789abcdef"


@pytest.fixture(params=["url", "llm"])
def service(request, server):
    """Loads either kind. `nothing` is its reply for a text without PII."""

    def service(**options):
        if request.param == "url":
            return load("url", server.url, **options)
        return load("llm", "any", base_url=server.url, **options)

    service.nothing = [] if request.param == "url" else completion([])
    return service


def test_retry_after_is_honoured_in_seconds_and_as_a_date(service, server, waits):
    later = formatdate(time.time() + 200, usegmt=True)
    busy = [
        Response(status=status, headers={"Retry-After": wait}) for status, wait in [(429, "7"), (503, later)]
    ]
    server.script(*busy, service.nothing)
    assert run(service(), "text").predictions == [[]]
    assert waits == [7, pytest.approx(170, abs=30)]


@pytest.mark.parametrize(
    "fault",
    [
        Response(status=500),
        Response(status=503, headers={"Retry-After": "soon"}),
        Response(b"[", headers={"Content-Length": 99}),
        HANG_UP,
    ],
)
def test_a_passing_fault_is_retried_with_growing_waits(service, server, waits, fault):
    server.script(fault, fault, fault, service.nothing)
    assert run(service(), "text").predictions == [[]]
    assert waits == [0, 1, 2]


@pytest.mark.parametrize(
    ("fault", "message", "requests"),
    [
        (Response(status=503), "HTTP 503 Service Unavailable after 3 tries", 3),
        (Response(status=429, headers={"Retry-After": "3600"}), "asks for a wait of over 300 seconds", 1),
        (Response(status=401), "HTTP 401 Unauthorized; check the key", 1),
        (Response(status=400), "HTTP 400 Bad Request", 1),
        (Response(status=204), "HTTP 204", 1),
        (Response(status=307, headers={"Location": "/elsewhere"}), "HTTP 307", 1),
        (Response(b"<html>Please log in</html>"), "not JSON", 1),
        (Response(b'["\xff"]'), "not JSON", 1),
        (HANG_UP, "the connection failed", 3),
    ],
)
def test_a_lasting_fault_is_an_error_that_names_the_document(
    service, server, waits, fault, message, requests
):
    server.script(fault)
    with pytest.raises(DetectorError, match=f"failed on document d0: .*{message}"):
        run(service(retries=2), "text")
    assert len(server.requests) == requests


def test_a_silent_server_times_out(service, server):
    server.answer = lambda body: server.closing.wait() and HANG_UP
    with pytest.raises(DetectorError, match=r"no answer in 0\.05 seconds"):
        run(service(timeout=0.05, retries=1), "text")


def test_a_server_that_is_down_is_waited_for_once_and_not_for_each_language(service, server, waits):
    detector = service()
    server.script(HANG_UP)
    for language in ("pl", "de", "en"):
        with pytest.raises(DetectorError):
            run(detector, "text", language=language)
    assert len(server.requests) == 5 + 1 + 1
    server.script(service.nothing, HANG_UP, service.nothing)
    assert [run(detector, "text").predictions for _ in range(2)] == [[[]], [[]]]


def test_a_closed_port_says_so(service, server):
    detector = service(retries=0)
    server.close()
    with pytest.raises(DetectorError, match=r"cannot connect \(Connection refused\)"):
        run(detector, "text")


def test_requests_run_at_once_up_to_the_bound(service, server):
    together, slots, over = threading.Barrier(3, timeout=60), threading.Semaphore(3), []

    def answer(body):
        over.append(not slots.acquire(blocking=False))
        together.wait()
        time.sleep(0.01)  # room for a fourth to arrive
        slots.release()
        return service.nothing

    server.answer = answer
    run(service(concurrency=3, retries=0), *map(str, range(30)))
    assert over == [False] * 30


def test_the_failing_document_is_found_without_paying_twice(service, server):
    server.answer = lambda body: Response(status=400) if "bad one" in str(body) else service.nothing
    with pytest.raises(DetectorError, match=r"failed on document d2: .*HTTP 400"):
        run(service(), "first", "second", "bad one")
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"timeout": 0}, "timeout: must be a number of seconds above 0"),
        ({"retries": -1}, "retries: must be at least 0"),
        ({"concurrency": 0}, "concurrency: must be at least 1"),
        ({"headers": {"X-Key": "${PIIGUARD_UNSET}"}}, "PIIGUARD_UNSET is not set"),
        ({"headers": {"X-Key": f"{KEY}\nmore"}}, "must be ASCII, on one line$"),
        ({"headers": {f"X-Key: {KEY}": ""}}, "name is letters, digits and hyphens$"),
    ],
)
def test_a_wrong_option_is_an_error(service, options, message):
    with pytest.raises(DetectorError, match=message) as error:
        service(**options)
    assert KEY not in str(error.value)


@pytest.mark.parametrize("kind", ["url", "llm"])
@pytest.mark.parametrize("status", [200, 401])
def test_neither_key_nor_text_is_printed_or_stored(project, server, monkeypatch, kind, status):
    monkeypatch.setenv("MY_KEY", KEY)
    tables = {
        "url": f'kind = "{server.url}"\nheaders.Authorization = "Bearer ${{MY_KEY}}"',
        "llm": f'kind = "llm:any"\nbase_url = "{server.url}"\nkey_env = "MY_KEY"',
    }
    project.config(f'[tool.piiguard.detectors.prod]\nversion = "1"\n{tables[kind]}')
    fine = [] if kind == "url" else completion([KEY, PESELS[0]])
    server.answer = lambda body: fine if status == 200 else Response({"error": f"{KEY} {body}"}, status)
    result = project.run(
        *(
            "--snapshot-update",
            "--piiguard-accept",
            "--piiguard-cache",
            "-vv",
            "--showlocals",
            "--full-trace",
            "--log-cli-level=DEBUG",
        ),
        *("--junitxml=junit.xml", "--piiguard-report=report.json", "--piiguard-report=report.html"),
        detector="prod",
    )
    assert result.ret == (status != 200)
    assert {one.headers["Authorization"] for one in server.requests} == {f"Bearer {KEY}"}
    assert [one for one in (KEY, *PESELS) if one in written(project, result)] == []


def test_a_rate_limit_that_names_no_wait_is_given_over_a_minute(service, server, waits):
    server.script(*[Response(status=429)] * 4, service.nothing)
    assert run(service(), "text").predictions == [[]]
    assert waits == [5, 10, 20, 40]


def test_a_wait_in_milliseconds_or_with_a_fraction(service, server, waits):
    asked = [{"retry-after-ms": "250", "Retry-After": "1"}, {"Retry-After": "1.5"}]
    server.script(*(Response(status=429, headers=headers) for headers in asked), service.nothing)
    run(service(), "text")
    assert waits == [0.25, 1.5]


@pytest.mark.parametrize(
    ("status", "error", "shown"),
    [
        (429, {"code": "insufficient_quota", "param": None, "message": "Anna"}, "(code insufficient_quota)"),
        (400, {"code": "unsupported_value", "param": "top_p"}, "(code unsupported_value, param top_p)"),
        (400, {"code": "InvalidRequest", "message": "Anna"}, "(code InvalidRequest)"),
        (400, {"code": 400, "status": "INVALID_ARGUMENT"}, "(status INVALID_ARGUMENT)"),
        (400, {"code": "anna", "param": "opensesame", "status": "Anna is not allowed"}, "Bad Request"),
        (400, "Anna", "Bad Request"),
    ],
)
def test_an_errors_codes_are_shown_and_never_its_prose(service, server, waits, status, error, shown):
    server.script(Response({"error": error}, status))
    with pytest.raises(DetectorError) as caught:
        run(service(headers={"X-Key": "opensesame"}), "Ask Anna")
    assert str(caught.value).endswith(shown)
    assert len(server.requests) == 1


def test_no_more_texts_are_sent_once_one_has_failed(service, server):
    server.script(Response(status=400))
    with pytest.raises(DetectorError, match="document d0"):
        run(service(concurrency=2), *map(str, range(16)))
    assert len(server.requests) <= 2
