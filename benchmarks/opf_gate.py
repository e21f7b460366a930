"""How long `pytest --piiguard=opf` takes as a user runs it: python -m benchmarks.opf_gate [PART ...]

quick   one language, full and then quick, beside the stock pipeline on the same texts
cached  one language with every prediction in the cache, beside the run that filled it
host    every language, with the network replaced by ready-made logits
whole   every language

With --before CHECKOUT, `quick` counts the spans that differ from that release's, and `host` runs it too.
With --sample N, its full runs give the network only the quick part and N other texts, drawn with a seed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest_piiguard
from pytest_piiguard.corpus.store import frozen_versions, open_frozen, quick_ids

from . import opf

HERE = Path(pytest_piiguard.__file__).parent.parent
# Notes when the model was loaded and what it found, and can take its network out.
CONFTEST = """
import json, os, sys, time
seen = {"loaded": None, "spans": {}}
with open("skipped.json") as file:
    skipped = set(json.load(file))

def pytest_sessionstart():
    from pytest_piiguard.detectors import opf
    load = opf.load
    def watched(spec):
        detector = load(spec)
        detect = detector.detect_batch
        def noting(texts, language):
            given = [text for text in texts if text not in skipped]
            seen["spans"].update(zip(given, detect(given, language)))
            return [seen["spans"].get(text, []) for text in texts]
        if os.environ["NETWORK"] == "on":
            detector.detect_batch = noting
        else:
            import numpy
            table = numpy.random.default_rng(0).normal(size=(4099, 33)).astype("float32")
            table[:, 0] += 2.7  # mostly O, as in real text
            rows = lambda tokens: table[numpy.array(tokens, int) % len(table)]
            detector.network.logits = lambda documents: list(map(rows, documents))
            detector.overlaps = True  # as on a GPU
        seen["loaded"] = time.time(), time.process_time()
        return detector
    opf.load = watched

def pytest_sessionfinish():
    with open("seen.json", "w") as file:
        json.dump(seen | {"torch": "torch" in sys.modules}, file)
"""


class Time(NamedTuple):
    clock: float
    cpu: float

    def __str__(self):
        return f"{self.cpu:.1f} CPU s, {self.clock:.1f} s by the clock"


class Run(NamedTuple):
    whole: Time
    after_loading: Time
    peak_bytes: int
    imported_torch: bool
    spans: dict[str, list]
    """By text."""


class Project:
    """A user's project in a temporary folder."""

    def __init__(self, options, languages=(), skipped=()):
        """The detector finds nothing in the `skipped` texts, and spends no time on them."""
        self._temporary = tempfile.TemporaryDirectory()
        self._options, self._folder = options, Path(self._temporary.name)
        (self._folder / "conftest.py").write_text(CONFTEST)
        (self._folder / "skipped.json").write_text(json.dumps(skipped))
        config = f"[tool.piiguard]\ncorpora = {json.dumps(options.corpora)}\n"
        if languages:
            config += f"languages = {json.dumps(languages)}\n"
        (self._folder / "pyproject.toml").write_text(config)

    def run(self, title, *flags, checkout=HERE, network=True):
        """Prints the run's figures. A red run ends the benchmark."""
        options = self._options
        model = options.folder if options.random_weights else options.model
        command = [sys.executable, "-m", "pytest", f"--piiguard=opf:{model}", "-q", *flags]
        command.append(f"--piiguard-device={options.device}")
        settings = {"PYTHONPATH": str(checkout), "NETWORK": "on" if network else "off"}
        settings["OMP_NUM_THREADS"] = str(options.threads)
        with (self._folder / "output.txt").open("w+") as output:
            started = time.time()
            process = subprocess.Popen(
                command, cwd=self._folder, env=os.environ | settings, stdout=output, stderr=output
            )
            _, status, usage = os.wait4(process.pid, 0)
            ended = time.time()
        if status:
            sys.exit(f"{title} is red:\n{(self._folder / 'output.txt').read_text()}")
        seen = json.loads((self._folder / "seen.json").read_text())
        whole = Time(ended - started, usage.ru_utime + usage.ru_stime)
        loaded = Time(*seen["loaded"] or (started, 0))
        after_loading = Time(ended - loaded.clock, whole.cpu - loaded.cpu)
        run = Run(whole, after_loading, opf.peak_bytes(usage), seen["torch"], seen["spans"])
        loading = f"after loading, {run.after_loading}" if seen["loaded"] else "no model was loaded"
        print(f"{title}: {run.whole}; {loading}; peak {run.peak_bytes / 1e9:.1f} GB", flush=True)
        return run


