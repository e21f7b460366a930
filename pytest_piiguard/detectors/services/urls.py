"""Decides what a detector's URL may hold, and what of it may be shown. No message here quotes a URL."""

import re
from urllib.parse import parse_qsl, urlsplit

from ...config.tables import ConfigPlace

_CREDENTIAL = re.compile(r"key|token|secret|sig|auth|passw|pwd|credential|session|jwt|^code$", re.IGNORECASE)


def check_url(url: str, place: ConfigPlace) -> None:
    """Raises unless a URL is a valid HTTP address that holds no credential."""
    try:
        parts = urlsplit(url)
        login = "@" in parts.netloc or re.search("[^/]@", url)  # a path may have /@name, as Cloudflare's do
        credentials = bool(login) or any(_CREDENTIAL.search(name) for name, _ in parse_qsl(parts.query))
        valid = credentials or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
    except ValueError:
        credentials = valid = False
    if credentials:
        raise place.error(
            "the URL holds a credential, which would be printed with it; move it to the detector's option "
            'headers = { Authorization = "Bearer ${MY_TOKEN}" }, where ${...} names an environment variable'
        )
    if not valid or re.search(r"[\s\x00-\x1f]", url):
        raise place.error("the URL is not valid; it is written http[s]://HOST[:PORT]/PATH")


def api_url(base: str, path: str = "chat/completions") -> str:
    """Returns the address of an API at a server. `base` may already be that of its chats.

    A path with a leading slash takes the place of the base's /v1:

    >>> api_url("http://localhost/v1", "/v1beta/models"), api_url("http://localhost/v1", "responses")
    ('http://localhost/v1beta/models', 'http://localhost/v1/responses')
    """
    parts, own = urlsplit(base), urlsplit(path)
    root = parts.path.rstrip("/").removesuffix("/chat/completions")
    root = root.removesuffix("/v1") if path.startswith("/") else f"{root}/"
    return parts._replace(
        path=root + own.path, query="&".join(filter(None, [parts.query, own.query]))
    ).geturl()


def name_of(url: str) -> str:
    """Returns the name under which a URL's baseline is filed: its host and path, joined by dots."""
    parts = urlsplit(url)
    return ".".join(filter(None, [parts.hostname, *parts.path.split("/")]))


def shown(url: str) -> str:
    """Returns a URL as it may be printed, without its query and fragment."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{parts.path}"
