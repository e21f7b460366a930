"""Downloads, from a Hub that the test serves itself."""

import json
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub
import pytest

from pytest_piiguard.detectors.neural import checkpoint
from pytest_piiguard.errors import ConfigError, DetectorError

from .support import load_opf
from .test_loading import calibration

COMMIT = "0123456789" * 4


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server.hub, self.path.partition("?")[0]
        if hub.silent:
            hub.finished.wait()
        elif hub.refusal and hub.refused_path in path:
            self.answer(*hub.refusal)
        elif "/openai/privacy-filter" not in path:
            self.answer(404, b"", {"X-Error-Code": "RepoNotFound"})
        elif path.endswith("/revision/v9"):
            self.answer(404, b"", {"X-Error-Code": "RevisionNotFound"})
        elif "/resolve/" in path:
            name = path.split("/", 5)[5]
            hub.fetched.add(name)
            self.answer(
                200, hub.files[name], {"X-Repo-Commit": COMMIT, "ETag": sha1(name.encode()).hexdigest()}
            )
        elif "/tree/" in path:
            tree = [
                {"type": "file", "path": name, "size": len(data), "oid": sha1(name.encode()).hexdigest()}
                for name, data in hub.files.items()
            ]
            self.answer(200, json.dumps(tree).encode())
        else:
            info = {
                "id": "openai/privacy-filter",
                "sha": COMMIT,
                "siblings": [{"rfilename": one} for one in hub.files],
            }
            self.answer(200, json.dumps(info).encode())

    do_HEAD = do_GET

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    needed = {path.name: path.read_bytes() for path in tiny.iterdir()}
    needed["viterbi_calibration.json"] = calibration(end_to_start=0.5).encode()
    others = [
        "original/model.safetensors",
        "original/config.json",
        "onnx/model.onnx",
        "pytorch_model.bin",
        "own.py",
    ]
    state = SimpleNamespace(
        needed=set(needed), files=needed | dict.fromkeys(others, b"x"), fetched=set(), silent=False
    )
    state.finished, state.refusal, state.refused_path = threading.Event(), None, ""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.hub = state
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", address)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield state
        state.finished.set()
        server.shutdown()


def test_fetches_only_what_it_needs_and_records_the_commit(hub):
    versions, notes, *_ = load_opf().prepare("en")
    assert hub.fetched == hub.needed
    assert (versions["model"], versions["revision"]) == ("openai/privacy-filter", COMMIT)
    assert (versions["biases"], notes) == ("end_to_start=0.5", ())


def test_a_hub_that_never_answers_leaves_the_cache_or_one_message(hub, monkeypatch):
    online = load_opf(revision="v1").prepare("en")
    hub.silent = True
    monkeypatch.setattr(checkpoint, "HUB_TIMEOUT", 0.2)
    offline = load_opf(revision="v1").prepare("en")
    assert offline.versions == online.versions
    assert offline.notes == ("the Hub was not reached, so openai/privacy-filter is the cached copy",)
    with pytest.raises(DetectorError, match=r"cannot get openai/privacy-filter: .*timed out.*\n.*opf:FOLDER"):
        load_opf(revision="v2")


@pytest.mark.parametrize("status", [401, 403])
def test_a_gated_model_asks_for_a_token(hub, status):
    hub.refusal, hub.refused_path = (status, b"", {"X-Error-Code": "GatedRepo"}), "/resolve/"
    with pytest.raises(DetectorError, match=r"cannot get openai/privacy-filter: .*gated.*HF_TOKEN"):
        load_opf()


def test_a_rejected_token_does_not_run_the_cached_revision_but_an_outage_does(hub, monkeypatch):
    load_opf()
    hub.refusal = (401, b"", {"X-Error-Message": "Invalid credentials in Authorization header"})
    with pytest.raises(
        DetectorError, match=r"refused openai/privacy-filter \(HTTP 401\).*HF_TOKEN.*\n.*OFFLINE"
    ):
        load_opf()
    hub.refusal = (404, b"", {"X-Error-Code": "RepoNotFound"})
    assert load_opf().prepare("en").notes[0].startswith("the Hub answered HTTP 404, so")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert load_opf().prepare("en").versions["revision"] == COMMIT


def test_an_unknown_model_or_revision(hub):
    with pytest.raises(DetectorError, match=r"cannot get team/filter: it is no folder here, .*404"):
        load_opf("team/filter")
    with pytest.raises(ConfigError, match="revision: openai/privacy-filter has no revision 'v9'"):
        load_opf(revision="v9")
