"""How well alignment recovers what a redactor hid, where the true spans are known.

    python benchmarks/redactors.py [--lang pl,de] [--every 1] [--way tags]

presidio-anonymizer redacts three in four of the gold values of `core`, picked by a seeded draw. A false
leak is a hidden value that alignment calls visible, and a false mask is the reverse.
"""

import argparse
import random
from collections import Counter, defaultdict
from hashlib import sha256

from presidio_anonymizer import AnonymizerEngine, OperatorConfig, RecognizerResult

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.errors import DetectorError
from pytest_piiguard.model import Answer, Prediction
from pytest_piiguard.scoring.scorer import score
from pytest_piiguard.visibility import recover

HIDING = ["tags", "numbered tags", "stars", "Xs", "deletion", "hash", "encryption", "scrambled"]
FIRST = "all but the first, in Xs"
SHOWING = ["all but the last 4", FIRST, "cut to 2", "cut to both ends", "a hash and the last", "keep"]
FAKES = "another value of the corpus"


def core(languages=(), every=1):
    corpus = open_frozen("core@1")
    return [one for language in languages or corpus.entities for one in corpus.documents(language)[::every]]


class Redactor:
    def __init__(self, way, documents):
        self.way, self.random, self.engine = way, random.Random(0), AnonymizerEngine()
        self.values = defaultdict(list)
        for one in documents:
            for span in one.spans:
                self.values[one.language, span.entity].append(one.text[span.start : span.end])

    def __call__(self, document):
        """The redacted text, and the spans that are truly hidden."""
        chosen = [span for span in document.spans if self.random.random() < 0.75]
        # Each has a type of its own, or the anonymizer would join neighbours.
        results = [RecognizerResult(str(n), span.start, span.end, 1.0) for n, span in enumerate(chosen)]
        operators = {str(n): self.operator(document, span, n) for n, span in enumerate(chosen)}
        reply = self.engine.anonymize(document.text, results, operators).text
        if self.way == FIRST:  # a first letter X among Xs: the reply is that of masking all of it
            chosen = [span for span in chosen if document.text[span.start] == "X"]
        elif self.way in SHOWING:
            chosen = []
        return reply, [Prediction(*span[:3]) for span in chosen]

    def operator(self, document, span, number):
        value = document.text[span.start : span.end]

        def replace(new):
            return OperatorConfig("replace", {"new_value": new})

        def mask(character, count, from_end=False):
            settings = {"masking_char": character, "chars_to_mask": count, "from_end": from_end}
            return OperatorConfig("mask", settings)

        places = [place for place, character in enumerate(value) if character.isalnum()]
        others = self.values[document.language, span.entity]
        return {
            "tags": lambda: replace(f"<{span.entity}>"),
            "numbered tags": lambda: replace(f"[{span.entity}_{number + 1}]"),
            "stars": lambda: mask("*", len(value)),
            "Xs": lambda: mask("X", len(value)),
            "deletion": lambda: OperatorConfig("redact"),
            "hash": lambda: OperatorConfig("hash", {"salt": "sixteen bytes ok"}),
            "encryption": lambda: OperatorConfig("encrypt", {"key": "sixteen bytes ok"}),
            "scrambled": lambda: replace("".join(self.random.choices("abcdefghijklmnopqrstuvwyz", k=9))),
            "all but the last 4": lambda: mask("*", places[-4:][0]),
            FIRST: lambda: mask("X", len(value) - places[0] - 1, from_end=True),
            "cut to 2": lambda: replace(value[: places[:2][-1] + 1]),
            "cut to both ends": lambda: replace(value[places[0]] + value[places[-1]]),
            "a hash and the last": lambda: replace(sha256(value.encode()).hexdigest() + value[places[-1]]),
            "keep": lambda: OperatorConfig("keep"),
            FAKES: lambda: replace(self.random.choice(others)),
        }[self.way]()


def masked(document, predictions):
    cells = score([document], [predictions]).cells.values()
    return {outcome.span[:2] for cell in cells for outcome in cell.outcomes if outcome.masked}


def compare(documents, redact):
    counts = Counter(dict.fromkeys(["values", "false leaks", "false masks", "errors"], 0))
    for document in documents:
        reply, spans = redact(document)
        try:
            found = masked(document, (recover(document.text, reply) or Answer()).predictions)
        except DetectorError:
            found = set()
            counts["errors"] += 1
        truth = masked(document, spans)
        counts.update({"values": len(document.spans), "false leaks": len(truth - found)})
        counts.update({"false masks": len(found - truth)})
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", type=lambda text: text.split(","), default=())
    parser.add_argument("--every", type=int, default=1, help="take every Nth document")
    parser.add_argument("--way", action="append", choices=[*HIDING, *SHOWING, FAKES], help="default: all")
    options = parser.parse_args()
    documents = core(options.lang, options.every)
    print("languages:", *dict.fromkeys(one.language for one in documents))
    for way in options.way or [*HIDING, *SHOWING, FAKES]:
        counts = compare(documents, Redactor(way, documents))
        agreement = 1 - (counts["false leaks"] + counts["false masks"]) / counts["values"]
        print(f"{way:28}{agreement:8.2%}", *(f" {name} {count}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
