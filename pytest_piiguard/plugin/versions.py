"""Chooses the version of a built-in corpus where the user names none.

A newer version is harder, so it would turn a green project red. Only a first recording takes it unasked.
"""

from pathlib import Path

from ..corpus.sources import PROBES
from ..corpus.store import frozen_versions
from ..gate.baseline import corpus_version_in
from ..gate.plan import Plan
from ..model import PINNED
from .options import Options
from .snapshots import Snapshots

_PROBES_FILE = f"{PROBES}/*/{PINNED}.txt"
_TOGETHER = ("core", "stress")
"""Made from the same packs, so a project that has recorded one takes the same version of the other."""


def usual_versions(options: Options, snapshots: Snapshots) -> dict[str, str]:
    """For the built-in corpora that this detector has not recorded. One that is missing takes its first."""
    usual = {}
    for name, versions in frozen_versions().items():
        if number := _recorded_number(snapshots.folder, name):
            usual[name] = f"{name}@{number}"
        elif options.update and can_start_afresh(options, name):
            usual[name] = versions[-1]
    return usual


def _family(corpus: str) -> tuple[str, ...]:
    return _TOGETHER if corpus in _TOGETHER else (corpus,)


def can_start_afresh(options: Options, corpus: str) -> bool:
    """Nothing depends on its first version: no baseline, no floor, no predictions on its `export`.

    Recorded probes do not count, since their baseline holds their own text.
    """
    folder = options.config.baseline_folder
    if not folder or not all(path.match(_PROBES_FILE) for path in folder.glob("*/*/*/*.txt")):
        return False
    if any(floor.pattern.corpus in ("*", *_family(corpus)) for floor in options.config.floors):
        return False
    return not (options.gates_detector and options.detector.spec.kind == "replay")


def _recorded_number(own_folder: Path, corpus: str) -> str:
    """That of this detector, or else of another, so that their reports can be compared."""
    for folder in (own_folder, *sorted(own_folder.parent.glob("*"))):
        for name in _family(corpus):
            for path in sorted(filter(Path.is_file, folder.glob(f"{name}/*/*.txt")))[:1]:
                version = corpus_version_in(path.read_text("utf-8", "replace")) or ""
                if version in frozen_versions().get(name, ()):
                    return version.partition("@")[2]
    return ""


def note_on_newer_versions(plan: Plan, options: Options, snapshots: Snapshots | None) -> str:
    """How to move on, unless the user has named the version that ran, or is about to record the newest."""
    newer = []
    for name in plan.corpora:
        versions = frozen_versions().get(name, [])
        is_behind = str(plan.path(name)) == name and plan.corpus(name).version in versions[:-1]
        if is_behind and not can_start_afresh(options, name):
            newer.append(versions[-1])
    if not newer:
        return ""
    if not snapshots:
        return f"to move on to the newer {' and '.join(newer)}, name the version in `corpora`"
    flags = " ".join(f"--piiguard-corpus={version}" for version in newer)
    return f"to move on to the newer {' and '.join(newer)}, run once with {flags} --snapshot-update"
