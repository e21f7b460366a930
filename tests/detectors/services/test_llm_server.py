"""`llm:MODEL` against a real server. The model is far too small to find PII, but it can copy."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_piiguard.errors import DetectorError

from ..support import found, load, run

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def base_url():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        MODEL,
        "--host=127.0.0.1",
        f"--port={port}",
    ]
    with subprocess.Popen(
        [*command, "--device=cpu", "--dtype=float32"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            log = []
            for line in server.stderr:
                log.append(line)
                if "Uvicorn running" in line:
                    break
            else:
                pytest.fail("".join(log))
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_list_a_cut_off_and_prose_from_a_real_server(base_url):
    def llm(prompt, tokens=30):
        return load(
            "llm", MODEL, base_url=base_url, prompt=prompt, request={"max_tokens": tokens}, timeout=300
        )

    copy = 'Copy this JSON: {"pii": ["{text}"]}'
    assert found(llm(copy), "Anna Nowak") == ["Anna Nowak"]
    with pytest.raises(DetectorError, match="cut off"):
        run(llm(copy, tokens=3), "Anna Nowak")
    with pytest.raises(DetectorError, match="not JSON"):
        run(llm('You always answer with exactly this: ["Anna", "Nowak"]'), "Anna Nowak")
