"""Supplies seeds: public and made-up values from which a search can start.

A black box is searched from these alone. The search from a pattern falls back on them for checks that no
drawn value meets, such as a hash. None of them comes from the user's corpora.
"""

import hashlib
import re
import string
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from random import Random

import phonenumbers
from stdnum import iban

from ..corpus.store import open_frozen
from ..text.characters import shape_of

_CORPUS = "core@1"
_OF_ONE_SHAPE = 2
_LONGEST = 80
_IBAN = re.compile(r"([A-Za-z]{2} ?)[0-9]{2}((?:[ -]?[A-Za-z0-9]){11,30})")
_ALPHABETS = {"n": string.digits, "a": string.ascii_uppercase, "c": string.digits + string.ascii_uppercase}
_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"

# In a form, 9 is any digit, A any capital, a any small letter, H any hexadecimal digit and * any of these.
# What stands in braces is kept.
_FORMS = """
    999-99-9999 | {9}99-{7}9-9999 | 999-999-999 | 999 999 999 | 99-9999999 | 999-99-99999 | 9999-9999-9
    99-999 | 9999 9999 9999 | 9999-9999999-9 | 999/999/99999 | {20}99/999999/{07} | 99999-9999
    99-99-999999-99 | (999) 999-9999 | +{1} 999 999 9999 | +{44} 99 9999 9999 | {9}9{0}9{1}9-9999999
    {8}9{0}9{1}9-{5}999999 | {0}9/{1}9/{19}99 | {2}9/{0}9/{20}99 | {19}99-{0}9-{2}9 | {19}99/{0}9/{2}9
    {2}9.{0}9.{19}99 | {0}9-{2}9-{19}99 | {1}9-{JAN}-{19}99 | {MAR}-{20}99 | {March 1}9, {19}99
    {1}9 {May 19}99 | {0}9/{20}99 | {year 19}99 | {20}99-{0}9-{1}9T{1}9:{3}9:{2}9{Z}
    {20}99-{0}9-{1}9T{1}9:{3}9:{2}9.999+{02:00} | {20}99-{0}9-{1}9T{1}9:{3}9{Z} | {10.1}9.9.{1}99
    {192.0.2.}99/{24} | HHHH:HHHH:HHHH:HHHH:HHHH:HHHH:HHHH:HHHH | {2001:db8::}HHH | {::ffff:192.0.2.}99
    {2001:db8::192.0.2.}99 | {2001:db8::/48} | {fe80::}HHHH%{eth0} | {::}HH | HH:HH:HH:HH:HH:HH
    HH-HH-HH-HH-HH-HH | HHHH.HHHH.HHHH | HHHHHHHH-HHHH-{4}HHH-{a}HHH-HHHHHHHHHHHH
    {0x}HHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHHH | aaaa.aaaaa{@example.com} | aaaa{ at example dot com}
    {https://www.example.com/}aaaa?a=9 | {http://example.org} | {www.example.net} | {example.com/}aaa
    @aaaaaa9 | {username: }aaaaa{ password: }******** | {password=}******** | {login }aaaaa{ pw }********
    {sk-}************************************************ | {AKIA}AAAAAAAAAAAAAAAA
    {ghp_}************************************ | {Bearer }******************************** | 99{ Main Street}
    A9A 9A9 | AA9 9AA | A99 9AA | AA9A 9AA | AA 99 99 99 {C} | AA99 AAA | A999 AAA | AAA 999A | AAA-999AA
    AAA-9999 | AA AA 9999 | A-AA-999 | A-AA 9999 | 99 AA 999 | 99-AAA-99 | AA 99 AA {GP} | AAA 999 {GP}
    {MH0}9AA9999 | AAAAA9{0}9{1}99AA9AA | AAAAA9{0}9{1}99AA9AA99 | 9AA9-AA9-AA99 | 9AA9AA9AA99 | AAAAA9999A
    99999999A999 | 9999 AA | AA999AA | AA-999-AA | 99A99999 | A999A9999 | A99 99999 | {D-}99999
"""
CONTEXT_WORDS = (
    "passport license account ssn phone", "tax id card number", "employee customer member patient id",
    "postcode zip plate vehicle", "date of birth",
)  # fmt: skip
_PREFIXES = (
    "ID EMP CUST ACC ACCT USR USER ORD INV REF MRN PAT CLM RX POL CASE TKT MEM NR HR HRB PA CTR STU E C P K"
)


@cache
def seeds() -> tuple[str, ...]:
    """Returns values of many kinds, most with a right checksum. They are the same in every run."""
    random = Random(0)
    values = [*_forms(random), *corpus_contexts(), *_examples_of_stdnum(), *_ibans(random)]
    values += [*_bitcoin_addresses(random), *phone_numbers()]
    return tuple(dict.fromkeys(values))


