"""What the gate can and cannot say of a detector that returns only redacted text."""

from ..support.project import PESELS


def redacts(project, *values):
    project.detector(f"import re\ndetect = lambda text: re.sub({'|'.join(values)!r}, '<hidden>', text)")


def test_a_redactor_is_gated_on_leaks_and_its_label_measures_are_unavailable(project):
    redacts(project, *PESELS)
    project.record().stdout.fnmatch_lines(["  PESEL * 1.00 4/4 * unavailable*"])
    redacts(project, *PESELS[1:])
    report = project.report()
    cell = report["cells"][0]
    assert (cell["status"], cell["masked"]) == ("failed", 3)
    assert [cell[name] for name in ("found", "typed", "predicted", "correct", "precision", "f1")] == [
        None
    ] * 6
    assert report["false_alarms"][0]["negatives_masked_as_identifier"] is None


def test_a_floor_or_a_match_that_needs_labels_is_an_error(project):
    redacts(project, *PESELS)
    project.config("baseline = false\nfloors.tickets.pl.PESEL.precision = 0")
    project.run().stdout.fnmatch_lines(["precision has the floor 0.00, but is unavailable*", "*1 failed*"])
    project.config('match = "found"')
    project.run("--snapshot-update").stdout.fnmatch_lines(["*match: needs labels*", "*2 failed*"])
    assert project.baselines() == {}
