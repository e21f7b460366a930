"""Runs `piiguard check`, which shows what a guard leaks today."""

import argparse
import json
from contextlib import closing
from pathlib import Path
from typing import Any

from ..corpus.store import dump_documents
from ..errors import ConfigError
from ..gate.corpora import codes_of
from ..report.check_output import rendered_check, terminal_lines
from ..report.files import check_name, write_text
from ..text.printing import command_line, relative_posix
from ..text.progress import ProgressBar
from .arguments import add_detector_options, in_our_flags, positive, recorded_detector
from .reports import add_output, print_text


def register(commands: Any) -> None:
    command = commands.add_parser("check", help="find what a detector leaks today; exits 1 with findings")
    add_detector_options(command, "default: those of the config, or en")
    add_output(command, what=".json, .md or .html")
    command.add_argument(
        "--incidents", type=Path, metavar="FILE", help="write the findings as a new .jsonl corpus"
    )
    command.add_argument(
        "--calls", type=positive, metavar="N", help="the most calls to make in each language"
    )
    command.add_argument("--config", metavar="FILE", help="default: the nearest pyproject.toml, if any")
    command.set_defaults(run=_check)


def _check(options: argparse.Namespace) -> int:
    # Imported here, so that the other commands start without it.
    from ..diagnosis.checking import check
    from ..diagnosis.incidents import incidents
    from ..diagnosis.showing import Guard

    for path in options.output:
        check_name(path)
    if options.incidents and options.incidents.suffix != ".jsonl":
        raise ConfigError(f"--incidents {options.incidents}: the name must end in .jsonl")
    if options.incidents and options.incidents.exists():
        raise ConfigError(f"--incidents {options.incidents}: the file exists, and is never overwritten")
    with in_our_flags():
        detector, config, baseline = recorded_detector(options, options.config)
        languages = options.lang or codes_of(config.settings.languages or ["en"])
        with closing(detector), closing(ProgressBar(descriptor=2)) as bar:
            bar.say("loading the detector")
            try:
                guard = Guard(options.detector, detector.spec)
                result = check(guard, detector.load, config, languages, options.calls, bar.show)
            finally:
                bar.clear()
    checked = result.checked
    given = {"--takes": options.takes, "--lang": ",".join(options.lang)}
    init = command_line(
        ["piiguard", "init", options.detector, *(f"{flag}={one}" for flag, one in given.items() if one)]
    )
    steps = [] if baseline.keys else [f"to fail the build when it leaks more: {init}"]
    for path in options.output:
        write_text(path, rendered_check(checked, path.suffix.lower()))
    if options.incidents and checked.findings:
        write_text(options.incidents, dump_documents(incidents(result, detector.spec.takes)).decode())
        path = relative_posix(options.incidents, config.folder)
        table = f"{{ path = {json.dumps(path, ensure_ascii=False)}, must_pass = true }}"
        where = "`corpora`" if config.settings.corpora else "[tool.piiguard]"
        line = table if config.settings.corpora else f'corpora = ["core", "stress", "fields", {table}]'
        steps += [f"to fail it until these are mended, add to {where}:", f"  {line}"]
    print_text("".join(f"{line}\n" for line in terminal_lines(checked, steps)))
    return 0 if checked.is_clean else 1
