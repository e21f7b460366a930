"""Runs the commands that read what the gate has written.

`piiguard report`, `merge`, `compare`, `thresholds` and `floors` start from JSON reports, and `piiguard diff`
starts from baselines.
"""

import argparse
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..baseline.git import files_at
from ..collector import collector_paused
from ..config.settings import load_config
from ..errors import ConfigError
from ..model import language_code
from ..report.files import check_name, read_report, reading, rendered, write_report, write_text
from ..report.findings import Findings, covers
from ..report.merging import merge
from ..report.schema import QUICK
from ..report.sheets import Sheet, as_markdown, as_text
from ..report.summary import summary
from ..scoring.scorer import MATCHES
from ..study.baseline_diff import diff_sheet
from ..study.comparison import Scope
from ..study.comparison_sheet import comparison_sheet
from ..study.floors import floors_table
from ..study.thresholds import thresholds_sheet
from ..text.printing import printable
from .arguments import whole

_RENDERED = (".md", ".html")


def register(commands: Any) -> None:
    _register_merge(commands)
    _register_diff(commands)
    command = commands.add_parser("report", help="render a JSON report as HTML or Markdown")
    command.add_argument("report", type=Path, metavar="REPORT")
    add_output(command, "default: Markdown on standard output")
    command.set_defaults(run=_report)

    command = commands.add_parser("compare", help="put detectors or versions side by side")
    command.add_argument("first", type=Path, metavar="REPORT", help="what the others are compared with")
    command.add_argument("others", type=Path, nargs="+", metavar="OTHER")
    command.add_argument("--match", choices=MATCHES, default="masked", help="what recall counts")
    command.add_argument(
        "--examples", type=_up_to(sys.maxsize, int), default=5, metavar="N", help="of what only one leaks"
    )
    _add_scope(command)
    command.set_defaults(run=_compare)

    command = commands.add_parser("thresholds", help="recommend a score threshold for each language")
    command.add_argument("report", type=Path, metavar="REPORT")
    command.add_argument(
        "--leak-cost",
        type=_up_to(10**6),
        default=10,
        metavar="N",
        help="false alarms that one miss is worth (10)",
    )
    _add_scope(command)
    command.set_defaults(run=_thresholds)

    command = commands.add_parser("floors", help="print floors just under a run's figures")
    command.add_argument("report", type=Path, metavar="REPORT")
    command.add_argument("--margin", type=_up_to(1), default=0.01, help="how far under (0.01)")
    command.add_argument(
        "--protected", type=_up_to(1), default=0.9, help="the lower bound under which a cell is weak (0.9)"
    )
    command.set_defaults(run=_floors)


def _register_merge(commands: Any) -> None:
    command = commands.add_parser(
        "merge", help="join the JSON reports of shards; exits 1 if the whole is red"
    )
    command.add_argument("reports", nargs="+", type=Path, metavar="REPORT")
    add_output(command, what="write the joined report")
    command.add_argument("--partial", action="store_true", help="allow configured items that no shard ran")
    command.set_defaults(run=_merge)


def _register_diff(commands: Any) -> None:
    command = commands.add_parser("diff", help="say what the change of the baselines since a commit means")
    command.add_argument(
        "ref", nargs="?", default="HEAD", metavar="REF", help="a commit, branch or tag (HEAD)"
    )
    command.add_argument("--markdown", action="store_true", help="print Markdown, for a pull request")
    command.add_argument(
        "--examples", type=whole, default=10, metavar="N", help="of what is now excused (10)"
    )
    command.add_argument("--config", metavar="FILE", help="default: the nearest pyproject.toml")
    add_output(command, "default: tables on standard output")
    command.set_defaults(run=_diff)


def add_output(command: argparse.ArgumentParser, default: str = "", what: str = ".md or .html") -> None:
    """Adds the option -o. Its help says `what` is written, and any `default`."""
    help = "; ".join(filter(None, [what, "repeatable", default]))
    command.add_argument("-o", "--output", type=Path, action="append", default=[], metavar="FILE", help=help)


