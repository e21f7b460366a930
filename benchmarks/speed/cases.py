"""Holds the cases. Each fills a project and yields its rows, and each row is run before the case goes on."""

import shutil
import subprocess
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import inputs
from .processes import ROOT, Command, piiguard, pytest


class Size(NamedTuple):
    """Holds how much input each kind of case gets."""

    documents: int
    carried: int
    languages: str
    megabytes: int
    labelled: int
    lines: int
    modelled: int
    calls: int | None
    all_languages: bool


SIZES = {
    "small": Size(1_000, 200, "en", 1, 10_000, 100_000, 300, 300, False),
    "large": Size(5_000, 1_000, "en,de,pl", 10, 100_000, 1_000_000, 12_000, None, True),
}


class Row(NamedTuple):
    """Holds a command to time, and the name and command of its yardstick."""

    title: str
    size: str
    command: Command
    yardstick: tuple[str, Command] = ("empty pytest", pytest(status=5, prints="no tests ran", rounds=3))


UPDATE = "--snapshot-update"
NARROWED = (("NARROWED", "1"),)
TICKETS = ("--piiguard-corpus=tickets", "--piiguard-lang=en")
DETECT = ("--piiguard=masks:detect", *TICKETS)
BOTH = ("--piiguard-corpus=core", "--piiguard-corpus=stress")
TWO_WORKERS = ("-pxdist", "-n2")
CARRIERS = {"stream": "guards:stream", "log": "guards:log_filter", "table": "carried:table"}
CARRIERS |= {"span": "carried:span", "messages": "guards:walk", "json": "guards:walk"}
CARRIERS |= dict.fromkeys(["chat", "anthropic", "responses", "gemini", "mcp", "embeddings"], "guards:walk")

recording = partial(pytest, UPDATE, removes="piiguard-baseline")
red = partial(pytest, status=1, prints="newly leak|no longer masked", variables=NARROWED)


def copy(project, name):
    shutil.copy(Path(__file__).with_name("project") / name, project.folder)


def tickets(project, rows, write=inputs.write_jsonl):
    """Writes the corpus `tickets` and the small guards, and returns the corpus's size in words."""
    rows = list(rows)
    copy(project, "masks.py")
    with (project.folder / "tickets").open("w", encoding="utf-8", newline="") as file:
        write(file, rows)
    return f"{len(rows):,} documents"


def alone(guard, texts="(json.loads(line)['text'] for line in open('tickets'))"):
    """Makes the yardstick that reads the input, calls the guard on each text and keeps nothing."""
    return "guard alone", Command(("-c", f"import json, masks\nfor text in {texts}: masks.{guard}(text)"))


def three_runs(arguments, size, yardstick):
    yield Row("record", size, recording(*arguments), yardstick)
    yield Row("green", size, pytest(*arguments), yardstick)
    yield Row("red", size, red(*arguments), yardstick)


def gate(guard, project, size):
    count = tickets(project, inputs.distinct(size.documents))
    yield from three_runs([f"--piiguard=masks:{guard}", *TICKETS], count, alone(guard))


def file_format(write, project, size):
    """Gates a file that gives its documents no ids."""
    count = tickets(project, inputs.distinct(size.documents), write)
    project.run(recording(*DETECT))
    yield Row("green", count, pytest(*DETECT))


def check(project, size):
    copy(project, "masks.py")
    for guard in ("detect", "redact"):
        arguments = ["check", f"masks:{guard}", f"--lang={size.languages}"]
        yield Row(guard, size.languages, piiguard(*arguments, status=1, prints=r"\d+ findings"))


def carrier(takes, project, size):
    count = tickets(project, inputs.distinct(size.carried))
    shutil.copy(ROOT / "tests/carriers/guards.py", project.folder)
    copy(project, "carried.py")
    arguments = [f"--piiguard={CARRIERS[takes]}", f"--piiguard-takes={takes}", *TICKETS]
    yield Row("record", count, recording(*arguments))
    yield Row("green", count, pytest(*arguments))


def gateway(project, size):
    """Gates a mock on loopback. It runs in this process, so its time is wall time but not CPU time."""
    from .gateway import serving

    count = tickets(project, inputs.distinct(size.carried))
    with serving(project):
        yield Row("record", count, recording("--piiguard=mock", *TICKETS))
        yield Row("green", count, pytest("--piiguard=mock", *TICKETS))


def reports(project, size):
    count = tickets(project, inputs.distinct(size.documents))
    project.run(recording(*DETECT))
    for ending in ("json", "md", "html"):
        command = red(*DETECT, f"--piiguard-report=run.{ending}")
        yield Row(f"red with .{ending}", count, command, ("no report", red(*DETECT)))
        assert (project.folder / f"run.{ending}").stat().st_size
    for ending in ("md", "html"):
        yield Row(f".json to .{ending}", count, piiguard("report", "run.json", f"--output=again.{ending}"))


def diff(project, size):
    count = tickets(project, inputs.distinct(size.documents))
    project.configure('corpora = ["tickets"]')
    project.run(recording(*DETECT))
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Record the detector"]):
        subprocess.run([*git, *step], cwd=project.folder, check=True)
    project.run(pytest(*DETECT, UPDATE, "--piiguard-accept", variables=NARROWED))
    yield Row("", count, piiguard("diff", prints="leak"))


