"""Reruns both studies and rewrites the tables of docs/measurements/results.md: python -m benchmarks.results

It resumes: delete the folder of reports, or one report, to measure again.
"""

import argparse
import re
from pathlib import Path

from .runs import DETECTORS, parts, run
from .tables import tables

ROOT = Path(__file__).parents[2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="the public data")
    parser.add_argument("--reports", type=Path, default=ROOT / "build/results")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/measurements/results.md")
    parser.add_argument("--only", nargs="*", choices=DETECTORS, help="run these; the rest keep their reports")
    options = parser.parse_args()
    folder = options.reports.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for detector in DETECTORS if options.only is None else options.only:
        for part, data in parts(detector, options.data.resolve()).items():
            done = run(detector, part, *data, folder)
            print(detector, part, "done" if done else f"not measured: see {detector}.{part}.log", flush=True)
    made = tables(folder)
    page = re.sub(
        r"(<!-- table (\S+) -->\n).*?(<!-- end -->)",
        lambda found: found[1] + made[found[2]] + found[3],
        options.page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    options.page.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
