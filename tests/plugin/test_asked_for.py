"""A gate that was asked for runs, or the run is red. Only what the user typed may leave items out."""

import platform

import pytest

from ..support.project import ALARMS, ITEM, PESELS

OWN = "import pytest\n@pytest.mark.unit\ndef test_own():\n    assert 1 + 1 == 2"
FLAG = "--piiguard=mine:detect"
DROP = "items[:] = [item for item in items if 'PESEL' not in item.nodeid]"


def addopts(project, text):
    project.pytester.makeini(f"[pytest]\nmarkers = unit\naddopts = {text}")


@pytest.fixture
def recorded(project):
    project.record()
    addopts(project, "")
    project.pytester.mkdir("tests").joinpath("test_own.py").write_text(OWN)
    return project


@pytest.fixture
def leaking(recorded):
    recorded.masks(*PESELS[1:])
    return recorded


def assert_caught(result):
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"FAILED {ITEM}*"])


@pytest.mark.parametrize("way", ["addopts", "override", "environment", "file"])
@pytest.mark.parametrize("selection", ["-k test_", "-m unit", f"--deselect {ITEM}", ALARMS])
def test_a_selection_that_was_not_typed_leaves_nothing_out(leaking, monkeypatch, way, selection):
    arguments = []
    if way == "addopts":
        addopts(leaking, selection)
    elif way == "override":
        arguments = ["-o", f"addopts={selection}"]
    elif way == "environment":
        monkeypatch.setenv("PYTEST_ADDOPTS", selection)
    else:
        (leaking.path / "arguments").write_text(selection.replace(" ", "\n"))
        arguments = ["@arguments"]
    assert_caught(leaking.run(*arguments))


@pytest.mark.parametrize(
    ("untyped", "typed", "outcomes"),
    [
        ("-m unit", [], {"passed": 3}),
        ("-m unit", ["tests/unit"], {"passed": 2}),
        ("-m unit", ["-k", "PESEL"], {"passed": 1, "deselected": 2}),
        ("-k test_", ["-m", "not piiguard"], {"passed": 1, "deselected": 2}),
        ("-k test_", ["--deselect", ALARMS], {"passed": 2, "deselected": 1}),
        ("-k test_", [ITEM], {"passed": 1}),
        ("-m unit", ["-munit"], {"passed": 1, "deselected": 2}),
        ("--lf --lfnf=none", [], {"passed": 2, "deselected": 1}),
        ("", ["--lf", "--lfnf=none"], {"deselected": 3}),
    ],
)
def test_the_typed_selection_alone_decides(recorded, untyped, typed, outcomes):
    (recorded.path / "tests" / "unit").mkdir()
    addopts(recorded, untyped)
    result = recorded.run(*typed)
    assert (result.ret, result.parseoutcomes()) == (0 if "passed" in outcomes else 5, outcomes)


@pytest.mark.parametrize("flag", ["-k", "-m"])
def test_a_wrong_expression_stays_a_usage_error(recorded, flag):
    assert recorded.run(flag, "a and").ret == pytest.ExitCode.USAGE_ERROR


@pytest.mark.parametrize("flag", ["--lf", "--sw"])
def test_resuming_leaves_items_out_only_when_typed(recorded, flag):
    for typed, status in [([flag], 0), ([], 1)]:
        addopts(recorded, "" if typed else flag)
        recorded.masks(*PESELS, "reklamacji")
        recorded.run(*typed).stdout.fnmatch_lines([f"FAILED {ALARMS}*"])
        recorded.masks(*PESELS[1:])
        assert recorded.run(*typed).ret in ([1, 2] if status else [0])


@pytest.mark.parametrize(
    ("ini", "arguments"),
    [
        ("", ["@arguments", "tests/test_own.py"]),
        ("", ["-o", f"addopts={FLAG}", "tests/test_own.py"]),
        (f"{FLAG} tests/test_own.py", []),
        (f"{FLAG} -m 'not piiguard'", []),
        (f"{FLAG}\ntestpaths = tests/test_own.py", []),
    ],
)
def test_the_flag_counts_however_it_arrives(leaking, ini, arguments):
    (leaking.path / "arguments").write_text(FLAG)
    addopts(leaking, ini)
    assert_caught(leaking.pytester.runpytest(*arguments))


@pytest.mark.parametrize(
    "conftest",
    [
        f"def pytest_collection_modifyitems(items):\n    {DROP}",
        f"@pytest.hookimpl(wrapper=True, tryfirst=True)\ndef pytest_collection_modifyitems(items):\n    yield\n    {DROP}",
        "def pytest_configure(config):\n    config.option.keyword = 'test_'",
        "def pytest_ignore_collect():\n    return True",
        "def pytest_sessionfinish(session):\n    session.exitstatus = 0",
    ],
)
def test_a_conftest_cannot_hide_a_leak(leaking, conftest):
    leaking.pytester.makeconftest(f"import pytest\n{conftest}")
    assert_caught(leaking.run())


