"""Which of Presidio's recognizers the corpora give values to: python benchmarks/recognizers.py

Each recognizer runs alone, with no threshold, on the test documents of the language that it declares.
It is reached if it masks ten whole values of one entity. Those that need a model or a service are left out.
"""

import logging
from collections import Counter

import tldextract
from presidio_analyzer import PatternRecognizer, predefined_recognizers

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.model import Prediction
from pytest_piiguard.scoring.scorer import score

ENOUGH = 10


def recognizers():
    for name in sorted(predefined_recognizers.__all__):
        kind = getattr(predefined_recognizers, name)
        if isinstance(kind, type) and issubclass(
            kind, PatternRecognizer | predefined_recognizers.PhoneRecognizer
        ):
            yield kind()


def masked_by(recognizer, corpus):
    """For each entity, how many of its values the recognizer masks whole."""
    if recognizer.supported_language not in corpus.entities:
        return Counter()
    documents = corpus.documents(recognizer.supported_language)
    predictions = []
    for document in documents:
        results = recognizer.analyze(document.text, recognizer.supported_entities, None)
        predictions.append([Prediction(one.start, one.end, one.entity_type) for one in results])
    cells = score(documents, predictions).cells
    return Counter({entity: cell.recall().hits for entity, cell in cells.items()})


def main():
    logging.disable(logging.WARNING)
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # no look-up
    core, world = open_frozen("core@1"), open_frozen("world@1")
    total = by_core = by_either = 0
    for recognizer in recognizers():
        in_core = masked_by(recognizer, core)
        best = (in_core | masked_by(recognizer, world)).most_common(3)
        total += 1
        by_core += max(in_core.values(), default=0) >= ENOUGH
        reached = [f"{entity} {count}" for entity, count in best if count >= ENOUGH]
        by_either += bool(reached)
        print(f"{recognizer.name:40}{', '.join(reached) or '-'}")
    print(f"of {total} recognizers, core reaches {by_core}, and core and world reach {by_either}")


if __name__ == "__main__":
    main()
