"""Reads what the config sets for a gateway, and opens the APIs that it names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ...carriers.api_files import BUILT_IN, Api, built_in, is_a_file, open_api
from ...errors import suggest
from ..base import Spec

Side = Literal["request", "reply"]
SIDES: tuple[Side, ...] = ("request", "reply")


@dataclass(frozen=True)
class GatewayOptions:
    """Holds what the config can set for a gateway."""

    model: str = "piiguard"
    """This is the name of the model that the gateway routes to our upstream."""
    upstream_port: int = 8765
    sides: tuple[Side, ...] = SIDES
    """These are the sides that the gateway is meant to guard."""
    apis: tuple[str, ...] | None = None
    """These are names of built-in APIs, or paths of files. None leaves them to the first recording."""
    restores: bool = False
    """The client must get its own values back where a reply has their placeholders."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 60.0
    version: str = ""


def options_of(spec: Spec) -> GatewayOptions:
    """Reads and checks the options of a gateway."""
    options = spec.read_options(GatewayOptions)
    if not 0 < options.upstream_port < 2**16:
        raise (spec.place / "upstream_port").error("must be between 1 and 65535")
    for key, values in (("sides", options.sides), ("apis", options.apis)):
        if values == ():
            raise (spec.place / key).error("is empty; leave the key out for its default")
    return options


def apis_named(names: Sequence[str] | None, spec: Spec) -> list[Api]:
    """Opens some APIs, or for None all built-in ones that a gateway can serve.

    Their order decides where a document goes, so it is never that in which they were named.
    """
    place = spec.place / "apis"
    if names is None:
        return [api for api in map(built_in, BUILT_IN) if api.file.path]
    files = sorted(set(filter(is_a_file, names)))
    if unknown := sorted(set(names).difference(BUILT_IN, files)):
        raise place.error(
            f"unknown API {unknown[0]!r}; {suggest(unknown[0], BUILT_IN)} (a file ends in .toml)"
        )
    apis = [open_api(name, spec.config_folder) for name in (*BUILT_IN, *files) if name in names]
    for api in apis:
        if not api.file.path:
            raise place.error(f"{api.name} has no path at a gateway; it is for --piiguard-takes={api.name}")
        if [other.short_name for other in apis].count(api.short_name) > 1:
            raise place.error(f"two APIs are called {api.short_name}; rename the file")
    return apis
