"""A change that reddens much of the default gate can still be read at a glance."""

MOST_LINES = 120


def test_one_changed_setting_on_the_default_corpora_is_a_short_failure(pytester, monkeypatch):
    monkeypatch.delenv("CI", raising=False)  # in CI, pytest does not shorten its own summary
    monkeypatch.setenv("COLUMNS", "80")
    pytester.makepyprojecttoml("[tool.piiguard]\ndetectors.rules.bare = true")
    assert pytester.runpytest_subprocess("--piiguard=rules", "--snapshot-update").ret == 0

    pytester.makepyprojecttoml("[tool.piiguard]\ndetectors.rules.bare = false")
    red = pytester.runpytest_subprocess("--piiguard=rules")

    assert red.parseoutcomes()["failed"] > 100
    assert len(red.outlines) <= MOST_LINES
    red.stdout.fnmatch_lines(
        [
            "*= FAILURES =*",
            "*_ piiguard _*",
            "* values newly leak, *; * of * items are red",
            "what changed: bare true -> false",
            "group 1 of *; all have context=bare*",
        ],
        consecutive=True,
    )
