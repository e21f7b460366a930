"""Takes a text out at the far end of a call: from the requests that arrived, or from what the client got.

All else on the wire is kept too, to be searched for copies: paths, queries, headers, a stream's comments, and
every further request. `constants` are the strings that are there whatever is sent.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from ...carriers.api import decoded_strings, find_text, read_request
from ...carriers.api_files import CONTENT, TOOL_ARGUMENTS, Api
from ...carriers.base import Shipment
from ...carriers.templates import TEXT, filled, read, strings_in
from ...model import Returned
from .link import CallResult
from .upstream import Arrival
from .wire import telling


def at_the_provider(
    text: str, read_one: Callable[[Arrival], Returned], seen: CallResult, constants: set[str], restores: bool
) -> Returned:
    """Reads the requests that a call caused. All that arrived counts, even if the client got a refusal."""
    if seen.refusal and not seen.arrivals and (seen.too_long or not seen.others):
        raise seen.refusal
    returned, others = Returned(part=(0, len(text))), [*seen.arrivals, *seen.others]
    if seen.arrivals:  # a guard may ask a model of its own too, so the request that fits best is the client's
        read_all = [(read_one(one), one) for one in reversed(seen.arrivals)]
        returned, own = min(
            read_all, key=lambda pair: (bool(pair[0].problem), not pair[0].texts, bool(pair[0].part))
        )
        returned.elsewhere += own.around
        others.remove(own)
    returned.elsewhere += _strings_of(others)
    if not (seen.refusal or restores):  # the headers of a reply end up in logs
        returned.elsewhere += seen.received.around
    returned.elsewhere = telling(returned.elsewhere, text, constants)
    return returned


def in_a_request(api: Api, place: str, text: str, constants: set[str], arrival: Arrival) -> Returned:
    """Reads one request that was made from a template of an API."""
    body = arrival.body if isinstance(arrival.body, dict) else {"body": arrival.body}
    return read_request(api, place, text, body, constants, is_translated=arrival.api is not api)


def in_a_history(api: Api, history: Shipment, text: str, constants: set[str], arrival: Arrival) -> Returned:
    """Reads one request that had a history of the `messages` carrier."""
    if arrival.api is not api or not isinstance(arrival.body, dict):
        small_talk = {one for one in decoded_strings(history.payload) if one not in text}
        return in_a_request(api, api.file.usual[0], text, constants | small_talk, arrival)
    messages = arrival.body.get("messages")
    returned = history.unpack(messages if isinstance(messages, list) else [])
    returned.elsewhere += strings_in({name: one for name, one in arrival.body.items() if name != "messages"})
    return returned


def at_the_client(api: Api, place: str, text: str, seen: CallResult, constants: set[str]) -> Returned:
    """Reads what reached the client of a text that the provider said in one place of its reply."""
    received = seen.received
    found = received.take(api, place)
    strings = telling(received.strings(constants), text, constants)
    if seen.refusal:
        delivered, template = found or ("", TEXT)
        returned = _before_the_refusal(text, delivered, template, seen)
    elif found:
        returned = read(found[1], found[0])
    elif place == api.file.replies[CONTENT]:
        returned = Returned([""])
    else:  # a gateway may move any other field, and drop any but the call of a tool
        returned, strings = find_text(text, decoded_strings(strings), constants), []
        if not returned.texts and place == api.file.replies.get(TOOL_ARGUMENTS):
            returned.fail("lost_text")
    beside = [*received.around, received.error, *_strings_of([*seen.arrivals[1:], *seen.others])]
    returned.elsewhere += [*strings, *telling(beside, text, constants)]
    return returned


def _before_the_refusal(text: str, received: str, template: Any, seen: CallResult) -> Returned:
    """Gives what the client got of a text, with stars for what a refusal withheld.

    A refusal withholds only the rest of a stream. What the client had by then stays visible.
    """
    assert seen.refusal
    if received == filled(template, text):
        return Returned([text])
    delivered = received[filled(template, "@").index("@") :]
    if seen.too_long and not delivered:
        raise seen.refusal
    return Returned([delivered + re.sub(r"\S", "*", text[len(delivered) :])])


def _strings_of(arrivals: Sequence[Arrival]) -> list[str]:
    return [one for arrival in arrivals for one in arrival.strings()]
