"""What every adapter owes, whatever stands behind it. Each one here can find a card number."""

import json
import re
import shlex
import sys

import pytest

from pytest_piiguard.detectors import registry
from pytest_piiguard.errors import DetectorError

from .support import completion, load, run
from .test_entry_points import install

CARD = "4111111111111111"
TEXTS = {
    "empty": "",
    "blank": " \n\t ",
    "no value": "the parcel was left at the door",
    "emoji": f"👨‍👩‍👧‍👦 żółć 🎉🎉 e\u0301 paid by card {CARD} 👋🏽 thanks",
    "half an emoji": f"cut \ud83d here, then paid by card {CARD} as agreed",
    "repeated": f"card {CARD} was declined, so card {CARD} was tried again: card {CARD}",
    "at the end of a long text": "the parcel was left at the door, as agreed. " * 600 + f"card {CARD}",
}
MODULE = f"""
import re
def spans(text): return [(*one.span(), "CREDIT_CARD") for one in re.finditer({CARD!r}, text)]
async def awaited(text): return spans(text)
def redact(text): return text.replace({CARD!r}, "<CARD>")
def create(): return spans
"""


def places(text):
    return [one.span() for one in re.finditer(CARD, text)]


def utf16_spans(text):
    def units(offset):
        return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2

    return [
        {"start": units(start), "end": units(end), "entity_type": "CREDIT_CARD"}
        for start, end in places(text)
    ]


def a_model(kind, save, **options):
    def build(folder, server):
        from . import models

        return load(kind, getattr(models, save)(folder / "model"), **options)

    return build


def an_llm(folder, server):
    server.answer = lambda body: completion([CARD] * (CARD in body["messages"][-1]["content"]))
    return load("llm", "any", base_url=server.url)


def a_service(folder, server):
    server.answer = lambda body: utf16_spans(body["text"])
    return load("url", server.url, offsets="utf-16")


def a_redacting_service(folder, server):
    server.answer = lambda body: {"text": body["text"].replace(CARD, "*" * 16)}
    return load("url", server.url, reply={"redacted": "text"})


def a_replay(folder, server):
    lines = [json.dumps({"text": text, "spans": utf16_spans(text)}) for text in TEXTS.values()]
    (folder / "saved.jsonl").write_text("\n".join(lines))
    return load("replay", folder / "saved.jsonl", offsets="utf-16")


def a_command(folder, server):
    program = "for line in sys.stdin: print(json.dumps(spans(json.loads(line)['input'])), flush=True)"
    (folder / "command.py").write_text(f"import json, sys{MODULE}{program}")
    return load("exec", shlex.join([sys.executable, "-S", str(folder / "command.py")]))


ADAPTERS = {
    "rules": lambda *_: load("rules"),
    "regex": lambda *_: load("regex"),
    "presidio": lambda *_: load("presidio", models={"en": "blank"}),
    "presidio-en": lambda *_: load("presidio-en"),
    "pii-presidio": lambda *_: load("pii-presidio"),
    "opf": a_model("opf", "save_opf"),
    "hf": a_model("hf", "save_bert"),
    "gliner": a_model("gliner", "save_gliner", labels=["card"]),
    "llm": an_llm,
    "url": a_service,
    "url redactor": a_redacting_service,
    "replay": a_replay,
    "exec": a_command,
    "user": lambda *_: load("user", "cards:spans"),
    "user async": lambda *_: load("user", "cards:awaited"),
    "user redactor": lambda *_: load("user", "cards:redact"),
    "entry_points": lambda *_: load("entry_points", "cards"),
}


def test_no_adapter_is_left_out():
    kinds = {*registry.ADAPTERS, registry.URL, registry.USER_CODE, registry.ENTRY_POINT}
    assert {name.split()[0] for name in ADAPTERS} == kinds


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.gliner] * (name == "gliner")) for name in ADAPTERS]
)
def test_the_contract(name, tmp_path, server, monkeypatch):
    install(tmp_path, "cards", MODULE, "cards = cards:create")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "cards", raising=False)
    detector = ADAPTERS[name](tmp_path, server)

    texts = dict(TEXTS)
    if "presidio" in name:  # spaCy refuses it, here as in production
        with pytest.raises(DetectorError, match="failed on document d0: UnicodeEncodeError"):
            run(detector, texts.pop("half an emoji"))
    together = run(detector, *texts.values())
    for (case, text), predictions in zip(texts.items(), together.predictions, strict=True):
        # A name model may mark a word too; nothing else may touch a digit, or stand in a text without a value.
        on_digits = {
            one[:2] for one in predictions if re.search(r"\d", text[one.start : one.end]) or not places(text)
        }
        assert sorted(on_digits) == places(text), case
        alone = run(detector, text)
        assert [one[:3] for one in alone.predictions[0]] == [one[:3] for one in predictions], case
        assert alone.setup.versions == together.setup.versions, case
    assert together.setup.labelled == (name != "llm" and "redactor" not in name)
    assert all(
        isinstance(value, str) and str(tmp_path) not in value for value in together.setup.versions.values()
    )
