"""How many mechanical mutants of other people's patterns are caught? python -m benchmarks.mutation

A mutant counts only if a random text shows that it loses a letter or a digit. It is caught if it loses one in
the texts under test.
"""

import argparse
import re
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

import regex

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.probes.asking import letters_in
from pytest_piiguard.probes.discovery import find_patterns
from pytest_piiguard.probes.making import make_probes
from pytest_piiguard.probes.patterns import Patterns
from pytest_piiguard.probes.results import SearchResult

from .mutants import Mutant, narrowed, widened
from .subjects import IN_CORPORA, LIBRARIES, Detect, Subject, masked
from .witnesses import corpus_values, witnesses

Pinned = dict[str, frozenset[int]]
"""Texts, each with the offsets that must stay masked."""


def from_corpora(detect: Detect, options) -> Pinned:
    """The labelled values that are masked whole in `core` and `stress`."""
    pinned = {}
    for corpus in map(open_frozen, ("core@1", "stress@1")):
        for language in options.lang.split(","):
            for document in corpus.documents(language):
                hidden, protected = masked(detect, document.text), set()
                for span in document.spans:
                    value = {at for at in range(span.start, span.end) if document.text[at].isalnum()}
                    if value <= hidden:
                        protected |= value
                if protected:
                    pinned[document.text] = frozenset(protected)
    return pinned


def from_patterns(detect: Detect, options) -> Pinned:
    """The probes of a detector that runs in this process."""

    def detect_all(texts):
        return [detect(text) for text in texts]

    return pinned_in(make_probes(detect_all, find_patterns(detect, detect_all)))


def from_black_box(detect: Detect, options) -> Pinned:
    """The probes of a detector that only answers, as one behind a URL does. The corpora do not help."""
    findings = make_probes(
        lambda texts: [detect(text) for text in texts], Patterns(), black_box=True, budget=options.budget
    )
    return pinned_in(findings)


def pinned_in(findings: SearchResult) -> Pinned:
    assert not findings.references, "these libraries load no pattern, so every probe is stored whole"
    pinned = {}
    for probe in findings.probes:
        pinned[probe.text] = frozenset(at for at in letters_in(probe.text, probe.masked) if at >= probe.start)
    return pinned


SOURCES = {"corpora": from_corpora, "patterns": from_patterns, "black-box": from_black_box}


def first_loss(detect: Detect, pinned: Pinned) -> str | None:
    for text, offsets in pinned.items():
        if not offsets <= masked(detect, text):
            return text
    return None


def harmful(subject: Subject, known: list[str], options) -> Iterator[tuple[Mutant, str]]:
    """Mutants that lose a character, each with a text that shows it."""
    random = Random(f"{options.seed} {subject.name}")
    shown_by = witnesses(subject, known, random, options.witnesses)
    for mutant in islice(narrowed(subject.patterns, random), options.mutants * 3):
        try:
            witness = first_loss(subject.build(mutant.patterns), shown_by)
        except (re.error, regex.error):  # such as a reference to a group that was dropped
            continue
        if witness is not None:
            yield mutant, witness


def measure(library: str, known: list[str], options) -> None:
    counted, caught, texts = Counter(), Counter(), 0
    subjects = [one for one in LIBRARIES[library]() if re.search(options.only, one.name)]
    for subject in subjects:
        started = time.process_time()
        pinned = SOURCES[options.texts](subject.build(subject.patterns), options)
        if options.survivors:
            print(f"{subject.name}: {len(pinned)} texts in {time.process_time() - started:.1f} s")
        texts += len(pinned)
        group = "entity in the corpora" if subject.name in IN_CORPORA else "other entities"
        for mutant, witness in islice(harmful(subject, known, options), options.mutants):
            rows = ["all", group, mutant.kind]
            counted.update(rows)
            if first_loss(subject.build(mutant.patterns), pinned) is not None:
                caught.update(rows)
            elif options.survivors:
                print(f"  {subject.name}: {mutant.kind}: {mutant.change} loses {witness[:70]!r}", flush=True)
        for mutant in islice(widened(subject.patterns), 1):
            counted["only masks more (must be 0)"] += 1
            if first_loss(subject.build(mutant.patterns), pinned) is not None:
                caught["only masks more (must be 0)"] += 1
    print(f"\n{library}: {len(subjects)} recognizers, {texts:,} texts\n")
    print("| Mutants | Caught | Of | Share |\n|---|--:|--:|--:|")
    for row in sorted(counted):
        print(f"| {row} | {caught[row]} | {counted[row]} | {caught[row] / counted[row]:.1%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", choices=SOURCES, help="what is to catch the mutants")
    parser.add_argument("--library", default=",".join(LIBRARIES))
    parser.add_argument("--only", default="", help="a regular expression for the recognizers' names")
    parser.add_argument("--mutants", type=int, default=10, help="at most, for each recognizer")
    parser.add_argument("--witnesses", type=int, default=400, help="random texts for each pattern")
    parser.add_argument("--lang", default="en,de,es,it,pl,sv,hi", help="of the corpora")
    parser.add_argument("--budget", type=int, help="of calls, for a black box")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--survivors", action="store_true", help="print each mutant that is not caught")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    known = corpus_values()
    for library in options.library.split(","):
        measure(library, known, options)
    print(f"\n{time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
