"""Says what came of one route, and tries a route so that a guard's failure on it is a result too."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

from ...detectors.base import Detector
from ...detectors.calling import Stopped, guarded, silenced
from ...errors import DetectorError
from ...model import Document, Tags

_FAILED = "the guard failed"
_ON_A_DOCUMENT = re.compile(r"the detector failed on .*?: ")
_LINES_QUOTED = 3


class RouteOutcome(NamedTuple):
    """Says in words what went wrong on a route. Nothing did if both are empty."""

    leak: str = ""
    problem: str = ""
    """This says why the result is not valid."""
    is_counted: bool = True
    """If this is false, only the baseline holds the route, as when its value leaks even in one chunk."""
    has_failed: bool = False
    """The guard gave no result at all."""
    sent: tuple[Document, Tags] | None = None
    """This is the text that leaked, with its layout."""


class RouteResult(NamedTuple):
    """Holds one route with its outcome."""

    tags: Tags
    outcome: RouteOutcome
    must_restore: bool = False

    @property
    def id(self) -> str:
        """Names the route in a baseline, as in "anthropic/reply/streamed/tool_use/chunks:1"."""
        tags = dict(self.tags)
        steps = [tags.pop("api", ""), tags.pop("side", "")]
        steps += ["streamed" if tags.pop("streamed", "") == "yes" else "", tags.pop("place", "")]
        return "/".join([*filter(None, steps), *map(":".join, tags.items())])


def attempt(detector: Detector, trial: Callable[[], RouteOutcome], is_private: bool) -> RouteOutcome:
    """Runs a trial. A guard that raises on a rare shape, or rejects it, has given no valid result there.

    That ends no run, or nobody could gate a guard that has one such shape. A guard that hangs does.
    """
    detector.has_seen_private_text |= is_private
    with silenced() if detector.has_seen_private_text else nullcontext():
        try:
            return guarded(trial, _FAILED, detector.has_seen_private_text)
        except Stopped:
            raise
        except DetectorError as error:
            first, *more = str(error).splitlines()
    guarded(detector.resume, "the detector failed on a route", private=False)
    quoted = [line.strip() for line in more if line.startswith(("  std", "("))][-_LINES_QUOTED:]
    return RouteOutcome(problem="; ".join([_ON_A_DOCUMENT.sub("", first), *quoted]), has_failed=True)
