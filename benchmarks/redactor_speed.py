"""What it costs to read a redactor's replies: over a corpus, and as one line grows.

    python -m benchmarks.redactor_speed [--way NAME] [--longest 5000000]

The guard is four patterns, so nearly all of the time is the gate's. Each line is read in a process of its
own, for its peak memory. Only `evaluate` is called, so the same file also times an earlier release.
"""

import argparse
import json
import re
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from time import process_time

from benchmarks.writing import WAYS
from pytest_piiguard import evaluate

PATTERN = re.compile(
    r"(?P<EMAIL>(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)|(?P<CREDIT_CARD>\b\d{4}(?:[ -]?\d{4}){3}\b)"
    r"|(?P<PHONE>\+\d\d?(?:[ -]?\d){9,10})|(?P<IP_ADDRESS>\b\d{1,3}(?:\.\d{1,3}){3}\b)"
)
SOME_WAYS = (
    "[EMAIL]",
    "<email_17>",
    "tok_ and random hex",
    "a cipher text",
    "Xs",
    "nothing",
    "random in the same shape",
)
_WORDS = [
    "the",
    "meeting",
    "covered",
    "routine",
    "matters",
    "and",
    "nothing",
    "more",
    "was",
    "decided",
    "by",
    "anyone",
    "who",
    "came",
    "to",
    "it",
]


def guard(way):
    write = WAYS[way].writer(0)
    return lambda text: PATTERN.sub(lambda match: write(match[0], match.lastgroup, 1, "en"), text)


def line_of(size):
    """Gives one line of prose with an address after about every 200 characters, and the addresses' places."""
    random, parts, spans, length = Random(0), [], [], 0
    while length < size - 300:
        prose = " ".join(random.choices(_WORDS, k=30)) + " "
        address = f"{''.join(random.choices('bcfghjklpqrsvwz', k=8))}@site{random.randrange(999)}.example"
        spans.append({"start": length + len(prose), "end": length + len(prose + address), "entity": "EMAIL"})
        parts.append(f"{prose}{address} ")
        length += len(parts[-1])
    return "".join(parts), spans


def seconds_for(way, corpus, language=None):
    redact = guard(way)
    started = process_time()
    result = evaluate(redact, corpus, language)
    return process_time() - started, result.recall("EMAIL")


def one_line(way, size):
    """Gives the seconds, the recall and the peak memory in MB for one line."""
    text, spans = line_of(size)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "line.jsonl"
        path.write_text(json.dumps({"id": "line", "language": "en", "text": text, "spans": spans}))
        seconds, recall = seconds_for(way, str(path))
    return (
        seconds,
        recall,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--way", action="append", choices=WAYS)
    parser.add_argument("--longest", type=int, default=5_000_000)
    options = parser.parse_args()
    for way in options.way or SOME_WAYS:
        best = min(sum(seconds_for(way, "core", language)[0] for language in ("en", "pl")) for _ in range(3))
        line = f"{way:26} core in two languages {best:5.2f} s"
        for size in (
            (options.longest // 100, options.longest // 10, options.longest) if options.longest else ()
        ):
            with ProcessPoolExecutor(1) as pool:
                seconds, recall, megabytes = pool.submit(one_line, way, size).result()
            line += f" | {size:,}: {seconds:.2f} s, {megabytes:.0f} MB, recall {recall:.3f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
