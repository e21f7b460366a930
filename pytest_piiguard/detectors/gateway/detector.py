"""Loads a gateway."""

from ..base import TAKES, Detector, Setup, Spec
from ..carried import CarriedDetector
from .link import Link
from .options import SIDES, options_of
from .routes import GatewayCarrier


class GatewayDetector(CarriedDetector):
    def __init__(self, spec: Spec) -> None:
        options = options_of(spec)
        link, carrier = Link(spec, options), GatewayCarrier(options.sides)
        link.check_route()
        versions = {"model": options.model, **({"version": options.version} if options.version else {})}
        super().__init__(carrier, lambda call, language: link.send(call), versions)
        self._takes = carrier.name
        if carrier.sides != list(SIDES):  # so that leaving a side out is a change of carrier
            self._takes += f" ({carrier.sides[0]} only)"

    def prepare(self, language: str) -> Setup:
        setup = super().prepare(language)
        return setup._replace(versions={**setup.versions, TAKES: self._takes})


def load(spec: Spec) -> Detector:
    return GatewayDetector(spec)
