"""A change that reddens much of the default gate can still be read at a glance."""

MOST_LINES = 120


def test_one_changed_setting_on_the_default_corpora_is_a_short_failure(project, monkeypatch):
    monkeypatch.delenv("CI", raising=False)  # in CI, pytest does not shorten its own summary
    monkeypatch.setenv("COLUMNS", "80")
    project.pytester.makepyprojecttoml("[tool.piiguard]\ndetectors.rules.bare = true")
    project.record(detector="rules", subprocess=True)

    project.pytester.makepyprojecttoml("[tool.piiguard]\ndetectors.rules.bare = false")
    red = project.run(detector="rules", subprocess=True)

    assert red.parseoutcomes()["failed"] > 100
    assert len(red.outlines) <= MOST_LINES
    red.stdout.fnmatch_lines(
        [
            "*= FAILURES =*",
            "*_ piiguard _*",
            "* values newly leak, *; * of * items are red",
            "what changed: bare true -> false",
            "group 1 of 1: *; * of them have context=bare",
        ],
        consecutive=True,
    )
