"""How a red run grows with the values in one long private document: python benchmarks/red_runs.py

Four times the values may cost at most five times the CPU time of the whole process. It exits 1 if they cost
more. Each case records a sound detector and then runs a worse one. The document is a single line.
A red run with 20,000 new leaks may also cost at most twice as much as the green one.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MOST_GROWTH = 5
LEAKS, MOST_RED_TO_GREEN = 20_000, 2
ROUNDS = 2

DETECTOR = """
import re
def detect(text):
    return [(*match.span(), "PESEL") for match in re.finditer({pattern!r}, text)]
"""


class Case(NamedTuple):
    """The patterns that the detector masks. A value starts with 8, a hard negative with 4."""

    recorded: str
    worse: str


CASES = {
    "Tagged values leak": Case(recorded=r"\b8\d{10}", worse="nothing"),
    # The baseline has false alarms too, so each new one is held against as many old ones.
    "False alarms": Case(recorded=r"\b8\d{10}|klient", worse=r"\b[48]\d{10}|klient|zamawia"),
}
OUTPUTS = {
    "terminal": [],
    "terminal, `-v`": ["-v"],
    "HTML, Markdown and JSON": [f"--piiguard-report=run.{suffix}" for suffix in ("html", "md", "json")],
}


def long_document(values, first=0):
    parts, spans, negatives = [], [], []
    offset = 0
    for number in range(first, first + values):
        pesel, order = f"8{number:010}", f"4{number:010}"
        part = f"klient {pesel} dzisiaj zamawia towar {order}. "
        tags = {"parity": "odd" if number % 2 else "even", "row": f"{number:06}7"}
        start = offset + part.index(pesel)
        spans.append({"start": start, "end": start + len(pesel), "entity": "PESEL", "tags": tags})
        start = offset + part.index(order)
        negatives.append({"start": start, "end": start + len(order), "kind": "order_number"})
        parts.append(part)
        offset += len(part)
    return {"id": "log", "language": "pl", "text": "".join(parts), "spans": spans, "negatives": negatives}


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def gate(folder, pattern, arguments, status):
    """The CPU seconds of one run, which must end with this status."""
    Path(folder, "mine.py").write_text(DETECTOR.format(pattern=pattern))
    command = [sys.executable, "-m", "pytest", "--piiguard=mine:detect", "--piiguard-corpus=log.jsonl"]
    before = children_seconds()
    done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode != status or (status and "to accept" not in done.stdout):
        sys.exit(done.stdout + done.stderr)
    return children_seconds() - before


def measure(case, values):
    """The seconds of the red run, for each kind of output."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "log.jsonl").write_text(json.dumps(long_document(values)))
        gate(folder, case.recorded, ["--snapshot-update"], status=0)
        for output, flags in OUTPUTS.items():
            seconds[output] = min(gate(folder, case.worse, flags, status=1) for _ in range(ROUNDS))
    return seconds


def red_against_green():
    """Prints both runs' seconds on short documents that all newly leak, and returns the worst ratio."""
    case, worst = CASES["Tagged values leak"], 0
    print(f"\n| {LEAKS:,} documents | Green | Red | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        rows = [json.dumps(long_document(1, first=number) | {"id": f"t{number}"}) for number in range(LEAKS)]
        Path(folder, "log.jsonl").write_text("\n".join(rows))
        gate(folder, case.recorded, ["--snapshot-update"], status=0)
        for output in ("terminal", "HTML, Markdown and JSON"):
            green = min(gate(folder, case.recorded, OUTPUTS[output], status=0) for _ in range(ROUNDS))
            red = min(gate(folder, case.worse, OUTPUTS[output], status=1) for _ in range(ROUNDS))
            worst = max(worst, red / green)
            print(f"| {output} | {green:.1f} s | {red:.1f} s | {red / green:.2f} |", flush=True)
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--values", type=int, default=10_000, help="the smaller size")
    small = parser.parse_args().values
    print(f"| Red run | Output | {small:,} values | {4 * small:,} values | Growth |\n|---|---|--:|--:|--:|")
    worst = 0
    for name, case in CASES.items():
        few, many = measure(case, small), measure(case, 4 * small)
        for output in OUTPUTS:
            growth = many[output] / few[output]
            worst = max(worst, growth)
            print(
                f"| {name} | {output} | {few[output]:.1f} s | {many[output]:.1f} s | {growth:.1f}x |",
                flush=True,
            )
    if (ratio := red_against_green()) > MOST_RED_TO_GREEN:
        sys.exit(f"a red run took {ratio:.1f} times as long as a green one")
    if worst > MOST_GROWTH:
        sys.exit(f"a red run grew {worst:.1f} times, and may grow {MOST_GROWTH} times")


if __name__ == "__main__":
    main()
