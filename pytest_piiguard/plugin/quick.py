"""Refuses a quick run that would record, judge nothing or be flaky, before any detector is loaded."""

from collections.abc import Sequence

from ..errors import ConfigError
from ..gate.quick import FLAG, check_settings
from ..model import ItemKey
from ..report.commands import UPDATE
from .options import Options
from .parts import Part, part_for


def check_quick_run(options: Options, parts: Sequence[Part], keys: Sequence[ItemKey]) -> None:
    """`keys` are the items that the command line names."""
    record = f"{options.command('piiguard')} {UPDATE}"
    if options.update or options.update_new_only:
        raise ConfigError(f"{FLAG} records nothing; to record the whole gate: {record}")
    if options.thresholds:
        raise ConfigError(f"--piiguard-thresholds needs whole corpora; leave out {FLAG}")
    check_settings(options.config, options.detector.spec if options.gates_detector else None)
    if not any(_has_baseline(key, parts) for key in keys):
        raise ConfigError(f"{FLAG} judges by the baseline, and there is none; to record: {record}")


def _has_baseline(key: ItemKey, parts: Sequence[Part]) -> bool:
    snapshots = part_for(key, parts).snapshots
    return snapshots is not None and snapshots.has(key)
