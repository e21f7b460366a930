"""The detector's suite, with pinned text beside the labelled corpora."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...corpus.sources import PROBES
from ...detectors.base import Spec
from ...detectors.registry import ENTRY_POINT, USER_CODE
from ...errors import BaselineError, ConfigError, DetectorError
from ...model import PINNED, ItemKey, Unit
from ...text.printing import listed
from ..baseline import Record
from ..checks import Baseline, Check
from ..entries import RunEntry
from ..evidence import NO_EVIDENCE, Evidence
from ..kinds.pinned import Replay
from ..runner import Progress
from ..suite import Detection, DetectorSuite
from ..verdict import Policy
from .masking import Masking
from .pins import unsealed
from .plan import PinningPlan
from .stored import Stored

if TYPE_CHECKING:
    from .search import Search

_EXAMPLES = ("rules", "regex")
_CALLS_FOR_AN_EXAMPLE = 1_000
"""People try the gate on these two, in all languages. A whole search would take minutes in each."""
_OUR_PATTERNS = (*_EXAMPLES, "presidio", "presidio-en", "pii-presidio")


def is_readable(spec: Spec) -> bool:
    """Whether patterns may be found in a detector. A service or a model has none that we can see."""
    return spec.kind in (*_OUR_PATTERNS, USER_CODE, ENTRY_POINT)


@dataclass(frozen=True)
class Recording:
    """What pinned text must know before the detector runs."""

    spec: Spec
    read: Callable[[ItemKey], Record | None]
    """Gives an item's baseline."""
    update: bool = False
    update_new_only: bool = False
    accept: bool = False


