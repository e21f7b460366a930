"""The detector's suite, with pinned text beside the labelled corpora."""

from collections.abc import Callable, Sequence
from typing import Any

from ...model import PINNED, ItemKey, Unit
from ..baseline import Record
from ..entries import RunEntry
from ..evidence import NO_EVIDENCE, Evidence
from ..kinds.pinned import Replay
from ..plan import Plan
from ..runner import Progress
from ..suite import Detection, DetectorSuite
from .masking import Masking
from .pins import unsealed


class PinningSuite(DetectorSuite):
    def __init__(
        self,
        plan: Plan,
        detailed: bool,
        detection: Detection,
        with_dev_split: bool,
        read: Callable[[ItemKey], Record | None],
        updating: bool,
    ) -> None:
        """`read` gives an item's baseline, which pinned text needs before the detector runs."""
        super().__init__(plan, detailed, detection, with_dev_split)
        self._read, self._updating = read, updating
        pinned = [name for name in plan.corpora if plan.corpus(name).is_pinned]
        if pinned and plan.config.settings.baseline is False:
            raise (plan.config.place / "baseline").error(f"is false, and only a baseline can pin {pinned[0]}")

    def run_unit(self, unit: Unit, progress: Progress) -> Any:
        if not self.plan.corpus(unit.corpus).is_pinned:
            return super().run_unit(unit, progress)
        from .unlabelled import replay_unlabelled

        mask = Masking(self._detection, self.labels, progress)
        return replay_unlabelled(unit, self.plan.documents(*unit), self._recorded(unit), mask, self._updating)

    def _recorded(self, unit: Unit) -> Sequence[str] | None:
        record = self._read(ItemKey(*unit, PINNED))
        return unsealed(record.pins) if record else None

    def entry(self, unit: Unit, run: Any) -> RunEntry | None:
        """A run's entry is about recall and precision. Pinned text has all of its figures in its item."""
        return None if isinstance(run, Replay) else super().entry(unit, run)

    def evidence(self, run: Any) -> Evidence:
        return NO_EVIDENCE if isinstance(run, Replay) else super().evidence(run)
