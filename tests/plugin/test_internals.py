"""A release of pytest that lacks a private name which we use is an error that names it."""

import pytest

NAMES = [
    "_pytest.mark._parse_expression",
    "_pytest.mark.KeywordMatcher",
    "_pytest.mark.MarkMatcher.from_markers",
    "_pytest._code.code.ReprFileLocation",
]


@pytest.mark.parametrize("name", NAMES)
def test_the_gate_names_what_is_missing(project, name):
    project.pytester.makeconftest(f"import _pytest\ndel {name}")
    result = project.run(subprocess=True)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*pytest {pytest.__version__} has no {name}, which pytest-piiguard needs*"])


def test_a_marked_test_names_what_is_missing(pytester):
    pytester.makeconftest("""
        import pytest
        def pytest_itemcollected(item):
            del item._report_sections
            item.add_report_section = lambda *arguments: None
        @pytest.hookimpl(tryfirst=True)
        def pytest_runtest_makereport(item, call):
            text = call.excinfo and str(call.excinfo.value)
            return pytest.TestReport(item.nodeid, item.location, {}, "failed" if text else "passed", text, call.when)
    """)
    pytester.makepyfile(
        "import pytest\n@pytest.mark.no_pii_leak\ndef test_it(pii_canary): pii_canary('PESEL')"
    )
    pytester.runpytest_inprocess().stdout.fnmatch_lines(
        ["no_pii_leak: pytest * has no Item._report_sections*"]
    )
