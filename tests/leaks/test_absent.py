"""assert_absent on objects, files and a real client's request."""

import ctypes
import gzip
import io
import json
import os
import queue
import sqlite3
import threading
import zipfile
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest.mock import MagicMock
from xml.dom import minidom
from xml.etree import ElementTree

import httpx
import numpy
import openai
import pytest

from pytest_piiguard import PiiguardError


@dataclass(slots=True)
class Account:
    number: object = field(repr=False)


class Plain:
    def __init__(self, value):
        self.lock, self.itself, self.inner = threading.Lock(), self, {"rows": [value]}


def called_with(value):
    mock = MagicMock()
    mock.chat.create(messages=[{"content": value}])
    return mock


def caused_by(value):
    error = RuntimeError("failed")
    error.__cause__ = KeyError(value)
    return error


def queued(value):
    waiting = queue.SimpleQueue()
    waiting.put(value)
    return waiting


HOLDERS = {
    "text": lambda value: f"got {value}",
    "bytes": str.encode,
    "utf-16": lambda value: value.encode("utf-16"),
    "gzip": lambda value: gzip.compress(value.encode()),
    "key": lambda value: {value: 1},
    "number": lambda value: [{"id": int("1" + value)}],
    "chunks": lambda value: [value[:4], value[4:]],
    "deque": lambda value: deque([{value}]),
    "slots": Account,
    "attributes": Plain,
    "mock": called_with,
    "exception": caused_by,
    "buffer": io.StringIO,
    "array": lambda value: numpy.array(["a"] * 900 + [value] + ["a"] * 900),
    "element": lambda value: ElementTree.fromstring(f"<a><b>{value}</b></a>"),
    "tree": lambda value: ElementTree.ElementTree(ElementTree.fromstring(f"<a><b id='{value}'/></a>")),
    "tail": lambda value: {"reply": ElementTree.fromstring(f"<a><b/>{value}</a>")},
    "across tags": lambda value: ElementTree.fromstring(f"<a>{value[:5]}<b>{value[5:]}</b></a>"),
    "minidom": lambda value: minidom.parseString(f"<a>{value}</a>"),
    "simple queue": queued,
    "ctypes": lambda value: ctypes.create_string_buffer(value.encode()),
    "request": lambda value: httpx.Request("POST", "http://app.invalid", json={"a": value}),
    "response": lambda value: httpx.Response(200, headers={"x-user": value}),
}


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_an_object_is_searched(pii_canary, holder):
    value = pii_canary("PESEL", spelling="plain")
    pii_canary.assert_absent(holder("44051401359"))
    with pytest.raises(AssertionError, match=f"the PESEL canary '{value}' leaked"):
        pii_canary.assert_absent(holder(value))


def test_the_failure_gives_the_way_to_the_value(pii_canary):
    with pytest.raises(AssertionError, match=r"dict\['user'\].inner\['rows'\]\[0\]: as planted"):
        pii_canary.assert_absent({"n": 1, "user": Plain(pii_canary("EMAIL"))})


def test_a_response_is_not_blamed_for_its_request(pii_canary):
    request = httpx.Request("POST", "http://app.invalid", json={"a": pii_canary("PESEL")})
    pii_canary.assert_absent(httpx.Response(200, text="ok", request=request))
    with pytest.raises(AssertionError, match=r"Response\.content"):
        pii_canary.assert_absent(httpx.Response(200, content=request.content, request=request))


def test_a_folder_is_searched_to_the_line(pii_canary, tmp_path):
    name = pii_canary("PERSON", "pl")
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "loop").symlink_to(tmp_path)
    (tmp_path / "app.log").write_text("start\n")
    pii_canary.assert_absent(tmp_path)
    (tmp_path / "old" / "app.log.1.gz").write_bytes(gzip.compress(f"a\nb\n{name.upper()}\nc".encode()))
    with zipfile.ZipFile(tmp_path / "export.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w>\n{name}</w>")
    (tmp_path / f"{name}.txt").touch()
    for target in (tmp_path, str(tmp_path), [tmp_path]):
        with pytest.raises(AssertionError) as failure:
            pii_canary.assert_absent(target)
        assert "app.log.1.gz:3: in another letter case" in str(failure.value)
        assert "export.docx/word/document.xml:2: as planted" in str(failure.value)
        assert "the name of" in str(failure.value)


def test_an_open_file_is_read_from_its_start(pii_canary, tmp_path):
    with (tmp_path / "out.txt").open("w") as file:
        file.write(pii_canary("PESEL"))
        with pytest.raises(AssertionError, match=r"out\.txt:1"):
            pii_canary.assert_absent(file)


class Unprintable:
    def __repr__(self):
        raise ValueError("no")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: None, "got None"),
        (lambda: Path("missing.log"), "missing.log cannot be read: No such file"),
        (lambda: os.mkfifo("pipe") or Path("pipe"), "neither a file nor a folder"),
        (lambda: b"\x1f\x8b\x08cut short", "cannot be unpacked"),
        (lambda: Account(line for line in ["a"]), r"Account\.number is a generator"),
        (lambda: httpx.Response(200).json, "is a method"),
        (lambda: httpx.Response(200, content=iter([b"a"])), "ResponseNotRead"),
        (lambda: sqlite3.connect(":memory:"), "shows nothing of what it holds"),
        (lambda: [Unprintable()], r"list\[0\] cannot be read: ValueError"),
    ],
)
def test_what_cannot_be_read_is_an_error(pii_canary, monkeypatch, tmp_path, make, message):
    monkeypatch.chdir(tmp_path)
    pii_canary("PESEL")
    with pytest.raises(PiiguardError, match=message):
        pii_canary.assert_absent(make())


def test_nothing_planted_is_an_error(pii_canary):
    with pytest.raises(PiiguardError, match="no canary was planted"):
        pii_canary.assert_absent("text")


@pytest.fixture
def llm():
    """The openai client, and the bodies that reached a server on the loopback address."""
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": []}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address, direct = f"http://127.0.0.1:{server.server_port}", openai.DefaultHttpxClient(trust_env=False)
        with openai.OpenAI(base_url=address, api_key="none", http_client=direct) as client:
            yield client, bodies
        server.shutdown()


def test_a_prompt_on_its_way_to_an_llm(pii_canary, llm):
    client, bodies = llm
    name = pii_canary("PERSON", "pl", gender="f")
    ticket = f"Reklamację składa {name}."

    def ask(prompt):
        client.chat.completions.create(model="any", messages=[{"role": "user", "content": prompt}])

    ask(ticket.replace(name, "<PERSON_1>"))
    assert len(bodies) == 1
    pii_canary.assert_absent(bodies)
    ask(ticket.replace(name.split()[0], "<PERSON_1>"))
    with pytest.raises(AssertionError, match=r"list\[1\]: the surname alone"):
        pii_canary.assert_absent(bodies)
