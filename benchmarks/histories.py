"""What each release of a library lost, by its predecessors' probes: python benchmarks/histories.py LIBRARY

Each release is installed into a folder of its own, and recorded with --piiguard-accept over the one before.
It runs in English, and needs the packages that scripts/setup keeps aside for datafog and scrubadub.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from pytest_piiguard.baseline.pins import Pin, bracketed

DATAFOG = """
from datafog.processing.text_processing.regex_annotator.regex_annotator import RegexAnnotator
annotator = RegexAnnotator()
def detect(text):
    _, result = annotator.annotate_with_spans(text)
    return [(one.start, one.end, one.label) for one in result.spans if one.start < one.end]
"""
SCRUBADUB = """
import scrubadub
scrubber = scrubadub.Scrubber()
for name in {"name", "skype"}.intersection(scrubber._detectors):  # they need NLTK's models
    scrubber.remove_detector(name)
def detect(text):
    return [(one.beg, one.end, one.type) for one in scrubber.iter_filth(text)]
"""


class Library(NamedTuple):
    package: str
    releases: list[str]
    source: str = ""
    """Of a detector, where there is no adapter."""


LIBRARIES = {
    "presidio": Library("presidio-analyzer", [f"2.2.{number}" for number in range(358, 367)]),
    "datafog": Library("datafog", ["4.1.1", *(f"4.{n}.0" for n in range(2, 9)), "4.8.1", "4.9.0"], DATAFOG),
    "scrubadub": Library("scrubadub", ["1.2.2", "2.0.0", "2.0.1"], SCRUBADUB),
}


def installed(library, release, packages):
    target = packages / f"{library.package}-{release}"
    if not target.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
        subprocess.run([*pip, f"{library.package}=={release}"], check=True)
    return target


def record(name, release, folder, packages):
    """The report's item of probes, and the CPU seconds of the run."""
    library = LIBRARIES[name]
    paths = [installed(library, release, packages), Path(sys.prefix, "releases", name)]
    path = os.pathsep.join([*map(str, paths), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "pytest", f"--piiguard={'subject:detect' if library.source else name}"]
    command += ["--snapshot-update", "--piiguard-accept", f"--piiguard-report={release}.json"]
    environment = os.environ | {"PYTHONPATH": path, "DO_NOT_TRACK": "1", "DATAFOG_NO_TELEMETRY": "1"}
    with (folder / f"{release}.log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{release} could not be recorded; see {log.name}")
    (item,) = json.loads((folder / f"{release}.json").read_text(encoding="utf-8"))["pinned"]
    return item, usage.ru_utime + usage.ru_stime


def losses(item):
    """For each pattern that lost something, how much, and its shortest probe before and now."""
    changed, shortest = item["changed"], {}
    for sample in sorted(changed["documents"], key=lambda sample: len(sample["text"])):
        for start, end, _, tags, masked, *_ in sample.get("gold", ()):
            if not masked:
                now = [Pin(low, high) for low, high, *_ in sample.get("predictions", ())]
                shown = [bracketed(sample["text"], pins) for pins in ([Pin(start, end)], now)]
                shortest.setdefault(changed["tags"][tags[0]][1], " -> ".join(map(repr, shown)))
    for source in sorted(item["sources"], key=lambda source: -source["lost"]):
        if source["lost"]:
            yield f"{source['name']}: {source['lost']} of {source['pinned']}; {shortest.get(source['name'])}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=LIBRARIES)
    parser.add_argument("--releases", nargs="+", help="default: all that this script knows")
    parser.add_argument("--calls", type=int, help="the budget of each search; default: none")
    parser.add_argument("--folder", type=Path, default=Path("build/histories"))
    options = parser.parse_args()
    folder = options.folder.resolve() / options.library
    folder.mkdir(parents=True)  # an old baseline would be taken for the first release's
    (folder / "subject.py").write_text(LIBRARIES[options.library].source)
    budget = f"probes.calls = {options.calls}\n" if options.calls else ""
    config = f'[tool.piiguard]\ncorpora = ["probes"]\nlanguages = ["en"]\n{budget}[tool.pytest.ini_options]\n'
    (folder / "pyproject.toml").write_text(config)
    for release in options.releases or LIBRARIES[options.library].releases:
        item, seconds = record(options.library, release, folder, options.folder.resolve() / "packages")
        counts = f"{item['pinned'] - item['kept']} pins lost, {item['gained']} newly masked"
        print(f"{release}: {counts}; {item['texts']} probes, {item['new_texts']} new; {seconds:.0f} CPU s")
        for line in losses(item):
            print(f"    {line}")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
