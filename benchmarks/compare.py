"""`piiguard compare` on two full runs, beside one interval by SciPy: python benchmarks/compare.py [FLAGS]

The flags go to pytest, as in --piiguard-lang=pl for a smaller size.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy
from scipy import stats

from pytest_piiguard.report.files import read_report
from pytest_piiguard.scoring.statistics import RESAMPLES
from pytest_piiguard.study.comparison import Scope, pair

DETECTORS = ("rules", "regex")
ROUNDS = 3


def timed(folder, *arguments):
    started = perf_counter()
    done = subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True, check=True)
    return perf_counter() - started, done.stdout.decode()


def f1_difference(gold, *columns, axis):
    gold, hits, predicted, other_hits, other_predicted = (one.sum(axis) for one in (gold, *columns))
    return 2 * other_hits / (gold + other_predicted) - 2 * hits / (gold + predicted)


def main():
    files = [f"{name}.json" for name in DETECTORS]
    with TemporaryDirectory() as folder:
        Path(folder, "pyproject.toml").write_text("[tool.piiguard]\nbaseline = false\n")
        for name, file in zip(DETECTORS, files, strict=True):
            timed(folder, "pytest", f"--piiguard={name}", f"--piiguard-report={file}", *sys.argv[1:])
        seconds, text = min(timed(folder, "pytest_piiguard.cli", "compare", *files) for _ in range(ROUNDS))
        timed(folder, "pytest_piiguard.cli", "report", files[0], "-o", "run.html")
        sizes = [Path(folder, name).stat().st_size / 1e6 for name in (files[0], "run.html")]
        parts = pair({file: read_report(Path(folder, file)) for file in files}, Scope())
    documents = sum(len(part.documents) for part in parts)
    print(f"{documents} documents; {DETECTORS[0]}: JSON {sizes[0]:.1f} MB, HTML {sizes[1]:.1f} MB")
    print(f"piiguard compare: {seconds:.1f} s for {text.count('[')} intervals, start-up and reading included")

    first = (document for part in parts if part.corpus == parts[0].corpus for document in part.documents)
    rows = [(*one.exact_tally[:3], *other.exact_tally[1:3]) for one, other in first]
    started = perf_counter()
    low, high = stats.bootstrap(
        numpy.array(rows).T, f1_difference, paired=True, method="percentile", n_resamples=RESAMPLES, batch=200
    ).confidence_interval
    print(
        f"SciPy: {perf_counter() - started:.1f} s for one interval, [{low:+.3f}, {high:+.3f}], of this row:"
    )
    print(next(line for line in text.splitlines() if line.startswith("exact match F1")))


if __name__ == "__main__":
    main()
