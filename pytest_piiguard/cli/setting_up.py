"""Sets a project's gate up. Nothing that the project has already is overwritten.

1. It loads the detector, and times it to say how long the recording will take.
2. It adds the languages and the carrier to `[tool.piiguard]`, and has pytest record every entity.
3. It adds the `entities` and the floors that fit the recording, and has pytest drop the other records.

If a step fails, the config and the baseline are put back as they were.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..api.detector import PiiDetector
from ..baseline.folder import file_name
from ..config.settings import Config, load_config
from ..detectors.base import TAKES, TEXT
from ..detectors.registry import GATEWAY
from ..diagnosis.previewing import national_languages, needs_the_world, seconds_to_record
from ..entities import group_of
from ..errors import ConfigError, DetectorError
from ..gate.checks.cells import CellItem
from ..gate.checks.routes import RoutesItem
from ..gate.corpora import DEFAULT_CORPORA, codes_of
from ..model import FIELDS
from ..report.check_output import headline
from ..report.files import read_report
from ..report.fitting import Fit, fit_for
from ..report.schema import Report
from ..text.printing import command_line, counted, listed, printable, relative, relative_posix
from ..text.progress import ProgressBar
from .arguments import recorded_detector
from .config_editing import ConfigFile
from .workflows import Job, write_workflow

_WORLD = "world"
_LONG = 10
"""A recording of so many seconds is announced."""
_PERCENT = re.compile(r"\[ *(\d+)%\]")
_LINES_OF_AN_ERROR = 25


def set_up(options: argparse.Namespace) -> None:
    """Records a detector unless it has a baseline, and writes the workflow if --ci names a service."""
    detector, config, baseline = recorded_detector(options)
    if config.baseline_folder is None:
        raise (config.place / "baseline").error("is false, so there is nothing to record")
    folder = config.baseline_folder / file_name(detector.name)
    try:
        if baseline.keys:
            _say(f"left the baseline in {relative(folder)} as it is")
            records = filter(None, map(baseline.record, baseline.keys))
            versions = {key: one for record in records for key, one in record.versions.items()}
        else:
            setup = _Setup(options, detector, config, folder)
            versions, config = dict(setup.record().detector.versions), setup.config
        command = ["pytest", *_flags(options.detector, config), "piiguard"]
        if options.ci:
            for line in write_workflow(
                options.ci, Job(command, detector.spec, config, versions, folder.name)
            ):
                _say(line)
    except OSError as error:
        raise ConfigError(f"{error.filename}: {error.strerror}") from None
    _say(f"to run the gate: {command_line(command)}")


def _flags(detector: str, config: Config) -> list[str]:
    """Gives pytest's flags for a detector and its config."""
    flags = [f"--piiguard={detector}"]
    if config.file_name != "pyproject.toml":
        flags.append(f"--piiguard-config={relative_posix(config.folder / config.file_name)}")
    return flags


