"""Which forms of a value are recognised, and which look-alikes are not."""

import html
import json
import quopri
import unicodedata
from base64 import b64encode, encodebytes, urlsafe_b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn
from stdnum.pl import nip, pesel

from benchmarks.canary_scan import logs, planted
from pytest_piiguard import PiiCanary, PiiFaker, PiiguardError
from pytest_piiguard.corpus.generate.packs import shipped_languages, shipped_pack
from pytest_piiguard.leaks.canary import Canary, Spelling
from pytest_piiguard.leaks.scanner import Scanner

PESEL, CARD, REGON, NAME = "85031412347", "4352 4021 9932 9065", "623598297", "Żaneta Kozieświętochowska"
IBAN = "PL74 1600 0016 0000 0069 8405 6324"


def form(value, text, **options):
    canary = Canary("X", value, (Spelling(value),), last_four=value[-1].isdigit())
    return Scanner([canary], **options).find(text).get(canary)


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        (PESEL, f"key=17{PESEL}9", "as planted"),
        (PESEL, "850314 12347", "regrouped"),
        (PESEL, "85\u201103\u201114\u200b12347", "regrouped"),
        (PESEL, str(list(PESEL)), "regrouped"),
        (PESEL, "850314\n      12347", "regrouped"),
        (PESEL, "۸۵۰۳۱۴۱۲۳۴۷", "regrouped"),
        (CARD, "4352402199329065", "regrouped"),
        (REGON, "regon_623-598-297.", "regrouped"),
        (NAME, NAME.upper(), "in another letter case"),
        (NAME, "Zaneta Kozieswietochowska", "without diacritics"),
        (NAME, unicodedata.normalize("NFD", NAME), "without diacritics"),
        (NAME, json.dumps(NAME), "JSON-escaped"),
        (NAME, json.dumps(json.dumps(json.dumps(json.dumps(NAME)))), "JSON-escaped"),
        (NAME, repr(NAME.encode()), "JSON-escaped"),
        ("Jörg Müllerhöfer", ascii("Jörg Müllerhöfer"), "JSON-escaped"),
        (NAME, quote(NAME), "URL-escaped"),
        (NAME, quote_plus(NAME), "regrouped, URL-escaped"),
        (NAME, quote(quote(NAME)), "URL-escaped, URL-escaped"),
        (CARD, quote(CARD), "URL-escaped"),
        (NAME, NAME.encode("ascii", "xmlcharrefreplace").decode(), "HTML-escaped"),
        (NAME, "&Zdot;aneta Kozie&sacute;wi&#x119;tochowska", "HTML-escaped"),
        ("Maria O'Connorowicz", html.escape("Maria O'Connorowicz"), "HTML-escaped"),
        (NAME, quopri.encodestring(("." * 55 + NAME).encode()).decode(), "quoted-printable"),
        (NAME, b64encode(json.dumps({"n": NAME}).encode()).decode(), "JSON-escaped, in base64"),
        (PESEL, encodebytes(b"." * 52 + PESEL.encode()).decode(), "in base64"),
        (PESEL, "850314*****", "mostly visible (6 of 11 characters)"),
        (PESEL, "pesel: 8503XXX2347, ok", "mostly visible (8 of 11 characters)"),
        (PESEL, "85•31•12•47", "mostly visible (8 of 11 characters)"),
        (PESEL, "**0314123**", "mostly visible (7 of 11 characters)"),
        (PESEL, "8503141…", "mostly visible (7 of 11 characters)"),
        (PESEL, "[REDACTED]1412347", "mostly visible (7 of 11 characters)"),
        (PESEL, "id=850314123 200", "mostly visible (9 of 11 characters)"),
        (CARD, "4352 40** **** 9065", "mostly visible (10 of 16 characters)"),
        (CARD, "4352 4021 9932 ****", "mostly visible (12 of 16 characters)"),
        (IBAN, "to PL74 1600 0016 0000 0069 8405, ok", "mostly visible (24 of 28 characters)"),
        (PESEL, "******12347", "the last four and 1 more characters"),
    ],
)
def test_a_form_is_recognised_and_named(value, text, expected):
    assert form(value, text) == expected
    assert form(value, text, allow_last_four=True) == expected


