"""How soon the page of a run with 20,000 new leaks can be used: python benchmarks/page.py

Each round opens a fresh page in Chromium and waits until the step is painted. It gives the medians of the CPU
time of the page's process and of the clock, and exits 1 if the former is over two seconds. The values lie in
as many short documents, or in one long one.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from red_runs import CASES, gate, long_document

MOST_SECONDS = 2
ROUNDS = 3
FIND_BROWSER = Path(__file__).parents[1] / "scripts" / "browser"
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
STEPS = {
    "The page": ("", ".group"),
    "A link to the cell": ("#item=log::pl::PESEL", "dialog[open] mark.new"),
    "A link to the group": ("#group=1", "dialog[open] mark.new"),
    "A search": ("#q=80000000777", "dialog[open] article"),
}


def short_documents(values):
    for number in range(values):
        pesel = f"8{number:010}"
        span = {"start": 7, "end": 18, "entity": "PESEL", "tags": {"parity": "odd" if number % 2 else "even"}}
        text = f"klient {pesel} dzisiaj zamawia towar 4{number:010}."
        yield {"id": f"d{number}", "language": "pl", "text": text, "spans": [span]}


def red_page(folder, documents, values):
    case = CASES["Tagged values leak"]
    Path(folder, "log.jsonl").write_text("\n".join(map(json.dumps, documents)))
    gate(folder, case.recorded, ["--snapshot-update"], status=0)
    gate(folder, case.worse, ["--piiguard-report=run.html", "--piiguard-show-values"], status=1)
    path = Path(folder, "run.html")
    if f"{values} values newly leak" not in path.read_text(encoding="utf-8"):
        sys.exit(f"the page does not tell of {values} new leaks")
    return path


def seconds_until(browser, url, selector):
    """The CPU time of the page's process, and the time by the clock."""
    page = browser.new_page()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_selector(selector)
    page.evaluate(PAINTED)
    seconds = time.perf_counter() - start
    metrics = {one["name"]: one["value"] for one in devtools.send("Performance.getMetrics")["metrics"]}
    page.close()
    return metrics["ProcessTime"], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--values", type=int, default=20_000)
    values = parser.parse_args().values
    corpora = {f"{values:,} documents": short_documents(values), "One document": [long_document(values)]}
    executable = subprocess.run([FIND_BROWSER], capture_output=True, text=True, check=True).stdout.strip()
    print(f"| {values:,} new leaks in | File | {' | '.join(STEPS)} |\n|---|--:|{'--:|' * len(STEPS)}")
    slowest = 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        for name, documents in corpora.items():
            with tempfile.TemporaryDirectory() as folder:
                path = red_page(folder, documents, values)
                cells = [name, f"{path.stat().st_size / 1e6:.1f} MB"]
                for address, selector in STEPS.values():
                    url = path.as_uri() + address
                    rounds = [seconds_until(browser, url, selector) for _ in range(ROUNDS)]
                    cpu, clock = map(statistics.median, zip(*rounds, strict=True))
                    slowest = max(slowest, cpu)
                    cells.append(f"{cpu:.2f} s ({clock:.1f} s)")
            print(f"| {' | '.join(cells)} |", flush=True)
    if slowest > MOST_SECONDS:
        sys.exit(f"a step took {slowest:.1f} s, and may take {MOST_SECONDS}")


if __name__ == "__main__":
    main()
