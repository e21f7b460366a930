"""Proxies and certificates. The choice of a proxy is tested without connecting."""

import os
import shutil
import ssl
import subprocess

import pytest

from pytest_piiguard.detectors.services import client as transport
from pytest_piiguard.errors import DetectorError

from ..support import Server, load, run

PROXY = "http://proxy.invalid:3128"


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


@pytest.fixture
def proxy():
    proxy = Server()
    yield proxy
    proxy.close()


@pytest.mark.parametrize(
    ("environment", "url", "chosen"),
    [
        ({}, "http://pii.example/", None),
        ({"HTTP_PROXY": PROXY}, "http://pii.example/", PROXY),
        ({"HTTP_PROXY": PROXY}, "https://pii.example/", None),
        ({"https_proxy": PROXY}, "https://pii.example/", PROXY),
        ({"ALL_PROXY": PROXY}, "https://pii.example/", PROXY),
        ({"ALL_PROXY": "http://other.invalid", "HTTPS_PROXY": PROXY}, "https://pii.example/", PROXY),
        ({"HTTP_PROXY": PROXY, "NO_PROXY": "10.0.0.0/8"}, "http://10.1.2.3:5002/analyze", None),
        ({"ALL_PROXY": PROXY, "no_proxy": "a.example, 10.0.0.0/8"}, "https://10.255.0.1/", None),
        ({"HTTP_PROXY": PROXY, "NO_PROXY": "10.0.0.0/8"}, "http://192.0.2.1/", PROXY),
        ({"HTTP_PROXY": PROXY, "NO_PROXY": ".corp.example"}, "http://pii.corp.example/", None),
        ({"HTTP_PROXY": PROXY, "NO_PROXY": "pii.example:81"}, "http://pii.example:81/", None),
        ({"HTTP_PROXY": PROXY, "NO_PROXY": "*"}, "http://pii.example/", None),
        ({"HTTP_PROXY": PROXY}, "http://localhost.example/", PROXY),
        ({"HTTP_PROXY": PROXY}, "http://127.0.0.1.example/", PROXY),
    ],
)
def test_the_choice_of_proxy(monkeypatch, environment, url, chosen):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert transport.proxy_for(url) == chosen
    assert transport.session_for(url).proxies == ({"all": chosen} if chosen else {})


@pytest.mark.parametrize(
    "host",
    ["localhost", "LOCALHOST.", "pii.localhost", "127.0.0.1", "127.8.9.1", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"],
)  # fmt: skip
def test_loopback_never_gets_a_proxy(monkeypatch, host):
    monkeypatch.setenv("ALL_PROXY", PROXY)
    assert transport.proxy_for(f"http://{host}:5002/analyze") is None


def test_a_request_takes_the_way_that_was_chosen(server, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//user:pass@"))
    run(load("url", f"{server.url}/direct"), "text")
    monkeypatch.setattr(transport, "is_loopback", lambda host: False)  # both servers are the test's own
    run(load("url", f"{server.url}/far"), "text")
    assert [one.path for one in server.requests] == ["/direct"]
    assert [(one.path, one.headers["Proxy-Authorization"]) for one in proxy.requests] == [
        (f"{server.url}/far", "Basic dXNlcjpwYXNz")
    ]


@pytest.mark.parametrize(
    ("scheme", "message"), [("http", "the proxy failed"), ("ftp", "proxy cannot be used")]
)
def test_a_proxy_that_fails_is_blamed_without_its_password(server, proxy, monkeypatch, scheme, message):
    proxy.close()
    monkeypatch.setenv("http_proxy", proxy.url.replace("http://", f"{scheme}://user:hunter2@"))
    monkeypatch.setattr(transport, "is_loopback", lambda host: False)
    with pytest.raises(DetectorError, match=message) as error:
        run(load("url", server.url, retries=0), "text")
    assert "hunter2" not in str(error.value)
    assert server.requests == []


def test_a_netrc_file_replaces_no_header(server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    run(load("url", server.url, headers={"Authorization": "Bearer mine"}), "text")
    assert server.requests[0].headers["Authorization"] == "Bearer mine"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_private_certificate_is_trusted_once_it_is_named(tmp_path, monkeypatch, waits, variable):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = Server(tls=context)
    try:
        with pytest.raises(
            DetectorError, match=r"TLS failed \(self.signed certificate\); REQUESTS_CA_BUNDLE"
        ):
            run(load("url", server.url), "text")
        monkeypatch.setenv(variable, str(tmp_path / "absent.pem"))
        with pytest.raises(DetectorError, match=r"there are no certificates at .*absent\.pem"):
            run(load("url", server.url), "text")
        monkeypatch.setenv(variable, str(certificate))
        assert run(load("url", server.url), "text").predictions == [[]]
    finally:
        server.close()
    assert (len(server.requests), waits) == (1, [])
