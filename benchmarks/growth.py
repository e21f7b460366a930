"""Repeats the item `growth` while every core is busy: python benchmarks/growth.py [RUNS]"""

import multiprocessing
import os
import re
import sys

from pytest_piiguard.config.settings import Limits
from pytest_piiguard.detectors.user import UserDetector
from pytest_piiguard.gate.limits import measure_growth

LINEAR = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}|\b\d(?:[ -]?\d){10,18}\b")
BOUNDED = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}\.\w+")
QUADRATIC = re.compile(r"(?:\d\.){2,}x")

GUARDS = {
    "anchored patterns": lambda text: LINEAR.sub("[PII]", text),
    "a pattern that tries 64 characters at each offset": lambda text: BOUNDED.sub("[PII]", text),
    "a loop in Python": lambda text: "".join("*" if one.isdigit() else one for one in text),
    "a quadratic pattern": lambda text: QUADRATIC.sub("[PII]", text),
}


def spin():
    while True:
        pass


def main(runs):
    spinners = [multiprocessing.Process(target=spin, daemon=True) for _ in range(os.cpu_count())]
    for spinner in spinners:
        spinner.start()
    for name, guard in GUARDS.items():
        detector = UserDetector(guard)
        count = min(runs, 3) if "quadratic" in name else runs
        results = [measure_growth(detector, Limits(language="en")) for _ in range(count)]
        green = [result for result in results if not any(one.quadratic for one in result)]
        timings = [one for result in results for one in result if one.seconds > 0.01]
        ratios = [one.seconds / max(one.seconds_in_pieces, 1e-4) for one in timings]
        highest = f"highest ratio {max(ratios):.1f}" if ratios else "no text took over 0.01 s"
        print(f"{name}: green in {len(green)} of {count}; {highest}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
