"""Times each feature as users call it, as a whole process, and prints a Markdown table.

Each time is the best of its rounds, and each ratio is one of wall times. With workers, the CPU time is that
of all processes, and the peak is that of the largest. The status is 1 if a case failed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from .cases import CASES, SIZES, SLOW_CASES
from .processes import ROOT, Command, Cost, Failed, Project

EVERY_CASE = CASES | SLOW_CASES
# A commit answers so to a command, a carrier or a key that it lacks. Any other failure is a failure.
LACKS = re.compile(r"invalid choice|unknown (key|carrier)")


def unpack(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
    return folder


def prepare(project: Project) -> None:
    """Compiles a project's package, and checks that it is the one which a process imports."""
    package = project.code / "pytest_piiguard"
    project.run(Command(("-m", "compileall", "-q", str(package))))
    script = "import pytest_piiguard.plugin as plugin; print(plugin.__file__)"
    project.run(Command(("-c", script), prints="^" + re.escape(f"{package}/")))


def best(costs: list[Cost]) -> Cost:
    walls, cpus, peaks = zip(*costs, strict=True)
    return Cost(min(walls), min(cpus), max(peaks))


def cells(cost: Cost) -> list[str]:
    return [f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{cost.megabytes:.0f}"]


def measure(case, size, rounds: int, now: Project, old: Project | None):
    """Yields each row with its cost, its yardstick's, and its cost at the old commit if that has the case."""
    known: dict[Command, Cost] = {}
    with closing(case(now, size)) as rows, ExitStack() as stack:
        old_rows = old and stack.enter_context(closing(case(old, size)))
        for row in rows:
            costs, old_costs, old_row = [], [], None
            for _ in range(max(rounds, row.command.rounds)):  # The sides take turns, so both meet any drift.
                costs.append(now.run(row.command))
                try:
                    if old:
                        old_row = old_row or next(old_rows)
                        old_costs.append(old.run(old_row.command))
                except Failed as failure:
                    if not LACKS.search(str(failure)):
                        raise
                    old = None
            known[row.command] = best(costs)
            _, yardstick = row.yardstick
            if yardstick not in known:
                known[yardstick] = best([now.run(yardstick) for _ in range(max(rounds, yardstick.rounds))])
            yield row, known[row.command], known[yardstick], best(old_costs) if old else None


def parse():
    names = f"The cases are {', '.join(CASES)}. These run only when named: {', '.join(SLOW_CASES)}."
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__, epilog=names)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="a case, or a family such as `carrier`")
    parser.add_argument("--size", choices=SIZES, default="small")
    parser.add_argument("--beside", metavar="COMMIT", help="also runs each case with this commit's code")
    parser.add_argument("--rounds", type=int, default=1, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keeps the projects, and prints commands")
    options = parser.parse_args()
    chosen = []
    for word in options.cases:
        family = [name for name in EVERY_CASE if f"{name}-".startswith(f"{word}-")]
        chosen += family or parser.error(f"there is no case {word!r}. {names}")
    options.cases = list(dict.fromkeys(chosen or CASES))
    if options.keep and options.keep.exists() and any(options.keep.iterdir()):
        parser.error(f"{options.keep} is not empty")
    return options


def main(options, folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    codes = {"": ROOT}
    titles = ["Case", "Size", "Wall s", "CPU s", "Peak MB", "Ratio", "Yardstick"]
    if options.beside:
        codes["-old"] = unpack(options.beside, folder / "old-code")
        titles += [f"Wall s at {options.beside}", "CPU s then", "Peak MB then", "Now / then"]
    for code in codes.values():
        prepare(Project(folder, code))
    print("|", " | ".join(titles), "|\n|---|---|--:|--:|--:|--:|---|" + "--:|" * (len(titles) - 7))
    commands, failures = [], []
    for name in options.cases:
        projects = [Project(folder / f"{name}{ending}", code) for ending, code in codes.items()]
        for project in projects:
            project.folder.mkdir()
            project.configure()
        now, old = (*projects, None)[:2]
        rows = measure(EVERY_CASE[name], SIZES[options.size], options.rounds, now, old)
        if name.startswith("gateway"):
            commands.append(f"# First start the mock: python -m benchmarks.speed.gateway {now.folder}")
        try:
            for row, cost, yardstick, then in rows:
                title = f"{name}: {row.title}" if row.title else name
                line = [title, row.size, *cells(cost), f"{cost.wall / yardstick.wall:.2f}"]
                line.append(f"{row.yardstick[0]}, {yardstick.wall:.2f} s")
                if old:
                    line += [*cells(then), f"{cost.wall / then.wall:.2f}"] if then else ["–"] * 4
                print("|", " | ".join(line), "|", flush=True)
                commands.append(f"# {title} ({row.size})\n{now.shell_line(row.command)}")
        except Failed as failure:
            print(f"| {name} | failed |", flush=True)
            failures.append(f"\n{name} failed: {failure}")
    if options.keep:
        print("", *commands, sep="\n")
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        options = parse()
        sys.exit(main(options, (options.keep or Path(temporary)).resolve()))
