"""The work on one long document grows no faster than its values. It is counted, not timed."""

import sys

from pytest_piiguard.gate.evidence import Sample
from pytest_piiguard.model import Document, Place, Prediction, Span
from pytest_piiguard.report.excerpts import Example
from pytest_piiguard.report.failure import example_lines
from pytest_piiguard.report.files import report_from
from pytest_piiguard.report.findings import Findings
from pytest_piiguard.report.markdown import markdown
from pytest_piiguard.scoring.scorer import score

from ..support.project import document


def lines_run(function, *arguments):
    count, earlier = 0, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        function(*arguments)
    finally:
        sys.settrace(earlier)
    return count


def numbers(count):
    return [f"8{number:010}" for number in range(count)]


def test_the_findings_of_a_red_run(project):
    def work(count):
        values = numbers(count)
        project.corpus([document(f"log-{count}", " ".join(values), *[(one, "PESEL") for one in values])])
        project.masks(*values)
        project.record("--piiguard-accept")
        project.masks()
        report = report_from(project.report())
        assert f"{count} new leaks" in markdown(Findings(report))
        return lines_run(lambda report: markdown(Findings(report)), report)

    assert work(400) <= 5 * work(100)


def test_scoring_beside_one_prediction_that_covers_all():
    def work(count):
        text = " ".join(numbers(count))
        spans = tuple(Span(start, start + 11, "PESEL") for start in range(0, len(text), 12))
        predictions = [Prediction(one.start, one.end, "PESEL", None) for one in spans]
        predictions.append(Prediction(0, len(text), "SECRET", None))
        return lines_run(score, [Document("log", "pl", text, spans)], [predictions])

    assert work(400) <= 5 * work(100)


def test_an_excerpt_does_not_search_a_long_line_to_its_ends():
    class Text(str):
        def find(self, what, start=0, end=sys.maxsize):
            assert end - start < 1000
            return super().find(what, start, end)

        rfind = find

    shown, _ = example_lines(
        Example(Place("log", 5000, 5004), [(5000, 5004)], Sample("log", Text("a" * 10_000)))
    )
    assert shown == "..." + "a" * 64 + "..."
