"""Presents a gateway as a detector, by joining its carrier to the link that makes the calls."""

from ...model import Answer, Document, Refusal, Tags
from ..base import TAKES, Detector, Setup, Spec
from ..carried import CarriedDetector
from .link import CallResult, Link
from .routes import SIDES, Call, GatewayCarrier, options_of


class GatewayDetector(CarriedDetector):
    """Sends each document through a gateway. It first checks that the gateway forwards to our upstream."""

    def __init__(self, spec: Spec) -> None:
        options = options_of(spec)
        self._link, carrier = Link(spec, options), GatewayCarrier(options.sides)
        self._link.check_route()
        versions = {"model": options.model, **({"version": options.version} if options.version else {})}
        super().__init__(carrier, self._send_call, versions)
        self._takes, self._withheld = carrier.name, False
        if carrier.sides != list(SIDES):  # so that leaving a side out is a change of carrier
            self._takes += f" ({carrier.sides[0]} only)"

    def prepare(self, language: str) -> Setup:
        """Returns the versions, in which the name of the carrier says if a side is left out."""
        setup = super().prepare(language)
        return setup._replace(versions={**setup.versions, TAKES: self._takes})

    def resume(self) -> None:
        """Checks the route again, which lets the link go on if it has stopped."""
        self._link.check_route()

    def _send_call(self, call: Call, language: str) -> CallResult:
        """Makes one call, and remembers whether a refusal kept the reply from the client."""
        seen = self._link.send(call)
        if seen.refusal and call.script:
            self._withheld = True
        return seen

    def answer_in(self, document: Document, layout: Tags) -> Answer:
        """Answers as any carrier does, but what a refusal kept from the client was blocked and not masked."""
        self._withheld = False
        answer = super().answer_in(document, layout)
        return answer._replace(refusal=Refusal.BLOCKED) if self._withheld else answer


def load(spec: Spec) -> Detector:
    """Builds the detector, which already sends two harmless requests to check the route."""
    return GatewayDetector(spec)
