"""Makes the suites that the flags ask for: a detector's, a pseudonymiser's round trip, or both."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pytest

from ..config.floors import RATE, ROUND_TRIP
from ..detectors.base import TEXT, Spec
from ..errors import ConfigError
from ..gate.floor_targets import check_floor_targets
from ..gate.pinned.plan import History, PinningPlan
from ..gate.pinned.suite import PinningSuite, Recording, is_readable
from ..gate.plan import Plan
from ..gate.suite import Detection, DetectorSuite, Suite
from ..model import ItemKey
from ..report.kinds import kind_of
from ..text.printing import listed
from .execution import Execution
from .options import Options, options_of
from .progress import ProgressBar
from .snapshots import Snapshots
from .versions import note_on_newer_versions, usual_versions


class Part(NamedTuple):
    """A suite with its folder of baselines, and what runs its items."""

    name: str
    suite: Suite[Any]
    snapshots: Snapshots | None
    execution: Execution

    @property
    def plan(self) -> Plan:
        return self.suite.plan


def parts_of(config: pytest.Config, progress: ProgressBar) -> list[Part]:
    options, parts = options_of(config), []
    detection = None

    def add(
        name: str, snapshots: Snapshots | None, plan_type: Any, suite_type: Any, *arguments: object
    ) -> None:
        plan = plan_type(options.config, options.narrowing, snapshots.pinned if snapshots else lambda _: None)
        check_floor_targets(plan)
        if snapshots:
            plan.add_vanished([key for key in snapshots.keys if kind_of(key) in plan.kinds], snapshots.record)
        suite = suite_type(plan, options.detailed, *arguments)
        parts.append(Part(name, suite, snapshots, Execution(suite, options, snapshots, progress)))

    if options.gates_detector:
        detection = Detection(options.detector.name, options.load_detector, options.cache)
        snapshots = _snapshots(config, detection.name)
        spec, read = options.detector.spec, snapshots.record if snapshots else lambda _: None
        recording = Recording(spec, read, options.update, options.update_new_only, options.accept)
        plan_type, suite_type = _plan_and_suite_for(spec)
        plan_type = partial(
            plan_type,
            history=snapshots.history if snapshots else History(),
            records=options.update or options.update_new_only,
            is_readable=is_readable(spec),
        )
        add(detection.name, snapshots, plan_type, suite_type, detection, options.thresholds, recording)
    if options.round_trip is not None:
        from ..roundtrip.suite import RoundTripPlan, RoundTripSuite, languages_among, names_its_corpus

        if not detection and not all(map(names_its_corpus, options.narrowing.corpora)):
            raise ConfigError("--piiguard-corpus does nothing without --piiguard=DETECTOR")
        languages = options.narrowing.languages
        is_shard_for_others = detection and languages and not languages_among(languages)
        if not is_shard_for_others:
            add(
                options.round_trip_name,
                _snapshots(config, options.round_trip_name),
                RoundTripPlan,
                RoundTripSuite,
                options.round_trip,
                options.folder,
                detection,
            )
    return parts


def _plan_and_suite_for(spec: Spec) -> tuple[Any, Any]:
    if spec.takes == TEXT:
        return PinningPlan, PinningSuite
    from ..detectors.carried import carrier_for
    from ..gate.carried import CarriedPlan, CarriedSuite

    return partial(CarriedPlan, carrier_for(spec)), CarriedSuite


def _snapshots(config: pytest.Config, name: str) -> Snapshots | None:
    folder = options_of(config).config.baseline_folder
    if not folder:
        return None
    worker = getattr(config, "workerinput", None)
    copies = worker["piiguard_baselines"].get(name, {}) if worker else None
    snapshots = Snapshots(folder, name, getattr(config.option, "snapshot_dirname", "__snapshots__"), copies)
    snapshots.usual_versions = (
        worker["piiguard_versions"].get(name, {}) if worker else usual_versions(options_of(config), snapshots)
    )
    return snapshots


def part_for(key: ItemKey, parts: Sequence[Part]) -> Part:
    return next(part for part in parts if kind_of(key) in part.plan.kinds)


def announcements(parts: Sequence[Part], keys: Sequence[ItemKey]) -> Iterator[str]:
    """What the user should know before any of these items runs."""
    for part in parts:
        if isinstance(part.suite, PinningSuite):
            yield from part.suite.announcements(keys)


def notes_on(parts: Sequence[Part], options: Options) -> Iterator[str]:
    """What the summary should say of baselines and floors that check nothing."""
    for _, suite, snapshots, _ in parts:
        if newer := note_on_newer_versions(suite.plan, options, snapshots):
            yield newer
        if not snapshots:
            if not suite.plan.floors:
                only = f"nothing but a {suite.subject}'s error can fail {suite.title}"
                yield f"baseline = false and no floors: {only}"
            continue
        if isinstance(suite, PinningSuite) and options.detector.spec.kind != "replay":
            yield from suite.plan.invitation(options.command())
        if stale := snapshots.stale(suite.plan.items):
            yield f"baselines of no item, which can be deleted: {listed(stale)}"
        others = {key.corpus for key in snapshots.keys} - {ROUND_TRIP, *suite.plan.corpora}
        if others and isinstance(suite, DetectorSuite) and not options.narrowing.corpora:
            yield f"recorded, but not among `corpora`, so not checked: {listed(sorted(others))}"
    if all(isinstance(part.suite, DetectorSuite) for part in parts):
        if options.round_trip is not None:
            yield "left out by --piiguard-lang: the round trip"
        elif any(floor.metric == RATE for floor in options.config.floors):
            yield "the floors of the round trip were not checked: that needs --piiguard-roundtrip"
