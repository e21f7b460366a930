"""A run whose predictions are all in the cache loads no model."""

import pytest

from pytest_piiguard.detectors.neural import detector as assembly

from ...support.project import document, tickets
from . import test_hub
from .test_hub import hub  # noqa: F401
from .test_loading import calibration

CACHE = ("--piiguard-cache", "-p", "no:huggingface_hub")
SAY_IMPORTS = """
import sys
def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"imported: {sorted({'torch', 'transformers', 'spacy'} & set(sys.modules))}")
"""


@pytest.fixture
def loads(monkeypatch):
    """Grows by one each time that a model is loaded."""
    seen, assemble = [], assembly.assemble
    monkeypatch.setattr(assembly, "assemble", lambda *args, **more: seen.append(1) or assemble(*args, **more))
    return seen


def without_timing(report):
    return {
        **report,
        "commands": None,
        "runs": [{**run, "seconds": 0, "cached": 0} for run in report["runs"]],
    }


@pytest.mark.parametrize("kind", ["opf", "presidio"])
def test_a_cached_run_imports_no_library_of_models(project, tiny, kind):
    detector = f"opf:{tiny}" if kind == "opf" else kind
    project.config('detectors.presidio.models.pl = "blank"')
    project.pytester.makeconftest(SAY_IMPORTS)
    project.record(*CACHE, detector=detector, subprocess=True).stdout.fnmatch_lines(["imported: [[]'*"])
    result = project.run(*CACHE, detector=detector, subprocess=True)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["4 of 4 documents came from the cache"])
    result.stdout.fnmatch_lines(["imported: [[]]"])


def test_the_report_is_that_of_a_run_without_the_cache(project, tiny, loads):
    detector = f"opf:{tiny}"
    project.config('detectors.opf.last_four = ["PESEL"]')
    project.record(*CACHE, detector=detector)
    cached = project.report(*CACHE, detector=detector)
    assert len(loads) == 1
    assert without_timing(cached) == without_timing(project.report(*CACHE[1:], detector=detector))


@pytest.mark.parametrize("change", ["document", "language", "option", "file"])
def test_a_change_wakes_the_model(project, copy, loads, change):
    detector = f"opf:{copy}"
    project.record(*CACHE, detector=detector)
    if change in ("document", "language"):
        language = "de" if change == "language" else "pl"
        project.corpus([*tickets(), document("new", "Ada Quill", ("Ada", "PERSON"), language=language)])
    elif change == "option":
        project.config("detectors.opf.batch_tokens = 100")
    else:
        (copy / "viterbi_calibration.json").write_text(calibration(background_stay=9))
    runs = project.report(*CACHE, detector=detector)["runs"]
    assert (len(loads), runs[0]["cached"]) == (2, 0)


def test_a_new_commit_on_the_hub_wakes_the_model_and_an_outage_does_not(project, hub, loads, monkeypatch):  # noqa: F811
    project.record(*CACHE, detector="opf")
    monkeypatch.setattr(test_hub, "COMMIT", "abcdef0123" * 4)
    (run,) = project.report(*CACHE, detector="opf")["runs"]
    assert (len(loads), run["cached"], run["versions"]["revision"]) == (2, 0, "abcdef0123" * 4)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    (run,) = project.report(*CACHE, detector="opf")["runs"]
    assert (len(loads), run["cached"]) == (2, 4)
    assert "is the cached copy" in run["notes"][0]


def test_a_model_that_cannot_be_loaded_is_told_once(project, copy):
    (copy / "model.safetensors").unlink()
    result = project.run(*CACHE, "--snapshot-update", detector=f"opf:{copy}")
    result.assert_outcomes(failed=1, skipped=1)
    result.stdout.fnmatch_lines(["*could not be loaded*cannot load the weights*"])
