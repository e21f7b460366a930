"""What handlers, child processes, subtests and late threads really write."""

import re

import pytest

from .test_marker import run

HANDLERS = """
import io, logging.handlers, queue, re, loguru, structlog
from loguru import logger

def scrub(text):
    return re.sub(r"\\d[\\d ]{9,}", "[number]", text)

def scrubbing_filter(record):
    record.msg, record.args = scrub(record.getMessage()), ()
    return True

class ScrubbingFormatter(logging.Formatter):
    def format(self, record):
        return scrub(super().format(record))

class ScrubbingHandler(logging.StreamHandler):
    def emit(self, record):
        self.stream.write(scrub(self.format(record)))

@pytest.fixture
def attach(tmp_path):
    def attach(handler=None, *, filter=None, formatter=None):
        handler = handler or logging.FileHandler(tmp_path / "app.log")
        handler.filters = [filter] if filter else []
        handler.setFormatter(formatter)
        log.addHandler(handler)
        return handler
    log.setLevel("INFO")
    logger.remove()
    yield attach
    for handler in log.handlers[:]:
        log.removeHandler(handler)
        handler.close()
    logger.remove()
    structlog.reset_defaults()
    structlog.contextvars.clear_contextvars()

def adding(value):
    return lambda record: setattr(record, "user", value) or True

def through_logging(attach, *processors):
    steps = [structlog.contextvars.merge_contextvars, *processors, structlog.processors.JSONRenderer()]
    attach(formatter=structlog.stdlib.ProcessorFormatter(processors=steps))
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    return structlog.get_logger(log.name)

@pytest.fixture(params=["info", "debug"])
def level(request):
    return request.param

def test_leaks_filter_adds(value, attach, level):
    attach(filter=adding(value), formatter=logging.Formatter("%(user)s %(message)s"))
    getattr(log, level)("signed up")

def test_clean_added_but_not_written(value, attach, level):
    attach(filter=adding(value))
    getattr(log, level)("signed up")

def test_leaks_extras_beside_a_plain_handler(value, attach, level):
    attach()
    getattr(log, level)("signed up", extra={"pesel": value})

def test_clean_filter(value, attach, level):
    attach(filter=scrubbing_filter)
    getattr(log, level)("got %s", value)

def test_clean_dropping_filter(value, attach, level):
    attach(filter=lambda record: value not in record.getMessage())
    getattr(log, level)("got %s", value)

def test_clean_formatter(value, attach, level):
    attach(formatter=ScrubbingFormatter())
    getattr(log, level)("got %s", value, exc_info=ValueError(value))

def test_clean_emit(value, attach):
    stream = attach(ScrubbingHandler(io.StringIO())).stream
    log.info("got %s", value)
    assert stream.getvalue() == "got [number]" and log.handlers[0].stream is stream

def test_leaks_second_handler(value, attach, level):
    attach(formatter=ScrubbingFormatter())
    attach()
    getattr(log, level)("got %s", value)

def test_leaks_exception_past_a_filter(value, attach, level):
    attach(filter=scrubbing_filter)
    getattr(log, level)("failed", exc_info=ValueError(value))

def test_leaks_handler_that_sends_the_record(value, attach, level):
    class Sender(logging.Handler):
        def emit(self, record):
            json.dumps(vars(record), default=str)
    attach(Sender())
    getattr(log, level)("got", extra={"pesel": value})

def test_leaks_over_a_socket_past_its_formatter(value, attach, level):
    attach(logging.handlers.SocketHandler("127.0.0.1", 0), formatter=ScrubbingFormatter()).send = len
    getattr(log, level)("got %s", value, exc_info=ValueError("no"))

def test_clean_behind_a_queue(value, attach, level):
    target = logging.StreamHandler(io.StringIO())
    target.addFilter(scrubbing_filter)
    listener = logging.handlers.QueueListener(queue.Queue(), target)
    attach(logging.handlers.QueueHandler(listener.queue))
    listener.start()
    getattr(log, level)("got %s", value)
    listener.stop()

def test_leaks_into_a_queue(value, attach, level):
    attach(logging.handlers.QueueHandler(queue.Queue()))
    getattr(log, level)("got %s", value)

def test_leaks_chunk_by_chunk(value):
    for digit in value:
        log.debug("chunk %s", digit)

def test_leaks_events_through_two_handlers(value, attach, level):
    attach(), attach()
    for digit in value:
        getattr(log, level)(json.dumps({"content": digit}))

def test_leaks_structlog_formatter(value, attach, level):
    through_logging(attach)
    structlog.contextvars.bind_contextvars(pesel=value)
    getattr(log, level)("signed up")

def test_clean_structlog_formatter(value, attach, level):
    events = through_logging(attach, lambda _, __, event: {"event": event["event"]})
    getattr(events, level)("signed up", pesel=value)

def test_leaks_structlog_event(value, attach, level):
    getattr(through_logging(attach), level)("signed up", pesel=value)

def fail(pesel, level):
    try:
        pesel / 2
    except TypeError:
        logger.opt(exception=True).log(level.upper(), "failed")

@pytest.mark.parametrize("enqueue", [False, True])
def test_leaks_loguru_diagnose(value, attach, tmp_path, level, enqueue):
    logger.add(tmp_path / "app.log", level="INFO", enqueue=enqueue)
    fail(value, level)
    logger.remove()
    assert (value in (tmp_path / "app.log").read_text()) == (level == "info")

def test_clean_loguru_without_diagnose(value, attach, tmp_path, level):
    logger.add(tmp_path / "app.log", level="INFO", diagnose=False)
    fail(value, level)

def test_clean_loguru_filter(value, attach, tmp_path, level):
    logger.add(tmp_path / "app.log", level="INFO", filter=lambda one: one.update(message=scrub(one["message"])) or True)
    getattr(logger, level)("got {}", value)

def test_clean_loguru_format(value, attach, tmp_path, level):
    logger.add(tmp_path / "app.log", level="INFO", format=lambda one: scrub(one["message"]))
    getattr(logger, level)("got {}", value)
"""


