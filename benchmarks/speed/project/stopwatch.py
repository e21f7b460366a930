"""Times the loading and the calls of the detector from outside, since a report has a cost of its own."""

import json
from pathlib import Path
from time import perf_counter, process_time

spent = [0.0, 0.0]


def timed(function):
    def call(*arguments, **options):
        wall, cpu = perf_counter(), process_time()
        try:
            return function(*arguments, **options)
        finally:
            spent[0] += perf_counter() - wall
            spent[1] += process_time() - cpu

    return call


def pytest_sessionstart():
    from pytest_piiguard.api import detector as api

    holder = api if hasattr(api, "load_detector") else api.runner  # Earlier commits have the second.
    load = timed(holder.load_detector)

    def load_timed(spec):
        detector = load(spec)
        detector.prepare, detector.detect_batch = timed(detector.prepare), timed(detector.detect_batch)
        return detector

    holder.load_detector = load_timed


def pytest_unconfigure():
    assert spent[0], "the detector was loaded past the stopwatch"
    Path("detector.json").write_text(json.dumps(spent))
