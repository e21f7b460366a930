"""Carriers put a text into the shape that production passes, and take the result out again.

A new one is a module with a subclass of `base.Carrier`, and an entry in `CARRIERS`.
"""

from .base import Carrier
from .data import JsonCarrier
from .log import LogCarrier
from .messages import MessagesCarrier
from .stream import StreamCarrier

CARRIERS: dict[str, Carrier] = {
    carrier.name: carrier for carrier in (StreamCarrier(), MessagesCarrier(), JsonCarrier(), LogCarrier())
}
