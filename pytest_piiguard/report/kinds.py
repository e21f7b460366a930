"""Every kind of item, in the order of a report's sections."""

from ..gate.kinds import DETECTOR_KINDS
from ..gate.kinds.base import Kind, kind_among
from ..gate.kinds.valid_results import ValidResultsItem
from ..model import ItemKey
from ..roundtrip.item import RoundTripItem

KINDS: tuple[Kind, ...] = (*DETECTOR_KINDS, ValidResultsItem, RoundTripItem)


def kind_of(key: ItemKey) -> Kind:
    return kind_among(KINDS, key)
