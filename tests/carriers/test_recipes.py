"""The manual's recipes against the real libraries, and the smallest inputs that the manual publishes."""

import json
import logging
import re
from io import StringIO

import pytest
import structlog

from pytest_piiguard.carriers import CARRIERS
from pytest_piiguard.model import Document

from ..support.project import document
from ..support.recipes import RECIPES
from .guards import redact

ADDRESS = "ann@example.org"


def recorded(name, folder):
    """The routes of the finding, and the item's figures."""
    recipe = RECIPES[name]
    result = recipe.record(folder, "--piiguard-report=r.json", "-k", "EMAIL or valid_results")
    assert result.returncode == 0, result.stdout + result.stderr
    report = json.loads((folder / "r.json").read_text())
    (item,) = report["valid_results"]
    return result.stdout, report["cells"][0]["masked"], item, report["detector"]["versions"]


def printed(name, folder, program):
    result = RECIPES[name].python(folder, "-c", program)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_has_at_most_ten_lines(name):
    assert len([line for line in RECIPES[name].source.splitlines() if line]) <= 10


def test_langchain_masks_users_messages_and_not_the_rest_of_a_history(tmp_path):
    output, masked, item, versions = recorded("langchain_messages", tmp_path)
    assert (masked, item["problems"], versions["langchain"]) == (61, {}, "1.7.1")
    assert all(f"  role={role} " in output for role in ("assistant", "system", "developer", "tool"))
    assert "role=user" not in output


AGENT = """
from guard import middleware
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel

class Model(FakeListChatModel):
    def _call(self, messages, *arguments, **options):
        print("ann@example.org" in str(messages))
        return "ok"

def said(role, content, **more):
    return {"role": role, "content": content, **more}

def call(arguments):
    return said("assistant", "", tool_calls=[{"id": "1", "type": "function", "function": {"name": "f", "arguments": arguments}}])

agent = create_agent(Model(responses=[]), middleware=[middleware])
for history in (
    [said("user", "ann@example.org")],
    [said("system", "ann@example.org"), said("user", "hi")],
    [said("assistant", "ann@example.org"), said("user", "hi")],
    [call('{"to": "ann@example.org"}'), said("tool", "ok", tool_call_id="1")],
    [call("{}"), said("tool", "ann@example.org", tool_call_id="1"), said("assistant", "ok"), said("user", "hi")],
):
    agent.invoke({"messages": history})

for option in ("apply_to_tool_results", "apply_to_output"):
    model = FakeListChatModel(responses=["ann@example.org" + " ok" * 60])
    agent = create_agent(model, middleware=[type(middleware)("email", **{option: True})])
    for message in agent.stream_events({"messages": [said("user", "hi")]}, version="v3").messages:
        print("".join(message.text).split()[0])
"""


def test_a_whole_langchain_agent_does_what_the_recipes_say(tmp_path):
    *reached_the_model, streamed, held_back = printed("langchain_messages", tmp_path, AGENT)
    assert reached_the_model == ["False", "True", "True", "True", "True"]
    assert (streamed, held_back) == ("[REDACTED_EMAIL]g", "[REDACTED_EMAIL]")


def test_langchains_stream_transformer_leaks_the_end_of_an_address_that_is_cut(tmp_path):
    output, masked, item, _ = recorded("langchain_stream", tmp_path)
    assert (masked, item["problems"]) == (154, {})
    assert "  chunks=1 " in output
    program = "from guard import guard; print(''.join(guard(['ann@example.or', 'g'])))"
    assert printed("langchain_stream", tmp_path, program) == ["[REDACTED_EMAIL]g"]


def test_a_sound_before_send_leaks_nothing_through_sentry(tmp_path):
    _, masked, item, versions = recorded("sentry_before_send", tmp_path)
    assert (masked, item["problems"], "sentry-sdk" in versions) == (187, {}, True)


@pytest.mark.parametrize(
    ("name", "secrets", "hidden", "visible"),
    [
        ("sentry_scrubber", 221, "token", "access_token"),
        ("django", 691, "access_token", "pwd"),
        ("logfire", 926, "access_token", "pwd"),
    ],
)
def test_a_scrubber_hides_the_fields_that_it_knows(name, secrets, hidden, visible, tmp_path):
    result = RECIPES[name].record(tmp_path, "--piiguard-report=r.json")
    assert result.returncode == 0, result.stdout + result.stderr
    report = json.loads((tmp_path / "r.json").read_text())
    masked = {cell["entity"]: cell["masked"] for cell in report["cells"]}
    assert (masked["SECRET"], report["valid_results"][0]["problems"]) == (secrets, {})
    program = (
        f"from guard import guard\nfor key in {hidden, visible}: print('kiwi' in str(guard({{key: 'kiwi'}})))"
    )
    assert printed(name, tmp_path, program) == ["False", "True"]


def test_presidio_structured_misses_a_value_that_its_sample_lacks(tmp_path):
    text = f"Write to {ADDRESS} today."
    rows = [
        document(id, text, (ADDRESS, "EMAIL"), language="en")
        for id in [*ids_in("every")[:8], *ids_in("1100")[:2]]
    ]
    (tmp_path / "mails.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    result = RECIPES["presidio_structured"]._replace(corpus="mails.jsonl").record(tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"not valid +0 of 10\n.* leaking here +2 of 10 .*\n  row=1100 ", result.stdout), (
        result.stdout
    )


def ids_in(row):
    """Gives ids of documents that stand in these rows of their tables."""
    return [
        id for id in map(str, range(300)) if CARRIERS["table"].layout(Document(id, "en", ""))["row"] == row
    ]


def log_everywhere(logger, **extra):
    logger.error(ADDRESS)
    logger.error("to %s", ADDRESS)
    logger.error("sent", **extra)
    try:
        raise ValueError(ADDRESS)
    except ValueError:
        logger.exception("failed")


@pytest.mark.parametrize("name", ["structlog", "logging"])
def test_a_log_recipe_is_sound_in_the_gate_and_in_a_real_logger(name, tmp_path):
    _, masked, item, _ = recorded(name, tmp_path)
    assert (masked, item["problems"]) == (187, {})
    recipe, stream = {"redact": redact}, StringIO()
    exec(RECIPES[name].source.replace("from app import redact", ""), recipe)
    if name == "structlog":
        chain = [structlog.processors.format_exc_info, recipe["guard"], structlog.processors.JSONRenderer()]
        log_everywhere(structlog.wrap_logger(structlog.PrintLogger(stream), chain), to=[ADDRESS])
    else:
        logger, handler = logging.Logger("app"), logging.StreamHandler(stream)
        handler.setFormatter(logging.Formatter("%(message)s %(to)s", defaults={"to": ""}))
        handler.addFilter(recipe["guard"])
        logger.addHandler(handler)
        log_everywhere(logger, extra={"to": [ADDRESS]})
    assert (stream.getvalue().count("[REDACTED]"), "@" in stream.getvalue()) == (4, False)