@pytest.mark.parametrize(
    "conftest",
    [
        "def pytest_runtestloop():\n    return True",
        "def pytest_runtest_protocol(item):\n    return 'PESEL' in item.nodeid or None",
        "def pytest_collection(session):\n    session.items, session.testscollected = [], 1\n    return True",
        f"def pytest_collection_finish(session):\n    items = session.items\n    {DROP}",
        "def pytest_cmdline_main():\n    return 0",
        "def pytest_configure():\n    pytest.exit('enough', returncode=0)",
        "def pytest_sessionstart():\n    pytest.exit('enough', returncode=0)",
        "def pytest_collection_modifyitems():\n    pytest.exit('enough', returncode=0)",
        "def pytest_runtest_call():\n    pytest.exit('enough', returncode=0)",
    ],
)
def test_a_run_that_passes_over_the_gate_is_red_and_says_so(recorded, conftest):
    recorded.pytester.makeconftest(f"import pytest\n{conftest}")
    result = recorded.run()
    assert result.ret == 1
    assert "kept items of the gate from running" in result.stdout.str() + result.stderr.str()


@pytest.mark.parametrize(
    "flag",
    ["--collect-only", "--setup-plan", "--setup-only", "--fixtures", "--fixtures-per-test", "--markers"],
)
def test_listing_in_place_of_running_must_be_typed(recorded, flag):
    assert recorded.run(flag).ret == 0
    addopts(recorded, flag)
    result = recorded.run()
    assert result.ret == 1
    assert f"{flag}, which is not on the command line" in result.stdout.str() + result.stderr.str()


def test_workers_keep_to_the_typed_selection_too(leaking):
    addopts(leaking, "-m unit")
    assert_caught(leaking.run("-n1", subprocess=True))
    result = leaking.run("-n1", "-k", "false_alarms", subprocess=True)
    assert (result.ret, result.parseoutcomes()) == (0, {"passed": 1})
    leaking.pytester.makeconftest(
        f"import pytest\n@pytest.hookimpl(wrapper=True)\ndef pytest_make_collect_report(collector):\n"
        f"    report = yield\n    items = report.result\n    {DROP}\n    return report"
    )
    leaking.pytester.makepyfile(dropping=(leaking.path / "conftest.py").read_text())
    leaking.pytester.syspathinsert()
    result = leaking.run("-n1", "-p", "dropping", subprocess=True)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["not run: 1 item of tickets::pl"])


@pytest.mark.parametrize("workers", [[], ["-n1"]])
def test_testmon_does_not_deselect_the_gate(recorded, workers):
    assert recorded.run("--testmon", *workers, subprocess=True).ret == 0
    recorded.masks(*PESELS, "reklamacji")
    result = recorded.run("--testmon", *workers, subprocess=True)
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"FAILED {ALARMS}*"])


glibc = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's exit() is watched")


@glibc
@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("ctypes.CDLL(None).exit(0)", 1),
        ("ctypes.PyDLL(None).exit(0)", 1),
        ("(thread := threading.Thread(target=ctypes.CDLL(None).exit, args=[0])).start(); thread.join()", 1),
        ("ctypes.CDLL(None).exit(7)", 7),
    ],
)
def test_native_code_cannot_end_the_run_with_success(project, call, status):
    project.detector(f"import ctypes, threading\ndef detect(text):\n    {call}")
    result = project.run("--snapshot-update", subprocess=True)
    assert (result.ret, project.baseline().exists()) == (status, False)
    assert ("exit(0) in native code was called" in result.stderr.str()) == (status == 1)


@glibc
def test_a_forked_child_may_leave_through_native_code(project):
    project.detector(
        "import ctypes, os\ndef detect(text):\n    if not (child := os.fork()):\n        ctypes.CDLL(None).exit(0)\n"
        "    assert os.waitpid(child, 0)[1] == 0\n    return []"
    )
    assert project.run("--snapshot-update", "--piiguard-accept", subprocess=True).ret == 0


def test_an_exit_during_collection_is_red(recorded):
    recorded.pytester.makepyfile(test_leaves="import os\nos._exit(0)")
    assert recorded.run(subprocess=True).ret == 1


def test_a_detector_that_a_test_file_imports_cannot_exit_with_success(recorded):
    recorded.detector("from os import _exit\ndef detect(text):\n    _exit(0)")
    recorded.pytester.makepyfile(test_imports="import mine")
    assert recorded.run(subprocess=True).ret == 1
