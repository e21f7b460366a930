"""The recipes of docs/guide/recipes.md, each as a user's project that runs in a process of its own."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
RELEASES = Path(sys.prefix) / "releases"
APP = """
from guards import redact, walk


def before_send(event, hint):
    return walk(event)
"""


class Recipe(NamedTuple):
    heading: str
    takes: str
    release: str = ""
    """The folder that scripts/setup has put its library into."""
    corpus: str = "core@1"

    @property
    def source(self):
        page = (ROOT / "docs/guide/recipes.md").read_text(encoding="utf-8")
        return re.search(rf"^## {self.heading}\n.*?^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[1]

    def python(self, folder, *arguments):
        """Runs Python in a folder that has the recipe as guard.py."""
        assert (RELEASES / self.release).is_dir(), "run scripts/setup, which installs the libraries"
        (folder / "guard.py").write_text(self.source, encoding="utf-8")
        (folder / "app.py").write_text(APP)
        (folder / "guards.py").write_bytes((ROOT / "tests/carriers/guards.py").read_bytes())
        paths = [str(ROOT), *([str(RELEASES / self.release)] if self.release else [])]
        ours = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SENTRY", "LANGCHAIN", "LANGSMITH", "LOGFIRE", "OTEL"))
        }
        environment = {
            **ours,
            "PYTHONPATH": os.pathsep.join(paths),
            "LANGSMITH_TRACING": "false",
            "COLUMNS": "160",
        }
        environment.pop("GITHUB_STEP_SUMMARY", None)
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False, timeout=150
        )

    def record(self, folder, *arguments):
        """On the English documents of its corpus."""
        flags = [
            f"--piiguard-takes={self.takes}",
            f"--piiguard-corpus={self.corpus}",
            "--piiguard-lang=en",
            "--snapshot-update",
        ]
        return self.python(
            folder, "-m", "pytest", "-pno:langsmith_plugin", "--piiguard=guard:guard", *flags, *arguments
        )


RECIPES = {
    "langchain_messages": Recipe("LangChain's middleware", "messages", "langchain"),
    "langchain_stream": Recipe("LangChain's stream transformer", "stream", "langchain"),
    "sentry_before_send": Recipe("Sentry's before_send", "json"),
    "sentry_scrubber": Recipe("Sentry's scrubber", "json", "sentry-2", "fields"),
    "django": Recipe("Django's error reports", "json", corpus="fields"),
    "logfire": Recipe("Logfire's scrubber", "json", "logfire", "fields"),
    "presidio_structured": Recipe("presidio-structured", "table"),
    "structlog": Recipe("A structlog processor", "log"),
    "logging": Recipe("A logging filter", "log"),
}
