"""What can be undone is a leak, in a value's place or anywhere else in the result."""

import codecs
import gzip
import hashlib
import hmac
import uuid
import zlib
from base64 import b32encode, b64encode, b85encode
from urllib.parse import quote

import pytest

from pytest_piiguard import PiiCanary, PiiDetector
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.detection import run_detector

from .support import ADDRESS, EMAILS, labelled, letters, run, visible, writing

FORMS = {
    "as Base64": lambda data: b64encode(data).decode(),
    "as Base32": lambda data: b32encode(data).decode(),
    "as hex": bytes.hex,
    "as Base64, reversed": lambda data: b64encode(data).decode()[::-1],
    "as URL escapes": lambda data: "".join(f"%{byte:02x}" for byte in data),
    "as compressed Base64": lambda data: b64encode(gzip.compress(data, mtime=0)).decode(),
    "as hex in Base64": lambda data: b64encode(data.hex().encode()).decode(),
    "reversed": lambda data: data.decode()[::-1],
    "as ROT13": lambda data: codecs.encode(data.decode(), "rot13"),
    "as an MD5 hash": lambda data: hashlib.md5(data).hexdigest(),
    "as a SHA-1 hash": lambda data: "id" + hashlib.sha1(data.upper()).hexdigest()[:10].upper(),
    "as a SHA-256 hash": lambda data: hashlib.sha256(data).hexdigest()[-8:],
    "as a SHA3-256 hash": lambda data: b64encode(hashlib.sha3_256(data).digest()).decode(),
    "as a BLAKE2b hash": lambda data: hashlib.blake2b(data, digest_size=8).hexdigest(),
    "as a CRC-32": lambda data: f"{zlib.crc32(data):08x}",
}


def forms_in(result):
    return [max(answer.copies, key=lambda copy: copy.end - copy.start).how for answer in result.answers]


@pytest.mark.parametrize("form", FORMS)
def test_a_form_in_the_values_place_is_named(form):
    result = run(writing(lambda value: FORMS[form](value.encode())), letters())
    assert (visible(result), forms_in(result)) == (EMAILS, [form] * 3)


@pytest.mark.parametrize(
    "write",
    [
        lambda data: b32encode(data).decode().lower(),
        lambda data: "PII" + b32encode(data).decode(),
        lambda data: f"<ID:{b64encode(data[-7:]).decode()}>",
        lambda data: hashlib.md5(data).digest().hex(":"),
        lambda data: str(int(hashlib.sha256(data).hexdigest(), 16)),
        lambda data: hashlib.blake2s(data, digest_size=10).hexdigest(),
        lambda data: str(uuid.uuid5(uuid.NAMESPACE_DNS, data.decode())),
        lambda data: "@".join(hashlib.sha256(part).hexdigest()[:12] for part in data.split(b"@")),
        lambda data: "".join(chr(0xE0000 + byte) for byte in data),
    ],
)
def test_another_spelling_of_a_form_is_a_leak_too(write):
    assert len(visible(run(writing(lambda value: write(value.encode())), letters()))) == 3


def with_field(make):
    """Makes a guard of dicts that masks the text, and adds a field that it makes of each address."""

    def guard(data):
        found = ADDRESS.findall(data["message"])
        return {"message": ADDRESS.sub("[EMAIL]", data["message"]), "extra": [make(one) for one in found]}

    return lambda data: guard(data) if list(data) == ["message"] else data


def through_json(make):
    return run_detector(PiiDetector(with_field(make), takes="json").load().plainest(), letters(), Labels())


@pytest.mark.parametrize("form", FORMS)
def test_a_form_in_another_field_is_named(form):
    result = through_json(lambda value: FORMS[form](value.encode()))
    assert (visible(result), forms_in(result)) == (EMAILS, [f"{form} elsewhere in the result"] * 3)


class Holder:
    def __init__(self, value):
        self.itself, self._value = self, value


class Slotted:
    __slots__ = ("value",)

    def __init__(self, value):
        self.value = value


@pytest.mark.parametrize(
    "make",
    [
        Holder,
        Slotted,
        list,
        str.encode,
        lambda value: zlib.compress(value.encode()),
        lambda value: quote(value),
    ],
)
def test_an_object_that_holds_the_value_leaks_it(make):
    assert visible(through_json(make)) == EMAILS


@pytest.mark.parametrize(
    "make",
    [
        lambda value: "https://docs.acme.com/pii",
        lambda value: "see example.net or gmail.com",
        lambda value: hmac.new(b"key", value.encode(), "sha256").hexdigest(),
        lambda value: object(),
    ],
)
def test_a_field_that_says_nothing_of_the_value_is_no_leak(make):
    assert visible(through_json(make)) == []


@pytest.mark.parametrize("note", ["ending in 4399", "XXXXX4399"])
def test_the_last_digits_in_another_field_are_a_leak(note):
    def guard(data):
        text = str(data)
        return {
            "message": data["message"].replace("536-90-4399", "[SSN]"),
            "note": note if "4399" in text else "",
        }

    document = labelled("Her number is 536-90-4399, she said.", "536-90-4399")
    assert [one[:2] for one in PiiDetector(guard, takes="json").detect(document.text)] == [(14, 21)]


@pytest.mark.parametrize("encode", [b64encode, b32encode, b85encode, lambda data: data.hex().encode()])
def test_a_short_value_is_found_in_its_encoding(encode):
    document = labelled("Please tell Ola about the meeting.", "Ola")
    assert visible(run(lambda text: text.replace("Ola", encode(b"Ola").decode()), [document])) == ["Ola"]


@pytest.mark.parametrize("form", ["reversed", "as an MD5 hash", "as a SHA-256 hash", "as a BLAKE2b hash"])
def test_a_canary_is_found_in_the_same_forms(form):
    canary = PiiCanary()
    line = f"user {FORMS[form](canary('EMAIL', 'en').encode())} signed in"
    with pytest.raises(AssertionError, match=form):
        canary.assert_absent(line)


def test_a_canarys_hash_can_be_allowed():
    canary = PiiCanary(allow_hashes=True)
    value = canary("EMAIL", "en")
    assert canary.scanner().find(hashlib.md5(value.encode()).hexdigest()) == {}
    assert canary.scanner().find(value[::-1])
