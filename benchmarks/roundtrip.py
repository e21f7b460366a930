"""The reference strategies, by gold spans and by Presidio's: python benchmarks/roundtrip.py [FOLDER]

The optional folder is the `core` lane of pl-pii-bench, whose entity_id says which mentions are one person.
"""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from pytest_piiguard import PiiDetector, PiiguardError, Pseudonymiser
from pytest_piiguard.config.floors import CONVERSATION_CHECKS
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.detection import run_detector
from pytest_piiguard.model import Document, Span
from pytest_piiguard.roundtrip import running
from pytest_piiguard.roundtrip.pseudonyms.strategies import STRATEGIES
from pytest_piiguard.roundtrip.subject import Subject
from pytest_piiguard.roundtrip.trip import is_conversation
from pytest_piiguard.scoring.statistics import Rate

COLUMNS = {
    "one placeholder, one person": ("one_placeholder", ("people", "1")),
    "one placeholder, two people": ("one_placeholder", ("people", "2")),
    "one placeholder, whole names only": ("one_placeholder", ("forms", "full")),
    **{
        check: (check, None)
        for check in ("not_merged", "no_leak", "restored", "restored_reply", "restored_lookalike")
    },
}


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{one.hits}/{one.total}" if isinstance(one, Rate) else str(one) for one in cells),
        "|",
    )


def presidio_spans(documents: Sequence[Document]) -> running.Spans:
    run = run_detector(PiiDetector("presidio").load(["pl"]), documents, Labels())
    return running.Spans("presidio", running.names_among(run.predictions, Labels()), run.setup)


def documents_in(language: str, conversations: bool) -> list[Document]:
    documents = open_frozen("roundtrip@2").documents(language)
    return [one for one in documents if is_conversation(one) == conversations]


def on_the_corpus(conversations: bool) -> None:
    polish, ukrainian = documents_in("pl", conversations), documents_in("uk", conversations)
    columns = {check: (check, None) for check in CONVERSATION_CHECKS} if conversations else COLUMNS
    row("language", "spans", "strategy", *columns)
    for documents, find in (
        (polish, running.gold_spans),
        (polish, presidio_spans),
        (ukrainian, running.gold_spans),
    ):
        spans = find(documents)
        for strategy in STRATEGIES:
            head = documents[0].language, spans.source, strategy
            try:
                results = running.run_round_trip(
                    Subject(Pseudonymiser(strategy)), documents, lambda _, s=spans: s
                ).results
            except PiiguardError as error:
                row(*head, str(error).splitlines()[0])
            else:
                row(*head, *(results[check].rate(tag) for check, tag in columns.values()))


def bench_documents(folder: Path) -> list[Document]:
    documents = []
    for path in sorted(folder.glob("*.json")):
        data = json.loads(path.read_bytes())
        people = (one for one in data["entities"] if one["label"] == "PERSON")
        spans = sorted(
            Span(one["start"], one["end"], "PERSON", {"person": one["entity_id"]}) for one in people
        )
        documents.append(Document(data["doc_id"], "pl", data["text"], tuple(spans)))
    return documents


def on_the_bench(documents: Sequence[Document], strategy: str, spans: running.Spans) -> dict[str, Rate]:
    """A mention takes the placeholder of the first span that overlaps it, or none."""
    counts: Counter[tuple[str, bool]] = Counter()
    for document, ranges in zip(documents, spans.ranges, strict=True):
        keys = list(zip(ranges, STRATEGIES[strategy](document.text, ranges, "pl"), strict=True))
        people: dict[str, list[Span]] = {}
        for span in document.spans:
            people.setdefault(span.tags["person"], []).append(span)
        given = [
            {
                next((key for (start, end), key in keys if start < one.end and one.start < end), None)
                for one in own
            }
            for own in people.values()
        ]
        for own, placeholders in zip(people.values(), given, strict=True):
            is_one = len(placeholders) == 1 and None not in placeholders
            if len(own) > 1:
                counts["one placeholder, people mentioned again", is_one] += 1
            if len({document.text[one.start : one.end] for one in own}) > 1:
                counts["one placeholder, people in several forms", is_one] += 1
        counts.update(
            ("pairs kept apart", not (one & other) - {None}) for one, other in combinations(given, 2)
        )
        masked, vault = Pseudonymiser(strategy).mask(document.text, ranges, "pl")
        counts["restored", vault.restore(masked) == document.text] += 1
    names = sorted({name for name, _ in counts})
    return {name: Rate(counts[name, True], counts[name, True] + counts[name, False]) for name in names}


if __name__ == "__main__":
    on_the_corpus(conversations=False)
    print()
    on_the_corpus(conversations=True)
    for folder in sys.argv[1:]:
        bench = bench_documents(Path(folder))
        found = (running.gold_spans(bench), presidio_spans(bench))
        rates = {(one.source, name): on_the_bench(bench, name, one) for one in found for name in STRATEGIES}
        print()
        row("spans", "strategy", *rates["gold", "exact"])
        for head, own in rates.items():
            row(*head, *own.values())
