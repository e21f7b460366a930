"""Tries the ways through a guard that no corpus can be trusted to meet.

A corpus sends each document in one layout. An API has a hundred places, and a stream can be cut at every
character, so most of those would never hold a value that the guard knows. The item `routes` therefore takes
a few values, and sends them along every *route*: a place, a way to cut a stream, and so on.

1. `values` finds short texts with one value each, and asks the guard which it masks in the plainest way.
2. `trying` sends them along the routes that every carrier has: places, cuts, overlapping streams, and data
   that must not change.
3. For a gateway, `stream_form` adds the form of its streams, and `restoring` what clients get back.

Which routes there are depends on the carrier and the corpus, and never on what the guard masks. So a guard
that learns a new entity gets no route that its baseline lacks.
`checks/routes.py` turns the results into an item.
"""

from collections.abc import Sequence

from ...detectors.gateway.detector import GatewayDetector
from .restoring import restoring_routes
from .results import RouteResult
from .stream_form import stream_form_routes
from .trying import Trials
from .values import Values


def try_routes(values: Values) -> Sequence[RouteResult]:
    """Sends values along every route of their guard's carrier."""
    detector = values.detector
    results = list(Trials(values).results())
    if isinstance(detector, GatewayDetector):
        results += stream_form_routes(detector)
        results += restoring_routes(detector, values) if detector.carrier.restores else ()
    return results
