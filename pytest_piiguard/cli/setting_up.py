"""Sets a project's gate up. Nothing that the project has already is overwritten.

1. It loads the detector, and times it to say how long the recording will take.
2. It adds the languages and the carrier to `[tool.piiguard]`, and has pytest record every entity.
3. It adds the `entities` and the floors that fit the recording, and has pytest drop the other records.

If a step fails, the config and the baseline are put back as they were.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomlkit

from ..api.detector import PiiDetector
from ..baseline.folder import file_name, open_baseline
from ..config.settings import Config, load_config
from ..detectors.base import TAKES, TEXT
from ..detectors.registry import GATEWAY
from ..diagnosis.previewing import national_languages, seconds_to_record
from ..entities import group_of
from ..errors import ConfigError, DetectorError
from ..gate.checks.cells import CellItem
from ..gate.checks.routes import RoutesItem
from ..gate.corpora import codes_of
from ..report.check_output import headline
from ..report.files import read_report
from ..report.fitting import Fit, fit_for
from ..report.schema import Report
from ..text.printing import command_line, counted, listed, printable, relative
from ..text.progress import ProgressBar
from .workflows import Job, write_workflow

_LONG = 10
"""A recording of so many seconds is announced."""
_PERCENT = re.compile(r"\[ *(\d+)%\]")
_LINES_OF_AN_ERROR = 25


def set_up(name: str, takes: str | None, languages: Sequence[str], device: str, ci: str | None) -> None:
    """Records a detector unless it has a baseline, and writes the workflow if `ci` names a service."""
    config = load_config(Path.cwd())
    if config.baseline_folder is None:
        raise (config.place / "baseline").error("is false, so there is nothing to record")
    detector = PiiDetector(name, config=config, device=device, takes=takes)
    folder = config.baseline_folder / file_name(detector.name)
    baseline = open_baseline(folder)
    others = [one for one in config.baseline_folder.glob("*/") if one.is_dir() and one != folder]
    # The keys of a table hold for every detector that uses it, so a second one gets a file of its own.
    is_shared = bool(others and (detector.spec.place.path or baseline.keys))
    own_file = f"piiguard-{folder.name}.toml" if others and not is_shared else config.file_name
    path = config.folder / (baseline.manifest.config if baseline.keys and baseline.manifest else own_file)
    flags = [
        f"--piiguard={name}",
        *[f"--piiguard-config={Path(relative(path)).as_posix()}"] * (path.name != config.file_name),
    ]
    if baseline.keys:
        _say(f"left the baseline in {relative(folder)} as it is")
        records = filter(None, map(baseline.record, baseline.keys))
        versions = {key: one for record in records for key, one in record.versions.items()}
    else:
        with _undone_on_failure(path, folder):
            if path.name != config.file_name:
                _add_to_table(path, {"baseline": config.settings.baseline})
                config = load_config(config.folder, path.name)
            versions = dict(_record(name, detector, config, languages, flags, is_shared).detector.versions)
    command = ["pytest", *flags, "piiguard"]
    for line in write_workflow(ci, Job(command, detector.spec, config, versions, folder.name)) if ci else ():
        _say(line)
    _say(f"to run the gate: {command_line(command)}")


def _record(
    name: str,
    detector: PiiDetector,
    config: Config,
    typed: Sequence[str],
    flags: Sequence[str],
    is_shared: bool,
) -> Report:
    """Makes the first recording, and adds to the config what fits it, unless that `is_shared`."""
    path, settings = config.folder / config.file_name, config.settings
    if typed and settings.languages and not set(typed) <= set(codes_of(settings.languages)):
        raise (config.place / "languages").error(f"lacks some of --lang={','.join(typed)}; add them there")
    try:
        languages = list(
            settings.languages or typed or ["en", *national_languages(detector.load(["en"]), config)]
        )
        codes = codes_of(languages)
        seconds = seconds_to_record(detector.load(codes), detector.spec, config, codes)
    finally:
        detector.close()  # the recording loads it again, in a process of its own
    if seconds >= _LONG:
        _say(f"recording in {listed(languages)} will take about {_duration(seconds)}")
    keys: dict[str, Any] = {} if is_shared else {"languages": languages}
    if detector.spec.takes not in (TEXT, GATEWAY):
        keys["detectors"] = {name: {TAKES: detector.spec.takes}}
    added = _add_to_table(path, keys)
    gate = [*flags, f"--piiguard-device={detector.spec.device}", "--snapshot-update"]
    with TemporaryDirectory() as scratch:
        chosen = [f"--piiguard-lang={','.join(languages)}"] * (is_shared and not settings.languages)
        _pytest([*gate, *chosen, "piiguard", f"--piiguard-report={Path(scratch, 'run.json')}"])
        report = read_report(Path(scratch, "run.json"))
    fit = Fit(None, {}) if is_shared else fit_for(report)
    added += _add_to_table(path, _keys_of(fit, config))
    if "entities" in added:
        _drop_other_entities(gate, report, load_config(config.folder, path.name))
    _say(f"recorded {detector.name} in {listed(languages)}")
    if added:
        _say(f"added to [tool.piiguard] in {relative(path)}: {', '.join(added)}")
    if "entities" in added:
        _say(f"it gates what the detector attempts: {listed(fit.entities or (), 12)}")
    if not (typed or settings.languages):
        _say("for more languages, add them to `languages` and record again with --snapshot-update")
    if report.checked and report.checked.findings:
        _say(f"the baseline excuses today's leaks; piiguard check shows {headline(report.checked)}")
    return report


def _drop_other_entities(gate: Sequence[str], report: Report, config: Config) -> None:
    """Has pytest delete the records that `entities` leaves out, and the routes of their values."""
    kept = config.settings.entities or ()
    dropped = [
        one.key for one in report.of(CellItem) if not {one.entity, group_of(one.entity)}.intersection(kept)
    ]
    reason = ["--piiguard-reason=It never attempts these"] * config.settings.require_reason
    if dropped:
        dropped += [one.key for one in report.of(RoutesItem)]
        _pytest([*gate, "--piiguard-accept", *reason, *map(str, dropped)])


def _keys_of(fit: Fit, config: Config) -> dict[str, Any]:
    """Turns what fits into keys of the table. Floors of the user's own get no others beside them."""
    keys: dict[str, Any] = {"entities": list(fit.entities)} if fit.entities else {}
    for (corpus, language, entity), limit in fit.floors.items() if not config.floors else ():
        floor = tomlkit.inline_table()
        floor["recall"] = limit
        keys.setdefault("floors", {}).setdefault(corpus, {}).setdefault(language, {})[entity] = floor
    return keys


