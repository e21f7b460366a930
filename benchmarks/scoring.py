"""Scoring 10,000 documents, beside nervaluate on the same spans: python benchmarks/scoring.py"""

import gc
from itertools import cycle, islice
from time import process_time

from nervaluate import Evaluator

from pytest_piiguard import PiiDetector
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.scoring.scorer import score

DOCUMENTS = 10_000
ROUNDS = 5


def timed(function):
    gc.collect()
    started = process_time()
    function()
    return process_time() - started


def main():
    polish = open_frozen("core@1").documents("pl")
    found = PiiDetector("regex").load().detect_batch([document.text for document in polish], "pl")
    documents = [one._replace(id=str(number)) for number, one in enumerate(islice(cycle(polish), DOCUMENTS))]
    predictions = list(islice(cycle(found), DOCUMENTS))

    def as_dicts(spans):  # nervaluate's ends are inclusive
        return [{"start": start, "end": end - 1, "label": label} for start, end, label, _ in spans]

    gold, predicted = [as_dicts(one.spans) for one in documents], list(map(as_dicts, predictions))
    labels = sorted({span["label"] for spans in gold for span in spans})

    def ours():
        scores = score(documents, predictions)
        return [result.counts for result in (*scores.cells.values(), scores.false_alarms)]

    def theirs():
        return Evaluator(gold, predicted, tags=labels, loader="dict").evaluate()

    rounds = [(timed(ours), timed(theirs)) for _ in range(ROUNDS)]
    our_time, their_time = map(min, zip(*rounds, strict=True))
    print(f"{DOCUMENTS} documents, {sum(map(len, gold))} gold values, {sum(map(len, predicted))} predictions")
    print(
        f"piiguard {our_time:.3f} s, nervaluate {their_time:.3f} s: {their_time / our_time:.1f} times faster"
    )


if __name__ == "__main__":
    main()
