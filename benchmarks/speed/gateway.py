"""Serves a mock gateway on loopback for a kept project: python -m benchmarks.speed.gateway FOLDER"""

import json
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.detectors.gateway.support import ALL_PATHS, Gateway

from .processes import Project

APIS = ["chat", "responses", "anthropic", "gemini", "embeddings"]


@contextmanager
def serving(project: Project):
    """Starts the mock, and configures it as the detector `mock`. It has all APIs in `gateway-apis`."""
    every = project.folder.name.startswith("gateway-apis")
    with Gateway(ALL_PATHS if every else ALL_PATHS[:1]) as mock:
        table = f'[tool.piiguard.detectors.mock]\nkind = "gateway:{mock.url}"\n'
        table += f"upstream_port = {mock.upstream_port}\n"
        project.configure(f"{table}apis = {json.dumps(APIS)}" if every else table)
        yield


if __name__ == "__main__":
    with serving(Project(Path(sys.argv[1]).resolve())):
        signal.pause()
