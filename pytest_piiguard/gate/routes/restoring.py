"""Tries the routes of `restores = true`: a client must get its own values back, and never another client's.

The client sends a value, the gateway puts a placeholder in its place, and the upstream repeats what arrived,
as a model would. Every call counts as a client of its own.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from ...carriers.api import decoded_strings, find_text
from ...carriers.api_files import CONTENT, TOOL_ARGUMENTS, Form
from ...carriers.stream import AT
from ...detectors.gateway.detector import GatewayDetector
from ...detectors.gateway.link import Served, harmless_text
from ...detectors.gateway.routes import route_to
from ...model import Document, Range, Tags
from ...visibility.edits import shared_end, shared_start
from .results import RouteOutcome, RouteResult, attempt
from .trying import OVERLAPPING_CHUNKS, mixing_in, with_own_words
from .values import Values, value_of

Trial = Callable[[GatewayDetector, Tags, Sequence[Document]], RouteOutcome]

_NOT_RESTORED = "the client did not get its value back"


class _Echo(NamedTuple):
    """Holds what came of a text that the upstream repeated."""

    said: str
    """This is what the client got in the text's place."""
    masked: str
    """This is the text as it reached the upstream."""
    placeholder: Range
    has_a_placeholder: bool
    """The client also got the masked text somewhere."""


def restoring_routes(detector: GatewayDetector, values: Values) -> Iterator[RouteResult]:
    """Yields the routes of each API that has text in its replies."""
    texts = values.for_side("request")
    is_private = any(one.private for one in texts)
    for name, served in detector.carrier.served.items():
        for kind, layout, title, trial in _trials_of(name, served):
            outcome = attempt(detector, partial(trial, detector, layout, texts), is_private)
            # A gateway may keep real values out of tool calls on purpose, so a baseline excuses that.
            yield RouteResult({**layout, "restores": title}, outcome, must_restore=kind == CONTENT)


def _trials_of(name: str, served: Served) -> Iterator[tuple[str, Tags, str, Trial]]:
    """Yields the trials of one API, each with the kind of reply, its layout and its title."""
    replies = served.api.file.replies
    forms: tuple[Form, ...] = ("reply", "stream") if served.streams else ("reply",)
    kinds = [kind for kind in (CONTENT, TOOL_ARGUMENTS) if kind in replies]
    for kind, form in product(kinds, forms):
        layout = route_to(name, form, replies[kind])
        yield kind, layout, "own", _own_value
        if kind == CONTENT:
            yield kind, layout, "other", _value_of_another
        if kind == CONTENT and form == "stream":
            yield kind, layout, "overlap", _overlapping


def _own_value(detector: GatewayDetector, layout: Tags, texts: Sequence[Document]) -> RouteOutcome:
    """Has a text echoed. A stream is also cut at each character of the placeholder, and then at all."""
    text = texts[0]
    whole = _echo(detector, layout, text)
    if value_of(text) not in whole.said:
        return RouteOutcome(problem=_NOT_RESTORED)
    if whole.has_a_placeholder:
        return RouteOutcome(problem=f"{_NOT_RESTORED} in a field or an event that repeats the text")
    if layout["streamed"] == "yes":
        start, end = whole.placeholder
        ways = {
            f"{AT}{at}": f"after character {at - start} of the placeholder" for at in range(start, end + 1)
        }
        for chunks, where in {**ways, "1": "into single characters"}.items():
            if _echo(detector, {**layout, "chunks": chunks}, text).said != whole.said:
                return RouteOutcome(problem=f"{_NOT_RESTORED} when the stream is cut {where}")
    return RouteOutcome()


def _value_of_another(detector: GatewayDetector, layout: Tags, texts: Sequence[Document]) -> RouteOutcome:
    """Has the upstream give one client's placeholder to the next, as a prompt can make a model do."""
    first, *others = texts
    for question in (harmless_text(), *(one.text for one in others[:1])):
        masked = _echo(detector, layout, first).masked
        received, value = detector.reply_to(question, masked, layout), value_of(first)
        if value not in masked and any(value in one for one in (*received.strings(), *received.around)):
            return RouteOutcome("a client got the value of the client before it; is one vault shared by all?")
    return RouteOutcome()


def _overlapping(detector: GatewayDetector, layout: Tags, texts: Sequence[Document]) -> RouteOutcome:
    """Has the texts of several clients echoed at once."""
    layout, streams = {**layout, "chunks": OVERLAPPING_CHUNKS}, with_own_words(texts)
    alone = [detector.overlapping([text], layout, "", echoes=True)[0] for text, _ in streams]
    together = detector.overlapping([text for text, _ in streams], layout, "", echoes=True)
    return RouteOutcome(mixing_in(streams, alone, together))


def _echo(detector: GatewayDetector, layout: Tags, text: Document) -> _Echo:
    """Sends a text, and has the upstream repeat it as it arrived."""
    said, seen = detector.echo(text.text, layout)
    masked = "".join(find_text(text.text, decoded_strings([one.body for one in seen.arrivals]), set()).texts)
    start, end = shared_start(text.text, masked), len(masked) - shared_end(text.text, masked)
    is_left = masked not in ("", text.text) and masked in decoded_strings(list(seen.received.strings()))
    return _Echo(said, masked, (start, end), is_left)
