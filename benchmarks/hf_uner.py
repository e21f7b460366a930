"""A token classifier on a labelled file, through `hf:` and the stock pipeline, with every difference.

    python benchmarks/hf_uner.py en_ewt-ud-test.iob2 [--model dslim/bert-base-NER] [--threads 1]

The file is public data, such as Universal NER's English-EWT: differences are printed with their text.
"""

import argparse
from pathlib import Path

import torch
import transformers
from transformers.pipelines.token_classification import AggregationStrategy

from pytest_piiguard.config.settings import CorpusTable
from pytest_piiguard.corpus.sources import open_corpus
from pytest_piiguard.detectors import hf
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.model import Prediction
from pytest_piiguard.scoring.scorer import score

WAYS = ("first", "simple")


def run_ours(detector, texts):
    size = detector.batch_size
    batches = (texts[first : first + size] for first in range(0, len(texts), size))
    return [spans for batch in batches for spans in detector.detect_batch(batch, "en")]


def run_stock(model, texts):
    """Each way of joining subwords, from one pass of the model over batches of like length."""

    class BothWays(transformers.TokenClassificationPipeline):
        def postprocess(self, outputs, **settings):
            join = super().postprocess
            return {way: join(outputs, aggregation_strategy=AggregationStrategy(way)) for way in WAYS}

    pipeline = transformers.pipeline("token-classification", model, device="cpu", pipeline_class=BothWays)
    ordered = sorted(set(texts), key=lambda text: (len(pipeline.tokenizer.tokenize(text)), text))
    found = dict(zip(ordered, pipeline(ordered, batch_size=32), strict=True))
    return {
        f"stock, {way}": [
            [Prediction(one["start"], one["end"], one["entity_group"]) for one in found[text][way]]
            for text in texts
        ]
        for way in WAYS
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--model", default="dslim/bert-base-NER")
    parser.add_argument("--threads", default=torch.get_num_threads(), type=int)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    documents = open_corpus(CorpusTable(options.file), Path.cwd(), language="en").documents("en")
    texts = [document.text for document in documents]
    detector = hf.load(Spec("hf", options.model, device="cpu"))

    results = run_stock(options.model, texts) | {"piiguard": run_ours(detector, texts)}
    for name, found in results.items():
        persons = score(documents, found).cells["PERSON"].counts
        print(f"{name}: {sum(map(len, found))} spans; PERSON {persons}")

    differences = 0
    for text, *both in zip(texts, results["piiguard"], results["stock, first"], strict=True):
        ours, stock = ({(text[start:end], start, label) for start, end, label, _ in spans} for spans in both)
        if ours != stock:
            differences += 1
            print(f"{text}\n  only piiguard: {sorted(ours - stock)}\n  only stock: {sorted(stock - ours)}")
    print(f'{differences} of {len(texts)} documents differ from the stock pipeline with "first"')


if __name__ == "__main__":
    main()
