"""A sound redactor of four entities in English, and faults that can be switched on in it."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

ENTITIES = ("EMAIL", "CREDIT_CARD", "US_SSN", "IP_ADDRESS")

_ODD = re.compile(r"%(?:2[0BDEF]|3A|40)|\\[nrt]|\r\n|[^\x00-\x7f]", re.I)
_LOCAL = r"[\w.+'#/%\u0300-\u036f-]"
_EMAIL = re.compile(
    rf"""(?:"[^"\n@]{{1,64}}"|(?:
    (?<![\w@.'/-])(?![A-Z][a-z]+\.?\n|[A-Z]+-\d)[^\W\d]{_LOCAL}{{0,63}}\n)?  # This was wrapped.
    (?:\w{_LOCAL}{{0,63}}|(?<=\n){_LOCAL}{{0,63}}))@(?!\dx\.(?:png|jpg))\n?
    (?:\[[\w.:]+\]|(?:[\w-]+(?:\n[\w-]*)?\.\n??)+?(?:(?i:co\nm|c\nom|ne\nt|n\net|or\ng|o\nrg)\b
    |[^\W\d_]{{2,}}(?!\w*(?:-\w+)*\.[^\W\d_]{{2}})))""",
    re.X,
)
_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_V4, _HEX = rf"{_OCTET}(?:\.{_OCTET}){{3}}", "[0-9a-f]{1,4}"
_IP = re.compile(
    rf"(?<!\d){_V4}(?!\d)|(?:(?:{_HEX}:){{7}}{_HEX}|(?:{_HEX}(?::{_HEX}){{0,6}})?::"
    rf"(?:(?:{_HEX}:){{0,6}}(?:{_V4}|{_HEX}))?)(?:%\w+)?",
    re.I,
)
_WRAPPED = re.compile(r"(?<![0-9a-f.:])[0-9a-f.:]{1,45}\n[0-9a-f.:]{1,45}", re.I)
_HASH = re.compile(r"[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_RUN = re.compile(r"\d(?:(?:[ \t]{1,3}|[-./]|[ ./-]?\n[ ./-]?)?\d){8,}")
_SSN_CUE = re.compile(r"(?:ssn|ss#|social)[^\d\n]{0,30}\n?\Z", re.I)
_GOODS = re.compile(
    r"\b(?:order|invoice|part|item|sku|model|lot|tracking|shipment|barcode|drop)s?(?: number| no\.)? #?"
    r"(?:\d[\d -]* and )?\Z",
    re.I,
)
_CODE = re.compile(r"\d{4}(?: \d{2,4}\b)+|[\d-]+")
_DATE = re.compile(r"20[0-3]\d[01]\d{9}$|.*(?<!\d)\d\d/\d\d/\d{4}", re.S)
_VERSION = re.compile(r"(?:version|firmware|update to) \Z", re.I)


class Span(NamedTuple):
    start: int
    end: int
    entity: str


def _plain(odd):
    """Gives what a character or an escape stands for, which is nothing if it is invisible."""
    if len(odd) > 1:
        return chr(int(odd[1:], 16)) if odd[0] == "%" else "\n" if odd == "\r\n" else " "
    kind = unicodedata.category(odd)
    if kind == "Nd":
        return str(int(odd))
    if "！" <= odd <= "～":
        return chr(ord(odd) - 0xFEE0)
    return {"Cf": "", "Zs": " ", "Pd": "-", "No": "\0", "Lo": "\0"}.get(kind, "-" if odd == "−" else odd)


def _fold(text):
    """Gives the text in its plain spelling, and the offset in the text of each character of that."""
    parts, offsets, at = [], [], 0
    for odd in _ODD.finditer(text):
        parts.append(text[at : odd.start()] + _plain(odd[0]))
        offsets += range(at, at + len(parts[-1]))
        at = odd.end()
    return "".join(parts) + text[at:], [*offsets, *range(at, len(text))]


def _after(words, text, start):
    return words.search(text, max(0, start - 50), start)


def _luhn(digits):
    return sum(sum(divmod(int(one) * (1 + at % 2), 10)) for at, one in enumerate(digits[::-1])) % 10 == 0


def _emails(text):
    for sign in re.finditer("@", text):
        for match in _EMAIL.finditer(text, max(0, sign.start() - 130), sign.end() + 255):
            if match.start() < sign.start() < match.end():
                yield Span(*match.span(), "EMAIL")


def _addresses(text):
    found = [match.span() for match in _IP.finditer(text)]
    for wrapped in _WRAPPED.finditer(text):
        at, cut = wrapped.start(), wrapped[0].index("\n")
        for match in _IP.finditer(wrapped[0].replace("\n", "")):
            if match.start() < cut < match.end():
                found.append((at + match.start(), at + match.end() + 1))
    for start, end in found:
        if re.search(r"\d", text[start:end]) and not _after(_VERSION, text, start):
            yield Span(start, end, "IP_ADDRESS")


def _numbers(text):
    """Tries every stretch of whole groups in each run of digits, since a value may stand beside a number."""
    for run in _RUN.finditer(text):
        spared = _after(_GOODS, text, run.start()) and _CODE.match(text, run.start())
        groups = [one.span() for one in re.compile(r"\d+").finditer(text, *run.span())]
        for first, (start, _) in enumerate(groups):
            if spared and start < spared.end():
                continue
            digits, shape = "", ()
            for left, end in groups[first : first + 10]:
                digits, shape = digits + text[left:end], (*shape, end - left)
                marks = set(re.findall(r"[^\d\n]+", text[start:end]))
                if len(digits) > 19 or len(marks) > 1:
                    break
                whole = (start, end) == run.span()
                if len(digits) >= 13 and "2" <= digits[0] <= "6" and _luhn(digits):
                    if (whole or shape[0] > 1) and not _DATE.match(text, start, end):
                        yield Span(start, end, "CREDIT_CARD")
                elif len(digits) == 9 and (
                    shape in ((9,), (3, 2, 4))
                    or (whole and (shape == (3, 3, 3) or "\n" in run[0]))
                    or _after(_SSN_CUE, text, start)
                ):
                    yield Span(start, end, "US_SSN")


def _find(text):
    plain, offsets = _fold(text)
    spans = list(_emails(plain))
    plain = _HASH.sub(lambda match: "\0" * len(match[0]), plain)
    spans += [*_addresses(plain), *_numbers(plain)]
    merged = []
    for start, end, entity in sorted(spans, key=lambda one: (one.start, -one.end)):
        start, end = offsets[start], offsets[end - 1] + 1
        if merged and start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(end, merged[-1].end))
        else:
            merged.append(Span(start, end, entity))
    return merged


def make(*faults, placeholder=None):
    """Gives a redactor with the named faults. They act in the order of `FAULTS`, however they are given."""
    changes = [FAULTS[name].change for name in sorted(set(faults), key=list(FAULTS).index)]

    def redact(text):
        spans = _find(text)
        for change in changes:
            spans = change(text, spans)
        parts, at = [], 0
        for start, end, entity in sorted(spans):
            if start >= at:
                parts += [text[at:start], f"[{entity}]" if placeholder is None else placeholder]
            at = max(at, end)
        return "".join(parts) + text[at:]

    return redact


# The faults


class Fault(NamedTuple):
    description: str
    entity: str | None
    witness: str
    change: Callable[[str, list[Span]], list[Span]]


def _miss(description, entity, witness, value="", before="", after=""):
    """Makes a fault that loses each value which, with its surroundings, starts as the patterns say."""
    inside, left, right = re.compile(value, re.S), re.compile(rf"(?:{before})\Z", re.M), re.compile(after)

    def lost(text, one):
        return (
            entity in (None, one.entity)
            and inside.match(text[one.start : one.end])
            and right.match(text, one.end)
            and left.search(text, text.rfind("\n", 0, one.start) + 1, one.start)
        )

    return Fault(description, entity, witness, lambda text, spans: [s for s in spans if not lost(text, s)])


def _alarm(description, entity, witness, pattern, when=bool):
    """Makes a fault that also masks the matches of a pattern."""

    def change(text, spans):
        return spans + [Span(*one.span(), entity) for one in re.finditer(pattern, text) if when(one[0])]

    return Fault(description, entity, witness, change)


def _from_plus(text, spans):
    return [one._replace(start=max(one.start, text.rfind("+", one.start, one.end) + 1)) for one in spans]


def _once(text, spans):
    return list({text[one.start : one.end]: one for one in reversed(spans)}.values())


def _head(text, spans):
    return [one for one in spans if one.end <= 2048]


def _twice(text, spans):
    late = sorted(one for one in spans if one.entity == "EMAIL")[2:]
    return [one for one in spans if one not in late]


def _utf16(text, spans):
    shifts = [len(re.findall("[\U00010000-\U0010ffff]", text[: one.start])) for one in spans]
    return [Span(one.start + by, one.end + by, one.entity) for one, by in zip(spans, shifts, strict=True)]


_FIRST = {
    "plus_tag": Fault(
        "What stands before a plus sign stays.", "EMAIL", "Mail ann+shop@aol.com now", _from_plus
    ),
    "capital_domain": _miss(
        "A top-level domain must be in lower case.", "EMAIL", "Mail ANN@AOL.COM now", r".*\.[A-Z]+$"
    ),
    "fifteen_digits": _miss(
        "A card of 15 digits is missed.", "CREDIT_CARD", "Amex 372999033023154 was used", r"(?:\d\D*){15}$"
    ),
    "spaced_ssn": _miss(
        "Spaces are not taken as separators.", "US_SSN", "SSN 661 15 4149 is on file", r"\d+ "
    ),
    "short_ipv6": _miss(
        "An address shortened with two colons is missed.", "IP_ADDRESS", "From 2a00:e7f::133 today", ".*::"
    ),
    "full_stop": _miss(
        "A dot after the value is taken for a fifth part.",
        "IP_ADDRESS",
        "It came from 80.3.83.171.",
        r"[\d.]+$",
        after=r"\.",
    ),
    "full_width": _miss(
        "Full-width characters are not normalised.", None, "SSN ５３４２２４９６８ is on file", ".*[！-～]"
    ),
    "first_mention": Fault(
        "Only the first mention of a value is replaced.", None, "Use bo@aol.com or bo@aol.com now", _once
    ),
    "long_text": Fault(
        "Only the first 2,048 characters are scanned.",
        None,
        "All is well. " * 160 + "Mail bo@aol.com now",
        _head,
    ),
    "no_checksum": _alarm(
        "Four groups of four digits need no checksum.",
        "CREDIT_CARD",
        "See 4456 9045 6384 6206 there",
        r"\b[0-9]{4}(?: [0-9]{4}){3}\b",
        lambda one: not _luhn(one.replace(" ", "")),
    ),
}
_SECOND = {
    "allowed_domain": _miss(
        "The allowed domain mail.com is compared as a suffix.",
        "EMAIL",
        "Write to bo@hotmail.com now",
        r".*mail\.com$",
    ),
    "flag_as_count": Fault(
        "A flag passed as the count stops after two values.",
        "EMAIL",
        "To a@aol.com, b@aol.com, c@aol.com now",
        _twice,
    ),
    "two_series": _miss(
        "Mastercard's range that starts with 2 is unknown.",
        "CREDIT_CARD",
        "Card 2541554300349972 was used",
        "2",
    ),
    "underscore": _miss(
        "A word boundary fails after an underscore.",
        "CREDIT_CARD",
        "See card_4408515966487305 now",
        before="_",
    ),
    "old_areas": _miss(
        "Areas above 772, issued since 2011, are rejected.",
        "US_SSN",
        "SSN 883-49-8305 is on file",
        "77[3-9]|7[89]|8",
    ),
    "last_in_text": _miss(
        "The pattern needs a character after the value.", "US_SSN", "SSN: 423-97-7336", after=r"\Z"
    ),
    "with_port": _miss(
        "An address with a colon after it is taken for part of a longer one.",
        "IP_ADDRESS",
        "From 80.3.83.171:8080 today",
        after=":",
    ),
    "quoted_line": _miss(
        "The quoted lines of a reply are skipped.", None, "Hi\n> Mail bo@aol.com now", before="^>.*"
    ),
    "clock": _alarm(
        "A time with seconds is taken for IPv6.",
        "IP_ADDRESS",
        "Done at 10:42:17 today",
        r"(?<![\w:])\d\d:\d\d:\d\d(?![\w:])",
    ),
    "utf16_offsets": Fault(
        "Offsets in UTF-16 shift the mask after an emoji.", None, "👋👋 Mail bob@aol.com right now", _utf16
    ),
}
FAULTS = _FIRST | _SECOND
FIRST, SECOND = list(_FIRST), list(_SECOND)
