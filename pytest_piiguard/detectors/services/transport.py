"""How a request reaches a server. Proxies and certificates are left to requests.

Two things differ from its defaults, as private text is sent: loopback never goes through a proxy, and a
redirect is not followed.
"""

import ipaddress
import os
import socket
import ssl
from contextlib import suppress
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """A redirect would carry the text and the headers to another address."""


def session_for(url: str, connections: int = 1) -> requests.Session:
    """A session for one server, as in `session_for(url).post(url, json=body, timeout=60)`."""
    session = _Session()
    session.trust_env = False  # else a ~/.netrc would replace the user's Authorization header
    if proxy := proxy_for(url):
        session.proxies = {"all": proxy}
    session.verify = _certificates()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(pool_maxsize=connections))
    return session


def proxy_for(url: str) -> str | None:
    """The environment's proxy, found without connecting: `proxy_for("http://[::1]/")` is `None`."""
    if is_loopback(urlsplit(url).hostname or ""):
        return None
    return select_proxy(url, get_environ_proxies(url))


def is_loopback(host: str) -> bool:
    """Whether a host is this machine, however it is written: `is_loopback("127.1")` is `True`."""
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host.removesuffix('.')}".endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their address


def _certificates() -> str | bool:
    """The bundle that requests would be told of, or else the system's, or else its own."""
    named = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    if named or os.environ.get("SSL_CERT_FILE"):
        return named or os.environ["SSL_CERT_FILE"]
    return os.environ.get("SSL_CERT_DIR") or ssl.get_default_verify_paths().cafile or True