def assert_leaking_tests_fail(source, result, failed):
    assert {name.partition("[")[0] for name, _ in failed} == set(re.findall(r"def (test_leaks\w+)", source))
    assert not [
        line for line in result.outlines if re.search(r"test_leaks.* PASSED|PASSED.*test_leaks", line)
    ]
    for (name, when), text in failed.items():
        assert (when, "the PESEL canary" in text) == ("call", True), (name, text)


def test_what_a_handler_writes_decides(project):
    result, failed = run(project, HANDLERS, "-v", subprocess=True)
    assert_leaking_tests_fail(HANDLERS, result, failed)
    assert "(as FileHandler writes it): as planted" in failed["test_leaks_filter_adds[info]", "call"]
    assert (
        "hint: if Sender scrubs inside emit()"
        in failed["test_leaks_handler_that_sends_the_record[info]", "call"]
    )


ELSEWHERE = """
import loguru, multiprocessing
from concurrent.futures import ProcessPoolExecutor

def work(text):
    log.debug("got %s", text)

def work_with_loguru(text):
    loguru.logger.trace(text)

def in_a_pool(method, function, text):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        pool.submit(function, text).result()

@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_leaks_child(value, method):
    in_a_pool(method, work, value)

def test_leaks_child_with_loguru(value):
    in_a_pool("forkserver", work_with_loguru, value)

def test_clean_child(value):
    in_a_pool("fork", len, value)

def test_leaks_subtest(value, subtests):
    with subtests.test("first"):
        print(value)

def test_clean_subtest(value, subtests):
    with subtests.test("first"):
        print("fine")

def test_leaks_daemon(value):
    threading.Thread(target=lambda: (time.sleep(0.05), work(value)), daemon=True).start()
"""


@pytest.mark.parametrize("mode", ["--capture=sys", "-n1"])
def test_children_and_subtests_are_watched(project, mode):
    result, failed = run(project, ELSEWHERE, "-v", mode, subprocess=True)
    assert {name for name, _ in failed} == {
        *("test_leaks_child[fork]", "test_leaks_child[spawn]", "test_leaks_child_with_loguru"),
        *("test_leaks_subtest", "test_leaks_daemon"),
    }
    assert re.search(r"test_app.py:\d+, DEBUG record", failed["test_leaks_child[spawn]", "call"])
    assert "stdout of the subtest test_leaks_subtest [first]" in failed["test_leaks_subtest", "call"]
    assert result.ret == 1


LATE = """
pytestmark = []
go = threading.Event()

@pytest.fixture
def worker(value):
    threading.Thread(target=lambda: (go.wait(), time.sleep(0.1), WRITE), daemon=True).start()

@pytest.mark.no_pii_leak(ignore_loggers=["client"])
def test_starts(worker):
    pass

def test_unmarked():
    assert not log.isEnabledFor(logging.DEBUG)
    go.set()
"""


@pytest.mark.parametrize("write", ["log.debug(value)", "print(value)"])
def test_a_thread_that_outlives_its_test_fails_the_run(project, write):
    result, failed = run(project, LATE.replace("WRITE", write), subprocess=True)
    assert result.ret == 1
    assert "test_app.py::test_starts left a thread or process running" in failed["test_unmarked", "teardown"]


def test_a_late_thread_keeps_its_tests_options(project):
    result, _ = run(
        project, LATE.replace("WRITE", "logging.getLogger('client').error(value)"), subprocess=True
    )
    result.assert_outcomes(passed=2)
