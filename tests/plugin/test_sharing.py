"""One corpus, and one search for probes, over several workers."""

import shutil
import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from execnet import XSpec

from pytest_piiguard.plugin.workers import place_on_its_machine, take_share_of_machine

from ..support.project import document
from .test_workers import timeless

NUMBERS = [f"{8503141 + number}2347" for number in range(200)]
# With MEET set, the owner waits after its first part until another process has been given a text.
MEETING = """
import os, time
def meet(what, waits=True):
    with open({log!r}, "a") as file:
        file.write(f"{{os.getpid()}} {{what}}\\n")
    deadline = time.monotonic() + 60
    while waits and os.environ.get("MEET") and time.monotonic() < deadline:
        with open({log!r}) as file:
            if len({{line.split()[0] for line in file}}) > 1:
                return
        time.sleep(0.02)
"""
DETECTOR = """
given = []
def detect(text):
    given.append(text[6:17])
    is_helper = given[0] != {first!r}
    meet(given[-1], waits=len(given) > 64)
    {extra}
    return [(6, 17, type("Local", (str,), {{}})("PESEL"))] * (given[-1] not in {missed!r})
{on_import}
"""


def write_detector(project, missed=(), extra="", on_import=""):
    log = project.path / "calls"
    log.write_text("")
    source = DETECTOR.format(first=NUMBERS[0], missed=missed, extra=extra, on_import=on_import)
    project.detector(MEETING.format(log=str(log)) + source)


def calls(project):
    return [line.split() for line in (project.path / "calls").read_text().splitlines()]


def on_two_hosts(project, folder):
    """Gives the arguments for two workers that each have a checkout of their own, with no baseline."""
    for host in "ab":
        shutil.copytree(project.path, folder / host, ignore=shutil.ignore_patterns("piiguard-baseline"))
    return ["-d", *(f"--tx=popen//chdir={folder / host}" for host in "ab")]


@pytest.fixture
def large(project, monkeypatch):
    project.corpus([document(f"t{at}", f"PESEL {one}.", (one, "PESEL")) for at, one in enumerate(NUMBERS)])
    write_detector(project)
    project.record()
    write_detector(project)
    monkeypatch.setenv("MEET", "1")
    return project


def test_workers_with_no_common_folder_share_a_corpus_and_give_the_report_of_one_process(
    large, tmp_path, monkeypatch
):
    write_detector(large, missed=NUMBERS[::40])
    shared = large.report(*on_two_hosts(large, tmp_path), subprocess=True)
    assert len({process for process, _ in calls(large)}) == 2
    assert Counter(number for _, number in calls(large)) == Counter(NUMBERS)
    assert len(shared["cells"][0]["baseline"]["worse"]) == 5
    monkeypatch.delenv("MEET")
    assert timeless(shared) == timeless(large.report())


def test_the_part_of_a_helper_that_dies_is_done_by_the_owner(large):
    write_detector(large, missed=[NUMBERS[128]], extra="is_helper and os.kill(os.getpid(), 9)")
    result = large.run("-n2", subprocess=True)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*1 value newly leaks*"])


def test_a_failure_on_a_helpers_part_is_an_error_that_names_the_document_and_quotes_nothing(large):
    write_detector(large, extra=f"if {NUMBERS[128]!r} in text: print(text); raise ValueError(text)")
    result = large.run("-n2", subprocess=True)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["the detector failed on document t128 (tickets.jsonl:129): ValueError*"])
    assert NUMBERS[128] not in result.stdout.str() + result.stderr.str()


def test_a_guard_that_only_one_process_can_use_has_the_verdict_of_one_process(large):
    lock = "from fcntl import flock, LOCK_EX, LOCK_NB\n    flock(vars(detect).setdefault(0, open(__file__)), LOCK_EX | LOCK_NB)"
    write_detector(large, extra=lock)
    result = large.run("-n2", subprocess=True)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["*a worker could not help the others: *BlockingIOError*"])


def test_no_helper_imports_the_users_guard_before_the_owner_has_done_a_part(large):
    write_detector(large, extra="len(given) == 1 and time.sleep(1)", on_import="meet('import', waits=False)")
    large.run("-n2", subprocess=True)
    imports = [at for at, (_, what) in enumerate(calls(large)) if what == "import"]
    assert len(imports) == 2
    assert imports[1] > 64


