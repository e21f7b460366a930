"""--piiguard-cache."""

import subprocess
import sys
from dataclasses import replace

import pytest

from pytest_piiguard.detectors.base import Setup, SpanDetector, Spec
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.cache import Cache
from pytest_piiguard.gate.detection import run_detector
from pytest_piiguard.model import Document, Prediction

from ..plugin.test_workers import calls, counting
from ..support.project import PESELS

VERSION = 'detectors."mine:detect".version = "1"'


def documents_seen(project):
    return sum(what != "load" for _, what in calls(project))


def test_a_second_run_takes_the_cache_and_still_judges(project):
    project.config(VERSION)
    counting(project, PESELS[1:])
    project.record("--piiguard-cache")
    project.config(f"{VERSION}\nfloors.tickets.pl.PESEL.recall = 1")
    result = project.run("--piiguard-cache")
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(["4 of 4 documents came from the cache"])
    assert documents_seen(project) == 4
    project.run()
    assert documents_seen(project) == 8
    kept = b"".join(path.read_bytes() for path in (project.path / ".pytest_cache/d/piiguard").iterdir())
    assert b"PESEL" in kept
    assert not any(text.encode() in kept for text in (*PESELS, "reklamacji"))


def test_code_without_a_declared_version_is_not_cached(project):
    counting(project)
    project.record("--piiguard-cache")
    project.run("--piiguard-cache").stdout.fnmatch_lines(["not cached: *declare one*"])
    assert documents_seen(project) == 8


@pytest.mark.parametrize("signal", [2, 9])
def test_a_run_resumes_after_ctrl_c_or_a_kill(project, signal):
    project.config(VERSION)
    # A shell's background job inherits an ignored Ctrl-C.
    listen = "import signal; signal.signal(2, signal.default_int_handler)"
    stop = f"if {PESELS[2]!r} in text and os.path.exists('stop'): {listen}; os.kill(os.getpid(), {signal})"
    counting(project, extra=stop)
    (project.path / "stop").touch()
    assert project.run("--piiguard-cache", subprocess=True).ret != 0
    (project.path / "stop").unlink()
    counting(project, extra=stop)
    project.record("--piiguard-cache")
    assert documents_seen(project) == 2


MASKS = "def detect(text): return [(text.index(one), text.index(one) + 11, 'PESEL') for one in values() if one in text]\n"
SOURCES = {
    "its own module": ("mine.py", "values = lambda: VALUES\n"),
    "an imported module": ("shared/lists.py", "from shared.lists import VALUES\nvalues = lambda: VALUES\n"),
    "a module imported in a call": ("late.py", "values = lambda: __import__('importlib').import_module('late').VALUES\n"),
    "a module named like a test": ("luhn_test.py", "from luhn_test import VALUES\nvalues = lambda: VALUES\n"),
    "a file read on import": ("values.txt", "VALUES = open('values.txt').read().split(\"'\")[1::2]\nvalues = lambda: VALUES\n"),
    "a file that it reads": ("values.txt", "import pathlib\nvalues = lambda: pathlib.Path('values.txt').read_text().split(\"'\")[1::2]\n"),
}  # fmt: skip


@pytest.mark.parametrize(("name", "code"), SOURCES.values(), ids=SOURCES)
def test_an_edit_is_seen_though_the_version_is_unchanged(project, name, code):
    def write(values):
        project.detector(code + MASKS)
        path = project.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text((code + MASKS if name == "mine.py" else "") + f"VALUES = {values!r}\n")

    project.config(VERSION)
    project.pytester.makeconftest("import mine")
    write(PESELS)
    project.record("--piiguard-cache")
    project.pytester.makepyfile(test_other="def test_other(): assert open('tickets.jsonl').read()")
    project.run("--piiguard-cache").stdout.fnmatch_lines(["4 of 4 documents came from the cache"])
    write(PESELS[1:])
    project.run("--piiguard-cache").stdout.fnmatch_lines(["1 value newly leaks*"])


def test_a_new_file_in_a_folder_that_the_detector_lists_is_seen(project):
    project.config(VERSION)
    project.detector(f"import os\nvalues = lambda: set({PESELS}) - set(os.listdir('allowed'))\n{MASKS}")
    (project.path / "allowed").mkdir()
    project.record("--piiguard-cache")
    (project.path / "allowed" / PESELS[0]).touch()
    project.run("--piiguard-cache").stdout.fnmatch_lines(["1 value newly leaks*"])


def test_a_damaged_cache_is_an_error(project):
    project.config(VERSION)
    project.record("--piiguard-cache")
    next((project.path / ".pytest_cache/d/piiguard").iterdir()).write_text("not a database" * 100)
    result = project.run("--piiguard-cache")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*the cache cannot be used*delete that file"])


class Model(SpanDetector):
    def __init__(self, **versions):
        self.versions = {
            "transformers": "5",
            "revision": "a",
            "device": "cpu",
            "dtype": "float32",
            **versions,
        }

    def prepare(self, language):
        return Setup(self.versions)

    def detect_batch(self, texts, language):
        return [[Prediction(0, 1, "PERSON", 0.5)] for _ in texts]


def run_cached(folder, spec, model, document):
    cache = Cache(folder, spec)
    try:
        return run_detector(model, [document], Labels(), cache=cache)
    finally:
        cache.close()


@pytest.mark.parametrize(
    "change",
    ["nothing", "weights", "package", "option", "option's file", "language", "text", *Model().versions],
)
def test_changing_any_one_part_of_the_key_reruns_the_detector(tmp_path, monkeypatch, change):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_text("1")
    (tmp_path / "rules.yaml").write_text("1")
    spec = Spec("hf", "model", {"threshold": 0.5, "config": "rules.yaml"}, folder=tmp_path)
    model, document = Model(), Document("d", "pl", "Anna")
    first = run_cached(tmp_path, spec, model, document)
    if change == "weights":
        (tmp_path / "model/weights").write_text("2")
    elif change == "option's file":
        (tmp_path / "rules.yaml").write_text("2")
    elif change == "package":
        (tmp_path / "helper-2.0.dist-info").mkdir()
        (tmp_path / "helper-2.0.dist-info/METADATA").write_text("Name: helper\nVersion: 2.0\n")
        monkeypatch.syspath_prepend(tmp_path)
    elif change == "option":
        spec = replace(spec, options={**spec.options, "threshold": 0.6})
    elif change in ("language", "text"):
        document = document._replace(**{change: "de"})
    elif change != "nothing":
        model = Model(**{change: "other"})
    second = run_cached(tmp_path, spec, model, document)
    assert (first.cached, second.cached) == (0, change == "nothing")
    assert second.predictions == first.predictions


WRITER = """
import pathlib, sys
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.gate.cache import Cache, CachedBatches
from pytest_piiguard.model import Answer, Document, Prediction
shelf = CachedBatches(Cache(pathlib.Path(sys.argv[1]), Spec("rules")), "shared")
for number in range(300):
    batch = [Document("d", "pl", str(number))]
    shelf.put(batch, [Answer([Prediction(0, number, "X")])], 1.0, False)
    assert shelf.get(batch) == ([Answer([Prediction(0, number, "X")], edits=[], copies=[])], 1.0)
"""


def test_concurrent_writers(tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path]) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
