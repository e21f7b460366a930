"""`piiguard merge`."""

import argparse
from pathlib import Path
from typing import Any

from ..report.coverage import covers
from ..report.files import read_report, reading, write_report
from ..report.merging import merge
from ..report.summary import summary
from ..text.printing import printable


def register(commands: Any) -> None:
    command = commands.add_parser(
        "merge", help="join the JSON reports of shards; exits 1 if the whole is red"
    )
    command.add_argument("reports", nargs="+", type=Path, metavar="REPORT")
    command.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="write the joined report; repeatable",
    )
    command.add_argument("--partial", action="store_true", help="allow configured items that no shard ran")
    command.set_defaults(run=_merge)


def _merge(options: argparse.Namespace) -> int:
    reports = {str(path): read_report(path) for path in options.reports}
    with reading(*options.reports):
        report = merge(reports, partial=options.partial)
        for path in options.output:
            write_report(report, path)
        lines = summary(report, "--snapshot-update", verbose=False)
    print(*lines, sep="\n")
    print(printable(f"covers {covers(report)}"))
    print("passed" if report.passed else "FAILED")
    return 0 if report.passed else 1
