"""Times the gate on a large table of the user's: python -m benchmarks.records [--rows N] [--frames polars]

It makes a CSV file, records a guard on it, and gates that guard unchanged and broken. The guard's own time is
measured inside it, and taken off. Memory is the peak of the whole process, the guard's included.
"""

import argparse
import csv
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GUARD = """
import atexit, os, pathlib, time
import narwhals as nw
spent = [0.0]
atexit.register(lambda: pathlib.Path("spent").write_text(str(spent[0])))
RULES = {
    "email": (r"[\\w.+-]+@[\\w.-]+\\w", "[EMAIL]"),
    "ssn": (r"\\d{3}-\\d{2}-", "***-**-"),
    "note": (r"\\d{3}-\\d{3}-\\d{4}", "[PHONE]"),
}
def guard(frame):
    started = time.perf_counter()
    rules = {name: rule for name, rule in RULES.items() if name != os.environ["SKIPS"]}
    columns = [nw.col(name).str.replace_all(*rule) for name, rule in rules.items()]
    frame = nw.from_native(frame).with_columns(columns).to_native()
    spent[0] += time.perf_counter() - started
    return frame
"""
CONFIG = """
[tool.piiguard]
languages = ["en"]
probes = false
corpora = [{{ path = "records:customers.csv"{labels} }}]
[tool.piiguard.detectors."guard:guard"]
takes = "table"
frames = "{frames}"
[tool.pytest.ini_options]
"""
LABELS = ', protect = { email = "EMAIL", ssn = "US_SSN" }, keep = ["plan"]'


def write_table(path, rows):
    """Writes six columns. Nearly every note has a shape of its own, and one in twenty has a phone number."""
    draw = random.Random(0)

    def word():
        return "".join(draw.choices("abcdefghiklmnoprstuw", k=draw.randint(2, 9)))

    def digits(*sizes):
        return "-".join(str(draw.randrange(10 ** (size - 1), 10**size)) for size in sizes)

    words = [word() for _ in range(5_000)]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "name", "email", "ssn", "plan", "note"])
        for number in range(rows):
            first, last, host, *note = draw.choices(words, k=draw.randint(6, 11))
            note += [digits(3, 3, 4)] * (draw.random() < 0.05)
            name, plan = f"{first} {last}".title(), draw.choice(["free", "gold"])
            writer.writerow(
                [number, name, f"{first}.{last}@{host}.com", digits(3, 2, 4), plan, " ".join(note)]
            )


def timed(folder, *flags, skips=""):
    command = [sys.executable, "-m", "pytest", "--piiguard=guard:guard", *flags]
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=os.environ | {"SKIPS": skips}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started - float((folder / "spent").read_text())
    return f"{'red' if status else 'green'}, {seconds:.0f} s, {usage.ru_maxrss / 1000:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--frames", nargs="+", default=["pandas", "polars"])
    options = parser.parse_args()
    print("| Frames | Labels | Recording | Unchanged | Broken |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_table(folder / "customers.csv", options.rows)
        (folder / "guard.py").write_text(GUARD)
        for frames in options.frames:
            for labels in ("", LABELS):
                shutil.rmtree(folder / "piiguard-baseline", ignore_errors=True)
                (folder / "pyproject.toml").write_text(CONFIG.format(frames=frames, labels=labels))
                runs = timed(folder, "--snapshot-update"), timed(folder), timed(folder, skips="ssn")
                print(f"| {frames} | {'3 fields' if labels else 'none'} |", " | ".join(runs), "|", flush=True)


if __name__ == "__main__":
    main()
