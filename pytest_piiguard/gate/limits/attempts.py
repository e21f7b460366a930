"""Gives one text of `limits` to the detector, and says how to make the text again if that fails."""

from collections.abc import Callable
from typing import TypeVar

from ...config.limits import Limits
from ...corpus.limits import recipe_of
from ...errors import DetectorError
from ...model import Document
from .deadline import Hang, within

T = TypeVar("T")

_MAY_BE_TOO_LONG = 1_000


def attempt(call: Callable[[], T], document: Document, limits: Limits) -> T:
    try:
        return within(limits.timeout, call) if limits.in_process else call()
    except Hang:
        lines = [
            f"the detector hangs on {recipe_of(document)}: no answer in {limits.timeout:g} seconds",
            "if it is only slow, set limits = { top_size = ..., timeout = ... } in its table",
        ]
    except DetectorError as error:
        lines = [str(error), f"the input: {recipe_of(document)}"]
        if len(document.text) > _MAY_BE_TOO_LONG:
            lines.append("if that is how it refuses an oversized text, name it as too_long in its table")
    raise DetectorError("\n".join(lines))
