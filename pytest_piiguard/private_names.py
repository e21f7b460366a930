"""Checks the private names of other libraries that we use. Any of their releases may drop one."""

from importlib import metadata

from .errors import PiiguardError


def require(library: str, owner: object, path: str) -> None:
    """Raises unless `owner` has the last name of `path`: `require("pytest", config, "Config._parser")`."""
    if not hasattr(owner, path.rpartition(".")[2]):
        raise PiiguardError(
            f"{library} {metadata.version(library)} has no {path}, which pytest-piiguard needs; "
            f"install an earlier {library}, or a later pytest-piiguard"
        )
