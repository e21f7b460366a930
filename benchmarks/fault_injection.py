"""Does the gate catch real faults, and only those? python -m benchmarks.fault_injection [faults|steady|noise]

The sound detector looks up the gold spans by text. Its run is recorded, a fault is wrapped round it, and the
gate's own scoring, baseline and verdict decide.
"""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from pytest_piiguard.baseline.lines import paragraphs_of, record_from
from pytest_piiguard.baseline.record import Record
from pytest_piiguard.config.settings import Config, Settings
from pytest_piiguard.config.tables import ConfigPlace
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.detectors.base import Setup
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.checks import check_of
from pytest_piiguard.gate.checks.base import Context, Measurement
from pytest_piiguard.gate.detection import Run
from pytest_piiguard.gate.verdict import ALPHA, Consent, decide
from pytest_piiguard.model import FALSE_ALARMS, Answer, Document, ItemKey, Prediction
from pytest_piiguard.scoring.statistics import Rate, f1

from .faults import FAULTS, Fault, Spans

Corpora = Mapping[tuple[str, str], Sequence[Document]]
"""By corpus and language."""
Detector = Callable[[str, str], Spans]
Measured = Mapping[ItemKey, Measurement]
Records = Mapping[ItemKey, Record]

NOISE_UNITS = ("occurrence", "value", "document")


class Caught(NamedTuple):
    """Whether a fault is caught by the gate, or by a drop of more than one point in overall F1."""

    gate_on_core: bool
    gate_on_both: bool
    f1_on_core: bool
    f1_on_both: bool


def built_in(languages: Sequence[str], version: int = 1) -> Corpora:
    corpora = [open_frozen(f"{name}@{version}") for name in ("core", "stress")]
    return {(one.name, code): one.documents(code) for one in corpora for code in languages or one.entities}


def oracle(corpora: Corpora) -> Detector:
    gold = {
        (one.text, one.language): [Prediction(start, end, entity) for start, end, entity, _ in one.spans]
        for documents in corpora.values()
        for one in documents
    }
    return lambda text, language: gold[text, language]


def with_fault(sound: Detector, fault: Fault) -> Detector:
    """Spans are clipped to the text. One outside it would be an error, and no test of the corpus."""

    def detect(text: str, language: str) -> Spans:
        spans = fault(text, language, sound(text, language))
        clipped = (Prediction(max(start, 0), min(end, len(text)), label) for start, end, label, _ in spans)
        return [span for span in clipped if span.start < span.end]

    return detect


def noisy(corpora: Corpora, seed: int, unit: str, rate: float = 0.05) -> Detector:
    """Misses values and masks negatives at a fixed rate, but other ones for each seed.

    One toss decides an occurrence, every occurrence of a value, or a whole document.
    """
    rng = Random(seed)
    tosses: dict[object, bool] = {}
    answers: dict[tuple[str, str], Spans] = {}

    def errs(text: str, start: int, end: int) -> bool:
        key = text if unit == "document" else text[start:end] if unit == "value" else (text, start)
        return tosses.setdefault(key, rng.random() < rate)

    for one in (one for documents in corpora.values() for one in documents):
        found = [Prediction(*span[:3]) for span in one.spans if not errs(one.text, *span[:2])]
        alarms = [Prediction(*mark[:2], "PHONE") for mark in one.negatives if errs(one.text, *mark[:2])]
        answers[one.text, one.language] = found + alarms
    return lambda text, language: answers[text, language]


def measured(
    corpus: str,
    documents: Sequence[Document],
    predictions: Iterable[Spans],
    version: str,
    match: str = "masked",
) -> Measured:
    """Measures every cell and the false alarms of some documents, as the gate's checks do."""
    done = Run(documents, list(map(Answer, predictions)), Labels(), Setup({}))
    context = Context(Config(Settings(match=match), (), Path(), ConfigPlace()), version)
    keys = [ItemKey(corpus, documents[0].language, name) for name in (*done.scores.cells, FALSE_ALARMS)]
    return {key: check_of(key).measure(key, done, context) for key in keys}


