"""Loads a gateway."""

from ...entities import BLOCKED, REDACTED
from ...model import Document, Prediction, Tags
from ..base import TAKES, Detector, Setup, Spec
from ..carried import CarriedDetector
from .link import Link, Seen
from .options import SIDES, options_of
from .routes import Call, GatewayCarrier


class GatewayDetector(CarriedDetector):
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
        setup = super().prepare(language)
        return setup._replace(versions={**setup.versions, TAKES: self._takes})

    def _send_call(self, call: Call, language: str) -> Seen:
        seen = self._link.send(call)
        if seen.refusal and call.script:
            self._withheld = True
        return seen

    def _hidden(self, document: Document, layout: Tags) -> list[Prediction]:
        """What a refusal kept from the client was blocked, and not masked."""
        self._withheld = False
        hidden = super()._hidden(document, layout)
        if not self._withheld:
            return hidden
        return [one._replace(label=BLOCKED) if one.label == REDACTED else one for one in hidden]


def load(spec: Spec) -> Detector:
    return GatewayDetector(spec)
