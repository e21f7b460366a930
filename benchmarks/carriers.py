"""What carriers cost, whether they are steady, and what real libraries leak through them.

python -m benchmarks.carriers time | steady | libraries
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.recipes import RECIPES, ROOT

ROUNDS, RUNS = 2, 20
GUARDS = {"text": "redact", "stream": "stream", "messages": "walk", "json": "walk", "log": "log_filter"}
# The guard's own CPU time is counted from outside, and left out of the gate's.
TIMED = """
import atexit, json, guards
from time import process_time

spent = [0.0]
atexit.register(lambda: json.dump(spent[0], open("guard.json", "w")))

def timed(function):
    def call(payload):
        started = process_time()
        result = list(function(payload)) if function is guards.stream else function(payload)
        spent[0] += process_time() - started
        return result
    return call
"""


def project(folder):
    shutil.copy(ROOT / "tests/carriers/guards.py", folder)
    names = [f"{takes} = timed(guards.{guard})" for takes, guard in GUARDS.items() if takes != "json"]
    (folder / "timed.py").write_text("\n".join([TIMED, *names, "data = timed(guards.walk)"]))


def gate(folder, takes, *arguments, seed=0):
    """The exit status, and the CPU seconds of the process less those of the guard."""
    name = "data" if takes == "json" else takes
    command = [sys.executable, "-m", "pytest", f"--piiguard=timed:{name}", f"--piiguard-takes={takes}"]
    command += ["-ppiiguard", "-psyrupy"]  # and no others, whose start would flatter the ratio
    environment = {**os.environ, "PYTHONHASHSEED": str(seed), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    process = subprocess.Popen([*command, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    guard = json.loads((folder / "guard.json").read_text())
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime - guard


def time(folder):
    arguments = ["--piiguard-lang=en", "--piiguard-corpus=core@1", "--piiguard-corpus=stress@1"]
    seconds = {takes: [] for takes in GUARDS}
    for takes in GUARDS:
        assert gate(folder, takes, *arguments, "--snapshot-update")[0] == 0
    for _ in range(ROUNDS):
        for takes, own in seconds.items():
            status, spent = gate(folder, takes, *arguments)
            assert status == 0
            own.append(spent)
    for takes, own in seconds.items():
        print(f"{takes}: {min(own):.2f} s, {min(own) / min(seconds['text']):.2f} times text")


def steady(folder):
    arguments = ["--piiguard-lang=en", "--piiguard-corpus=core@1"]
    for takes in list(GUARDS)[1:]:
        assert gate(folder, takes, *arguments, "--snapshot-update")[0] == 0
        statuses = [gate(folder, takes, *arguments, seed=seed + 1)[0] for seed in range(RUNS)]
        print(f"{takes}: green in {statuses.count(0)} of {RUNS} runs", flush=True)


def libraries(folder):
    for name, recipe in RECIPES.items():
        (folder / name).mkdir()
        print(f"## {recipe.heading}")
        print(recipe.record(folder / name, "-q", "-k", "EMAIL or SECRET or valid_results").stdout, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        project(Path(name))
        {"time": time, "steady": steady, "libraries": libraries}[sys.argv[1]](Path(name))
