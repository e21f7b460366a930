"""The gate's own time, beside an empty pytest run: python benchmarks/overhead.py

The gate's own time is that of the whole process, less loading and calling the detector. Run it where few
other plugins are installed: they lengthen the empty run and flatter the ratio.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

ROUNDS = 5
BOTH = ["--piiguard-corpus=core", "--piiguard-corpus=stress"]
RUNS = {
    "Polish, core": ["--piiguard-lang=pl", "--piiguard-corpus=core"],
    "Polish, core and stress": ["--piiguard-lang=pl", *BOTH],
    "Polish, with probes too": ["--piiguard-lang=pl"],
    "All languages, core and stress": BOTH,
    "All languages, with probes too": [],
}
# Times the detector from outside, so that the run needs no report, which has a cost of its own.
CONFTEST = """
import atexit, json, sys
from time import perf_counter

def pytest_sessionstart(session):
    if session.config.option.piiguard:
        from pytest_piiguard.api import detector as api
        spent = [0.0]
        def timed(function):
            def call(*arguments):
                started = perf_counter()
                try:
                    return function(*arguments)
                finally:
                    spent[0] += perf_counter() - started
            return call
        load = timed(api.load_detector)
        def load_timed(spec):
            detector = load(spec)
            detector.prepare, detector.detect_batch = timed(detector.prepare), timed(detector.detect_batch)
            return detector
        api.load_detector = load_timed
        atexit.register(lambda: json.dump(spent[0], open("detector.json", "w")))
"""


def pytest(folder, *arguments):
    """Seconds, peak megabytes and exit status."""
    started = perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "pytest", *arguments], cwd=folder, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    return perf_counter() - started, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "conftest.py").write_text(CONFTEST)
        pytest(folder, "--piiguard=rules", "--snapshot-update")
        for title, arguments in RUNS.items():
            empty, own, peak = [], [], 0
            for _ in range(ROUNDS):
                empty.append(pytest(folder)[0])
                seconds, megabytes, status = pytest(folder, "--piiguard=rules", *arguments)
                assert status == 0
                own.append(seconds - json.loads((folder / "detector.json").read_text()))
                peak = max(peak, megabytes)
            print(f"{title}: {min(own):.2f} s, empty run {min(empty):.2f} s: ", end="")
            print(f"{min(own) / min(empty):.1f} times; peak {peak:.0f} MB")


if __name__ == "__main__":
    main()
