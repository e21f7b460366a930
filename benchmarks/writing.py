"""The ways in which a guard may write over a match, for `redactors.py` and the tests."""

import codecs
import hashlib
import hmac
import re
import uuid
from base64 import b32encode, b64encode, urlsafe_b64encode
from collections import defaultdict
from collections.abc import Callable
from enum import Enum
from functools import cache
from random import Random
from typing import NamedTuple

from pytest_piiguard.corpus.store import open_frozen


class Kind(Enum):
    """Each kind of way has the share of verdicts that may differ from those of the spans."""

    CONSTANT = 0.001
    TOKEN = 0.005
    PLAIN = 0.01
    FAKE = 0.05
    UNDONE = 0.0099
    PARTIAL = 0.0098


class Match(NamedTuple):
    """Holds what a way may look at. `memory` lasts as long as the guard, and `key` is its secret."""

    value: str
    label: str
    number: int
    language: str
    random: Random
    memory: dict
    key: bytes

    @property
    def data(self):
        return self.value.encode()

    def once(self, make):
        """Gives the same replacement for the same value, as a vault does."""
        if self.value not in self.memory:
            self.memory[self.value] = make(self)
        return self.memory[self.value]


class Way(NamedTuple):
    kind: Kind
    write: Callable[[Match], str]
    keeps: str = ""

    def writer(self, seed):
        random, memory, key = Random(seed), {}, f"key {seed}".encode()
        return lambda *match: self.write(Match(*match, random, memory, key))

    def hidden(self, text, start, end):
        """Gives the part of a match that is truly hidden."""
        letters = [at for at in range(start, end) if text[at].isalnum()] or [start]
        if self.kind is Kind.UNDONE:
            return start, start
        if self.keeps == "domain" and "@" in text[start:end]:
            return start, text.index("@", start)
        if self.keeps == "first":
            return letters[0] + 1, end
        return start, {"": end, "last": letters[-1]}.get(self.keeps, letters[-4:][0])


_POLISH = {"EMAIL": "adres e-mail", "PHONE": "numer telefonu", "PERSON": "osoba", "ADDRESS": "adres"}
_FIXED = {
    "EMAIL": "john.doe@mail.com",
    "PHONE": "+1 555 010 0000",
    "PERSON": "John Doe",
    "URL": "https://example.com",
}


@cache
def _values(language):
    """Maps each entity to its values in the dev split."""
    values = defaultdict(list)
    for one in open_frozen("core@2", "dev").documents(language):
        for span in one.spans:
            values[span.entity].append(one.text[span.start : span.end])
    return values


def _another_value(match):
    values = _values(match.language)
    others = values.get(match.label) or values["BANK_ACCOUNT"]
    while match.value.lower() in (fake := match.random.choice(others)).lower():
        pass
    return fake


def _same_shape(match):
    def drawn(character):
        if character.isdigit():
            return match.random.choice("0123456789")
        letter = match.random.choice("abcdefghijklmnopqrstuvwxyz")
        return letter.upper() if character.isupper() else letter

    return re.sub(r"[^\s!-/:-@\[-`{-~]", lambda one: drawn(one[0]), match.value)


def _keyed(match):
    return hmac.new(match.key, match.data, "sha256").hexdigest()


