"""Makes credentials that are encoded in Base64. Each holds the word EXAMPLE, and opens nothing."""

import json
from base64 import b64encode, urlsafe_b64encode
from random import Random

from . import Scheme, digits


def _jwt(rng: Random) -> str:
    """Draws a JSON Web Token (RFC 7519). It expired in 2020, and its signature is random."""
    header = {"alg": "HS256", "typ": "JWT"}
    claims = {"sub": digits(rng, 8), "iss": "example.com", "exp": 1_600_000_000}
    parts = [json.dumps(part, separators=(",", ":")).encode() for part in (header, claims)]
    parts.append(rng.randbytes(26))
    return ".".join(urlsafe_b64encode(part).decode().rstrip("=") for part in parts) + "EXAMPLEA"


def _basic(rng: Random) -> str:
    """Draws a user's name and password, encoded for Basic authentication (RFC 7617)."""
    return b64encode(f"user{digits(rng, 4)}:{rng.randbytes(5).hex()}EXAMPLE".encode()).decode()


JWT = Scheme(_jwt)
BASIC = Scheme(_basic)
