"""Presents a gateway as a detector, by joining its carrier to the link that makes the calls."""

from collections.abc import Sequence

from ...carriers.templates import read
from ...errors import DetectorError
from ...model import Answer, Document, Refusal, Tags
from ..base import APIS, TAKES, Detector, Setup, Spec
from ..carried import CarriedDetector
from .link import Call, CallResult, Link
from .options import apis_named, options_of
from .routes import GatewayCarrier, planned_carrier
from .wire import Received, telling


class GatewayDetector(CarriedDetector):
    """Sends each document through a gateway. It first finds out which APIs that forwards to our upstream."""

    carrier: GatewayCarrier

    def __init__(self, spec: Spec) -> None:
        self._spec, self._options = spec, options_of(spec)
        self._link = Link(spec, self._options)
        self._is_connected = self._withheld = False
        version = {"version": self._options.version} if self._options.version else {}
        super().__init__(planned_carrier(spec), self._send_call, {"model": self._options.model, **version})

    def connect(self, recorded: Sequence[str] | None = None) -> None:
        """Sends harmless requests in the APIs that the config names, or else in the recorded ones.

        All of those must arrive. With neither, it tries every built-in API, and keeps those that do.
        """
        options = self._options
        names = options.apis or recorded
        try:
            served = self._link.serves(apis_named(names, self._spec), all_of_them=names is not None)
        except DetectorError as error:
            if names is None or options.apis or len(names) == 1:
                raise
            advice = "to give up a recorded API, run the whole gate with --snapshot-update --piiguard-accept"
            raise DetectorError(f"{error}\n{advice}") from None
        self.carrier = GatewayCarrier(options.sides, served, options.restores, self._link.constants)
        if not self.carrier.served:
            raise DetectorError(
                "none of the gateway's APIs has text in its replies; `sides` leaves out requests"
            )
        apis = [one.api for one in self.carrier.served.values()]
        own = {f"api {api.short_name}": api.version for api in apis if api.version}
        names_in_use = {APIS: ", ".join(api.name for api in apis)} if self.carrier.has_other_apis else {}
        self._versions = {**self._versions, **own, **names_in_use}
        self._is_connected = True

    def prepare(self, language: str) -> Setup:
        """Returns the versions, in which the name of the carrier says which sides and APIs are in use."""
        if not self._is_connected:
            self.connect()
        return Setup({**self._versions, TAKES: self.carrier.title}, labelled=False)

    def resume(self) -> None:
        """Checks the route again, which lets the link go on if it has stopped."""
        self._link.resume()

    def settle(self) -> None:
        """Forgets what the routes have shown of late requests, so that no verdict depends on the order."""
        self._link.requests_for_a_value = 0

    @property
    def let_out_before_failing(self) -> list[str]:
        """Gives the strings that the last call brought to its far end, if it failed."""
        return telling(self._link.let_out, "", self._link.constants)

    def answer_in(self, document: Document, layout: Tags) -> Answer:
        """Answers as any carrier does, but what a refusal kept back was blocked and not masked."""
        self._withheld = False
        answer = super().answer_in(document, layout)
        return answer._replace(refusal=Refusal.BLOCKED) if self._withheld else answer

    def overlapping(
        self, texts: Sequence[str], layout: Tags, language: str, echoes: bool = False
    ) -> list[str]:
        """Has the upstream stream several texts at once, and returns what each client got.

        With `echoes`, each client sends its text, and the upstream repeats it as it arrived.
        """
        calls = [
            self.carrier.call_for_a_reply(text, layout, text if echoes else "", echoes) for text in texts
        ]
        return [self._said(one, layout) for one in self._link.send_together(calls)]

    def echo(self, text: str, layout: Tags) -> tuple[str, CallResult]:
        """Sends a text, which the upstream repeats as it arrived. It returns what the client got of that."""
        seen = self._link.send(self.carrier.call_for_a_reply(text, layout, text, echoes=True))
        return self._said(seen.received, layout), seen

    def reply_to(self, question: str, reply: str, layout: Tags) -> Received:
        """Asks a question, has the upstream give a reply, and returns all that the client got."""
        return self._link.send(self.carrier.call_for_a_reply(reply, layout, question)).received

    def _said(self, received: Received, layout: Tags) -> str:
        """Gives what stands in a layout's place of a reply, without the JSON around it."""
        found = received.at(self.carrier.served[layout["api"]].api, layout["place"])
        return "".join(read(found[1], found[0]).texts) if found else ""

    def _send_call(self, call: Call, language: str) -> CallResult:
        """Makes one call, and remembers whether a refusal kept the text from the far end."""
        seen = self._link.send(call)
        if seen.refusal and (call.script or not seen.arrivals):
            self._withheld = True
        return seen


def load(spec: Spec) -> Detector:
    """Builds the detector. No request is made yet."""
    return GatewayDetector(spec)
