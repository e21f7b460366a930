"""The reasons for which a baseline was weakened. Each acceptance is a file of its own, so none conflicts."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from hashlib import sha256

import msgspec

from ..errors import BaselineError
from ..model import Place
from .baseline import escaped_id

FOLDER = "accepted"


@dataclass(frozen=True)
class Acceptance:
    reason: str
    detector_changes: list[str]
    items: Mapping[str, str]
    """By item: the places of the faults that were accepted, with spaces between. Empty for lost evidence."""
    format: int = 1

    @property
    def text(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=1) + "\n"

    @property
    def file_name(self) -> str:
        return sha256(self.text.encode(errors="backslashreplace")).hexdigest()[:12] + ".json"


def read_acceptance(data: bytes, path: str) -> Acceptance:
    try:
        return msgspec.convert(json.loads(data), Acceptance)
    except (ValueError, msgspec.ValidationError) as error:
        line = getattr(error, "lineno", 1)
        raise BaselineError(f"{path}:{line}: not the record of an acceptance: {error}") from None


def place_text(place: Place) -> str:
    return f"{escaped_id(place.document)}:{place.start}-{place.end}"
