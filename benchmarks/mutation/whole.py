"""Probes for a whole Presidio, whose recognizers and model cover for one another.

python -m benchmarks.mutation.whole [--recognizers default|en|all] [--threshold 0.4] [--black-box]

It times the recording and the replay, then deletes each recognizer in turn, and mutates each a few times.
"""

import argparse
import json
import time
import warnings
from collections import Counter
from contextlib import contextmanager
from functools import cache
from itertools import islice
from random import Random

import regex
from presidio_analyzer import AnalyzerEngine, Pattern

from pytest_piiguard.corpus.store import open_frozen
from pytest_piiguard.model import Prediction
from pytest_piiguard.probes.discovery import find_patterns
from pytest_piiguard.probes.making import make_probes
from pytest_piiguard.probes.patterns import Patterns

from .__main__ import Pinned, pinned_in
from .mutants import narrowed
from .subjects import masked, presidio, presidio_recognizers
from .witnesses import corpus_values, witnesses

MOST_TEXTS_TRIED = 60


def analyzer(which: str, threshold: float) -> AnalyzerEngine:
    shipped = presidio_recognizers()
    engine = AnalyzerEngine(default_score_threshold=threshold)
    loaded = {type(one) for one in engine.registry.recognizers}
    for recognizer in shipped:
        if type(recognizer) not in loaded and which in ("all", recognizer.supported_language):
            recognizer.supported_language = "en"
            engine.registry.add_recognizer(recognizer)
    return engine


@contextmanager
def with_patterns(recognizer, patterns):
    """Each pattern keeps the score of the one that it was made from."""
    original, flags = recognizer.patterns, recognizer.global_regex_flags
    scores = {one.regex: one.score for one in original}
    recognizer.patterns = []
    for number, one in enumerate(patterns):
        score = scores.get(one.source, original[number].score)
        recognizer.patterns.append(Pattern(f"p{number}", one.source, score))
        recognizer.global_regex_flags = one.flags
    try:
        yield
    finally:
        recognizer.patterns, recognizer.global_regex_flags = original, flags


def seconds_for(detect, texts) -> float:
    started = time.process_time()
    for text in texts:
        detect(text)
    return time.process_time() - started


def record(engine, detect, options) -> Pinned:
    def detect_all(texts):
        return [detect(text) for text in texts]

    started = time.process_time()
    patterns = Patterns() if options.black_box else find_patterns(engine, detect_all)
    findings = make_probes(detect_all, patterns, black_box=options.black_box, budget=options.budget)
    seconds = time.process_time() - started
    size = sum(
        len(json.dumps([one.text, one.masked], ensure_ascii=False).encode()) + 1 for one in findings.probes
    )
    print(f"{len(engine.registry.recognizers)} recognizers, {len(patterns.readable)} patterns read")
    print(f"{len(findings.probes):,} probes, {size / 1000:.0f} kB as JSON lines")
    print(f"recording: {seconds:.0f} s of CPU time, {findings.calls:,} calls")
    for line in (*findings.troubles, *findings.unparsed):
        print(" ", line)

    gate = [one.text for name in ("core@1", "stress@1") for one in open_frozen(name).documents("en")]
    replay = seconds_for(detect, [one.text for one in findings.probes])
    ratio = replay / seconds_for(detect, gate)
    print(
        f"replaying them takes {replay:.0f} s, {ratio:.2f} times as long as `core` and `stress`", flush=True
    )
    return pinned_in(findings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recognizers", choices=["default", "en", "all"], default="en")
    parser.add_argument("--threshold", type=float, default=0)
    parser.add_argument("--black-box", action="store_true")
    parser.add_argument("--budget", type=int, help="of calls")
    parser.add_argument("--mutants", type=int, default=6, help="tried for each recognizer")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    engine = analyzer(options.recognizers, options.threshold)

    def detect(text):
        return [Prediction(one.start, one.end, one.entity_type) for one in engine.analyze(text, "en")]

    pinned = record(engine, detect, options)
    before = cache(lambda text: masked(detect, text))
    subjects, known = {one.name: one for one in presidio()}, corpus_values()
    counted, caught = Counter(), Counter()
    for recognizer in engine.registry.recognizers:
        subject = subjects.get(type(recognizer).__name__.removesuffix("Recognizer"))
        if subject is None:
            continue
        random, alone = Random(subject.name), subject.build(subject.patterns)
        context = " ".join(recognizer.context[:2]) if options.threshold and recognizer.context else ""
        shown_by = {f"{context} {text}".lstrip(" "): None for text in witnesses(subject, known, random, 120)}
        own = {text: offsets for text in [*pinned, *shown_by] if (offsets := masked(alone, text))}

        def loses(texts, patterns, own=own, subject=subject, recognizer=recognizer, random=random):
            """The recognizer alone shows quickly which texts are worth giving to the whole."""
            changed = subject.build(patterns)
            likely = [text for text in texts if text in own and not own[text] <= masked(changed, text)]
            random.shuffle(likely)
            for text in likely[: None if texts is pinned else MOST_TEXTS_TRIED]:
                expected = before(text)
                with with_patterns(recognizer, patterns):
                    if not expected <= masked(detect, text):
                        return text
            return None

        changes = [("deleted", "", []), *islice(narrowed(subject.patterns, random), options.mutants)]
        for kind, change, patterns in changes:
            row = "deleted recognizers" if kind == "deleted" else "mutants"
            try:
                witness = loses(shown_by, patterns)
            except regex.error:
                continue
            is_caught = (witness or kind == "deleted") and loses(pinned, patterns)
            if witness or is_caught:
                counted[row] += 1
                caught[row] += 1 if is_caught else 0
            if witness and not is_caught:
                print(f"  {subject.name}: {kind}: {change} loses {witness[:70]!r}", flush=True)
            elif kind == "deleted" and not is_caught:
                print(f"  {subject.name}: no text shows that deleting it loses a character", flush=True)
    for row in counted:
        print(f"{row}: {caught[row]} of {counted[row]} caught")


if __name__ == "__main__":
    main()
