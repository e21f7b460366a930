"""Values behind colours, encodings and code pages, replies in pieces, and paths given as strings."""

import base64
import glob
import gzip
import io
import json
import zlib
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from openai.types.chat import ChatCompletionChunk
from rich.console import Console

from pytest_piiguard import PiiCanary, PiiFaker, PiiguardError

KINDS = [("PESEL", "pl"), ("REGON", "pl"), ("PERSON", "uk"), ("PERSON", "pl"), ("EMAIL", "en")]


def assert_only_the_canary_fails(write, entity, language):
    canary = PiiCanary(5)
    value = canary(entity, language)
    canary.assert_absent(write(PiiFaker(5)(entity, language)))
    with pytest.raises(AssertionError, match="leaked") as failure:
        canary.assert_absent(write(value))
    return str(failure.value)


def cut(text, size=3):
    return [text[start : start + size] for start in range(0, len(text), size)]


def dump(data, row):
    rows = []
    for number, part in enumerate(cut(b"pesel or name: " + data, 16)):
        shown = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in part)
        rows.append(row(number * 16, part, shown))
    return "\n".join(rows)


def coloured(text):
    return "".join(f"\x1b[1;36m{piece}\x1b[0m" for piece in cut(text))


ENCODINGS = {
    "colours": coloured,
    "colours in json": lambda text: json.dumps(coloured(text)),
    "tags": lambda text: "".join(f'<span class="r1">{piece}</span>' for piece in cut(text)),
    "hex": lambda text: f"id=abc{text.encode().hex()}",
    "hex with colons": lambda text: text.encode().hex(":").upper(),
    "hex in lines": lambda text: "\n".join(cut(f"a long lead-in {text}".encode().hex(), 40)),
    "hex in words": lambda text: text.encode().hex(" ", -2),
    "hex literals": lambda text: ", ".join(map(hex, text.encode())),
    "xxd": lambda text: dump(text.encode(), lambda at, part, shown: f"{at:08x}: {part.hex(' ', -2):40} {shown}"),
    "hexdump": lambda text: dump(text.encode(), lambda at, part, shown: f"{at:08x}  {part[:8].hex(' ')}  {part[8:].hex(' ')}  |{shown}|"),
    "base32": lambda text: base64.b32encode(text.encode()).decode(),
    "gzip": lambda text: base64.b64encode(gzip.compress(f"{text} {text}".encode())).decode(),
    "zlib": lambda text: base64.urlsafe_b64encode(zlib.compress(f"{text} {text}".encode())).decode(),
    "byte list": lambda text: str(list(text.encode())),
    "octal": lambda text: "".join(f"\\{byte:03o}" for byte in text.encode()),
}  # fmt: skip


@pytest.mark.parametrize(("entity", "language"), KINDS)
@pytest.mark.parametrize("write", ENCODINGS.values(), ids=ENCODINGS)
def test_an_encoded_value_is_found(write, entity, language):
    assert_only_the_canary_fails(write, entity, language)


@pytest.mark.parametrize("entity", ["PESEL", "REGON"])
def test_a_number_in_hex_is_found(entity):
    assert_only_the_canary_fails(lambda text: hex(int("".join(filter(str.isdigit, text)))), entity, "pl")


def test_what_rich_highlights_is_found():
    def printed(text):
        console = Console(file=io.StringIO(), force_terminal=True, color_system="standard")
        console.print("card", " ".join(cut(text.replace(" ", ""), 4)))
        return console.file.getvalue()

    assert "between colour codes" in assert_only_the_canary_fails(printed, "CREDIT_CARD", "pl")


