"""The user's own code: each form that it may take, and each way that it may fail."""

from importlib import metadata

import pytest

from ..support.project import ITEM, PESELS, document
from ..test_docs import ROOT, blocks

SPAN = "13, 24"
FORMS = {
    "tuples": f"detect = lambda text: [({SPAN}, 'PESEL')]",
    "with a language": f"def detect(text, code):\n    return [({SPAN}, code.upper() + '_PESEL', 0.01)]",
    "a keyword language": f"def detect(text, *, language='en'):\n    return [({SPAN}, language + '_pesel')]",
    "another default": f"def detect(text, threshold=0.5):\n    return [({SPAN}, 'PESEL')] * (threshold < 1)",
    "dicts": "detect = lambda text: [{'start': 13, 'end': 24, 'entity_type': 'PL_PESEL'}]",
    "a generator": f"def detect(text):\n    yield [{SPAN}, 'PESEL']",
    "numpy offsets": "import numpy\ndetect = lambda text: [(*numpy.array([13, 24]), 'PESEL')]",
    "objects": "from types import SimpleNamespace as S\ndetect = lambda text: [S(start=13, end=24, label='PESEL')]",
    "async": f"import asyncio\nasync def detect(text, language):\n    await asyncio.sleep(0)\n    return [({SPAN}, 'PESEL')]",
    "an async generator": f"async def detect(text):\n    yield {SPAN}, 'PESEL'",
    "an async batch object": (
        "class Batch:\n"
        "    async def detect_batch(self, texts):\n"
        f"        return [[({SPAN}, 'PESEL')] for text in texts]\n"
        "detect = Batch()"
    ),
    "a batch object": (
        "class Batch:\n"
        "    def detect_batch(self, texts, language):\n"
        f"        return [[({SPAN}, 'PESEL')] for text in texts]\n"
        "detect = Batch()"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_read(project, form):
    project.detector(FORMS[form])
    cell = project.report()["cells"][0]
    assert (cell["typed"], cell["exact"], cell["predicted"]) == (4, 4, 4)


FAULTS = {
    "raise KeyError(1)": "KeyError",
    "raise TimeoutError": "TimeoutError",
    "sys.exit(0)": "SystemExit",
    "pytest.skip('no model')": "Skipped",
    "pytest.xfail('no model')": "XFailed",
    "pytest.exit('enough', returncode=0)": "Exit",
    "raise unittest.SkipTest": "SkipTest",
    "return text": "a string, and spans before",
    "return None": "returned None",
    "return [(13, 999, 'PESEL')]": "13-999 lies outside the text",
    "return [(-1, 24, 'PESEL')]": "lies outside the text",
    "return [(24, 13, 'PESEL')]": "runs backwards",
    "return [(13, 24)]": "is no span",
    "return [(13.0, 24.0, 'PESEL')]": "is no span",
    "return {'start': 13, 'end': 24, 'label': 'PESEL'}": "returned a dict",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_detector_is_red_names_the_document_and_reaches_no_baseline(project, fault):
    project.detector(
        f"import sys, pytest, unittest\ndef detect(text):\n    if {PESELS[2]!r} in text:\n        {fault}\n    return []"
    )
    result = project.run("--snapshot-update", "--piiguard-accept")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines([f"the detector failed on document t2 (tickets.jsonl:3): *{FAULTS[fault]}*"])
    assert project.baselines() == {}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"[[] if {PESELS[2]!r} not in text else 1 / 0 for text in texts]", "document t2 *ZeroDivisionError"),
        ("{text: [] for text in texts}", "returned dict, not one list"),
        ("[[] for text in texts[1:]]", "3 results for 4 texts"),
    ],
)
def test_a_failing_batch_names_the_document(project, body, message):
    project.detector(f"class B:\n    def detect_batch(self, texts):\n        return {body}\ndetect = B()")
    project.run().stdout.fnmatch_lines([f"the detector failed on *{message}*"])


def test_a_detector_that_ends_the_process_with_success_is_red(project):
    project.detector("from os import _exit\ndef detect(text):\n    _exit(0)")
    result = project.run("--snapshot-update", subprocess=True)
    assert (result.ret, project.baseline().exists()) == (1, False)
    result.stderr.fnmatch_lines(["piiguard: os._exit(0) was called *"])


def test_a_detector_may_fork(project):
    project.detector(
        "import os\ndef detect(text):\n    if not (child := os.fork()):\n        os._exit(0)\n"
        "    assert os.waitpid(child, 0)[1] == 0\n    return []"
    )
    assert project.run("--snapshot-update", "--piiguard-accept", subprocess=True).ret == 0


