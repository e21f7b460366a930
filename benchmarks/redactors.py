"""How well the gate reads a redactor's reply, where the true spans are known.

    python -m benchmarks.redactors [--lang pl,de] [--every 1] [--detector rules] [--way NAME] [--reruns 0]

A span detector runs over `core` and `stress`, and its spans are the truth. Its matches are then written over
in each of the ways of `writing.py`, and the gate reads the replies as it would any redactor's. A false leak
is a hidden value that it calls visible, and a false mask is the reverse. With `--reruns`, each varying way is
also run so many more times, and each run is held against the first as against a baseline.
"""

import argparse
from collections import Counter
from functools import cache, partial
from time import process_time

from benchmarks.writing import WAYS, Kind
from pytest_piiguard.baseline.changes import compare
from pytest_piiguard.baseline.record import NEGATIVE, OVERMASKED, Fault, Record
from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.detectors.registry import load
from pytest_piiguard.detectors.user import UserDetector
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.detection import run_detector
from pytest_piiguard.model import Document, Prediction
from pytest_piiguard.scoring.scorer import score


def documents_in(languages=(), every=1, corpora=("core@2", "stress@2")):
    """Maps each language to every Nth document of the corpora."""
    found = {}
    for corpus in map(open_frozen, corpora):
        for language in corpus.entities:
            if not languages or language in languages:
                found.setdefault(language, []).extend(corpus.documents(language)[::every])
    return found


@cache
def span_detector(name):
    """Gives a function from a text and a language to the detector's matches, in order and apart."""
    detector = load(Spec(name))

    @cache
    def matches(text, language):
        detector.prepare(language)
        kept = []
        (answer,) = detector.answer([Document("", language, text)])
        for one in sorted(answer.predictions, key=lambda one: (one.start, -one.end)):
            if kept and one.start < kept[-1].end:
                kept[-1] = kept[-1]._replace(end=max(one.end, kept[-1].end))
            else:
                kept.append(one)
        return kept

    return matches


def redactor(matches, way, seed=0):
    """Makes the guard that writes over a detector's matches in one way."""
    write = way.writer(seed)

    def redact(text, language):
        parts, done = [], 0
        for number, (start, end, label, _) in enumerate(matches(text, language), 1):
            parts += [text[done:start], write(text[start:end], label, number, language)]
            done = end
        return "".join([*parts, text[done:]])

    return redact


def runs_of(redact, documents):
    detector = UserDetector(redact)
    return [run_detector(detector, own, Labels()) for own in documents.values()]


def outcomes(scores):
    return [outcome for _, cell in sorted(scores.cells.items()) for outcome in cell.outcomes]


def agreement(runs, truth):
    """Counts the verdicts that differ from those of the true spans, which `truth` gives for a document."""
    counts, wrong = Counter(dict.fromkeys(["values", "hidden", "false leaks", "false masks"], 0)), []
    for run in runs:
        true = score(run.documents, [truth(one) for one in run.documents])
        answers = {one.id: answer for one, answer in zip(run.documents, run.answers, strict=True)}
        for ours, theirs in zip(outcomes(run.scores), outcomes(true), strict=True):
            counts.update(values=1, hidden=int(theirs.masked))
            if ours.masked != theirs.masked:
                counts["false masks" if ours.masked else "false leaks"] += 1
                wrong.append((ours, answers[ours.document.id]))
    return counts, wrong


def measure(matches, way, documents, seed=0):
    """Gives the counts for one way, and the wrong verdicts."""

    def truth(document):
        found = matches(document.text, document.language_for_detectors)
        hidden = [way.hidden(document.text, one.start, one.end) for one in found]
        return [Prediction(start, end, "ANY") for start, end in hidden if start < end]

    return agreement(runs_of(redactor(matches, way, seed), documents), truth)


def record_of(runs):
    """Gives all leaks and false alarms of some runs as one record."""
    faults = []
    for run in runs:
        alarms = run.scores.false_alarms
        faults += [
            Fault(one.document.id, *one.span[:2], one.visible) for one in outcomes(run.scores) if one.visible
        ]
        faults += [Fault(one.document.id, one.start, one.end, alarm=OVERMASKED) for one in alarms.strays]
        faults += [
            Fault(one.document.id, *one.negative[:2], alarm=NEGATIVE) for one in alarms.outcomes if one.masked
        ]
    return Record(corpus="", match="masked", versions={}, counts={}, faults=tuple(sorted(faults)))


def losses_in_reruns(make_guard, documents, reruns):
    """Gives the losses of each rerun against the first run. `make_guard` takes a seed."""
    first = record_of(runs_of(make_guard(0), documents)) if reruns else None
    return [
        compare(first, record_of(runs_of(make_guard(seed), documents))).worse for seed in range(1, reruns + 1)
    ]


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lang", type=lambda text: text.split(","), default=())
    parser.add_argument("--every", type=int, default=1, help="take every Nth document")
    parser.add_argument("--reruns", type=int, default=0)
    parser.add_argument("--show", type=int, default=0, help="print so many wrong verdicts and losses of each")
    return parser


def report(name, measured, rerun, documents, show):
    """Prints one line of counts, and under it the first few wrong verdicts and losses."""
    started = process_time()
    counts, wrong = measured()
    line = f"{name:42}{len(wrong) / counts['values']:7.3%}"
    line += (
        "".join(f"  {what} {count}" for what, count in counts.items()) + f"  {process_time() - started:.1f} s"
    )
    if losses := rerun():
        line += f"  green {sum(not own for own in losses)}/{len(losses)}"
    print(line, flush=True)
    for outcome, answer in sorted(wrong, key=lambda one: not one[0].masked)[:show]:
        (start, end), text = outcome.span[:2], outcome.document.text
        near = [one.text for one in answer.edits if one.start <= end and start <= one.end]
        shown = [text[low:high] for low, high in outcome.visible]
        print(
            f"    {outcome.document.id}: {text[start:end]!r:.60} became {near!s:.100}; visible: {shown!s:.60}"
        )
    texts = {one.id: one.text for own in documents.values() for one in own}
    for fault in [fault for own in losses for fault in own][:show]:
        text = texts[fault.document]
        shown = fault.alarm or [text[low:high] for low, high in fault.visible]
        print(f"    {fault.document}, in a rerun: {text[fault.start : fault.end]!r:.60} {shown}")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--detector", default="rules")
    parser.add_argument("--way", action="append", help="a way or a kind of way; default: all")
    options = parser.parse_args()
    documents, matches = documents_in(options.lang, options.every), span_detector(options.detector)
    print("languages:", *documents)
    for name, way in WAYS.items():
        kind = way.kind.name.lower()
        if not options.way or {name, kind} & set(options.way):
            reruns = options.reruns if way.kind in (Kind.TOKEN, Kind.FAKE) else 0
            rerun = partial(losses_in_reruns, partial(redactor, matches, way), documents, reruns)
            report(
                f"{kind:10}{name}", partial(measure, matches, way, documents), rerun, documents, options.show
            )


if __name__ == "__main__":
    main()