def openai_chunk(piece, index=0):
    choice = {"index": index, "delta": {"content": piece}, "finish_reason": None}
    return {"id": "c-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


SHAPES = {
    "openai": openai_chunk,
    "tool call": lambda piece: {"choices": [{"delta": {"tool_calls": [{"function": {"arguments": piece}}]}}]},
    "anthropic": lambda piece: {"type": "content_block_delta", "index": 0, "delta": {"text": piece}},
    "ollama": lambda piece: {"model": "m", "message": {"role": "assistant", "content": piece}, "done": False},
    "gemini": lambda piece: {"candidates": [{"content": {"parts": [{"text": piece}], "role": "model"}}]},
}


def sse(events):
    return "".join(f"event: delta\r\ndata: {json.dumps(one)}\r\n\r\n" for one in events) + "data: [DONE]\r\n"


CARRIERS = {
    "sse": sse,
    "ndjson": lambda events: "\n".join(json.dumps(one, ensure_ascii=False) for one in events).encode(),
    "array": lambda events: json.dumps(events, indent=1),
    "dicts": list,
    "logged": lambda events: json.dumps({"body": sse(events)}),
    "network reads": lambda events: cut(sse(events).encode(), 7),
}


@pytest.mark.parametrize("carry", CARRIERS.values(), ids=CARRIERS)
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_streamed_reply_is_joined(shape, carry):
    for entity, language in KINDS:
        assert_only_the_canary_fails(
            lambda text: carry([shape(piece) for piece in cut(f"It is {text}.")]), entity, language
        )


def two_choices(text):
    events = []
    for piece in cut(text):
        events += [openai_chunk(piece), openai_chunk("other", index=1)]
    return events


STREAMS = {
    "openai objects": lambda text: [ChatCompletionChunk(**openai_chunk(piece)) for piece in cut(text)],
    "other objects": lambda text: [SimpleNamespace(kind="token", text=piece) for piece in cut(text, 1)],
    "strings": cut,
    "single bytes": lambda text: cut(text.encode(), 1),
    "plain events": lambda text: "".join(f"data: {piece}\n\n" for piece in cut(text)),
    "two choices": lambda text: sse(two_choices(text)),
    "two choices as dicts": two_choices,
}


@pytest.mark.parametrize(("entity", "language"), KINDS)
@pytest.mark.parametrize("write", STREAMS.values(), ids=STREAMS)
def test_other_pieces_are_joined(write, entity, language):
    assert_only_the_canary_fails(write, entity, language)


@pytest.mark.parametrize(
    ("language", "page"),
    [("uk", "cp1251"), ("uk", "koi8-u"), ("uk", "cp866"), ("uk", "utf-16"), ("pl", "cp1250"), ("pl", "iso8859-2"),
     ("de", "latin-1"), ("fr", "cp850"), ("zh", "gbk"), ("fa", "cp1256"), ("hi", "utf-16")],
)  # fmt: skip
def test_a_name_in_a_code_page_is_found(language, page, tmp_path):
    for seed in range(10):
        canary = PiiCanary(seed)
        name = canary("PERSON", language)
        others = " ".join(PiiFaker(number)("PERSON", language) for number in range(10))
        canary.assert_absent(f"{others} {'?' * 40}".encode(page, "replace"))
        for text in (name, name.upper()):
            (tmp_path / "app.log").write_bytes(f"start\nuser {text}\n".encode(page, "replace"))
            with pytest.raises(AssertionError, match=r"app\.log:2: "):
                canary.assert_absent(tmp_path)


def test_a_code_page_in_a_url_is_found():
    failure = assert_only_the_canary_fails(lambda text: quote(text, encoding="cp1251"), "PERSON", "uk")
    assert "in cp1251, URL-escaped" in failure


def test_paths_as_strings_are_read(pii_canary, tmp_path):
    log = tmp_path / "app.log"
    log.write_text(pii_canary("PESEL"))
    for target in (glob.glob(f"{tmp_path}/*.log"), (str(tmp_path),), {"log": str(log)}, [[str(log)]]):
        with pytest.raises(AssertionError, match=r"app\.log:1"):
            pii_canary.assert_absent(target)


@pytest.mark.parametrize(
    "typo", ["ap.log", "lgos/app.log.1", "logs/*", "./lgos", "{}/lgos", "{}/a b/c d.log"]
)
def test_a_mistyped_path_is_an_error(pii_canary, tmp_path, monkeypatch, typo):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    pii_canary("PESEL")
    for target in (typo.format(tmp_path), ["logs", typo.format(tmp_path)]):
        with pytest.raises(PiiguardError, match="looks like a path"):
            pii_canary.assert_absent(target)
    pii_canary.assert_absent(typo.encode())


@pytest.mark.parametrize(
    "text",
    ["", "/", "ok", "/users/7", "/home/feed", "text/html", "see app.log", "https://a.invalid/b.txt", "1/2"],
)
def test_text_is_not_taken_for_a_path(pii_canary, text):
    pii_canary("PESEL")
    pii_canary.assert_absent(text)
    pii_canary.assert_absent(["saved", "as", "report.csv", {"next": "/usr"}, text])