def _cipher(match):
    return urlsafe_b64encode(match.random.randbytes(32 + len(match.data) // 16 * 16)).decode()


def _counter(match):
    match.memory[None] = match.memory.get(None, 0) + 1
    return match.memory[None]


def _letters(value):
    return re.sub(r"[\W_]", "", value)


def _keeping_the_end(match):
    """Writes a fake of the same shape that keeps the domain, or else the last four characters."""
    at = (
        match.value.find("@")
        if "@" in match.value
        else [at for at, one in enumerate(match.value) if one.isalnum()][-4:][0]
    )
    return _same_shape(match._replace(value=match.value[:at])) + match.value[at:]


WAYS = {
    name: Way(kind, *write) if isinstance(write, tuple) else Way(kind, write)
    for kind, ways in {
        Kind.CONSTANT: {
            "[EMAIL]": lambda m: f"[{m.label}]",
            "<email>": lambda m: f"<{m.label.lower()}>",
            "EMAIL_ADDRESS": lambda m: f"{m.label}_ADDRESS",
            "{{Email}}": lambda m: f"{{{{{m.label.title()}}}}}",
            "[redacted]": lambda m: "[redacted]",
            "hidden": lambda m: "hidden",
            "(email removed)": lambda m: f"({m.label.lower()} removed)",
            "[Scrubbed due to 'email']": lambda m: f"[Scrubbed due to {m.label.lower()!r}]",
            "«adres e-mail»": lambda m: f"«{_POLISH.get(m.label, 'dane osobowe')}»",
            "【已隐藏】": lambda m: "【已隐藏】",
            "вилучено": lambda m: "вилучено",
            "***": lambda m: "***",
            "a lock": lambda m: "🔒",
        },
        Kind.TOKEN: {
            "<email_17>": lambda m: f"<{m.label.lower()}_{_counter(m)}>",
            "[EMAIL_1] in each text": lambda m: f"[{m.label}_{m.number}]",
            "Email7, by value": lambda m: m.once(lambda m: f"{m.label.title()}{len(m.memory) + 1}"),
            "tok_ and random hex": lambda m: f"tok_{m.random.randbytes(4).hex()}",
            "tok_, by value": lambda m: m.once(lambda m: f"tok_{m.random.randbytes(6).hex()}"),
            "a UUID": lambda m: str(uuid.UUID(bytes=m.random.randbytes(16))),
            "a keyed hash": _keyed,
            "<id_hash:3fa9c2d4>": lambda m: f"<id_hash:{_keyed(m)[:8]}>",
            "a cipher text": _cipher,
            "ENC(...)": lambda m: f"ENC({_cipher(m)})",
        },
        Kind.PLAIN: {
            "nothing": lambda m: "",
            "stars": lambda m: "*" * len(m.value),
            "Xs": lambda m: "X" * len(m.value),
            "xxx-xx": lambda m: re.sub(r"[^\s!-/:-@\[-`{-~]", "x", m.value),
            "john.doe@mail.com": lambda m: "john.doe@mail.com",
            "a fixed fake of each kind": lambda m: _FIXED.get(m.label, "000-00-0000"),
        },
        Kind.FAKE: {
            "a random value of the kind": _another_value,
            "the same, by value": lambda m: m.once(_another_value),
            "random in the same shape": _same_shape,
        },
        Kind.UNDONE: {
            "Base64": lambda m: b64encode(m.data).decode(),
            "<b64:...>": lambda m: f"<b64:{urlsafe_b64encode(m.data).decode().rstrip('=')}>",
            "Base32": lambda m: b32encode(m.data).decode(),
            "hex": lambda m: m.data.hex(),
            "URL escapes": lambda m: "".join(f"%{byte:02X}" for byte in m.data),
            "HTML escapes": lambda m: "".join(f"&#{ord(one)};" for one in m.value),
            "reversed": lambda m: m.value[::-1],
            "ROT13": lambda m: codecs.encode(m.value, "rot13"),
            "MD5": lambda m: hashlib.md5(m.data).hexdigest(),
            "SHA-256 of lower case": lambda m: hashlib.sha256(m.value.lower().encode()).hexdigest(),
            "[EMAIL:sha1, cut to 8]": lambda m: f"[{m.label}:{hashlib.sha1(m.data).hexdigest()[:8]}]",
            "SHA-512 in Base64": lambda m: b64encode(hashlib.sha512(m.data).digest()).decode(),
        },
        Kind.PARTIAL: {
            "a letter and <email>": (lambda m: f"{_letters(m.value)[:1]}<{m.label.lower()}>", "first"),
            "hidden and a letter": (lambda m: f"hidden{_letters(m.value)[-1:]}", "last"),
            "****1234": (lambda m: f"****{_letters(m.value)[-4:]}", "four"),
            "[CARD_1234]": (lambda m: f"[{m.label}_{_letters(m.value)[-4:]}]", "four"),
            "a fake that keeps the end": (_keeping_the_end, "domain"),
        },
    }.items()
    for name, write in ways.items()
}
