"""Sets up what the flags ask for: the gate of a detector, that of a pseudonymiser's round trip, or both."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pytest

from ..baseline.folder import Baseline, FolderFiles, file_name
from ..config.floors import RATE, ROUND_TRIP
from ..detectors.base import TEXT, Spec
from ..detectors.registry import ADAPTERS, EXEC, GATEWAY, TAKING_CARRIERS, is_readable, registered
from ..errors import ConfigError
from ..gate.checks import check_of
from ..gate.corpora import UnderTest
from ..gate.floors import check_floor_targets
from ..gate.plan import Plan, is_round_trip, round_trip_languages, round_trip_plan
from ..gate.quick import QUICK_FLAG, check_quick_settings
from ..gate.runner import ChosenDetector, Runner
from ..gate.verdict import Consent
from ..model import ItemKey
from ..report.schema import UPDATE
from ..text.printing import listed, relative
from ..text.progress import ProgressBar
from .execution import Execution
from .options import Options, options_of
from .snapshots import Recorder


class Part(NamedTuple):
    """Is one thing under test, with what runs its items and what writes its baseline."""

    name: str
    runner: Runner
    execution: Execution
    recorder: Recorder | None
    """This is None if the config keeps no baseline."""
    orphans: Sequence[str]
    """The part has no baseline, and may have been recorded in one of these folders under another name."""

    @property
    def plan(self) -> Plan:
        return self.runner.plan


def parts_of(config: pytest.Config, progress: ProgressBar) -> list[Part]:
    """Plans the run. Whatever is wrong with the config or the flags is raised here, before any item."""
    options, parts, detector = options_of(config), [], None
    root = options.config.baseline_folder
    syrupy_folder = getattr(config.option, "snapshot_dirname", "__snapshots__")
    if root and Path(syrupy_folder).name in root.parts:
        raise ConfigError(
            f"the baseline cannot lie under {syrupy_folder}: "
            "a --snapshot-update without --piiguard would delete it"
        )
    if options.gates_detector:
        detector = ChosenDetector(
            options.detector.name, options.detector.spec, options.load_detector, options.cache
        )
        parts.append(_part(options, progress, detector))
    if options.round_trip is not None:
        if not detector and not all(map(is_round_trip, options.flags.corpora)):
            raise ConfigError("--piiguard-corpus does nothing without --piiguard=DETECTOR")
        is_shard_for_others = (
            detector and options.flags.languages and not round_trip_languages(options.flags.languages)
        )
        if not is_shard_for_others:
            parts.append(_part(options, progress, detector, options.round_trip))
    return parts


def _part(
    options: Options, progress: ProgressBar, detector: ChosenDetector | None, pseudonymiser: str | None = None
) -> Part:
    name = options.detector.name if pseudonymiser is None else options.round_trip_name
    root, given = options.config.baseline_folder, options.from_controller
    folder = root / file_name(name) if root else None
    # A worker may be on another host, so it judges by the controller's files.
    files = given["files"].get(name, {}) if given else FolderFiles(folder) if folder else {}
    baseline = Baseline(files, relative(folder, options.folder) if folder else "")
    if pseudonymiser is None:
        tested = _under_test(options.detector.spec)
        plan = Plan(options.config, options.flags, baseline.manifest, tested, baseline.keys)
    else:
        plan = round_trip_plan(options.config, options.flags, baseline.manifest, baseline.keys)
    check_floor_targets(plan)
    plan.add_vanished(baseline.record)

    orphans = given["orphans"].get(name, []) if given else []
    if not (given or baseline.keys):
        orphans = _orphans(options, name, plan)
    record = f"{options.command('piiguard')} {UPDATE}"
    how_to_record = f"to record: {record}"
    if orphans:
        how_to_record = (
            f"{listed(orphans)} was recorded for a {plan.tested.role} that no longer exists\n"
            f"if it was renamed, move that folder to {baseline.path('')} and run again\n"
            f"to record afresh, without comparing: {record} --piiguard-accept"
        )

    def consent_for(key: ItemKey) -> Consent:
        update = options.update or (options.update_new_only and not baseline.has(key))
        return Consent(update and (options.accept or not orphans), options.accept)

    runner = Runner(
        plan, baseline, detector, consent_for, pseudonymiser=pseudonymiser or "", detailed=options.detailed
    )
    recorder = Recorder(folder, baseline, plan.items) if folder else None
    return Part(name, runner, Execution(runner, options, progress, how_to_record), recorder, orphans)


def _under_test(spec: Spec) -> UnderTest:
    if spec.takes == TEXT:
        return UnderTest("detector", spec.limits, None, is_readable(spec))
    from ..detectors.carried import carrier_for

    return UnderTest("detector", spec.limits, carrier_for(spec), is_readable(spec), spec.kind != EXEC)


def _orphans(options: Options, name: str, plan: Plan) -> list[str]:
    """Finds the folders that may be this part's from before a rename.

    A built-in one has never had another name.
    """
    root = options.config.baseline_folder
    if not (root and root.is_dir()):
        return []
    from ..baseline.renames import orphaned_folders
    from ..roundtrip.pseudonyms.strategies import STRATEGIES

    known = {*ADAPTERS, GATEWAY, *STRATEGIES}
    if name in known:
        return []
    found = orphaned_folders(options.config, options.folder, {*known, *registered()}, name)
    return [
        relative(path, options.folder)
        for path, baseline in found
        if check_of(baseline.keys[0]).role == plan.tested.role
    ]


def for_workers(parts: Sequence[Part], options: Options) -> dict[str, object]:
    """Gives what an xdist worker needs in order to judge as the controller would. Its own disk may differ."""
    is_users_code = options.gates_detector and options.detector.spec.kind in TAKING_CARRIERS
    return {
        "config": options.config.place.text,
        "files": {part.name: dict(part.runner.baseline.files) for part in parts},
        "orphans": {part.name: list(part.orphans) for part in parts},
        "takes": options.detector.spec.takes if is_users_code else None,
    }


def part_for(key: ItemKey, parts: Sequence[Part]) -> Part:
    return next(part for part in parts if part.plan.tested.role == check_of(key).role)


def check_quick_run(options: Options, parts: Sequence[Part], keys: Sequence[ItemKey]) -> None:
    """Refuses a quick run that would record, judge nothing or be flaky.

    `keys` are the items that it names.
    """
    record = f"{options.command('piiguard')} {UPDATE}"
    if options.flags.records:
        raise ConfigError(f"{QUICK_FLAG} records nothing; to record the whole gate: {record}")
    if options.thresholds:
        raise ConfigError(f"--piiguard-thresholds needs whole corpora; leave out {QUICK_FLAG}")
    check_quick_settings(options.config, options.detector.spec if options.gates_detector else None)
    if not any(part_for(key, parts).runner.baseline.has(key) for key in keys):
        raise ConfigError(f"{QUICK_FLAG} judges by the baseline, and there is none; to record: {record}")


def notes_on(parts: Sequence[Part], options: Options) -> Iterator[str]:
    """Gives what the summary should say of baselines and floors that check nothing."""
    for part in parts:
        plan, baseline, is_detector = part.plan, part.runner.baseline, part.plan.tested.role == "detector"
        if not part.recorder and not plan.floors:
            title = "this gate" if is_detector else "the round trip"
            yield f"baseline = false and no floors: nothing but a {plan.tested.role}'s error can fail {title}"
        if stray := baseline.stray_files(set(plan.items)):
            yield f"baselines of no item, which can be deleted: {listed(stray)}"
        others = {key.corpus for key in baseline.keys} - {ROUND_TRIP, *plan.corpora.chosen}
        if others and is_detector and not options.flags.corpora:
            yield f"recorded, but not among `corpora`, so not checked: {listed(sorted(others))}"
    if all(part.plan.tested.role == "detector" for part in parts):
        if options.round_trip is not None:
            yield "left out by --piiguard-lang: the round trip"
        elif any(floor.metric == RATE for floor in options.config.floors):
            yield "the floors of the round trip were not checked: that needs --piiguard-roundtrip"
