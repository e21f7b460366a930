"""Time and memory of a whole run on 10,000 and 100,000 documents of one's own: python benchmarks/scale.py

The documents are those of core's Polish test split, over and over. Only the JSON Lines file gives them ids,
so the others also show the cost of many documents that have one shape. The detector is one regular
expression, so nearly all of the time is the plugin's.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from pytest_piiguard.corpus.store import open_frozen

DETECTOR = """
import re
def detect(text):
    return [(*match.span(), "IDENTIFIER") for match in re.finditer("[0-9][0-9 -]{7,}[0-9]", text)]
"""


def spans_of(document):
    return [
        {"start": start, "end": end, "text": document.text[start:end], "labels": [entity]}
        for start, end, entity, _ in document.spans
    ]


def write_jsonl(file, documents):
    for number, document in enumerate(documents):
        print(json.dumps({"id": number, "text": document.text, "spans": spans_of(document)}), file=file)


def write_label_studio(file, documents):
    for number, document in enumerate(documents):
        result = [{"type": "labels", "value": span} for span in spans_of(document)]
        task = {"data": {"text": document.text}, "annotations": [{"result": result}]}
        file.write(("," if number else "[") + json.dumps(task))
    file.write("]")


def write_csv(file, documents):
    writer = csv.writer(file)
    writer.writerow(["text", "spans"])
    writer.writerows([document.text, json.dumps(spans_of(document))] for document in documents)


WRITERS = {"JSON Lines": write_jsonl, "Label Studio": write_label_studio, "CSV": write_csv}


def gate(folder, *arguments):
    """CPU seconds and peak megabytes of the whole process."""
    command = [sys.executable, "-m", "pytest", "--piiguard=digits:detect", "--piiguard-corpus=tickets"]
    command += ["--piiguard-lang=pl", *arguments]
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            output.seek(0)
            sys.exit(output.read())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(write, documents):
    """For the run that records the baseline, and for one that compares with it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "digits.py").write_text(DETECTOR)
        with Path(folder, "tickets").open("w", encoding="utf-8", newline="") as file:
            write(file, documents)
        return {"record": gate(folder, "--snapshot-update"), "gate": gate(folder)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10_000, help="the smaller size")
    small = parser.parse_args().documents
    polish = open_frozen("core@1").documents("pl")
    print(f"{sum(len(one.text) for one in polish) / len(polish):.0f} characters a document")
    print(f"| File | Run | {small:,} documents | {10 * small:,} documents | Growth |\n|---|---|---|---|---|")
    for name, write in WRITERS.items():
        few, many = (measure(write, islice(cycle(polish), count)) for count in (small, 10 * small))
        for run in few:
            sizes = [f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in (few[run], many[run])]
            growth = ", ".join(f"{more / less:.1f}x" for less, more in zip(few[run], many[run], strict=True))
            print(f"| {name} | {run} | {' | '.join(sizes)} | {growth} |", flush=True)


if __name__ == "__main__":
    main()