def _add_to_table(path: Path, keys: Mapping[str, Any]) -> list[str]:
    """Adds the keys that `[tool.piiguard]` lacks, keeps all comments, and returns the names of those keys."""
    before = path.read_bytes().decode() if path.exists() else ""
    text = before.removeprefix("\ufeff")
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    table = document.setdefault("tool", tomlkit.table(is_super_table=True)).setdefault(
        "piiguard", tomlkit.table()
    )
    added = [key for key, value in keys.items() if _add(table, key, value)]
    if added:
        # tomlkit leaves no empty line between our last key and the user's next table.
        after = re.sub(r"(?m)^(\w+ = \{recall = [\d.]+\}\n)(?=\[)", r"\1\n", tomlkit.dumps(document))
        after = after.replace("\n", "\r\n" if "\r\n" in text else "\n")
        path.write_bytes((before.removesuffix(text) + after).encode())
    return added


def _add(table: Any, key: str, value: Any) -> bool:
    """Sets a key that a table lacks, or goes on into the table that it holds. It tells whether it did."""
    if key not in table:
        table[key] = value
        return True
    return type(value) is dict and bool([one for one in value if _add(table[key], one, value[one])])


@contextmanager
def _undone_on_failure(path: Path, folder: Path) -> Iterator[None]:
    """Puts the config back and removes the new baseline if the block raises, or is interrupted."""
    before = path.read_bytes() if path.exists() else None
    new = next((one for one in (folder.parent, folder) if not one.exists()), None)
    try:
        yield
    except BaseException as error:
        if new:
            shutil.rmtree(new, ignore_errors=True)
        if before is None:
            path.unlink(missing_ok=True)
        elif path.read_bytes() != before:
            path.write_bytes(before)
        if isinstance(error, OSError):
            raise ConfigError(f"{error.filename}: {error.strerror}") from None
        raise


def _pytest(arguments: Sequence[str]) -> None:
    """Runs the gate in a process of its own, with a progress bar. It raises with the output if that fails."""
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-o",
        "verbosity_test_cases=1",
        "--color=no",
        "-rN",
        *arguments,
    ]
    lines = []
    with (
        closing(ProgressBar(descriptor=2)) as bar,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process,
    ):
        for line in process.stdout or ():
            if done := _PERCENT.search(line):
                bar.show("recording", int(done[1]), 100)
            else:
                lines.append(line.rstrip())
        bar.clear()
    if process.returncode:
        start = next((at for at, line in enumerate(lines) if re.search("= (FAILURES|ERRORS) =", line)), None)
        shown = lines[-_LINES_OF_AN_ERROR:] if start is None else lines[start : start + _LINES_OF_AN_ERROR]
        raise DetectorError("\n".join(["the recording failed, so nothing was set up:", *shown]))


def _duration(seconds: float) -> str:
    """Writes a time as roughly as it is known: `_duration(200)` is `'3 minutes'`."""
    if seconds < 90:
        return f"{max(round(seconds, -1), 10):.0f} seconds"
    return (
        counted(round(seconds / 60), "minute") if seconds < 7200 else counted(round(seconds / 3600), "hour")
    )


def _say(line: str) -> None:
    print(printable(line), flush=True)
