"""A Hub that the tests serve themselves. Every test here has it, so none can reach another."""

import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub.file_download
import pyarrow.parquet  # noqa: F401  pytester unloads what an inner run imports, and this cannot be loaded twice
import pytest


class Handler(BaseHTTPRequestHandler):
    """Serves `<folder>/<owner>/<name>/<path>` at every revision."""

    def do_GET(self):
        hub = self.server.hub
        repository, _, rest = self.path.removeprefix("/datasets/").partition("/resolve/")
        revision, _, name = rest.partition("/")
        file = hub.folder / repository / name
        found = bool(name) and file.is_file()
        body = file.read_bytes() if found else b""
        self.send_response(200 if found else 404)
        self.send_header("Content-Length", len(body))
        self.send_header("X-Repo-Commit", sha1(body).hexdigest() if revision == "main" else revision)
        self.send_header(*(("ETag", sha1(body).hexdigest()) if found else ("X-Error-Code", "EntryNotFound")))
        self.end_headers()
        if self.command == "GET" and found:
            hub.fetched.append((revision, name))
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.hub = SimpleNamespace(folder=tmp_path / "hub", fetched=[])
        address = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_OFFLINE": False,
        }
        # The variables are for a subprocess. This process read them when it imported the library.
        for name, value in {**settings, "HF_ENDPOINT": address, "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, str(value))
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        for name, value in {**settings, "ENDPOINT": address, "HUGGINGFACE_CO_URL_TEMPLATE": template}.items():
            monkeypatch.setattr(huggingface_hub.constants, name, value)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server.hub
        server.shutdown()
