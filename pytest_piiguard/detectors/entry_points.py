"""A detector that another package registers: a function that takes the options and returns the detector."""

import inspect
from importlib import metadata

from ..config.tables import read_value
from ..errors import DetectorError
from .base import Detector, Spec
from .digests import digest_of
from .registry import ENTRY_POINT_GROUP
from .user import wrapped


def load(spec: Spec) -> Detector:
    point, *rivals = metadata.entry_points(group=ENTRY_POINT_GROUP, name=spec.argument)
    versions = {one.dist.name: one.dist.version for one in (point, *rivals) if one.dist}
    if rivals:
        raise DetectorError(f"{' and '.join(sorted(versions))} each register {point.name!r}; uninstall one")
    options = dict(spec.options)
    version = read_value(str, options.pop("version", ""), spec.place / "version")
    factory = point.load()
    try:
        inspect.signature(factory).bind(**options)
    except TypeError as error:
        raise spec.place.error(f"{point.value} is called with the options as keywords: {error}") from None
    if options:
        versions["options"] = digest_of(options)
    return wrapped(factory(**options), spec.takes, version, versions)
