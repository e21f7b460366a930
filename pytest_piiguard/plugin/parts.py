"""A run gates a detector, a pseudonymiser's round trip, or both. Each has a baseline folder of its own."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pytest

from ..config.settings import Config
from ..gate.plan import Narrowing, Plan
from ..model import ROUND_TRIP, ItemKey
from ..text.printing import listed
from .execution import DetectorExecution, Execution
from .options import Options, options_of
from .progress import ProgressBar
from .snapshots import Snapshots


class Part(NamedTuple):
    name: str
    plan: Plan
    snapshots: Snapshots | None
    execution: Execution[Any]

    @property
    def is_round_trip(self) -> bool:
        return not isinstance(self.execution, DetectorExecution)


def parts_of(config: pytest.Config, progress: ProgressBar) -> list[Part]:
    options = options_of(config)

    def part(
        name: str,
        planner: Callable[[Config, Narrowing, Callable[[str], str | None]], Plan],
        execution: Callable[[Options, Plan, Snapshots | None, ProgressBar], Execution[Any]],
    ) -> Part:
        snapshots = None
        if folder := options.config.baseline_folder:
            worker = getattr(config, "workerinput", None)
            syrupy_folder = getattr(config.option, "snapshot_dirname", "__snapshots__")
            snapshots = Snapshots(
                folder, name, syrupy_folder, worker and worker["piiguard_baselines"].get(name, {})
            )
        plan = planner(
            options.config, options.narrowing, snapshots.pinned if snapshots else lambda name: None
        )
        plan.check_floors()
        if snapshots:
            is_round_trip = execution is not DetectorExecution
            recorded = [key for key in snapshots.keys if key.is_round_trip == is_round_trip]
            plan.add_vanished(recorded, snapshots.record)
        return Part(name, plan, snapshots, execution(options, plan, snapshots, progress))

    parts = [part(options.detector.name, Plan, DetectorExecution)] if options.gates_detector else []
    if options.round_trip is not None:
        from ..roundtrip.gating import RoundTripPlan, languages_among
        from .round_trips import RoundTripExecution

        name, languages = options.round_trip_name, options.narrowing.languages
        if not (parts and languages and not languages_among(languages)):  # a shard for another language
            parts.append(part(name, RoundTripPlan, RoundTripExecution))
    return parts


def part_for(key: ItemKey, parts: Sequence[Part]) -> Part:
    return next(part for part in parts if part.is_round_trip == key.is_round_trip)


def notes_on(parts: Sequence[Part], options: Options) -> Iterator[str]:
    """What the summary should say of baselines and floors that check nothing."""
    for part in parts:
        if part.snapshots and (stale := part.snapshots.stale(part.plan.items)):
            yield f"baselines of no item, which can be deleted: {listed(stale)}"
        if part.snapshots and not options.narrowing.corpora and not part.is_round_trip:
            gated = {ROUND_TRIP, *part.plan.corpora}
            if others := sorted({key.corpus for key in part.snapshots.keys} - gated):
                yield f"recorded, but not among `corpora`, so not checked: {listed(others)}"
        if not part.snapshots and not part.plan.floors:
            whose = (
                "pseudonymiser's error can fail the round trip"
                if part.is_round_trip
                else "detector's error can fail this gate"
            )
            yield f"baseline = false and no floors: nothing but a {whose}"
    if not any(part.is_round_trip for part in parts):
        if options.round_trip is not None:
            yield "left out by --piiguard-lang: the round trip"
        elif any(floor.is_round_trip for floor in options.config.floors):
            yield "the floors of the round trip were not checked: that needs --piiguard-roundtrip"