def test_workers_with_different_versions_of_the_detector_are_red(large):
    write_detector(large, on_import="detect.__version__ = os.environ['PYTEST_XDIST_WORKER']")
    result = large.run("-n2", subprocess=True)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["the workers do not all run the same detector: they differ in version"])


def test_a_time_limit_also_ends_a_helper_that_hangs(large):
    write_detector(large, extra="is_helper and time.sleep(300)")
    result = large.run("-n2", "--timeout=3", subprocess=True)
    assert (result.ret, "Timeout" in result.stdout.str()) == (1, True)
    assert result.duration < 200


def test_a_redactor_is_green_when_one_worker_has_only_answers_from_the_cache(large, monkeypatch):
    extra = "'!' in text and time.sleep(1.5)\n    return text.replace(given[-1], '<PESEL>')"
    write_detector(large, extra=extra, on_import="detect.__version__ = '1'")
    monkeypatch.delenv("MEET")
    large.record("--piiguard-cache", "--piiguard-accept")
    corpus = large.path / "tickets.jsonl"
    corpus.write_text(corpus.read_text().replace(f'{NUMBERS[64]}."', f'{NUMBERS[64]}!"'))
    assert large.run("--piiguard-cache", "-n2", subprocess=True).ret == 0


PRESIDIO = """
import spacy
from presidio_analyzer import AnalyzerEngine, Pattern, PatternRecognizer, RecognizerRegistry
from presidio_analyzer.nlp_engine import SpacyNlpEngine

nlp = SpacyNlpEngine()
nlp.nlp = {{"en": spacy.blank("en")}}
SOURCES = {{"BADGE": r"\\bEMP-\\d{{{digits}}}\\b", "ORDER": r"\\bORD[-/]\\d{{4}}\\b", "CASE": r"\\bC\\d{{3}}[XY]\\b"}}
recognizers = [PatternRecognizer(name, patterns=[Pattern("one", one, 0.9)]) for name, one in SOURCES.items()]
engine = AnalyzerEngine(registry=RecognizerRegistry(recognizers), nlp_engine=nlp)

starts = []
def detect(text):
    if text == "Nothing to see here.":  # a search starts so, and then each of its parts
        starts.append(text)
        meet("start", waits=len(starts) > 2)
    return engine.analyze(text, "en")
"""


def test_workers_share_the_search_for_probes_and_record_those_of_one_process(project, monkeypatch):
    log = project.path / "calls"
    project.config('languages = ["en"]', corpora=["probes"], probes=True)
    project.detector((MEETING + PRESIDIO).format(log=str(log), digits="5,6"))
    project.record(subprocess=True)
    alone = project.baselines()
    shutil.rmtree(project.path / "piiguard-baseline")
    log.write_text("")
    monkeypatch.setenv("MEET", "1")
    project.record("-n2", subprocess=True)
    assert len({process for process, _ in calls(project)}) == 2
    assert project.baselines() == alone


def test_a_worker_counts_only_those_on_its_own_machine():
    specs = [XSpec(one) for one in ("ssh=a", "ssh=b", "ssh=a", "popen", "socket=c:1", "socket=c:2")]
    manager = SimpleNamespace(specs=specs)
    nodes = [SimpleNamespace(nodemanager=manager, gateway=SimpleNamespace(spec=spec)) for spec in specs]
    assert list(map(place_on_its_machine, nodes)) == [(0, 2), (0, 1), (1, 2), (0, 1), (0, 2), (1, 2)]


@pytest.mark.parametrize(("set_by_user", "threads"), [({}, "4"), ({"OMP_NUM_THREADS": "7"}, "7")])
def test_workers_on_a_cpu_divide_its_cores_unless_the_user_has(monkeypatch, set_by_user, threads):
    environment = dict(set_by_user)
    monkeypatch.setattr("os.environ", environment)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    told = []
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(set_num_threads=told.append))
    assert take_share_of_machine("cpu", 1, 2) == "cpu"
    assert environment["OMP_NUM_THREADS"] == threads
    assert told == ([] if set_by_user else [4])