class PinningSuite(DetectorSuite):
    plan: PinningPlan

    def __init__(
        self,
        plan: PinningPlan,
        detailed: bool,
        detection: Detection,
        with_dev_split: bool,
        recording: Recording,
    ) -> None:
        super().__init__(plan, detailed, detection, with_dev_split)
        self._recording = recording
        if plan.probes_are_named and recording.spec.kind == "replay":
            raise ConfigError(f"{PROBES} need a detector that can be asked, and replay: only reads a file")
        if plan.has_probes and plan.probe_settings.patterns:
            self._search  # noqa: B018  (a bad file is a usage error)

    def run_unit(self, unit: Unit, progress: Progress) -> Any:
        if not self.plan.corpus(unit.corpus).is_pinned:
            return super().run_unit(unit, progress)
        entities = self.plan.config.settings.entities
        masking = Masking(self._detection, unit.language, self.labels, entities, progress)
        if unit.corpus == PROBES:
            return self._run_probes(unit, masking)
        from .unlabelled import replay_unlabelled

        lines = self._recorded(unit)
        return replay_unlabelled(unit, self.plan.documents(*unit), lines, masking, self._recording.update)

    def _run_probes(self, unit: Unit, masking: Masking) -> Replay:
        from .probes import replay_probes

        old = self._stored(unit)
        try:
            replay = replay_probes(old, masking, self._search, self._may_write(unit, old))
        except DetectorError as error:
            if not self._is_tentative(unit):
                raise
            return Replay(
                [], lambda _: [], {}, [f"no {PROBES} were made, because {str(error).splitlines()[0]}"]
            )
        if replay.texts or not (old or self._recording.update):
            return replay
        note = f"{unit}: no text was found that the detector masks, so nothing is pinned"
        if self._is_tentative(unit):
            note = (
                "no patterns were found that give probes; "
                f"--piiguard-corpus={PROBES} --snapshot-update searches the detector as a black box"
            )
        return replace(replay, notes=[*replay.notes, note])

    def _may_write(self, unit: Unit, old: Stored | None) -> bool:
        """A search that no recording can follow would only cost time, or money."""
        recording = self._recording
        if old is None and unit.language in self.plan.history.probed:
            return recording.accept
        return recording.update or (recording.update_new_only and old is None)

    def _is_tentative(self, unit: Unit) -> bool:
        """Whether the item is there only because a first recording may find patterns."""
        is_new = unit.corpus == PROBES and unit.language not in self.plan.history.probed
        return is_new and not self.plan.probes_are_named

    def _recorded(self, unit: Unit) -> Sequence[str] | None:
        record = self._recording.read(ItemKey(*unit, PINNED))
        return unsealed(record.pins) if record else None

    def _stored(self, unit: Unit) -> Stored | None:
        lines = self._recorded(unit)
        return None if lines is None else Stored.read(lines)

    @cached_property
    def _search(self) -> "Search":
        from ...probes.making import DEFAULT_BUDGET
        from .pattern_file import read_pattern_file
        from .search import Search

        settings, folder, recording = self.plan.probe_settings, self.plan.config.folder, self._recording
        return Search(
            settings,
            folder,
            given=read_pattern_file(folder / settings.patterns) if settings.patterns else [],
            is_readable=is_readable(recording.spec),
            module=recording.spec.argument.partition(":")[0] if recording.spec.kind == USER_CODE else "",
            loads_nothing=recording.spec.kind in _OUR_PATTERNS and "config" not in recording.spec.options,
            is_named=self.plan.probes_are_named,
            afresh=self.plan.probes_are_typed and not recording.accept,
            limit=settings.calls or self._usual_limit(DEFAULT_BUDGET),
        )

    def _usual_limit(self, for_a_service: int) -> int | None:
        spec = self._recording.spec
        if spec.kind in _EXAMPLES and not self.plan.probes_are_named:
            return _CALLS_FOR_AN_EXAMPLE
        return None if is_readable(spec) else for_a_service

    def check(self, key: ItemKey, run: Any, old: Baseline, policy: Policy) -> Check:
        if not isinstance(run, Replay):
            return super().check(key, run, old, policy)
        if old is None and key.corpus == PROBES and key.language in self.plan.history.probed:
            old = BaselineError(f"the recorded probes are gone: {'/'.join(key)}.txt is not in the baseline")
        check = super().check(key, run, old, policy)  # type: ignore[arg-type]
        return self._left_out(check) if self._is_tentative(key.unit) and not run.texts else check

    def _left_out(self, check: Check) -> Check:
        """A tentative item that found nothing passes, and records nothing."""
        nothing = replace(check.item.baseline, standing="off", recorded=False)
        return check._replace(item=replace(check.item, status="passed", baseline=nothing))

    def announcements(self, keys: Sequence[ItemKey]) -> Iterator[str]:
        """Says before any item runs how many calls a search may cost."""
        recording, languages = self._recording, []
        if not (recording.update or recording.update_new_only) or recording.spec.kind in _OUR_PATTERNS:
            return
        for key in keys:
            if key == ItemKey(PROBES, key.language, PINNED) and key not in self.plan.vanished:
                old = self._stored(key.unit)
                if self._may_write(key.unit, old) and self._search.may_spend_budget(old or Stored()):
                    languages.append(key.language)
        if languages:
            search = self._search
            unless = " unless it finds patterns" if search.is_readable and not search.settings.calls else ""
            each = f" ({search.budget:,} in each of {listed(languages)})" if len(languages) > 1 else ""
            yield (
                f"piiguard: the search for {PROBES} calls the detector at most "
                f"{search.budget * len(languages):,} times{each}{unless}; each probe that it keeps then "
                "costs one call in every run. `calls` in [tool.piiguard.probes] sets the budget"
            )

    def entry(self, unit: Unit, run: Any) -> RunEntry | None:
        """A run's entry is about recall and precision. Pinned text has all of its figures in its item."""
        return None if isinstance(run, Replay) else super().entry(unit, run)

    def evidence(self, run: Any) -> Evidence:
        return NO_EVIDENCE if isinstance(run, Replay) else super().evidence(run)
