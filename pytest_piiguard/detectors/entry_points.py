"""Loads a detector that another package registers as an entry point.

The entry point is a function that takes the options as keywords and returns the detector. That detector then
runs as the user's own would.
"""

import inspect
from importlib import metadata

from ..config.tables import read_value
from ..errors import DetectorError
from .base import Detector, Spec
from .libraries import digest_of
from .registry import ENTRY_POINT_GROUP
from .user import wrapped


def load(spec: Spec) -> Detector:
    """Calls the registered function and wraps its result. Two packages with the same name are an error."""
    point, *others = metadata.entry_points(group=ENTRY_POINT_GROUP, name=spec.argument)
    versions = {one.dist.name: one.dist.version for one in (point, *others) if one.dist}
    if others:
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
    return wrapped(factory(**options), spec, version, versions)
