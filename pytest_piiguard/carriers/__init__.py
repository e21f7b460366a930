"""Puts a text into the shape that production passes to a guard, and takes the result out again.

Many guards take no plain string, but a stream, a chat history, a dict or a log record. Such a guard can leak
by overlooking a place, as when it masks the user's message and not the arguments of a tool call. A *carrier*
sends the documents of any corpus through such a guard, and varies where the text stands.

1. The carrier chooses a *layout* for a document by its id. That is a set of tags, such as
   `place=tool_result`, so a failure can name its cause.
2. It packs the text into a *payload* of that layout, and the guard is called with it.
3. It takes the guard's result apart, into what stands where the text stood and what stands elsewhere. It also
   notes a *problem* if the result is no longer valid, as with broken JSON.
4. `visibility` works out from those parts which stretches of the text are hidden.

`base` defines the interface, and these are the carriers:

- `stream` cuts the text into chunks.
- `messages` puts it into a chat history.
- `api` puts it into a request of an API such as Anthropic's, whose data file in `apis/` `api_files` reads.
- `payloads` puts it into a dict, as a data file in `formats/` lays that out.
- `log` puts it into a log record, and `log_guards` finds out what the guard would write of that.
- `table` puts it into a column of a data frame.
- `span` puts it into an OpenTelemetry span, and `span_guards` finds out what the guard would export of that.

Most of them build a payload and read its result with `templates`. The last four are carriers of `data`. They
send a document that is a *field* under its own name, for which `literals` reads the data that its text spells
out. Two of them also use tuples, sets and other `containers` of Python's.

A new API is one data file in `apis/`, and a new format for a dict one in `formats/`. Any other shape is a
subclass of `base.Carrier` with an entry in `CARRIERS`.
"""

from .api import ApiCarrier
from .api_files import BUILT_IN, built_in
from .base import Carrier
from .log import LogCarrier
from .messages import MessagesCarrier
from .payloads import payload_carriers
from .span import SpanCarrier
from .stream import StreamCarrier
from .table import TableCarrier

CARRIERS: dict[str, Carrier] = {
    carrier.name: carrier
    for carrier in (
        StreamCarrier(),
        MessagesCarrier(),
        *payload_carriers(),
        LogCarrier(),
        TableCarrier(),
        SpanCarrier(),
        *(ApiCarrier(name, built_in) for name in BUILT_IN),
    )
}
