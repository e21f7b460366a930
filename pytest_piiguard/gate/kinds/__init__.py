"""The kinds of item that a detector's run has. `base.Scored` says what a kind must provide."""

from .base import Kind
from .cell import CellItem
from .false_alarms import FalseAlarmsItem
from .limits import GrowthItem, RefusalsItem
from .pinned import PinnedItem

DETECTOR_KINDS: tuple[Kind, ...] = (CellItem, FalseAlarmsItem, PinnedItem, RefusalsItem, GrowthItem)
