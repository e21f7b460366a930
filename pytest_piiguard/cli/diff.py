"""`piiguard diff`."""

import argparse
from pathlib import Path
from typing import Any

from ..config.settings import load_config
from ..errors import ConfigError
from ..gate.git import files_at
from ..report.sheets import as_markdown
from ..study.baseline_diff import diff_sheet
from .arguments import whole
from .reports import add_output, print_text, show


def register(commands: Any) -> None:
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
