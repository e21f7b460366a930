"""The guide's recipe, against the real LiteLLM proxy."""

import json
import re

import pytest

from pytest_piiguard.model import Document
from tests.support.project import ROOT, document
from tests.support.transcripts import Reader

from .litellm_proxy import FOLDER, KEY, litellm_proxy
from .support import CHATS, free_port, ids_on_every_route, letters

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="scripts/setup installs LiteLLM")

GUIDE = (ROOT / "docs/guide/gateway.md").read_text()
(RECIPE,) = re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)
SSN = "536-90-4399"


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    """It also blocks social security numbers, so that one start serves every test."""
    port = free_port()
    blocking = "MASK}, {pattern_type: prebuilt, pattern_name: us_ssn, action: BLOCK}"
    config = RECIPE.replace("8765", str(port)).replace("MASK}", blocking)
    with litellm_proxy(config, tmp_path_factory.mktemp("litellm")) as url:
        yield url, port


def report_of(project, proxy, more, *arguments):
    url, port = proxy
    table = f'upstream_port = {port}\nheaders = {{ Authorization = "Bearer {KEY}" }}\n{more}'
    project.config(f"[tool.piiguard.detectors.gateway]\n{table}")
    return project.report(*arguments, detector=f"gateway:{url}")


def leaking_places(report):
    leaking = [Document(fault["document"], "en", "a") for fault in report["cells"][0]["faults"]]
    return {CHATS.layout(document)["place"] for document in leaking}


def test_in_a_chat_it_masks_all_but_the_arguments_of_a_streamed_tool_call(project, proxy):
    project.corpus(letters(28))
    report = report_of(project, proxy, 'apis = ["chat"]', "-k", "not routes")
    assert leaking_places(report) == {"streamed_tool_arguments"}
    assert report["valid_results"][0]["valid"] == 28


def test_the_guide_prints_what_it_shows(project, proxy, monkeypatch):
    """At this proxy's own ports, and on a small corpus."""
    url, port = proxy
    assert len(RECIPE.splitlines()) <= 10
    project.corpus(letters(28))
    (project.path / "pyproject.toml").unlink()
    monkeypatch.setenv("LITELLM_MASTER_KEY", KEY)
    page, moved = re.subn(r"(?<=gateway:)http://\S+", url, GUIDE)
    assert moved == 1
    page = page.replace('"core"', '"tickets.jsonl"').replace(
        "headers =", f"upstream_port = {port}\nheaders ="
    )
    Reader(project.path).follow(
        page.replace("--snapshot-update", "--snapshot-update --piiguard-report=r.json")
    )

    (routes,) = json.loads((project.path / "r.json").read_text())["routes"]
    leaking = {
        "chat/request/tool.description",
        "anthropic/reply/streamed/text",
        "responses/request/function_call",
    }
    masked = {
        "chat/request/tool_call",
        "anthropic/request/tool_use",
        "responses/request/input",
        "gemini/request/user",
    }
    assert (
        leaking - routes["leaks"].keys(),
        masked - (routes["route_tags"].keys() - routes["leaks"].keys()),
    ) == (set(), set())


def test_its_refusal_counts_also_in_the_middle_of_a_stream(project, proxy):
    text = f"Her number is {SSN}, she said."
    project.corpus([document(id, text, (SSN, "US_SSN"), language="en") for id in ids_on_every_route(14)])
    report = report_of(
        project,
        proxy,
        'apis = ["chat"]\nblocks = { status = 400, message = "Content blocked" }',
        "-k",
        "not routes",
    )
    assert leaking_places(report) == {"streamed_tool_arguments"}
    assert report["false_alarms"][0]["overmasked_chars"] == 0