def common_values() -> list[str]:
    """Returns one value of each well-known form."""
    return list(seeds()[: len(_all_forms())])


@cache
def corpus_contexts() -> dict[str, str]:
    """Maps the built-in corpus's values, a few of each shape, to the words that stand before them."""
    corpus = open_frozen(_CORPUS)
    contexts: dict[str, str] = {}
    counts: dict[tuple[str, str], int] = {}
    for language in sorted(corpus.entities, key=lambda code: code != "en"):
        for document in corpus.documents(language):
            for span in document.spans:
                value = document.text[span.start : span.end]
                kind = (span.entity, re.sub(r"[Aa]{3,}", "a", shape_of(value)))
                counts[kind] = counts.get(kind, 0) + 1
                if counts[kind] <= _OF_ONE_SHAPE and len(value) <= _LONGEST and value.isprintable():
                    line = document.text[max(span.start - 40, 0) : span.start].rpartition("\n")[2]
                    contexts[value] = " ".join(line.split()[-2:])
    return contexts


@cache
def phone_numbers() -> tuple[str, ...]:
    """Returns the example numbers of every region, as they are dialled at home and from abroad."""
    numbers = []
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for kind in (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE):
            if number := phonenumbers.example_number_for_type(region, kind):
                numbers.append(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))
        if number:
            numbers.append(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL))
    return tuple(numbers)


def random_values(random: Random) -> Iterator[str]:
    """Yields runs of letters and digits such as ids are made of, without end."""
    while True:
        digits = "9" * random.choice([*range(3, 20), *range(6, 14)])
        kind = random.random()
        if kind < 0.3:
            form = digits
        elif kind < 0.45:
            form = (
                "{"
                + random.choice(_PREFIXES.split())
                + "}"
                + random.choice(["", "-", "-", "_", " "])
                + digits[:10]
            )
        elif kind < 0.75:
            form = "A" * random.choice([0, 1, 1, 2, 2, 3, 4]) + random.choice(["", "", "", "-"]) + digits[:11]
            form = form.lstrip("-") + "A" * random.choice([0, 0, 0, 1, 1, 2])
        else:
            form = random.choice(_all_forms())
        yield _filled(form, random)


def repaired(value: str) -> str:
    """Returns the value with its check digits put right if it looks like an IBAN, and else as it is.

    Trying at random would find the right digits only once in 97 times.
    """
    found = _IBAN.fullmatch(value)
    return found[1] + iban.calc_check_digits(value) + found[2] if found else value


@cache
def _all_forms() -> list[str]:
    return [form.strip() for form in re.split(r"[|\n]", _FORMS) if form.strip()]


def _forms(random: Random) -> list[str]:
    """Returns three random values of each form, with all forms once before any comes again."""
    return [_filled(form, random) for form in _all_forms() * 3]


def _filled(form: str, random: Random) -> str:
    """Returns a random value of a form."""
    alphabets = {
        "9": string.digits,
        "A": string.ascii_uppercase,
        "a": string.ascii_lowercase,
        "H": "0123456789abcdef",
        "*": string.ascii_letters + string.digits,
    }
    return re.sub(r"\{(.*?)\}|[9AaH*]", lambda found: found[1] or random.choice(alphabets[found[0]]), form)


def _examples_of_stdnum() -> list[str]:
    """Returns the valid numbers in python-stdnum's documentation."""
    values = []
    for path in sorted(Path(str(files("stdnum"))).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        for written, result in re.findall(r">>> (?:validate|format)\('([^'\\]+)'\).*\n'([^'\\]+)'", source):
            values += [written, result]
    return values


def _ibans(random: Random) -> list[str]:
    """Returns a random IBAN for each country, once plain and once in groups."""
    values = []
    registry = (files("stdnum") / "iban.dat").read_text(encoding="utf-8")
    for country, layout in re.findall(r'^(\w\w) .*bban="(.*?)"', registry, re.MULTILINE):
        account = ""
        for length, alphabet in re.findall(r"(\d+)!(\w)", layout):
            account += "".join(random.choices(_ALPHABETS[alphabet], k=int(length)))
        value = repaired(f"{country}00{account}")
        values += [value, iban.format(value)]
    return values


def _bitcoin_addresses(random: Random) -> list[str]:
    """Returns Bitcoin addresses with right checksums, which are hashes and cannot be found by trying."""
    values = []
    for version in [b"\0", b"\5"] * 20:
        payload = version + random.randbytes(20)
        number = int.from_bytes(payload + hashlib.sha256(hashlib.sha256(payload).digest()).digest()[:4])
        digits = ""
        while number:
            number, digit = divmod(number, len(_BASE58))
            digits = _BASE58[digit] + digits
        values.append("1" + digits if version == b"\0" else digits)
    # The examples of BIP 173 and BIP 350.
    values.append("bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4")
    values.append("bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0")
    return values
