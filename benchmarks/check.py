"""What `piiguard check` finds in other people's guards, and how long it takes.

    python -m benchmarks.check [NAME ...] [--keep FOLDER] [--write FILE]

Each finding is confirmed apart from the check: a new process makes the call by hand, and must get the same
output. For a leak, some of the value must also stand in that output, or outside the spans.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.real_guards import GUARDS, RELEASES, Guard, install
from pytest_piiguard.report.calls import shortened
from pytest_piiguard.report.escaping import code, prose

ROOT = Path(__file__).parents[1]
BUILT_IN = {
    "presidio": Guard("presidio-analyzer", None, "presidio", "text"),
    "opf": Guard("openai/privacy-filter", None, "opf", "text"),
}
_BY_HAND = """
import contextlib, functools, io, json, sys
import pytest_piiguard
pytest_piiguard.PiiDetector = functools.cache(pytest_piiguard.PiiDetector)  # so that a model loads once
printed = []
for line in json.load(sys.stdin):
    exec(line, {"print": printed.append})
print(json.dumps([one if isinstance(one, str) else repr(one) for one in printed]))
"""


def version_of(guard):
    name = guard.distribution.partition("==")[0]
    if guard.folder == "npm":
        return json.loads((RELEASES / "npm/node_modules" / name / "package.json").read_text())["version"]
    from importlib import metadata

    path = [str(RELEASES / guard.folder)] if guard.folder else sys.path
    return next((one.version for one in metadata.distributions(name=name, path=path)), "")


def is_confirmed(finding, printed):
    """Tells whether what a call by hand printed shows the finding."""
    value, output = finding["value"], finding["output"]
    if isinstance(output, list) and not finding["is_stream"] and isinstance(finding["input"], str):
        start = finding["text"].rindex(value)
        covered = {at for low, high, _ in output for at in range(low, high)}
        places = [
            at for found in re.finditer(re.escape(value), finding["text"]) for at in range(*found.span())
        ]
        is_visible = any(at not in covered and finding["text"][at].isalnum() for at in places)
        is_touched = not covered.isdisjoint(range(start, start + len(value)))
        return printed == repr(output) and (is_visible if finding["kind"] == "leak" else is_touched)
    is_same = printed == (output if isinstance(output, str) else repr(output))
    if finding["kind"] != "leak":
        return is_same and value not in printed
    return is_same and any(part in printed for part in re.findall(r"[^\W\d]+|\d+", value))


def run(name, guard, folder):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    report = folder / f"{name}.json"
    command = [sys.executable, "-m", "pytest_piiguard.cli", "check", guard.detector, "-o", str(report)]
    started = perf_counter()
    done = subprocess.run(
        [*command, f"--takes={guard.takes}"], cwd=folder, env=environment, capture_output=True, text=True
    )
    seconds = perf_counter() - started
    assert done.returncode in (0, 1), done.stderr
    report.with_suffix(".txt").write_text(done.stdout)
    checked = json.loads(report.read_text())
    findings = [one for one in checked["findings"] if one["kind"] != "failure"]
    send = "from pytest_piiguard import PiiDetector; print(PiiDetector({!r}).send({!r}))"
    lines = [one["python"] or send.format(guard.detector, one["text"]) for one in findings]
    by_hand = subprocess.run(
        [sys.executable, "-c", _BY_HAND],
        input=json.dumps(lines),
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert by_hand.returncode == 0, by_hand.stderr
    printed = json.loads(by_hand.stdout.splitlines()[-1])
    doubtful = [one for one, own in zip(findings, printed, strict=True) if not is_confirmed(one, own)]
    kinds = [one["kind"] for one in checked["findings"]]
    counts = [kinds.count(kind) for kind in ("leak", "false alarm", "failure")]
    row = [
        name,
        version_of(guard),
        guard.takes,
        *counts,
        f"{len(findings) - len(doubtful)} of {len(findings)}",
    ]
    row += [f"{checked['calls']:,}", f"{seconds:.1f}", len(done.stdout.splitlines())]
    print("| " + " | ".join(map(str, row)) + " |", flush=True)
    for one in doubtful:
        print("not confirmed:", one["summary"], one["sent"], one["returned"], file=sys.stderr)


def findings_page(guards, folder):
    """Lists every finding of some guards as Markdown."""
    lines = [
        "# Every finding of `piiguard check`",
        "",
        "`python -m benchmarks.check --write FILE` makes this page.",
    ]
    for name, guard in guards.items():
        lines += [
            "",
            f"## {name} {version_of(guard)}".strip(),
            "",
            "| Finding | Input | Output |",
            "|---|---|---|",
        ]
        for one in json.loads((folder / f"{name}.json").read_text())["findings"]:
            ends = [code(shortened(one[end], one["value"])) for end in ("sent", "returned")]
            lines.append(
                "| " + " | ".join(cell.replace("|", "\\|") for cell in (prose(one["summary"]), *ends)) + " |"
            )
    return "\n".join(lines) + "\n"


def main():
    guards = GUARDS | BUILT_IN
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(guards))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep each guard's findings there")
    parser.add_argument("--write", type=Path, metavar="FILE", help="list all findings there, as Markdown")
    options = parser.parse_args()
    print(
        "| Guard | Version | Takes | Leaks | False alarms | Failures | Confirmed | Calls | Seconds | Lines |"
    )
    with TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        for name in options.names or guards:
            if name in GUARDS:
                install(name)
            run(name, guards[name], folder)
        if options.write:
            chosen = {name: guards[name] for name in options.names or guards}
            options.write.write_text(findings_page(chosen, folder), encoding="utf-8")


if __name__ == "__main__":
    main()
