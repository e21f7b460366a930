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


def chat_url(base: str) -> str:
    """Returns the address at which an OpenAI-compatible server takes chats. `base` may be that already."""
    parts = urlsplit(base)
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=f"{path}/chat/completions").geturl()


def name_of(url: str) -> str:
    """Returns the name under which a URL's baseline is filed: its host and path, joined by dots."""
    parts = urlsplit(url)
    return ".".join(filter(None, [parts.hostname, *parts.path.split("/")]))


def shown(url: str) -> str:
    """Returns a URL as it may be printed, without its query and fragment."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{parts.path}"