def run(detector: Detector, corpora: Corpora) -> Measured:
    items = {}
    for (name, language), documents in corpora.items():
        items |= measured(name, documents, [detector(one.text, language) for one in documents], name)
    return items


def recorded(items: Measured) -> Records:
    """Gives the records as they are read back from their files."""
    return {key: record_from(key, paragraphs_of(key, one.record)) for key, one in items.items()}


def red_items(old: Records, new: Measured, *, significant: bool = False) -> list[ItemKey]:
    alpha = ALPHA / len(new) if significant else None
    return [key for key in new if not decide(key, new[key], old[key], Consent(), alpha).verdict.passes]


def overall_f1(records: Records, corpora: Iterable[str]) -> float:
    cells = [
        one.counts for key, one in records.items() if key.corpus in corpora and key.entity != FALSE_ALARMS
    ]
    masked, gold, correct, predicted = (
        sum(counts[name] for counts in cells) for name in ("masked", "gold", "correct", "predicted")
    )
    return f1(Rate(masked, gold), Rate(correct, predicted))


def caught(old: Records, items: Measured) -> Caught:
    red, new = red_items(old, items), {key: one.record for key, one in items.items()}
    drops = (
        overall_f1(old, names) - overall_f1(new, names) > 0.01 for names in (["core"], ["core", "stress"])
    )
    return Caught(any(key.corpus == "core" for key in red), bool(red), *drops)


def red_runs_of_unchanged(corpora: Corpora, runs: int) -> int:
    """The detector makes mistakes, but the same ones. Each run sees documents and spans in another order."""
    detector = noisy(corpora, 0, "occurrence")
    old = recorded(run(detector, corpora))
    rng = Random(0)

    def shuffling(text: str, language: str) -> Spans:
        return sorted(detector(text, language), key=lambda span: rng.random())

    orders = ({key: rng.sample(one, len(one)) for key, one in corpora.items()} for _ in range(runs))
    return sum(bool(red_items(old, run(shuffling, order))) for order in orders)


def red_runs_of_noise(corpora: Corpora, runs: int, unit: str) -> int:
    """Each run is held against the one before it, so that no one lucky baseline decides the count."""
    old, red = recorded(run(noisy(corpora, 0, unit), corpora)), 0
    for seed in range(1, runs + 1):
        new = run(noisy(corpora, seed, unit), corpora)
        red += bool(red_items(old, new, significant=True))
        old = {key: one.record for key, one in new.items()}
    return red


def _print_faults(corpora: Corpora) -> None:
    sound = oracle(corpora)
    old = recorded(run(sound, corpora))
    print("| Kind | Fault | Gate, core | Gate, both | F1, core | F1, both |\n|---|---|---|---|---|---|")
    rows = []
    for kind, faults in FAULTS.items():
        for name, fault in faults.items():
            rows.append(caught(old, run(with_fault(sound, fault), corpora)))
            print(
                f"| {kind} | {name} |",
                " | ".join("yes" if one else "no" for one in rows[-1]),
                "|",
                flush=True,
            )
    print(f"| all | {len(rows)} |", " | ".join(str(sum(column)) for column in zip(*rows, strict=True)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("faults", "steady", "noise"), default="faults")
    parser.add_argument("--lang", type=lambda text: text.split(","), default=(), help="default: all")
    parser.add_argument("--runs", type=int, help="default: 20 for steady, 300 for noise")
    parser.add_argument("--unit", choices=NOISE_UNITS, default=NOISE_UNITS[0], help="what one toss decides")
    parser.add_argument("--version", type=int, default=1, help="of core and stress")
    options = parser.parse_args()
    corpora = built_in(options.lang, options.version)
    if options.part == "faults":
        _print_faults(corpora)
    elif options.part == "steady":
        runs = options.runs or 20
        print(f"unchanged detector, any: {red_runs_of_unchanged(corpora, runs)} of {runs} runs are red")
    else:
        runs = options.runs or 300
        red = red_runs_of_noise(corpora, runs, options.unit)
        print(f"errors traded by {options.unit}, significant: {red} of {runs} runs are red")


if __name__ == "__main__":
    main()