@pytest.mark.parametrize(
    "text", ["**** **** **** 9065", "xxxx-xxxx-xxxx-9065", "card *9065.", "...9065", "••••9065"]
)
def test_the_last_four_leak_unless_allowed(text):
    assert "allow_last_four" in form(CARD, text)
    assert form(CARD, text, allow_last_four=True) is None


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (PESEL, "85031412354"),
        (PESEL, "85031******"),
        (PESEL, "***********"),
        (PESEL, "9850314*****"),
        (REGON, "parcel 99623598297001"),
        (REGON, "at 62:35:98,297"),
        (CARD, "order #9065, port 9065, waiting... 9065 rows\n* 9065"),
        (CARD, "5500 00** **** 9065"),
        (CARD, "****90651"),
        (IBAN, "PL74 1600 0016 0000 0069 1111 2222"),
        (IBAN, "PL11 1600 0016 0000 0069 1111 2222"),
    ],
)
def test_a_look_alike_is_no_leak(value, text):
    assert form(value, text) is None


@given(st.binary(max_size=9), st.binary(max_size=5), st.text("abc/=", max_size=4), st.booleans())
def test_base64_is_read_at_any_alignment(before, after, lead, url_safe):
    encode = urlsafe_b64encode if url_safe else b64encode
    for value in (PESEL, NAME):
        text = lead + encode(before + value.encode() + after).decode().rstrip("=")
        assert form(value, text).endswith("in base64")


@given(st.text(st.characters() | st.sampled_from("\\ux%&#;=*\n\ud800")))
def test_no_text_hides_a_value_or_breaks_the_scan(noise):
    assert form(PESEL, noise + PESEL + noise) == "as planted"
    assert form(NAME, noise) is None


def test_a_value_across_two_blocks_is_found():
    assert form(PESEL, " " * (2**20 - 5) + PESEL + " " * 9000) == "as planted"


@pytest.mark.parametrize("language", shipped_languages())
def test_every_canary_is_found_and_no_other_value_is(language):
    canary, fake, entities = PiiCanary(1), PiiFaker(1), shipped_pack(language).entities
    values = [canary(entity, language) for entity in entities for _ in range(2)]
    scanner = canary.scanner()
    for value in values:
        assert {one.value for one in scanner.find(f"got {value!r}")} == {value}
    others = "; ".join(fake(entity, language) for entity in entities for _ in range(40))
    assert {one.value: how for one, how in scanner.find(others).items()} == {}


def test_canaries_are_valid_and_repeatable():
    canary = PiiCanary("seed")
    assert pesel.is_valid(canary("PESEL"))
    assert nip.is_valid(canary("NIP"))
    assert luhn.is_valid(canary("CREDIT_CARD", "pl", spelling="plain"))
    assert iban.is_valid(canary("BANK_ACCOUNT", "pl", form="iban"))
    assert PiiCanary("seed")("NIP") == canary.values[1] != PiiCanary("other")("NIP")
    with pytest.raises(PiiguardError, match="did you mean 'PESEL'"):
        canary("PESL")


@pytest.mark.parametrize("language", ["pl", "uk"])
@pytest.mark.parametrize("seed", range(8))
def test_a_name_is_found_in_every_grammatical_case(language, seed):
    canary = PiiCanary(seed)
    name = canary("PERSON", language, gender="mf"[seed % 2])
    declined = [
        PiiCanary(seed)("PERSON", language, gender="mf"[seed % 2], case=one) for one in ("gen", "ins")
    ]
    for text in declined:
        assert text != name
        assert "another grammatical case" in "".join(canary.scanner().find(text).values())
    assert canary.scanner().find(f"dear {name.split()[-1]}")
    assert not canary.scanner().find(f"dear {name.split()[0]}")


def test_a_value_is_found_as_an_application_would_normalise_it():
    canary = PiiCanary(3)
    national = canary("PHONE", "pl", spelling="plain")
    international = canary("PHONE", "pl", spelling="international")
    day, month, year = canary("DATE_OF_BIRTH", "pl", spelling="numeric").split(".")
    local, domain = canary("EMAIL", "pl").split("@")
    texts = [f"+48{national}", international[3:].replace(" ", ""), f"date({year}, {month}, {day})", local]
    assert [[one.value for one in canary.scanner().find(text)] for text in texts] == [
        [one] for one in canary.values
    ]
    assert not canary.scanner().find(f"{local[0]}***@{domain}")


def test_generated_logs_raise_no_false_alarm():
    text, canary = logs(2 * 10**6), planted(0)
    assert canary.scanner().find(text) == {}
