"""Stores why a baseline was weakened. Each acceptance is a file of its own, so no two branches conflict."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from hashlib import sha256

import msgspec

from ..errors import BaselineError

ACCEPTED = "accepted"
"""This is the folder of the acceptances, within a detector's."""


@dataclass(frozen=True)
class Acceptance:
    """Holds the reason that one run with --piiguard-accept gave, and what it accepted."""

    reason: str
    detector_changes: list[str]
    items: Mapping[str, str]
    """This has the places of the accepted faults of each item. They are empty for lost evidence."""
    format: int = 1

    @property
    def text(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=1) + "\n"

    @property
    def file_name(self) -> str:
        return sha256(self.text.encode(errors="backslashreplace")).hexdigest()[:12] + ".json"


def read_acceptance(data: bytes, path: str) -> Acceptance:
    """Reads the file of an acceptance. `path` is what an error calls it."""
    try:
        return msgspec.convert(json.loads(data), Acceptance)
    except (ValueError, msgspec.ValidationError) as error:
        line = getattr(error, "lineno", 1)
        raise BaselineError(f"{path}:{line}: not the record of an acceptance: {error}") from None