def test_a_hanging_detector_is_red_under_pytest_timeout(project):
    project.detector("import threading\ndef detect(text):\n    threading.Event().wait()")
    result = project.run("--timeout=3", "--snapshot-update", subprocess=True)
    assert (result.ret, project.baselines()) == (1, {})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("import pytest\npytest.importorskip('not_installed')", "Skipped"),
        ("raise SystemExit(0)", "SystemExit"),
        ("other = 1", "has no 'detect'"),
        ("detect = 1", "is no detector"),
        ("class detect: ...", "name an instance"),
    ],
)
def test_a_detector_that_cannot_load_is_one_error(project, source, message):
    project.detector(f"with open('loads', 'a') as file: file.write('x')\n{source}")
    result = project.run()
    result.assert_outcomes(failed=1, skipped=1)
    result.stdout.fnmatch_lines([f"the detector could not be loaded: *{message}*"])
    assert (project.path / "loads").read_text() == "x"


def test_an_unknown_detector_gets_a_suggestion(project):
    project.run(detector="presido").stderr.fnmatch_lines(["*did you mean 'presidio'?*"])
    project.run(detector="").stderr.fnmatch_lines(["*unknown detector ''*"])


def test_a_named_detector_has_its_options_and_its_own_baseline(project):
    project.config('[tool.piiguard.detectors.prod]\nkind = "rules"\nbare = true')
    project.record(detector="prod")
    assert "bare" in (project.path / "piiguard-baseline/prod/tickets/pl.txt").read_text()
    project.config('[tool.piiguard.detectors.prod]\nkind = "rules"\nbear = true')
    project.run(detector="prod").stdout.fnmatch_lines(["*pyproject.toml:6: *did you mean 'bare'?"])


def test_a_device_that_cannot_be_used_is_an_error(project):
    assert project.run("--piiguard-device=cuda", detector="rules").ret == pytest.ExitCode.USAGE_ERROR
    assert project.run("--piiguard-device=gpu").ret == pytest.ExitCode.USAGE_ERROR


def test_the_detector_loads_once_and_sees_each_document_once(project):
    project.detector(
        "def note(what):\n    with open('calls', 'a') as file: file.write(what)\n"
        "note('L')\ndef detect(text):\n    note('d')\n    return []"
    )
    project.pytester.makepyfile(test_own="def test_own(pii_detector):\n    pii_detector.load()")
    project.record("--piiguard-accept")
    assert (project.path / "calls").read_text() == "Ldddd"
    project.run("--collect-only", "-q").stdout.fnmatch_lines([ITEM])
    assert (project.path / "calls").read_text() == "Ldddd"


def test_async_code_keeps_one_loop_and_works_inside_a_running_one(project):
    project.detector(
        "import asyncio\nloops = set()\n"
        "async def detect(text):\n    loops.add(asyncio.get_running_loop())\n    return [(0, len(loops), 'PESEL')]"
    )
    project.pytester.makepyfile(
        test_own="""
        import asyncio
        def test_own(pii_detector):
            async def inside():
                return pii_detector.detect("text")
            assert pii_detector.detect("text") == asyncio.run(inside()) == [(0, 1, "PESEL", None)]
        """
    )
    project.record("--piiguard-accept").assert_outcomes(passed=3)


@pytest.mark.parametrize("error", ["KeyError", "CancelledError"])
def test_async_code_that_fails_is_red(project, error):
    project.detector(f"from asyncio import CancelledError\nasync def detect(text):\n    raise {error}")
    project.run("--snapshot-update").stdout.fnmatch_lines(
        [f"the detector failed on document t0 *{error}*", "*2 failed*"]
    )


def test_library_versions_are_recorded_whether_or_not_they_are_imported(project):
    project.record(subprocess=True)
    assert f"with spacy = {metadata.version('spacy')}\n" in project.baseline().read_text()


def test_a_module_named_like_a_built_in_detector_does_not_get_its_options(project):
    (project.path / "rules.py").write_text("detect = lambda text: []")
    project.config("detectors.rules.bare = true")
    project.record("--piiguard-accept", detector="rules:detect")
    assert (project.path / "piiguard-baseline/rules.detect").is_dir()


def test_the_example_in_the_docs_runs(project):
    project.detector(blocks(ROOT / "docs/reference/your-detector.md", "python")[0])
    project.corpus([document("t", "Write to ada@example.org.", ("ada@example.org", "EMAIL"))])
    assert project.report()["cells"][0]["exact"] == 1


@pytest.mark.parametrize("engine", ["engine", "BatchAnalyzerEngine(engine)"])
def test_a_presidio_engine_is_a_detector(project, engine):
    project.detector(
        "from presidio_analyzer import BatchAnalyzerEngine\n"
        "from pytest_piiguard.detectors.presidio import detector as engines\n"
        f"engine = engines.localized('pl', 'blank')\ndetect = {engine}"
    )
    assert project.report()["cells"][0]["typed"] == 4
