"""Defines the errors that a user may see, and helps to word their messages.

Each message is written for the user and is safe to print.
"""

from collections.abc import Iterable
from importlib import metadata


class PiiguardError(Exception):
    """Reports something that the user can put right. The message never holds a value from their corpus.

    >>> from pytest_piiguard import PiiFaker
    >>> try:
    ...     PiiFaker()("PESL")
    ... except PiiguardError as error:
    ...     print(error)
    no values of 'PESL'; did you mean 'PESEL'?
    """


class ConfigError(PiiguardError):
    """Says that a flag or a config key is wrong."""


class CorpusError(PiiguardError):
    """Says that a corpus or a language pack cannot be read."""


class DetectorError(PiiguardError):
    """Says that a detector cannot be loaded, or failed on a document."""

    quoted = ""
    """This is what another program wrote. It joins the message only where that is known to be safe."""


class BaselineError(PiiguardError):
    """Says that a baseline file is damaged or cannot be written."""


def install_command(extra: str) -> str:
    """Returns the command that installs an extra. It names a path, because the project is not on PyPI."""
    return f'pip install "path/to/pytest-piiguard[{extra}]"'


def http_status(error: BaseException | None) -> int:
    """Returns the status of the reply behind a download's error, or 0 if no reply came."""
    while error is not None:
        if status := getattr(getattr(error, "response", None), "status_code", 0):
            return int(status)
        error = error.__cause__
    return 0


def hub_advice(error: BaseException) -> str:
    """Returns advice to append to a message if the Hugging Face Hub refused a download, and else ""."""
    if http_status(error) not in (401, 403):
        return ""
    return (
        "; if the name is right, it may be gated or private: accept its terms on the Hub, "
        "and set HF_TOKEN to a valid token with access to it"
    )


def suggest(word: str, known: Iterable[str]) -> str:
    """Returns the end of a message about an unknown word: the nearest known one, or else all of them."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    if near := get_close_matches(word.casefold(), by_folded, n=1):
        return f"did you mean {by_folded[near[0]]!r}?"
    return f"known: {', '.join(sorted(by_folded.values())) or 'none'}"


def require(library: str, owner: object, path: str) -> None:
    """Raises unless `owner` has the attribute that `path` ends with.

    This checks a private name of another library that we use, since any of its releases may drop one. An
    example is `require("pytest", config, "Config._parser")`.
    """
    if not hasattr(owner, path.rpartition(".")[2]):
        raise PiiguardError(
            f"{library} {metadata.version(library)} has no {path}, which pytest-piiguard needs; "
            f"install an earlier {library}, or a later pytest-piiguard"
        )