def _add_scope(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--corpus", action="append", default=[], metavar="NAME", help="only this; repeatable"
    )
    command.add_argument("--lang", action="append", default=[], metavar="pl,de", help="only these languages")
    add_output(command, "default: tables on standard output")


def _up_to(most: int, kind: Callable[[str], float] = float) -> Callable[[str], float]:
    """Returns an argument type for numbers from 0 to `most`."""

    def number(text: str) -> float:
        if not 0 <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"must be between 0 and {most}")
        return kind(text)

    return number


def _scope(options: argparse.Namespace) -> Scope:
    languages = [language_code(one) for text in options.lang for one in text.split(",") if one.strip()]
    return Scope(options.corpus, languages)


def _report(options: argparse.Namespace) -> None:
    for path in options.output:
        check_name(path, _RENDERED)
    report = read_report(options.report)
    with reading(options.report):
        for path in options.output:
            write_report(Findings(report), path)
        text = "" if options.output else rendered(Findings(report), ".md")
    print_text(text)


@collector_paused()
def _compare(options: argparse.Namespace) -> None:
    paths = [options.first, *options.others]
    # A file that is named twice is compared with itself.
    names = [f"{path} ({at + 1})" if paths.count(path) > 1 else str(path) for at, path in enumerate(paths)]
    reports = dict(zip(names, map(read_report, paths), strict=True))
    show(options, paths, lambda: comparison_sheet(reports, _scope(options), options.match, options.examples))


def _thresholds(options: argparse.Namespace) -> None:
    path, report = options.report, read_report(options.report)
    show(options, [path], lambda: thresholds_sheet(str(path), report, _scope(options), options.leak_cost))


def _floors(options: argparse.Namespace) -> None:
    report = read_report(options.report)
    if not report.runs:
        raise ConfigError(
            f"{options.report}: no cell was scored, so there are no figures to set floors under"
        )
    if report.provenance and QUICK in report.provenance.extent:
        raise ConfigError(f"{options.report}: is of a quick run, and floors are for whole corpora")
    with reading(options.report):
        table = floors_table(report, options.margin, options.protected)
    print_text(table)


def _merge(options: argparse.Namespace) -> int:
    reports = {str(path): read_report(path) for path in options.reports}
    with reading(*options.reports):
        report = merge(reports, partial=options.partial)
        for path in options.output:
            write_report(Findings(report), path)
        lines = summary(report, "--snapshot-update", verbose=False)
    print(*lines, sep="\n")
    print(printable(f"covers {covers(report)}"))
    print("passed" if report.passed else "FAILED")
    return 0 if report.passed else 1


def _diff(options: argparse.Namespace) -> None:
    config = load_config(Path.cwd(), options.config)
    folder = config.baseline_folder
    if folder is None:
        raise ConfigError("the config has baseline = false, so there are no baselines to compare")
    before = files_at(options.ref, config.folder, folder)
    paths = [path for path in folder.rglob("*") if path.is_file()]
    after = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    if not before and not after:
        raise ConfigError(f"{folder} holds no baselines, now or at {options.ref}")
    sheet = diff_sheet(options.ref, before, after, options.examples)
    if options.markdown:
        print_text(as_markdown(sheet))
    if options.output or not options.markdown:
        show(options, [folder], lambda: sheet)


def print_text(text: str) -> None:
    """Prints text as UTF-8 whatever the locale, which on Windows would refuse most of it once it is piped."""
    sys.stdout.buffer.write(text.encode())


def show(options: argparse.Namespace, sources: list[Path], make: Callable[[], Sheet]) -> None:
    """Makes a sheet, and writes it to each --output file, or prints it if there is none.

    `sources` are the files to name if their contents turn out to be malformed.
    """
    for path in options.output:
        check_name(path, _RENDERED)
    with reading(*sources):
        sheet = make()
    if not options.output:
        print_text(as_text(sheet, shutil.get_terminal_size((200, 0)).columns))
    for path in options.output:
        if path.suffix.lower() == ".md":
            write_text(path, as_markdown(sheet))
        else:
            from ..report.html import sheet_page

            write_text(path, sheet_page(sheet))
