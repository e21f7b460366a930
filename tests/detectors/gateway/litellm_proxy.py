"""Starts the real LiteLLM proxy on loopback, with nothing that would make it reach for the network."""

import secrets
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

from tests.support.project import ROOT

from .support import free_port

VERSION = "1.114.1"
FOLDER = ROOT / ".venv" / "releases" / f"litellm-{VERSION}"
KEY = f"sk-{secrets.token_hex(32)}"
OFFLINE = {
    "LITELLM_TELEMETRY_DISABLED": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "LITELLM_MODE": "PRODUCTION",  # reads no .env
    "HF_HUB_OFFLINE": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@contextmanager
def litellm_proxy(config, folder):
    """Gives its URL. It sees only its own folder of packages, and none of this process's environment."""
    port, log = free_port(), folder / "litellm.log"
    (folder / "litellm.yaml").write_text(config)
    command = [sys.executable, "-S", FOLDER / "bin" / "litellm", "--config", "litellm.yaml"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    environment = {**OFFLINE, "LITELLM_MASTER_KEY": KEY, "PYTHONPATH": str(FOLDER), "HOME": str(folder)}
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 600
        while not _is_up(port):
            assert process.poll() is None, log.read_text()[-3000:]
            assert time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.3)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def _is_up(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    with suppress(OSError):
        connection.request("GET", "/health/liveliness")
        status = connection.getresponse().status
        connection.close()
        return status == 200
    return False
