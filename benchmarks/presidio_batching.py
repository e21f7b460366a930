"""Times the `presidio` detector's batches against Presidio called once for each text.

    python benchmarks/presidio_batching.py [CORPUS] [--lang pl] [--documents 500] [--rounds 3]

Exits 1 if the results differ, or if batches are less than 1.3 times as fast.
"""

import argparse
import json
import subprocess
import sys
import time

from pytest_piiguard.detectors import presidio
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.detectors.presidio import detector as guards

TARGET = 1.3


def read_texts(corpus, language):
    command = [sys.executable, "-m", "pytest_piiguard.cli", "export", corpus, "--lang", language]
    return [json.loads(line)["text"] for line in subprocess.check_output(command).splitlines()]


def one_at_a_time(detector, texts, language):
    engine = detector.engine(language)
    with guards.analyzing():
        results = [engine.analyze(text, language) for text in texts]
    return [sorted((one.start, one.end, one.entity_type, one.score) for one in found) for found in results]


def batched(detector, texts, language):
    size = detector.batch_size
    batches = (texts[start : start + size] for start in range(0, len(texts), size))
    return [found for batch in batches for found in detector.detect_batch(batch, language)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="?", default="core")
    parser.add_argument("--lang", default="pl")
    parser.add_argument("--documents", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    language = arguments.lang
    texts = read_texts(arguments.corpus, language)[: arguments.documents]
    detector = presidio.load(Spec("presidio", languages=(language,)))
    print(", ".join(f"{name} {version}" for name, version in detector.prepare(language).versions.items()))
    batched(detector, texts, language)  # fills the tokenizer's cache for both

    seconds, results = {one_at_a_time: [], batched: []}, {}
    for _ in range(arguments.rounds):
        for run, times in seconds.items():
            start = time.process_time()
            results[run] = run(detector, texts, language)
            times.append(time.process_time() - start)

    characters = sum(map(len, texts))
    print(f"{len(texts)} documents, {characters} characters; CPU time, best of {arguments.rounds}")
    for run, times in seconds.items():
        print(f"{run.__name__:14} {min(times) * 1e6 / characters:5.1f} ms per 1,000 characters")
    ratio = min(seconds[one_at_a_time]) / min(seconds[batched])
    identical = results[one_at_a_time] == results[batched]
    print(f"ratio {ratio:.2f} (target {TARGET}); results {'identical' if identical else 'DIFFER'}")
    return 0 if identical and ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