def compare(project, size):
    count = tickets(project, inputs.distinct(size.documents))
    project.configure("baseline = false")
    project.run(pytest(*DETECT, "--piiguard-report=own.json"))
    project.run(pytest("--piiguard=regex", *TICKETS, "--piiguard-report=regex.json"))
    yield Row("", count, piiguard("compare", "own.json", "regex.json"))


def merge(project, size):
    half = size.documents // 2
    count = tickets(project, inputs.distinct(size.documents)[:half] + inputs.distinct(half, "de"))
    project.configure('corpora = ["tickets"]')
    for code in ("en", "de"):
        project.run(pytest(DETECT[0], UPDATE, f"--piiguard-lang={code}", f"--piiguard-report={code}.json"))
    yield Row("", count, piiguard("merge", "en.json", "de.json", "--output=run.json"))


def evaluate(project, size):
    count = tickets(project, inputs.distinct(size.documents))
    for guard in ("detect", "redact"):
        script = "import masks\nfrom pytest_piiguard import evaluate\n"
        project.write(f"{guard}.py", f"{script}assert evaluate(masks.{guard}, 'tickets').recall() > 0.1\n")
        yield Row(guard, count, Command((f"{guard}.py",)), alone(guard))


def canary(project, size):
    from benchmarks.canary_scan import ENTITIES, disguised, logs

    copy(project, "canaries.py")
    project.write("entities.txt", " ".join(ENTITIES))
    for name, make in (("plain", logs), ("disguised", disguised)):
        project.write(f"{name}.log", make(size.megabytes * 10**6, inputs.SEED))
        command = pytest(f"canaries.py::test_absent[{name}]")
        yield Row(f"assert_absent, {name}", f"{size.megabytes} MB", command)
    unwatched = "no marker", pytest("canaries.py::test_unwatched")
    yield Row("no_pii_leak", f"{size.megabytes / 10} MB", pytest("canaries.py::test_watched"), unwatched)


def own_time(project, size):
    """Gates `rules` on the built-in corpora, and leaves out the detector's own time."""
    copy(project, "stopwatch.py")
    polish = "--piiguard-lang=pl"
    project.run(recording("--piiguard=rules", *([] if size.all_languages else [polish])))
    timed = partial(pytest, "-pstopwatch", "--piiguard=rules", less="detector.json")
    yield Row("core", "pl", timed(polish, BOTH[0], rounds=3))
    yield Row("core and stress", "pl", timed(polish, *BOTH, rounds=3))
    yield Row("default corpora and probes", "pl", timed(polish, rounds=3))
    if size.all_languages:
        yield Row("core and stress", "all languages", timed(*BOTH))
        yield Row("default corpora and probes", "all languages", timed())


def labelled(project, size):
    count = tickets(project, inputs.distinct(size.labelled, "pl"))
    arguments = ["--piiguard=masks:digits", "--piiguard-corpus=tickets", "--piiguard-lang=pl"]
    yield from three_runs(arguments, count, alone("digits"))


def unlabelled(project, size):
    """Pins a log. The red run loses the part of an address before a dot, in every fifth line."""
    copy(project, "masks.py")
    project.write("app.log", "".join(inputs.log_lines(size.lines)))
    arguments = ["--piiguard=masks:addresses", "--piiguard-corpus=unlabelled:app.log", "--piiguard-lang=en"]
    yield from three_runs(arguments, f"{size.lines:,} lines", alone("addresses", "open('app.log')"))


def one_and_two_processes(arguments, size):
    one = recording(*arguments)
    yield Row("record, one process", size, one)
    yield Row("record, -n 2", size, recording(*arguments, *TWO_WORKERS), ("one process", one))


def presidio_probes(project, size):
    copy(project, "whole.py")
    project.configure(f"probes.calls = {size.calls}" if size.calls else "")
    budget = f"{size.calls} calls" if size.calls else "no budget"
    engine = ["--piiguard=whole:engine", "--piiguard-lang=en"]
    probes = [*engine, "--piiguard-corpus=probes"]
    yield from one_and_two_processes(probes, budget)
    project.run(pytest(*engine, *BOTH, UPDATE))
    yield Row("replay", budget, pytest(*probes), ("core and stress", pytest(*engine, *BOTH)))


def workers(project, size):
    """Takes two sizes, since each worker must load the model, which costs the same for both."""
    for documents in (size.modelled, 3 * size.modelled):
        count = tickets(project, inputs.distinct(documents))
        yield from one_and_two_processes(["--piiguard=presidio", *TICKETS], count)


CASES = {
    "gate-detector": partial(gate, "detect"),
    "gate-redactor": partial(gate, "redact"),
    "gate-label-studio": partial(file_format, inputs.write_label_studio),
    "gate-csv": partial(file_format, inputs.write_csv),
    "check": check,
    **{f"carrier-{takes}": partial(carrier, takes) for takes in CARRIERS},
    "gateway-chat": gateway,
    "gateway-apis": gateway,
    "reports": reports,
    "diff": diff,
    "compare": compare,
    "merge": merge,
    "evaluate": evaluate,
    "canary": canary,
    "own-time": own_time,
    "labelled": labelled,
    "unlabelled": unlabelled,
}
SLOW_CASES = {"presidio-probes": presidio_probes, "workers": workers}