class _Setup:
    """Makes a detector's first recording, and adds to the config what fits it."""

    def __init__(
        self, options: argparse.Namespace, detector: PiiDetector, config: Config, folder: Path
    ) -> None:
        self._options, self._detector, self.config, self._folder = options, detector, config, folder
        # A table's keys hold for every detector that uses it. So a second one gets a file of its own, or,
        # if it has options in that table, leaves those keys as they are.
        is_second = any(one.is_dir() and one != folder for one in folder.parent.glob("*"))
        self._shares_the_table = is_second and detector.spec.place.path is not None
        self._has_own_file = is_second and not self._shares_the_table
        self._file = ConfigFile(
            config.folder / (f"piiguard-{folder.name}.toml" if self._has_own_file else config.file_name)
        )
        self._keys: dict[str, Any] = {"baseline": config.settings.baseline} if self._has_own_file else {}

    def record(self) -> Report:
        """Takes all steps. If one fails or is interrupted, it undoes all that it has written."""
        new_folder = next((one for one in (self._folder.parent, self._folder) if not one.exists()), None)
        try:
            return self._record()
        except BaseException:
            self._file.put_back()
            if new_folder:
                shutil.rmtree(new_folder, ignore_errors=True)
            raise

    def _add(self, keys: Mapping[str, Any]) -> list[str]:
        """Writes more keys, reads the config again, and names all keys that have been added."""
        self._keys |= keys
        if added := self._file.write(self._keys):
            self.config = load_config(self.config.folder, self._file.path.name)
        return added

    def _record(self) -> Report:
        options, spec = self._options, self._detector.spec
        self._add({})
        has_chosen = bool(options.lang or self.config.settings.languages)
        languages, corpora = self._preview()
        keys: dict[str, Any] = {} if self._shares_the_table else {"languages": languages}
        if _WORLD in corpora and not self._shares_the_table:
            keys["corpora"] = corpora
        if spec.takes not in (TEXT, GATEWAY):
            keys["detectors"] = {options.detector: {TAKES: spec.takes}}
        self._add(keys)
        gate = [
            *_flags(options.detector, self.config),
            f"--piiguard-device={spec.device}",
            "--snapshot-update",
        ]
        report = self._first_recording(gate, languages)
        fit = Fit(None, {}) if self._shares_the_table else fit_for(report)
        added = self._add(_keys_of(fit, self.config))
        if "entities" in added:
            _drop_other_entities(gate, report, self.config)

        _say(f"recorded {self._detector.name} in {listed(languages)}")
        if added:
            _say(f"added to [tool.piiguard] in {relative(self._file.path)}: {', '.join(added)}")
        if "entities" in added:
            _say(f"it gates what the detector attempts: {listed(fit.entities or (), 12)}")
        if not has_chosen:
            _say(
                "to add a language, put it in `languages` and its identifiers in `entities`, and record again"
            )
        if report.checked and report.checked.findings:
            _say(f"the baseline excuses today's leaks; piiguard check shows {headline(report.checked)}")
        return report

    def _preview(self) -> tuple[list[str], list[str]]:
        """Asks the detector enough to choose languages and corpora, and to announce a long recording."""
        config, typed, spec = self.config, self._options.lang, self._detector.spec
        configured, corpora = config.settings.languages, [*DEFAULT_CORPORA, FIELDS]
        if configured and not set(typed) <= set(codes_of(configured)):
            raise (config.place / "languages").error(
                f"lacks some of --lang={','.join(typed)}; add them there"
            )
        with closing(self._detector):  # the recording loads it again, in a process of its own
            detector = self._detector.load(codes_of(configured or typed or ["en"]))
            languages = list(configured or typed or ["en", *national_languages(detector, config)])
            if "en" in codes_of(languages) and needs_the_world(detector, spec, config):
                corpora.append(_WORLD)
            seconds = seconds_to_record(detector, spec, config, corpora, codes_of(languages))
        if seconds >= _LONG:
            _say(f"recording in {listed(languages)} will take about {_duration(seconds)}")
        return languages, corpora

    def _first_recording(self, gate: Sequence[str], languages: Sequence[str]) -> Report:
        """Has pytest record every entity, and returns its report."""
        if not self.config.settings.languages:
            gate = [*gate, f"--piiguard-lang={','.join(languages)}"]
        with TemporaryDirectory() as scratch:
            _pytest([*gate, "piiguard", f"--piiguard-report={Path(scratch, 'run.json')}"])
            report = read_report(Path(scratch, "run.json"))
        if report.left_out and self.config.settings.languages:
            raise ConfigError(
                "pytest ran only a part of the gate, so nothing was set up; do its `addopts` choose one?"
            )
        return report


def _drop_other_entities(gate: Sequence[str], report: Report, config: Config) -> None:
    """Has pytest delete the records that `entities` leaves out, and the routes of their values."""
    kept = config.settings.entities or ()
    dropped = [
        one.key for one in report.of(CellItem) if not {one.entity, group_of(one.entity)}.intersection(kept)
    ]
    reason = ["--piiguard-reason=It never attempts these"] if config.settings.require_reason else []
    if dropped:
        dropped += [one.key for one in report.of(RoutesItem)]
        _pytest([*gate, "--piiguard-accept", *reason, *map(str, dropped)])


def _keys_of(fit: Fit, config: Config) -> dict[str, Any]:
    """Turns what fits into keys of the table. Floors of the user's own get no others beside them."""
    keys: dict[str, Any] = {"entities": list(fit.entities)} if fit.entities else {}
    for (corpus, language, entity), limit in fit.floors.items() if not config.floors else ():
        keys.setdefault("floors", {}).setdefault(corpus, {}).setdefault(language, {})[entity] = {
            "recall": limit
        }
    return keys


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
