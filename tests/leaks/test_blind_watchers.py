"""A leak never passes because the watcher could not see it."""

import pytest

MARKED = """
import subprocess, sys, pytest
pytestmark = pytest.mark.no_pii_leak
"""
QUIET = (
    MARKED + "def test_one(pii_canary): pii_canary('PESEL')\ndef test_two(pii_canary): pii_canary('PESEL')"
)

# Each stands for a release that has moved what the watcher patches.
MOVED = {
    "logging": """
        import logging
        call = logging.Logger.callHandlers
        logging.Logger._log = lambda self, level, text, *more, **options: call(self, logging.makeLogRecord({"msg": text}))
    """,
    "loguru": """
        from loguru import logger
        type(logger)._log = lambda self, *arguments: None
    """,
    "structlog": """
        import structlog
        process = structlog.BoundLoggerBase._process_event
        structlog.BoundLoggerBase._proxy_to_logger = lambda self, name, event=None, **fields: process(self, name, event, fields)
    """,
    "loguru, with a name gone": """
        import loguru._handler
        del loguru._handler.Handler.emit
    """,
}


@pytest.mark.parametrize("case", MOVED)
def test_a_watcher_that_misses_its_planted_record_is_an_error(pytester, case):
    pytester.makeconftest(MOVED[case])
    pytester.makepyfile(QUIET)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(errors=2)
    result.stdout.fnmatch_lines([f"no_pii_leak: {case.partition(',')[0]}* cannot be watched, so a leak*"])


def test_the_planted_records_reach_no_handler_of_the_application(pytester):
    pytester.makeconftest("""
        import logging, sys, structlog
        from loguru import logger
        logging.basicConfig(level=0)
        logging.setLogRecordFactory(lambda *fields, **more: logging.LogRecord(*fields[:4], "[scrubbed]", (), None))
        logger.add(sys.stdout, level=0)
    """)
    pytester.makepyfile(QUIET)
    result = pytester.runpytest_subprocess("-s")
    result.assert_outcomes(passed=2)
    assert "at a level" not in result.stdout.str() + result.stderr.str()


@pytest.mark.parametrize("capture", ["fd", "sys", "no"])
def test_what_a_child_writes_while_capture_is_disabled_is_seen(pytester, capture):
    pytester.makepyfile(
        MARKED
        + """
@pytest.mark.parametrize("fixture", ["capfd", "capsys"])
@pytest.mark.parametrize("leaks", [True, False])
def test_child(pii_canary, request, fixture, leaks):
    value = pii_canary("PESEL")
    with request.getfixturevalue(fixture).disabled():
        subprocess.run([sys.executable, "-c", "import sys; print(sys.argv[1])", value if leaks else "all is well"])
"""
    )
    result = pytester.runpytest_subprocess(f"--capture={capture}")
    result.assert_outcomes(passed=2, failed=2)
    assert result.stdout.str().count("all is well\n") == 2
