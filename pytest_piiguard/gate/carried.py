"""What the gate adds for a guard that takes a carrier."""

from .kinds import DETECTOR_KINDS
from .kinds.valid_results import ValidResultsItem
from .plan import Plan


class CarriedPlan(Plan):
    kinds = (*DETECTOR_KINDS, ValidResultsItem)
