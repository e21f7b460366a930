"""What a gateway's run costs, whether it is steady, and what real guards leak. Everything runs on loopback.

python -m benchmarks.gateways time COMMIT | steady | litellm | npm
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

from tests.carriers.test_routes import WALKER
from tests.detectors.gateway.litellm_proxy import KEY, litellm_proxy
from tests.detectors.gateway.support import ALL_PATHS, Gateway, free_port
from tests.support.project import ROOT
from tests.support.transcripts import BLOCK

RUNS = 20
ENGLISH = ["--piiguard-lang=en-US", "--piiguard-corpus=core"]
(RECIPE,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/guide/gateway.md").read_text(), re.DOTALL)
NATIVE = """\
  - model_name: anthropic
    litellm_params: {model: anthropic/piiguard, api_base: "http://127.0.0.1:8765", api_key: none}
  - model_name: gemini
    litellm_params: {model: gemini/piiguard, api_base: "http://127.0.0.1:8765/v1beta", api_key: none}
guardrails:
"""


def gate(folder, *arguments, **environment):
    """Runs pytest in a new process, and gives its exit status and its seconds."""
    command = [sys.executable, "-m", "pytest", "-q", "-ppiiguard", "-psyrupy", *arguments]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **environment}
    started = perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 or "--snapshot-update" not in arguments, done.stdout + done.stderr
    return done.returncode, perf_counter() - started


def project(folder, port, *lines):
    folder.mkdir()
    table = ["[tool.piiguard.detectors.gateway]", f"upstream_port = {port}", *lines]
    (folder / "pyproject.toml").write_text("\n".join(table))
    return folder


@contextmanager
def litellm_in(folder):
    """Starts LiteLLM with the guide's recipe, and a model each of Anthropic's and Google's kind."""
    port = free_port()
    with litellm_proxy(RECIPE.replace("guardrails:\n", NATIVE).replace("8765", str(port)), folder) as url:
        yield url, port, f'headers = {{ Authorization = "Bearer {KEY}" }}'


def time(folder, commit):
    """Times a recording and a run in English, here with all APIs and at a commit with only chats."""
    (folder / "old").mkdir()
    subprocess.run(f"git archive {commit} | tar -x -C {folder / 'old'}", shell=True, check=True, cwd=ROOT)

    def compare(title, url, port, *lines):
        seconds = {}
        for name, path in (("before", folder / "old"), ("now", ROOT)):
            own = project(folder / f"{title} {name}", port, *lines)
            arguments = [f"--piiguard=gateway:{url}", *(ENGLISH if lines else ["--piiguard-lang=en"])]
            _, recording = gate(own, *arguments, "--snapshot-update", PYTHONPATH=str(path))
            status, run = gate(own, *arguments, PYTHONPATH=str(path))
            assert status == 0
            seconds[name] = recording, run
        for what, before, now in zip(("recording", "run"), *seconds.values(), strict=True):
            print(f"{title}, {what}: {before:.1f} s, now {now:.1f} s: {now / before:.2f} times", flush=True)
        status, _ = gate(folder / f"{title} before", *arguments)
        print(f"{title}: the earlier baseline is {'red' if status else 'green'} now", flush=True)

    with Gateway(ALL_PATHS) as gateway:
        compare("test gateway", gateway.url, gateway.upstream_port)
    with litellm_in(folder) as (url, port, headers):
        compare("LiteLLM", url, port, headers)


def steady(folder):
    """Records a sound guard for each API, and runs it in new processes with different hash seeds."""

    def count(title, own, *arguments):
        gate(own, *arguments, *ENGLISH, "--snapshot-update", "--piiguard-report=r.json")
        (routes,) = json.loads((own / "r.json").read_text())["routes"]
        statuses = [gate(own, *arguments, *ENGLISH, PYTHONHASHSEED=str(seed))[0] for seed in range(RUNS)]
        faults = len(routes["leaks"]) + len(routes["problems"])
        print(
            f"{title}: {faults} faults on {routes['routes']} routes; green in {statuses.count(0)} of {RUNS}",
            flush=True,
        )

    for takes in ("chat", "responses", "anthropic", "gemini", "embeddings", "mcp"):
        (folder / takes).mkdir()
        (folder / takes / "guard.py").write_text(f"{WALKER}\ndetect = lambda body: walk(body)")
        count(takes, folder / takes, "--piiguard=guard:detect", f"--piiguard-takes={takes}")
    with Gateway(ALL_PATHS) as gateway:
        count(
            "gateway", project(folder / "gateway", gateway.upstream_port), f"--piiguard=gateway:{gateway.url}"
        )


def litellm(folder):
    """Lists the routes that leak: through a provider of OpenAI's kind, and then of each API's own."""
    with litellm_in(folder) as (url, port, headers):
        for model in ("piiguard", "anthropic", "gemini"):
            apis = [] if model == "piiguard" else [f'apis = ["{model}"]']
            own = project(folder / model, port, headers, f'model = "{model}"', *apis)
            gate(own, f"--piiguard=gateway:{url}", *ENGLISH, "--snapshot-update", "--piiguard-report=r.json")
            report = json.loads((own / "r.json").read_text())
            (routes,), (cell,) = (
                report["routes"],
                [one for one in report["cells"] if one["entity"] == "EMAIL"],
            )
            print(f"## {model}: {cell['masked']} of {cell['gold']} addresses masked")
            places = {id: tags for id, tags in routes["route_tags"].items() if len(tags) == 4}
            sizes = Counter((tags["api"], tags["side"]) for tags in places.values())
            for (api, side), size in sizes.items():
                own_ids = [id for id in places if id.startswith(f"{api}/{side}/")]
                leaking = [id.split("/", 2)[2] for id in own_ids if id in routes["leaks"]]
                print(f"{api} {side}: {len(leaking)} of {size} leak: {' '.join(leaking)}")
            print("not valid:", *routes["problems"], flush=True)


def npm(folder):
    """Gates the guide's library, and prints the shortest leaks of the entities that it mostly masks."""
    transcript = BLOCK.search((ROOT / "docs/guide/any-language.md").read_text())[2]
    (folder / "guard.mjs").write_text(transcript.split("\n", 1)[1].partition("$ pytest")[0])
    shutil.copytree(ROOT / ".venv/releases/npm/node_modules", folder / "node_modules")
    arguments = [
        "--piiguard=exec:node guard.mjs",
        "--piiguard-lang=en-US",
        "--piiguard-corpus=core",
        "--piiguard-corpus=stress",
    ]
    _, seconds = gate(folder, *arguments, "--snapshot-update", "--piiguard-report=r.json")
    report = json.loads((folder / "r.json").read_text())
    texts = {one["id"]: one["text"] for run in report["runs"] for one in run["evidence"]["documents"]}
    print(f"{len(texts)} documents in {seconds:.1f} s")
    for cell in report["cells"]:
        if 4 * cell["masked"] > cell["gold"]:
            leaks = {texts[one["document"]][one["start"] : one["end"]] for one in cell["faults"]}
            print(
                cell["corpus"],
                cell["entity"],
                f"{cell['masked']} of {cell['gold']}",
                sorted(leaks, key=len)[:6],
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        {"time": time, "steady": steady, "litellm": litellm, "npm": npm}[sys.argv[1]](
            Path(name), *sys.argv[2:]
        )
