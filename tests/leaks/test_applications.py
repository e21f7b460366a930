"""Logging libraries as an application sets them up, and the example in the docs."""

import re

from .test_marker import HEAD, run

LOGGERS = """
import asyncio, loguru, structlog

def redact(logger, method, event):
    return {key: "[hidden]" if key == "pesel" else one for key, one in event.items()}

@pytest.fixture
def file(tmp_path):
    with open(tmp_path / "app.log", "w") as opened:
        yield opened
    structlog.reset_defaults()
    structlog.contextvars.clear_contextvars()

def production(file, *processors):
    structlog.configure(
        processors=[structlog.contextvars.merge_contextvars, *processors, structlog.processors.JSONRenderer()],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(file),
    )
    return structlog.get_logger()

def test_leaks_structlog_to_a_file(pii_canary, file):
    production(file).info("signup", name=pii_canary("PERSON", "uk"))  # here

def test_leaks_structlog_context(value, file):
    structlog.contextvars.bind_contextvars(pesel=value)
    production(file).info("signup")  # here

def test_leaks_structlog_below_its_level(value, file):
    production(file).debug("got %s", value)  # here

def test_leaks_structlog_async_below_its_level(value, file):
    async def handle():
        await production(file).adebug("got", pesel=value)  # here
    asyncio.run(handle())

def test_leaks_structlog_through_logging(value, file):
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, structlog.processors.JSONRenderer()],
        wrapper_class=structlog.stdlib.BoundLogger,
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    structlog.get_logger("shop").debug("got", pesel=value)  # here

def test_clean_structlog_with_a_redacting_processor(value, file):
    logger = production(file, redact)
    logger.debug("got", pesel=value)
    logger.info("signup", pesel=value)
    assert Path(file.name).read_text() == '{"pesel": "[hidden]", "event": "signup"}\\n'

def test_leaks_loguru_set_up_afresh(value, file):
    loguru.logger.remove()
    loguru.logger.add(file, level="INFO", serialize=True)
    loguru.logger.debug("got {}", value)  # here
    loguru.logger.remove()

def test_leaks_loguru_configured(value, file):
    loguru.logger.configure(handlers=[{"sink": file}])
    loguru.logger.info("got {}", value)  # here
    loguru.logger.remove()

def test_clean_loguru_with_a_patcher(value):
    loguru.logger.patch(lambda record: record["extra"].clear()).bind(pesel=value).info("signup")
"""


def test_structlog_and_loguru_as_in_production(project):
    source = f"from pathlib import Path\n{LOGGERS}"
    result, failed = run(project, source, subprocess=True)
    result.assert_outcomes(failed=7, passed=2)
    test = ""
    for number, line in enumerate((HEAD + source).strip().splitlines(), 1):
        test = match[1] if (match := re.match(r"def (test_\w+)", line)) else test
        if line.endswith("# here"):
            assert f"test_app.py:{number}, " in failed[test, "call"], test
