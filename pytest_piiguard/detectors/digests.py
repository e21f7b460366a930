"""Short stand-ins for what decides a result but is too long, or too private, to record."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path


def digest_of(value: object) -> str:
    """Twelve hex digits for anything that JSON can hold: `digest_of([])` is `"sha256:4f53cda18c2b"`."""
    data = json.dumps(value, sort_keys=True, default=str).encode()
    return "sha256:" + hashlib.sha256(data).hexdigest()[:12]


def digest_of_files(paths: Iterable[Path]) -> str:
    digests = []
    for path in sorted(paths):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest_of(digests)