def pool_for(options):
    """Runs with one thread are judged by CPU time, so they need not wait for each other."""
    return ThreadPoolExecutor(3 if (options.device, options.threads) == ("cpu", 1) else 1)


def tell_differences(title, ours, theirs):
    differing = [text for text, spans in ours.spans.items() if spans != theirs.spans[text]]
    spans = sum(map(len, ours.spans.values()))
    print(f"{title}: {len(differing)} of {len(ours.spans)} texts differ; they have {spans} spans", flush=True)


def quick_and_skipped_texts(options):
    part, rest = [], []
    for name in options.corpora:
        version = name if "@" in name else frozen_versions()[name][-1]
        for document in open_frozen(version).documents(options.lang):
            (part if document.id in quick_ids(version)[options.lang] else rest).append(document.text)
    run = set(rest if options.sample is None else Random(0).sample(rest, options.sample)).union(part)
    return part, [text for text in rest if text not in run]


def stock_seconds(options, texts):
    """As it comes, the pipeline takes one text at a time, so its rate on some holds for all."""
    some = opf.alone(opf.measure, options, texts[::16], opf.Stock(1, "auto"))
    return some.seconds * opf.count_tokens(options, texts) / some.tokens


def quick(options):
    texts, skipped = quick_and_skipped_texts(options)
    project, earlier = (Project(options, [options.lang], skipped) for _ in range(2))
    with pool_for(options) as pool:
        stock = pool.submit(stock_seconds, options, texts)
        before = None
        if options.before:
            before = pool.submit(earlier.run, "before", "--snapshot-update", checkout=options.before)
        full = pool.submit(project.run, "full", "--snapshot-update").result()
        part = project.run("quick", "--piiguard-quick")
    tell_differences("quick against full", part, full)
    if before:
        tell_differences("full against before", full, before.result())
    print(f"the quick part has {opf.count_tokens(options, texts)} tokens")
    print(f"the stock pipeline would take {stock.result():.0f} s for them, by its rate on a sixteenth")


def cached(options):
    """The cache is filled from ready-made logits, since it does not matter what it holds."""
    project = Project(options, [options.lang])
    project.run("filling the cache", "--piiguard-cache", "--snapshot-update", network=False)
    for _ in range(options.rounds):
        print(f"torch was imported: {project.run('cached', '--piiguard-cache').imported_torch}")


def host(options):
    def record_and_run(title, checkout):
        project = Project(options)
        project.run(f"{title}, recording", "--snapshot-update", checkout=checkout, network=False)
        for _ in range(options.rounds):
            project.run(title, checkout=checkout, network=False)

    checkouts = {"without the network": HERE}
    if options.before:
        checkouts["the same, before"] = options.before
    with pool_for(options) as pool:
        list(pool.map(record_and_run, checkouts, checkouts.values()))


def whole(options):
    project = Project(options, [options.lang] if options.small else ())
    recording = project.run("the whole gate, recording", "--snapshot-update")
    tell_differences("second run against first", project.run("the whole gate"), recording)


def main():
    parts = {part.__name__: part for part in (quick, cached, host, whole)}
    parser = opf.parser_for(__doc__, "default: cached, host and quick")
    parser.add_argument("--corpora", default="core,stress", type=lambda text: text.split(","))
    parser.add_argument("--before", type=lambda text: Path(text).resolve(), help="an earlier checkout")
    parser.add_argument("--sample", type=int, help="default: all texts")
    options = opf.parse(parser, parts)
    with opf.weights(options):
        print(f"{', '.join(options.corpora)}; one language is {options.lang}")
        for name in options.parts or ["cached", "host", "quick"]:
            parts[name](options)
    print(f"load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
