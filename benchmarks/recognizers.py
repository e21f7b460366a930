"""Which of Presidio's recognizers the corpora give values to: python benchmarks/recognizers.py

Each recognizer runs alone, with no threshold, on the test documents of the language that it declares.
It is reached if it masks ten whole values of one entity. Those that need a model or a service are left out.
"""

import logging
from collections import Counter

import tldextract
from presidio_analyzer import PatternRecognizer, predefined_recognizers

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.entities import listed_entity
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
    reached = Counter()
    for recognizer in recognizers():
        in_core = masked_by(recognizer, core)
        in_either = in_core | masked_by(recognizer, world)
        own = listed_entity(recognizer.supported_entities[0])
        reached["in all"] += 1
        for corpora, masked in (("core", in_core), ("core and world", in_either)):
            if max(masked.values(), default=0) >= ENOUGH:
                reached[f"reached by {corpora}"] += 1
            if masked[own] >= ENOUGH:
                reached[f"reached by {corpora}, with the entity that their label means"] += 1
        best = [f"{entity} {count}" for entity, count in in_either.most_common(3) if count >= ENOUGH]
        print(f"{recognizer.name:38}{own} {in_either[own]}; {', '.join(best) or 'not reached'}")
    for what, count in sorted(reached.items()):
        print(count, what)


if __name__ == "__main__":
    main()
